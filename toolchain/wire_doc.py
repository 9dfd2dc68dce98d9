"""Rewrites a page's tables from spec/: `python -m monpro.toolchain.wire_doc PAGE...`."""

import re
import sys
from collections.abc import Iterable
from enum import Enum
from pathlib import Path

from monpro.spec import protocol, replies, search_commands, store_replies, wire
from monpro.spec.algorithm import Algorithm, Use
from monpro.spec.algorithms import ALGORITHMS
from monpro.spec.domains import CURVES, GROUPS

# A table follows its marker, up to the next blank line.
_MARKED_TABLE = re.compile(r"^(<!-- table: (\w+) -->\n)(?:\|.*\n)*", re.MULTILINE)


def _table(headings: tuple[str, ...], rows: Iterable[tuple[object, ...]]) -> str:
    lines = (headings, ("---",) * len(headings), *rows)
    return "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)


def _fields(fields: Iterable[wire.Field]) -> str:
    return ", ".join(f"`{field.name}[{field.limit}]`" if field.limit else f"`{field.name}`" for field in fields)


def _codes(codes: Iterable[tuple[str, int]]) -> str:
    return ", ".join(f"{code} `{name}`" for name, code in codes)


def _word(member: Enum) -> str:
    return member.name.lower().replace("_", " ")


def _words(uses: Use) -> list[str]:
    return list(map(_word, uses))


def _kind(row: Algorithm) -> tuple[object, ...]:
    note = ", ".join(f"`{name}` from bit {bits.start}" for name, bits in row.note.items())
    return (
        row.kind,
        row.title,
        _fields(row.public),
        _fields(row.secret),
        _fields(row.parameters),
        note,
        _codes(row.constants.items()),
    )


def _tables() -> dict[str, str]:
    by_opcode = sorted(protocol.COMMANDS, key=lambda command: command.opcode)
    requests = (
        (f"0x{each.opcode:02X}", f"`{each.name}`", _fields(each.request), _fields(each.reply), each.summary)
        for each in by_opcode
    )
    statuses = (
        (f"0x{each.code:02X}", f"`{each.name}`", each.exit_status, each.message)
        for each in sorted(wire.STATUSES, key=lambda status: status.code)
    )
    codes = [
        *((name.replace("_", " "), _codes(members.__members__.items())) for name, _, members in wire.ENUMERATIONS),
        ("curve", _codes((curve.name, curve.code) for curve in CURVES)),
        ("group", _codes((group.name, group.code) for group in GROUPS)),
    ]
    constants = [
        ("`version`", wire.VERSION, "Of this format"),
        ("`udp_port`", wire.UDP_PORT, "Unless the URL or the build gives another"),
        ("`noise_protocol`", f"`{wire.NOISE_PROTOCOL}`", "The network handshake"),
        ("`noise_prologue`", f"`{wire.NOISE_PROLOGUE}`", "Its prologue, in ASCII"),
        *((f"`{limit.name}`", f"{limit.value:,}", limit.meaning) for limit in wire.LIMITS),
    ]
    algorithms = (
        (
            row.title,
            ", ".join(f"`{name}`" for name in row.key_names)
            + (f", {row.sizes[0]} to {row.sizes[-1]}" if row.sizes else ""),
            ", ".join([*_words(row.uses), *["generate"] * row.can_generate]),
        )
        for row in ALGORITHMS.values()
        if row.public
    )
    rules = (
        (
            f"`{each.name}`",
            _word(each.access) + ", with the quorum" * each.needs_quorum,
            ", ".join(_words(each.use)),
            _word(each.repeat),
            _word(each.route),
        )
        for each in by_opcode
    )
    rows = store_replies.ROWS | {search_commands.SEARCH_KEYS.name: search_commands.FoundRow}
    return {
        "algorithms": _table(("Algorithm", "Keys", "Operations"), algorithms),
        "kinds": _table(
            ("Kind", "Name", "Public parts", "Secret parts", "Parameters", "Note", "Codes"),
            map(_kind, ALGORITHMS.values()),
        ),
        "rules": _table(("Command", "Who may send it", "Use of its key", "Repeated", "Route"), rules),
        "commands": _table(("Opcode", "Command", "Request", "Reply", "Meaning"), requests),
        "rows": _table(("Of", "Row"), ((f"`{name}`", _fields(replies.fields_of(row))) for name, row in rows.items())),
        "statuses": _table(("Code", "Status", "Exit status", "Message"), statuses),
        "codes": _table(("Of", "Codes"), codes),
        "constants": _table(("Name", "Value", "Meaning"), constants),
    }


def refreshed(page: str) -> str:
    tables = _tables()
    return _MARKED_TABLE.sub(lambda match: match[1] + tables[match[2]], page)


if __name__ == "__main__":
    for path in map(Path, sys.argv[1:]):
        path.write_text(refreshed(path.read_text()))
