"""What a store tells of its keys, its users and its log."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import IntEnum
from typing import Self

from monpro.errors import DeviceError, InputError
from monpro.key_fields import KeyType
from monpro.spec import commands, replies
from monpro.spec.store import Attachment, Event, Policy, Result, Role

_BANS = {"sign": Policy.NO_SIGN, "derive": Policy.NO_DERIVE, "decrypt": Policy.NO_DECRYPT}
USES = tuple(_BANS)
_ACTIONS = {command.opcode: command.action or command.name for command in commands.COMMANDS} | commands.RETIRED_ACTIONS
_ACTIONS |= {event.value: event.name.lower() for event in Event}


def policy_for(allow: Iterable[str] | None = None, backup: bool = True) -> Policy:
    allowed = set(USES if allow is None else allow.split(",") if isinstance(allow, str) else allow)
    if unknown := allowed - {*USES, "none"}:
        raise InputError(f"unknown use {min(map(str, unknown))!r}: choose from {', '.join(USES)}, or none")
    return Policy(sum(ban for use, ban in _BANS.items() if use not in allowed) | (0 if backup else Policy.NO_BACKUP))


def text_of(name: bytes) -> str:
    """A damaged record's name may hold anything."""
    return "".join(letter if letter.isascii() and letter.isprintable() else "?" for letter in name.decode("latin-1"))


def some_of(texts: Sequence[str], most: int = 5) -> str:
    """A list that fits in one line of an error."""
    return ", ".join(texts[:most]) + (f" and {len(texts) - most} more" if len(texts) > most else "")


def word_for(kinds: type[IntEnum], code: int) -> str:
    return next((kind.name.lower().replace("_", " ") for kind in kinds if kind == code), "unknown")


@dataclass(frozen=True)
class KeyEntry:
    """`algorithm` is None for a damaged record, and for an entry that has only attachments."""

    name: str
    algorithm: str | None
    private: bool
    owner: str | None = None
    allow: tuple[str, ...] = USES
    backup: bool = False
    stored: bool = False
    protected: bool = False
    generated: bool = False
    """Whether the device made it, and did not export it then."""
    certificate: bool = False
    attributes: bool = False
    damaged: bool = False

    @classmethod
    def from_row(cls, row: replies.KeyRow) -> Self:
        if row.is_damaged:
            return cls(text_of(row.name), None, False, allow=(), stored=True, damaged=True)
        try:
            algorithm = KeyType(row.kind, row.domain).algorithm if row.kind else None
        except DeviceError:
            algorithm = "unknown"
        return cls(
            text_of(row.name),
            algorithm,
            bool(row.is_private),
            owner=text_of(row.owner) or None,
            allow=tuple(use for use, ban in _BANS.items() if not row.policy & ban),
            backup=not row.policy & Policy.NO_BACKUP,
            stored=not row.policy & Policy.VOLATILE,
            protected=bool(row.policy & Policy.PROTECTED),
            generated=bool(row.policy & Policy.GENERATED),
            certificate=bool(row.attachments >> Attachment.CERTIFICATES & 1),
            attributes=bool(row.attachments >> Attachment.ATTRIBUTES & 1),
        )


@dataclass(frozen=True)
class User:
    name: str
    role: str
    locked: bool
    damaged: bool

    @classmethod
    def from_row(cls, row: replies.UserRow) -> Self:
        return cls(text_of(row.name), word_for(Role, row.role), bool(row.is_locked), bool(row.is_damaged))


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
    def from_row(cls, row: replies.AuditRow) -> Self:
        action, name = _ACTIONS.get(row.action, "unknown"), text_of(row.subject) or None
        key, subject = (None, name) if action.startswith("user-") else (name, None)
        time = datetime.fromtimestamp(row.time, UTC).strftime("%Y-%m-%dT%H:%M:%SZ") if row.time else None
        user, result = text_of(row.user) or None, word_for(Result, row.result)
        return cls(
            row.sequence, time, user, action, key, row.count, result, subject, bool(row.is_exact), bool(row.is_intact)
        )
