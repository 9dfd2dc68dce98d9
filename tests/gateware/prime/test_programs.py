"""The microprograms on the emitted Verilog, against Python integers."""

import random

import pytest
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509 import ObjectIdentifier

from monpro.gateware.prime.element import PrimeAssembler, register, timing
from monpro.gateware.prime.geometry import SCALE_BITS, digits_for
from monpro.gateware.prime.isa import Opcode
from monpro.gateware.prime.programs.power import NARROW_WINDOW, WIDE_WINDOW
from monpro.gateware.prime.programs.weierstrass import WINDOW
from monpro.spec.domains import CURVES
from tests import ed25519
from tests.gateware.prime.bench import prime_bench

PRIME_CURVES = [curve for curve in CURVES if curve.field == "prime"]


@pytest.mark.parametrize("bits", [64, 256, 400, 1024, 1100])
@pytest.mark.parametrize(("routine", "window"), [("power_narrow", NARROW_WINDOW), ("power_wide", WIDE_WINDOW)])
def test_power_takes_the_same_time_for_every_exponent(engine, routine, window, bits):
    rng = random.Random(bits)
    engine.enter(rng.getrandbits(bits) | 1 << bits - 1 | 1)
    times = set()
    for exponent in 0, 1, 2**40 - 1, rng.getrandbits(40):
        base = rng.randrange(engine.modulus)
        engine.put_residue("argument", base)
        engine.put_scalar(exponent, 40, cursor=39, stride=-1)
        times.add(engine.call(routine, 40 // window))
        assert engine.residue("result") == pow(base, exponent, engine.modulus)
    assert len(times) == 1


@pytest.mark.parametrize("exponent", [1, 2, 3, 6, 65537, 2**127 - 3])
def test_public_power(engine, exponent):
    engine.enter(2**255 - 19)
    engine.put_residue("argument", 3**100)
    engine.put_scalar(exponent, exponent.bit_length(), cursor=0, stride=1)
    engine.call("power_public", exponent.bit_length())
    assert engine.residue("result") == pow(3**100, exponent, engine.modulus)
    engine.put_residue("argument", 5)
    engine.put_scalar(exponent, exponent.bit_length(), cursor=0, stride=1)
    engine.call("times_power_public", exponent.bit_length())
    assert engine.residue("result") == pow(5 * 3**100, exponent, engine.modulus)


@pytest.mark.parametrize(
    ("lanes", "bits"), [(64, 256), (64, 1536), (64, 2048 + 60), pytest.param(128, 1024, marks=pytest.mark.full)]
)
def test_two_powers_side_by_side_take_the_same_time_for_every_exponent(lanes, bits):
    engine, rng, times = prime_bench(lanes), random.Random(bits), set()
    sides = 0, engine.constants["PAIR_STRIDE"]
    moduli = [rng.getrandbits(bits) | 1 << bits - 1 | 1 for _ in sides]
    for exponents in (0, 0xFFF), (0xFFF, 1), (0x9A3, 0x5C7):
        expected = []
        for side, modulus, exponent in zip(sides, moduli, exponents, strict=True):
            engine.enter(modulus)
            base, factor = rng.randrange(modulus), rng.randrange(modulus)
            for name, value in ("one", 1), ("base", base), ("factor", factor):
                engine.put_residue(engine.number(f"pair_{name}") + side, value)
            engine[engine.number("pair_lane_modulus") + side] = engine[0]
            expected.append(factor * pow(base, exponent, modulus) % modulus)
        for groups in 2, 1:
            engine.lay_out_pair(digits_for(bits, SCALE_BITS), groups)
            engine[0] = engine[engine.number("pair_lane_modulus") + sides[groups - 1]]
            engine.execute(Opcode.SET_MODULUS)
        engine.lay_out_pair(digits_for(bits, SCALE_BITS), 2)
        engine["plain_one"] = 1
        windows = zip(*(f"{exponent:03x}" for exponent in exponents), strict=True)
        engine.put_scalar(int("".join(map("".join, windows)), 16), 24, cursor=23, stride=-1)
        times.add(engine.call("power_pair", 3))
        results = [engine[engine.number("pair_power") + side] for side in sides]
        assert [result % modulus for result, modulus in zip(results, moduli, strict=True)] == expected
    assert len(times) == 1


@pytest.mark.parametrize("digits", [9, 70])
def test_doubling_leaves_the_least_remainder(engine, digits):
    engine.lay_out(digits)
    divisor = random.Random(digits).randrange(engine.r // 16, engine.r // 8) & ~1
    engine["divisor"] = divisor
    for value in 0, 1, -1, divisor // 2, divisor - 1, -divisor, divisor // 3:
        engine["result"] = value
        engine.call("double_modulo", 37)
        assert engine["result"] == (value << 37) % divisor


@pytest.mark.parametrize("curve", PRIME_CURVES, ids=lambda curve: curve.name)
def test_point_multiplication_takes_the_same_time_for_every_scalar(engine, curve):
    p, bits, times = curve.modulus, 24, set()
    engine.enter(p)
    for index, value in enumerate([curve.a, curve.a**2, 3 * curve.b]):
        engine.put_residue(engine.number("curve_constants") + index, value)
    engine.write("option", curve.a != p - 3)
    point = engine.number("sum")
    for scalar in 1, 2**bits - 1, 0x5A3C97:
        for axis, value in enumerate([curve.x * 7, curve.y * 7, 7]):
            engine.put_residue(point + axis, value)
        engine.put_scalar(scalar >> 1 | 1 << bits - 1, bits, cursor=bits - 1, stride=-1)
        times.add(engine.call("point_multiply", bits // WINDOW))
        x, y, z = (engine.residue(point + axis) for axis in range(3))
        key = ec.derive_private_key(scalar, ec.get_curve_for_oid(ObjectIdentifier(curve.oid))())
        expected = key.public_key().public_numbers()
        assert (x * pow(z, -1, p) % p, y * pow(z, -1, p) % p) == (expected.x, expected.y)
    assert len(times) == 1


def test_edwards_multiplication(engine):
    p = ed25519.P
    engine.enter(p)
    engine.put_residue("edwards_two_d", 2 * ed25519.D)
    point, (x, y) = engine.number("edwards_sum"), ed25519.BASE
    for scalar in 1, 2**24 - 1, 0x5A3C97:
        for axis, value in enumerate([x, y, 1, x * y]):
            engine.put_residue(point + axis, 7 * value)
        engine.put_scalar(scalar >> 1 | 1 << 23, 24, cursor=23, stride=-1)
        engine.call("edwards_multiply", 24 // WINDOW)
        inverse = pow(engine.residue(point + 2), -1, p)
        result = tuple(engine.residue(point + axis) * inverse % p for axis in range(2))
        assert result == ed25519.multiply(scalar, ed25519.BASE)


@pytest.mark.parametrize(
    ("routine", "is_for_secrets"),
    [
        ("power_wide", True),
        ("power_pair", True),
        ("point_multiply", True),
        ("comb_multiply", True),
        ("p256_comb", True),
        ("ladder", True),
        ("edwards_comb", True),
        ("power_public", False),
    ],
)
def test_no_address_depends_on_a_secret_scalar(routine, is_for_secrets):
    engine = prime_bench(64)
    engine.enter(2**255 - 19)
    traces = []
    for scalar in 0x00000, 0xFFFFF, 0x6B3A9:
        engine.put_scalar(scalar, 20, cursor=19, stride=-1)
        traces.append(engine.trace(routine, 2))
    assert (traces[0] == traces[1] == traces[2]) == is_for_secrets


def test_assembler_refuses_a_value_that_could_outgrow_its_register():
    program, x = PrimeAssembler(), register(0, bound=2)
    with program.routine("grow", timing(16, 1), range(1, 4)), pytest.raises(ValueError, match="bounded by 2"):
        program.assign({x: x + x})
