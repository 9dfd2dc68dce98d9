"""What the keys of ML-DSA and ML-KEM share."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from monpro.algorithms.base import Description, HostAlgorithm
from monpro.keyfile.numbers import PrivateKey, PublicKey


@dataclass(frozen=True)
class LatticePublic(PublicKey):
    """`parameter_set` is the number in the algorithm's name, and `encoded` the standard's public key."""

    parameter_set: int
    encoded: bytes


@dataclass(frozen=True)
class LatticePrivate(PrivateKey):
    """It has a `seed`, the standard's `expanded` key, or both. The device checks that all which is given agrees."""

    parameter_set: int
    seed: bytes = field(default=b"", repr=False)
    expanded: bytes = field(default=b"", repr=False)
    encoded: bytes = field(default=b"", repr=False, compare=False)


class LatticeAlgorithm(HostAlgorithm):
    classes: tuple[type[LatticePublic], type[LatticePrivate]]

    def describe(self, key: LatticePublic | LatticePrivate) -> Description:
        return Description(key.parameter_set)

    def parts_of(self, key: LatticePublic | LatticePrivate) -> list[bytes]:
        return [key.encoded] if isinstance(key, LatticePublic) else [key.encoded, key.seed, key.expanded]

    def public_from(self, description: Description, parts: Sequence[bytes]) -> LatticePublic:
        return self.classes[0](description.domain, *parts)

    def private_from(self, public: LatticePublic, secret_parts: Sequence[bytes]) -> LatticePrivate:
        return self.classes[1](public.parameter_set, *secret_parts)
