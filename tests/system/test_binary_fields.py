"""gf2m_mul and gf2m_square on the whole SoC, against schoolbook arithmetic."""

import itertools
import random

import pytest

import monpro
from monpro.spec import commands
from tests import gf2
from tests.system import curves

NIST = sorted({curve.modulus for curve in curves.BINARY})
AES = 0x11B


def check(device, f, choices):
    degree = f.bit_length() - 1
    a, b = choices.getrandbits(degree) | 1 << degree - 1, choices.getrandbits(degree)
    assert device.gf2m_mul(a, b, f) == gf2.product(a, b, f), hex(f)
    assert device.gf2m_square(a, f) == gf2.product(a, a, f), hex(f)


def check_degrees(device, degrees):
    choices = random.Random(1)
    for degree in degrees:
        # The second term decides a branch in the driver's preparation.
        for second_term in 0, 1 << degree - 1:
            check(device, 1 << degree | second_term | choices.getrandbits(degree - 1) | 1, choices)


def test_random_polynomials_around_the_engines_words(device):
    check_degrees(device, [2, 3, 8, 31, 32, 33, 191, 192, 193, 383, 384, 385, 544, 570, 571])


@pytest.mark.full
def test_random_polynomials_around_every_word(device):
    check_degrees(device, [edge + offset for edge in range(32, 571, 32) for offset in (-1, 0, 1)])


@pytest.mark.parametrize("f", NIST, ids=int.bit_length)
def test_nist_fields_and_their_near_misses(device, f):
    top = 1 << f.bit_length() - 1
    for polynomial in f, f ^ 2, f ^ top >> 1, top | 1:
        check(device, polynomial, random.Random(f))


@pytest.mark.parametrize("f", NIST, ids=int.bit_length)
def test_square_costs_less_than_a_product_on_nist_fields(device, f):
    device.gf2m_mul(3, 3, f)
    product = device.last_cycles
    device.gf2m_square(3, f)
    assert device.last_cycles < product


@pytest.mark.parametrize("f", [NIST[0], 3**200], ids=["wired", "general"])
def test_cycles_do_not_depend_on_operands(device, f):
    times = set()
    for a in 0, 1, (1 << f.bit_length() - 1) - 1:
        assert device.gf2m_mul(a, a, f) == gf2.product(a, a, f)
        times.add(device.last_cycles)
    assert len(times) == 1


BAD = [
    (0x100, 1, AES, "a must have a lower degree"),
    (1, 0x100, AES, "b must have a lower degree"),
    (1 << 571, 1, NIST[-1], "a must have a lower degree"),
    (1, 1 << 200, NIST[0], "b must have a lower degree"),
    (1, 1, AES ^ 1, "constant term"),
    (0, 0, 0, "degree from 2 to 571"),
    (0, 0, 1, "degree from 2 to 571"),
    (1, 1, 3, "degree from 2 to 571"),
    (1, 1, 1 << 572 | 1, "degree from 2 to 571"),
]


@pytest.mark.parametrize(
    ("a", "b", "f", "cause"),
    [*BAD, (-1, 1, AES, "negative"), (1, 1, -AES, "negative"), (1, b"1", AES, "integer")],
    ids=itertools.count(),
)
def test_bad_input_is_named(device, a, b, f, cause):
    with pytest.raises(monpro.InputError, match=cause):
        device.gf2m_mul(a, b, f)


def test_square_refuses_too_high_a_degree(device):
    with pytest.raises(monpro.InputError, match="lower degree"):
        device.gf2m_square(AES, AES)


def test_device_refuses_bad_input_by_itself(device):
    for *numbers, _ in BAD:
        a, b, f = (number.to_bytes(72) for number in numbers)
        with pytest.raises(monpro.InputError, match=r"out of range|size"):
            device._call(commands.GF2M_MUL, a=a, b=b, f=f)
    assert device.gf2m_mul(0x57, 0x83, AES) == 0xC1
