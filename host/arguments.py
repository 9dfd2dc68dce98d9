"""Checks what callers pass, and puts it in the form that requests carry."""

import hashlib
import operator
import re
from typing import BinaryIO, SupportsIndex

from monpro.errors import InputError
from monpro.link.message import error_named
from monpro.spec import wire

Bytes = bytes | bytearray | memoryview
Data = Bytes | BinaryIO

_CHUNK_BYTES = 1 << 20


def as_bytes(value: Bytes, what: str) -> bytes:
    if not isinstance(value, Bytes):
        raise InputError(f"{what} must be bytes, not {type(value).__name__}")
    return bytes(value)


def as_natural(value: SupportsIndex, what: str) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise InputError(f"{what} must be an integer, not {type(value).__name__}") from None
    if number < 0:
        raise InputError(f"{what} must not be negative")
    if number.bit_length() > 8 * wire.INTEGER_BYTES:
        raise InputError(f"{what} has {number.bit_length()} bits; at most {8 * wire.INTEGER_BYTES} are supported")
    return number


def as_name(name: str) -> bytes:
    if not isinstance(name, str) or not re.fullmatch(rf"[A-Za-z0-9._-]{{1,{wire.NAME_BYTES}}}", name):
        raise error_named("bad_name")
    return name.encode()


def as_user(name: str) -> bytes:
    try:
        return as_name(name)
    except InputError as error:
        raise InputError(f"a user's name is {wire.NAME_RULE}", error.status) from None


def big_endian(number: int, least_size: int = 1) -> bytes:
    """Secrets are padded to a public size, because the device's time depends on the length that it is sent."""
    return number.to_bytes(max(least_size, (number.bit_length() + 7) // 8))


def require_file(data: BinaryIO) -> BinaryIO:
    if not hasattr(data, "read"):
        raise InputError(f"the data must be bytes or a binary file, not {type(data).__name__}")
    return data


def digest_of(data: Data, hash_name: str) -> bytes:
    """A file is read from its current position, a piece at a time."""
    state = hashlib.new(hash_name)
    if isinstance(data, Bytes):
        state.update(data if not isinstance(data, memoryview) or data.c_contiguous else bytes(data))
    else:
        while chunk := as_bytes(require_file(data).read(_CHUNK_BYTES), "what the file gives"):
            state.update(chunk)
    return state.digest()
