"""Single signatures that wait for a board go as one batch, if any one of their clients could have sent them all."""

import threading
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass, field
from queue import Empty, SimpleQueue

from monpro.errors import Error
from monpro.link.message import Response
from monpro.signing import BATCHES_IN_FLIGHT, fits_a_batch, outcomes_of
from monpro.spec import wire
from monpro.spec.algorithms import ec
from monpro.spec.replies import Reply, SignatureReply, SignaturesReply

_QUICK_SIGNATURE_BYTES = ec.ALGORITHM.signature_bytes  # Longer ones take so long that a batch gains nothing.


@dataclass(eq=False)
class _Group:
    inputs: list[bytes] = field(default_factory=list)
    answers: dict[int, Response[Reply]] = field(default_factory=dict)
    """By the input's place. Whoever finds none here asks the board alone, and so learns why."""
    done: threading.Event = field(default_factory=threading.Event)


class Merger:
    """One board's. The first client of a group sends it, under its own login."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._room: SimpleQueue[None] = SimpleQueue()  # A semaphore, but one that is written in C.
        for _ in range(BATCHES_IN_FLIGHT):
            self._room.put(None)
        self._forming: dict[Hashable, _Group] = {}
        self._quick_handles: set[int] = set()

    def sign(
        self,
        handle: int,
        likeness: Hashable,
        given: bytes,
        send_alone: Callable[[], Response[Reply]],
        send_together: Callable[[list[bytes]], Response[Reply]],
    ) -> Response[Reply]:
        """Signatures with equal `likeness` have the same parameters, and logins with the same rights."""
        if handle not in self._quick_handles:
            return self._note(handle, send_alone())
        if not self._forming and self._take_room_at_once():
            try:
                return send_alone()
            finally:
                self._room.put(None)
        group, place = self._join(key := (handle, likeness), given)
        if place == 0:
            self._room.get()
            try:
                self._close(key, group)
                if len(group.inputs) == 1:
                    return send_alone()
                with suppress(Error):
                    _share_out(group, send_together(group.inputs))
            finally:
                self._room.put(None)
                group.done.set()
        group.done.wait()
        return group.answers.get(place) or send_alone()

    def _take_room_at_once(self) -> bool:
        try:
            self._room.get_nowait()
        except Empty:
            return False
        return True

    def _note(self, handle: int, answer: Response[Reply]) -> Response[Reply]:
        if isinstance(answer.fields, SignatureReply) and len(answer.fields.signature) <= _QUICK_SIGNATURE_BYTES:
            if len(self._quick_handles) >= wire.STORED_KEYS:
                self._quick_handles.clear()
            self._quick_handles.add(handle)
        return answer

    def _join(self, key: Hashable, given: bytes) -> tuple[_Group, int]:
        with self._lock:
            group = self._forming.get(key)
            if group is None or not fits_a_batch([*group.inputs, given]):
                group = self._forming[key] = _Group()
            group.inputs.append(given)
            return group, len(group.inputs) - 1

    def _close(self, key: Hashable, group: _Group) -> None:
        with self._lock:
            if self._forming.get(key) is group:
                del self._forming[key]


def _share_out(group: _Group, answer: Response[Reply]) -> None:
    if isinstance(answer.fields, SignaturesReply):
        for place, outcome in enumerate(outcomes_of(answer.fields.signatures, len(group.inputs))):
            if isinstance(outcome, bytes):
                group.answers[place] = Response(0, answer.cycles // len(group.inputs), SignatureReply(outcome))
