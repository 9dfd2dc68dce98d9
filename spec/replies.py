"""The fields of the replies that every device gives."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import cache
from typing import Annotated, TypeVar, get_args, get_type_hints

from monpro.spec.wire import (
    BULK_BYTES,
    INTEGER_BYTES,
    PARTS_BYTES,
    POLYNOMIAL_BYTES,
    SIGNATURE_BYTES,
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


ReplyT = TypeVar("ReplyT", bound=Reply, covariant=True)
