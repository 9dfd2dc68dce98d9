"""Finds PEM blocks (RFC 7468) and SSH2 blocks (RFC 4716) in text.

A block may be indented, re-wrapped, quoted in a mail, or part of a string literal. Each of these is undone by its own
rule, and what is left must be base64: no character is dropped for being in the way.
"""

import base64
import json
import re
from dataclasses import dataclass, field

from monpro.errors import InputError
from monpro.keyfile.limits import MAX_WRAPPINGS
from monpro.keyfile.text import decode_base64

_MARKER = re.compile(r"-{4,5} ?(BEGIN|END)\s([A-Z0-9][A-Z0-9.#\s]{0,60}?) ?-{4,5}")
# Some encoders escape even a dash.
_ESCAPED_MARKER = re.compile(
    r"(?:-|\\u002[Dd]){5}(?:[A-Z0-9 ]|\\u00(?:20|[34][0-9A-Fa-f]|5[0-9Aa])){1,66}(?:-|\\u002[Dd]){5}"
)
_HEADER = re.compile(
    r"""\s*+(?: Proc-Type: \s*+ 4, \s*+ ENCRYPTED
              | DEK-Info: \s*+ (?P<cipher>[\w-]{1,64}) (?: , \s*+ (?P<iv>[0-9A-Fa-f]*+) )?
              | [\w-]{1,64} : (?> (?: .*\\\n )* ) .*+ \n )""",
    re.VERBOSE,
)
_LITERAL_SYNTAX = re.compile(r"""["'\\]""")
_BETWEEN_LITERALS = re.compile(r"""(?<!\\)["'](?:[\s,+\\]++b?)?["']""")
_CONTINUED_LINE_OR_ESCAPES = re.compile(r"\\\n[ \t]*+(?:\\(?= ))?|((?:\\(?:u[0-9A-Fa-f]{4}|.))+)")


@dataclass(frozen=True)
class Block:
    """`cipher` and `iv` are set where OpenSSL's traditional encryption was used."""

    label: str
    body: bytes = field(repr=False)
    cipher: str | None = None
    iv: bytes = b""


def find_blocks(text: str) -> list[Block]:
    blocks = []
    text = _ESCAPED_MARKER.sub(lambda found: json.loads(f'"{found[0]}"'), text)
    markers = _MARKER.finditer(text)
    for begin in markers:
        label = " ".join(begin[2].split())
        if begin[1] != "BEGIN":
            raise InputError(f"the {label} block has no BEGIN line")
        if label.startswith("PGP"):
            raise InputError("OpenPGP keys are not supported")
        end = next(markers, None)
        if end is None or end[1] != "END":
            raise InputError(f"the {label} block is cut short: it has no END line")
        blocks.append(_block(label, text[begin.end() : end.start()]))
    return blocks


def _block(label: str, content: str) -> Block:
    for _ in range(MAX_WRAPPINGS + 1):
        content = _plain_lines(content)
        encryption, body = _split_headers(content)
        if not _LITERAL_SYNTAX.search(body):
            break
        try:
            content = _undo_literal(content)
        except json.JSONDecodeError:
            raise InputError(f"the {label} block is damaged: it has a backslash that is no escape") from None
    if body.lstrip().startswith(","):  # Commas part the lines, as in a spreadsheet.
        body = body.replace(",", "\n")
    decoded = decode_base64(body, url_safe=False)
    if decoded is None or not _ends_as_encoded(body, decoded):
        raise InputError(f"the {label} block is damaged: it is not base64")
    if encryption:
        return Block(label, decoded, encryption["cipher"], bytes.fromhex(encryption["iv"] or ""))
    return Block(label, decoded)


def _ends_as_encoded(body: str, decoded: bytes) -> bool:
    """Without padding, only its spare bits tell the last digit from a stray letter, such as the n of an escape."""
    last = body.rstrip()[-1:]
    return last == "=" or base64.b64encode(decoded).decode().rstrip("=").endswith(last)


def _plain_lines(content: str) -> str:
    """A block is quoted in a mail if its END line is."""
    lines = re.split(r"\r\n?|\n", content)
    if lines[-1].lstrip().startswith(">"):
        lines = [line.lstrip("> \t") for line in lines]
    return "\n".join(lines)


def _split_headers(content: str) -> tuple[re.Match[str] | None, str]:
    """Gives the DEK-Info header, if any, and what follows the headers."""
    encryption, position = None, 0
    while header := _HEADER.match(content, position):
        encryption, position = header if header["cipher"] else encryption, header.end()
    return encryption, content[position:]


def _undo_literal(content: str) -> str:
    """Takes the inside of one string literal, or of one for each line. JSON's escapes are those of most languages."""
    joined = _BETWEEN_LITERALS.sub("\n", content)
    return _CONTINUED_LINE_OR_ESCAPES.sub(lambda found: json.loads(f'"{found[1]}"') if found[1] else "", joined)
