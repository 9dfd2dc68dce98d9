"""The lattice engine's instructions. docs/lattice-engine.md says what each does."""

from enum import IntEnum

COEFFICIENTS = 256
COEFFICIENT_BITS = 23
SLOTS = 16
BUFFER_WORDS = 1024
VALUE_BITS = 24
"""Of a setting, and of the word that PAD absorbs."""
QUOTIENT_BITS = 12
STEADY_CYCLES = 3072
"""What an instruction takes at least if it rejects samples of a secret stream."""


class Opcode(IntEnum):
    SET = 0
    MAP = 1
    FORWARD = 2
    INVERSE = 3
    SHUFFLE = 4
    ABSORB = 5
    PAD = 6
    SQUEEZE = 7


class Setting(IntEnum):
    MODULUS = 0
    RECIPROCAL = 1
    FACTOR = 2
    OFFSET = 3
    BOUND = 4
    READ_AT = 5
    WRITE_AT = 6
    INDEX = 7
    PASSED = 8
    RATE = 9


class Source(IntEnum):
    """The first factor of a MAP. All but the first are numbers of `width` bits from a stream of words."""

    RIGHT = 0
    BUFFER = 1
    SPONGE = 2
    UNIFORM = 3
    """From the sponge, without those that reach the bound."""
    SECRET_UNIFORM = 4
    """The same, in `STEADY_CYCLES`."""
    BINOMIAL = 5
    """From the sponge, of 4 or 6 bits: the ones in the lower half and the zeros in the upper half, counted."""


class Times(IntEnum):
    """The second factor."""

    FACTOR = 0
    """The offset is added to this product, and to no other."""
    LEFT = 1
    RIGHT = 2
    TABLE = 3


class Rate(IntEnum):
    SHAKE128 = 0
    SHAKE256 = 1
    """SHA3-256 has it too."""
    SHA3_512 = 2


RATE_WORDS = {Rate.SHAKE128: 42, Rate.SHAKE256: 34, Rate.SHA3_512: 18}

FIELDS = {
    "target": range(4),
    "left": range(4, 8),
    "right": range(8, 12),
    "width": range(12, 17),
    "source": range(17, 20),
    "times": range(20, 22),
    "add": range(22, 23),
    "swap": range(23, 24),
    "quotient": range(24, 25),
    "even": range(25, 26),
    "odd": range(26, 27),
    "pack": range(27, 28),
    "check": range(28, 29),
    "opcode": range(29, 32),
    # SET, PAD, ABSORB and SQUEEZE have these in place of all but the opcode.
    "value": range(VALUE_BITS),
    "setting": range(24, 28),
    "last": range(28, 29),
}


def encode(opcode: Opcode, **fields: int) -> int:
    fields["opcode"] = opcode
    if unfit := [name for name, value in fields.items() if value >> len(FIELDS[name])]:
        raise ValueError(f"{unfit[0]} does not fit its field")
    return sum(value << FIELDS[name].start for name, value in fields.items())


def reciprocal(modulus: int) -> int:
    """The setting that goes with a modulus. See `Divider`."""
    return (1 << (46 if modulus >> (COEFFICIENT_BITS - 1) else 24)) // modulus
