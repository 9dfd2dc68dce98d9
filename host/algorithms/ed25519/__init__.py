"""Ed25519's keys."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from monpro.algorithms.base import Description, HostAlgorithm, Options, Plan
from monpro.keyfile.numbers import PrivateKey, PublicKey
from monpro.spec.algorithms import ed25519


@dataclass(frozen=True)
class Ed25519Public(PublicKey):
    """`point` is the 32 bytes of RFC 8032."""

    point: bytes


@dataclass(frozen=True)
class Ed25519Private(PrivateKey):
    """`seed` is RFC 8032's private key. `point` is the public half in the file, if any, for the device to check."""

    seed: bytes = field(repr=False)
    point: bytes = field(default=b"", compare=False)


class _Ed25519(HostAlgorithm):
    row = ed25519.ALGORITHM
    classes = (Ed25519Public, Ed25519Private)
    signs_messages = True

    def parts_of(self, key: Ed25519Public | Ed25519Private) -> list[bytes]:
        return [key.point] if isinstance(key, Ed25519Public) else [key.point, key.seed]

    def public_from(self, description: Description, parts: Sequence[bytes]) -> Ed25519Public:
        return Ed25519Public(*parts)

    def private_from(self, public: Ed25519Public, secret_parts: Sequence[bytes]) -> Ed25519Private:
        return Ed25519Private(secret_parts[0], public.point)

    def plan_signature(self, key: Description, options: Options, *, signs: bool) -> Plan:
        self.refuse_others_options(key, options)
        return Plan()


ALGORITHM = _Ed25519()
