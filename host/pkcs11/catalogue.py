"""The token's key types and mechanisms, gathered from the algorithms."""

from dataclasses import dataclass

from monpro.algorithms import algorithm_of, each_algorithm
from monpro.keyfile.numbers import ParsedKey
from monpro.pkcs11.constants import CKF, CKK, CKO, CKR
from monpro.pkcs11.key_types import Offer, Secret, SecretTokenKeys, TokenKeys
from monpro.pkcs11.mechanisms import HASHES
from monpro.pkcs11.protocol import Mechanism, pack
from monpro.pkcs11.refusals import Refusal, require

BY_KIND: dict[int, TokenKeys] = {
    algorithm.row.kind: keys for algorithm in each_algorithm() if (keys := algorithm.part("pkcs11", "KEY_TYPE"))
}
KEY_TYPES: dict[object, TokenKeys] = {key_type: keys for keys in BY_KIND.values() for key_type in keys.key_types}


@dataclass(frozen=True)
class Row:
    offer: Offer
    key_types: tuple[CKK, ...] = ()

    @property
    def info(self) -> bytes:
        if not self.key_types:
            return pack(0, 0, self.offer.uses)
        keys = KEY_TYPES[self.key_types[0]]
        return pack(*self.offer.sizes or keys.bits, self.offer.uses | keys.flags)


def _gather() -> dict[int, Row]:
    rows = {mechanism: Row(Offer(CKF.DIGEST, name)) for mechanism, name in HASHES.items()}
    for keys in BY_KIND.values():
        for mechanism, offer in {**keys.offers, **keys.generators}.items():
            others = rows.get(mechanism, Row(offer)).key_types
            rows[mechanism] = Row(offer, others + (offer.key_types or keys.key_types))
    return rows


MECHANISMS = _gather()


def row_for(mechanism: Mechanism, use: CKF) -> Row:
    row = MECHANISMS.get(mechanism.type)
    if row is None or use not in row.offer.uses:
        raise Refusal(CKR.MECHANISM_INVALID)
    return row


def keys_of_type(key_type: int, kind: CKO) -> TokenKeys:
    require(key_type in KEY_TYPES, CKR.ATTRIBUTE_VALUE_INVALID)
    require(isinstance(KEY_TYPES[key_type], SecretTokenKeys) == (kind == CKO.SECRET_KEY), CKR.TEMPLATE_INCONSISTENT)
    return KEY_TYPES[key_type]


def secret_keys(key_type: int) -> SecretTokenKeys:
    keys = keys_of_type(key_type, CKO.SECRET_KEY)
    assert isinstance(keys, SecretTokenKeys)
    return keys


def keys_like(key: ParsedKey | Secret) -> TokenKeys:
    if isinstance(key, Secret):
        return KEY_TYPES[key.key_type]
    require((kind := algorithm_of(key).row.kind) in BY_KIND, CKR.KEY_TYPE_INCONSISTENT)
    return BY_KIND[kind]


def generator_of(key_type: int) -> int:
    generators = KEY_TYPES[key_type].generators
    return next(each for each in generators if MECHANISMS[each].key_types[0] == key_type)
