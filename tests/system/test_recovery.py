"""Bad lines, dead hosts and a disturbed device give no wrong result and no hang, and leave a working device."""

import logging
import random
import socket
import subprocess
import sys

import pytest

import monpro
from monpro.gateware.engine.isa import Control, Instruction
from monpro.gateware.prime.geometry import PAIR_LANES
from monpro.gateware.prime.programs import assemble
from monpro.link.address import split_address
from monpro.link.frames import frame
from monpro.link.packet import Packet
from monpro.sim.simulator import Simulator
from monpro.spec import commands, protocol, wire
from monpro.spec.wire import Packet as Kind
from tests import openssl
from tests.firmware.link.native_link import OFFER
from tests.relays import damage_bytes, pseudo_terminal
from tests.sim.probe import Probe
from tests.system.workload import Workload

MESSAGE = b"a message"
SEARCHER = """
import monpro, sys
device = monpro.open(*sys.argv[1:])
key = device.generate_key("x25519")
device.generate_key("rsa-1024", name="unfinished", volatile=True, progress=lambda count: print(flush=True))
"""


def p256():
    return openssl.private_key("P-256")


def assert_empty_and_working(device):
    assert device.info()["free_key_slots"] == wire.KEY_SLOTS
    with device.load_key(p256()) as key:
        openssl.assert_verifies(p256(), key.sign(MESSAGE), MESSAGE)


@pytest.fixture
def served(simulator):
    with monpro.open(simulator.urls[0]) as device:
        yield device


@pytest.mark.parametrize("steps", [0, pytest.param(60, marks=pytest.mark.full)])
def test_noisy_serial_port_gives_right_answers(profile, steps):
    draw = random.Random(steps)
    with (
        Simulator(profile) as simulator,
        pseudo_terminal(simulator.uart, lambda data: damage_bytes(draw, data, 1 / 1000)) as port,
        monpro.open(port) as device,
    ):
        workload = Workload(device, steps)
        workload.rsa()
        workload.run(10 + steps, heavy_share=steps / 300)


def test_host_that_dies_in_mid_request_holds_nothing_up(simulator):
    fragment = Packet(Kind.REQUEST, 1, 1, total=3000, data=bytes(1000))
    with socket.create_connection(split_address(simulator.urls[0])) as dying:
        dying.sendall(
            frame(Packet(Kind.OPEN, 1, data=OFFER).encode()) + frame(fragment.encode()) + frame(bytes(900))[:500]
        )
        assert dying.recv(1)
    with monpro.open(simulator.urls[0]) as device:
        assert_empty_and_working(device)


@pytest.mark.parametrize("link", [0, pytest.param(1, marks=pytest.mark.full)], ids=["uart", "udp"])
def test_key_search_stops_when_its_host_is_killed(simulator, link_key_file, link):
    command = [sys.executable, "-c", SEARCHER, simulator.urls[link], link_key_file]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as searcher:
        assert searcher.stdout.readline() == b"\n"
        searcher.kill()
    with monpro.open(simulator.urls[0]) as device:
        assert device.keys() == []
        # A network host's own key stays for the rest of its lease.
        assert device.info()["free_key_slots"] >= wire.KEY_SLOTS - link


@pytest.mark.parametrize(
    ("disturb", "message"),
    [
        (lambda when: when.reset(), "the connection has ended"),
        (lambda when: when.trap_cpu(), "reset itself after a trap"),
    ],
    ids=["reset", "trap"],
)
def test_reset_in_mid_call_is_an_error_and_old_keys_reach_no_new_ones(simulator, served, disturb, message):
    old = served.load_key(p256())
    disturb(Probe(simulator).at(cycle=20_000))
    with pytest.raises(monpro.DeviceError, match=message):
        old.sign(MESSAGE)
    assert served.info()["free_key_slots"] == wire.KEY_SLOTS
    new = served.load_key(openssl.private_key("P-256", 1))
    assert new._slot.handle == old._slot.handle
    with pytest.raises(monpro.InputError, match="no longer on the device"):
        old.sign(MESSAGE)
    old.close()
    openssl.assert_verifies(openssl.private_key("P-256", 1), new.sign(MESSAGE), MESSAGE)


