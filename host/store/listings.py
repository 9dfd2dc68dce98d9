"""What a store tells of its keys."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Self

from monpro.errors import DeviceError, InputError
from monpro.key_fields import KeyType
from monpro.spec import store_replies
from monpro.spec.store import Attachment, Policy

_BANS = {"sign": Policy.NO_SIGN, "derive": Policy.NO_DERIVE, "decrypt": Policy.NO_DECRYPT}
USES = tuple(_BANS)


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
    def from_row(cls, row: store_replies.KeyRow) -> Self:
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
