"""What one client of `serve` sees: a device of its own, made of the shared boards."""

import json
import struct
import time
from collections.abc import Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from functools import partial
from itertools import count

from monpro.errors import DeviceError, InputError
from monpro.link.connection import Progress
from monpro.link.message import STATUS_CODES, Response
from monpro.serve.board import Board, Held, Place
from monpro.serve.changes import check_change, note_change
from monpro.serve.directory import NAMED_HANDLE, Directory
from monpro.serve.logins import Logins
from monpro.serve.named_keys import NamedKeys
from monpro.serve.requests import (
    DESCRIBE_BOARD,
    LOG_IN,
    BoardsReply,
    Values,
    command_of,
    decode_request,
    encode_reply,
    number_of,
    string_of,
)
from monpro.serve.routing import Answer, NoLogin, by_load, free_first, on_any, refusal
from monpro.slots import SLOT_WAIT_SECONDS
from monpro.spec import wire
from monpro.store.pins import PinKeys

Command = wire.Command[wire.Reply]

# What each command makes is freed by this one. A key only counts without a name.
_MAKERS = dict.fromkeys(("load_rsa", "load_key", "generate"), wire.CLOSE_KEY) | {"open_cipher": wire.CLOSE_CIPHER}
_MAKERS |= dict.fromkeys(("start_signing", "start_verifying"), wire.CLOSE_STREAM)
_FOR_ANY_BOARD = {"modmul", "modexp", "gf2m_mul", "gf2m_square", "random"}
_FOR_THE_FIRST_BOARD = {"info", "store_info", "time_product", "time_ladder"}
# Their answers would make no sense if they came from two boards. Any other command is taken for a change.
_ABOUT_ONE_BOARD = {"list_users", "read_log", "backup_tag", "export_item", "engine_usage", "capture_entropy"}
# A sealed request would hide from `serve` whose handles it names.
_NOT_FOR_CLIENTS = {"begin_login", "with_login", "finish_login"}
_OK = Response(0, 0, wire.Reply())
_STALE = refusal("stale_handle")
_POLL_SECONDS = 0.05


