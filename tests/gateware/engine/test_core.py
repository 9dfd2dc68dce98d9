"""What every engine shares, on the prime engine's emitted Verilog: the bus, parity, the watchdog and scrubbing."""

import pytest

from monpro.gateware.engine.core import STALL_LIMIT_BITS
from monpro.gateware.engine.isa import Control, Instruction
from monpro.gateware.engine.scalar import CURSOR_BITS
from monpro.gateware.prime.isa import Opcode
from tests.gateware.prime.bench import prime_bench


@pytest.fixture
def engine():
    bench = prime_bench(16)
    bench.enter(2**255 - 19)
    yield bench
    bench.reset()
    bench.wait()


def first_address(engine, routine):
    entry = engine.constants[f"RUN_{routine}"]
    return next(at for at in range(1 << 14) if Instruction.jump(Control.CALL, at).encode() == entry)


def test_parts_that_were_not_written_are_stored_as_zero(engine):
    engine.put_words(100, 1, -1)
    engine.write_word(101 * engine.word_bytes + 8, 5)
    assert engine.get_words(101, 1) == 5 << 64


def test_scalar_cannot_be_read(engine):
    engine.put_scalar(2**64 - 1, 64, cursor=0, stride=1)
    assert engine.read_words(engine.constants["SCALAR_START"], 2) == [0, 0]


def test_busy_engine_keeps_its_operands_from_the_bus(engine):
    engine[12] = 77
    engine.write("count", 50)
    engine.write("command", engine.constants["RUN_POWER_NARROW"])
    engine[12] = 78
    assert engine[12] == 0
    engine.wait()
    assert engine[12] == 77


@pytest.mark.parametrize("bit", [0, 16, 17, 67, 68, 71])
def test_flipped_operand_bit_is_noticed(engine, bit):
    engine[12], engine[13] = 3, 5
    engine.flip("operands", (13 << engine.shift) + 1, bit)
    assert not engine.read("status.damaged")
    engine.execute(Opcode.MULTIPLY, 14, 12, 13)
    assert engine.read("status.damaged")


@pytest.mark.parametrize("bit", [0, 31, 32])
def test_flipped_scalar_bit_is_noticed(engine, bit):
    engine.put_scalar(0x12345678, 32, cursor=31, stride=-1)
    engine.flip("scalar", 0, bit)
    engine.call("power_narrow", 8)
    assert engine.read("status.damaged")


@pytest.mark.parametrize("bit", [0, 13, 32])
def test_flipped_microcode_bit_is_noticed(engine, bit):
    address = first_address(engine, "FLUSH")
    engine.call("flush")
    assert not engine.read("status.damaged")
    engine.flip("microcode", address, bit)
    engine.call("flush")
    engine.flip("microcode", address, bit)
    assert engine.read("status.damaged")


@pytest.mark.parametrize(("windows", "stride"), [(16, -1), (16, 1), (3, -1)])
def test_tally_shows_the_bits_that_were_taken_and_the_cursor(engine, windows, stride):
    scalar, first = 0x9E3779B9_7F4A7C15, 63 if stride < 0 else 0
    engine.put_scalar(scalar, 64, cursor=first, stride=stride)
    engine.call("power_narrow", windows)
    end = first + 4 * windows * stride
    taken = scalar & sum(1 << bit for bit in range(first, end, stride))
    assert engine.read("tally") == (taken >> 32) ^ (taken % 2**32) ^ (end % 2**CURSOR_BITS)


def test_watchdog_stops_a_command_that_gets_nowhere(engine):
    address = first_address(engine, "FLUSH")
    original = engine.peek("microcode", address)
    engine.poke("microcode", address, Instruction.jump(Control.JUMP, address).encode())
    cycles = engine.command(engine.constants["RUN_FLUSH"])
    engine.poke("microcode", address, original)
    assert 0 <= cycles - 2**STALL_LIMIT_BITS < 8
    assert engine.read("status.overdue")

    engine[12] = 1
    engine.execute(Opcode.MULTIPLY_HIGH, 12, 12, 12)
    assert engine[12] == 1, "a command ran after the watchdog's stop"


@pytest.mark.parametrize("stop", [lambda engine: engine.write("scrub", 1), lambda engine: engine.reset()])
@pytest.mark.parametrize("delay", range(100, 160, 7))
def test_scrub_and_reset_leave_zeros_whatever_was_running(engine, stop, delay):
    engine.put_residue("argument", 3**99)
    engine.put_scalar(2**8192 - 1, 8192, cursor=8191, stride=-1)
    engine.put_words(engine.constants["DEPTH"] - 1, 1, -1)
    engine.write("count", 100)
    engine.write("command", engine.constants["RUN_POWER_NARROW"])
    engine.run(delay)
    stop(engine)
    engine.wait()
    for memory in "operands", "scalar":
        assert not any(engine.peek(memory, index) for index in range(engine.memories[memory].depth))
    assert engine.read("status") == engine.read("tally") == 0
