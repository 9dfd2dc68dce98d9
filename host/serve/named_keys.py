"""The named keys of several boards, as one client sees them: one list, in which each name means one key."""

import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from weakref import WeakKeyDictionary

from monpro.errors import DeviceError
from monpro.link.message import STATUS_CODES, Response
from monpro.serve.board import Board, Place
from monpro.serve.directory import NAMED_HANDLE, Directory, NamedKey, is_sound_key
from monpro.serve.requests import encode_fields
from monpro.serve.routing import Answer, by_load, on_any, on_each, refusal
from monpro.spec import commands, replies, store_commands, store_replies, wire
from monpro.spec.replies import Reply
from monpro.spec.store import STORED_HANDLE

_ROWS_IN_A_PAGE = 32


class NamedKeys:
    """For a client of one board, a name means that board's key, and a stored key has the board's own handle."""

    def __init__(self, boards: Sequence[Board], directory: Directory) -> None:
        self._boards, self._directory, self._meanings = boards, directory, directory.meanings
        self._is_alone = len(boards) == 1
        self._rows: list[store_replies.KeyRow] = []
        self._used_at = WeakKeyDictionary[NamedKey, int]()

    @staticmethod
    def is_named(handle: int) -> bool:
        return bool(handle & (STORED_HANDLE | NAMED_HANDLE))

    def enter(self, name: bytes, board: Board, answer: Answer) -> Answer:
        """Call it in the turn in which the board described the key."""
        key = answer.fields
        if not isinstance(key, replies.KeyReply) or (self._is_alone and key.handle & STORED_HANDLE):
            return answer
        return replace(answer, fields=self._directory.enter(name, board, key))

    def find(self, name: bytes) -> Answer:
        if not self._is_alone:
            return self._on_holder(name, lambda _board, found: found)

        def attempt(board: Board) -> Answer:
            with board.turn():
                return self.enter(name, board, board.ask(commands.FIND_KEY, name=name))

        return on_any(self._boards, attempt)

    def ask_about(self, name: bytes, send: Callable[[Board], Answer]) -> Answer:
        """Sends a request to a board that has the key which the name means, or to any if no key has the name."""
        if self._is_alone:
            return on_any(self._boards, send)
        return self._on_holder(name, lambda board, _found: send(board))

    def use(self, handle: int, send: Callable[[Place], Answer]) -> Answer:
        """Sends a request to the least busy board that holds the key."""
        boards = by_load(self._boards)
        if self._is_alone and handle & STORED_HANDLE:
            return on_any(boards, lambda board: send(Place(board, handle, None)))
        if self._directory.key_with(handle) is None and handle & STORED_HANDLE:
            self.page(0)  # The handle may be from before `serve` started.
        if (key := self._directory.key_with(handle)) is None:
            return refusal("stale_handle")
        self._used_at[key] = time.monotonic_ns()

        def attempt(board: Board) -> Answer:
            for _ in range(2):
                if (place := self._directory.locate(key, board)) is None:
                    break
                if (answer := send(place)).status != STATUS_CODES["stale_handle"]:
                    return answer
                self._directory.forget_place(key, board)
            return refusal("stale_handle")

        return on_any(boards, attempt, lambda board: self._directory.was_on(key, board))

    def place_on(self, board: Board, handle: int) -> Place | None:
        if self._is_alone and handle & STORED_HANDLE:
            return Place(board, handle, None)
        key = self._directory.key_with(handle)
        return None if key is None else self._directory.locate(key, board)

    def names(self) -> Answer:
        names: dict[bytes, None] = {}

        def attempt(board: Board) -> Answer:
            if listing := (answer := board.ask(commands.LIST_KEYS)).fields:
                names.update(dict.fromkeys(listing.names.split()))
            return answer

        if (answer := on_each(self._boards, attempt)).status:
            return answer
        text = b"".join(name + b" " for name in names)
        return (
            refusal("reply_too_long")
            if len(text) > wire.BULK_BYTES
            else replace(answer, fields=replies.NamesReply(text))
        )

    def page(self, cursor: int) -> Answer:
        """The list is drawn up for its first page. The cursors of the others lie beyond any of a board's."""
        if self._is_alone or 0 < cursor <= wire.STORED_KEYS:
            return on_any(self._boards, lambda board: board.ask(store_commands.LIST_STORED_KEYS, cursor=cursor))
        if cursor == 0 and (answer := self._draw_up()).status:
            return answer
        start = max(0, cursor - wire.STORED_KEYS)
        end = start + _ROWS_IN_A_PAGE
        rows = b"".join(map(encode_fields, self._rows[start:end]))
        return Response(0, 0, store_replies.PageReply(rows, wire.STORED_KEYS + end if end < len(self._rows) else 0))

    def handles_of(self, rows: Iterable[store_replies.KeyRow], board: Board) -> dict[bytes, int]:
        """The clients' handles for rows of one of several boards. A name that means another key is left out."""
        handles = {}
        for row in rows:
            if entered := self._directory.enter_row(row, board) if is_sound_key(row) else row:
                if not self._is_meant(entered, board):
                    self._look_up(row.name)  # That other key may have been deleted.
                if self._is_meant(entered, board):
                    handles[row.name] = entered.handle
        self._meanings.save()
        return handles

    def _on_holder(self, name: bytes, act: Callable[[Board, Answer], Answer]) -> Answer:
        """`act` is also given what the board has said of the name."""
        found = self._look_up(name)
        meant = self._settle(name)

        def attempt(board: Board) -> Answer:
            answer = found.pop(board, None) or self._directory.find(name, board)
            if self._meanings.key_on(board, name) != self._settle(name):
                return refusal("unknown_name")
            return act(board, answer)

        def holds_it(board: Board) -> bool:
            return meant is not None and self._meanings.key_on(board, name) == meant

        boards = sorted(self._boards, key=lambda board: (not holds_it(board), board.is_occupied))
        return on_any(boards, attempt, holds_it)

    def _look_up(self, name: bytes) -> dict[Board, Answer]:
        """Asks the boards that are up, until one has the key that the name means."""
        found: dict[Board, Answer] = {}
        deciding = self._meanings.deciding_board(name)
        for board in sorted(self._boards, key=lambda board: board is not deciding):
            with suppress(DeviceError), board.working():
                found[board] = self._directory.find(name, board)
                if found[board].fields and self._meanings.key_on(board, name) == self._meanings.choice(name):
                    return found
        if len(found) == len(self._boards):
            self._release_deleted([name])
        return found

    def _settle(self, name: bytes) -> str | None:
        key = self._meanings.settle(name)
        self._meanings.save()
        if key is None and (other := next((b for b in self._boards if self._meanings.key_on(b, name)), None)):
            raise DeviceError(
                f"the key that {name.decode()} meant is on no board that answers, and {other.url} has another of "
                "that name; bring the first back, or rename the other"
            )
        return key

    def _release_deleted(self, names: Iterable[bytes]) -> None:
        """For names of which every board has just spoken. A key that went with its store was not deleted."""
        has_whole_store = cache(Board.has_whole_store)
        for name in filter(self._meanings.seems_deleted, names):
            deciding = self._meanings.deciding_board(name)
            with suppress(DeviceError):
                if deciding is None or self._meanings.key_on(deciding, name) or has_whole_store(deciding):
                    self._meanings.release(name)

    def _draw_up(self) -> Answer:
        lists: dict[Board, list[store_replies.KeyRow]] = {}

        def attempt(board: Board) -> Answer:
            if isinstance(rows := self._directory.rows(board), Response):
                return rows
            lists[board] = rows
            return Response(0, 0, Reply())

        answer = on_each(self._boards, attempt)
        if len(lists) == len(self._boards):
            self._release_deleted(self._meanings.names())
        rows: dict[bytes, store_replies.KeyRow] = {}
        for board in self._boards:
            for row in lists.get(board, ()):
                if (row.name not in rows or rows[row.name].is_damaged) and self._is_meant(row, board):
                    rows[row.name] = row
        self._meanings.save()
        listed = {row.handle for row in rows.values()}
        self._rows = [self._as_last_used(row, listed) for row in rows.values()]
        return answer

    def _as_last_used(self, row: store_replies.KeyRow, listed: set[int]) -> store_replies.KeyRow:
        """A client finds a renamed key by its handle, as on a board. So the row has the one that it used last."""
        if not is_sound_key(row) or (key := self._directory.key_with(row.handle)) is None:
            return row
        aliases = [key, *(each for each in key.former.copy() if each.handle not in listed)]
        return replace(row, handle=max(aliases, key=lambda each: self._used_at.get(each, 0)).handle)

    def _is_meant(self, row: store_replies.KeyRow, board: Board) -> bool:
        meant = self._meanings.settle(row.name)
        if is_sound_key(row):
            key = self._directory.key_with(row.handle)
            return key is not None and key.fingerprint == meant
        return self._meanings.key_on(board, row.name) == meant