class Session:
    """Only requests for which `may_overlap` holds may be answered at the same time."""

    def __init__(self, boards: Sequence[Board], directory: Directory) -> None:
        self._boards, self._directory = boards, directory
        self._logins = Logins(boards)
        self._named = NamedKeys(boards, directory)
        self._held: dict[int, Held] = {}
        self._numbers = count()
        self._home: Board | None = None

    @staticmethod
    def may_overlap(request: bytes) -> bool:
        command = command_of(request)
        if command is wire.SIGN_MESSAGE:
            return not decode_request(command, request)["stream"]
        return command is wire.SIGN

    def answer(self, request: bytes, progress: Progress | None = None) -> bytes:
        """Raises the `Error` that the client should see, or `Malformed`."""
        command = command_of(request)
        if command is None or command.name in _NOT_FOR_CLIENTS:
            return encode_reply(refusal("unknown_command"))
        return encode_reply(self._route(command, decode_request(command, request), progress))

    def close(self) -> None:
        for handle in list(self._held):
            self._free(handle)
        self._logins.log_out()

    def _route(self, command: Command, values: Values, progress: Progress | None) -> Answer:
        name = command.name
        if any(command is closer for closer in _MAKERS.values()):
            handle = number_of(values, command.request[0].name)
            return self._free(handle) if self._own(handle, command) else _OK if self._named.is_named(handle) else _STALE
        if command is wire.RUN_CIPHER:
            return self._use_cipher(command, values)
        if values.get("stream") or ("stream" in values and "handle" not in values):
            return self._use_stream(command, values)
        if "handle" in values:
            return self._open_stream(command, values) if name in _MAKERS else self._use_key(command, values)
        if name in _MAKERS and not values.get("name"):
            return on_any(by_load(self._boards), partial(self._make, command, values, progress))
        send = partial(self._send, command, values)
        if name in _FOR_ANY_BOARD:
            return on_any(by_load(self._boards), send)
        if name in _FOR_THE_FIRST_BOARD:
            return on_any(self._boards, lambda board: board.recall(command) or send(board))
        if command is wire.FIND_USER:
            return on_any(free_first(self._boards), send)
        if command is wire.READ_ATTACHMENT:
            page = (string_of(values, "name"), values["attachment"], values["offset"])
            return self._named.ask_about(page[0], lambda board: board.recall(command, page) or send(board))
        if name in _ABOUT_ONE_BOARD:
            return self._ask_home(command, values)
        return self._answer_itself(command, values) or self._change(command, values, progress)

    def _answer_itself(self, command: Command, values: Values) -> Answer | None:
        if command is wire.FIND_KEY:
            return self._named.find(string_of(values, "name"))
        if command is wire.LIST_KEYS:
            return self._named.names()
        if command is wire.LIST_STORED_KEYS:
            return self._named.page(number_of(values, "cursor"))
        if command is LOG_IN:
            return self._logins.log_in(*(string_of(values, field.name) for field in command.request))
        if command is DESCRIBE_BOARD:
            boards = self._boards[number_of(values, "index") :][:1]
            return Response(0, 0, BoardsReply(b"".join(json.dumps(board.describe()).encode() for board in boards)))
        if command is wire.LOGOUT:
            self._logins.log_out()
            return _OK
        if command is wire.KEEP_KEYS:
            kept = string_of(values, "handles")
            for handle in self._held.keys() - set(struct.unpack_from(f"<{len(kept) // 4}I", kept)):
                if self._own(handle, wire.CLOSE_KEY):
                    self._free(handle)
            return _OK
        return None

    def _use_cipher(self, command: Command, values: Values) -> Answer:
        if (place := self._place_of(number_of(values, "handle"), wire.CLOSE_CIPHER)) is None:
            return _STALE
        with place.board.working():
            return self._send(command, values | {"handle": place.handle}, place.board, place)

    def _open_stream(self, command: Command, values: Values) -> Answer:
        deadline = time.monotonic() + SLOT_WAIT_SECONDS
        while (answer := self._use_key(command, values)).status == STATUS_CODES["streams_full"]:
            if time.monotonic() > deadline:
                break
            time.sleep(_POLL_SECONDS)
        return answer

    def _use_stream(self, command: Command, values: Values) -> Answer:
        """A stream whose board has failed is stale, and its client may start again on another."""
        if (place := self._place_of(stream := number_of(values, "stream"), wire.CLOSE_STREAM)) is None:
            return _STALE
        values = values | {"stream": place.handle}
        try:
            if "handle" not in values:
                with place.board.working():
                    return self._send(command, values, place.board, place)
            if (answer := self._use_key(command, values, place)).status == 0:
                del self._held[stream]
            return answer
        except DeviceError:
            if place.is_current:
                raise
            return _STALE

    def _use_key(self, command: Command, values: Values, stream: Place | None = None) -> Answer:
        def send(place: Place) -> Answer:
            sent, places = values | {"handle": place.handle}, (place, *filter(None, [stream]))
            if command.name in _MAKERS:
                return self._make(command, sent, None, place.board, *places)
            return self._send(command, sent, place.board, *places)

        def send_with_login(place: Place) -> Answer:
            self._logins.catch_up(place.board)
            return send(place)

        handle = number_of(values, "handle")
        if self._named.is_named(handle):
            return self._named.use(handle, send_with_login, stream.board if stream else None)
        if (held := self._own(handle, wire.CLOSE_KEY)) is None:
            return _STALE
        if held.source is None:
            if (place := held.place) is None or not place.is_current:
                return _STALE
            with place.board.working():
                return send(place)

        def attempt(board: Board) -> Answer:
            if held.place and held.place.board is not board:
                self._vacate(held)
            with board.turn():  # Or another client's key might take the slot first.
                for _ in range(2):
                    if not (held.place and held.place.is_current) and (loaded := self._load(held, None, board)).status:
                        return loaded
                    board.keys[held] = board.keys.pop(held, None)
                    if (answer := send(held.place or Place(board, 0, None))).status != _STALE.status:
                        break
                    self._vacate(held)
                return answer

        home = stream or held.place
        boards = [stream.board] if stream else sorted(self._boards, key=lambda b: not home or b is not home.board)
        return on_any(free_first(boards), attempt)

    def _send(self, command: Command, values: Values, board: Board, *places: Place) -> Answer:
        """Other clients' requests follow this one to the board while it runs."""
        caller = self._logins.caller_on(board)
        try:
            with board.turn():
                caller.login_for(command, values)
                # A board that was reset counts its handles from the start, and gives them to other clients.
                if not all(place.is_current for place in places):
                    return _STALE
                call = caller.start(command, values)
            return caller.finish(call)
        except InputError as error:
            raise NoLogin(str(error)) from None

    def _make(
        self, command: Command, values: Values, progress: Progress | None, board: Board, *places: Place
    ) -> Answer:
        held = Held(self, _MAKERS[command.name], None, (command, values))
        field = command.reply[0].name
        with self._turn_for(command, values, board):
            if held.closer is wire.CLOSE_KEY:
                answer = self._load(held, progress, board)
            elif (answer := self._send(command, values, board, *places)).fields:
                held.place = Place(board, getattr(answer.fields, field), board.client.epoch)
            if not isinstance(answer.fields, wire.KeyReply) or answer.fields.is_private:
                held.source = None
        if answer.fields is None:
            return answer
        self._held[handle := 1 + next(self._numbers) % (NAMED_HANDLE - 1)] = held
        return replace(answer, fields=replace(answer.fields, **{field: handle}))

    def _load(self, held: Held, progress: Progress | None, board: Board) -> Answer:
        """Gives a key without a name a slot. Any client's public key makes way for it. Call it in the board's turn."""
        assert held.source
        answer = self._fill_slot(*held.source, progress, board)
        if isinstance(answer.fields, wire.KeyReply):
            held.place, board.keys[held] = Place(board, answer.fields.handle, board.client.epoch), None
        return answer

    def _fill_slot(self, command: Command, values: Values, progress: Progress | None, board: Board) -> Answer:
        while True:
            try:
                answer = self._logins.caller_on(board).run(command, values, progress)
            except (DeviceError, InputError):
                raise
            except BaseException:
                with suppress(DeviceError):
                    board.erase_strays()
                raise
            if answer.status not in (STATUS_CODES["slots_full"], STATUS_CODES["slots_busy"]):
                return answer
            board.keys = dict.fromkeys(live := board.live_keys())
            if (idle := next((held for held in live if held.source), None)) is None:
                return refusal("slots_busy") if any(held.owner is not self for held in live) else answer
            board.free(idle)

    def _ask_home(self, command: Command, values: Values) -> Answer:
        """The first board that is up, and then the same one until it fails."""
        boards = [self._home] if self._home else [board for board in self._boards if board.is_up][:1] or self._boards

        def attempt(board: Board) -> Answer:
            self._logins.catch_up(board)
            answer = self._send(command, values, board)
            self._home = board
            return answer

        self._home = None
        return on_any(boards, attempt)

    def _change(self, command: Command, values: Values, progress: Progress | None) -> Answer:
        """It is sent once, so first the connection is checked."""
        if len(self._boards) > 1:
            urls = ", ".join(board.url for board in self._boards)
            raise InputError(f"a change needs --board, with one of {urls}")
        board = self._boards[0]
        board.check()
        self._logins.catch_up(board)
        check_change(self._directory, command, values, board)
        with board.working(), self._turn_for(command, values, board):
            if (answer := self._send_change(command, values, progress, board)).status == 0:
                note_change(self._directory, command, values, board, answer)
            return answer

    def _send_change(self, command: Command, values: Values, progress: Progress | None, board: Board) -> Answer:
        caller = self._logins.caller_on(board)
        if command is wire.INIT:
            return board.client.run(command, values, None, caller.nobodys_envelope())
        if command.name in _MAKERS:
            answer = self._fill_slot(command, values, progress, board)
            return self._named.enter(string_of(values, "name"), board, answer)
        if values.get("source"):
            caller.login_for(command, values)
            held = self._own(number_of(values, "source"), wire.CLOSE_KEY)
            if held and held.source and not (held.place and held.place.is_current):
                self._load(held, None, board)
            if not (held and held.place and held.place.is_current):
                return _STALE
            values = values | {"source": held.place.handle}
        if (answer := caller.run(command, values, progress)).status == 0:
            if command is wire.CHANGE_PIN and values["name"] == caller.user.encode():
                caller.remember(PinKeys.from_credential(string_of(values, "credential")))
            elif command is wire.WIPE:
                board.client.disconnect()
        return answer

    def _turn_for(self, command: Command, values: Values, board: Board) -> AbstractContextManager[None]:
        if command is wire.GENERATE and values["kind"] == wire.KeyKind.RSA:
            return board.long_turn(partial(self._directory.survey_sole_names, board))
        return board.turn()

    def _own(self, handle: int, closer: Command) -> Held | None:
        held = self._held.get(handle)
        return held if held and held.closer is closer else None

    def _place_of(self, handle: int, closer: Command) -> Place | None:
        place = held.place if (held := self._own(handle, closer)) else None
        return place if place and place.is_current else None

    def _free(self, handle: int) -> Answer:
        self._vacate(self._held.pop(handle))
        return _OK

    @staticmethod
    def _vacate(held: Held) -> None:
        if place := held.place:
            place.board.free(held)
