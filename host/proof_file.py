"""The files of statements and of exports of the log: signed texts, as lines of base64. See docs/proof.md."""

import base64
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple, Self

from monpro.errors import InvalidSignature
from monpro.keyfile.text import decode_text
from monpro.spec.store_replies import SignedReply
from monpro.spec.store_texts import LOG_TITLE

MOST_BYTES = 16 << 20
_LABELS = ("text", "signature", "log-key", "log-key-signature")


class Signed(NamedTuple):
    text: bytes
    signature: bytes
    """In DER."""

    @classmethod
    def from_reply(cls, reply: SignedReply) -> Self:
        from cryptography.hazmat.primitives.asymmetric.utils import encode_dss_signature

        half = len(reply.signature) // 2
        return cls(
            reply.text, encode_dss_signature(*map(int.from_bytes, (reply.signature[:half], reply.signature[half:])))
        )


def pack(parts: Sequence[Signed]) -> bytes:
    """No newline ends it, so that no byte can be cut off unnoticed."""
    values = (base64.b64encode(value).decode() for part in parts for value in part)
    return "\n".join(f"{label}: {value}" for label, value in zip(_LABELS, values, strict=False)).encode()


def is_log_export(start: bytes) -> bool:
    """By its first bytes, so a damaged one counts too."""
    title = base64.b64encode(LOG_TITLE[: len(LOG_TITLE) // 3 * 3]).decode()
    return decode_text(start).lstrip().startswith(f"{_LABELS[0]}: {title}")


def unpack(content: bytes) -> list[Signed]:
    """An editor's encoding and line ends do no harm. Any other change raises `InvalidSignature`."""
    spaced = decode_text(content).replace("\r\n", "\n").split("\n")
    lines = list(filter(None, (line.strip(" \t") for line in spaced)))
    if len(lines) in (2, 4):
        with suppress(ValueError):
            values = [base64.b64decode(line.partition(" ")[2], validate=True) for line in lines]
            parts = [Signed(*values[at : at + 2]) for at in range(0, len(values), 2)]
            if pack(parts).decode() == "\n".join(lines):
                return parts
    if not content:
        raise InvalidSignature("it is empty")
    raise InvalidSignature("it is altered or cut short, or is no statement and no export of a log")
