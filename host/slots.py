"""This connection's keys in the device's slots."""

import logging
import struct
import time
import weakref
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from operator import attrgetter

from monpro.algorithms import algorithm_of
from monpro.algorithms.base import Description, Fields
from monpro.key_fields import KeyType, load_fields
from monpro.keyfile import numbers
from monpro.link.client import Call, ConnectionLost
from monpro.link.connection import Progress
from monpro.link.message import STATUS_CODES, error_named
from monpro.operation import Contexts
from monpro.spec import commands, replies, store_commands, store_replies, wire
from monpro.spec.command import Command
from monpro.spec.replies import ReplyT
from monpro.spec.store import STORED_HANDLE
from monpro.store.caller import Caller

SLOT_WAIT_SECONDS = 10.0
"""How long a load waits for other clients to free a slot."""

_POLL_SECONDS = 0.25
_MOST_RELOADS = 8
_FULL, _BUSY, _STALE = (STATUS_CODES[name] for name in ("slots_full", "slots_busy", "stale_handle"))
_log = logging.getLogger("monpro")


@dataclass(eq=False)
class Slot:
    """`handle` is None once the key is closed, or while a public key has given way; `source` then brings it back."""

    key_type: KeyType
    is_private: bool
    description: Description
    name: str | None
    handle: int | None
    epoch: int
    source: numbers.PublicKey | None = None
    identity: replies.PublicKeyReply | None = None
    """What a later connection knows a named key by. A stored key's is fetched at its first use."""
    is_volatile: bool = False

    @property
    def is_stored(self) -> bool:
        return bool((self.handle or 0) & STORED_HANDLE) and not self.is_volatile


