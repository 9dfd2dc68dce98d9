"""Where each named key is on each board. Two are the same key if their names, kinds and public values are."""

import hashlib
import logging
import threading
import time
import weakref
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from monpro.errors import Error
from monpro.link.message import STATUS_CODES, Response, decode_rows
from monpro.serve.board import Board, Place
from monpro.serve.meanings import VOLATILE_MARK, Meanings
from monpro.serve.requests import encode_fields
from monpro.spec import commands, replies, store_replies, wire
from monpro.spec.replies import Reply
from monpro.spec.store import STORED_HANDLE

NAMED_HANDLE = 1 << 30
"""Set in every handle that the directory gives out."""

_ABSENCE_SECONDS = 2.0
_UNKNOWN: Response[replies.KeyReply] = Response(STATUS_CODES["unknown_name"], 0, None)
_log = logging.getLogger("monpro")


@dataclass(eq=False)
class NamedKey:
    fingerprint: str
    names: list[bytes]
    """The one that it was found by, and any that it was renamed to since."""
    handle: int
    """What clients know it by. It follows from the fingerprint and the first name, and so outlasts `serve`."""
    missed_at: dict[Board, float] = field(default_factory=dict)
    former: set["NamedKey"] = field(default_factory=set)
    """The same key before it was renamed, whose handles clients may still have."""


class _Copy(NamedTuple):
    key: NamedKey
    place: Place
    description: replies.KeyReply
    """With the clients' handle."""


