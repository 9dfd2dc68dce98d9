"""The prime engine's whole operations, completed by interrupt."""

import random

import pytest
from cryptography.hazmat.primitives.asymmetric import ec

from monpro.spec.domains import CURVES
from tests.drivers.interrupt_driven import Result, Slot
from tests.sim.probe import Probe

ORACLES = {
    "P-256": ec.SECP256R1,
    "secp256k1": ec.SECP256K1,
    "brainpoolP256r1": ec.BrainpoolP256R1,
    "P-521": ec.SECP521R1,
}
BY_NAME = {curve.name: curve for curve in CURVES}
P256 = BY_NAME["P-256"]


def prepare(driven, modulus):
    bits = modulus.bit_length()
    driven.put_numbers(Slot.MODULUS, bits, modulus)
    assert driven.call("p", bits) == Result.DONE
    return bits


def set_point(driven, curve, point):
    bits = prepare(driven, curve.modulus)
    driven.put_numbers(Slot.CURVE_A, bits, curve.a)
    driven.put_numbers(Slot.CURVE_B, bits, curve.b)
    driven.put_numbers(Slot.LEFT, bits, *point)
    return bits


def multiple_of_base(curve, scalar):
    numbers = ec.derive_private_key(scalar, ORACLES[curve.name]()).public_key().public_numbers()
    return numbers.x, numbers.y


