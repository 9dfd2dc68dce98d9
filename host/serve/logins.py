"""One client's logins, one on each board."""

import hashlib
import hmac
import secrets
import threading
import weakref
from collections.abc import Sequence
from contextlib import suppress

from monpro.errors import DeviceError, InputError
from monpro.link.message import Response
from monpro.serve.board import Board
from monpro.serve.channel import Malformed
from monpro.serve.requests import CREDENTIAL_BYTES
from monpro.serve.routing import Answer, free_first, on_any
from monpro.spec import store_commands, store_replies
from monpro.store.caller import Caller, is_postponement
from monpro.store.pins import PinKeys, pin_bytes

_stretched: "weakref.WeakValueDictionary[bytes, PinKeys]" = weakref.WeakValueDictionary()
_stretching = threading.Lock()
_INDEX_KEY = secrets.token_bytes(32)


class Logins:
    """The PIN is kept only while there is a board on which it has yet to be tried."""

    def __init__(self, boards: Sequence[Board]) -> None:
        self._boards = boards
        self._callers: dict[Board, Caller] = {}
        self._untried: set[Board] = set()
        self._name = self._pin = self._credential = b""
        self._stretched: dict[bytes, PinKeys] = {}
        """For the boards that are untried, so that each further try is cheap."""
        self._joining = threading.RLock()

    def caller_on(self, board: Board) -> Caller:
        return self._callers.get(board) or self._callers.setdefault(board, Caller(board.client))

    def catch_up(self, board: Board) -> None:
        """Logs in to a board that could not take the login before. Call it outside any turn: it may stretch the PIN."""
        if board in self._untried:
            with self._joining, suppress(InputError):
                if board in self._untried:
                    self._join(board, is_first=False)

    def log_in(self, name: bytes, pin: bytes, credential: bytes) -> Answer:
        """The first board that knows the user decides. So a wrong PIN counts once."""
        if len(credential) not in (0, CREDENTIAL_BYTES):
            raise Malformed("log_in has a credential of the wrong length")
        self.log_out()
        self._name, self._pin, self._credential = name, b"" if credential else pin_bytes(pin), credential
        self._untried = set(self._boards)
        answer = None
        try:
            answer = on_any(free_first(self._boards), lambda board: self._join(board, is_first=True))
        finally:
            if answer is None or answer.status:
                self.log_out()
        for board in self._boards:
            if board.is_up and not board.is_occupied and board in self._untried:
                with suppress(DeviceError), board.working():
                    self.catch_up(board)
        return answer

    def log_out(self) -> None:
        callers, self._callers = self._callers, {}
        self._untried.clear()
        self._forget_pin()
        for board, caller in callers.items():
            if caller.role:
                board.tidy(caller.log_out)

    def _join(self, board: Board, is_first: bool) -> Answer:
        if (found := board.ask(store_commands.FIND_USER, name=self._name)).fields is None:
            return found
        keys, caller = self._keys_for(found.fields.stretching), self.caller_on(board)
        digest = hashlib.sha256(keys.credential).digest()
        with board.turn():
            try:
                # Otherwise ten clients would lock a user whose PIN differs on this board.
                if is_first or digest not in board.refused_keys:
                    caller.log_in_with(self._name.decode(), keys, found.fields, self._pin)
            except InputError as error:
                if not is_first and error.status == "wrong_pin":
                    board.refused_keys.add(digest)
                if not is_postponement(error):
                    self._tried(board)
                raise
            self._tried(board)
            return Response(0, 0, store_replies.RoleReply(caller.role or 0))

    def _tried(self, board: Board) -> None:
        self._untried.discard(board)
        if not self._untried:
            self._forget_pin()

    def _forget_pin(self) -> None:
        self._pin = self._credential = b""
        self._stretched.clear()

    def _keys_for(self, stretching: bytes) -> PinKeys:
        if self._pin:
            return self._stretched.get(stretching) or self._stretched.setdefault(
                stretching, _stretch(self._pin, stretching)
            )
        if (keys := PinKeys.from_credential(self._credential)).stretching != stretching:
            raise InputError(f"the PIN of {self._name.decode()} has changed; log in again", "login_needed")
        return keys


def _stretch(pin: bytes, stretching: bytes) -> PinKeys:
    """One at a time, for scrypt's memory. Logins that overlap share the work; the board still checks each."""
    index = hmac.digest(_INDEX_KEY, bytes([len(stretching)]) + stretching + pin, "sha256")
    with _stretching:
        return _stretched.get(index) or _stretched.setdefault(index, PinKeys.derive(pin, stretching))
