"""Ed25519's constants and comb, for the prime engine."""

from monpro.gateware.prime.programs.weierstrass import COMBS, TEETH
from monpro.spec.algorithms.ed25519 import BASE, D
from monpro.spec.algorithms.ed25519 import ORDER as ORDER
from monpro.spec.domains import X25519_PRIME as PRIME
from monpro.toolchain.firmware.tables import prime_engine
from monpro.toolchain.firmware.tables.comb import Point, comb_entries
from monpro.toolchain.firmware.tables.source import Source, braces


def _add(first: Point, second: Point) -> Point:
    (x1, y1), (x2, y2) = first, second
    cross = D * x1 * x2 * y1 * y2
    x, y = (x1 * y2 + x2 * y1) * pow(1 + cross, -1, PRIME), (y1 * y2 + x1 * x2) * pow(1 - cross, -1, PRIME)
    return x % PRIME, y % PRIME


def curve(source: Source, scalar_bits: int) -> str:
    """The initializer of a `struct curve`, whose comb takes scalars of `scalar_bits`."""
    bits, columns = PRIME.bit_length(), -(-scalar_bits // (COMBS * TEETH))
    points = comb_entries(BASE, _add, lambda point: (PRIME - point[0], point[1]), COMBS, TEETH, columns)
    field = source.constant(
        "edwards",
        d=source.number(D, bits),
        two_d=source.array(prime_engine.packed([2 * D], PRIME)),
        root_of_minus_one=source.number(pow(2, (PRIME - 1) // 4, PRIME), bits),
        root_exponent=source.number((PRIME + 3) // 8, bits),
        comb=source.array(
            prime_engine.packed((axis for point in points for axis in point), PRIME), is_point_table=True
        ),
        comb_columns=columns,
    )
    return braces(field_bits=bits, order=prime_engine.modulus(source, ORDER, is_prepared=True), field=field)
