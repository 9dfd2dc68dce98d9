"""Overlapping requests, crowds, leaked slots, links that come back, and the UART's rates, on the whole SoC."""

import gc
import os
import random
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

import monpro
from monpro import slots
from monpro.algorithms.x25519 import X25519Public
from monpro.key_fields import type_to_generate
from monpro.link import line
from monpro.link.address import split_address
from monpro.link.connection import Connection
from monpro.sim.simulator import Simulator
from monpro.spec import commands, wire
from monpro.studies.bench.links import PinUart
from tests import openssl, raw
from tests.relays import damage_bytes, lossy_network, pseudo_terminal, tcp_relay
from tests.sim.probe import Probe

MESSAGES = [bytes([number]) for number in range(12)]
LEAVER = "import monpro, sys; device = monpro.open(*sys.argv[1:]); key = device.generate_key('x25519')"


def p256(which=0):
    return openssl.private_key("P-256", which)


def filler(number):
    return X25519Public(bytes([number + 1]) * 32)


@pytest.fixture
def connect(simulator, link_key_file):
    with ExitStack() as devices:
        yield lambda url=simulator.urls[1]: devices.enter_context(monpro.open(url, link_key_file))


def free_slots(device):
    return device.info()["free_key_slots"]


def die(device):
    """As if its process were killed."""
    device._client._forget_connection()


def test_sign_many_gives_what_sign_gives_and_counts_all_of_it(device, caplog):
    with device.load_key(p256()) as key:
        single = [key.sign(message, "sha384", raw=True) for message in MESSAGES]
        cycles = device.last_cycles
        with caplog.at_level("DEBUG", "monpro"):
            assert key.sign_many(iter(MESSAGES), "sha384", raw=True) == single
        batches = [record.args[-1] for record in caplog.records if record.args[0] == "sign_batch"]
        assert len(batches) == -(-len(MESSAGES) // wire.BATCH_INPUTS)
        assert 0.9 * len(MESSAGES) * cycles < device.last_cycles == sum(batches) < len(MESSAGES) * cycles
        assert key.sign_many([]) == []
        for wrong in (b"one message", [*MESSAGES, "text"]):
            with pytest.raises(monpro.InputError):
                key.sign_many(wrong)
        openssl.assert_verifies(p256(), key.sign(b"after"), b"after")


def test_overlapping_requests_cross_a_lossy_network(simulator, link_key_file):
    key, data = bytes(range(24)), random.Random(1).randbytes(40_000)
    with lossy_network(simulator.urls[1], seed=2, rate=0.01) as url, monpro.open(url, link_key_file) as device:
        for message, signature in zip(MESSAGES, device.load_key(p256()).sign_many(MESSAGES), strict=True):
            openssl.assert_verifies(p256(), signature, message)
        expected = openssl.run("enc", "-des-ede3-cbc", "-nopad", "-K", key.hex(), "-iv", "00" * 8, stdin=data)
        assert device.cipher("3des-cbc", key, bytes(8)).encrypt(data) == expected


def test_threads_have_their_requests_in_flight_together(device, monkeypatch):
    depths, submit = [], Connection.submit

    def watched(connection, request):
        depths.append(len(connection._flights))
        return submit(connection, request)

    monkeypatch.setattr(Connection, "submit", watched)
    with device.load_key(p256()) as key, ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda message: (key.sign(message), device.last_cycles), MESSAGES))
    for message, (signature, cycles) in zip(MESSAGES, results, strict=True):
        openssl.assert_verifies(p256(), signature, message)
        assert cycles == pytest.approx(results[0][1], rel=0.01)
    assert max(depths) == 3


@pytest.mark.parametrize("link", [0, 1], ids=["uart", "udp"])
def test_overlapping_requests_take_cycles_and_addresses_that_show_no_key(simulator, connect, link):
    device, probe, runs = connect(simulator.urls[link]), Probe(simulator), []
    for which in range(2):
        with device.load_key(p256(which)) as key:
            # A host that is late would change the schedule, which is public. So all are sent at once.
            with probe.addresses() as executed:
                os.kill(simulator.pid, signal.SIGSTOP)
                calls = [device._slots._start(key._slot, commands.SIGN, signing(which, index)) for index in range(3)]
                os.kill(simulator.pid, signal.SIGCONT)
                cycles = [device._client.finish(call).cycles for call in calls]
            runs.append((cycles, executed))
    assert runs[0][0] == runs[1][0]
    assert probe.first_difference(runs[0][1], runs[1][1]) is None


def signing(*seed):
    digest = random.Random(repr(seed)).randbytes(32)
    return raw.fields(commands.SIGN, row=raw.ROWS["ec"], hash=wire.Hash.SHA256, input=digest)


