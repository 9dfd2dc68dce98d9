"""A curve of prime order for any size of prime, since Yanık's sizes are no standard's. They are for timing only."""

from dataclasses import replace
from functools import cache
from itertools import count
from random import Random

from monpro.gateware.prime.combs import add_points
from monpro.spec.domains import CURVES, Curve
from monpro.studies.methods.primes import is_prime

_ANY_PRIME_CURVE = next(curve for curve in CURVES if curve.field == "prime")


def base_multiple(curve: Curve, scalar: int) -> tuple[int, int]:
    point = base = curve.x, curve.y
    for bit in f"{scalar:b}"[1:]:
        point = add_points(curve, point, point)
        if bit == "1":
            point = add_points(curve, point, base)
    return point


def _prime_and_order(bits: int) -> tuple[int, int]:
    """Modulo a prime u^2 - u v + v^2, one of the curves y^2 = x^3 + b has u + v - 1 fewer points than that."""
    draw = Random(bits)
    while True:
        u, v = (draw.getrandbits(bits // 2 + 1) for _ in range(2))
        p = u * u - u * v + v * v
        order = p + 1 - u - v
        if p.bit_length() == order.bit_length() == bits and is_prime(p) and is_prime(order):
            return p, order


@cache
def curve_of_size(bits: int) -> Curve:
    p, order = _prime_and_order(bits)
    plain = replace(_ANY_PRIME_CURVE, name=f"timing-{bits}", modulus=p, a=0, x=1, order=order, cofactor=1)
    curves = (replace(plain, y=y, b=y * y - 1) for y in count(4))
    return next(curve for curve in curves if base_multiple(curve, order - 1) == (curve.x, p - curve.y))
