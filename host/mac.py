"""A message authentication code under way on the device."""

from monpro.arguments import Bytes, as_bytes
from monpro.errors import InputError, InvalidSignature
from monpro.operation import PIECE_BYTES, Context, Contexts, Operation, pieces_of
from monpro.spec.wire import Step

_MOST_BLOCK_BYTES = 128


class Mac(Context):
    """Comes from `SecretKey.mac`. After any number of `update`s, `finish` or `verify` ends it."""

    def __init__(self, contexts: Contexts, operation: Operation, verifies: bool, tag_size: int) -> None:
        super().__init__(contexts, operation)
        self._verifies, self._tag_size = verifies, tag_size
        self._waiting = b""

    def update(self, data: Bytes) -> None:
        """CMAC treats the last block apart, so at least a byte waits for the end."""
        self._waiting += as_bytes(data, "the data")
        if size := max(len(self._waiting) - 1, 0) // PIECE_BYTES * PIECE_BYTES:
            ready, self._waiting = self._waiting[:size], self._waiting[size:]
            self._send(pieces_of(ready, Step.ADD))

    def finish(self) -> bytes:
        if self._verifies:
            raise InputError("this MAC was opened to verify a tag")
        return self._end(b"")

    def verify(self, tag: Bytes) -> None:
        """Raises `InvalidSignature` unless the tag is right."""
        if not self._verifies:
            raise InputError("this MAC was opened to make a tag")
        if len(tag := as_bytes(tag, "the tag")) != self._tag_size:
            self.close()
            raise InvalidSignature(f"the tag has {len(tag)} bytes, not {self._tag_size}", "invalid_signature")
        self._end(tag)

    def _end(self, tag: bytes) -> bytes:
        """A login encrypts the last piece, which is slow, so a long rest goes ahead of it."""
        ahead = max(len(self._waiting) - 1, 0) // _MOST_BLOCK_BYTES * _MOST_BLOCK_BYTES
        ahead *= self._operation.hiding is not None and ahead > _MOST_BLOCK_BYTES
        return self._send(pieces_of(self._waiting[:ahead], Step.ADD), self._waiting[ahead:] + tag)
