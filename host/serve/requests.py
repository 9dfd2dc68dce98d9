"""The device's side of the wire format's messages, and the two commands that `serve` answers itself."""

import struct
from dataclasses import dataclass
from typing import Annotated

from monpro.link import message
from monpro.link.message import REPLY_HEADER, Response
from monpro.serve.channel import Malformed
from monpro.spec import protocol, replies, store_replies, wire
from monpro.spec.command import Command, Route
from monpro.spec.replies import Reply

Values = dict[str, int | bytes]

PIN_BYTES = 4000
CREDENTIAL_BYTES = wire.STRETCHING_BYTES + 64
_NUMBER = struct.Struct("<I")


@dataclass(frozen=True)
class BoardsReply(Reply):
    board: Annotated[bytes, wire.BULK_BYTES]
    """A JSON object, or nothing after the last board."""


_LOGIN_FIELDS = (
    wire.string("name", wire.NAME_BYTES),
    wire.string("pin", PIN_BYTES),
    wire.string("credential", CREDENTIAL_BYTES),
)
LOG_IN = Command(
    0x1000,
    "log_in",
    "Has `serve` log in, with a PIN or else a stretched one.",
    _LOGIN_FIELDS,
    store_replies.RoleReply,
    Route.ITSELF,
)
DESCRIBE_BOARD = Command(
    0x1001, "describe_board", "A board's state.", (wire.number("index"),), BoardsReply, Route.ITSELF
)

_COMMANDS = {command.opcode: command for command in (*protocol.COMMANDS, LOG_IN, DESCRIBE_BOARD)}


def command_of(request: bytes) -> Command[Reply] | None:
    return _COMMANDS.get(int.from_bytes(request[: _NUMBER.size], "little"))


def decode_request(command: Command[Reply], request: bytes) -> Values:
    values: Values = {}
    offset = _NUMBER.size
    for field in command.request:
        number = int.from_bytes(request[offset : offset + _NUMBER.size], "little")
        offset += _NUMBER.size
        if field.limit is None:
            values[field.name] = number
        elif number > field.limit:
            raise Malformed(f"{command.name} has too long a {field.name}")
        else:
            values[field.name] = request[offset : offset + number]
            offset += number + -number % 4
    if offset != len(request):
        raise Malformed(f"{command.name} has the wrong length")
    return values


def number_of(values: Values, name: str) -> int:
    value = values[name]
    assert isinstance(value, int)
    return value


def string_of(values: Values, name: str) -> bytes:
    value = values[name]
    assert isinstance(value, bytes)
    return value


def encode_fields(reply: Reply) -> bytes:
    return message.encode_fields(replies.fields_of(type(reply)), vars(reply))


def encode_reply(reply: Response[Reply]) -> bytes:
    return REPLY_HEADER.pack(reply.status, reply.cycles) + (encode_fields(reply.fields) if reply.fields else b"")
