"""The binary engine's sizes, and the moduli that its wiring reduces by."""

from dataclasses import dataclass

from monpro.spec.domains import CURVES

WORD_BITS = 192
MAX_WORDS = 3
REGISTERS = 32
REGISTER_SHIFT = 2
"""Register r starts at word r << REGISTER_SHIFT."""
SCALAR_WORDS = 32
"""For the longest blinded scalar and the word below it. So few go into LUTs, and take no block RAM."""

DIGIT_SIZES = (8, 12, 16, 24, 32, 48)
"""A digit divides a word, and times the lower terms of any wired modulus it still fits in one."""


@dataclass(frozen=True)
class Modulus:
    """Bit i of `polynomial` is the coefficient of x^i."""

    polynomial: int

    @property
    def degree(self) -> int:
        return self.polynomial.bit_length() - 1

    @property
    def words(self) -> int:
        return -(-self.degree // WORD_BITS)

    @property
    def top_bits(self) -> int:
        """How much of its last word a residue fills."""
        return self.degree - (self.words - 1) * WORD_BITS

    @property
    def lower_terms(self) -> list[int]:
        return [exponent for exponent in range(self.degree) if self.polynomial >> exponent & 1]


RINGS = tuple(Modulus(1 << words * WORD_BITS | 1) for words in range(1, MAX_WORDS + 1))
"""R + 1, for each length of operand. Montgomery's product for any other polynomial is built from products in these."""

FIELDS = tuple(map(Modulus, sorted({curve.modulus for curve in CURVES if curve.field == "binary"})))
"""The fields of the named curves, which have a squarer each."""

WIRED = RINGS + FIELDS
"""In the order of the `modulus` register's values."""
