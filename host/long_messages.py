"""Messages that the device hashes itself, and that are too long for one request."""

import hashlib
import io
import logging
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import BinaryIO

from monpro.arguments import Bytes, Data, as_bytes, require_file
from monpro.errors import DeviceError, InputError
from monpro.operation import Operation
from monpro.slots import Slot, Slots
from monpro.spec import commands, wire
from monpro.spec.algorithm import Use
from monpro.spec.wire import Step

WAIT_SECONDS = 60.0
"""How long a message waits while other clients' messages take all of the device's places."""

_POLL_SECONDS = 0.25
_TRIES = 3
_READING_BYTES = 1 << 20
_log = logging.getLogger("monpro")


@dataclass(frozen=True)
class LongMessage:
    """`first` has been read from `file`, from the position `start` if the file can seek."""

    file: BinaryIO
    start: int | None
    first: bytes


def read_message(data: Data) -> bytes | LongMessage:
    """Gives all of a message that one request holds."""
    file = io.BytesIO(bytes(data)) if isinstance(data, Bytes) else require_file(data)
    start = file.tell() if hasattr(file, "seekable") and file.seekable() else None
    first = _read_piece(file)
    return first if len(first) < wire.PIECE_BYTES else LongMessage(file, start, first)


def run(slots: Slots, slot: Slot, use: Use, message: LongMessage, parameters: bytes, signature: bytes = b"") -> bytes:
    """Signs or verifies. It starts again if the operation has gone: with its login, its board, or after a stall."""
    long_data = slot.key_type.row.long_data
    passes = long_data.signing_passes if long_data and use == Use.SIGN else 1
    with _seekable(message) as (file, start), slots.client.operation():
        for tries_left in reversed(range(_TRIES)):
            # Before the start, since a large file would otherwise let the operation stall.
            digest = _digest(file, start) if passes > 1 and slot.name else None
            operation = _start(slots, slot, use, parameters, signature)
            try:
                return _send(operation, file, start, passes, digest)
            except BaseException as error:
                operation.abort()
                if not (tries_left and isinstance(error, InputError) and error.status == "stale_handle"):
                    raise
    raise AssertionError("the last try raises")


def _start(slots: Slots, slot: Slot, use: Use, parameters: bytes, signature: bytes) -> Operation:
    deadline = None
    while True:
        try:
            started = slots.use(
                slot, commands.START, use=use.value, parameters=parameters, signature=signature, kind=0, parts=b""
            )
            return Operation(slots.client, started)
        except DeviceError as error:
            if error.status != "operations_full" or (deadline and time.monotonic() > deadline):
                raise
        if deadline is None:
            _log.warning("the device is busy with other clients' long messages; waiting for one to end")
            deadline = time.monotonic() + WAIT_SECONDS
        time.sleep(_POLL_SECONDS)


def _send(operation: Operation, file: BinaryIO, start: int, passes: int, digest: bytes | None) -> bytes:
    """A key that hedges its nonces takes the message's digest for the first pass, and checks it in the last."""

    def all_but_last() -> bytes:
        file.seek(start)
        while len(piece := _read_piece(file)) == wire.PIECE_BYTES:
            operation.update(piece, Step.ADD)
        return piece

    if digest and operation.update(digest, Step.DIGEST):
        passes -= 1
    for _ in range(passes - 1):
        operation.update(all_but_last(), Step.END_PASS)
    return operation.finish(all_but_last())


def _digest(file: BinaryIO, start: int) -> bytes:
    file.seek(start)
    digest = hashlib.sha512()
    while piece := as_bytes(file.read(_READING_BYTES), "what the file gives"):
        digest.update(piece)
    return digest.digest()


def _read_piece(file: BinaryIO) -> bytes:
    """Shorter than a full piece only at the file's end."""
    piece = b""
    while len(piece) < wire.PIECE_BYTES:
        if not (more := as_bytes(file.read(wire.PIECE_BYTES - len(piece)), "what the file gives")):
            break
        piece += more
    return piece


@contextmanager
def _seekable(message: LongMessage) -> Iterator[tuple[BinaryIO, int]]:
    """A pipe goes to a temporary file first, which has no name. So a slow one holds nothing on the device."""
    if message.start is not None:
        yield message.file, message.start
        return
    with tempfile.TemporaryFile() as spool:
        spool.write(piece := message.first)
        while len(piece) == wire.PIECE_BYTES:
            spool.write(piece := _read_piece(message.file))
        yield spool, 0
