"""Moduli and curves in the forms that the prime engine's driver takes."""

from collections.abc import Iterable

from monpro.gateware.prime.geometry import LIMB_BITS, SCALE_BITS, WORD_BITS, digits_for
from monpro.gateware.prime.programs.weierstrass import COMBS, TEETH
from monpro.spec.domains import Curve
from monpro.toolchain.firmware.tables.comb import comb_tables
from monpro.toolchain.firmware.tables.source import WORD_BITS as PART_BITS
from monpro.toolchain.firmware.tables.source import Source, braces, words_of

HEADER = "prime/points.h"
LOW_BITS = 2 * PART_BITS
TOP_BITS = WORD_BITS - LOW_BITS
PACKED_BITS = PART_BITS // TOP_BITS * WORD_BITS


def _scale_bits(value: int) -> int:
    return (-pow(value, -1, 1 << SCALE_BITS) % (1 << SCALE_BITS)).bit_length()


def _montgomery_r(value: int) -> int:
    return 1 << LIMB_BITS * digits_for(value.bit_length(), _scale_bits(value))


def modulus(source: Source, value: int, *, is_prepared: bool = False) -> str:
    """The initializer of a `struct modulus`. One that is prepared is quicker to enter, for about 200 bytes."""
    bits, scale_bits, r = value.bit_length(), _scale_bits(value), _montgomery_r(value)
    r_squared, shift = words_of(r * r % value, bits), scale_bits + 4 & ~3
    is_prepared &= bits + shift <= PACKED_BITS
    if is_prepared:
        lanes_modulus = -pow(value, -1, 1 << SCALE_BITS) % (1 << SCALE_BITS) * value + 1 >> SCALE_BITS
        r_squared += _packed([value << shift, 1, r * r % value, r % value, lanes_modulus], bits + shift)
    scale = f"{scale_bits} + MODULUS_IS_PREPARED" if is_prepared else scale_bits
    return braces(braces(source.number(value, bits), bits), source.array(r_squared), scale)


def _packed(numbers: Iterable[int], bits: int) -> list[int]:
    if bits > PACKED_BITS:
        raise ValueError(f"a prime curve has at most {PACKED_BITS} bits")
    parts = []
    for number in numbers:
        words = [number >> start & (1 << WORD_BITS) - 1 for start in range(0, bits, WORD_BITS)]
        parts.append(sum(word >> LOW_BITS << TOP_BITS * index for index, word in enumerate(words)))
        parts += [part for word in words for part in words_of(word, LOW_BITS)]
    return parts


def packed(residues: Iterable[int], prime: int) -> list[int]:
    """In Montgomery form, for prime_write_packed()."""
    r = _montgomery_r(prime)
    return _packed((residue * r % prime for residue in residues), prime.bit_length())


def curve_tables(source: Source, curve: Curve, scalar_bits: int, *, with_comb: bool) -> str:
    """The address of a `struct prime_curve`, whose comb takes scalars of `scalar_bits`."""
    columns = -(-scalar_bits // (COMBS * TEETH))
    comb = "NULL"
    if with_comb:
        coordinates = (axis for point in comb_tables(curve, COMBS, TEETH, columns) for axis in point)
        comb = source.array(packed(coordinates, curve.modulus), is_point_table=True)
    return source.constant(
        "prime_curve",
        a_is_minus_three=int(curve.a == curve.modulus - 3),
        constants=source.array(packed([curve.a, curve.a**2, 3 * curve.b], curve.modulus)),
        comb=comb,
        comb_columns=columns,
    )
