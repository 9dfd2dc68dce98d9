"""Between words of 32 bits and numbers of fewer, the lowest bit first."""

from migen import Array, Cat, Constant, If, Mux, Signal

from monpro.gateware.lattice.isa import COEFFICIENT_BITS
from monpro.gateware.lattice.pipeline import Pipeline
from monpro.gateware.lattice.queue import Queue
from monpro.gateware.lattice.sequencer import Controls


class Unpacker(Pipeline):
    """Cuts the words of a queue into samples of 1 to 24 bits, one a cycle. A sample loses its 24th bit.

    Ports:
        enable                      in   While it is low, the unpacker is erased.
        want                        in   Asks for a sample.
        taking                      out  One is taken in this cycle.
        pop                         out  For the queue.
        valid, sample, is_accepted  out  Three cycles after `taking`. The last is low if it is to be rejected.
    """

    def __init__(self, words: Queue, controls: Controls) -> None:
        self.enable, self.want, self.taking, self.pop = Signal(), Signal(), Signal(), Signal()

        low, high = Signal(32, reset_less=True), Signal(32, reset_less=True)
        start, end, loaded = Signal(5), Signal(6), Signal(2)
        self.comb += [
            self.taking.eq(self.want & words.valid & loaded[1]),
            self.pop.eq(self.enable & words.valid & (~loaded[1] | (self.want & end[5]))),
        ]
        self.sync += [
            If(self.pop, low.eq(high), high.eq(words.head), loaded.eq(Cat(1, loaded))),
            If(self.taking, start.eq(end), end.eq(end[:5] + controls.width)),
            If(~self.enable, low.eq(0), high.eq(0), loaded.eq(0), start.eq(0), end.eq(controls.width)),
        ]

        window = self.wire("window", 64, Cat(low, high))
        coarse = self.stage("coarse", COEFFICIENT_BITS + 7, window >> Cat(Constant(0, 3), start[3:]), only=self.taking)
        number = self.stage("number", COEFFICIENT_BITS, (coarse >> self.delay("shift", start[:3], 1)) & controls.mask)

        ones = Array(value.bit_count() for value in range(8))
        is_wide = controls.width[1]
        lower = self.wire("lower", 3, Mux(is_wide, number[:3], number[:2]))
        upper = self.wire("upper", 3, Mux(is_wide, number[3:6] ^ 7, number[2:4] ^ 3))
        counted = self.wire("counted", 3, self.wire("plus", 2, ones[lower]) + self.wire("minus", 2, ones[upper]))
        self.sample = self.stage("sample", COEFFICIENT_BITS, Mux(controls.is_binomial, counted, number))
        self.is_accepted = self.stage("is_accepted", 1, (number < controls.bound) | ~controls.rejects)
        self.valid = self.delay("sample_valid", self.taking, 3)


class Packer(Pipeline):
    """Joins the low bits of numbers, 1 to 23 of each, into words.

    Ports:
        clear           in   Starts a new word.
        valid, number   in   At most one a cycle.
        has_word, word  out  `LATENCY` cycles after the number that fills it, and otherwise zero.
    """

    LATENCY = 3

    def __init__(self, controls: Controls) -> None:
        self.clear, self.valid, self.number = Signal(), Signal(), Signal(COEFFICIENT_BITS)

        position, rest = Signal(5), Signal(32, reset_less=True)
        end = self.wire("end", 6, position + controls.width)
        masked = self.wire("masked", COEFFICIENT_BITS, self.number & controls.mask)
        fine = self.stage("fine", COEFFICIENT_BITS + 7, masked << position[:3], only=self.valid)
        placed = self.stage("placed", 64, fine << Cat(Constant(0, 3), self.delay("bytes", position[3:], 1)))
        fills = self.delay("fills", self.stage("fills", 1, self.valid & end[5]), 1)
        joined = self.wire("joined", 32, rest | placed[:32])
        self.sync += [
            If(self.valid, position.eq(end)),
            rest.eq(Mux(fills, placed[32:], joined)),
            If(self.clear, position.eq(0), rest.eq(0)),
        ]
        self.word, self.has_word = self.stage("packed", 32, joined, only=fills), self.delay("has_packed", fills, 1)
