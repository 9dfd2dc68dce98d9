"""The memory that holds an exponent or a scalar."""

from litex.gen import LiteXModule
from migen import READ_FIRST, Cat, If, Memory, Mux, Record, Signal

from monpro.gateware.engine.isa import SCALAR_WORDS
from monpro.gateware.engine.operands import parity

CURSOR_BITS = (32 * SCALAR_WORDS).bit_length()


class ScalarReader(LiteXModule):
    """Holds a scalar of up to `words` and yields its bits, one for each `advance`, three cycles apart at the closest.

    The cursor moves by `stride`, and by `wrap` as well when that takes it below zero. So one reader serves windows from
    the top, bits from the bottom, and the columns of a comb. Each word has a parity bit.

    Ports:
        write         in   With `enable`, stores a word. `bit` shows it three cycles later.
        seek, start   in   With `seek`, the cursor becomes `start`.
        advance       in   Takes `bit` and moves the cursor. Only with `ready`.
        stride, wrap  in   Read with `advance`.
        bit           out  The bit at the cursor, while `ready`.
        ready         out  Low for the two cycles after `seek` or `advance`.
        damaged       out  Pulses in the cycle after `advance` if the parity of that bit's word is wrong.
        tally         out  The bits taken since `seek`, each at its place in a word, and the cursor, all XORed together.
    """

    def __init__(self, words: int) -> None:
        self.write = Record([("enable", 1), ("address", (words - 1).bit_length()), ("data", 32)])
        self.seek = Signal()
        self.start = Signal(CURSOR_BITS)
        self.stride = Signal(CURSOR_BITS)
        self.wrap = Signal(CURSOR_BITS)
        self.advance = Signal()
        self.bit = Signal()
        self.ready = Signal()
        self.damaged = Signal()
        self.tally = Signal(32)

        self.specials.memory = Memory(33, words, name="scalar")
        writer = self.memory.get_port(write_capable=True, mode=READ_FIRST)
        reader = self.memory.get_port(mode=READ_FIRST)
        self.specials += writer, reader

        cursor = Signal(CURSOR_BITS)
        moved = Signal(CURSOR_BITS)
        word = Signal(33, reset_less=True)
        settling = Signal(2)
        place, taken = Signal(32), Signal(32)
        self.comb += [
            writer.we.eq(self.write.enable),
            writer.adr.eq(self.write.address),
            writer.dat_w.eq(Cat(self.write.data, parity(self.write.data))),
            reader.adr.eq(cursor[5:]),
            moved.eq(cursor + self.stride),
            self.bit.eq(word >> cursor[:5]),
            self.ready.eq(settling == 0),
            place.eq(1 << cursor[:5]),
            self.tally.eq(taken ^ cursor),
        ]
        self.sync += [
            word.eq(reader.dat_r),
            settling.eq(Cat(self.seek | self.advance, settling[0])),
            If(self.seek, cursor.eq(self.start)).Elif(self.advance, cursor.eq(moved + Mux(moved[-1], self.wrap, 0))),
            self.damaged.eq(0),
            If(self.advance, self.damaged.eq(parity(word)), taken.eq(taken ^ (word & place))),
            If(self.seek, taken.eq(0)),
        ]
