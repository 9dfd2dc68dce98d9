"""Answers `search_keys` from a mirror of each board's store, which all clients share. All that it holds is public."""

import threading
import weakref
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import fields, replace
from typing import Any

from monpro.link.connection import Progress
from monpro.link.message import Response, decode_rows
from monpro.serve.board import Board
from monpro.serve.named_keys import NamedKeys
from monpro.serve.requests import Values, encode_fields, number_of
from monpro.serve.routing import Answer, free_first, on_any, on_each
from monpro.spec import wire
from monpro.spec.command import Command
from monpro.spec.replies import Reply, ReplyT
from monpro.spec.search_commands import FoundRow, SearchReply
from monpro.spec.store import Found
from monpro.spec.store_replies import KeyRow
from monpro.store.caller import Caller
from monpro.store.search import Mirror, Query

_mirrors = weakref.WeakKeyDictionary[Board, tuple[Mirror, threading.Lock]]()
_adding = threading.Lock()


class Searches:
    """One client's."""

    def __init__(self, boards: Sequence[Board], named: NamedKeys) -> None:
        self._boards, self._named = boards, named
        self._rows: list[bytes] = []

    def page(self, values: Values) -> Answer:
        """The rows are drawn up for the first page. A reply has no era, so the client keeps nothing."""
        if (cursor := number_of(values, "cursor")) == 0:
            terms: dict[str, Any] = {field.name: values[field.name] for field in fields(Query)}
            if (answer := self._draw_up(Query(**terms))).status:
                return answer
        page = b""
        while cursor < len(self._rows) and len(page) + len(self._rows[cursor]) <= wire.PARTS_BYTES:
            page, cursor = page + self._rows[cursor], cursor + 1
        return Response(0, 0, SearchReply(page, cursor if cursor < len(self._rows) else 0, 0, 0, 0, 0))

    def _draw_up(self, query: Query) -> Answer:
        is_alone, lists = len(self._boards) == 1, dict[Board, list[FoundRow]]()

        def attempt(board: Board) -> Answer:
            rows = _from_snapshot(board) if board.is_occupied and not is_alone else _search(board, query)
            if isinstance(rows, int):
                return Response(rows, 0, None)
            lists[board] = rows if is_alone else self._meant(rows, board)
            return Response(0, 0, Reply())

        answer = on_any(self._boards, attempt) if is_alone else on_each(self._boards, attempt)
        chosen: dict[bytes, FoundRow] = {}
        for board in free_first(self._boards):
            for row in lists.get(board, ()):
                chosen.setdefault(row.name, row)
        self._rows = [_encode(row, query) for row in chosen.values()]
        return answer

    def _meant(self, rows: list[FoundRow], board: Board) -> list[FoundRow]:
        handles = self._named.handles_of(rows, board)
        return [replace(row, handle=handles[row.name]) for row in rows if row.name in handles]


class _Turnwise(Caller):
    """Lets other clients' requests come between those of a search, and counts all but its first, which was counted."""

    def __init__(self, board: Board) -> None:
        super().__init__(board.client)
        self._board, self._has_run = board, False
        self.operation = lambda *_, **__: nullcontext()  # type: ignore[assignment]

    def run(
        self, command: Command[ReplyT], values: Mapping[str, int | bytes], progress: Progress | None = None
    ) -> Response[ReplyT]:
        with self._board.working() if self._has_run else nullcontext():
            self._has_run = True
            return self._board.ask(command, **values)


def _mirror_of(board: Board) -> tuple[Mirror, threading.Lock]:
    with _adding:
        return _mirrors.setdefault(board, (Mirror(), threading.Lock()))


def _search(board: Board, query: Query) -> list[FoundRow] | int:
    mirror, lock = _mirror_of(board)
    with lock:
        found = mirror.find(_Turnwise(board), query, with_public=False)
    return found if isinstance(found, int) else [record.row for record in found if not record.row.is_damaged]


def _from_snapshot(board: Board) -> list[FoundRow] | int:
    """Every key of a board that is occupied, without its attachments. The client reads those, and tries the terms."""
    rows, (mirror, _) = [], _mirror_of(board)
    for reply in board.key_pages():
        if reply.fields is None:
            return reply.status
        for row in decode_rows(KeyRow, reply.fields.rows):
            if not row.is_damaged:
                empty = FoundRow(
                    **vars(row), found=row.attachments, shape=0, public=b"", certificates=b"", attributes=b""
                )
                known = mirror.recall(row.handle)
                rows.append(replace(empty, shape=known.row.shape, public=known.row.public) if known else empty)
    return rows


def _encode(row: FoundRow, query: Query) -> bytes:
    """Without the attachments that are not wanted, or fit no page."""
    room = wire.PARTS_BYTES - len(encode_fields(replace(row, certificates=b"", attributes=b""))) - 8
    if len(row.attributes) > room:
        row = replace(row, attributes=b"", found=row.found | Found.WITHOUT_ATTRIBUTES.value)
    if row.certificates and (not query.with_certificates or len(row.attributes) + len(row.certificates) > room):
        row = replace(row, certificates=b"", found=row.found | Found.WITHOUT_CERTIFICATES.value)
    return encode_fields(row)
