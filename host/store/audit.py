"""A store's audit log."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Self

from monpro.spec import protocol, store_replies
from monpro.spec.store import Event, Result
from monpro.store.listings import text_of, word_for

_ACTIONS = {command.opcode: command.action or command.name for command in protocol.COMMANDS} | protocol.RETIRED_ACTIONS
_ACTIONS |= {event.value: event.name.lower() for event in Event}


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
    """The user that a `user-` action was about."""
    exact: bool
    """If not, the power went first: `count` is the most uses or the least refusals, and the action may have failed."""
    intact: bool

    @classmethod
    def from_row(cls, row: store_replies.AuditRow) -> Self:
        action, name = _ACTIONS.get(row.action, "unknown"), text_of(row.subject) or None
        key, subject = (None, name) if action.startswith("user-") else (name, None)
        time = datetime.fromtimestamp(row.time, UTC).strftime("%Y-%m-%dT%H:%M:%SZ") if row.time else None
        user, result = text_of(row.user) or None, word_for(Result, row.result)
        return cls(
            row.sequence, time, user, action, key, row.count, result, subject, bool(row.is_exact), bool(row.is_intact)
        )
