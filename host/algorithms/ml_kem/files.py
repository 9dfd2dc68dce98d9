"""ML-KEM's keys in X.509 and PKCS #8."""

from monpro.algorithms.ml_kem import ALGORITHM
from monpro.keyfile.lattice import LatticeKeyFiles
from monpro.spec.algorithms.ml_kem import EXPANDED_BYTES, PUBLIC_BYTES, SEED_BYTES

_OIDS = {512: "2.16.840.1.101.3.4.4.1", 768: "2.16.840.1.101.3.4.4.2", 1024: "2.16.840.1.101.3.4.4.3"}

FILES = LatticeKeyFiles(ALGORITHM, _OIDS, SEED_BYTES, PUBLIC_BYTES, EXPANDED_BYTES)
