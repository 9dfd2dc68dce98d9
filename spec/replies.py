"""The fields of each reply, and of the rows of lists."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import cache
from typing import Annotated, TypeVar, get_args, get_type_hints

from monpro.spec.wire import (
    BULK_BYTES,
    ENVELOPED_BYTES,
    INTEGER_BYTES,
    LABEL_BYTES,
    NAME_BYTES,
    PARTS_BYTES,
    POLYNOMIAL_BYTES,
    SIGNATURE_BYTES,
    STRETCHING_BYTES,
    Field,
)

_Integer = Annotated[bytes, INTEGER_BYTES]
_Bulk = Annotated[bytes, BULK_BYTES]
_Parts = Annotated[bytes, PARTS_BYTES]


@dataclass(frozen=True)
class Reply:
    """A subclass lists a reply's fields in their order: an `int` is a number, and `bytes` carry their limit."""


def _fields_of(reply_type: type[Reply]) -> tuple[Field, ...]:
    hints = get_type_hints(reply_type, include_extras=True)
    return tuple(Field(each.name, (get_args(hints[each.name]) or (int, None))[1]) for each in fields(reply_type))


fields_of: Callable[..., tuple[Field, ...]] = cache(_fields_of)


@dataclass(frozen=True)
class InfoReply(Reply):
    build: Annotated[bytes, 1024]
    entropy: int
    key_slots: int
    free_key_slots: int
    connections: int
    uptime_low: int
    uptime_high: int


@dataclass(frozen=True)
class HandleReply(Reply):
    handle: int


@dataclass(frozen=True)
class KeyReply(HandleReply):
    kind: int
    domain: int
    is_private: int
    note: int


@dataclass(frozen=True)
class GeneratedKeyReply(KeyReply):
    secret_parts: _Parts


@dataclass(frozen=True)
class OperationReply(Reply):
    operation: int


@dataclass(frozen=True)
class NamesReply(Reply):
    names: _Bulk


@dataclass(frozen=True)
class PublicKeyReply(Reply):
    parts: _Parts


@dataclass(frozen=True)
class SignatureReply(Reply):
    signature: Annotated[bytes, SIGNATURE_BYTES]


@dataclass(frozen=True)
class SignaturesReply(Reply):
    signatures: _Parts


@dataclass(frozen=True)
class CiphertextReply(Reply):
    ciphertext: _Bulk


@dataclass(frozen=True)
class PlaintextReply(Reply):
    padded: _Integer
    valid: int
    size: int


@dataclass(frozen=True)
class SecretReply(Reply):
    secret: _Integer


@dataclass(frozen=True)
class IntegerReply(Reply):
    result: _Integer


@dataclass(frozen=True)
class TimedProductReply(IntegerReply):
    engine_cycles: int


@dataclass(frozen=True)
class UsageReply(Reply):
    busy: int
    multiplying: int


@dataclass(frozen=True)
class PolynomialReply(Reply):
    result: Annotated[bytes, POLYNOMIAL_BYTES]


@dataclass(frozen=True)
class TimedLadderReply(Reply):
    x: _Integer
    engine_cycles: int


@dataclass(frozen=True)
class OutputReply(Reply):
    output: Annotated[bytes, SIGNATURE_BYTES]


@dataclass(frozen=True)
class SamplesReply(Reply):
    samples: _Bulk


@dataclass(frozen=True)
class RandomReply(Reply):
    data: _Bulk


@dataclass(frozen=True)
class WipeReply(Reply):
    stored_keys: int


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


@dataclass(frozen=True)
class UserReply(Reply):
    stretching: Annotated[bytes, STRETCHING_BYTES]
    wait_seconds: int
    revocations: int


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
    user: _Name
    subject: _Name


ROWS = {"list_users": UserRow, "list_stored_keys": KeyRow, "read_log": AuditRow}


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


@dataclass(frozen=True)
class ExportedItemReply(ItemReply):
    item: _Bulk
    cursor: int


ReplyT = TypeVar("ReplyT", bound=Reply, covariant=True)
