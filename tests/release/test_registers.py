"""A driver that was written against the released register maps still finds every register and field."""

import re
import subprocess
from pathlib import Path

import pytest

pytestmark = pytest.mark.full

RELEASE = "9f1aa04"
ROOT = Path(__file__).parents[2]
PAGE = "docs/registers.md"


def places(page):
    """Each peripheral's addresses, and each register's and field's offset and bits."""
    found = set(re.findall(r"^\| \[(\w+)\]\S+ \| (\S+) \| (\S*) \|", page, re.MULTILINE))
    for section in page.split("\n## "):
        peripheral, register = section.partition("\n")[0], None
        for offset, name, bits in re.findall(r"^\| (\S*) \| `([\w.]+)` \| ([\d:]+) \|", section, re.MULTILINE):
            register = offset or register
            found.add((peripheral, register, name, bits))
    return found


def test_released_registers_stay_where_they_were():
    released = places(subprocess.check_output(["git", "show", f"{RELEASE}:{PAGE}"], cwd=ROOT, text=True))
    assert {("prime", "`0x38`", "layout", "27:0"), ("prime", "`0xf0003800`", "`0xa0000000`")} <= released
    assert released - places((ROOT / PAGE).read_text()) == set()
