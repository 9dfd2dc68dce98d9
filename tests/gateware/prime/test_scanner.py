"""The combs that the engine holds, and the commands that may follow each other while it is busy."""

import random

import pytest
from cryptography.hazmat.primitives.asymmetric import ec

from monpro.gateware.engine.isa import Instruction
from monpro.gateware.prime import scanner
from monpro.gateware.prime.isa import Opcode
from monpro.keyfile.names import find_curve
from tests import ed25519
from tests.gateware.prime.bench import prime_bench

BITS = scanner.COMBS * scanner.TEETH * scanner.COLUMNS
P256 = find_curve("P-256")


def scalars():
    """Between them, their digits name every entry of every table."""
    yield from (1, 2**BITS - 1, 0x5A3C97)
    rows = range(scanner.COMBS * scanner.TEETH)
    for half in range(2):
        digits = [32 + 16 * half + column for column in range(scanner.COLUMNS)]
        bits = (
            (digit >> row % scanner.TEETH & 1) << row * scanner.COLUMNS + at
            for row in rows
            for at, digit in enumerate(digits)
        )
        yield (2 * sum(bits) + 1) % 2**BITS


def run_comb(engine, routine, point, scalar):
    engine.put_scalar(scalar >> 1 | 1 << BITS - 1, BITS, cursor=BITS - 1, stride=-scanner.COLUMNS, wrap=BITS - 1)
    cycles = engine.call(routine, scanner.COLUMNS)
    inverse = pow(engine.residue(point + 2), -1, engine.modulus)
    return tuple(engine.residue(point + axis) * inverse % engine.modulus for axis in range(2)), cycles


def test_p256_comb_takes_the_same_time_for_every_scalar(engine):
    engine.enter(P256.modulus)
    engine.put_residue(engine.number("curve_constants") + 2, 3 * P256.b)
    point, times = engine.number("sum"), set()
    for scalar in scalars():
        for axis, value in enumerate([0, 7, 0]):
            engine.put_residue(point + axis, value)
        result, cycles = run_comb(engine, "p256_comb", point, scalar)
        expected = ec.derive_private_key(scalar % P256.order, ec.SECP256R1()).public_key().public_numbers()
        assert result == (expected.x, expected.y)
        times.add(cycles)
    assert len(times) == 1


def test_edwards_comb_takes_the_same_time_for_every_scalar(engine):
    engine.enter(ed25519.P)
    engine.put_residue("edwards_two_d", 2 * ed25519.D)
    point, times = engine.number("edwards_sum"), set()
    for scalar in scalars():
        for axis, value in enumerate([0, 7, 7, 12345]):
            engine.put_residue(point + axis, value)
        result, cycles = run_comb(engine, "edwards_comb", point, scalar)
        assert result == ed25519.multiply(scalar, ed25519.BASE)
        times.add(cycles)
    assert len(times) == 1


def test_entry_can_be_fetched_once_and_not_before_a_scan():
    engine = prime_bench(64)
    engine.write("scrub", 1)
    engine.wait()
    engine.lay_out(18)
    engine.execute(Opcode.FETCH, 20)
    assert engine.read("status.damaged")
    engine.write("scrub", 1)
    engine.wait()
    engine.execute(Opcode.SCAN, 19, 0, 0, 5)
    for target, axis in (20, 0), (21, 1), (22, 0):
        engine.execute(Opcode.FETCH, target, 0, 0, axis)
    assert (engine[20], engine[21], engine[22]) == (*scanner.entries()[5 << scanner.ENTRY_BITS], 0)
    assert engine.read("status") == 0


@pytest.mark.parametrize("bit", [0, 77, 136, 143])
def test_flipped_bit_of_any_entry_in_the_table_is_noticed(bit):
    engine = prime_bench(64)
    word = (5 << scanner.ENTRY_BITS | 9) * scanner.WORDS + 2
    for is_damaged in True, False:  # The second flip mends it.
        engine.flip("combs", word, bit)
        engine.write("scrub", 1)
        engine.wait()
        engine.lay_out(18)
        engine.execute(Opcode.SCAN, 19, 0, 0, 5)
        assert engine.read("status.damaged") == is_damaged


@pytest.mark.parametrize("modulus", [P256.modulus, 2**1024 - 105], ids=["256", "1024"])
def test_command_may_follow_while_products_are_under_way(engine, modulus):
    engine.enter(modulus)
    chance, overlapped = random.Random(1), 0
    values = {number: chance.randrange(modulus) for number in range(12, 18)}
    for number, value in values.items():
        engine.put_residue(number, value)
    for _ in range(40):
        target, left, right = chance.choices(list(values), k=3)
        values[target] = values[left] * values[right] % modulus
        engine.run_until("status.full", 0, limit=10_000)
        overlapped += engine.read("status.busy")
        engine.write("command", Instruction(Opcode.MULTIPLY, target, left, right).encode())
    engine.wait()
    assert {number: engine.residue(number) for number in values} == values
    assert overlapped > 20
