"""Moduli and curves in the forms that the software back end for prime fields takes."""

from monpro.gateware.prime.combs import comb_tables
from monpro.spec.domains import Curve
from monpro.toolchain.firmware.tables.source import WORD_BITS, Source, braces, words_of

HEADER = "arithmetic/software/prime/points.h"
COMBS = 2
TEETH = 5


def _montgomery_r(value: int) -> int:
    return 1 << -(-value.bit_length() // WORD_BITS) * WORD_BITS


def modulus(source: Source, value: int, *, is_prepared: bool = False) -> str:
    """The initializer of a `struct modulus`. Software has nothing to prepare."""
    bits = value.bit_length()
    r_squared = source.number(_montgomery_r(value) ** 2 % value, bits)
    return braces(value=braces(source.number(value, bits), bits), r_squared=r_squared)


def curve_tables(source: Source, curve: Curve, scalar_bits: int, *, with_comb: bool) -> str:
    """The address of a `struct software_curve`, whose comb takes scalars of `scalar_bits`."""

    def in_form(*residues: int) -> list[int]:
        r = _montgomery_r(curve.modulus)
        return [word for residue in residues for word in words_of(residue * r % curve.modulus, curve.field_bits)]

    columns = -(-scalar_bits // (COMBS * TEETH))
    comb = "NULL"
    if with_comb:
        coordinates = (axis for point in comb_tables(curve, COMBS, TEETH, columns) for axis in point)
        comb = source.array(in_form(*coordinates), is_point_table=True)
    return source.constant(
        "software_curve",
        a_is_minus_three=int(curve.a == curve.modulus - 3),
        a=source.array(in_form(curve.a)),
        three_b=source.array(in_form(3 * curve.b)),
        comb=comb,
        combs=COMBS,
        teeth=TEETH,
        columns=columns,
    )
