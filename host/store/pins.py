"""Stretches PINs and backups' passphrases, for which the device has no memory."""

import hashlib
import secrets
import struct
import unicodedata
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Literal, Self

from monpro.errors import InputError
from monpro.keyfile.limits import MAX_FILE_BYTES
from monpro.keyfile.passphrase import first_line_readings, passphrase_bytes
from monpro.spec.store import Form

LEAST_PIN_BYTES = 8
"""Of a PIN that exists."""
LEAST_NEW_CHARACTERS = 15
"""Of a new PIN or backup passphrase, as NIST SP 800-63B-4 asks of a single factor."""
_LONGEST_TEXT = 4000
"""A longer PIN is a file of key material, and is not normalised."""
_STRETCHING = struct.Struct("<16sBBBB")
_KEY_BYTES = 32
# scrypt's log2 N, r and p. The least takes 32 MiB, and is what a new PIN gets.
_LEAST_COST = (15, 8, 3)
_MOST_COST = (19, 8, 8)


@dataclass(frozen=True)
class PinKeys:
    stretching: bytes
    handshake_key: bytes = field(repr=False)
    unwrapping_key: bytes = field(repr=False)

    @classmethod
    def derive(cls, pin: bytes, stretching: bytes) -> Self:
        keys = stretch(pin, stretching, 2 * _KEY_BYTES)
        return cls(stretching, keys[:_KEY_BYTES], keys[_KEY_BYTES:])

    @classmethod
    def new(cls, pin: bytes | str) -> Self:
        return cls.derive(new_secret_bytes(pin, "a new PIN"), new_stretching())

    @classmethod
    def from_credential(cls, credential: bytes) -> Self:
        stretching, keys = credential[: _STRETCHING.size], credential[_STRETCHING.size :]
        return cls(stretching, keys[:_KEY_BYTES], keys[_KEY_BYTES:])

    @property
    def is_old(self) -> bool:
        """Whether format 1 had the PIN under this salt."""
        return form_of(self.stretching) == Form.AS_TYPED

    @property
    def credential(self) -> bytes:
        return self.stretching + self.handshake_key + self.unwrapping_key


def pin_bytes(pin: bytes | str) -> bytes:
    encoded = passphrase_bytes(pin)
    if len(encoded) < LEAST_PIN_BYTES:
        raise InputError(f"a PIN has {LEAST_PIN_BYTES} bytes or more")
    return encoded


def new_secret_bytes(secret: bytes | str, what: str) -> bytes:
    """A byte that is not part of a character of UTF-8 counts as one."""
    encoded = passphrase_bytes(secret)
    if len(normalised(encoded).decode(errors="surrogateescape")) < LEAST_NEW_CHARACTERS:
        raise InputError(f"{what} needs {LEAST_NEW_CHARACTERS} characters or more")
    return encoded


def read_pin_file(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return pin_bytes(first_line_readings(file.read(MAX_FILE_BYTES))[0])
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def normalised(secret: bytes, form: Literal["NFC", "NFD"] = "NFC") -> bytes:
    """NIST SP 800-63B-4 asks for NFC. What is not UTF-8 stays as it is."""
    with suppress(UnicodeDecodeError):
        if len(secret) <= _LONGEST_TEXT:
            return unicodedata.normalize(form, secret.decode()).encode()
    return secret


def new_stretching(form: Form = Form.NORMALISED) -> bytes:
    return _STRETCHING.pack(secrets.token_bytes(16), *_LEAST_COST, form)


def form_of(stretching: bytes) -> int:
    return int(_unpack(stretching)[-1])


def stretch(secret: bytes, stretching: bytes, size: int = _KEY_BYTES) -> bytes:
    """A low cost is refused, or a false device could ask for a key that is cheap to guess from."""
    salt, *cost, form = _unpack(stretching)
    if not all(least <= value <= most for least, value, most in zip(_LEAST_COST, cost, _MOST_COST, strict=True)):
        raise InputError(f"scrypt's log2 N, r and p are {tuple(cost)}, and must lie from {_LEAST_COST} to {_MOST_COST}")
    log_n, r, p = cost
    secret = normalised(secret) if form == Form.NORMALISED else secret
    return hashlib.scrypt(secret, salt=salt, n=1 << log_n, r=r, p=p, maxmem=256 * r << log_n, dklen=size)


def _unpack(stretching: bytes) -> tuple[Any, ...]:
    return _STRETCHING.unpack(stretching.ljust(_STRETCHING.size, b"\0"))
