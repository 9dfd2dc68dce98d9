"""The fields of the key store's replies, and of the rows of its lists."""

from dataclasses import dataclass
from typing import Annotated

from monpro.spec.replies import KeyReply, Reply
from monpro.spec.wire import (
    BULK_BYTES,
    CHALLENGE_BYTES,
    DETAIL_BYTES,
    ENVELOPED_BYTES,
    LABEL_BYTES,
    MOST_APPROVALS,
    NAME_BYTES,
    RECORD_BYTES,
    STRETCHING_BYTES,
)

SHARE_BYTES = 65
"""Of SPAKE2+: a point of P-256."""
ITEM_BYTES = RECORD_BYTES + 4
"""A user or a key in a backup."""

EXPORT_STATE_BYTES = 256

_Signature = Annotated[bytes, 64]
_Bulk = Annotated[bytes, BULK_BYTES]
_Name = Annotated[bytes, NAME_BYTES]


@dataclass(frozen=True)
class StoreReply(Reply):
    state: int
    label: Annotated[bytes, LABEL_BYTES]
    flags: int
    keys: int
    capacity: int
    flash_bytes: int
    lost_records: int
    format: int
    serial: int
    quorum: int
    damaged_records: int
    repairs: int
    missing_copies: int
    are_settings_lost: int


@dataclass(frozen=True)
class UserReply(Reply):
    stretching: Annotated[bytes, STRETCHING_BYTES]
    wait_seconds: int
    revocations: int
    failures: int
    is_locked: int


@dataclass(frozen=True)
class ShareReply(Reply):
    login: int
    share: Annotated[bytes, SHARE_BYTES]


@dataclass(frozen=True)
class ConfirmationReply(Reply):
    confirmation: Annotated[bytes, 32]


@dataclass(frozen=True)
class HandshakeReply(Reply):
    response: Annotated[bytes, 52]


@dataclass(frozen=True)
class InnerReply(Reply):
    message: Annotated[bytes, ENVELOPED_BYTES]


@dataclass(frozen=True)
class RoleReply(Reply):
    role: int


@dataclass(frozen=True)
class LoginReply(RoleReply):
    ticket: Annotated[bytes, 32]


@dataclass(frozen=True)
class PageReply(Reply):
    """Ask again with this `cursor`, unless it is 0. Each row has the fields of one of `ROWS`."""

    rows: _Bulk
    cursor: int


@dataclass(frozen=True)
class UserRow(Reply):
    name: _Name
    role: int
    is_locked: int
    is_damaged: int
    has_old_pin: int


@dataclass(frozen=True)
class KeyRow(KeyReply):
    name: _Name
    owner: _Name
    policy: int
    attachments: int
    is_damaged: int


@dataclass(frozen=True)
class AuditRow(Reply):
    sequence: int
    time: int
    action: int
    result: int
    count: int
    is_exact: int
    is_intact: int
    chain: int
    request: int
    user: _Name
    subject: _Name
    detail: Annotated[bytes, DETAIL_BYTES]


@dataclass(frozen=True)
class DamageRow(Reply):
    part: int
    name: _Name


@dataclass(frozen=True)
class NameRow(Reply):
    name: _Name


@dataclass(frozen=True)
class RequestRow(Reply):
    """`approvers` has a string for each."""

    id: int
    action: int
    needed: int
    seconds_left: int
    user: _Name
    subject: _Name
    detail: Annotated[bytes, DETAIL_BYTES]
    approvers: Annotated[bytes, MOST_APPROVALS * (NAME_BYTES + 4)]


ROWS = {
    "list_users": UserRow,
    "list_stored_keys": KeyRow,
    "read_log": AuditRow,
    "check_store": DamageRow,
    "list_requests": RequestRow,
}


@dataclass(frozen=True)
class UserCountReply(Reply):
    users: int
    locked_users: int
    waiting_requests: int


@dataclass(frozen=True)
class SignedReply(Reply):
    text: _Bulk
    signature: _Signature


@dataclass(frozen=True)
class IdentityReply(SignedReply):
    identity: Annotated[bytes, 91]


@dataclass(frozen=True)
class LogPieceReply(SignedReply):
    state: Annotated[bytes, EXPORT_STATE_BYTES]


@dataclass(frozen=True)
class Statement(Reply):
    """What follows a statement's title."""

    serial: int
    sequence: int
    kind: int
    domain: int
    note: int
    policy: int
    name: _Name
    owner: _Name
    challenge: Annotated[bytes, CHALLENGE_BYTES]
    parts: _Bulk


@dataclass(frozen=True)
class ExportHead(Reply):
    """What follows the title of an export of the log. `since` and `chain` are of the entry before its first."""

    serial: int
    since: int
    chain: int


@dataclass(frozen=True)
class AttachmentReply(Reply):
    data: _Bulk
    total: int
    digest: int


@dataclass(frozen=True)
class TagReply(Reply):
    tag: Annotated[bytes, 32]


@dataclass(frozen=True)
class ItemReply(Reply):
    item_kind: int
    name: _Name
    outcome: int


@dataclass(frozen=True)
class RestoredItemReply(ItemReply):
    user: int
    is_missing: int
    role: int


@dataclass(frozen=True)
class ExportedItemReply(ItemReply):
    item: Annotated[bytes, ITEM_BYTES]
    cursor: int
