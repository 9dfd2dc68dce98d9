"""One product, division and butterfly a cycle, by any modulus that the two standards use."""

from typing import Any

from migen import Cat, Mux, Signal

from monpro.gateware.lattice.isa import COEFFICIENT_BITS, QUOTIENT_BITS, VALUE_BITS
from monpro.gateware.lattice.pipeline import Pipeline, one_of
from monpro.gateware.lattice.sequencer import Controls

_DSP_BITS = 18


class Divider(Pipeline):
    """Divides x y + offset by the modulus, with Barrett's method. The `offset` comes a cycle after `x` and `y`.

    ML-DSA's prime q takes a dividend t below 2^46, and estimates the quotient as (t >> 22) floor(2^46 / q) >> 24. The
    first truncation loses less than 0.51 and the second less than 0.01. A modulus m from 2 to 2^22 - 1 takes a t below
    2^24, and estimates t floor(2^24 / m) >> 24, which loses less than 1. So one correction is enough for either.

    Ports:
        remainder, quotient  out  `LATENCY` cycles after `x` and `y`. The quotient is only its low bits.
    """

    LATENCY = 11

    def __init__(self, x: Signal, y: Signal, offset: Signal, controls: Controls) -> None:
        modulus = controls.modulus
        dividend = self._product("dividend", x, y, offset)
        top = self.stage("top", VALUE_BITS, Mux(controls.is_dsa, dividend[22:46], dividend[:VALUE_BITS]))
        estimate = self._product("estimate", top, controls.reciprocal)[VALUE_BITS:]

        # What is left is below twice the modulus, so its low 24 bits are all of it.
        lowest = self.stage("lowest", VALUE_BITS, estimate[:_DSP_BITS] * modulus[:_DSP_BITS])
        spare = VALUE_BITS - _DSP_BITS
        first = self.stage("crossed", spare, estimate[_DSP_BITS:] * modulus[:spare])
        second = self.stage("crossed", spare, estimate[:spare] * modulus[_DSP_BITS:])
        upper = self.wire("upper", spare, lowest[_DSP_BITS:] + first + second)
        multiple = self.stage("multiple", VALUE_BITS, Cat(lowest[:_DSP_BITS], upper))
        left = self.stage("left_over", VALUE_BITS, self.delay("dividend", dividend[:VALUE_BITS], 6) - multiple)

        less = self.wire("less", VALUE_BITS + 1, left - modulus)
        self.remainder = self.stage("remainder", COEFFICIENT_BITS, Mux(less[-1], left, less))
        low_estimate = self.delay("low_estimate", estimate[:QUOTIENT_BITS], 4)
        self.quotient = self.wire("quotient", QUOTIENT_BITS, low_estimate + self.stage("was_short", 1, ~less[-1]))

    def _product(self, name: str, x: Any, y: Any, addend: Any = 0) -> Signal:
        """In three stages, with a register directly before and after each multiplier."""
        (x_low, x_high), (y_low, y_high) = ((each[:_DSP_BITS], each[_DSP_BITS:]) for each in (x, y))
        parts = []
        for first, second in ((x_low, y_low), (x_high, y_high), (x_low, y_high), (x_high, y_low)):
            parts.append(self.stage(f"{name}_part", len(first) + len(second), first * second))
        width = len(x) + len(y)
        outer = self.stage(f"{name}_outer", width, Cat(*parts[:2]) + addend)
        middle = self.stage(f"{name}_middle", len(parts[2]) + 1, parts[2] + parts[3])
        upper = self.wire(f"{name}_upper", width - _DSP_BITS, outer[_DSP_BITS:] + middle)
        return self.stage(name, width, Cat(outer[:_DSP_BITS], upper))


class Butterfly(Pipeline):
    """With p as the divider's result, `first` is left + p and `second` is left - p, both modulo the modulus.

    For the inverse transform they are left + right and (right - left) root. A `left` that is added may equal the
    modulus, and a quotient must be below it.

    Ports:
        valid, left, right  in   At most one step a cycle.
        sample, root        in   `LEAD` cycles after those.
        first, second       out  `LATENCY` cycles after `valid`.
    """

    LEAD = 2
    LATENCY = LEAD + 1 + Divider.LATENCY + 3

    def __init__(self, controls: Controls) -> None:
        self.valid = Signal()
        self.left, self.right = Signal(COEFFICIENT_BITS), Signal(COEFFICIENT_BITS)
        self.sample, self.root = Signal(COEFFICIENT_BITS), Signal(COEFFICIENT_BITS)
        self._modulus, bits, inverse = controls.modulus, COEFFICIENT_BITS, controls.is_inverse

        total, difference = self._sum(self.left, self.right), self._difference(self.left, self.right)
        left, right = self.delay("left", self.left, self.LEAD), self.delay("right", self.right, self.LEAD)
        valid = self.delay("valid", self.valid, self.LEAD)
        firsts = (controls.takes_sample, self.sample), (controls.takes_right, right), (inverse, difference)
        x = self.stage("x", bits, one_of(*firsts), only=valid)
        y = self.stage("y", bits, one_of(*zip(controls.times, (controls.factor, left, right, self.root), strict=True)))
        addend = self.stage("addend", bits, Mux(inverse, total, left), only=controls.add)
        offset = self.stage("offset", bits, controls.offset, only=self.stage("offsets", 1, valid & controls.has_offset))

        self.divider = divider = Divider(x, y, offset, controls)
        product = self.wire("product", bits, Mux(controls.quotient, divider.quotient, divider.remainder))
        addend = self.delay("addend", addend, Divider.LATENCY)
        self.first = self._sum(self.stage("augend", bits, addend), self.stage("added", bits, product, only=~inverse))
        minuend = self.stage("minuend", bits, addend, only=~inverse)
        self.second = self._difference(minuend, self.stage("subtracted", bits, divider.remainder))

    def _sum(self, left: Signal, right: Signal) -> Signal:
        whole = self.stage("whole_sum", COEFFICIENT_BITS + 1, left + right)
        less = self.wire("less_sum", COEFFICIENT_BITS + 2, whole - self._modulus)
        return self.stage("sum", COEFFICIENT_BITS, Mux(less[-1], whole, less))

    def _difference(self, left: Signal, right: Signal) -> Signal:
        signed = self.stage("signed_difference", COEFFICIENT_BITS + 1, left - right)
        return self.stage("difference", COEFFICIENT_BITS, signed + Mux(signed[-1], self._modulus, 0))
