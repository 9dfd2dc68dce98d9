"""Triple DES's modes."""

from monpro.algorithms.base import BlockCipher, CipherKind
from monpro.spec.algorithms import des3
from monpro.spec.wire import CipherMode

_SAFE_BLOCKS = 1 << 20


class _Des3(BlockCipher):
    row = des3.ALGORITHM
    block_size = des3.BLOCK_BYTES

    def __init__(self) -> None:
        self.ciphers = {
            f"3des-{mode.name.lower()}": CipherKind(self.row, "a 3DES", mode, des3.BLOCK_BYTES, (16, 24), _SAFE_BLOCKS)
            for mode in (CipherMode.CBC, CipherMode.ECB)
        }


ALGORITHM = _Des3()