def with_parity(word):
    return word | word.bit_count() % 2 << 32


def test_hung_engine_is_an_error_and_then_works_with_the_same_key(simulator, profile, served):
    key, peer, probe = served.load_key(p256()), openssl.private_key("P-256", 1), Probe(simulator)
    program = assemble(profile.has_ed25519, pairs=profile.lanes >= PAIR_LANES)
    code = [with_parity(word) for word in program.encode()]
    (microcode,) = (name for name in probe.memories if "microcode" in name and probe.words(name) == code)
    call = program.c_constants()["RUN_POINT_MULTIPLY"]
    start = next(address for address in range(len(code)) if Instruction.jump(Control.CALL, address).encode() == call)

    def toggle_endless_loop():
        for bit in range(33):
            if (code[start] ^ with_parity(Instruction.jump(Control.JUMP, start).encode())) >> bit & 1:
                probe.flip(microcode, start, bit)

    toggle_endless_loop()
    with pytest.raises(monpro.DeviceError, match="an engine did not finish"):
        key.exchange(openssl.public_key(peer))
    toggle_endless_loop()
    assert key.exchange(openssl.public_key(peer)) == openssl.derive(p256(), peer)


def damage_name(probe, when, variable):
    """No operation reads a key's name, so only the checksum can notice."""
    when.flip_variable(variable, 8 * 40)
    for tags in (name for name in probe.memories if "dataCache" in name and "tags" in name):
        when.fill(tags, 0)


def test_damaged_key_is_erased_and_gives_no_result(simulator, served):
    key, probe = served.load_key(p256()), Probe(simulator)
    damage_name(probe, probe, "key_store")
    with pytest.raises(monpro.DeviceError, match="damaged"):
        key.sign(MESSAGE)
    assert_empty_and_working(served)


def test_damage_to_a_requests_copy_gives_no_result_and_spares_the_key(simulator, served):
    key, probe = served.load_key(p256()), Probe(simulator)
    damage_name(probe, probe.at(30_000), "key_in_use")
    with pytest.raises(monpro.DeviceError, match="fault"):
        key.sign(MESSAGE)
    openssl.assert_verifies(p256(), key.sign(MESSAGE), MESSAGE)


@pytest.mark.parametrize("rounds", [80, pytest.param(1500, marks=pytest.mark.full)])
def test_nonsense_in_well_formed_requests_never_resets_the_device(served, rounds):
    draw = random.Random(rounds)
    keys = [
        served.load_key(openssl.private_key(kind), name=kind, volatile=True) for kind in ("P-192", "x25519", "rsa-1024")
    ]
    chosen = [command for command in protocol.COMMANDS if command not in (commands.WIPE, commands.GENERATE)]

    def nonsense(field):
        if field.name == "handle":
            return draw.choice(keys)._slot.handle
        if field.name in ("parameters", "parts") and draw.randrange(4):
            return b"".join(draw.randrange(5).to_bytes(4, "little") for _ in range(draw.choice((0, 1, 1, 2, 5, 5))))
        if field.limit is None:
            return draw.choice((draw.randrange(5), draw.randrange(5), draw.randrange(25), 0xFFFFFFFF))
        size = min(field.limit, draw.choice((0, 0, 1, 20, 32, 32, 49)))
        return draw.choice((bytes(size), b"\xff" * size, draw.randbytes(size)))

    statuses = set()
    for _ in range(rounds):
        command = draw.choice(chosen)
        statuses.add(served._client.run(command, {field.name: nonsense(field) for field in command.request}).status)
    assert len(statuses) > 6
    assert keys[0].public_key() == openssl.public_key(openssl.private_key("P-192"))


@pytest.mark.full
def test_ten_thousand_requests_leave_the_device_as_it_began(simulator, served, caplog):
    def state():
        with served.load_key(p256()) as key:
            signed = key.sign(MESSAGE), served.last_cycles
        table = Probe(simulator).variable("key_store")
        return (
            signed,
            served.info() | {"uptime_cycles": None},
            served.keys(),
            table,
        )

    before, workload = state(), Workload(served, 1)
    with caplog.at_level(logging.DEBUG, "monpro"):
        while len(caplog.records) < 10_000:
            workload.run(50, heavy_share=0.02)
    assert state() == before
