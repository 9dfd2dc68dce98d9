"""One board of `serve`: its connection, whether it answers, and what clients hold on it."""

import logging
import struct
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from monpro.errors import DeviceError, Error, InputError
from monpro.link.client import Client, naming_failures
from monpro.link.message import Response, decode_rows
from monpro.link.transport import open_transport
from monpro.serve.merging import Merger
from monpro.serve.requests import Values
from monpro.spec import commands, store_commands, store_replies, wire
from monpro.spec.command import Command
from monpro.spec.replies import Reply, ReplyT
from monpro.spec.store import Attachment, StoreState
from monpro.store.caller import Caller
from monpro.store.store import Store

_DRAIN_SECONDS = 10.0
_log = logging.getLogger("monpro")


class Place(NamedTuple):
    """A handle on a board. It counts only within its connection's epoch, or without one as long as the key lasts."""

    board: "Board"
    handle: int
    epoch: int | None

    @property
    def is_current(self) -> bool:
        return self.epoch is None or self.epoch == self.board.client.epoch


@dataclass(eq=False)
class Held:
    """A client's key without a name, or operation on long data."""

    owner: object
    closer: Command[Reply]
    place: Place | None
    source: tuple[Command[Reply], Values] | None = field(default=None, repr=False)
    """What loads a public key again, or a parked one. No secret is kept."""
    may_start_again: bool = False
    """Whether its client can repeat it on another board."""
    may_park: bool = False


class _Snapshot(NamedTuple):
    """What a board said of itself before a long turn, in which nothing can change that."""

    replies: dict[tuple[str, object], Response[Any]]
    """By the command's name, and the cursor or an attachment's name, kind and offset."""
    store: dict[str, Any] | None


class _Turns(threading.local):
    depth = 0


