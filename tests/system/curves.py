"""The curves under test, and schoolbook arithmetic on them for building special cases."""

import pytest

from monpro.algorithms.ec import EcPublic
from monpro.spec.domains import CURVES
from tests import gf2

TESTED = CURVES
PRIME = [curve for curve in CURVES if curve.field == "prime"]
BINARY = [curve for curve in CURVES if curve.field == "binary"]
NIST = [curve for curve in TESTED if curve.name[1] == "-"]
BY_NAME = {curve.name: curve for curve in CURVES}

# One curve of each shape that the firmware treats differently: a = -3, a = 0, any a, and binary.
_QUICK = ("P-256", "secp256k1", "brainpoolP256r1", "B-163")


def each(curves=TESTED):
    return pytest.mark.parametrize("curve", curves, ids=lambda curve: curve.name)


def few_quickly(curves=TESTED):
    """As `each`, with most of the curves marked full."""
    marks = {curve: () if curve.name in _QUICK else pytest.mark.full for curve in curves}
    return pytest.mark.parametrize(
        "curve", [pytest.param(curve, id=curve.name, marks=marks[curve]) for curve in curves]
    )


def public(curve, point):
    return EcPublic(curve, b"\x04" + b"".join(coordinate.to_bytes(curve.field_bytes) for coordinate in point))


def multiply(curve, scalar, point=None):
    """Multiplies the base point unless another is given. None is the point at infinity."""
    result, point = None, point or (curve.x, curve.y)
    for bit in bin(scalar % curve.order)[2:]:
        result = add(curve, result, result)
        if bit == "1":
            result = add(curve, result, point)
    return result


def add(curve, first, second):
    if first is None or second is None:
        return first or second
    return (_add_prime if curve.field == "prime" else _add_binary)(curve, *first, *second)


def _add_prime(curve, x1, y1, x2, y2):
    p = curve.modulus
    if x1 == x2 and (y1 + y2) % p == 0:
        return None
    slope = (3 * x1 * x1 + curve.a) * pow(2 * y1, -1, p) if x1 == x2 else (y2 - y1) * pow(x2 - x1, -1, p)
    x3 = (slope * slope - x1 - x2) % p
    return x3, (slope * (x1 - x3) - y1) % p


def _add_binary(curve, x1, y1, x2, y2):
    f = curve.modulus
    if x1 == x2 and y1 ^ y2 == x1:
        return None
    slope = x1 ^ gf2.divide(y1, x1, f) if x1 == x2 else gf2.divide(y1 ^ y2, x1 ^ x2, f)
    x3 = gf2.product(slope, slope, f) ^ slope ^ x1 ^ x2 ^ curve.a
    return x3, gf2.product(slope, x1 ^ x3, f) ^ x3 ^ y1
