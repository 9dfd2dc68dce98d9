"""GCM's hash (SP 800-38D, 6.4), over the blocks that the rounds give."""

from functools import reduce
from operator import xor

from litex.gen import LiteXModule
from migen import C, Cat, If, Mux, Replicate, Signal

from monpro.gateware.logic import signals

BITS = 128
_STEPS = BITS // 8
_LOW_TERMS = (0, 1, 2, 7)  # x^128 is their sum.


def _mirrored(value: Signal) -> Cat:
    """Between the order of the powers and that of memory, where each byte has its lowest power in its top bit."""
    return Cat(value[bit ^ 7] for bit in range(len(value)))


class Ghash(LiteXModule):
    """For each block, sum = (sum + block) * key, a byte a cycle. A block takes 17 cycles, whatever its value.

    Ports:
        giving, block          in   While `has_room`. The block is read in the second cycle after.
        has_room               out  Low for 16 cycles after `giving`.
        busy                   out  From the cycle after `giving` until the sum is complete.
        keying, key_word       in   While not `busy`, shifts a word in. Four set the key, from its first word.
        exchanging, new_byte   in   Likewise for the sum. Sixteen set it, from its last byte.
        last_byte              out  The sum's.
    """

    def __init__(self, block: Signal) -> None:
        self.giving, self.busy, self.keying, self.exchanging = signals(4, 1, "ghash")
        self.has_room = Signal(reset=1)
        self.key_word, self.new_byte, self.last_byte = Signal(32), Signal(8), Signal(8)

        key, total, factor, stepped = signals(4, BITS, "ghash_element")
        gave, loading, stepping = signals(3, 1, "ghash_flag")
        steps_left = Signal(max=_STEPS + 1)
        self.comb += [
            self.busy.eq(gave | loading | stepping),
            self.last_byte.eq(total[-8:]),
            stepped.eq(self._step(total, factor[-8:], key, stepping)),
        ]
        self.sync += [
            Cat(gave, loading).eq(Cat(self.giving, gave)),
            self.has_room.eq(~self.giving & ~gave & ~loading & (steps_left <= 3)),
            If(stepping, steps_left.eq(steps_left - 1), stepping.eq(steps_left != 1)),
            If(stepping | self.exchanging, total.eq(stepped)),
            factor.eq(Mux(loading, total ^ block, Cat(C(0, 8), factor[:-8]))),
            If(loading, steps_left.eq(_STEPS), stepping.eq(1), total.eq(0)),
            If(self.keying, key.eq(Cat(key[32:], self.key_word))),
        ]

    def _step(self, total: Signal, digit: Signal, key: Signal, stepping: Signal) -> Cat:
        """total * x^8 + digit * key. Between blocks the digit is zero, and `new_byte` stands for what overflows."""
        shifted, wide = signals(2, BITS + 8, "ghash_wide")
        factor, result = signals(2, BITS, "ghash_powers")
        overflow = Signal(8)
        products = ((factor & Replicate(digit[7 - at], BITS)) << at for at in range(8))
        folded = (overflow << term for term in _LOW_TERMS)
        self.comb += [
            shifted.eq(total << 8 | Mux(stepping, 0, self.new_byte)),
            factor.eq(_mirrored(key)),
            wide.eq(reduce(xor, products, _mirrored(shifted))),
            overflow.eq(Mux(stepping, wide[BITS:], 0)),
            result.eq(reduce(xor, folded, wide[:BITS])),
        ]
        return _mirrored(result)
