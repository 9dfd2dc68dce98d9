"""X25519's keys."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from monpro.algorithms.base import Description, HostAlgorithm
from monpro.keyfile.numbers import PrivateKey, PublicKey
from monpro.spec.algorithms import x25519


@dataclass(frozen=True)
class X25519Public(PublicKey):
    """`u` is the 32 little-endian bytes of RFC 7748."""

    u: bytes


@dataclass(frozen=True)
class X25519Private(PrivateKey):
    """`scalar` is the 32 little-endian bytes of RFC 7748, not clamped. `u` is the public half, if the file has it."""

    scalar: bytes = field(repr=False)
    u: bytes = field(default=b"", compare=False, repr=False)


class _X25519(HostAlgorithm):
    row = x25519.ALGORITHM
    classes = (X25519Public, X25519Private)

    def parts_of(self, key: X25519Public | X25519Private) -> list[bytes]:
        return [key.u] if isinstance(key, X25519Public) else [key.u, key.scalar]

    def public_from(self, description: Description, parts: Sequence[bytes]) -> X25519Public:
        return X25519Public(*parts)

    def private_from(self, public: X25519Public, secret_parts: Sequence[bytes]) -> X25519Private:
        return X25519Private(secret_parts[0], public.u)


ALGORITHM = _X25519()
