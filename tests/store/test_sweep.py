"""Every programmed bit of a small store is flipped in turn, and every page is lost in turn."""

import functools
import hashlib
import random
import struct
from collections import defaultdict
from ipaddress import IPv4Address

import pytest

import monpro
from monpro.spec.store import Event, StoreState
from tests import openssl
from tests.store import flash_file as layout
from tests.store.native_device import run_inside
from tests.store.opening import Holder, derive
from tests.store.people import PINS, as_user

BLANK = b"\xff" * 4


class Swept:
    def __init__(self, flash):
        self._path, self.flash = flash, flash.read_bytes()
        self.records = layout.records_in(self.flash)
        self.digests = {number: hashlib.sha256(it.content).hexdigest()[:16] for number, it in self.records.items()}
        charter = self.records[layout.CHARTER].content
        secrets = Holder().knows_pin(self.flash, "alice", PINS["alice"]).reads_flash(self.flash).secrets
        (self._log_key,) = (it for it in secrets if derive(it, charter[:-32]) == charter[-32:])
        (self.sound,) = self.after([(0, b"\xff")])
        assert self.sound["record"] == self.digests
        assert len(self.sound["entry"]) > 8

    def after(self, damages):
        self._path.write_bytes(self.flash)
        given = b"".join(struct.pack("<II", address, len(data)) + data for address, data in damages)
        lines = run_inside(self._path, self._log_key + given, sweep=len(self.flash)).splitlines()
        return list(map(report_in, lines))


@functools.cache
def report_in(line):
    report = defaultdict(dict)
    for kind, number, value in (word.split(":") for word in line.split()):
        report[kind][int(number)] = value
    return report


@pytest.fixture
def swept(blank):
    """It has every kind of record, a dead one, a wrong PIN, and entries with a detail and with a count."""
    blank.store.init(PINS["admin"])
    store = as_user(blank, "admin").store
    store.add_user("alice", PINS["alice"])
    store.configure(ip=IPv4Address("10.0.0.7"), link_key=bytes(range(32)))
    blank.generate_key("x25519", name="admins")
    key = as_user(blank, "alice").load_key(openssl.private_key("P-256"), name="hers")
    key.set_certificate(openssl.certificate(openssl.private_key("P-256")))
    store.set_attributes("hers", b"an odd size")
    key.sign_many([b"one", b"two"])
    blank.wipe()
    with pytest.raises(monpro.InputError):
        blank.login("alice", b"not the PIN")
    blank.close()
    return Swept(blank.flash)


def assert_ready_and_repaired_for_good(report, where):
    assert (report["state"][0], report["settings"][0]) == (str(StoreState.READY.value), "1"), where
    assert report["repairs"][1] == "0", where


def later_actions(report, sound):
    return [Event(int(entry.split("/")[0])) for at, entry in report["entry"].items() if at > max(sound["entry"])]


@pytest.mark.parametrize("stride", [149, pytest.param(1, marks=pytest.mark.full)])
def test_one_flipped_bit_loses_nothing(swept, stride):
    flash, sound = swept.flash, swept.sound
    words = [at for at in range(layout.START, len(flash), 4) if flash[at : at + 4] != BLANK]
    bits = [(word + bit // 8, 1 << bit % 8) for word in words for bit in range(32)][::stride]
    in_records = {
        at for it in swept.records.values() for at in range(it.address + 48, it.address + 48 + len(it.content))
    }
    print(f"{len(bits):,} bits")
    for (at, bit), report in zip(bits, swept.after((at, bytes([flash[at] ^ bit])) for at, bit in bits), strict=True):
        where = f"bit {bit:#x} at {at:#x}"
        assert_ready_and_repaired_for_good(report, where)
        assert (report["record"], report["failures"], report["losses"][0]) == (swept.digests, sound["failures"], "0"), (
            where
        )
        assert report["entry"].items() >= sound["entry"].items(), where
        assert later_actions(report, sound) == [Event.REPAIR] * int(report["repairs"][0]), where
        assert report["repairs"][0] == "1" or at not in in_records, where


@pytest.mark.parametrize("fill", [bytes(256), BLANK * 64, random.Random(1).randbytes(256)], ids=["0", "1", "noise"])
def test_one_lost_page_loses_at_most_the_key_or_attachment_on_it(swept, fill):
    flash, sound = swept.flash, swept.sound
    pages = range(layout.START, len(flash), layout.PAGE)
    used = [page for page in pages if flash[page : page + layout.PAGE].strip(b"\xff")]
    # Of the blank ones, those beside a page in use and at the ends of blocks.
    pages = sorted({*used, *(page + layout.PAGE for page in used), *pages[::256], *pages[1::256], *pages[255::256]})
    for page, report in zip(pages, swept.after((page, fill) for page in pages), strict=True):
        where = f"page {page:#x}"
        assert_ready_and_repaired_for_good(report, where)
        lost = {it for it, digest in swept.digests.items() if report["record"].get(it) != digest}
        on_it = {
            it for it in range(layout.KEYS, layout.CHARTER) if it in swept.records and page in swept.records[it].pages
        }
        beside_it = {it + step for it in on_it if it < layout.CERTIFICATES for step in (1024, 2048)}
        counts = {layout.TALLIES, layout.TWINS + layout.TALLIES} if report["losses"][0] != "0" else set()
        assert lost <= on_it | beside_it | counts, where
        assert bool(lost) == (report["losses"][0] == "1" or "" in report["record"].values()), f"{where} is told"
        assert all(int(count) < 3 for count in report["failures"].values()), where
        missing = sound["entry"].keys() - {
            at for at, it in report["entry"].items() if it[:8] == sound["entry"].get(at, "")[:8]
        }
        assert len(missing) <= (2 if page >= layout.LOG_START else 0), where
