"""Field elements in formulas."""

from dataclasses import replace
from typing import Self

from monpro.gateware.binary.datapath import LATENCY
from monpro.gateware.binary.isa import SQUARINGS_BITS, Opcode, Source, Squarings, linear_immediate
from monpro.gateware.engine.formula import Cost, Digit, Node, Timing

POLYNOMIAL = Node(register=0)
POLYNOMIAL_INVERSE = Node(register=1)
"""Modulo R."""


class Element(Node):
    """An element of a wired field."""

    def __add__(self, other: Self) -> Self:
        return type(self)(Opcode.LINEAR, (self, other), linear_immediate(Source.SUM))

    def __mul__(self, other: Self) -> Self:
        return type(self)(Opcode.MULTIPLY, (self, other))

    def low_product(self, other: Node) -> Self:
        return type(self)(Opcode.MULTIPLY_LOW, (self, other))

    def copy(self) -> Self:
        return type(self)(Opcode.LINEAR, (self,), linear_immediate(Source.LEFT))

    def unless(self, bit: Digit, other: Self) -> Self:
        """`other` if the bit is set. Both are read, so no address depends on it."""
        return type(self)(Opcode.LINEAR, (self, other), linear_immediate(Source.PICK), digit=bit)

    def square(self) -> Self:
        """Rides along in the instruction that gives its operand, where that is a LINEAR."""
        is_linear = self.register is None and self.opcode == Opcode.LINEAR
        if is_linear and self.immediate % (1 << SQUARINGS_BITS) < Squarings.TWO:
            return replace(self, immediate=self.immediate + 1)
        return self.copy().square()

    def square_run_times(self) -> Self:
        return type(self)(Opcode.LINEAR, (self,), linear_immediate(Source.LEFT, Squarings.RUN))


class MontgomeryElement(Element):
    """An element times R, modulo POLYNOMIAL, while the wired modulus is the ring R + 1."""

    def __mul__(self, other: Self) -> Self:
        """(a b + q f) / R. A product modulo R + 1 is the sum of its two halves, and the low halves cancel."""
        quotient = self.low_product(other).low_product(POLYNOMIAL_INVERSE)
        return super().__mul__(other) + type(self)(Opcode.MULTIPLY, (quotient, POLYNOMIAL))

    def square(self) -> Self:
        return self * self


def timing(digits: int) -> Timing:
    """The datapath's timing for operands of one word, where latency matters most. A LINEAR is taken to square once."""
    steps = {Opcode.LINEAR: 2, Opcode.MULTIPLY: digits + 1, Opcode.MULTIPLY_LOW: digits + 1}
    return Timing({int(opcode): Cost(issue=count, latency=count + LATENCY + 1) for opcode, count in steps.items()})
