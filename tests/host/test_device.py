"""The library's contract: slots, handles, names, threads and arguments."""

import io
import logging
import os
import random
from concurrent.futures import ThreadPoolExecutor

import pytest

import monpro
from monpro.algorithms.x25519 import X25519Public
from monpro.link.message import encode_strings
from monpro.spec import commands
from monpro.spec.store import Policy
from monpro.spec.wire import KEY_SLOTS
from tests import openssl, raw
from tests.system.workload import Workload

MESSAGE = b"a message"


def p256(which=0):
    return openssl.private_key("P-256", which)


def filler(number):
    return X25519Public(bytes([number]) * 32)


@pytest.fixture
def own_device():
    with monpro.open("sim") as opened:
        yield opened


def test_info_counts_the_slots(own_device):
    with own_device.load_key(p256()):
        assert own_device.info()["free_key_slots"] == KEY_SLOTS - 1
    info = own_device.info()
    assert (info["free_key_slots"], info["key_slots"], info["connections"]) == (KEY_SLOTS, KEY_SLOTS, 1)


def test_uptime_grows_by_at_least_a_requests_cycles(device):
    before = device.info()["uptime_cycles"]
    device.modexp(3, 2**255, 2**256 - 1)
    cycles = device.last_cycles
    assert device.info()["uptime_cycles"] - before > cycles > 0


def test_closed_key_is_an_error_and_closes_again(device):
    key = device.load_key(p256())
    key.close()
    key.close()
    with pytest.raises(monpro.InputError, match="no longer on the device"):
        key.sign(MESSAGE)


def test_device_refuses_a_stale_handle_whose_slot_has_a_new_key(own_device):
    with own_device.load_key(filler(1)) as old:
        stale = old._slot.handle
    key = own_device.load_key(filler(2))
    new = key._slot.handle
    assert new % KEY_SLOTS == stale % KEY_SLOTS
    for command in (commands.PUBLIC_KEY, commands.CLOSE_KEY):
        with pytest.raises(monpro.InputError, match="no longer on the device"):
            own_device._call(command, handle=stale)
    assert own_device._call(commands.PUBLIC_KEY, handle=new).parts == encode_strings([filler(2).u])


def test_full_table_is_an_error_and_every_slot_signs_in_equal_cycles(own_device):
    keys, loading, signing = [], set(), set()
    for which in range(KEY_SLOTS):
        keys.append(own_device.load_key(p256(which)))
        loading.add(own_device.last_cycles)
    with pytest.raises(monpro.DeviceError, match="all 8 key slots are in use"):
        own_device.load_key(p256())
    for which, key in enumerate(keys):
        openssl.assert_verifies(p256(which), key.sign(MESSAGE), MESSAGE)
        signing.add(own_device.last_cycles)
    assert len(loading) == len(signing) == 1
    keys[3].close()
    own_device.load_key(p256())


def test_heartbeats_do_not_change_the_cycle_count(own_device):
    key, counts = own_device.load_key(openssl.private_key("rsa-2048")), set()
    for number in range(4):
        key.sign(bytes([number]))
        counts.add(own_device.last_cycles)
    assert len(counts) == 1


def test_public_keys_give_way_and_come_back(own_device):
    verifier = own_device.load_key(openssl.public_key(p256()))
    others = [own_device.load_key(filler(number)) for number in range(2 * KEY_SLOTS)]
    for number in range(KEY_SLOTS - 1):
        own_device.load_key(filler(number), name=f"kept-{number}", volatile=True)
    verifier.verify(openssl.sign(p256(), MESSAGE), MESSAGE)
    assert [key.public_numbers() for key in others] == [filler(number) for number in range(2 * KEY_SLOTS)]


def test_refused_key_takes_no_slot(own_device):
    with pytest.raises(monpro.InputError):
        own_device.load_key(X25519Public(b"short"))
    assert own_device.info()["free_key_slots"] == KEY_SLOTS


def test_named_key_outlasts_its_connection_until_it_is_deleted(device_url):
    with monpro.open(device_url) as first:
        _unnamed = first.load_key(p256(1))
        first.load_key(p256(), name="signer.1", volatile=True).close()
        with pytest.raises(monpro.InputError, match="already has a key of that name"):
            first.load_key(p256(1), name="signer.1", volatile=True)
    with monpro.open(device_url) as second:
        key = second.key("signer.1")
        assert "signer.1" in [each.name for each in list(second.keys())]
        assert (key.algorithm, key.is_private) == ("P-256", True)
        assert second.info()["free_key_slots"] == KEY_SLOTS - len(second.keys())
        openssl.assert_verifies(p256(), key.sign(MESSAGE), MESSAGE)
        second.delete_key("signer.1")
        with pytest.raises(monpro.InputError, match="no longer on the device"):
            key.sign(MESSAGE)
        with pytest.raises(monpro.InputError, match="no key of that name"):
            second.key("signer.1")


