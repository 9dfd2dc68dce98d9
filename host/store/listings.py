"""What a store tells of its keys."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Self

from monpro.arguments import as_name
from monpro.errors import DeviceError, InputError
from monpro.key_fields import KeyType
from monpro.spec import store_replies, wire
from monpro.spec.algorithm import Algorithm, Use
from monpro.spec.algorithms import ALGORITHMS, ed25519
from monpro.spec.store import Attachment, Policy

_BANS = {
    "sign": Policy.NO_SIGN,
    "derive": Policy.NO_DERIVE,
    "decrypt": Policy.NO_DECRYPT,
    "encrypt": Policy.NO_ENCRYPT,
    "wrap": Policy.NO_WRAP,
    "unwrap": Policy.NO_UNWRAP,
}
USES = tuple(_BANS)
_PAIRS_USES = USES[:3]
_ONE_APPROVAL = Policy.APPROVALS.value & -Policy.APPROVALS.value


def uses_of(row: Algorithm | None) -> tuple[str, ...]:
    """Those that a listing shows. Anyone may encrypt with a key pair, so that is not among its uses."""
    if row is None:
        return _PAIRS_USES
    has = row.uses | (row.long_data.uses if row.long_data else Use.NONE)
    own = tuple(use for use in USES if Use[use.upper()] in has)
    return own if row.is_secret else _PAIRS_USES + tuple(use for use in own if use in ("wrap", "unwrap"))


def nonce_policy(kind: int, deterministic: bool) -> Policy:
    """For a new key that has a name."""
    if deterministic and kind != ed25519.ALGORITHM.kind:
        raise InputError("only an Ed25519 key can be deterministic")
    return Policy.HEDGED if kind == ed25519.ALGORITHM.kind and not deterministic else Policy(0)


@dataclass(frozen=True)
class NewKey:
    """What a caller chooses for a key that is being made."""

    name: str | None = None
    allow: Iterable[str] | None = None
    backup: bool = True
    volatile: bool = False
    exportable: bool = False
    deterministic: bool = False

    def __post_init__(self) -> None:
        if self.name is None and (self.allow is not None or not self.backup or self.volatile or self.deterministic):
            raise InputError("only a key with a name has a policy, or can be volatile")
        if isinstance(self.allow, Iterable) and not isinstance(self.allow, str):
            object.__setattr__(self, "allow", tuple(self.allow))
        policy_for(self.allow)
        _ = self.encoded_name

    @property
    def encoded_name(self) -> bytes:
        return b"" if self.name is None else as_name(self.name)

    def policy(self, kind: int) -> Policy:
        policy = policy_for(self.allow) | Policy.VOLATILE if self.volatile else policy_for(self.allow, self.backup)
        nonces = nonce_policy(kind, self.deterministic) if self.name else Policy(0)
        return policy | nonces | (Policy.EXPORTABLE if self.exportable else Policy(0))


def policy_for(allow: Iterable[str] | None = None, backup: bool = True) -> Policy:
    allowed = set(USES if allow is None else allow.split(",") if isinstance(allow, str) else allow)
    if unknown := allowed - {*USES, "none"}:
        raise InputError(f"unknown use {min(map(str, unknown))!r}: choose from {', '.join(USES)}, or none")
    return Policy(sum(ban for use, ban in _BANS.items() if use not in allowed) | (0 if backup else Policy.NO_BACKUP))


def approvals_in(policy: int) -> int:
    return (policy & Policy.APPROVALS.value) // _ONE_APPROVAL


def policy_with_approvals(approvals: int) -> int:
    if not isinstance(approvals, int) or not 0 <= approvals <= wire.MOST_APPROVALS:
        raise InputError(f"a key's approvals are from 0 to {wire.MOST_APPROVALS}, not {approvals!r}")
    return approvals * _ONE_APPROVAL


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
    allow: tuple[str, ...] = _PAIRS_USES
    backup: bool = False
    stored: bool = False
    protected: bool = False
    generated: bool = False
    """Whether the device made it, and did not export it then."""
    certificate: bool = False
    attributes: bool = False
    damaged: bool = False
    exportable: bool = False
    deterministic: bool | None = None
    """Of an Ed25519 key: whether it signs as RFC 8032 does, with no random bytes."""
    ever_backed_up: bool | None = False
    """This and the next are None for a key from format 1, which kept no history. The next is also None for a
    restored key that is exportable."""
    ever_wrapped: bool | None = False
    size: int | None = None
    """A secret key's bytes."""
    restricted: bool = False
    """Whether `allow` lacks a use that such a key has by default."""
    approvals: int = 0
    """How many admins besides its owner must agree to each use."""

    @classmethod
    def from_row(cls, row: store_replies.KeyRow) -> Self:
        if row.is_damaged:
            return cls(text_of(row.name), None, False, allow=(), stored=True, damaged=True)
        try:
            algorithm = KeyType(row.kind, row.domain).algorithm if row.kind else None
        except DeviceError:
            algorithm = "unknown"
        kind = ALGORITHMS.get(row.kind)
        allow = tuple(use for use in uses_of(kind) if not row.policy & _BANS[use])
        unknown = None if row.policy & Policy.FROM_FORMAT_1 else False
        may_have_left = row.policy & Policy.RESTORED and row.policy & Policy.EXPORTABLE  # After its backup was made.
        return cls(
            text_of(row.name),
            algorithm,
            bool(row.is_private),
            owner=text_of(row.owner) or None,
            allow=allow,
            backup=not row.policy & Policy.NO_BACKUP,
            stored=not row.policy & Policy.VOLATILE,
            protected=bool(row.policy & Policy.PROTECTED),
            generated=bool(row.policy & Policy.GENERATED),
            certificate=bool(row.attachments >> Attachment.CERTIFICATES & 1),
            attributes=bool(row.attachments >> Attachment.ATTRIBUTES & 1),
            exportable=bool(row.policy & Policy.EXPORTABLE),
            deterministic=not row.policy & Policy.HEDGED if kind is ed25519.ALGORITHM and row.is_private else None,
            ever_backed_up=bool(row.policy & Policy.BACKED_UP) or unknown,
            ever_wrapped=bool(row.policy & Policy.WRAPPED) or (None if may_have_left else unknown),
            size=KeyType(row.kind, row.domain).secret_size if kind and kind.is_secret else None,
            restricted=allow != uses_of(kind),
            approvals=approvals_in(row.policy),
        )
