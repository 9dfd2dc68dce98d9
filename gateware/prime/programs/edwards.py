"""Point arithmetic on -x^2 + y^2 = 1 + d x^2 y^2, in the extended coordinates of Hisil, Wong, Carter and Dawson.

The formulas are complete, since d is no square. A scalar's bits stand for +1 and -1.
"""

from collections.abc import Sequence
from typing import NamedTuple

from monpro.gateware.engine.formula import Digit
from monpro.gateware.prime.element import INNER_LOOP_TRIES, Element, PrimeAssembler, look_up, register, timing
from monpro.gateware.prime.programs.modulus import FIRST_TABLE, PRODUCT_BOUND
from monpro.gateware.prime.programs.weierstrass import SCRATCH, TABLES, WINDOW

ED25519 = timing(digits=18, groups=3)


class Point(NamedTuple):
    """t is x y / z. Doubling does not read it."""

    x: Element
    y: Element
    z: Element
    t: Element


def _point_registers(first: int) -> Point:
    return Point(*(register(first + axis, PRODUCT_BOUND) for axis in range(4)))


TWO_D = register(FIRST_TABLE, PRODUCT_BOUND)
SUM, ADDEND = _point_registers(FIRST_TABLE + 1), _point_registers(FIRST_TABLE + 5)
ODD_MULTIPLES = [_point_registers(TABLES + 4 * index) for index in range(2 ** (WINDOW - 1))]
assert ADDEND.t.register == TABLES - 1


def _finish(e: Element, f: Element, g: Element, h: Element) -> Point:
    return Point(e * f, g * h, f * g, e * h)


def add(p: Point, x: Element, y: Element, t: Element, zz: Element) -> Point:
    """Takes the other point's x, y and t, and the product of both z."""
    a, b, c = (p.y - p.x) * (y - x), (p.y + p.x) * (y + x), p.t * (t * TWO_D)
    return _finish(b - a, 2 * zz - c, 2 * zz + c, b + a)


def double(p: Point) -> Point:
    xx, yy = p.x.square(), p.y.square()
    g = yy - xx
    return _finish(2 * p.x * p.y, 2 * p.z.square() - g, g, yy + xx)


def add_routines(program: PrimeAssembler) -> None:
    program.export(edwards_two_d=TWO_D, edwards_sum=SUM.x, edwards_addend=ADDEND.x)

    def assign(axes: Sequence[Element], point: Point, digits: Sequence[Digit] = (), tries: int = 0) -> None:
        program.assign(dict(zip(axes, point, strict=False)), digits, tries)

    def move(target: Point, source: Point) -> None:
        assign(target, Point(*(axis.copy() for axis in source)))

    with program.routine("edwards_add", ED25519, SCRATCH):
        assign(SUM, add(SUM, ADDEND.x, ADDEND.y, ADDEND.t, SUM.z * ADDEND.z))
    with program.routine("edwards_double", ED25519, SCRATCH):
        assign(SUM[:3], double(SUM), tries=INNER_LOOP_TRIES)

    # SUM = scalar * SUM, in `count` windows from the top. Overwrites ADDEND and the tables.
    with program.routine("edwards_multiply", ED25519, SCRATCH):
        move(ODD_MULTIPLES[0], SUM)
        assign(ADDEND, double(SUM))
        for multiple in ODD_MULTIPLES[1:]:
            program.call("edwards_add")
            move(multiple, SUM)
        z = ODD_MULTIPLES[0].z
        assign(SUM[:3], Point(0 * z, z.copy(), z.copy(), z))
        with program.loop():
            for _ in range(WINDOW - 1):
                program.call("edwards_double")
            digit = Digit(WINDOW, signed=True)
            x, y, z, t = (look_up(axis, digit) for axis in zip(*ODD_MULTIPLES, strict=True))
            doubled = double(SUM)
            assign(SUM, add(doubled, x.signed_like(digit), y, t.signed_like(digit), doubled.z * z), [digit])
