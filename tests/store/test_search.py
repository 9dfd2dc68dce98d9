"""The device's search against a plain reading of the whole store, and keys that wait on their host."""

import hashlib
import os

import pytest
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, rsa, x25519

from monpro.link.message import STATUS_CODES
from monpro.spec import commands, wire
from monpro.spec.parking_commands import PARK_KEY, UNPARK_KEY
from monpro.spec.search_commands import SEARCH_KEYS
from monpro.store import search
from monpro.store.search import Mirror, Query
from tests.pkcs11.rig import public_der
from tests.store.people import PINS

EVERYTHING = Query(with_certificates=True).of_everything


@pytest.fixture
def keys(staffed):
    """More keys than are read whole, of several shapes. The last is alice's."""
    made = {f"p256-{number}": ec.generate_private_key(ec.SECP256R1()) for number in range(36)}
    made |= {f"rsa-{e}": rsa.generate_private_key(e, 1024) for e in (3, 65537)}
    made |= {"x": x25519.X25519PrivateKey.generate(), "hers": ec.generate_private_key(ec.SECP384R1())}
    for name, key in made.items():
        if name == "hers":
            staffed.login("alice", PINS["alice"])
        staffed.load_key(key, name=name)
    staffed.login("admin", PINS["admin"])
    return made


@pytest.fixture
def requests(staffed, monkeypatch):
    sent, run = [], staffed._caller.run
    monkeypatch.setattr(staffed._caller, "run", lambda command, *rest: sent.append(command.name) or run(command, *rest))
    return sent


def names(device, mirror=None, **terms):
    return {record.listing.name for record in (mirror or Mirror()).find(device._caller, Query(**terms))}


def contents(device, mirror):
    found = mirror.find(device._caller, EVERYTHING)
    return {each.listing.name: (each.listing, each.row.attributes, each.row.certificates) for each in found}


def test_each_term_finds_its_keys_on_the_device(staffed, keys, requests, monkeypatch):
    staffed.store.add("bare", None)
    staffed.store.add("marked", None)
    staffed.store.set_attributes("marked", b"a mark")
    staffed.store.set_certificates("x", [b"\4\6issuer"])
    assert names(staffed, named=b"hers") == names(staffed, owner=b"alice", kinds=search.ALL_KINDS) == {"hers"}
    assert names(staffed, named=b"hers", owner=b"admin") == names(staffed, named=b"her") == set()
    assert names(staffed, kinds=1) == {"bare", "marked"}
    assert names(staffed, kinds=1, unless=b"mark") == {"bare"}
    assert names(staffed, in_certificates=b"issuer", with_certificates=True, in_attributes=b"mark") == {"x", "marked"}
    assert names(staffed, public=keys["x"].public_key().public_bytes_raw()) == {"x"}
    for name in ("p256-35", "rsa-3", "rsa-65537", "x", "hers"):
        monkeypatch.setattr(search, "_frames", {})
        for count in (2, 1):
            requests.clear()
            assert names(staffed, digest=hashlib.sha256(public_der(keys[name])).digest()[:20]) == {name}
            assert len(requests) == count


def test_a_term_is_found_wherever_it_lies_in_an_attachment(staffed, keys):
    wanted = os.urandom(wire.TERM_BYTES)
    for before in (0, 1, 191, 192, 193, 255, 256, 257, 9000):
        for term in (wanted, wanted[:5]):
            staffed.store.set_attributes("x", bytes(before) + term)
            assert names(staffed, in_attributes=term) == {"x"}
            assert names(staffed, in_attributes=term[1:] + b"\xff") == set()


