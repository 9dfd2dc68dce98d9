"""The binary engine's whole operations, completed by interrupt."""

import random

import pytest

from monpro.spec.domains import CURVES
from tests.drivers.interrupt_driven import Result, Slot
from tests.system import curves

BY_NAME = {curve.name: curve for curve in CURVES}
B163 = BY_NAME["B-163"]


def product(left, right, polynomial):
    result = 0
    for bit in f"{right:b}":
        result = result << 1 ^ left * int(bit)
        result = min(result, result ^ polynomial)
    return result


def multiply(driven, curve, scalar, point):
    degree, order_bits = curve.field_bits, curve.order.bit_length()
    driven.put_numbers(Slot.MODULUS, degree + 1, curve.modulus)
    driven.put_numbers(Slot.CURVE_A, degree, curve.a)
    driven.put_numbers(Slot.CURVE_B, degree, curve.b)
    driven.put_numbers(Slot.ORDER, order_bits, curve.order)
    assert driven.call("c", degree + 1, order_bits) == Result.DONE
    driven.put_numbers(Slot.LEFT, degree, *point)
    driven.put_numbers(Slot.RIGHT, order_bits, scalar)
    return driven.call("G", degree + 1, order_bits, Slot.LEFT)


@pytest.mark.parametrize("polynomial", [0b111, 1 << 32 | 0x8D, B163.modulus, (1 << 572) - 1], ids=int.bit_length)
def test_product_matches_long_multiplication(driven, polynomial):
    degree = polynomial.bit_length() - 1
    left, right = (1 << degree) - 1, random.Random(degree).getrandbits(degree) | 1
    driven.put_numbers(Slot.MODULUS, degree + 1, polynomial)
    driven.put_numbers(Slot.LEFT, degree, left)
    driven.put_numbers(Slot.RIGHT, degree, right)
    assert driven.call("g", degree + 1, 0, Slot.RIGHT) == Result.DONE
    assert driven.get_numbers(Slot.RIGHT, degree) == (product(left, right, polynomial),)


@pytest.mark.parametrize(
    ("polynomial", "bits", "element"), [(0b11, 2, 1), (0b110, 3, 1), (0b111, 573, 1), (0b111, 3, 4)]
)
def test_bad_polynomial_or_element_is_refused(driven, polynomial, bits, element):
    driven.put_numbers(Slot.MODULUS, 32, polynomial)
    driven.put_numbers(Slot.LEFT, 32, 1)
    driven.put_numbers(Slot.RIGHT, 32, element)
    assert driven.call("g", bits) == Result.REFUSED


@pytest.mark.parametrize(
    ("name", "scalar"), [("B-163", 1), ("B-163", -1), ("B-163", -2), ("K-233", 0xABCDEF), ("B-571", 0x1234)]
)
def test_point_multiple_matches_python(driven, name, scalar):
    curve = BY_NAME[name]
    before = driven.interrupts("BINARY")
    assert multiply(driven, curve, scalar % curve.order, (curve.x, curve.y)) == Result.DONE
    x, y = curves.multiply(curve, abs(scalar))
    assert driven.get_numbers(Slot.LEFT, curve.field_bits, 2) == (x, y if scalar > 0 else x ^ y)
    assert driven.interrupts("BINARY") > before
    assert driven.engines_are_erased()


@pytest.mark.parametrize(
    ("scalar", "point"),
    [
        (0, (B163.x, B163.y)),
        (B163.order, (B163.x, B163.y)),
        (5, (B163.x, B163.y ^ 1)),
        (5, (B163.x | 1 << 163, B163.y)),
    ],
    ids=["zero", "order", "off the curve", "no element"],
)
def test_bad_scalar_or_point_is_refused(driven, scalar, point):
    assert multiply(driven, B163, scalar, point) == Result.REFUSED


def test_curve_that_was_prepared_for_another_b_is_refused(driven):
    """The point is on the curve that was prepared, so only the check of the root can refuse it."""
    assert multiply(driven, B163, 1, (B163.x, B163.y)) == Result.DONE
    driven.put_numbers(Slot.CURVE_B, 163, B163.b ^ 2)
    assert driven.call("G", 164, B163.order.bit_length(), Slot.LEFT) == Result.REFUSED
    assert driven.get_numbers(Slot.LEFT, 163, 2) == (B163.x, B163.y)


def test_point_of_order_two_is_refused(driven):
    assert multiply(driven, BY_NAME["K-163"], 3, (0, 1)) == Result.REFUSED
