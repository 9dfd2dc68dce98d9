"""Runs commands as one user, and logs in when one needs that."""

import logging
import time
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from monpro.arguments import as_user
from monpro.errors import DeviceError, InputError
from monpro.link.client import Call, Client
from monpro.link.connection import Progress
from monpro.link.message import STATUS_CODES, Response, decode_rows, error_for, error_named
from monpro.spec import commands, store_commands, store_replies
from monpro.spec.algorithm import PRIVATE_USES, Use
from monpro.spec.command import Command, Route
from monpro.spec.replies import Reply, ReplyT
from monpro.spec.store import FIRST_USER, STORED_HANDLE, Access, Role

if TYPE_CHECKING:
    from monpro.store.login import Login
    from monpro.store.pins import PinKeys

PinSource = Callable[[], bytes | str]

WITHOUT_STORE = {STATUS_CODES[name] for name in ("no_store", "store_absent", "unknown_command")}
_PRIVATE_USES = PRIVATE_USES.value
_LOGIN_ENDED = STATUS_CODES["login_ended"]
_LOGIN_TRIES = 5
_NO_WAY_IN = (
    "the record of user {} is damaged: another admin can restore or delete it; "
    "without one, run `factory-reset --button`, `init` and `restore`"
)
_log = logging.getLogger("monpro")


@dataclass(frozen=True)
class Remembered:
    """What logs in again, for as long as the device has the same PIN and has revoked nothing."""

    keys: "PinKeys"
    revocations: int


