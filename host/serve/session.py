"""What one client of `serve` sees: a device of its own, made of the shared boards."""

import json
import struct
from collections.abc import Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from functools import partial
from itertools import count
from typing import cast

from monpro.errors import DeviceError, InputError
from monpro.link.connection import Progress
from monpro.link.message import STATUS_CODES, Response, encode_strings
from monpro.serve.board import Board, Held, Place
from monpro.serve.changes import check_change, note_change
from monpro.serve.directory import NAMED_HANDLE, Directory
from monpro.serve.logins import Logins
from monpro.serve.named_keys import NamedKeys
from monpro.serve.parking import park_one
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
from monpro.serve.routing import Answer, NoLogin, as_a_whole, by_load, free_first, on_any, refusal
from monpro.serve.searches import Searches
from monpro.spec import commands, replies, search_commands, store_commands
from monpro.spec.algorithm import Use
from monpro.spec.algorithms import ALGORITHMS
from monpro.spec.command import Command as AnyCommand
from monpro.spec.command import Route
from monpro.spec.replies import Reply, ReplyT
from monpro.spec.store import STORED_HANDLE
from monpro.store.pins import PinKeys

Command = AnyCommand[Reply]

_OK = Response(0, 0, Reply())
_STALE = refusal("stale_handle")


class Session:
    """Only requests for which `may_overlap` holds may be answered at the same time.

    If it `parks`, its private keys without names give way to other keys, and it may have any number of them.
    """

    def __init__(self, boards: Sequence[Board], directory: Directory, parks: bool = False) -> None:
        self._boards, self._directory, self._parks = boards, directory, parks
        self._logins = Logins(boards)
        self._named = NamedKeys(boards, directory)
        self._searches = Searches(boards, self._named)
        self._held: dict[int, Held] = {}
        self._numbers = count()
        self._home: Board | None = None

    @staticmethod
    def may_overlap(request: bytes) -> bool:
        return (command := command_of(request)) is not None and command.use == Use.SIGN

    def answer(self, request: bytes, progress: Progress | None = None) -> bytes:
        """Raises the `Error` that the client should see, or `Malformed`."""
        command = command_of(request)
        if command is None or command.route == Route.REFUSED:
            return encode_reply(refusal("unknown_command"))
        return encode_reply(self._route(command, decode_request(command, request), progress))

    def run(self, command: AnyCommand[ReplyT], values: Values) -> Response[ReplyT]:
        """`answer`, for a request that is not encoded."""
        return cast("Response[ReplyT]", self._route(command, values, None))

    def close(self) -> None:
        for handle in list(self._held):
            self._free(handle)
        self._logins.log_out()

    def _route(self, command: Command, values: Values, progress: Progress | None) -> Answer:
        if command.closer and not (values.get("name") or values.get("handle")):
            return on_any(by_load(self._boards), partial(self._make, command, values, progress))
        if command.route is Route.KEY:
            return self._use_key(command, values)
        send = partial(self._send, command, values)
        match command.route:
            case Route.OPERATION:
                return self._use_operation(command, values)
            case Route.CLOSE:
                handle = number_of(values, command.request[0].name)
                if self._own(handle, command):
                    return self._free(handle)
                return _OK if self._named.is_named(handle) else _STALE
            case Route.NAME:
                page = (string_of(values, "name"), values["attachment"], values["offset"])
                return self._named.ask_about(page[0], lambda board: board.recall(command, page) or send(board))
            case Route.ANY:
                return on_any(by_load(self._boards), send)
            case Route.FIRST:
                return on_any(self._boards, lambda board: board.recall(command) or send(board))
            case Route.FREE:
                return on_any(free_first(self._boards), send)
            case Route.HOME:
                return self._ask_home(command, values)
            case Route.ITSELF:
                return self._answer_itself(command, values)
        return self._change(command, values, progress)

    def _answer_itself(self, command: Command, values: Values) -> Answer:
        if command is commands.FIND_KEY:
            return self._named.find(string_of(values, "name"))
        if command is commands.LIST_KEYS:
            return self._named.names()
        if command is store_commands.LIST_STORED_KEYS:
            return self._named.page(number_of(values, "cursor"))
        if command is search_commands.SEARCH_KEYS:
            return self._searches.page(values)
        if command is LOG_IN:
            return self._logins.log_in(*(string_of(values, field.name) for field in command.request))
        if command is DESCRIBE_BOARD:
            boards = self._boards[number_of(values, "index") :][:1]
            return Response(0, 0, BoardsReply(b"".join(json.dumps(board.describe()).encode() for board in boards)))
        if command is store_commands.LOGOUT:
            self._logins.log_out()
            return _OK
        assert command is commands.KEEP_KEYS
        if self._parks:  # The request cannot list them all. A stray takes no slot for good, and ends with the client.
            return _OK
        kept = string_of(values, "handles")
        for handle in self._held.keys() - set(struct.unpack_from(f"<{len(kept) // 4}I", kept)):
            if self._own(handle, commands.CLOSE_KEY):
                self._free(handle)
        return _OK

    def _use_operation(self, command: Command, values: Values) -> Answer:
        """A signature whose board has failed is stale, so that its client starts again on another."""
        held = self._own(handle := number_of(values, "operation"), commands.ABORT)
        if held is None or (place := held.place) is None or not place.is_current:
            return _STALE
        try:
            with place.board.working():
                answer = self._send(command, values | {"operation": place.handle}, place.board, place)
        except DeviceError:
            if place.is_current or not held.may_start_again:
                raise
            return _STALE
        if command is commands.FINISH and answer.status == 0:
            del self._held[handle]
        return answer

    def _use_key(self, command: Command, values: Values) -> Answer:
        def send(place: Place) -> Answer:
            sent = values | {"handle": place.handle}
            if command.closer:
                return self._make(command, sent, None, place.board, place)
            return self._send(command, sent, place.board, place)

        def send_with_login(place: Place) -> Answer:
            self._logins.catch_up(place.board)
            return self._sign(values | {"handle": place.handle}, place) if command is commands.SIGN else send(place)

        handle = number_of(values, "handle")
        if self._named.is_named(handle):
            return self._named.use(handle, send_with_login)
        if (held := self._own(handle, commands.CLOSE_KEY)) is None:
            return _STALE
        if held.source is None:
            answer = _STALE
            if (place := held.place) and place.is_current:
                with place.board.working():
                    answer = send(place)
            if answer.status != _STALE.status or held.source is None:  # Or it was parked meanwhile.
                return answer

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

        boards = sorted(self._boards, key=lambda board: not held.place or board is not held.place.board)
        return on_any(free_first(boards), attempt)

    def _sign(self, values: Values, place: Place) -> Answer:
        def send_together(inputs: list[bytes]) -> Answer:
            fields = {"handle": place.handle, "parameters": values["parameters"], "inputs": encode_strings(inputs)}
            return self._run(commands.SIGN_BATCH, fields, place.board, place)

        send_alone = partial(self._run, commands.SIGN, values, place.board, place)
        if not (place.handle & STORED_HANDLE and (rights := self._logins.caller_on(place.board).rights)):
            return send_alone()
        likeness = rights, values["parameters"]
        return place.board.merger.sign(place.handle, likeness, string_of(values, "input"), send_alone, send_together)

    def _send(self, command: Command, values: Values, board: Board, *places: Place) -> Answer:
        return as_a_whole(self._run(command, values, board, *places))

    def _run(self, command: Command, values: Values, board: Board, *places: Place) -> Answer:
        """Other clients' requests follow this one to the board while it runs."""
        caller = self._logins.caller_on(board)
        try:
            with board.turn():
                login = caller.login_for(command, values)
                # A board that was reset counts its handles from the start, and gives them to other clients.
                for place in places:
                    if not place.is_current:
                        return _STALE
                call = caller.client.start_within(command, values, login)
            return caller.finish(call)
        except InputError as error:
            raise NoLogin(str(error), error.status) from None

    def _make(
        self, command: Command, values: Values, progress: Progress | None, board: Board, *places: Place
    ) -> Answer:
        assert command.closer
        if command.second_use:
            self._logins.catch_up(board)
        held = Held(self, command.closer, None, (command, values), may_start_again=bool(values.get("handle")))
        held.may_park, field = self._parks, command.reply[0].name
        with self._turn_for(command, values, board):
            if held.closer is commands.CLOSE_KEY:
                answer = self._load(held, progress, board)
            elif (answer := self._send(command, values, board, *places)).fields:
                held.place = Place(board, getattr(answer.fields, field), board.client.epoch)
            if not isinstance(answer.fields, replies.KeyReply) or answer.fields.is_private:
                held.source = None
        if answer.fields is None:
            return answer
        self._held[handle := 1 + next(self._numbers) % (NAMED_HANDLE - 1)] = held
        return replace(answer, fields=replace(answer.fields, **{field: handle}))

    def _load(self, held: Held, progress: Progress | None, board: Board) -> Answer:
        """Gives a key without a name a slot. Any client's public key makes way for it. Call it in the board's turn."""
        assert held.source
        answer = self._fill_slot(*held.source, progress, board)
        if isinstance(answer.fields, replies.KeyReply):
            held.place, board.keys[held] = Place(board, answer.fields.handle, board.client.epoch), None
        return answer

    def _fill_slot(self, command: Command, values: Values, progress: Progress | None, board: Board) -> Answer:
        while True:
            if (placed := self._with_both_keys_on(board, command, values)) is None:
                return _STALE
            try:
                answer = self._logins.caller_on(board).run(command, placed, progress)
            except (DeviceError, InputError):
                raise
            except BaseException:
                with suppress(DeviceError):
                    board.erase_strays()
                raise
            if answer.status not in (STATUS_CODES["slots_full"], STATUS_CODES["slots_busy"]):
                return answer
            board.keys = dict.fromkeys(live := board.live_keys())
            if board.erase_freed():
                continue
            if (idle := next((held for held in live if held.source), None) or park_one(board, live)) is None:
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
            raise InputError(f"a change needs --board, with one of {urls}", "many_boards")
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
        if command is store_commands.INIT:
            return board.client.run(command, values, None, caller.nobodys_envelope())
        if command.closer:
            answer = self._fill_slot(command, values, progress, board)
            return self._named.enter(string_of(values, "name"), board, answer)
        if (placed := self._with_both_keys_on(board, command, values)) is None:
            return _STALE
        if (answer := caller.run(command, placed, progress)).status == 0:
            if command is store_commands.CHANGE_PIN and values["name"] == caller.user.encode():
                caller.remember(PinKeys.from_credential(string_of(values, "credential")))
            elif command is commands.WIPE:
                board.client.disconnect()
        return answer

    def _with_both_keys_on(self, board: Board, command: Command, values: Values) -> Values | None:
        """Gives a command that has a second key the board's own handles, or None if the board lacks either key."""
        fields = [field for field in ("handle", "second") if command.second_use and values.get(field)]
        if fields:
            self._logins.caller_on(board).login_for(command, values)
        for field in fields:
            if self._named.is_named(handle := number_of(values, field)):
                place = self._named.place_on(board, handle)
            else:
                held = self._own(handle, commands.CLOSE_KEY)
                if held and held.source and not (held.place and held.place.is_current):
                    self._load(held, None, board)
                place = held.place if held else None
            if not (place and place.board is board and place.is_current):
                return None
            values = values | {field: place.handle}
        return values

    def _turn_for(self, command: Command, values: Values, board: Board) -> AbstractContextManager[None]:
        row = ALGORITHMS.get(number_of(values, "kind")) if command is commands.GENERATE else None
        if row and row.is_slow:
            return board.long_turn(partial(self._directory.survey_sole_names, board))
        return board.turn()

    def _own(self, handle: int, closer: Command) -> Held | None:
        held = self._held.get(handle)
        return held if held and held.closer is closer else None

    def _free(self, handle: int) -> Answer:
        self._vacate(self._held.pop(handle))
        return _OK

    @staticmethod
    def _vacate(held: Held) -> None:
        if place := held.place:
            place.board.free(held)
