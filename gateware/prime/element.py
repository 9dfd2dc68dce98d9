"""Residues in formulas, with a proof that they never overflow."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from monpro.gateware.engine.assembler import Assembler, Value
from monpro.gateware.engine.formula import Cost, Digit, Node, Timing
from monpro.gateware.prime import scanner
from monpro.gateware.prime.datapath import WRITE_LATENCY
from monpro.gateware.prime.geometry import HEADROOM_BITS, TILE_LANES
from monpro.gateware.prime.isa import LEFT_FACTORS, Opcode, Right, sum_immediate

HEADROOM = 1 << HEADROOM_BITS
INNER_LOOP_TRIES = 8000
"""Half a second for each formula, which saves about a tenth of its cycles."""


@dataclass(eq=False)
class Element(Node):
    """A signed residue whose magnitude is at most `bound` times R / HEADROOM, which the scaled modulus is below.

    A bound of zero marks a plain integer, whose range is the driver's business.
    """

    bound: float = 0

    def __post_init__(self) -> None:
        if self.bound >= HEADROOM / 2:
            raise ValueError("a value could outgrow R / 2")

    def __add__(self, other: "Element") -> "Element":
        return self.sum(Right.ADD, other)

    def __sub__(self, other: "Element") -> "Element":
        return self.sum(Right.SUBTRACT, other)

    def __mul__(self, other: "Element") -> "Element":
        """Montgomery's product: |A B + Q N'| / R < |A| |B| / R + N'."""
        return Element(Opcode.MULTIPLY, (self, other), bound=1 + self.bound * other.bound / HEADROOM)

    def __rmul__(self, factor: int) -> "Element":
        """One instruction for 0 to 5, 8 and 9."""
        if factor in LEFT_FACTORS:
            return Element(Opcode.SUM, (self,), sum_immediate(factor, Right.IGNORE), bound=factor * self.bound)
        return (factor - 1) * self + self

    def sum(self, right: Right, other: "Element", bound: float | None = None) -> "Element":
        """A small factor on the left rides along in the same instruction."""
        is_multiple = self.register is None and self.opcode == Opcode.SUM and len(self.operands) == 1
        left, factor = (self.operands[0], LEFT_FACTORS[self.immediate]) if is_multiple else (self, 1)
        bound = self.bound + other.bound if bound is None else bound
        return Element(Opcode.SUM, (left, other), sum_immediate(factor, right), bound=bound)

    def copy(self) -> "Element":
        return 1 * self

    def square(self) -> "Element":
        return self * self

    def high_product(self, other: "Element") -> "Element":
        return Element(Opcode.MULTIPLY_HIGH, (self, other))

    def low_product(self, other: "Element") -> "Element":
        """The product modulo R, when the scaled modulus is R - 1: Montgomery's product is then both halves' sum."""
        return (self * other).sum(Right.SUBTRACT, self.high_product(other), bound=0)

    def signed_like(self, digit: Digit) -> "Element":
        signed = (0 * self).sum(Right.DIGIT_SIGN, self)
        signed.digit = digit
        return signed

    def signed_like_entry(self) -> "Element":
        return (0 * self).sum(Right.ENTRY_SIGN, self)


def register(number: int, bound: float) -> Element:
    return Element(register=number, bound=bound)


def pick(entry: Element, otherwise: Element, index: int, digit: Digit | None = None) -> Element:
    """`entry` if the window is `index`. Without `digit`, the window is as the last formula left it."""
    return Element(Opcode.PICK, (entry, otherwise), index, digit=digit, bound=max(entry.bound, otherwise.bound))


def look_up(table: Sequence[Element], digit: Digit) -> Element:
    """The entry that the digit's window names. Every entry is read, so no address depends on it."""
    found = table[0]
    for index, entry in enumerate(table[1:], 1):
        found = pick(entry, found, index, digit)
    return found


def scan(table: int, digit: Digit, after: Sequence[Element]) -> tuple[Element, Element]:
    """The x and y of the entry that the digit's window names, in a table of the scanner's.

    `after` is what must be done first: one or two values, which include all that is made of the last entry's sign.
    """
    started = Element(Opcode.SCAN, tuple(after), table, digit=digit)
    return Element(Opcode.FETCH, (started,), 0, bound=1), Element(Opcode.FETCH, (started,), 1, bound=1)


def timing(digits: int, groups: int) -> Timing:
    """The datapath's timing for unfolded operands."""
    words = -(-digits // TILE_LANES)
    drain = 2 * (digits + 2) + 5
    word_sum = Cost(issue=words, latency=WRITE_LATENCY, write=range(words))
    product = Cost(issue=words, latency=drain + WRITE_LATENCY, write=range(drain, drain + words), unit=drain + 1)
    costs = {Opcode.SUM: word_sum, Opcode.PICK: word_sum, Opcode.MULTIPLY: product, Opcode.MULTIPLY_HIGH: product}
    costs |= {Opcode.FETCH: word_sum, Opcode.SCAN: Cost(issue=words, latency=scanner.LATENCY, write=range(words))}
    return Timing({int(opcode): cost for opcode, cost in costs.items()}, groups)


class PrimeAssembler(Assembler):
    """Refuses a result that could exceed the bound of its register."""

    def assign(self, results: Mapping[Value, Value], digits: Sequence[Digit] = (), tries: int = 0) -> None:
        for target, result in results.items():
            if isinstance(target, Element) and isinstance(result, Element) and 0 < target.bound < result.bound:
                raise ValueError(f"register {target.register} is bounded by {target.bound}, not {result.bound:.2f}")
        super().assign(results, digits, tries)
