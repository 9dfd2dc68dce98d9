"""Triple DES in PKCS #11."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any

from monpro.pkcs11.constants import CKK
from monpro.pkcs11.key_types import Offer
from monpro.pkcs11.symmetric import CipherKeys
from monpro.spec.algorithms import des3


class _Des3Keys(CipherKeys):
    prefix, block_size, bits = "DES3", des3.BLOCK_BYTES, (16, 24)
    sizes = MappingProxyType({CKK.DES3: (24,), CKK.DES2: (16,)})

    @property
    def offers(self) -> Mapping[int, Offer]:  # type: ignore[override]
        return self.mode_offers("ECB", "CBC", "CBC_PAD")

    def is_built(self, build: Mapping[str, Any]) -> bool:
        return "des" in build.get("engines", ())

    def algorithm(self, key_type: int) -> str:
        return "3des"


KEY_TYPE = _Des3Keys()
