"""Input that may be written as hex or base64."""

import base64
import binascii
import codecs
import itertools
import json
import re
from collections.abc import Iterable, Iterator
from typing import BinaryIO

from monpro.cli.terminal import named
from monpro.errors import InputError
from monpro.keyfile.text import decode_printable, decode_text, is_plain_text

FORMATS = ("binary", "hex", "base64")
MAX_VALUE_BYTES = 64 << 10

# One block of ciphertext takes this many characters; two blocks in binary look like them once in 10^9 times.
_FEWEST_DIGITS = 12
# So many random bytes are text about once in a million times.
_FEWEST_TEXT_BYTES = 16
# Only so many are judged, so that a stray byte further on does not make text binary.
_OPENING_BYTES = 64
_URL_SAFE = str.maketrans("-_", "+/")


def read_printable(file: BinaryIO) -> bytes:
    """Reads one signature or RSA ciphertext. A file over the limit comes back undecoded, too long to be either."""
    data = file.read(MAX_VALUE_BYTES + 1)
    return data if len(data) > MAX_VALUE_BYTES else decode_printable(data)


def format_of(head: bytes) -> str:
    """Tells from the start of data that looks random."""
    digits = "".join(decode_text(head).split())
    if len(digits) >= _FEWEST_DIGITS:
        if re.fullmatch(r"[0-9A-Fa-f:]+", digits):
            return "hex"
        if re.fullmatch(r"[A-Za-z0-9+/_-]+={0,2}", digits):
            return "base64"
    return "binary"


def is_text(data: bytes) -> bool:
    """Whether it is printable: UTF-8, which may break off within a character, or ASCII in a wider encoding."""
    text = codecs.getincrementaldecoder("utf-8-sig")("surrogateescape").decode(data)
    return "".join(text.split()).isprintable() or is_plain_text(data)


def may_be_encoded(head: bytes, unit: int) -> bool:
    """Whether the start of some data could be text that stands for a multiple of `unit` bytes."""
    if not head or not is_text(head[:_OPENING_BYTES]):
        return False
    if len(head) >= _FEWEST_TEXT_BYTES or head.isspace():
        return True
    decoded = decode_printable(head)
    return decoded != head and len(decoded) % unit == 0


def decode_chunks(chunks: Iterable[bytes], form: str, name: str) -> Iterator[bytes]:
    """The first chunk must be long enough to show the text's encoding."""
    if form == "binary":
        yield from chunks
        return
    chunks = iter(chunks)
    head, digits, group = next(chunks, b""), "", 2 if form == "hex" else 4
    try:
        for text in codecs.iterdecode(itertools.chain([head], chunks), json.detect_encoding(head)):
            digits += re.sub(r"[\s:]" if form == "hex" else r"\s", "", text)
            whole = len(digits) - len(digits) % group
            yield _decode(digits[:whole], form)
            digits = digits[whole:]
        yield _decode(digits + "=" * (-len(digits) % group), form)
    except InputError:
        raise
    except ValueError:
        raise InputError(named(name, f"is not {form} throughout; --in-format names its form")) from None


def _decode(digits: str, form: str) -> bytes:
    return binascii.a2b_hex(digits) if form == "hex" else base64.b64decode(digits.translate(_URL_SAFE), validate=True)