class Directory:
    """All that it knows is public, and all clients share it. With one board it is only for keys in RAM."""

    def __init__(self, boards: Sequence[Board]) -> None:
        self.boards = boards
        self.meanings = Meanings(boards)
        self._copies: dict[tuple[Board, bytes], _Copy] = {}
        self._by_handle: weakref.WeakValueDictionary[int, NamedKey] = weakref.WeakValueDictionary()
        self._adding = threading.Lock()

    def key_with(self, handle: int) -> NamedKey | None:
        return self._by_handle.get(handle)

    def was_on(self, key: NamedKey, board: Board) -> bool:
        return any(self.meanings.key_on(board, name) == key.fingerprint for name in key.names)

    def forget_place(self, key: NamedKey, board: Board) -> None:
        for name in key.names:
            if (copy := self._copies.get((board, name))) and copy.key.fingerprint == key.fingerprint:
                self._copies.pop((board, name), None)

    def locate(self, key: NamedKey, board: Board) -> Place | None:
        """A board that lacked the key is asked again after a while."""
        if (place := self._place_of(key, board)) is None:
            if board in key.missed_at and time.monotonic() - key.missed_at[board] < _ABSENCE_SECONDS:
                return None
            for name in key.names:
                self.find(name, board)
            if (place := self._place_of(key, board)) is None:
                key.missed_at[board] = time.monotonic()
        return place

    def find(self, name: bytes, board: Board) -> Response[replies.KeyReply]:
        """A board that is occupied was surveyed just before, and is not asked."""
        if board.is_occupied and len(self.boards) > 1:
            if copy := self._copies.get((board, name)):
                return Response(0, 0, copy.description)
            if self.meanings.key_on(board, name) is None:
                return _UNKNOWN
        with board.turn():
            reply = board.ask(commands.FIND_KEY, name=name)
            if reply.fields:
                return replace(reply, fields=self.enter(name, board, reply.fields))
            self._copies.pop((board, name), None)
            if reply.status == _UNKNOWN.status:  # A key that cannot be read is still there.
                self.meanings.note(board, name, None)
            return reply

    def rows(self, board: Board) -> list[store_replies.KeyRow] | Response[Reply]:
        """A board's stored keys with the clients' handles, or its refusal."""
        rows: list[store_replies.KeyRow] = []
        for reply in board.key_pages():
            if reply.fields is None:
                return reply
            rows += decode_rows(store_replies.KeyRow, reply.fields.rows)
        sound = {row.name for row in rows if is_sound_key(row)}
        for name in self.meanings.names_on(board) - sound:
            self.find(name, board)
        return list(filter(None, (self.enter_row(row, board) if is_sound_key(row) else row for row in rows)))

    def survey(self, board: Board) -> None:
        """Notes all of a board's keys, so that none gives its name away while the board is down."""
        if len(self.boards) > 1:
            if isinstance(self.rows(board), Response):
                listing = board.ask(commands.LIST_KEYS).fields
                for name in self.meanings.names_on(board).union(listing.names.split() if listing else ()):
                    self.find(name, board)
            self.meanings.note_survey(board, board.has_whole_store())
            self.try_to_save()

    def survey_sole_names(self, board: Board) -> set[bytes]:
        """Surveys it, and gives the names of its keys that no other board which is up has. A single board has none."""
        self.survey(board)
        others, key_on = [other for other in self.boards if other is not board], self.meanings.key_on
        names = self.meanings.names_on(board) if others else set()
        return {name for name in names if not any(b.is_up and key_on(b, name) == key_on(board, name) for b in others)}

    def try_to_save(self) -> None:
        """A failure is only told here. It stops the next request for a name."""
        try:
            self.meanings.save()
        except Error as error:
            _log.warning("%s", error)

    def note_renaming(self, old_name: bytes, new_name: bytes, board: Board) -> None:
        """Call it before either name is looked up again. The handles that clients have then carry on."""
        old = self._copies.get((board, old_name))
        self.find(new_name, board)
        if old and (new := self._copies.get((board, new_name))) and new.key.fingerprint == old.key.fingerprint:
            for key in {old.key, *old.key.former} - {new.key}:
                key.names += {new_name}.difference(key.names)
                new.key.former.add(key)

    def enter(self, name: bytes, board: Board, reply: replies.KeyReply) -> replies.KeyReply:
        """Notes a key that a board has described in this turn, and gives the description with the clients' handle."""
        is_stored = reply.handle & STORED_HANDLE
        place = Place(board, reply.handle, None if is_stored else board.client.epoch)
        copy = self._copies.get((board, name))
        if copy is None or copy.place != place:
            if (public := board.ask(commands.PUBLIC_KEY, handle=reply.handle)).status == STATUS_CODES["stale_handle"]:
                self._copies.pop((board, name), None)
                return replace(reply, handle=is_stored)
            traits = replies.KeyReply(is_stored, reply.kind, reply.domain, reply.is_private, reply.note)
            content = encode_fields(traits) + encode_fields(board.client.unwrap(public))
            key = self._key_for(name, content, traits)
            copy = self._copies[board, name] = _Copy(key, place, replace(traits, handle=key.handle))
            self.meanings.note(board, name, key.fingerprint)
        return replace(reply, handle=copy.key.handle)

    def enter_row(self, row: store_replies.KeyRow, board: Board) -> store_replies.KeyRow | None:
        """None if the name has passed to another key since the row was read."""
        if not ((copy := self._copies.get((board, row.name))) and copy.place.handle == row.handle):
            self.find(row.name, board)
            copy = self._copies.get((board, row.name))
        return replace(row, handle=copy.key.handle) if copy and copy.place.handle == row.handle else None

    def _place_of(self, key: NamedKey, board: Board) -> Place | None:
        copies = filter(None, (self._copies.get((board, name)) for name in key.names))
        places = (copy.place for copy in copies if copy.key.fingerprint == key.fingerprint)
        return next((place for place in places if place.is_current), None)

    def _key_for(self, name: bytes, content: bytes, traits: replies.KeyReply) -> NamedKey:
        stored_bit, mark = traits.handle & STORED_HANDLE, VOLATILE_MARK if traits.note & wire.VOLATILE_NOTE else ""
        fingerprint = mark + hashlib.sha256(content).hexdigest()
        number = int.from_bytes(hashlib.sha256(content + name).digest())
        with self._adding:
            while True:
                handle = stored_bit | NAMED_HANDLE | number % NAMED_HANDLE
                key = self._by_handle.setdefault(handle, NamedKey(fingerprint, [name], handle))
                if (key.fingerprint, key.names[0]) == (fingerprint, name):
                    return key
                number += 1


def is_sound_key(row: store_replies.KeyRow) -> bool:
    """Other rows are damaged, or have only attachments."""
    return bool(row.kind) and not row.is_damaged
