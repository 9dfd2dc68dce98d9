"""What stands in for a device that nobody named: it does only what needs no particular one."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, NoReturn

from monpro.errors import InputError
from monpro.link.connection import Progress
from monpro.link.message import Response
from monpro.spec import commands, store_commands
from monpro.spec.command import Command
from monpro.spec.replies import ReplyT
from monpro.store.caller import Caller

if TYPE_CHECKING:
    from monpro.store.login import Login

_HARMLESS = (store_commands.STORE_INFO, store_commands.RANDOM)


def refuse_unchosen() -> NoReturn:
    raise InputError("no device is named: give --device or set MONPRO_DEVICE; `sim` is the simulator")


class UnchosenCaller(Caller):
    """Whoever names a key, or wipes, means a device that lasts. This simulator would only pretend."""

    def run(
        self, command: Command[ReplyT], values: Mapping[str, int | bytes], progress: Progress | None = None
    ) -> Response[ReplyT]:
        if values.get("name") or command is commands.WIPE or (command.needs_store and command not in _HARMLESS):
            refuse_unchosen()
        return super().run(command, values, progress)

    def log_in(self, user: str, pin: bytes | str) -> None:
        refuse_unchosen()

    def nobodys_envelope(self) -> "Login":
        refuse_unchosen()
