"""The prime engine's own instructions. Operands are signed, and nothing reduces a sum."""

from enum import IntEnum


class Opcode(IntEnum):
    SUM = 0  # target = left * 0, 1, 2, 4 or 8, plus or minus right.
    PICK = 1  # target = left if the window equals the immediate, else right. Both are read.
    MULTIPLY = 2  # target = left * right / R, modulo the scaled modulus.
    MULTIPLY_HIGH = 3  # target = floor(left * right / R).
    SET_MODULUS = 4  # Every lane group takes left as M.
    SCAN = 8  # The scanner starts to look for the digit in the table that the immediate names. target = 0.
    FETCH = 9  # target = the x of what it finds, or with an immediate of 1 its y. Each can be fetched once.


LEFT_FACTORS = (0, 1, 2, 4, 8)
LEFT_FACTOR_BITS = 3


class Right(IntEnum):
    """What a SUM does with its right operand. "Negative" is the sign of the last SUM or PICK."""

    IGNORE = 0
    ADD = 1
    SUBTRACT = 2
    TOWARD_ZERO = 3  # Add if negative, else subtract.
    ADD_IF_NEGATIVE = 4
    DIGIT_SIGN = 5  # Subtract if the scalar's digit is negative, else add.
    ENTRY_SIGN = 6  # The same for the digit of the last SCAN.


def sum_immediate(left_factor: int, right: Right) -> int:
    return LEFT_FACTORS.index(left_factor) | right << LEFT_FACTOR_BITS
