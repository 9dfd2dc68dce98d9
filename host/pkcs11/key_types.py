"""What an algorithm says of its keys in PKCS #11. The rest of the token names none."""

import hashlib
from collections.abc import Callable, Collection, Mapping, Set
from dataclasses import dataclass, field
from typing import Any

from asn1crypto import core

from monpro.key import Key
from monpro.keyfile.numbers import PrivateKey, PublicKey
from monpro.keyfile.raw import RawKeyFiles
from monpro.pkcs11.attributes import Attributes, number, string
from monpro.pkcs11.constants import CKA, CKF, CKK, CKM, CKR
from monpro.pkcs11.operations import Operation
from monpro.pkcs11.protocol import Mechanism
from monpro.pkcs11.refusals import require
from monpro.secret_key import SecretKey

SIGNS = CKF.SIGN | CKF.VERIFY
CRYPTS = CKF.ENCRYPT | CKF.DECRYPT
WRAPS = CKF.WRAP | CKF.UNWRAP
CHECK_VALUE_BYTES = 3


@dataclass(frozen=True)
class Offer:
    """What a mechanism does."""

    uses: CKF
    hash: str | None = None
    """With which the daemon hashes the data first, or the device makes a MAC."""
    key_types: tuple[CKK, ...] = ()
    """If not all of the algorithm's."""
    sizes: tuple[int, int] | None = None
    """If not the algorithm's `bits`."""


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

    @property
    def generators(self) -> Mapping[int, Offer]:
        """Each makes the first of its key types, unless a template names another."""
        return {self.generator: Offer(CKF.GENERATE_KEY_PAIR)}

    @property
    def key_types(self) -> tuple[CKK, ...]:
        return (self.key_type,)

    def is_built(self, build: Mapping[str, Any]) -> bool:
        """`build` is the device's description of itself."""
        return True

    def describe(self, key: Any) -> Attributes:
        """What both halves of a pair show. That may deny a use which the mechanisms offer."""
        raise NotImplementedError

    def name_to_generate(self, template: Attributes) -> str:
        raise NotImplementedError

    def name_to_unwrap(self, template: Attributes) -> str:
        raise NotImplementedError

    def wrapping(self, mechanism: Mechanism) -> dict[str, Any]:
        """For one of the `offers`, the options of `Key.wrap`."""
        raise NotImplementedError

    def public_key(self, template: Attributes) -> PublicKey:
        return self.key_at(string(template, CKA.EC_POINT), template)

    def private_key(self, template: Attributes) -> PrivateKey:
        raise NotImplementedError

    def key_at(self, point: bytes, domain: Attributes) -> PublicKey:
        """`point` is bare or in an OCTET STRING, and `domain` has its curve."""
        raise NotImplementedError

    def start(self, key: Key, public: Any, mechanism: Mechanism, use: CKF) -> Operation:
        """For one of the `offers`, to sign, verify, encrypt or decrypt.

        A start to sign must not reach the device: it is repeated with no way to report a failure.
        """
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

    def name_to_unwrap(self, template: Attributes) -> str:
        return self.name_to_generate({CKA.EC_PARAMS: self._curve_names()[0]} | template)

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


class SecretTokenKeys(TokenKeys):
    """`start` is given a `Secret` in place of a public key."""

    sizes: Mapping[CKK, Collection[int]]
    """The bytes that the device takes, for each key type."""
    names = frozenset({CKA.VALUE, CKA.VALUE_LEN})
    made_by_device = frozenset({CKA.VALUE})

    @property
    def key_types(self) -> tuple[CKK, ...]:
        return tuple(self.sizes)

    def algorithm(self, key_type: int) -> str:
        """The library's name, for any of the sizes."""
        raise NotImplementedError

    def type_of(self, size: int) -> CKK:
        """Of a key that no template made."""
        return next(key_type for key_type, sizes in self.sizes.items() if size in sizes)

    def size_asked(self, key_type: int, template: Attributes) -> int | None:
        """None if neither the type nor the template says."""
        only, *others = self.sizes[CKK(key_type)]
        size = number({CKA.VALUE_LEN: 0} | template, CKA.VALUE_LEN)
        return size or (None if others else only)

    def may_wait_in_session(self, key_type: int, size: int) -> bool:
        """Whether a session may hold such a value, be it only to read it."""
        return size in self.sizes[CKK(key_type)]

    def check_value(self, secret: "Secret", key: Callable[[], SecretKey]) -> bytes:
        return key().check_value()


@dataclass(frozen=True)
class Secret:
    """A secret key's content."""

    key_type: int
    size: int
    value: bytes | None = field(default=None, repr=False)
    """Only of a session key whose value the program gave, or that was agreed."""

    @property
    def hashed_check_value(self) -> bytes:
        return hashlib.sha1(self.value).digest()[:CHECK_VALUE_BYTES] if self.value else b""


def integer(template: Attributes, name: CKA) -> int:
    return int.from_bytes(string(template, name))


def unwrapped(point: bytes, *sizes: int) -> bytes:
    return next((point[-size:] for size in sizes if core.OctetString(point[-size:]).dump() == point), point)
