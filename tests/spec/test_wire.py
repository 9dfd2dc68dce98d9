from pathlib import Path

import pytest

from monpro.spec import protocol, wire
from monpro.spec.algorithms import ALGORITHMS
from monpro.toolchain import wire_doc


@pytest.mark.parametrize(
    ("file", "names"),
    [
        ("wire.md", [row.name for row in (*protocol.COMMANDS, *wire.STATUSES, *wire.LIMITS)]),
        ("library.md", [name for row in ALGORITHMS.values() for name in row.key_names if row.public]),
    ],
)
def test_manual_is_current(file, names):
    page = (Path(__file__).parents[2] / "docs" / file).read_text()
    assert page == wire_doc.refreshed(page), "run `make docs`"
    assert all(f"`{name}`" in page for name in names)


@pytest.mark.parametrize(("rows", "code"), [(protocol.COMMANDS, "opcode"), (wire.STATUSES, "code")])
def test_names_and_codes_are_unique(rows, code):
    assert len({row.name for row in rows}) == len({getattr(row, code) for row in rows}) == len(rows)


def test_longest_reply_fits_the_devices_buffer():
    for command in protocol.COMMANDS:
        assert 12 + sum(4 + (field.limit or 0) for field in command.reply) <= wire.MESSAGE_BYTES, command.name