def test_a_mirror_keeps_up_with_every_change_in_one_request(staffed, keys, requests):
    mirror, store = Mirror(), staffed.store
    contents(staffed, mirror)
    for change in (
        lambda: staffed.generate_key("P-256", name="new"),
        lambda: store.set_attributes("new", b"attributes"),
        lambda: store.set_certificates("new", [b"\4\1a"]),
        lambda: store.set_certificates("new", []),
        lambda: store.rename("new", "renamed"),
        lambda: store.set_policy("renamed", allow=["sign"], owner="bob"),
        lambda: staffed.delete_key("p256-0"),
        lambda: staffed.generate_key("P-256", name="brief", volatile=True),
        lambda: staffed.delete_key("brief"),
    ):
        change()
        requests.clear()
        seen = contents(staffed, mirror)
        assert requests == ["search_keys"]
        assert seen == contents(staffed, Mirror())
        assert sorted((entry for entry, *_ in seen.values()), key=lambda entry: entry.name) == store.entries()


def test_a_mirror_starts_again_when_the_device_cannot_tell_the_changes(staffed, keys):
    mirror = Mirror()
    assert names(staffed, mirror, in_attributes=b"mark") == set()
    staffed.store.set_attributes("x", b"mark")
    for _ in range(wire.JOURNAL_CHANGES):
        staffed.store.set_attributes("rsa-3", b"other")
    assert names(staffed, mirror, in_attributes=b"mark") == {"x"}
    earlier = staffed.flash.read_bytes()
    staffed.delete_key("x")
    assert names(staffed, mirror, in_attributes=b"mark") == set()
    staffed.flash.write_bytes(earlier)
    staffed.power_cycle()
    assert names(staffed, mirror, in_attributes=b"mark") == {"x"}


def test_large_attachments_come_whole_and_a_damaged_one_hides_no_other(staffed, keys):
    attributes, chain = os.urandom(wire.ATTACHMENT_BYTES), b"\4\x82\x1f\x40" + os.urandom(8000)
    staffed.store.set_attributes("p256-0", attributes)
    staffed.store.set_certificates("p256-1", [chain])
    staffed.store.set_attributes("x", spoilt := os.urandom(40))
    staffed.flash.write_bytes(staffed.flash.read_bytes().replace(spoilt, bytes(40)))
    staffed.power_cycle()
    found = {each.listing.name: each for each in Mirror().find(staffed._caller, EVERYTHING)}
    assert (found["p256-0"].row.attributes, found["p256-1"].row.certificates) == (attributes, chain)
    assert {name for name, each in found.items() if each.damaged} == {"x"}


def test_malformed_frames_and_cursors_find_nothing(staffed, keys):
    empty = {field.name: b"" if field.limit else 0 for field in SEARCH_KEYS.request}
    for values in ({"cursor": 1 << 31}, *({"digest": b"x" * 64, "frames": b"\xff" * size} for size in (3, 8, 4096))):
        assert staffed._call(SEARCH_KEYS, **empty | values).cursor == 0


def test_a_parked_key_opens_only_whole_for_its_connection_and_until_a_wipe(staffed):
    key = ec.generate_private_key(ec.SECP256R1())

    def park():
        with staffed.load_key(key) as loaded:
            return staffed._call(PARK_KEY, second=loaded._handle()).parked

    def status(parked):
        return staffed._client.run(UNPARK_KEY, {"parked": parked}).status

    parked, stale = park(), STATUS_CODES["stale_handle"]
    assert key.private_numbers().private_value.to_bytes(32) not in parked
    assert {status(parked[:at] + bytes([parked[at] ^ 1]) + parked[at + 1 :]) for at in range(len(parked))} == {stale}
    with staffed._client.operation():
        slot = staffed._slots.describe(staffed._call(UNPARK_KEY, parked=parked), b"")
    key.public_key().verify(
        type(staffed.load_key(key))(staffed._slots, slot).sign(b"x"), b"x", ec.ECDSA(hashes.SHA256())
    )
    staffed._client.disconnect()
    assert status(parked) == stale
    parked = park()
    staffed._call(commands.WIPE)
    park()
    assert status(parked) == stale


def test_a_key_with_a_name_is_never_parked(staffed):
    for volatile in (False, True):
        handle = staffed.generate_key("P-256", name=f"is-{volatile}", volatile=volatile)._handle()
        reply = staffed._client.run(PARK_KEY, {"second": handle}, None, staffed._caller._login)
        assert reply.status == STATUS_CODES["stale_handle"]
