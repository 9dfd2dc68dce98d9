"""A cipher's context on the device."""

import warnings
import weakref
from collections import deque
from typing import Self

from monpro.algorithms import each_algorithm
from monpro.algorithms.base import CipherKind
from monpro.arguments import Bytes, as_bytes
from monpro.errors import InputError
from monpro.link.message import encode_fields, encode_strings, error_named
from monpro.operation import Operation
from monpro.spec import commands, wire
from monpro.spec.algorithm import Use
from monpro.spec.wire import Step
from monpro.store.caller import Caller

CIPHERS = {name: kind for algorithm in each_algorithm() for name, kind in algorithm.ciphers.items()}
_PIECE_BYTES = wire.WINDOW_BYTES // 2 - 32
"""Whole blocks. With their other fields, two requests then fill the window."""


class Contexts:
    """This connection's cipher contexts."""

    def __init__(self, client: Caller) -> None:
        self.client = client
        # A finaliser may run in the middle of a request, so it only notes what to close.
        self.dropped: deque[Operation] = deque()
        client.add_chore(self.close_dropped)

    def open(self, algorithm: str, key: Bytes, iv: Bytes | None) -> "Cipher":
        kind = CIPHERS.get(algorithm.lower()) if isinstance(algorithm, str) else None
        if kind is None:
            raise InputError(f"unknown cipher {algorithm!r}: choose from {', '.join(CIPHERS)}")
        key, iv = as_bytes(key, "the key"), b"" if iv is None else as_bytes(iv, "the IV")
        if len(key) not in kind.key_sizes:
            raise InputError(f"{kind.key_rule} bytes, not {len(key)}")
        if len(iv) != kind.block_size and (iv or kind.has_iv):
            raise InputError(f"{kind.title} IV has {kind.block_size} bytes, not {len(iv)}")
        if iv and not kind.has_iv:
            warnings.warn("ECB does not use the IV", stacklevel=3)
            iv = b""
        with self.client.operation():
            started = self.client.call(
                commands.START,
                handle=0,
                use=(Use.ENCRYPT | Use.DECRYPT).value,
                parameters=encode_fields(kind.row.parameters, {"mode": kind.mode, "iv": iv}),
                signature=b"",
                kind=kind.row.kind,
                parts=encode_strings([key]),
            )
            return Cipher(self, Operation(self.client, started), kind)

    def close_dropped(self) -> None:
        with self.client.operation(counted=False):
            while self.dropped:
                self.dropped.popleft().abort()


class Cipher:
    """Comes from `Device.cipher`. It adds no padding. In CBC and CTR, `encrypt` and `decrypt` each continue a chain.

    The key is erased by `close` or with the connection; if the object is just dropped, by the device's next call.
    CTR takes any number of bytes, and the other modes whole blocks.
    """

    def __init__(self, contexts: Contexts, operation: Operation, kind: CipherKind) -> None:
        self._kind = kind
        # For each direction, the key stream that is left of CTR's last block.
        self._spare = {False: b"", True: b""}
        self._contexts = contexts
        self._operation = operation
        self._drop = weakref.finalize(self, contexts.dropped.append, operation)

    def encrypt(self, blocks: Bytes) -> bytes:
        return self._run(blocks, decrypt=False)

    def decrypt(self, blocks: Bytes) -> bytes:
        return self._run(blocks, decrypt=True)

    def close(self) -> None:
        """Erases the key. Closing twice is harmless."""
        self._drop()
        self._spare = dict.fromkeys(self._spare, b"")
        if self._contexts.client.is_usable:
            self._contexts.close_dropped()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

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
        client = self._contexts.client
        with client.operation():
            if not self._drop.alive:
                raise error_named("stale_handle")
            step = Step.DECRYPT if decrypt else Step.ENCRYPT
            pieces = (data[at : at + _PIECE_BYTES] for at in range(0, len(data), _PIECE_BYTES))
            calls = (self._operation.send(piece, step) for piece in pieces)
            try:
                return b"".join(client.overlap(calls, self._operation.collect))
            except BaseException:
                # Nobody knows how far the chain got, so going on would give wrong blocks.
                self._drop()
                raise
