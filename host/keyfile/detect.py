"""Tells whether a file holds a private key, by how each form announces itself. Nothing is decrypted."""

import contextlib
import re

from monpro.errors import InputError
from monpro.keyfile import ber
from monpro.keyfile.limits import MAX_FILE_BYTES, MAX_WRAPPINGS
from monpro.keyfile.pem import find_blocks
from monpro.keyfile.text import decode_base64, decode_hex, decode_text

_LENGTH = rb"(?:[\0-\x80]|\x81.|\x82..|\x83...|\x84....)"
_SEQUENCE = rb"\x30" + _LENGTH
_RSA_INC = rb"\x06.\x2a\x86\x48\x86\xf7\x0d\x01"
# Random bytes start like one of these about once in 2^32 times.
_BINARY_STARTS = (
    _SEQUENCE + rb"\x02\x01." + _SEQUENCE + rb"\x06",  # PKCS #8
    _SEQUENCE + rb"\x02\x01.\x02[\x40-\x82]",  # PKCS #1
    _SEQUENCE + rb"\x02\x01.\x04",  # SEC 1
    _SEQUENCE + _SEQUENCE + _RSA_INC + rb"[\x05\x0c]",  # PKCS #8 under a scheme of PKCS #5 or PKCS #12
    rb"openssh-key-v1\0",
    rb"\x3f\x6f\xf9\xeb.{8}(?:if|dl|ec)-mod",  # ssh.com
    rb"\x1e\xf1\xb5\xb0",  # PVK
    rb"\x07\x02.{6}(?:RSA|DSS)2",  # Microsoft's blob
)
_BINARY = re.compile(b"|".join(_BINARY_STARTS), re.DOTALL)
_PKCS12 = re.compile(_SEQUENCE + rb"\x02\x01\x03" + _SEQUENCE + _RSA_INC + rb"\x07", re.DOTALL)
_TEXT = re.compile(
    r"-\s?(?:BEGIN|END)\s[A-Z0-9\s]{0,60}PRIVATE\s+KEY|PRIVATE\sKEY ?----|DEK-Info:|PuTTY-User-Key-File-\d"
)
_WEB_KEY = re.compile(r"""["'](?:kty|crv)\\*+["']\s*+:""")
_WEB_KEY_SECRET = re.compile(r"""["'][dk]\\*+["']\s*+:""")
_ESCAPE = re.compile(r"(?<!\\)\\++u([0-9A-Fa-f]{4})")
# Enough of hex or base64 to hold any of the starts above.
_LEADING_CHARACTERS = 96


def holds_private_key(data: bytes) -> bool:
    """Also true of a key that is damaged or not supported. Only the first `MAX_FILE_BYTES` are looked at."""
    return _holds(data[:MAX_FILE_BYTES], MAX_WRAPPINGS + 1)


def _holds(data: bytes, wrappings: int) -> bool:
    if _PKCS12.match(data):
        from monpro.keyfile.pkcs12 import may_hold_key

        return may_hold_key(data)
    if _BINARY.match(data) or _has_fields_of_key(data):
        return True
    text = decode_text(data)
    for _ in range(MAX_WRAPPINGS):
        text = _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), text)
    if _TEXT.search(text) or (_WEB_KEY.search(text) and _WEB_KEY_SECRET.search(text)):
        return True
    return wrappings > 0 and any(_holds(inner, wrappings - 1) for inner in _unwrapped(text))


def _has_fields_of_key(data: bytes) -> bool:
    """The readers take PKCS #8, SEC 1 and PKCS #1 with a version of any length."""
    with contextlib.suppress(InputError):
        return ber.shape(ber.members(ber.leading_value(data))).startswith(("iso", "io", 9 * "i"))
    return False


def _unwrapped(text: str) -> list[bytes]:
    """A PEM's label may be wrong, and hex or base64 may be damaged after its start."""
    with contextlib.suppress(InputError, ValueError):
        if blocks := find_blocks(text):
            return [block.body for block in blocks]
    start = "".join(text.split())[:_LEADING_CHARACTERS]
    inner = decode_hex(text) or decode_base64(text) or decode_hex(start) or decode_base64(start)
    return [inner] if inner else []
