"""An operation on long data that the device has started."""

from contextlib import suppress
from itertools import count

from monpro.errors import Error
from monpro.link.client import Call
from monpro.link.message import error_named
from monpro.spec import commands, replies
from monpro.spec.command import Command
from monpro.spec.wire import Step
from monpro.store.caller import Caller


class Operation:
    """It counts only on the connection that started it. Make it, and use it, within one `Caller.operation`."""

    def __init__(self, caller: Caller, started: replies.OperationReply) -> None:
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
