"""Ed25519 in PKCS #11."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any

from monpro.algorithms.ed25519 import ALGORITHM, Ed25519Public
from monpro.algorithms.ed25519.files import FILES
from monpro.key import Key
from monpro.pkcs11.constants import CKF, CKK, CKM, CKR
from monpro.pkcs11.key_types import SIGNS, Offer, RawTokenKeys
from monpro.pkcs11.mechanisms import fields_of
from monpro.pkcs11.operations import MessageSignature, Operation
from monpro.pkcs11.protocol import Mechanism
from monpro.pkcs11.refusals import require


class _Ed25519Keys(RawTokenKeys):
    key_type, generator, bits = CKK.EC_EDWARDS, CKM.EC_EDWARDS_KEY_PAIR_GEN, (255, 255)
    offers = MappingProxyType({CKM.EDDSA.value: Offer(SIGNS)})
    files, other_oid = FILES, "1.3.6.1.4.1.11591.15.1"

    def is_built(self, build: Mapping[str, Any]) -> bool:
        return bool(build.get(ALGORITHM.row.name))

    def start(self, key: Key, public: Ed25519Public, mechanism: Mechanism, use: CKF) -> Operation:
        if mechanism.parameter != b"":  # Some callers spell out that there is no prehash and no context.
            prehash, context_size, _ = fields_of("BLP", mechanism)
            require(not prehash and not context_size, CKR.MECHANISM_PARAM_INVALID)
        return MessageSignature(key, ALGORITHM.row.signature_bytes)


KEY_TYPE = _Ed25519Keys()
