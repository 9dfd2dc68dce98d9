"""AES-GCM under way on the device."""

from collections.abc import Callable, Iterable, Iterator
from tempfile import SpooledTemporaryFile

from monpro.arguments import Bytes, Data, as_bytes, require_file
from monpro.errors import InvalidCiphertext
from monpro.operation import PIECE_BYTES, Context, Contexts, Operation, pieces_of
from monpro.spec.algorithms.aes import BLOCK_BYTES
from monpro.spec.wire import Step

TAG_BYTES = 16

_CHUNK_BYTES = 64 * PIECE_BYTES
_MOST_BYTES_IN_MEMORY = 1 << 20


def chunks_of(data: Data, what: str = "the data") -> Iterator[bytes]:
    """A file is read from its current position. All chunks but the last have one size, and none is empty."""
    if isinstance(data, Bytes):
        whole = as_bytes(data, what)
        yield from (whole[at : at + _CHUNK_BYTES] for at in range(0, len(whole), _CHUNK_BYTES))
        return
    chunk = bytearray()
    while more := as_bytes(require_file(data).read(_CHUNK_BYTES - len(chunk)), "what the file gives"):
        chunk += more
        if len(chunk) == _CHUNK_BYTES:
            yield bytes(chunk)
            chunk.clear()
    if chunk:
        yield bytes(chunk)


class _Gcm(Context):
    def __init__(self, contexts: Contexts, operation: Operation, tag_size: int) -> None:
        super().__init__(contexts, operation)
        self._tag_size = tag_size
        self._waiting = b""

    def _associate(self, aad: Data) -> bytes:
        """Gives the nonce, if the device has drawn it and there is any data."""
        nonces = b""
        for chunk in chunks_of(aad, "the associated data"):
            nonces = self._send(pieces_of(chunk, Step.ASSOCIATE))
        return nonces

    def _add(self, data: bytes, step: Step, kept: int = 0) -> bytes:
        """Sends whole blocks, and leaves at least `kept` bytes waiting."""
        self._waiting += data
        size = max(len(self._waiting) - kept, 0) // BLOCK_BYTES * BLOCK_BYTES
        ready, self._waiting = self._waiting[:size], self._waiting[size:]
        return self._send(pieces_of(ready, step))


class GcmEncryptor(_Gcm):
    """Comes from `SecretKey.gcm_encryptor`."""

    nonce: bytes

    def update(self, data: Bytes) -> bytes:
        """Gives the ciphertext of the whole blocks so far."""
        return self._add(as_bytes(data, "the data"), Step.ENCRYPT)

    def finish(self) -> tuple[bytes, bytes]:
        """Gives the rest of the ciphertext, and the tag."""
        output = self._send((), self._waiting)
        return output[: -self._tag_size], output[-self._tag_size :]

    def _begin(self, nonce: bytes | None, aad: Data, drawn_size: int) -> None:
        drawn = self._associate(aad)
        self.nonce = nonce or (drawn or self._send([(b"", Step.ASSOCIATE)]))[:drawn_size]


class GcmDecryptor(_Gcm):
    """The device reads the ciphertext twice, and gives no plaintext until it has found the tag right."""

    def run(self, aad: Data, sealed: Iterable[bytes], write: Callable[[bytes], object]) -> None:
        """`sealed` is the ciphertext and then the tag.

        The second pass reads a private copy, since a pipe cannot be read again and a file may change.
        """
        self._associate(aad)
        with SpooledTemporaryFile(_MOST_BYTES_IN_MEMORY) as copy:
            for chunk in sealed:
                copy.write(chunk)
                self._add(chunk, Step.ADD, kept=self._tag_size)
            if len(self._waiting) < self._tag_size:
                raise too_short()
            self._send([(self._waiting, Step.END_PASS)])
            self._waiting = b""
            copy.truncate(copy.tell() - self._tag_size)
            copy.seek(0)
            while chunk := copy.read(_CHUNK_BYTES):
                write(self._add(chunk, Step.DECRYPT))
            write(self._send((), self._waiting))


def too_short() -> InvalidCiphertext:
    return InvalidCiphertext("the ciphertext is too short to hold a nonce and a tag", "invalid_ciphertext")
