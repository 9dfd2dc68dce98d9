"""A driver that was written against the released register maps still finds every register and field."""

import re
import subprocess
from itertools import zip_longest
from pathlib import Path

import pytest

pytestmark = pytest.mark.full

RELEASE = "9f1aa04"
ROOT = Path(__file__).parents[2]
PAGE = "docs/registers.md"


def places(page):
    """Each peripheral's addresses, and each register's and field's offset and bits. A register may gain fields."""
    found = set(re.findall(r"^\| \[(\w+)\]\S+ \| (\S+) \| (\S*) \|", page, re.MULTILINE))
    for section in page.split("\n## "):
        peripheral, register = section.partition("\n")[0], None
        rows = re.findall(r"^\| (\S*) \| `([\w.]+)` \| ([\d:]+) \|", section, re.MULTILINE)
        for (offset, name, bits), following in zip_longest(rows, rows[1:]):
            has_fields = offset and following and not following[0]
            register = offset or register
            found.add((peripheral, register, name, None if has_fields else bits))
    return found


def test_released_registers_stay_where_they_were():
    released = places(subprocess.check_output(["git", "show", f"{RELEASE}:{PAGE}"], cwd=ROOT, text=True))
    assert {
        ("prime", "`0x38`", "layout", None),
        ("prime", "`0x04`", ".busy", "0"),
        ("prime", "`0xf0003800`", "`0xa0000000`"),
    } <= released
    assert released - places((ROOT / PAGE).read_text()) == set()
