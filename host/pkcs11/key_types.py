"""What an algorithm says of its keys in PKCS #11. The rest of the token names none."""

from collections.abc import Mapping, Set
from dataclasses import dataclass
from typing import Any

from asn1crypto import core

from monpro.key import Key
from monpro.keyfile.numbers import PrivateKey, PublicKey
from monpro.keyfile.raw import RawKeyFiles
from monpro.pkcs11.attributes import Attributes, string
from monpro.pkcs11.constants import CKA, CKF, CKK, CKM, CKR
from monpro.pkcs11.operations import Operation
from monpro.pkcs11.protocol import Mechanism
from monpro.pkcs11.refusals import require

SIGNS = CKF.SIGN | CKF.VERIFY


@dataclass(frozen=True)
class Offer:
    """What a mechanism does."""

    uses: CKF
    hash: str | None = None
    """With which the daemon hashes the data first."""


class TokenKeys:
    """A method is given only keys and templates of this type."""

    key_type: CKK
    generator: CKM
    offers: Mapping[int, Offer]
    bits: tuple[int, int]
    """The least and the most."""
    flags: CKF = CKF.HW
    names: Set[CKA] = frozenset({CKA.EC_PARAMS, CKA.EC_POINT, CKA.VALUE})
    """The attributes that a key is made from."""
    secrets: Set[CKA] = frozenset({CKA.VALUE})
    made_by_device: Set[CKA] = frozenset({CKA.EC_POINT, CKA.VALUE})
    """What a template for a new key must not have."""
    keeps_curve_name = False
    """Whether its curve has several names, so that a key keeps the one that it was given."""
    upsets_libp11 = False

    def describe(self, key: Any) -> Attributes:
        """What both halves of a pair show. That may deny a use which the mechanisms offer."""
        raise NotImplementedError

    def name_to_generate(self, template: Attributes) -> str:
        raise NotImplementedError

    def public_key(self, template: Attributes) -> PublicKey:
        return self.key_at(string(template, CKA.EC_POINT), template)

    def private_key(self, template: Attributes) -> PrivateKey:
        raise NotImplementedError

    def key_at(self, point: bytes, domain: Attributes) -> PublicKey:
        """`point` is bare or in an OCTET STRING, and `domain` has its curve."""
        raise NotImplementedError

    def start(self, key: Key, public: Any, mechanism: Mechanism, use: CKF) -> Operation:
        """For one of the `offers`, to sign, verify, encrypt or decrypt."""
        raise NotImplementedError


class RawTokenKeys(TokenKeys):
    """For keys that are plain strings on one curve."""

    files: RawKeyFiles
    other_oid: str
    """GnuPG's for the curve, which OpenSC sends."""
    flags = CKF.HW | CKF.EC_F_P | CKF.EC_OID | CKF.EC_CURVENAME
    keeps_curve_name = upsets_libp11 = True

    def describe(self, key: Any) -> Attributes:
        point = core.OctetString(self.files.public_content(key)).dump()
        return {CKA.EC_PARAMS: self._curve_names()[0], CKA.EC_POINT: point}

    def name_to_generate(self, template: Attributes) -> str:
        self._require_curve(template)
        return next(iter(self.files.curves))

    def private_key(self, template: Attributes) -> PrivateKey:
        self._require_curve(template)
        return self.files.private(string(template, CKA.VALUE))

    def key_at(self, point: bytes, domain: Attributes) -> PublicKey:
        self._require_curve(domain)
        return self.files.public(unwrapped(point, self.files.size))

    def _curve_names(self) -> list[bytes]:
        ((name,),), oids = self.files.curves.values(), (*self.files.oids, self.other_oid)
        return [core.PrintableString(name).dump(), *(core.ObjectIdentifier(oid).dump() for oid in oids)]

    def _require_curve(self, template: Attributes) -> None:
        require(string(template, CKA.EC_PARAMS) in self._curve_names(), CKR.CURVE_NOT_SUPPORTED)


def integer(template: Attributes, name: CKA) -> int:
    return int.from_bytes(string(template, name))


def unwrapped(point: bytes, *sizes: int) -> bytes:
    return next((point[-size:] for size in sizes if core.OctetString(point[-size:]).dump() == point), point)