class Slots:
    """Public keys without a name never fill the table: they give way to any client's keys, and are reloaded on use.

    A key without a name is erased when its `Slot` is dropped, or never came to be.
    """

    def __init__(self, client: Caller) -> None:
        self.client = client
        self._held: dict[tuple[int, int], weakref.ref[Slot]] = {}
        """The keys without names, by epoch and handle, the least recently used first."""
        # A finaliser may run in the middle of a request, so it only notes what to close.
        self._dropped: deque[tuple[int, int]] = deque()
        self._may_have_strays = False
        client.add_chore(self._tidy)
        self.contexts = Contexts(client)

    def load(self, key: numbers.ParsedKey, name: bytes = b"", policy: int = 0) -> Slot:
        fields: Fields = {**load_fields(key), "name": name, "policy": policy}
        with self.client.operation():
            slot = self.describe(self.fill(commands.LOAD_KEY, fields), name)
            slot.description = replace(slot.description, remark=algorithm_of(key).describe(key).remark)
            if isinstance(key, numbers.PublicKey) and not name:
                slot.source = key
            return slot

    def fill(self, command: Command[ReplyT], fields: Fields, progress: Progress | None = None) -> ReplyT:
        """Runs a command that needs a free slot. Call it, and `describe`, within one operation."""
        deadline = None
        while True:
            # Until `_hold`, an interruption would leave a key that nobody knows of.
            self._may_have_strays = not fields["name"]
            reply = self.client.run(command, fields, progress)
            self._may_have_strays &= reply.status == 0
            if reply.status not in (_FULL, _BUSY):
                break
            if idle := next((slot for held in self._held.values() if (slot := held()) and slot.source), None):
                self._vacate(idle)
            elif reply.status == _FULL or (deadline and time.monotonic() > deadline):
                break
            else:
                if deadline is None:
                    _log.warning("other clients have the device's key slots; waiting for one")
                    deadline = time.monotonic() + SLOT_WAIT_SECONDS
                time.sleep(_POLL_SECONDS)
        return self.client.unwrap(reply)

    def describe(self, reply: replies.KeyReply, name: bytes) -> Slot:
        key_type = KeyType(reply.kind, reply.domain)
        description = Description(reply.domain, reply.note & ~wire.VOLATILE_NOTE)
        slot = Slot(
            key_type, bool(reply.is_private), description, name.decode() or None, reply.handle, self.client.epoch
        )
        if name:
            slot.is_volatile = bool(reply.note & wire.VOLATILE_NOTE)
            slot.identity = None if slot.is_stored else self._identity(reply.handle)
        else:
            self._hold(slot, reply.handle)
        return slot

    def use(self, slot: Slot, command: Command[ReplyT], **fields: int | bytes) -> ReplyT:
        return self.use_each(slot, command, [fields])[0]

    def use_each(
        self, slot: Slot, command: Command[ReplyT], each: Iterable[Fields], depth: int = wire.WINDOW
    ) -> list[ReplyT]:
        """Runs a command that changes nothing with each set of fields, several at a time."""
        with self.client.counting():
            calls: Iterator[Call[ReplyT]] = (self._start(slot, command, fields) for fields in each)
            return list(self.client.overlap(calls, partial(self._finish, slot), depth))

    def stored_name(self, slot: Slot) -> str:
        """The name that a stored key has now. The one that it had may have passed to another key."""
        with self.client.operation():
            self.use(slot, commands.PUBLIC_KEY)
            found = self.client.run(commands.FIND_KEY, {"name": (slot.name or "").encode()}).fields
            if found is None or found.handle != slot.handle:
                rows = self.client.rows(store_commands.LIST_STORED_KEYS, store_replies.KeyRow)
                if (row := next((row for row in rows if row.handle == slot.handle), None)) is None:
                    raise error_named("stale_handle")
                slot.name = row.name.decode()
        return slot.name or ""

    def close(self, slot: Slot) -> None:
        if self.client.is_usable:
            with self.client.operation(counted=False):
                slot.source = slot.identity = None
                self._vacate(slot)

    def _start(self, slot: Slot, command: Command[ReplyT], fields: Fields) -> Call[ReplyT]:
        with self.client.operation():
            if slot.is_stored and slot.identity is None:
                slot.identity = self._identity(slot.handle or 0)
            # A device that was reset counts its handles from the start again.
            if slot.epoch != self.client.epoch and not self._find_again(slot):
                raise error_named("stale_handle")
            if slot.source is not None:
                if slot.handle is None:
                    slot.handle = self.fill(
                        commands.LOAD_KEY, load_fields(slot.source) | {"name": b"", "policy": 0}
                    ).handle
                    slot.epoch = self.client.epoch
                self._hold(slot, slot.handle)
            if slot.handle is None:
                raise error_named("stale_handle")
            return self.client.start(command, fields | {"handle": slot.handle})

    def _finish(self, slot: Slot, call: Call[ReplyT]) -> ReplyT:
        try:
            reply = self.client.finish(call)
        except ConnectionLost as loss:
            if slot.identity is None:
                raise
            self.client.reconnect(loss)
            with self.client.operation():
                if slot.epoch != self.client.epoch and not self._find_again(slot):
                    raise
            reply = self.client.finish(call := self._start(slot, call.command, dict(call.values)))
        for _ in range(_MOST_RELOADS):
            if reply.status != _STALE or slot.source is None:
                break
            with self.client.operation():
                if slot.handle == call.values["handle"]:
                    self._held.pop((slot.epoch, slot.handle or 0), None)
                    slot.handle = None
            reply = self.client.finish(call := self._start(slot, call.command, dict(call.values)))
        return self.client.unwrap(reply)

    def _identity(self, handle: int) -> replies.PublicKeyReply | None:
        with self.client.operation(counted=False):
            return self.client.run(commands.PUBLIC_KEY, {"handle": handle}).fields

    def _find_again(self, slot: Slot) -> bool:
        """Takes the key that now has the slot's name, if it is the same in all that can be seen of it.

        A stored key that was renamed still has its handle.
        """
        if slot.name is None or slot.identity is None:
            return False
        with self.client.operation(counted=False):
            found = self.client.run(commands.FIND_KEY, {"name": slot.name.encode()}).fields
            other = found and self.describe(found, slot.name.encode())
            if other and other.is_stored:
                other.identity = self._identity(other.handle or 0)
        traits = attrgetter("key_type", "is_private", "description.note", "identity")
        if other and traits(other) == traits(slot):
            slot.handle, slot.is_volatile = other.handle, other.is_volatile
        elif not (slot.is_stored and self._identity(slot.handle or 0) == slot.identity):
            return False
        slot.epoch = self.client.epoch
        return True

    def _hold(self, slot: Slot, handle: int) -> None:
        place, dropped = (slot.epoch, handle), self._dropped
        known = self._held.get(place)
        self._held.pop(place, None)
        self._held[place] = known or weakref.ref(slot, lambda _slot: dropped.append(place))
        self._may_have_strays &= known is not None

    def _vacate(self, slot: Slot) -> None:
        handle, slot.handle = slot.handle, None
        if handle is not None and slot.name is None:
            self._erase(slot.epoch, handle)

    def _erase(self, epoch: int, handle: int) -> None:
        had_strays, self._may_have_strays = self._may_have_strays, True
        self._held.pop((epoch, handle), None)
        if epoch == self.client.epoch:
            # Any status means that the key is gone.
            self.client.run(commands.CLOSE_KEY, {"handle": handle})
        self._may_have_strays = had_strays

    def _tidy(self) -> None:
        while self._dropped:
            self._erase(*self._dropped.popleft())
        if self._may_have_strays:
            # Public keys that gave way to another client's may still be listed. The newest are the ones that count.
            kept = [(handle, held()) for (epoch, handle), held in self._held.items() if epoch == self.client.epoch]
            kept.sort(key=lambda each: (each[1] is not None and each[1].source is None, each[0]))
            handles = b"".join(struct.pack("<I", handle) for handle, _ in kept[-wire.KEY_SLOTS :])
            self.client.run(commands.KEEP_KEYS, {"handles": handles})
            self._may_have_strays = False
