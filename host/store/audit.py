"""Reads a store's audit log, and notices what is missing from it."""

import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Self

from monpro.errors import InputError
from monpro.spec import store_commands
from monpro.spec.store import Result
from monpro.spec.store_replies import AuditRow
from monpro.store import details
from monpro.store.caller import Caller
from monpro.store.listings import text_of, word_for
from monpro.store.log_marks import Mark, MarkFile

POLL_SECONDS = 1
FOLLOW_PATIENCE_SECONDS = 5
"""A follower closes batches of this age. Each that it closes early costs the flash another entry."""


@dataclass(frozen=True)
class LogEntry:
    sequence: int
    time: str | None
    """By the clock of the host that logged in, in UTC."""
    user: str | None
    action: str
    key: str | None
    count: int
    result: str
    subject: str | None
    """The user that the action was about."""
    detail: str | None
    exact: bool
    """If not, the power went first: `count` is the most uses or the least refusals, and the action may have failed."""
    intact: bool

    @classmethod
    def from_row(cls, row: AuditRow) -> Self:
        name = text_of(row.subject) or None
        is_about_user = details.is_about_user(details.concerned_action(row), row.detail)
        return cls(
            sequence=row.sequence,
            time=time_of(row.time),
            user=text_of(row.user) or None,
            action=details.action_of(row.action),
            key=None if is_about_user else name,
            count=row.count,
            result=word_for(Result, row.result),
            subject=name if is_about_user else None,
            detail=details.describe_entry(row) or None,
            exact=bool(row.is_exact),
            intact=bool(row.is_intact),
        )


@dataclass(frozen=True)
class LogReading:
    entries: list[LogEntry]
    problems: list[str]
    """Sentences about entries that are altered or missing, and about a log that was cut back."""


def time_of(seconds: int) -> str | None:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ") if seconds else None


def read_rows(caller: Caller, since: int = 0, patience: int = 0) -> Iterator[AuditRow]:
    return caller.rows(store_commands.READ_LOG, AuditRow, since=as_sequence(since), patience=patience)


def as_sequence(number: int) -> int:
    if not isinstance(number, int) or not 0 <= number < 1 << 32:
        raise InputError(f"an entry's number is from 0 to {(1 << 32) - 1}, not {number!r}")
    return number


def entries_of(rows: Iterable[AuditRow], since: int = 0) -> list[LogEntry]:
    """The device cannot know that a full log dropped entries between two pages, so a gap is marked here too."""
    entries = []
    for entry in map(LogEntry.from_row, rows):
        entries.append(replace(entry, intact=False) if since and entry.sequence != since + 1 else entry)
        since = entry.sequence
    return entries


def problems_in(entries: Sequence[LogEntry], since: int = 0) -> list[str]:
    problems, broken = [], []
    for entry in entries:
        if since and entry.sequence > since + 1:
            lost = (
                f"entries {since + 1} to {entry.sequence - 1} are"
                if entry.sequence > since + 2
                else f"entry {since + 1} is"
            )
            problems.append(f"the audit log's chain is broken: {lost} damaged, removed, or dropped from the full log")
        elif not entry.intact:
            broken.append(entry.sequence)
        since = entry.sequence
    if broken:
        more = f", and at {len(broken) - 1} more" * (len(broken) > 1)
        problems.append(f"the audit log's chain is broken at entry {broken[0]}{more}")
    return problems


class LogWatch:
    """Reads one store's log again and again. It remembers the newest entry in the user's state folder."""

    def __init__(self, caller: Caller, since: int, accept: bool) -> None:
        self._caller, self._since, self._accept = caller, since, accept
        self._file = MarkFile(caller.call(store_commands.STORE_INFO).serial)
        self._is_cut_back = False

    def read(self, patience: int = 0) -> LogReading:
        """What is new since the last reading."""
        cut_back = self._check_mark(patience)
        rows = list(read_rows(self._caller, self._since, patience))
        entries = entries_of(rows, self._since)
        problems = cut_back + problems_in(entries, self._since)
        if rows:
            self._since = rows[-1].sequence
            if not self._is_cut_back:
                self._file.save(Mark(rows[-1].sequence, rows[-1].chain))
        return LogReading(entries, problems)

    def follow(self) -> Iterator[LogReading]:
        yield self.read()
        while True:
            time.sleep(POLL_SECONDS)
            yield self.read(FOLLOW_PATIENCE_SECONDS)

    def _check_mark(self, patience: int) -> list[str]:
        """A mark that the full log has dropped since proves nothing."""
        if self._accept:
            self._accept = False
            self._file.forget()
        if self._is_cut_back or (mark := self._file.load()) is None:
            return []
        row = next(read_rows(self._caller, mark.sequence - 1, patience), None)
        if row and (row.sequence > mark.sequence or row.chain == mark.chain):
            return []
        self._is_cut_back = True
        return [
            f"the audit log was cut back: this host has read an entry {mark.sequence} that is gone; "
            "if you put an old copy of the flash back, give --accept once"
        ]
