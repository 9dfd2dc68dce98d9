"""Multiples of a prime curve's base point, for Hamburg's comb in which every bit is +1 or -1."""

from collections.abc import Callable, Iterator
from functools import partial

from monpro.spec.algorithms import ed25519
from monpro.spec.domains import X25519_PRIME, Curve

Point = tuple[int, int]


def add_points(curve: Curve, first: Point, second: Point) -> Point:
    """Never meets infinity here: that would raise."""
    (x1, y1), (x2, y2), p = first, second, curve.modulus
    rise, run = (3 * x1 * x1 + curve.a, 2 * y1) if first == second else (y2 - y1, x2 - x1)
    slope = rise * pow(run, -1, p) % p
    x = (slope * slope - x1 - x2) % p
    return x, (slope * (x1 - x) - y1) % p


def comb_tables(curve: Curve, combs: int, teeth: int, columns: int) -> Iterator[Point]:
    add = partial(add_points, curve)
    return comb_entries(
        (curve.x, curve.y), add, lambda point: (point[0], -point[1] % curve.modulus), combs, teeth, columns
    )


def edwards_comb_tables(combs: int, teeth: int, columns: int) -> Iterator[Point]:
    p = X25519_PRIME

    def add(first: Point, second: Point) -> Point:
        (x1, y1), (x2, y2) = first, second
        cross = ed25519.D * x1 * x2 * y1 * y2
        return (x1 * y2 + x2 * y1) * pow(1 + cross, -1, p) % p, (y1 * y2 + x1 * x2) * pow(1 - cross, -1, p) % p

    return comb_entries(ed25519.BASE, add, lambda point: (p - point[0], point[1]), combs, teeth, columns)


def comb_entries(
    base: Point,
    add: Callable[[Point, Point], Point],
    negate: Callable[[Point], Point],
    combs: int,
    teeth: int,
    columns: int,
) -> Iterator[Point]:
    """For each comb from the lowest, its 2^(teeth - 1) entries.

    Row r of the scalar has the weight 2^(r columns). An entry adds its comb's top row, and adds or subtracts each lower
    row as that bit of its index is one or zero.
    """
    rows = [base]
    while len(rows) < combs * teeth:
        point = rows[-1]
        for _ in range(columns):
            point = add(point, point)
        rows.append(point)
    for comb in range(combs):
        *lower, top = rows[comb * teeth : (comb + 1) * teeth]
        entries = [top]
        for row in reversed(lower):
            entries = [add(entry, term) for entry in entries for term in (negate(row), row)]
        yield from entries
