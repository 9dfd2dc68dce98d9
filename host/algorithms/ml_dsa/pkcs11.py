"""ML-DSA in PKCS #11."""

from types import MappingProxyType

from monpro.algorithms.ml_dsa import MlDsaPublic
from monpro.algorithms.ml_dsa.files import FILES
from monpro.key import Key
from monpro.pkcs11.constants import CKF, CKH_DETERMINISTIC_REQUIRED, CKK, CKM, CKR
from monpro.pkcs11.key_types import SIGNS, Offer
from monpro.pkcs11.lattice_keys import LatticeTokenKeys
from monpro.pkcs11.mechanisms import fields_of
from monpro.pkcs11.operations import MessageSignature, Operation
from monpro.pkcs11.protocol import Mechanism
from monpro.pkcs11.refusals import require
from monpro.spec.algorithms.ml_dsa import CONTEXT_BYTES, PUBLIC_BYTES, SIGNATURE_SIZES


class _MlDsaKeys(LatticeTokenKeys):
    key_type, generator = CKK.ML_DSA, CKM.ML_DSA_KEY_PAIR_GEN
    offers = MappingProxyType({CKM.ML_DSA.value: Offer(SIGNS)})

    def start(self, key: Key, public: MlDsaPublic, mechanism: Mechanism, use: CKF) -> Operation:
        hedging, _, context_size = (0, 0, 0) if mechanism.parameter == b"" else fields_of("LPL", mechanism)
        deterministic = hedging == CKH_DETERMINISTIC_REQUIRED and use == CKF.SIGN
        require(hedging <= CKH_DETERMINISTIC_REQUIRED and context_size <= CONTEXT_BYTES, CKR.MECHANISM_PARAM_INVALID)
        require(not (deterministic and key.is_stored), CKR.MECHANISM_PARAM_INVALID)
        return MessageSignature(key, SIGNATURE_SIZES[public.parameter_set], mechanism.string or b"", deterministic)


KEY_TYPE = _MlDsaKeys(FILES, PUBLIC_BYTES)
