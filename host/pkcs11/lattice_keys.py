"""What the key types of ML-DSA and ML-KEM share."""

from collections.abc import Mapping
from typing import Any

from monpro.algorithms.lattice import LatticePrivate, LatticePublic
from monpro.keyfile.lattice import LatticeKeyFiles
from monpro.pkcs11.attributes import Attributes, number, string
from monpro.pkcs11.constants import CKA, CKR
from monpro.pkcs11.key_types import TokenKeys
from monpro.pkcs11.refusals import require


class LatticeTokenKeys(TokenKeys):
    """`CKA_PARAMETER_SET` counts the sets from 1, and `CKA_VALUE` is the public key or the expanded one."""

    names = frozenset({CKA.PARAMETER_SET, CKA.VALUE, CKA.SEED})
    secrets = made_by_device = frozenset({CKA.VALUE, CKA.SEED})
    upsets_libp11 = True

    def __init__(self, files: LatticeKeyFiles, public_sizes: Mapping[int, int]) -> None:
        self._files, self._sets = files, sorted(public_sizes)
        self.bits = min(public_sizes.values()), max(public_sizes.values())  # The standard has bytes here.

    def is_built(self, build: Mapping[str, Any]) -> bool:
        return "lattice" in build.get("engines", ())

    def describe(self, key: LatticePublic) -> Attributes:
        return {CKA.PARAMETER_SET: 1 + self._sets.index(key.parameter_set), CKA.VALUE: key.encoded}

    def name_to_generate(self, template: Attributes) -> str:
        return f"{self._files.title}-{self._set_of(template)}"

    def name_to_unwrap(self, template: Attributes) -> str:
        return self.name_to_generate(template) if CKA.PARAMETER_SET in template else self._files.title

    def public_key(self, template: Attributes) -> LatticePublic:
        return self._files.public(self._set_of(template), string(template, CKA.VALUE))

    def private_key(self, template: Attributes) -> LatticePrivate:
        seed, expanded = (string(template, name) if name in template else None for name in (CKA.SEED, CKA.VALUE))
        require(seed or expanded, CKR.TEMPLATE_INCOMPLETE)
        return self._files.private(self._set_of(template), seed, expanded)

    def _set_of(self, template: Attributes) -> int:
        require(1 <= (place := number(template, CKA.PARAMETER_SET)) <= len(self._sets), CKR.ATTRIBUTE_VALUE_INVALID)
        return self._sets[place - 1]