@pytest.mark.parametrize("link", [0, 1], ids=["uart", "udp"])
def test_overlapping_requests_leave_nothing(simulator, connect, link):
    device, draw, probe = connect(simulator.urls[link]), random.Random(link), Probe(simulator)
    plaintext = draw.randbytes(64)
    with device.cipher("3des-ecb", draw.randbytes(24)) as cipher:
        assert cipher.decrypt(cipher.encrypt(plaintext * 200)) == plaintext * 200
    assert probe.find(plaintext) == set()
    # The first is long enough for a heartbeat to read the others, and their replies are kept side by side.
    secret, modulus = draw.randbytes(64), b"\xff" * 64
    client, power = device._client, {"a": b"\3", "e": b"\xff" * 512, "n": modulus}
    calls = [client.start(commands.MODEXP, power)]
    calls += [client.start(commands.MODMUL, {"a": secret, "b": b"\1", "n": modulus}) for _ in range(4)]
    first, *others = map(client.finish, calls)
    assert first.cycles > wire.HEARTBEAT_CYCLES
    assert [reply.fields.result for reply in others] == [secret] * 4
    device.load_key(filler(1)).close()
    assert probe.find(secret) == set()


@pytest.mark.parametrize("count", [12, pytest.param(wire.CONNECTIONS - 1, marks=pytest.mark.full)])
def test_clients_that_come_at_once_are_all_served(connect, count, monkeypatch):
    monkeypatch.setenv("MONPRO_TIMEOUT", "10")
    with ThreadPoolExecutor(count) as pool:
        devices = list(pool.map(lambda _: connect(), range(count)))
        products = pool.map(lambda number: devices[number].modmul(number, 2, 9973), range(count))
        assert list(products) == list(range(0, 2 * count, 2))
    assert devices[0].info()["connections"] == count


def test_client_that_exits_or_is_dropped_without_closing_leaves_nothing(simulator, connect, link_key_file):
    subprocess.run([sys.executable, "-c", LEAVER, simulator.urls[1], link_key_file], check=True)
    monpro.open(simulator.urls[1], link_key_file).generate_key("x25519")
    info = connect().info()
    assert (info["connections"], info["free_key_slots"]) == (1, wire.KEY_SLOTS)


def test_load_waits_for_a_dead_clients_slots_but_a_live_one_keeps_its_own(connect, caplog, monkeypatch):
    alive, dead, waiting = connect(), connect(), connect()
    keys = [owner.generate_key("x25519") for owner in [alive] * (wire.KEY_SLOTS - 1) + [dead]]
    die(dead)
    started = time.monotonic()
    keys[-1] = waiting.generate_key("x25519")
    assert time.monotonic() - started < wire.LEASE_MS / 2000
    assert caplog.messages == ["other clients have the device's key slots; waiting for one"]
    monkeypatch.setattr(slots, "SLOT_WAIT_SECONDS", 0.3)
    with pytest.raises(monpro.DeviceError, match="some by other clients"):
        waiting.generate_key("x25519")
    assert len({key.public_key() for key in keys}) == wire.KEY_SLOTS


def test_dropped_key_frees_its_slot_also_while_its_client_is_idle(connect):
    device, watcher = connect(), connect()
    for _ in range(wire.KEY_SLOTS + 1):
        device.generate_key("x25519")
    gc.collect()
    deadline = time.monotonic() + 30
    while free_slots(watcher) != wire.KEY_SLOTS:
        assert time.monotonic() < deadline


@pytest.mark.parametrize("when", ["listen", "note_success"], ids=["before the reply", "after it"])
def test_interrupted_load_takes_no_slot_and_spares_the_other_keys(device, monkeypatch, when):
    def interrupt(*arguments):
        monkeypatch.undo()
        raise KeyboardInterrupt

    with device.load_key(p256()) as kept, device.load_key(filler(1)) as public:
        before = free_slots(device)
        monkeypatch.setattr(line.Line, when, interrupt)
        with pytest.raises(KeyboardInterrupt):
            device.load_key(p256(1))
        assert free_slots(device) == before
        assert (kept.public_key(), public.public_numbers()) == (openssl.public_key(p256()), filler(1))


def test_idle_public_keys_give_way_to_another_client_and_come_back(connect):
    idle, other = connect(), connect()
    public = [idle.load_key(filler(number)) for number in range(wire.KEY_SLOTS)]
    private = [other.generate_key("x25519") for _ in range(wire.KEY_SLOTS - 1)]
    assert [key.public_numbers() for key in public] == [filler(number) for number in range(wire.KEY_SLOTS)]
    assert len({key.public_key() for key in private}) == len(private)


def test_replugged_port_is_used_again_with_its_keys(tmp_path):
    name = tmp_path / "ttyUSB0"
    with Simulator() as simulator, ExitStack() as cable:
        name.symlink_to(cable.enter_context(pseudo_terminal(simulator.uart)))
        with monpro.open(name) as device:
            key = device.load_key(p256())
            cable.close()
            name.unlink()
            name.symlink_to(cable.enter_context(pseudo_terminal(simulator.uart)))
            openssl.assert_verifies(p256(), key.sign(b"again"), b"again")


