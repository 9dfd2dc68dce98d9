"""X25519 in PKCS #11."""

from types import MappingProxyType

from monpro.algorithms.x25519.files import FILES
from monpro.pkcs11.constants import CKF, CKK, CKM
from monpro.pkcs11.key_types import Offer, RawTokenKeys


class _X25519Keys(RawTokenKeys):
    key_type, generator, bits = CKK.EC_MONTGOMERY, CKM.EC_MONTGOMERY_KEY_PAIR_GEN, (255, 255)
    offers = MappingProxyType({CKM.ECDH1_DERIVE.value: Offer(CKF.DERIVE)})
    files, other_oid = FILES, "1.3.6.1.4.1.3029.1.5.1"


KEY_TYPE = _X25519Keys()
