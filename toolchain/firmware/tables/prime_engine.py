"""Moduli and curves in the forms that the prime engine's driver takes."""

from collections.abc import Iterable

from monpro.gateware.prime import scanner
from monpro.gateware.prime.combs import comb_tables
from monpro.gateware.prime.geometry import SCALE_BITS, WORD_BITS, montgomery_r, scale_bits_of
from monpro.gateware.prime.programs.weierstrass import COMBS, TEETH
from monpro.spec.domains import Curve
from monpro.toolchain.firmware.tables.source import WORD_BITS as PART_BITS
from monpro.toolchain.firmware.tables.source import Source, braces, words_of

HEADER = "prime/points.h"
LOW_BITS = 2 * PART_BITS
TOP_BITS = WORD_BITS - LOW_BITS
PACKED_BITS = PART_BITS // TOP_BITS * WORD_BITS


def modulus(source: Source, value: int, *, is_prepared: bool = False) -> str:
    """The initializer of a `struct modulus`. One that is prepared is quicker to enter, for about 200 bytes."""
    bits, scale_bits, r = value.bit_length(), scale_bits_of(value), montgomery_r(value)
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
    r = montgomery_r(prime)
    return _packed((residue * r % prime for residue in residues), prime.bit_length())


def resident_comb(source: Source, routine: str, scalar_bits: int) -> str:
    """The initializer of a `struct prime_comb` whose tables are in the engine."""
    rows = scanner.COMBS * scanner.TEETH
    source.require(f"{scalar_bits} <= {rows * scanner.COLUMNS}")
    return braces(routine=f"PRIME_RUN_{routine}", rows=rows, columns=scanner.COLUMNS)


def curve_tables(source: Source, curve: Curve, scalar_bits: int, *, with_comb: bool, is_resident: bool = False) -> str:
    """The address of a `struct prime_curve`, whose comb takes scalars of `scalar_bits`."""
    comb = braces(routine=0)
    if is_resident:
        comb = resident_comb(source, "P256_COMB", scalar_bits)
    elif with_comb:
        columns = -(-scalar_bits // (COMBS * TEETH))
        coordinates = (axis for point in comb_tables(curve, COMBS, TEETH, columns) for axis in point)
        tables = source.array(packed(coordinates, curve.modulus), is_point_table=True)
        comb = braces(routine="PRIME_RUN_COMB_MULTIPLY", rows=COMBS * TEETH, columns=columns, tables=tables)
    return source.constant(
        "prime_curve",
        a_is_minus_three=int(curve.a == curve.modulus - 3),
        constants=source.array(packed([curve.a, curve.a**2, 3 * curve.b], curve.modulus)),
        comb=comb,
    )
