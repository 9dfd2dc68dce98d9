"""A cipher's context on the device."""

import warnings

from monpro.algorithms import each_algorithm
from monpro.algorithms.base import CipherKind
from monpro.arguments import Bytes, as_bytes
from monpro.errors import InputError
from monpro.link.message import encode_fields, encode_strings
from monpro.operation import PIECE_BYTES, Context, Contexts, Operation, pieces_of
from monpro.spec import commands, wire
from monpro.spec.algorithm import Use
from monpro.spec.wire import Step

CIPHERS = {name: kind for algorithm in each_algorithm() for name, kind in algorithm.ciphers.items()}
_BARE_PIECE_BYTES = wire.WINDOW_BYTES // 2 - 32
"""Whole blocks. Without a login, two such requests fill the window."""


def cipher_named(name: str) -> CipherKind:
    if (kind := CIPHERS.get(name.lower()) if isinstance(name, str) else None) is None:
        raise InputError(f"unknown cipher {name!r}: choose from {', '.join(CIPHERS)}")
    return kind


def cipher_parameters(kind: CipherKind, iv: Bytes | None) -> bytes:
    iv = b"" if iv is None else as_bytes(iv, "the IV")
    if len(iv) != kind.block_size and (iv or kind.has_iv):
        raise InputError(f"{kind.title} IV has {kind.block_size} bytes, not {len(iv)}")
    if iv and not kind.has_iv:
        warnings.warn("ECB does not use the IV", stacklevel=4)
        iv = b""
    return encode_fields(kind.row.parameters, {"mode": kind.mode, "iv": iv, "tag_size": 0})


def open_cipher(contexts: Contexts, algorithm: str, key: Bytes, iv: Bytes | None) -> "Cipher":
    """Under a key that the device has for this context alone."""
    kind, key = cipher_named(algorithm), as_bytes(key, "the key")
    if len(key) not in kind.key_sizes:
        raise InputError(f"{kind.key_rule} bytes, not {len(key)}")
    parameters, client = cipher_parameters(kind, iv), contexts.client
    with client.operation():
        started = client.call(
            commands.START,
            handle=0,
            use=(Use.ENCRYPT | Use.DECRYPT).value,
            parameters=parameters,
            signature=b"",
            kind=kind.row.kind,
            parts=encode_strings([key]),
        )
        return Cipher(contexts, Operation(client, started), kind, _BARE_PIECE_BYTES)


class Cipher(Context):
    """Comes from `Device.cipher` or `SecretKey.cipher`. In CBC and CTR, `encrypt` and `decrypt` each continue a chain.

    It adds no padding: CTR takes any number of bytes, and the other modes whole blocks.
    """

    def __init__(
        self, contexts: Contexts, operation: Operation, kind: CipherKind, piece_size: int = PIECE_BYTES
    ) -> None:
        super().__init__(contexts, operation)
        self._kind, self._piece_size = kind, piece_size
        # For each direction, the key stream that is left of CTR's last block.
        self._spare = {False: b"", True: b""}

    def encrypt(self, blocks: Bytes) -> bytes:
        return self._run(blocks, decrypt=False)

    def decrypt(self, blocks: Bytes) -> bytes:
        return self._run(blocks, decrypt=True)

    def close(self) -> None:
        self._spare = dict.fromkeys(self._spare, b"")
        super().close()

    def _run(self, blocks: Bytes, decrypt: bool) -> bytes:
        data, size = as_bytes(blocks, "the data"), self._kind.block_size
        if self._kind.is_stream:
            return self._run_stream(data, decrypt)
        if len(data) % size:
            raise InputError(f"the data has {len(data)} bytes, which is not a whole number of {size}-byte blocks")
        return self._run_blocks(data, decrypt)

    def _run_stream(self, data: bytes, decrypt: bool) -> bytes:
        """The device takes whole blocks. Zeros that fill the last one come back as the key stream for the next call."""
        with self._contexts.client.operation():
            spare = self._spare[decrypt]
            head, rest = bytes(a ^ b for a, b in zip(data, spare, strict=False)), data[len(spare) :]
            result = self._run_blocks(rest + bytes(-len(rest) % self._kind.block_size), decrypt)
            self._spare[decrypt] = spare[len(head) :] + result[len(rest) :]
            return head + result[: len(rest)]

    def _run_blocks(self, data: bytes, decrypt: bool) -> bytes:
        return self._send(pieces_of(data, Step.DECRYPT if decrypt else Step.ENCRYPT, self._piece_size))
