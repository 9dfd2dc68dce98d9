"""A backup's secret in shares of SLIP-39, any M of which open it. See docs/store-format.md."""

import re
import secrets
from collections.abc import Mapping
from typing import NamedTuple

from shamir_mnemonic import MnemonicError, Share, combine_mnemonics, generate_mnemonics

from monpro.errors import InputError
from monpro.keyfile.text import decode_text
from monpro.spec.store import Form
from monpro.store.pins import new_stretching

MOST_SHARES = 16
MOST_BYTES = 4096
_VERSION = 1
_HEADING = re.compile(r"\s*MonPro share, format (\d+)[^\r\n]*", re.IGNORECASE)
_SECRET_BYTES = 32
_IDENTIFIER_BYTES = 2


class Sharing(NamedTuple):
    secret: bytes
    stretching: bytes
    """Its salt starts with the shares' identifier, which tells a share of another backup."""
    shares: list[bytes]


def check_numbers(needed: int, count: int) -> None:
    if not (isinstance(needed, int) and isinstance(count, int) and 2 <= needed <= count <= MOST_SHARES):
        raise InputError(f"for M of N shares, M is from 2 to N and N at most {MOST_SHARES}, not {needed!r}/{count!r}")


def new_sharing(needed: int, count: int) -> Sharing:
    check_numbers(needed, count)
    secret = secrets.token_bytes(_SECRET_BYTES)
    (mnemonics,) = generate_mnemonics(1, [(needed, count)], secret)
    identifier = Share.from_mnemonic(mnemonics[0]).identifier.to_bytes(_IDENTIFIER_BYTES)
    shares = [
        f"MonPro share, format {_VERSION}: number {number} of {count}, and any {needed} open the backup\n{words}\n"
        for number, words in enumerate(mnemonics, 1)
    ]
    stretching = identifier + new_stretching(Form.SHARES)[_IDENTIFIER_BYTES:]
    return Sharing(secret, stretching, [share.encode() for share in shares])


def is_share(start: bytes) -> bool:
    return _HEADING.match(decode_text(start[:MOST_BYTES])) is not None


def combine(shares: Mapping[str, bytes], stretching: bytes) -> bytes:
    """`shares` are the files' contents, by the names that errors give them. No error shows a word."""
    read: dict[int, tuple[str, Share]] = {}
    for name, content in shares.items():
        share = _read(name, content)
        if share.identifier != int.from_bytes(stretching[:_IDENTIFIER_BYTES]):
            raise InputError(f"{name}: is a share of another backup")
        if share.index in read:
            raise InputError(f"{name}: repeats share number {share.index + 1}, which is also {read[share.index][0]}")
        read[share.index] = name, share
    needed = max(share.member_threshold for _, share in read.values())
    if len(read) < needed:
        raise InputError(f"the backup needs {needed} shares, and {len(read)} {'is' if len(read) == 1 else 'are'} given")
    names, chosen = zip(*list(read.values())[:needed], strict=True)
    try:
        return bytes(combine_mnemonics([share.mnemonic() for share in chosen]))
    except MnemonicError:
        raise InputError(f"the shares do not fit together: one of {', '.join(names)} is wrong") from None


def _read(name: str, content: bytes) -> Share:
    """The words alone will do, in any case and on any lines, as when they are typed from paper."""
    text = decode_text(content)
    if heading := _HEADING.match(text):
        if heading[1] != str(_VERSION):
            raise InputError(f"{name}: is a share in another format, from a newer release")
        text = text[heading.end() :]
    try:
        return Share.from_mnemonic(" ".join(text.lower().split()))
    except MnemonicError:
        raise InputError(f"{name}: is a wrong share, or none: a word is changed, missing or out of place") from None