def test_named_pss_key_stays_one(own_device):
    private = openssl.private_key("rsa-pss-1024")
    own_device.load_key(private, name="pss", volatile=True)
    key = own_device.key("pss")
    assert key.public_key() == openssl.public_key(private)
    openssl.assert_verifies(private, key.sign(MESSAGE), MESSAGE)


def test_device_never_exports_a_named_key(own_device):
    with pytest.raises(monpro.DeviceError, match="could not parse"):
        own_device._call(commands.GENERATE, name=b"kept", kind=2, domain=3, exported=1, policy=Policy.VOLATILE)
    made = own_device._call(commands.GENERATE, name=b"kept", kind=2, domain=3, exported=0, policy=Policy.VOLATILE)
    assert made.secret_parts == b""


def test_wipe_ends_every_key_and_the_device_goes_on(own_device):
    keys = [
        own_device.load_key(p256()),
        own_device.load_key(filler(1)),
        own_device.load_key(filler(2), name="n", volatile=True),
    ]
    own_device.wipe()
    for key in keys:
        with pytest.raises(monpro.InputError, match="no longer on the device"):
            key.public_key()
    assert (own_device.keys(), own_device.info()["free_key_slots"]) == ([], KEY_SLOTS)


def test_file_signs_like_its_bytes(device):
    data = random.Random(1).randbytes(3_000_000)
    with device.load_key(p256()) as key:
        signature = key.sign(io.BytesIO(data))
    openssl.assert_verifies(p256(), signature, data)


def test_last_cycles_sums_a_call_and_survives_closing(device):
    with device.load_key(p256()) as key:
        key.exchange(openssl.public_key(p256(1)))
        one_request = device.last_cycles
        key.exchange(p256(1))
        with_loading_the_peer = device.last_cycles
    assert device.last_cycles == with_loading_the_peer > one_request > 0


def test_threads_share_a_device(own_device):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda seed: Workload(own_device, seed).run(8, heavy_share=0), range(4)))
    assert own_device.info()["free_key_slots"] == KEY_SLOTS


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_child_of_a_fork_gets_an_error_and_harms_nothing(own_device):
    key = own_device.load_key(filler(1))
    if (child := os.fork()) == 0:
        try:
            key.public_key()
        except monpro.DeviceError as error:
            key.close()
            own_device.close()
            os._exit(0 if "fork" in str(error) else 1)
        finally:
            os._exit(2)
    assert os.waitpid(child, 0)[1] == 0
    assert key.public_numbers() == filler(1)


def test_closed_device_is_an_error(own_device):
    key = own_device.load_key(filler(1))
    own_device.close()
    key.close()
    with pytest.raises(monpro.DeviceError, match="closed"):
        own_device.info()


def test_log_shows_requests_without_their_fields(device, caplog):
    with caplog.at_level(logging.DEBUG, "monpro"):
        device.modmul(0x1234567, 1, 0x7654321)
    assert caplog.messages == [f"modmul: 28 bytes out, 20 back, status 0x0, {device.last_cycles} cycles"]


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda device, key: key.sign("text"), "must be bytes"),
        (lambda device, key: key.sign(io.StringIO("text")), "must be bytes"),
        (lambda device, key: key.sign(b"", "md5"), "unsupported hash"),
        (lambda device, key: key.sign(b"", pss=True), "PSS is for RSA"),
        (lambda device, key: key.sign_digest(bytes(20)), "has 32 bytes, not 20"),
        (lambda device, key: key.encrypt(b""), "needs an RSA or AES key"),
        (lambda device, key: key.exchange(filler(9)), "is x25519, but this key is P-256"),
        (lambda device, key: device.modmul(1.0, 1, 3), "must be an integer"),
        (lambda device, key: device.key("two words"), "a key's name is"),
        (
            lambda device, key: raw.call(device, commands.LOAD_KEY, name=b"a b", kind=3),
            "name",
        ),
        (lambda device, key: device.generate_key("rsa-512"), "from 1024 to 4096"),
        (lambda device, key: device.generate_key("ed448"), "unsupported algorithm"),
    ],
)
def test_misuse_is_a_value_error_that_says_why(device, misuse, message):
    with device.load_key(p256()) as key, pytest.raises(ValueError, match=message) as raised:
        misuse(device, key)
    assert isinstance(raised.value, monpro.Error)


def test_keys_leaves_out_one_that_another_client_deletes_meanwhile(simulator, link_key_file, monkeypatch):
    with monpro.open(simulator.urls[0]) as device, monpro.open(simulator.urls[1], link_key_file) as other:
        for number, name in enumerate("abc", start=1):
            other.load_key(filler(number), name=name, volatile=True)
        run = device._client.run

        def run_and_lose_a_key(command, *arguments):
            response = run(command, *arguments)
            if command is commands.LIST_KEYS:
                other.delete_key("b")
            return response

        monkeypatch.setattr(device._client, "run", run_and_lose_a_key)
        listed = device.keys()
        assert [key.name for key in listed] == ["a", "c"]
