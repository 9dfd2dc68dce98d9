"""Encodes requests and decodes replies, as `spec/wire.py` describes them."""

import struct
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Generic, Protocol

from monpro.errors import DeviceError, Error, InputError, InvalidCiphertext, InvalidSignature
from monpro.spec import replies, wire
from monpro.spec.command import Command
from monpro.spec.replies import Reply, ReplyT

STATUS_CODES = {status.name: status.code for status in wire.STATUSES}

_NUMBER = struct.Struct("<I")
REPLY_HEADER = struct.Struct("<IQ")
_STATUSES = {status.code: status for status in wire.STATUSES}
_VERDICTS = {"invalid_signature": InvalidSignature, "invalid_ciphertext": InvalidCiphertext}


@dataclass(frozen=True)
class Response(Generic[ReplyT]):
    """`fields` is None unless `status` is 0."""

    status: int
    cycles: int
    fields: ReplyT | None


class Envelope(Protocol):
    """Carries a request inside another. Requests must be sent in the order in which they were wrapped."""

    def wrap(self, command: Command[Reply], request: bytes) -> bytes: ...

    def unwrap(self, wrapped_request: bytes, reply: bytes) -> bytes:
        """Gives the reply as it would have come without the envelope."""


def error_for(code: int) -> Error:
    status = _STATUSES.get(code)
    if status is None or status.exit_status == 0:
        return DeviceError(f"the device gave status {code:#x}, which this version of monpro does not know")
    error_type = _VERDICTS.get(status.name, InputError if status.exit_status == 2 else DeviceError)
    return error_type(status.message, status.name)


def error_named(name: str) -> Error:
    return error_for(STATUS_CODES[name])


def encode_request(command: Command[Reply], values: Mapping[str, int | bytes]) -> bytes:
    return _NUMBER.pack(command.opcode) + encode_fields(command.request, values)


def encode_fields(fields: Iterable[wire.Field], values: Mapping[str, int | bytes]) -> bytes:
    parts: list[bytes] = []
    for field in fields:
        value = values[field.name]
        if isinstance(value, int):
            if not 0 <= value < 1 << 32:
                raise InputError(f"{field.name} is out of range")
            parts.append(_NUMBER.pack(value))
        elif len(value) > (field.limit or 0):
            raise InputError(f"{field.name} has {len(value)} bytes; the device takes at most {field.limit}")
        else:
            parts += _NUMBER.pack(len(value)), value, bytes(-len(value) % 4)
    return b"".join(parts)


def encode_strings(strings: Iterable[bytes]) -> bytes:
    return b"".join(_NUMBER.pack(len(string)) + string + bytes(-len(string) % 4) for string in strings)


def decode_strings(encoded: bytes, count: int) -> list[bytes]:
    """Of a field that holds `count` strings."""
    strings, offset = [], 0
    while offset < len(encoded):
        size, start = int.from_bytes(encoded[offset : offset + _NUMBER.size], "little"), offset + _NUMBER.size
        strings.append(encoded[start : start + size])
        offset = start + size + -size % 4
    if offset != len(encoded) or len(strings) != count:
        raise DeviceError("a list from the device is malformed")
    return strings


def decode_reply(command: Command[ReplyT], message: bytes) -> Response[ReplyT]:
    try:
        status, cycles = REPLY_HEADER.unpack_from(message)
        fields, end = (None, len(message)) if status else decode_fields(command.reply_type, message, REPLY_HEADER.size)
    except struct.error:
        end = None
    if end != len(message):
        raise DeviceError(f"the device's reply to {command.name} is malformed")
    return Response(status, cycles, fields)


def decode_rows(row_type: type[ReplyT], rows: bytes) -> Iterator[ReplyT]:
    offset = 0
    while offset < len(rows):
        try:
            row, offset = decode_fields(row_type, rows, offset)
        except struct.error:
            raise DeviceError("a list from the device is malformed") from None
        yield row


def decode_fields(reply_type: type[ReplyT], message: bytes, offset: int) -> tuple[ReplyT, int]:
    """Also gives where they end. Raises `struct.error` if they do not fit."""
    fields: dict[str, int | bytes] = {}
    for field in replies.fields_of(reply_type):
        (number,) = _NUMBER.unpack_from(message, offset)
        offset += _NUMBER.size
        if field.limit is None:
            fields[field.name] = number
        elif number > min(field.limit, len(message) - offset):
            raise struct.error
        else:
            fields[field.name] = message[offset : offset + number]
            offset += number + -number % 4
    return reply_type(**fields), offset
