"""Stages of a pipeline that never stalls."""

from functools import reduce
from operator import or_
from typing import Any

from litex.gen import LiteXModule
from migen import If, Mux, Signal


class Pipeline(LiteXModule):
    """Its stages have no reset. Zeros enter between items, so a pipeline at rest holds nothing of them."""

    def stage(self, name: str, width: int, value: Any, only: Any = None) -> Signal:
        """`value` a cycle later, or zero if `only` was low."""
        register = Signal(width, name=name, reset_less=True)
        self.sync += register.eq(value) if only is None else If(only, register.eq(value)).Else(register.eq(0))
        return register

    def delay(self, name: str, value: Any, cycles: int) -> Any:
        for _ in range(cycles):
            value = self.stage(name, len(value), value)
        return value

    def wire(self, name: str, width: int, value: Any) -> Signal:
        """Pins an expression's width."""
        signal = Signal(width, name=name)
        self.comb += signal.eq(value)
        return signal


def one_of(*choices: tuple[Any, Any]) -> Any:
    """The value whose condition is high, or zero. No two conditions may be high together."""
    return reduce(or_, (Mux(condition, value, 0) for condition, value in choices))