@pytest.mark.parametrize("bits", [2, 32, 33, 255, 1024, 4096])
def test_product_of_unreduced_elements_replaces_an_operand(driven, bits):
    rng = random.Random(bits)
    modulus = rng.getrandbits(bits) | 1 << bits - 1 | 1
    room = 32 * -(-bits // 32)
    left, right = (1 << room) - 1, rng.getrandbits(room)
    prepare(driven, modulus)
    driven.put_numbers(Slot.LEFT, bits, left)
    driven.put_numbers(Slot.RIGHT, bits, right)
    assert driven.call("m", bits, 0, Slot.LEFT) == Result.DONE
    assert driven.get_numbers(Slot.LEFT, bits) == (left * right % modulus,)


@pytest.mark.parametrize(("bits", "exponent_bits"), [(64, 1), (64, 4096), (521, 400), (4096, 17)])
def test_power_sleeps_until_the_interrupt(driven, bits, exponent_bits):
    rng = random.Random(bits + exponent_bits)
    modulus, base, exponent = (
        rng.getrandbits(bits) | 1 << bits - 1 | 1,
        rng.getrandbits(bits),
        rng.getrandbits(exponent_bits),
    )
    prepare(driven, modulus)
    driven.put_numbers(Slot.LEFT, bits, base)
    driven.put_numbers(Slot.RIGHT, exponent_bits, exponent)
    before = driven.interrupts("PRIME")
    assert driven.call("x", bits, exponent_bits) == Result.DONE
    assert driven.get_numbers(Slot.OUT, bits) == (pow(base, exponent, modulus),)
    assert driven.interrupts("PRIME") > before
    assert driven.engines_are_erased()


def test_products_stay_in_the_engine_until_it_is_erased(driven):
    prepare(driven, P256.modulus)
    assert not driven.engines_are_erased()
    driven.call("z")
    assert driven.engines_are_erased()


@pytest.mark.parametrize(("modulus", "bits"), [(1, 1), (0, 0), (10, 4), (11, 5), (27, 4), (3, 4097), (3, 2**32 - 1)])
def test_bad_modulus_is_refused(driven, modulus, bits):
    driven.put_numbers(Slot.MODULUS, 32, modulus)
    driven.put_numbers(Slot.RIGHT, 32, 1)
    assert [driven.call(command, bits, 1) for command in "pmxP"] == [Result.REFUSED] * 4


@pytest.mark.parametrize("left_there", ["zeros", "ones", "another modulus's", "one bit wrong", "bits above"])
@pytest.mark.parametrize("command", "mxP")
def test_modulus_that_was_not_prepared_is_refused_and_the_operand_stays(driven, command, left_there):
    curve = BY_NAME["P-521"]
    point = multiple_of_base(curve, 1)
    prepare(driven, curve.modulus - 2)
    (stale,) = driven.get_numbers(Slot.R_SQUARED, 521)
    set_point(driven, curve, point)
    (right,) = driven.get_numbers(Slot.R_SQUARED, 521)
    wrong = {"zeros": 0, "ones": 2**544 - 1, "one bit wrong": right ^ 1 << 300, "bits above": right | 1 << 543}
    driven.put_numbers(Slot.R_SQUARED, 521, wrong.get(left_there, stale))
    driven.put_numbers(Slot.RIGHT, 521, 3)
    assert driven.call(command, 521, 2, Slot.LEFT) == Result.REFUSED
    assert driven.get_numbers(Slot.LEFT, 521, 2) == point
    assert driven.engines_are_erased()


@pytest.mark.parametrize(("exponent", "bits"), [(0, 0), (4, 2), (1, 4097)])
def test_exponent_beyond_its_length_is_refused(driven, exponent, bits):
    prepare(driven, 11)
    driven.put_numbers(Slot.RIGHT, 32, exponent)
    assert driven.call("x", 4, bits) == Result.REFUSED


@pytest.mark.parametrize(
    ("name", "scalar"),
    [
        ("P-256", 1),
        ("P-256", 2),
        ("P-256", P256.order - 1),
        ("secp256k1", 2**255 + 12345),
        ("brainpoolP256r1", 0xFEDCBA98),
        ("P-521", 0x12345677),
    ],
    ids=lambda value: str(value)[:16],
)
def test_point_multiple_matches_openssl(driven, name, scalar):
    curve = BY_NAME[name]
    bits = set_point(driven, curve, multiple_of_base(curve, 7))
    driven.put_numbers(Slot.RIGHT, scalar.bit_length(), scalar)
    assert driven.call("P", bits, scalar.bit_length(), Slot.LEFT) == Result.DONE
    assert driven.get_numbers(Slot.LEFT, bits, 2) == multiple_of_base(curve, 7 * scalar % curve.order)
    assert driven.engines_are_erased()


@pytest.mark.parametrize(
    ("scalar", "y_error", "result"),
    [(0, 0, Result.AT_INFINITY), (P256.order, 0, Result.AT_INFINITY), (5, 1, Result.REFUSED)],
)
def test_infinity_and_a_point_off_the_curve_give_zeros(driven, scalar, y_error, result):
    x, y = multiple_of_base(P256, 1)
    set_point(driven, P256, (x, y + y_error))
    driven.put_numbers(Slot.RIGHT, 256, scalar)
    driven.put_numbers(Slot.OUT, 256, 1, 1)
    assert driven.call("P", 256, max(scalar.bit_length(), 1)) == result
    assert driven.get_numbers(Slot.OUT, 256, 2) == (0, 0)


def test_damaged_operand_gives_a_fault_and_then_the_engine_works(driven):
    prepare(driven, P256.modulus)
    driven.put_numbers(Slot.LEFT, 256, 3)
    driven.put_numbers(Slot.RIGHT, 2048, 2**2047 + 1)
    probe = Probe(driven.simulator)
    for name in probe.memories:
        if "scalar" in name:
            probe.at(cycle=20_000).flip(name, 0, 3)
    assert driven.call("x", 256, 2048) == Result.FAULT
    assert driven.get_numbers(Slot.OUT, 256) == (0,)
    assert driven.call("x", 256, 32) == Result.DONE
    assert driven.get_numbers(Slot.OUT, 256) == (3,)


def test_operations_need_little_stack(driven):
    prepare(driven, 2**4096 - 1)
    set_point(driven, P256, multiple_of_base(P256, 1))
    driven.put_numbers(Slot.RIGHT, 32, 3)
    assert driven.call("P", 256, 2) == Result.DONE
    symbols = driven.simulator.build.firmware.symbols()
    lowest = driven.call("L", driven.constant("SYSTEM_REGISTERS") + driven.constant("SYSTEM_LOWEST_STORE_OFFSET"))
    assert 512 < symbols["stack_top"].start - symbols["ram_start"].start - lowest < 1536