def test_request_whose_reply_is_cut_off_with_its_link_runs_once(simulator):
    with tcp_relay(simulator.urls[0]) as relay, monpro.open(relay.url) as device:
        device.load_key(filler(1), name="once", volatile=True)
        relay.cut_at_next_answer()
        device.delete_key("once")
        assert (relay.cuts, device.keys()) == (1, [])


def test_restarted_server_is_used_again_and_a_named_key_only_if_it_is_the_same(monkeypatch):
    monkeypatch.setattr(line, "MEND_SECONDS", 0.2)
    with Simulator(uart_port=0) as first:
        device = monpro.open(url := first.urls[0])
        same, changed = (device.load_key(p256(), name=name, volatile=True) for name in ("same", "changed"))
        unnamed = device.load_key(p256())
    with device:
        with pytest.raises(monpro.DeviceError):
            device.info()
        with Simulator(uart_port=split_address(url)[1]):
            for which, name in ((1, "changed"), (0, "same")):
                device.load_key(p256(which), name=name, volatile=True)
            openssl.assert_verifies(p256(), same.sign(b"again"), b"again")
            for key in (changed, unnamed):
                with pytest.raises(monpro.InputError, match="no longer on the device"):
                    key.sign(b"again")


@pytest.mark.parametrize("link", [0, 1], ids=["uart", "udp"])
def test_after_a_reset_only_requests_without_an_effect_go_on_by_themselves(simulator, connect, link, monkeypatch):
    monkeypatch.setenv("MONPRO_TIMEOUT", "60" if link == 0 else "5")
    device, probe = connect(simulator.urls[link]), Probe(simulator)
    key = device.load_key(p256(), name="signer", volatile=True)
    probe.reset()
    connect().load_key(p256(), name="signer", volatile=True)
    for message, signature in zip(MESSAGES[:3], key.sign_many(MESSAGES[:3]), strict=True):
        openssl.assert_verifies(p256(), signature, message)
    if link == 0:
        probe.reset()
        assert device.modmul(3, 4, 7) == 5
        probe.reset()
        # Not `generate_key`, which first asks about the store, so that a request without an effect meets the reset.
        kind = type_to_generate("x25519")
        fields = {"name": b"never", "kind": kind.kind, "domain": kind.domain, "exported": False, "policy": 0}
        with pytest.raises(monpro.DeviceError, match="the connection has ended"):
            device._client.call(commands.GENERATE, **fields)
        assert device.keys() == []


class Port(PinUart):
    """On the SoC's pins. Its cable damages what comes back at the fast rate, with probability `damage` a byte."""

    def __init__(self, simulator, damage=0.0):
        super().__init__(simulator, 60)
        self.damage, self.rate, self._draw = damage, None, random.Random(1)
        self.shortest_retry = 0.5

    def set_baud_rate(self, rate):
        self.rate = rate
        super().set_baud_rate(rate)

    def _read(self, timeout):
        data = super()._read(timeout)
        return damage_bytes(self._draw, data, self.damage) if self.damage and self.rate != wire.BAUD_RATE else data

    def close(self):
        self._writer.close()


def attached(port):
    device = monpro.Device.__new__(monpro.Device)
    device._attach("pins", port)
    return device


class StammeringPort(Port):
    """Sends its first packet three times, as a host does while the device starts."""

    repeats = 3

    def send(self, packet):
        for _ in range(self.repeats):
            super().send(packet)
        self.repeats = 1


def test_late_answers_to_open_do_not_cost_the_fast_rate():
    with Simulator() as simulator, attached(port := StammeringPort(simulator)) as device:
        assert (device.modmul(3, 4, 7), port.rate) == (5, wire.FAST_BAUD_RATE)


def test_uart_agrees_the_fast_rate_and_falls_back():
    with Simulator() as simulator:
        with attached(port := Port(simulator)) as device:
            assert (device.modmul(3, 4, 7), port.rate) == (5, wire.FAST_BAUD_RATE)
            Probe(simulator).reset()
            assert (device.modmul(3, 4, 7), port.rate) == (5, wire.FAST_BAUD_RATE)
            port.damage = 0.2
            assert (device.modmul(3, 4, 7), port.rate) == (5, wire.BAUD_RATE)
        with attached(port := Port(simulator, damage=0.2)) as device:
            assert (device.modmul(3, 4, 7), port.rate) == (5, wire.BAUD_RATE)

        die(attached(port := Port(simulator)))
        older = Port(simulator)
        older.set_baud_rate(wire.BAUD_RATE)
        older.has_baud_rate = False
        with attached(older) as device:
            assert (port.rate, device.modmul(3, 4, 7)) == (wire.FAST_BAUD_RATE, 5)
