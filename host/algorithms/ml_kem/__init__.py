"""ML-KEM's keys."""

from dataclasses import dataclass

from monpro.algorithms.base import Description
from monpro.algorithms.lattice import LatticeAlgorithm, LatticePrivate, LatticePublic
from monpro.spec.algorithms import ml_kem


@dataclass(frozen=True)
class MlKemPublic(LatticePublic):
    pass


@dataclass(frozen=True)
class MlKemPrivate(LatticePrivate):
    pass


class _MlKem(LatticeAlgorithm):
    row = ml_kem.ALGORITHM
    classes = (MlKemPublic, MlKemPrivate)

    def encapsulated_size(self, key: Description) -> int:
        return ml_kem.CIPHERTEXT_BYTES[key.domain]


ALGORITHM = _MlKem()
