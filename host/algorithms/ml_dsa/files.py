"""ML-DSA's keys in X.509 and PKCS #8."""

from monpro.algorithms.ml_dsa import ALGORITHM
from monpro.keyfile.lattice import LatticeKeyFiles
from monpro.spec.algorithms.ml_dsa import EXPANDED_BYTES, PUBLIC_BYTES, SEED_BYTES

_OIDS = {44: "2.16.840.1.101.3.4.3.17", 65: "2.16.840.1.101.3.4.3.18", 87: "2.16.840.1.101.3.4.3.19"}

FILES = LatticeKeyFiles(ALGORITHM, _OIDS, SEED_BYTES, PUBLIC_BYTES, EXPANDED_BYTES)
