import functools
import gzip
import hashlib
from pathlib import Path

import pytest

from tests.store.flash_file import KEYS, USERS, records_in
from tests.store.native_device import NativeDevice, blank_flash
from tests.store.people import PINS, ROLES

_real_scrypt = functools.cache(hashlib.scrypt)


@functools.cache
def _kept_salts():
    folder = Path(__file__).parent
    flashes = (records_in(gzip.decompress(path.read_bytes())) for path in folder.glob("format-*/*.gz"))
    salts = {records[it].content[44:60] for records in flashes for it in records.keys() & range(USERS, KEYS)}
    return salts | {path.read_bytes()[24:40] for path in folder.glob("format-*/backup*")}


@pytest.fixture(autouse=True)
def quick_stretching(monkeypatch):
    """The device never sees how a PIN was stretched, and these tests log in thousands of times."""

    def scrypt(pin, *, salt, n, r, p, dklen, **_):
        if salt in _kept_salts():
            return _real_scrypt(pin, salt=salt, n=n, r=r, p=p, maxmem=1 << 27, dklen=dklen)
        return hashlib.shake_128(salt + pin).digest(dklen)

    monkeypatch.setattr(hashlib, "scrypt", scrypt)


@pytest.fixture(autouse=True)
def no_waiting_for_a_replug(monkeypatch):
    """A device that has lost its power here never comes back by itself."""
    monkeypatch.setattr("monpro.link.line.MEND_SECONDS", 0)


@pytest.fixture
def blank(tmp_path):
    with NativeDevice(blank_flash(tmp_path / "flash")) as device:
        yield device


@pytest.fixture
def staffed(blank):
    """With every user of `ROLES`, and admin logged in."""
    blank.store.init(PINS["admin"], label="tests")
    blank.login("admin", PINS["admin"])
    for name, role in ROLES.items():
        if name != "admin":
            blank.store.add_user(name, PINS[name], role)
    return blank
