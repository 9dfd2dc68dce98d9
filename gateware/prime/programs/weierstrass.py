"""Point arithmetic on y^2 = x^3 + ax + b, in projective coordinates.

The formulas are the complete ones of Renes, Costello and Batina, so doubling and infinity need no branch. Each routine
is assembled twice: for a = -3, and for any a when `option` is set. A scalar's bits stand for +1 and -1.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

from monpro.gateware.engine.assembler import Label
from monpro.gateware.engine.formula import Digit, Timing
from monpro.gateware.engine.isa import REGISTERS, When
from monpro.gateware.prime.element import INNER_LOOP_TRIES, Element, PrimeAssembler, look_up, register, timing
from monpro.gateware.prime.programs.modulus import FIRST_TABLE, PRODUCT_BOUND

WINDOW = 4
COMBS = 2
TEETH = 5
COMB_ENTRIES = 2 ** (TEETH - 1)
P256 = timing(digits=16, groups=4)
P384 = timing(digits=26, groups=2)


class Point(NamedTuple):
    x: Element
    y: Element
    z: Element


_numbers = count(FIRST_TABLE)


def _point_registers(numbers: "count[int]") -> Point:
    return Point(*(register(next(numbers), 2 * PRODUCT_BOUND) for _ in Point._fields))


A, A_SQUARED, B3 = (register(next(_numbers), PRODUCT_BOUND) for _ in range(3))  # B3 is 3b.
SUM, ADDEND = _point_registers(_numbers), _point_registers(_numbers)
TABLES = next(_numbers)  # The two kinds of table share their registers.
COMB_TABLES = [
    [
        [register(TABLES + 2 * (comb * COMB_ENTRIES + entry) + axis, 1) for entry in range(COMB_ENTRIES)]
        for axis in (0, 1)
    ]
    for comb in range(COMBS)
]
_numbers = count(TABLES)
ODD_MULTIPLES = [_point_registers(_numbers) for _ in range(2 ** (WINDOW - 1))]
SCRATCH = range(TABLES + 2 * COMBS * COMB_ENTRIES, REGISTERS)


@dataclass(frozen=True)
class Formulas:
    any_a: bool

    def add(self, p: Point, q: Point) -> Point:
        xx, yy, zz = p.x * q.x, p.y * q.y, p.z * q.z
        xy = (p.x + p.y) * (q.x + q.y) - (xx + yy)
        yz = (p.y + p.z) * (q.y + q.z) - (yy + zz)
        xz = (p.x + p.z) * (q.x + q.z) - (xx + zz)
        return self._finish(xx, yy, zz, xy, yz, xz)

    def add_affine(self, p: Point, x: Element, y: Element) -> Point:
        xx, yy = p.x * x, p.y * y
        xy = (p.x + p.y) * (x + y) - (xx + yy)
        return self._finish(xx, yy, p.z, xy, y * p.z + p.y, x * p.z + p.x)

    def double(self, p: Point) -> Point:
        x2, yy = 2 * p.x, p.y.square()
        yz = 2 * p.y * p.z
        return self._finish(p.x.square(), yy, p.z.square(), x2 * p.y, yz, x2 * p.z)._replace(z=4 * yz * yy)

    def _finish(self, xx: Element, yy: Element, zz: Element, xy: Element, yz: Element, xz: Element) -> Point:
        """Takes the products of like coordinates, and the sums such as xy = x1 y2 + x2 y1."""
        if self.any_a:
            offset = A * xz + B3 * zz
            slope = 3 * xx + A * zz
            cross = A * xx + B3 * xz - A_SQUARED * zz
        else:
            offset = B3 * zz - 3 * xz
            slope = 3 * (xx - zz)
            cross = B3 * xz - 3 * (3 * zz + xx)
        below, above = yy - offset, yy + offset
        return Point(xy * below - yz * cross, below * above + slope * cross, yz * above + xy * slope)


Step = tuple[Point, Sequence[Digit]]


def _window_step(formulas: Formulas, doublings: int) -> Step:
    digit, total = Digit(WINDOW, signed=True), SUM
    x, y, z = (look_up(axis, digit) for axis in zip(*ODD_MULTIPLES, strict=True))
    for _ in range(doublings):
        total = formulas.double(total)
    return formulas.add(total, Point(x, y.signed_like(digit), z)), [digit]


def _comb_step(formulas: Formulas) -> Step:
    digits = [Digit(TEETH, signed=True) for _ in range(COMBS)]
    total = formulas.double(SUM)
    for digit, (xs, ys) in zip(digits, reversed(COMB_TABLES), strict=True):
        total = formulas.add_affine(total, look_up(xs, digit), look_up(ys, digit).signed_like(digit))
    return total, digits


def add_routines(program: PrimeAssembler, is_large: bool) -> None:
    """`is_large` is for an engine with resident.py's routines: it has room to spare, and P-256's comb is there."""
    program.export(curve_constants=A, sum=SUM.x, addend=ADDEND.x, register_comb_tables=TABLES)
    program.export(point_window=WINDOW, combs=COMBS, comb_teeth=TEETH)

    def add_step(name: str, step: Callable[[Formulas], Step], tuned_for: Timing = P256, effort: int = 1) -> None:
        general, tries = Label(), effort * INNER_LOOP_TRIES
        with program.routine(name, tuned_for, SCRATCH):
            program.jump(general, When.OPTION)
            for any_a in False, True:
                if any_a:
                    program.leave()
                    program.place(general)
                total, digits = step(Formulas(any_a))
                program.assign(dict(zip(SUM, total, strict=True)), digits, tries * (not any_a))

    def move(target: Point, source: Point) -> None:
        program.assign({to: value.copy() for to, value in zip(target, source, strict=True)})

    add_step("point_add", lambda formulas: (formulas.add(SUM, ADDEND), ()))
    add_step("point_double", lambda formulas: (formulas.double(SUM), ()))

    def window_step(formulas: Formulas) -> Step:
        """In one formula, a whole window hides its table's scan behind the doublings, and takes a ninth less time."""
        inline = WINDOW if is_large and not formulas.any_a else 1
        for _ in range(WINDOW - inline):
            program.call("point_double")
        return _window_step(formulas, inline)

    add_step("window_step", window_step, effort=2 if is_large else 1)
    add_step("comb_step", _comb_step, P384 if is_large else P256)

    # SUM = scalar * SUM, in `count` windows from the top. Overwrites ADDEND and the tables.
    with program.routine("point_multiply", P256, SCRATCH):
        move(ODD_MULTIPLES[0], SUM)
        program.call("point_double")
        move(ADDEND, SUM)
        move(SUM, ODD_MULTIPLES[0])
        for multiple in ODD_MULTIPLES[1:]:
            program.call("point_add")
            move(multiple, SUM)
        # Infinity keeps z, the caller's random factor, as its y.
        program.assign({SUM.x: 0 * SUM.x, SUM.y: ODD_MULTIPLES[0].z.copy(), SUM.z: 0 * SUM.z})
        with program.loop():
            program.call("window_step")

    # SUM = scalar * G from the comb tables, in `count` columns. SUM starts as any form of infinity.
    with program.routine("comb_multiply", P256, SCRATCH), program.loop():
        program.call("comb_step")
