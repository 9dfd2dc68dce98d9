"""The probes do what the security tests rely on, and the SoC's resets work."""

import random

import pytest

from tests.firmware import exerciser
from tests.sim.probe import Probe

SECRET = random.Random(1).randbytes(64)


@pytest.fixture
def port():
    with exerciser.started() as started:
        yield started


@pytest.fixture
def probe(port):
    return Probe(port.simulator)


def test_planned_flip_happens_once_in_its_request(port, probe):
    cycles = port.call("k", 50)
    probe.at(cycles - 1, skip_requests=1).flip_variable("workspace", 13)
    port.call("k", 50)
    assert (probe.fired(), port.read(2)) == (0, b"\0\0")
    port.call("k", 50)
    port.call("k", 50)
    assert (probe.fired(), port.read(2)) == (1, b"\0\x20")


def test_plan_lapses_when_its_request_ends_earlier(port, probe):
    probe.at(port.call("k", 50)).flip_variable("workspace", 0)
    port.call("k", 50)
    port.call("k", 500)
    assert probe.fired() == 0


def test_recorded_addresses_show_where_work_differs(port, probe):
    def record(rounds):
        with probe.addresses() as executed:
            port.call("k", rounds)
        return executed

    executed = record(10)
    assert probe.first_difference(executed, record(10)) is None
    assert "step" in probe.first_difference(executed, record(11))
    latch = port.constant("TIMER0_REGISTERS") + port.constant("TIMER0_UPTIME_LATCH_OFFSET")
    assert latch in {data for _, data in executed}


def test_search_finds_a_secret_in_ram_and_cache_but_not_in_the_uart(port, probe):
    port.write(SECRET)
    port.read(len(SECRET))
    assert probe.find(SECRET) == probe.find(SECRET[::-1]) == {"ram", "data_cache"}


def test_reset_erases_every_memory(port, probe):
    port.write(SECRET)
    port.read(len(SECRET))
    probe.at(20_000).reset()
    port.send("k", 9000, data=SECRET)  # This copy still waits in the UART.
    assert port.answer() == port.constant("SYSTEM_CAUSE_POWER")
    assert probe.find(SECRET) == set()


def test_tampering_erases_at_once_and_stops_the_device_while_it_lasts(port, probe):
    port.write(SECRET)
    probe.tamper(True)
    probe.settle()
    assert probe.find(SECRET) == set()
    port.connection.setblocking(False)
    with pytest.raises(BlockingIOError):
        port.answer()
    port.connection.settimeout(exerciser.PATIENCE_SECONDS)
    probe.tamper(False)
    assert port.answer() == port.constant("SYSTEM_CAUSE_TAMPER")


def test_illegal_instruction_restarts_the_firmware(port, probe):
    probe.at(500).trap_cpu()
    assert port.call("k", 1000) == port.constant("SYSTEM_CAUSE_TRAP")


@pytest.mark.full
def test_watchdog_restarts_a_hung_cpu(port, probe):
    """In some cycles the probe tears an instruction that is half fetched, and the CPU traps instead."""
    for cycle in range(500, 510):
        probe.at(cycle).hang_cpu()
        if (cause := port.call("k", 1000)) != port.constant("SYSTEM_CAUSE_TRAP"):
            break
    assert cause == port.constant("SYSTEM_CAUSE_WATCHDOG")
