"""ML-KEM in PKCS #11."""

from types import MappingProxyType

from monpro.algorithms.ml_kem.files import FILES
from monpro.pkcs11.constants import CKF, CKK, CKM
from monpro.pkcs11.key_types import Offer
from monpro.pkcs11.lattice_keys import LatticeTokenKeys
from monpro.spec.algorithms.ml_kem import PUBLIC_BYTES


class _MlKemKeys(LatticeTokenKeys):
    key_type, generator = CKK.ML_KEM, CKM.ML_KEM_KEY_PAIR_GEN
    offers = MappingProxyType({CKM.ML_KEM.value: Offer(CKF.ENCAPSULATE | CKF.DECAPSULATE)})


KEY_TYPE = _MlKemKeys(FILES, PUBLIC_BYTES)
