"""An operation on long data that the device has started."""

import weakref
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import count
from typing import Self

from monpro.errors import Error
from monpro.link.client import Call
from monpro.link.message import error_named
from monpro.spec import commands, replies, wire
from monpro.spec.command import Command
from monpro.spec.wire import Step
from monpro.store.caller import Caller

PIECE_BYTES = wire.WINDOW_BYTES // 2 - 128
"""Whole blocks of any cipher or hash. With their other fields and a login's, two requests then fit the window."""

Piece = tuple[bytes, Step]
_STEPS_WITH_PLAINTEXT = (Step.ENCRYPT, Step.DECRYPT)


def pieces_of(data: bytes, step: Step, size: int = PIECE_BYTES) -> Iterator[Piece]:
    return ((data[at : at + size], step) for at in range(0, len(data), size))


class Operation:
    """It counts only on the connection that started it. Make it, and use it, within one `Caller.operation`."""

    def __init__(
        self, caller: Caller, started: replies.OperationReply, hiding: Command[replies.OutputReply] | None = None
    ) -> None:
        """Under a login, `hiding` is the command for a piece that has or gives plaintext."""
        self.hiding = hiding
        self._caller, self.handle, self._epoch = caller, started.operation, caller.epoch
        self._indices = count()

    def send(
        self, data: bytes, step: Step, command: Command[replies.OutputReply] = commands.UPDATE
    ) -> Call[replies.OutputReply]:
        """Does not wait. Give the calls to `collect` in their order."""
        if self._epoch != self._caller.epoch:
            raise error_named("stale_handle")
        fields = {"operation": self.handle, "index": next(self._indices), "step": step}
        return self._caller.start(command, {**fields, "data": data})

    def collect(self, call: Call[replies.OutputReply]) -> bytes:
        return self._caller.unwrap(self._caller.finish(call)).output

    def update(self, data: bytes, step: Step) -> bytes:
        return self.collect(self.send(data, step))

    def finish(self, data: bytes) -> bytes:
        return self.collect(self.send(data, Step.ADD, commands.FINISH))

    def abort(self) -> None:
        """Any answer means that it is gone, and so does a lost connection."""
        if self._caller.is_usable and self._epoch == self._caller.epoch:
            with suppress(Error), self._caller.operation(counted=False):
                self._caller.run(commands.ABORT, {"operation": self.handle})


class Contexts:
    """This connection's operations that a caller keeps open."""

    def __init__(self, client: Caller) -> None:
        self.client = client
        # A finaliser may run in the middle of a request, so it only notes what to close.
        self.dropped: deque[Operation] = deque()
        client.add_chore(self.close_dropped)

    def close_dropped(self) -> None:
        with self.client.operation(counted=False):
            while self.dropped:
                self.dropped.popleft().abort()


class Context:
    """The key is erased by `close` or with the connection; if the object is just dropped, by the device's next call."""

    def __init__(self, contexts: Contexts, operation: Operation) -> None:
        self._contexts = contexts
        self._operation = operation
        self._drop = weakref.finalize(self, contexts.dropped.append, operation)

    def close(self) -> None:
        """Erases the key. Closing twice is harmless."""
        self._drop()
        if self._contexts.client.is_usable:
            self._contexts.close_dropped()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _send(self, pieces: Iterable[Piece], last: bytes | None = None) -> bytes:
        """Gives all their output. With a `last` piece the operation ends."""

        def calls() -> Iterator[Call[replies.OutputReply]]:
            send, hiding = self._operation.send, self._operation.hiding
            for data, step in pieces:
                yield send(data, step, hiding if hiding and step in _STEPS_WITH_PLAINTEXT else commands.UPDATE)
            if last is not None:
                yield send(last, Step.LAST, commands.FINISH_SEALED if hiding else commands.FINISH)

        client = self._contexts.client
        with client.operation():
            if not self._drop.alive:
                raise error_named("stale_handle")
            try:
                output = b"".join(client.overlap(calls(), self._operation.collect))
            except BaseException:
                # Nobody knows how far the chain got, so going on would give wrong blocks.
                self._drop()
                raise
            if last is not None:
                self._drop.detach()
            return output
