"""Base-point multiplication from the scanner's tables, which it reads while the last entry is being added."""

from collections.abc import Sequence

from monpro.gateware.engine.formula import Digit
from monpro.gateware.prime import scanner
from monpro.gateware.prime.element import INNER_LOOP_TRIES, Element, PrimeAssembler, register, scan
from monpro.gateware.prime.programs import edwards, weierstrass
from monpro.gateware.prime.programs.modulus import ONE, PRODUCT_BOUND

_SCRATCH = range(weierstrass.TABLES + 2, weierstrass.SCRATCH.stop)
_TRIES = 2 * INNER_LOOP_TRIES


def _column(first_table: int, signed_axis: int) -> tuple[list[Digit], list[Sequence[Element]]]:
    """The digits of one column from the top, and their points."""
    digits = [Digit(scanner.TEETH, signed=True) for _ in range(scanner.COMBS)]
    points: list[Sequence[Element]] = []
    for comb, digit in zip(reversed(range(scanner.COMBS)), digits, strict=True):
        point = list(scan(first_table + comb, digit, after=points[-1] if points else [ONE]))
        point[signed_axis] = point[signed_axis].signed_like_entry()
        points.append(point)
    return digits, points


def _add_affine(point: edwards.Point, x: Element, y: Element) -> edwards.Point:
    return edwards.add(point, x, y, x * y, point.z)


def add_routines(program: PrimeAssembler) -> None:
    # SUM = scalar * G, in `count` columns. SUM starts as any form of infinity.
    with program.routine("p256_comb", weierstrass.P256, _SCRATCH), program.loop():
        formulas = weierstrass.Formulas(any_a=False)
        digits, points = _column(scanner.FIRST_P256_TABLE, signed_axis=1)
        total = formulas.double(weierstrass.SUM)
        for x, y in points:
            total = formulas.add_affine(total, x, y)
        program.assign(dict(zip(weierstrass.SUM, total, strict=True)), digits, _TRIES)

    # The same for Ed25519's B, from any form of the neutral point. An addition is as quick as a scan here, so a
    # column's last entry waits in registers, and is added during the next column's first scan.
    waiting = [register(weierstrass.TABLES + axis, PRODUCT_BOUND) for axis in range(2)]
    with program.routine("edwards_comb", edwards.ED25519, _SCRATCH):
        program.assign({waiting[0]: 0 * ONE, waiting[1]: ONE.copy(), edwards.SUM.t: 0 * ONE})
        with program.loop():
            digits, (*points, last) = _column(scanner.FIRST_EDWARDS_TABLE, signed_axis=0)
            extended = edwards.double(_add_affine(edwards.SUM, *waiting))
            for point in points:
                extended = _add_affine(extended, *point)
            program.assign(dict(zip([*edwards.SUM, *waiting], [*extended, *last], strict=True)), digits, _TRIES)
        program.assign(dict(zip(edwards.SUM, _add_affine(edwards.SUM, *waiting), strict=True)))
