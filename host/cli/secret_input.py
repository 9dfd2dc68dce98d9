"""Reads a secret key's file."""

import argparse
import os
from collections.abc import Collection

from monpro.cli.files import input_name, read_input
from monpro.cli.parser import Parser
from monpro.cli.terminal import named
from monpro.cli.text_input import FORMATS, is_text
from monpro.errors import InputError
from monpro.keyfile.text import decode_base64, decode_hex, decode_text

_SHORTEST_KEY_BYTES = 8
_MAX_KEY_FILE_BYTES = 4096
_AES_128_HEX_BYTES = 32
_FEW_SIZES = 3


def add_key_format(parser: Parser) -> None:
    parser.add_argument("--key-format", choices=FORMATS, help="needed for base64, and for text of a key's length")


def key_path(path: str) -> str:
    """Keeps a key that was typed as OpenSSL's -K takes it out of every message."""
    if not os.path.lexists(path) and len(decode_hex(path) or b"") >= _SHORTEST_KEY_BYTES:
        raise argparse.ArgumentTypeError("takes the name of a file that holds the key, not the key itself")
    return path


def read_secret(path: str, form: str | None, sizes: Collection[int], rule: str) -> bytes:
    """Unless told, a file of a key's length is the key itself if it is not text, and any other is hex.

    `rule` says which `sizes` the key has. If they are many, a length tells nothing, and hex digits are always hex.
    """
    data, name = read_input(path, _MAX_KEY_FILE_BYTES, f"{rule.partition(' has ')[0]} file"), input_name(path)
    text = decode_text(data)
    readings = {"binary": data, "hex": decode_hex(text), "base64": decode_base64(text)}
    if form is None and readings["hex"] and len(sizes) > _FEW_SIZES:
        form = "hex"
    # Hex with one wrong letter is base64 too, so base64 is never taken unasked.
    may_be_base64 = not readings["hex"] and len(readings["base64"] or b"") in sizes
    if form is None and len(data) == _AES_128_HEX_BYTES in sizes and readings["hex"]:
        raise InputError(named(name, f"is 16 bytes in hex, and {rule}; if it is the raw key, give --key-format binary"))
    if form is None and len(data) in sizes:
        if readings["hex"] or may_be_base64 or is_text(data):
            looks = "hex" if readings["hex"] else "base64" if may_be_base64 else "text"
            choice = "base64, or binary" if may_be_base64 else "binary"
            cause = f"has a raw key's length, but looks like {looks}: give --key-format {choice} if it is the raw key"
            raise InputError(named(name, cause))
        return data
    key = readings[form or "hex"]
    if key is None:
        advice = "if it is base64, give --key-format base64" if may_be_base64 else rule
        raise InputError(named(name, f"is not {form or 'hex'}, and has {len(data)} bytes: {advice}"))
    if len(key) not in sizes:
        raise InputError(named(name, f"holds {len(key)} bytes in {form or 'hex'}: {rule}"))
    return key
