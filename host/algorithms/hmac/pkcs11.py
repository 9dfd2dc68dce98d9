"""HMAC in PKCS #11. A generic secret serves every hash."""

import hashlib
from collections.abc import Callable, Mapping
from typing import Any

from monpro.pkcs11.constants import CKF, CKK, CKM
from monpro.pkcs11.key_types import SIGNS, Offer, Secret, SecretTokenKeys
from monpro.pkcs11.mechanisms import HASHES, SIGNING_HASHES
from monpro.pkcs11.operations import Operation
from monpro.pkcs11.protocol import Mechanism
from monpro.pkcs11.symmetric import Mac
from monpro.secret_key import SecretKey
from monpro.spec.algorithms import hmac

_HASHES = {CKM(mechanism).name: name for mechanism, name in HASHES.items() if name in SIGNING_HASHES}
_TYPES = {CKK[f"{word}_HMAC"]: word for word in _HASHES}
_BYTES = (hmac.KEY_SIZES[0], hmac.KEY_SIZES[-1])
_BITS = (8 * _BYTES[0], 8 * _BYTES[1])


class _HmacKeys(SecretTokenKeys):
    bits, sizes = _BYTES, dict.fromkeys((CKK.GENERIC_SECRET, *_TYPES), hmac.KEY_SIZES)
    offers = {  # noqa: RUF012
        CKM[f"{word}_HMAC{end}"]: Offer(SIGNS, _HASHES[word], (CKK.GENERIC_SECRET, key_type))
        for key_type, word in _TYPES.items()
        for end in ("", "_GENERAL")
    }

    @property
    def generators(self) -> Mapping[int, Offer]:
        own = {CKM[f"{word}_KEY_GEN"].value: Offer(CKF.GENERATE, key_types=(kind,)) for kind, word in _TYPES.items()}
        return own | {CKM.GENERIC_SECRET_KEY_GEN: Offer(CKF.GENERATE, sizes=_BITS)}

    def algorithm(self, key_type: int) -> str:
        return {CKK.SHA384_HMAC.value: "hmac-sha384", CKK.SHA512_HMAC.value: "hmac-sha512"}.get(key_type, "hmac-sha256")

    def may_wait_in_session(self, key_type: int, size: int) -> bool:
        """An agreed secret may be shorter than a key has to be."""
        return size > 0

    def check_value(self, secret: Secret, key: Callable[[], SecretKey]) -> bytes:
        """The standard's is a hash of the value, which the device does not give."""
        return secret.hashed_check_value

    def start(self, key: Any, public: Any, mechanism: Mechanism, use: CKF) -> Operation:
        name = str(self.offers[CKM(mechanism.type)].hash)
        return Mac(key, mechanism, use, hashlib.new(name).digest_size, name)


KEY_TYPE = _HmacKeys()
