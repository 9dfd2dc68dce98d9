"""The kinds of key, as key files name them."""

from collections.abc import Callable
from dataclasses import dataclass

from monpro.errors import InputError
from monpro.keyfile import numbers

RSA = "1.2.840.113549.1.1.1"
RSA_X500 = "2.5.8.1.1"
RSA_PSS = "1.2.840.113549.1.1.10"
EC = "1.2.840.10045.2.1"
X25519 = "1.3.101.110"
ED25519 = "1.3.101.112"
DH = "1.2.840.113549.1.3.1"
DH_X942 = "1.2.840.10046.2.1"


@dataclass(frozen=True)
class RawKind:
    """A kind whose halves are both `size` plain bytes (RFC 8410). `title` is also its name in JOSE."""

    title: str
    curve: str
    oid: str
    size: int
    public_class: Callable[[bytes], numbers.PublicKey]
    private_class: Callable[[bytes, bytes], numbers.PrivateKey]

    @property
    def name(self) -> str:
        return self.title.lower()

    def public(self, value: bytes) -> numbers.PublicKey:
        return self.public_class(self._sized(value))

    def private(self, secret: bytes, stated_public: bytes) -> numbers.PrivateKey:
        return self.private_class(self._sized(secret), stated_public)

    def _sized(self, value: bytes) -> bytes:
        if len(value) != self.size:
            raise InputError(f"an {self.title} key has {self.size} bytes, not {len(value)}")
        return value


RAW_KINDS = (
    RawKind("X25519", "curve25519", X25519, numbers.X25519_BYTES, numbers.X25519Public, numbers.X25519Private),
    RawKind("Ed25519", "edwards25519", ED25519, numbers.ED25519_BYTES, numbers.Ed25519Public, numbers.Ed25519Private),
)
RAW_TITLES = ", ".join(kind.title for kind in RAW_KINDS)


def raw_kind_of(key: numbers.ParsedKey) -> RawKind | None:
    return next((kind for kind in RAW_KINDS if type(key) in (kind.public_class, kind.private_class)), None)
