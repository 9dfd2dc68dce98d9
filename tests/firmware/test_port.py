"""port.h on the simulated SoC."""

import itertools
import random
import time

import pytest

from monpro.errors import DeviceError, InputError
from monpro.sim.build import build
from monpro.soc.config import REFERENCE
from monpro.soc.soc import RAM_ORIGIN, ROM_ORIGIN
from monpro.spec.wire import HEARTBEAT_CYCLES
from tests.firmware import exerciser
from tests.sim.probe import Probe

SIZES = [0, 1, 3, 4, 7, 8, 9, 15, 16, 17, 37]
PATTERN = random.Random(1).randbytes(112)


@pytest.fixture(scope="module")
def port():
    with exerciser.started() as started:
        yield started


def after(port, *command):
    port.write(PATTERN)
    assert port.call(*command) == command[1]
    return port.read(len(PATTERN))


def test_memcpy_at_every_alignment(port):
    for to, source, size in itertools.product(range(4), range(64, 68), SIZES):
        expected = PATTERN[:to] + PATTERN[source : source + size] + PATTERN[to + size :]
        assert after(port, "c", to, source, size) == expected


def test_memmove_with_overlap_either_way(port):
    for to, source, size in itertools.product((8, 9), range(3, 15), (7, 37)):
        expected = PATTERN[:to] + PATTERN[source : source + size] + PATTERN[to + size :]
        assert after(port, "m", to, source, size) == expected


def test_memset_at_every_alignment(port):
    for to, size in itertools.product(range(4), SIZES):
        assert after(port, "s", to, 0x1A5, size) == PATTERN[:to] + b"\xa5" * size + PATTERN[to + size :]


def test_memcmp_orders_unsigned_bytes(port):
    port.write(b"ab\x01ab\xff")
    assert port.call("=", 0, 3, 2) == 0
    assert port.call("=", 0, 3, 3) >= 1 << 31
    assert 0 < port.call("=", 3, 0, 3) < 1 << 31


def test_uart_loses_nothing_that_outgrows_its_buffers(port):
    data = random.Random(2).randbytes(8192)
    port.write(data)
    assert port.read(len(data)) == data


def test_uart_buffers_a_full_load_while_the_cpu_computes(port):
    data = random.Random(3).randbytes(port.constant("UART_RECEIVE_SIZE") - 64)
    port.send("k", 2000)
    port.send("L", port.constant("UART_REGISTERS") + port.constant("UART_RXLEVEL_OFFSET"))
    port.send("w", len(data), data=data)
    _, waiting, _ = port.answer(), port.answer(), port.answer()
    assert waiting == 16 + len(data)
    assert port.read(len(data)) == data


def test_store_to_a_register_takes_one_cycle_and_a_load_five(port):
    register = port.constant("SYSTEM_REGISTERS") + port.constant("SYSTEM_BUSY_OFFSET")
    nothing, loads, stores = (port.call("a", register, kind) for kind in range(3))
    assert (round((loads - nothing) / 64), round((stores - nothing) / 64)) == (5, 1)


def test_equal_work_takes_equal_cycles_whatever_went_before(port):
    first = port.call("k", 100)
    port.write(bytes(5000))
    assert port.call("k", 100) == first


def test_heartbeats_follow_the_cycles_of_a_request(port):
    cycles = port.call("k", 60_000)
    assert port.call("h") == cycles // HEARTBEAT_CYCLES > 0


def test_idle_ends_with_its_time_out_and_costs_few_cycles(port):
    cycle_counter = port.constant("TIMER0_REGISTERS") + port.constant("TIMER0_UPTIME_CYCLES_OFFSET") + 4

    def cycles():
        port.call("k", 0)  # Latches the counter.
        return port.call("L", cycle_counter)

    before, started = cycles(), time.monotonic()
    assert port.call("z", 300) >= 300
    assert time.monotonic() - started >= 0.25
    assert cycles() - before < 20_000


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (("R",), "REQUESTED"),
        (("?",), "TRAP"),
        (("J", ROM_ORIGIN + REFERENCE.rom_size - 66), "TRAP"),
        (("J", RAM_ORIGIN), "BUS_FAULT"),
        (("J", 0), "BUS_FAULT"),
        (("L", 0), "BUS_FAULT"),
        (("S", 0, 0), "BUS_FAULT"),
        (("o", 100_000), "BUS_FAULT"),
    ],
    ids=["request", "trap", "jump past the image", "jump to RAM", "null jump", "null load", "null store", "overflow"],
)
def test_fault_restarts_the_firmware_with_fresh_memory(port, command, cause):
    port.write(PATTERN)
    port.call("i")
    assert port.call(*command) == port.constant(f"SYSTEM_CAUSE_{cause}")
    assert port.read(len(PATTERN)) == bytes(len(PATTERN))
    assert port.call("i") == 0x600D


def test_rom_cannot_be_written(port):
    probe = Probe(port.simulator)
    before = probe.words("rom")
    port.call("S", probe.symbols["link_key"].start, 1)
    assert probe.words("rom") == before


def test_erasing_stale_data_clears_the_stack_and_the_cache(port):
    probe, secret = Probe(port.simulator), random.Random(4).randbytes(256)
    port.call("l", data=secret)
    assert "ram" in probe.find(secret)
    port.call("e")
    assert probe.find(secret) == set()


def test_link_key_is_in_the_device_but_not_in_the_cache(port):
    key = random.Random(5).randbytes(32)
    with exerciser.started(link_key=key) as keyed:
        assert bytes(keyed.call("K", index) for index in range(32)) == key
        assert key not in keyed.simulator.build.firmware.image.read_bytes()
    assert port.call("K", 0) == 256


@pytest.mark.parametrize("key", [bytes(32), b"short"])
def test_unusable_link_key_is_refused(port, key):
    with pytest.raises(InputError, match="link key"):
        port.simulator.build.firmware.contents(key)


def test_compiler_error_is_one_line(tmp_path):
    source = tmp_path / "broken.c"
    source.write_text("int unfinished(void) { return missing; }\n")
    with pytest.raises(DeviceError, match=r"^cannot compile the firmware: .*broken\.c:1:.*'missing'\n") as failure:
        build(application=[source])
    assert "\n" not in str(failure.value)