class Board:
    """It is down from the failure of its link until a `check` succeeds. Meanwhile it has no connection."""

    def __init__(self, url: str, link_key: str | None) -> None:
        """Raises `InputError` for a URL or a link key that can never work."""
        self.url = url
        self.fault: str | None = None
        self.load = 0
        """The requests that it has now."""
        self.requests = 0
        self.chosen_at = 0.0
        self.keys: dict[Held, None] = {}
        """The keys without names, the least recently used first. Use it within a `turn`."""
        self.merger = Merger()
        self.refused_keys: set[bytes] = set()
        """Digests of stretched PINs that are right on another board and wrong on this one."""
        self._observer: Callable[[str, int | None, float], None] | None = None
        self._link_key = link_key
        self._client: Client | None = None
        self._counts, self._checking = threading.Lock(), threading.Lock()
        self._counting = threading.Condition(self._counts)
        self._checked_at = 0.0
        self._turns = _Turns()
        self._under_way: dict[object, int] = {}
        """Each piece of work, and its thread."""
        self._long_turns = 0
        self._snapshot = _Snapshot({}, None)
        self._sole_names: set[bytes] = set()
        self._chores: list[Callable[[], object]] = []
        self._freed: deque[tuple[Held, Place | None]] = deque()
        try:
            self._open()
        except DeviceError as error:
            self.fault = str(error)

    @property
    def client(self) -> Client:
        if self._client is None:
            raise DeviceError(self.fault)
        return self._client

    @property
    def is_up(self) -> bool:
        return self.fault is None

    @property
    def is_occupied(self) -> bool:
        """Whether a request from this thread would wait for a long turn."""
        return self._long_turns > 0 and self._turns.depth == 0

    def observe(self, observer: Callable[[str, int | None, float], None]) -> None:
        """As `Client.observer`, also once a board that has never answered does."""
        self._observer = observer
        if self._client:
            self._client.observer = observer

    def check(self) -> bool:
        """Whether it answers now. Callers that wait together share one try."""
        asked = time.monotonic()
        with self._checking:
            if self._checked_at < asked:
                self._checked_at = time.monotonic()
                try:
                    self._open().run(commands.INFO, {})
                    self._set_fault(None)
                except Error as error:
                    self._set_fault(str(error))
            return self.is_up

    def working(self) -> "_Work":
        """Counts a client's request."""
        return _Work(self, load=1)

    def turn(self) -> "_Turn":
        """Keeps other clients from starting requests. Those that queued for a board that then failed do not try it."""
        return _Turn(self)

    @contextmanager
    def long_turn(self, prepare: Callable[[], set[bytes]]) -> Iterator[None]:
        """A turn that may take minutes. Requests that have already chosen this board go first.

        `prepare` gives the names whose attachments no other board can give meanwhile.
        """
        with self.turn():
            self._sole_names = prepare()
            self._take_snapshot()
            with self._counting:
                self._long_turns += 1
                # Or two long turns would wait for each other.
                self._under_way = {work: it for work, it in self._under_way.items() if it != threading.get_ident()}
                earlier = set(self._under_way)
                self._counting.notify_all()
        with ExitStack() as stack:
            try:
                with self._counting:
                    self._counting.wait_for(lambda: earlier.isdisjoint(self._under_way), _DRAIN_SECONDS)
                stack.enter_context(self.turn())
                yield
            finally:
                with self._counting:
                    self._long_turns -= 1
                    chores, self._chores = self._chores, []
                for chore in chores:
                    self.tidy(chore)

    def renew_snapshot(self) -> None:
        """Call it in the turn of a change."""
        if self._long_turns:
            self._take_snapshot()

    def recall(self, command: Command[ReplyT], cursor: object = None) -> Response[ReplyT] | None:
        """What a board that is occupied would answer, if that is known."""
        return self._snapshot.replies.get((command.name, cursor)) if self.is_occupied else None

    def tidy(self, chore: Callable[[], object]) -> None:
        """Ends something in a turn now, or after a long one. If the board fails, that ends it too."""
        with self._ahead_of_long_turns():
            with self._counting:
                if self.is_occupied:
                    self._chores.append(chore)
                    return
            with suppress(DeviceError), self.turn():
                chore()

    def ask(self, command: Command[ReplyT], /, **values: int | bytes) -> Response[ReplyT]:
        """A request that needs no login."""
        if known := self.recall(command, values.get("cursor")):
            return known
        with self.turn():
            return self.client.run(command, values)

    def key_pages(self) -> Iterator[Response[store_replies.PageReply]]:
        """A refusal ends them."""
        cursor = 0
        while True:
            yield (reply := self.ask(store_commands.LIST_STORED_KEYS, cursor=cursor))
            if reply.fields is None or reply.fields.cursor <= cursor:
                return
            cursor = reply.fields.cursor

    def has_whole_store(self) -> bool:
        store = self.ask(store_commands.STORE_INFO).fields
        return store is not None and store.state == StoreState.READY and not store.lost_records

    def live_keys(self) -> list[Held]:
        return [held for held in self.keys if held.place and held.place.board is self and held.place.is_current]

    def free(self, held: Held) -> None:
        self._freed.append((held, held.place))
        held.place = None
        self.tidy(self.erase_freed)

    def erase_freed(self) -> bool:
        """In a turn, for which `free` may still be waiting. Gives whether there was anything."""
        had_any = bool(self._freed)
        while self._freed:
            held, place = self._freed.popleft()
            if not (held.place and held.place.board is self):
                self.keys.pop(held, None)
            if place and place.board is self and place.is_current:
                self.client.run(held.closer, {held.closer.request[0].name: place.handle})
        return had_any

    def erase_strays(self) -> None:
        """Erases a key whose making was interrupted."""
        with self.turn():
            places = [held.place for held in self.live_keys() if held.place]
            places.sort(key=lambda place: place.handle)
            handles = b"".join(struct.pack("<I", place.handle) for place in places[-wire.KEY_SLOTS :])
            self.client.run(commands.KEEP_KEYS, {"handles": handles})

    def describe(self) -> dict[str, Any]:
        store = None
        with self._ahead_of_long_turns():
            if self.is_occupied:
                store = self._snapshot.store
            elif self.is_up and self.check():
                with suppress(DeviceError), self.turn():
                    store = Store(Caller(self.client)).info()
        facts = {"device": self.url, "state": "up" if self.is_up else "down", "requests": self.requests}
        return facts | ({"store": store} if self.is_up else {"fault": self.fault})

    def close(self) -> None:
        if self._client:
            self._client.close(patience=1)

    def _open(self) -> Client:
        if self._client is None:
            with naming_failures(self.url):
                transport = open_transport(self.url, self._link_key)
            transport.is_private = False  # A simulator of our own lasts, and has many users.
            self._client = Client(self.url, transport)
            self._client.observer = self._observer
        return self._client

    def _ahead_of_long_turns(self) -> "_Work":
        return _Work(self, load=0)

    def _take_snapshot(self) -> None:
        known: dict[tuple[str, object], Response[Any]] = {}
        for command in (commands.INFO, store_commands.STORE_INFO, store_commands.COUNT_USERS, commands.LIST_KEYS):
            known[command.name, None] = self.ask(command)
        known[store_commands.LIST_STORED_KEYS.name, wire.STORED_KEYS] = self.ask(
            store_commands.LIST_STORED_KEYS, cursor=wire.STORED_KEYS
        )
        cursor = 0
        for page in self.key_pages():
            known[store_commands.LIST_STORED_KEYS.name, cursor] = page
            cursor = page.fields.cursor if page.fields else 0
            for row in decode_rows(store_replies.KeyRow, page.fields.rows) if page.fields else ():
                for kind in Attachment if row.name in self._sole_names else ():
                    if row.attachments >> kind & 1:
                        known |= self._attachment_pages(row.name, kind)
        self._snapshot = _Snapshot(known, Store(Caller(self.client)).info())

    def _attachment_pages(self, name: bytes, kind: Attachment) -> dict[tuple[str, object], Response[Any]]:
        pages: dict[tuple[str, object], Response[Any]] = {}
        offset = 0
        while True:
            reply = self.ask(store_commands.READ_ATTACHMENT, name=name, attachment=kind, offset=offset)
            pages[store_commands.READ_ATTACHMENT.name, (name, kind, offset)] = reply
            if (
                not (reply.fields and reply.fields.data)
                or (offset := offset + len(reply.fields.data)) >= reply.fields.total
            ):
                return pages

    def _note(self, error: DeviceError) -> None:
        if self.is_up and not self.client.is_connected:
            self._set_fault(str(error))

    def _set_fault(self, fault: str | None) -> None:
        was_up, self.fault = self.is_up, fault
        if was_up != self.is_up:
            _log.warning("%s", fault or f"{self.url}: answers again")


