"""The gateware's share of Pornin and Stern's search: copies of A5/1 that try every state of an affine space."""

from typing import Any

from migen import Cat, If, Mux, Signal

from monpro.studies.cores.logic import rotated_left, xor_all
from monpro.studies.cores.ports import Ports
from monpro.studies.methods.a5 import REGISTERS, STATE_BITS


class Sweep(Ports):
    """Finds the members of a space whose first `tested_bits` of output are the given ones.

    A job has a beat for each vector of the basis, at most `most_dimensions`, and then one with the origin and the
    `output`, first bit lowest. The results are the index of each match in Gray's order, and then the space's size.
    A lane loads a state in one cycle and steps once for each bit. The `lanes`, at most `tested_bits`, load in turn, so
    that one counter serves them all and no two give their verdicts at once.
    """

    def __init__(self, lanes: int, most_dimensions: int, tested_bits: int) -> None:
        width, period = most_dimensions + 1, tested_bits + 1
        super().__init__(width, vector=STATE_BITS, is_origin=1, output=tested_bits)
        given = self.given
        dimensions, size = Signal(max=width, name="dimensions"), Signal(width, reset=1, name="size")
        issued, candidate = Signal(width, name="issued"), Signal(STATE_BITS, name="candidate", reset_less=True)
        # Two rings that go round once for each trial. Lane i loads at turn[i], and `wanted[i]` is its next output.
        turn, wanted = Signal(period, name="turn"), Signal(period, name="wanted", reset_less=True)

        following = self.wire(width, issued + 1)
        carry_stop = self.wire(width, following & ~issued)
        flipped = Cat(
            Cat(carry_stop[place] for place in range(width) if place >> bit & 1) != 0 for bit in range(len(dimensions))
        )
        is_basis = self.wire(1, self.taking & ~given["is_origin"])
        step = self.memory(width, self.wire(len(dimensions), flipped), dimensions, given["vector"], is_basis)

        has_more, is_a_turn = self.wire(1, issued < size), self.wire(1, turn[:lanes] != 0)
        hits = [self._add_lane(candidate, has_more, turn[lane], turn[lane + 1], wanted[lane]) for lane in range(lanes)]
        is_over = self.wire(1, is_a_turn & (issued == self.wire(width, size + lanes)))
        self.comb += self.ready.eq(turn == 0)
        self.sync += [
            turn.eq(rotated_left(turn, 1)),
            wanted.eq(rotated_left(wanted, 1)),
            self.done.eq((Cat(hits) != 0) | is_over),
            self.result.eq(issued - lanes),
            If(is_a_turn, issued.eq(following), candidate.eq(candidate ^ step)),
            If(is_basis, dimensions.eq(dimensions + 1), size.eq(size << 1)),
            If(
                self.taking & given["is_origin"],
                candidate.eq(given["vector"]),
                turn.eq(1),
                wanted.eq(Cat(given["output"][bit] for bit in reversed(range(tested_bits)))),
            ),
            If(is_over, turn.eq(0), issued.eq(0), dimensions.eq(0), size.eq(1)),
        ]

    def _add_lane(self, candidate: Signal, has_more: Signal, loads: Any, has_loaded: Any, wanted: Any) -> Signal:
        """Gives whether the state that it is about to replace has matched. A state has no output before its step."""
        held = [Signal(register.length, name="register", reset_less=True) for register in REGISTERS]
        a, b, c = clocking = [own[register.clocking_bit] for register, own in zip(REGISTERS, held, strict=True)]
        majority = self.wire(1, a & b | a & c | b & c)
        for register, own, bit in zip(REGISTERS, held, clocking, strict=True):
            shifted = Cat(xor_all([own[tap] for tap in register.taps]), own[:-1])
            loaded = candidate[register.start : register.start + register.length]
            self.sync += If(loads | (bit == majority), own.eq(Mux(loads, loaded, shifted)))
        is_alive = Signal(name="is_alive")
        survives = self.wire(1, is_alive & (xor_all([own[-1] for own in held]) == wanted))
        self.sync += If(loads, is_alive.eq(has_more)).Elif(~has_loaded, is_alive.eq(survives))
        return self.wire(1, loads & survives)
