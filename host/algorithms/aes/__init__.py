"""AES's modes."""

from monpro.algorithms.base import BlockCipher, CipherKind
from monpro.spec.algorithms import aes
from monpro.spec.wire import CipherMode


class _Aes(BlockCipher):
    row = aes.ALGORITHM
    block_size = aes.BLOCK_BYTES

    def __init__(self) -> None:
        self.ciphers = {
            f"aes-{bits}-{mode.name.lower()}": CipherKind(
                self.row, f"an AES-{bits}", mode, aes.BLOCK_BYTES, (bits // 8,)
            )
            for bits in (128, 192, 256)
            for mode in (CipherMode.CBC, CipherMode.ECB, CipherMode.CTR)
        }


ALGORITHM = _Aes()