class _Work:
    """A long turn that comes after its start waits for its end. Like `_Turn` it is a class, for speed."""

    __slots__ = ("_board", "_load")

    def __init__(self, board: Board, load: int) -> None:
        self._board, self._load = board, load

    def __enter__(self) -> None:
        board = self._board
        if self._load and (fault := board.fault):
            raise DeviceError(fault)
        with board._counts:
            board._under_way[self] = threading.get_ident()
            if self._load:
                board.load += 1
                board.requests += 1
                board.chosen_at = time.monotonic()

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        board = self._board
        if self._load and isinstance(error, DeviceError):
            board._note(error)
        with board._counts:
            board.load -= self._load
            board._under_way.pop(self, None)
            if board._long_turns:
                board._counting.notify_all()


class _Turn:
    __slots__ = ("_board", "_operation")

    def __init__(self, board: Board) -> None:
        if fault := board.fault:
            raise DeviceError(fault)
        self._board, self._operation = board, board.client.operation()

    def __enter__(self) -> None:
        self._operation.__enter__()
        if fault := self._board.fault:
            self._operation.__exit__()
            raise DeviceError(fault)
        self._board._turns.depth += 1

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        try:
            self._board._turns.depth -= 1
            if isinstance(error, DeviceError):
                self._board._note(error)
        finally:
            self._operation.__exit__()


def open_boards(urls: list[str], link_key: str | None) -> list[Board]:
    """At least one must answer."""
    if twice := next((url for url in urls if urls.count(url) > 1), None):
        raise InputError(f"{twice}: is given twice")
    boards = [Board(url, link_key) for url in urls]
    faults = [board.fault for board in boards if board.fault]
    if len(faults) == len(boards):
        raise DeviceError("; ".join(faults))
    for fault in faults:
        _log.warning("%s", fault)
    return boards