class Caller:
    """Stands in front of a `Client`, of which several may share one. `pin_source` is asked at most once."""

    def __init__(self, client: Client) -> None:
        self.client = client
        self.operation, self.counting, self.unwrap = client.operation, client.counting, client.unwrap
        self.overlap, self.reconnect, self.add_chore = client.overlap, client.reconnect, client.add_chore
        self.user = FIRST_USER
        self.role: Role | None = None
        self.pin_source: PinSource | None = None
        self._login: Login | None = None
        self._remembered: Remembered | None = None
        self._ticket = b""
        """Resumes a login that has given way to others, without a write to the flash."""
        self._why_no_login = error_named("login_needed")

    @property
    def epoch(self) -> int:
        return self.client.epoch

    @property
    def is_logged_in(self) -> bool:
        login = self._login  # Read once: another thread may end it.
        return login is not None and login.epoch == self.client.epoch

    @property
    def rights(self) -> Hashable | None:
        """Equal for callers whose logins stand or fall together: one user, one PIN, and no revocation between them.

        None without a login.
        """
        if not self.is_logged_in or (remembered := self._remembered) is None:
            return None
        return self.user, remembered.keys.credential, remembered.revocations

    @property
    def is_usable(self) -> bool:
        return self.client.is_usable

    def call(self, command: Command[ReplyT], progress: Progress | None = None, /, **values: int | bytes) -> ReplyT:
        reply = self.run(command, values, progress)
        is_absent = command.needs_store and reply.status == STATUS_CODES["unknown_command"]
        return self.unwrap(Response(STATUS_CODES["store_absent"], reply.cycles, None) if is_absent else reply)

    def run(
        self, command: Command[ReplyT], values: Mapping[str, int | bytes], progress: Progress | None = None
    ) -> Response[ReplyT]:
        """A request whose login had ended did not run, and is sent once more."""
        if not _needs_login(command, values) and command.access != Access.KEEPER_IF_NAMED:
            return self.client.run(command, values, progress)  # Other threads' requests may overlap it.
        with self.operation():
            login = self.login_for(command, values)
            reply = self.client.run(command, values, progress, login)
            if self._has_ended(login, reply):
                reply = self.client.run(command, values, progress, self.login_for(command, values))
            return reply

    def start(self, command: Command[ReplyT], values: Mapping[str, int | bytes]) -> Call[ReplyT]:
        with self.operation():
            return self.client.start_within(command, values, self.login_for(command, values))

    def finish(self, call: Call[ReplyT]) -> Response[ReplyT]:
        reply = self.client.finish(call)
        return self.run(call.command, call.values) if self._has_ended(call.envelope, reply) else reply

    def rows(
        self, command: Command[store_replies.PageReply], row_type: type[ReplyT], /, **values: int
    ) -> Iterator[ReplyT]:
        cursor = 0
        while True:
            page = self.call(command, cursor=cursor, **values)
            yield from decode_rows(row_type, page.rows)
            if page.cursor <= cursor:
                return
            cursor = page.cursor

    def boards(self) -> list[dict[str, Any]]:
        """Only `monpro serve` has any."""
        return []

    def login_for(self, command: Command[Reply], values: Mapping[str, int | bytes]) -> "Login | None":
        """The envelope for a request, if it needs one or has a key to hide. Call it within an operation."""
        if self._login and self._login.epoch != self.client.epoch:
            self._login, self._ticket = None, b""
        if not _needs_login(command, values):
            return self._login if command.access == Access.KEEPER_IF_NAMED else None
        if self._login is None and not self._resume():
            self._log_in_if_there_is_a_store(command)
        if self._login is None and command.access == Access.ADMIN_OR_UART:
            return self.nobodys_envelope()
        return self._login

    def nobodys_envelope(self) -> "Login":
        """Hides a request from whoever only listens."""
        from monpro.store.login import resume

        return resume(self.client)

    def log_in(self, user: str, pin: bytes | str) -> None:
        from monpro.store.pins import pin_bytes

        name, pin = as_user(user), pin_bytes(pin)
        with self.operation():
            self.log_out()
            self.user = user
            found = self._found(self.client.run(store_commands.FIND_USER, {"name": name}))
            with self._now_or_never():
                self._log_in_with_pin(found, pin)

    def log_in_with(self, user: str, keys: "PinKeys", found: store_replies.UserReply, pin: bytes = b"") -> None:
        """For a caller that is logged out, and has stretched the PIN without holding up the client."""
        with self.operation(), self._now_or_never():
            self.user = user
            self._log_in_and_renew(keys, found, pin)

    def log_out(self) -> None:
        with self.operation(counted=False):
            login = self._login
            self.forget(str(error_named("login_needed")))
            if login and login.epoch == self.epoch:
                with suppress(DeviceError):  # Then the login has ended with its connection.
                    self.client.run(store_commands.LOGOUT, {}, None, login)

    def forget(self, reason: str, status: str | None = "login_needed") -> None:
        """From now on only `log_in` logs in."""
        self._login = self._remembered = self.pin_source = self.role = None
        self._ticket = b""
        self._why_no_login = InputError(reason, status)

    def remember(self, keys: "PinKeys") -> None:
        """For the user's own new PIN."""
        if self._remembered:
            self._remembered = Remembered(keys, self._remembered.revocations)

    @contextmanager
    def _now_or_never(self) -> Iterator[None]:
        """A login that was asked for, and was refused, must not come about later."""
        try:
            yield
        except InputError as error:
            self.forget(str(error), error.status)
            raise

    def _note_refusal(self, refusal: InputError, keys: "PinKeys", found: store_replies.UserReply) -> None:
        """A PIN that the device did not look at is offered again, or others' wrong PINs would stop a service."""
        if is_postponement(refusal):
            self._remembered, self.pin_source = Remembered(keys, found.revocations), None
        else:
            self.forget(str(refusal), refusal.status)

    def _has_ended(self, login: object, reply: Response[Reply]) -> bool:
        if reply.status != _LOGIN_ENDED:
            return False
        with self.operation():
            if login is self._login:
                self._login = None
        return True

    def _log_in_if_there_is_a_store(self, command: Command[Reply]) -> None:
        reply = self.client.run(store_commands.FIND_USER, {"name": as_user(self.user)})
        if reply.status in WITHOUT_STORE:
            return
        if command is commands.WIPE and isinstance(error_for(reply.status), DeviceError) and reply.fields is None:
            return  # Nobody can log in to a store that does not mount, and anyone may wipe then.
        found = self._found(reply)
        if remembered := self._remembered:
            if found.stretching != remembered.keys.stretching:
                self.forget(f"the PIN of {self.user} has changed; log in again")
            elif found.revocations != remembered.revocations:
                self.forget("the device was wiped or tampered with since the login; log in again")
            else:
                self._log_in_with_keys(remembered.keys, found)
        elif source := self.pin_source:
            from monpro.store.pins import pin_bytes

            self._log_in_with_pin(found, pin_bytes(source()))
        if self._login is None:
            raise InputError(str(self._why_no_login), self._why_no_login.status)

    def _found(self, reply: Response[store_replies.UserReply]) -> store_replies.UserReply:
        if reply.status == STATUS_CODES["unknown_command"]:
            raise error_named("store_absent")
        if reply.status == STATUS_CODES["unknown_user"]:
            raise InputError(f"the device has no user {self.user}", "unknown_user")
        if reply.status == STATUS_CODES["record_damaged"]:
            raise DeviceError(_NO_WAY_IN.format(self.user), "record_damaged")
        return self.unwrap(reply)

    def _log_in_with_pin(self, found: store_replies.UserReply, pin: bytes) -> None:
        from monpro.store.pins import PinKeys

        self._log_in_and_renew(PinKeys.derive(pin, found.stretching), found, pin)

    def _log_in_and_renew(self, keys: "PinKeys", found: store_replies.UserReply, pin: bytes) -> None:
        """Old backups and copies of the flash give away what format 1 made of a PIN, so it gets a new salt."""
        if not (pin and keys.is_old):
            self._log_in_with_keys(keys, found)
            return
        try:
            self._log_in_with_keys(keys, found)
            self._enrol_anew(pin)
        except InputError:
            again = self._found(self.client.run(store_commands.FIND_USER, {"name": self.user.encode()}))
            if again.stretching == found.stretching:
                raise
            self._log_in_with_keys(keys.derive(pin, again.stretching), again)  # Another client was quicker.

    def _enrol_anew(self, pin: bytes) -> None:
        from monpro.store.pins import PinKeys, new_stretching

        keys = PinKeys.derive(pin, new_stretching())
        fields = {"name": self.user.encode(), "credential": keys.credential}
        reply = self.client.run(store_commands.CHANGE_PIN, {**fields, "is_same_pin": True}, None, self._login)
        if reply.status != STATUS_CODES["not_migrated"]:  # An auditor may come before the migration.
            self.unwrap(reply)
            self.remember(keys)

    def _log_in_with_keys(self, keys: "PinKeys", found: store_replies.UserReply) -> None:
        if found.wait_seconds and self.client.is_private:
            # A simulator of our own would start the wait anew for every program.
            _log.warning("after wrong PINs, %s has to wait %d s", self.user, found.wait_seconds)
            time.sleep(found.wait_seconds + 1)
        try:
            self._prove_and_finish(keys)
        except InputError as error:
            waits = error.status == "must_wait"
            refusal = InputError(f"{self.user}: {error}{f' {found.wait_seconds} s more' * waits}", error.status)
            self._note_refusal(refusal, keys, found)
            raise refusal from None
        self._remembered, self.pin_source = Remembered(keys, found.revocations), None

    def _prove_and_finish(self, keys: "PinKeys") -> None:
        """On a device that has all the logins it can hold, an unfinished one gives way to the next."""
        from monpro.store.login import prove_pin

        for tries_left in reversed(range(_LOGIN_TRIES)):
            try:
                self._finish(prove_pin(self.client, self.user.encode(), keys.handshake_key, now()), keys)
                return
            except InputError as error:
                if error.status != "login_ended" or not tries_left:
                    raise

    def _resume(self) -> bool:
        ticket, self._ticket = self._ticket, b""
        if ticket and self._remembered:
            from monpro.store.login import resume

            with suppress(InputError):
                self._finish(resume(self.client, self.user.encode(), ticket), self._remembered.keys)
        return self._login is not None

    def _finish(self, login: "Login", keys: "PinKeys") -> None:
        reply = self.client.run(
            store_commands.FINISH_LOGIN, {"time": now(), "unwrapping_key": keys.unwrapping_key}, None, login
        )
        if reply.status == STATUS_CODES["record_damaged"]:
            raise DeviceError(_NO_WAY_IN.format(self.user), "record_damaged")
        finished = self.unwrap(reply)
        self._login, self.role, self._ticket = login, Role(finished.role), finished.ticket


def is_postponement(refusal: InputError) -> bool:
    """Whether a login was refused for earlier wrong PINs, and not for its own."""
    return refusal.status in ("must_wait", "user_locked")


def now() -> int:
    return int(time.time()) % (1 << 32)


def _needs_login(command: Command[Reply], values: Mapping[str, int | bytes]) -> bool:
    if command.second_use is not Use.NONE and int(values["second"]) & STORED_HANDLE:
        return True
    if command.access == Access.KEEPER_IF_NAMED or command.use is Use.ERASE:
        return bool(values.get("name"))
    if command.route is Route.OPERATION:
        return bool(int(values.get("operation", 0)) & STORED_HANDLE)
    is_private = (command.use._value_ | int(values.get("use", 0))) & _PRIVATE_USES
    return bool(command.access or (is_private and int(values.get("handle", 0)) & STORED_HANDLE))
