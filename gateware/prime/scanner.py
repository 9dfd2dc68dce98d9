"""The base points' tables that the engine holds, for P-256 and Ed25519, and the unit that reads them."""

from functools import cache

from litex.gen import LiteXModule
from migen import READ_FIRST, Cat, If, Memory, Mux, Record, Replicate, Signal

from monpro.gateware.engine.operands import PARITY_SPAN, parity
from monpro.gateware.prime.combs import comb_tables, edwards_comb_tables
from monpro.gateware.prime.geometry import WORD_BITS, montgomery_r
from monpro.spec.domains import CURVES, X25519_PRIME

COMBS, TEETH, COLUMNS = 4, 6, 16
"""For blinded scalars of 384 bits."""
FIRST_P256_TABLE, FIRST_EDWARDS_TABLE = 0, COMBS
ENTRY_BITS, TABLE_BITS = TEETH - 1, 3
WORDS = 4
"""Of a coordinate."""
LATENCY = (WORDS << ENTRY_BITS) + 4
"""From taking a SCAN until a FETCH can be taken."""

_PAIR_BITS = 2 * WORD_BITS
_NUMBER_BITS = ENTRY_BITS + TABLE_BITS
_SPANS = range(0, _PAIR_BITS, PARITY_SPAN)
assert len(_SPANS) == _NUMBER_BITS


@cache
def entries() -> list[tuple[int, int]]:
    """In Montgomery form, table after table."""
    p256 = next(curve for curve in CURVES if curve.name == "P-256")
    curves = [
        (p256.modulus, comb_tables(p256, COMBS, TEETH, COLUMNS)),
        (X25519_PRIME, edwards_comb_tables(COMBS, TEETH, COLUMNS)),
    ]
    return [(x * montgomery_r(p) % p, y * montgomery_r(p) % p) for p, points in curves for x, y in points]


def _stored(number: int, word: int) -> int:
    """A word of x and the same of y. Their parity bits are XORed with the entry's number, so they tell both."""
    x, y = (axis >> word * WORD_BITS & (1 << WORD_BITS) - 1 for axis in entries()[number])
    pair = x | y << WORD_BITS
    parities = sum((pair >> start & (1 << PARITY_SPAN) - 1).bit_count() % 2 << at for at, start in enumerate(_SPANS))
    return pair | (parities ^ number) << _PAIR_BITS


class Scanner(LiteXModule):
    """Reads all of one table, a word of x and of y each cycle, and keeps one entry. No address depends on which.

    The entry turns in two rings of registers, which hold the table's first entry until the wanted one passes. Any other
    entry is a point of the curve too, so no later check would see it: the scanner itself checks which one it has kept.

    Ports:
        start                   in   Not while `busy`, and only once the last fetch has ended.
        table, entry, negative  in   Read with `start`.
        busy                    out  From two cycles after `start`, until LATENCY - 1 cycles after.
        is_negative             out  `negative` as it was read, from two cycles after `start`.
        fetch_x, fetch_y        in   Each takes the next word of that coordinate, lowest first. Zeros follow the last.
        word                    out  That word, two cycles later, and otherwise zero.
        damaged                 out  Pulses after a wrong word or number, or a fetch of an entry that was not found.
    """

    def __init__(self) -> None:
        self.start, self.busy, self.damaged = Signal(), Signal(), Signal()
        self.table, self.entry, self.negative = Signal(TABLE_BITS), Signal(ENTRY_BITS), Signal()
        self.is_negative, self.fetch_x, self.fetch_y = Signal(), Signal(), Signal()
        self.word = Signal(WORD_BITS)

        words = [_stored(number, word) for number in range(len(entries())) for word in range(WORDS)]
        self.specials.memory = Memory(_PAIR_BITS + _NUMBER_BITS, len(words), init=words, name="combs")
        self.specials.rom = rom = self.memory.get_port(has_re=True, mode=READ_FIRST)

        layout = [("entry", ENTRY_BITS), ("table", TABLE_BITS), ("negative", 1), ("parity", 1)]
        offered, wanted, starting = Record(layout), Record(layout), Signal()
        request = Cat(self.entry, self.table, self.negative)
        # A word is addressed in stage 0, leaves the ROM in 1, enters the rings in 2, and is checked in 3.
        place, valid = Signal(max=WORDS << ENTRY_BITS), Signal(4)
        entry_1, entry_2, entry_3 = (Signal(ENTRY_BITS, name=f"entry_{stage}") for stage in (1, 2, 3))
        stored, number = Signal(len(rom.dat_r), reset_less=True), Signal(_NUMBER_BITS)
        taking, has_found = Signal(), Signal()
        self.comb += [
            rom.adr.eq(Cat(place, wanted.table)),
            rom.re.eq(valid[0]),
            self.is_negative.eq(wanted.negative),
        ]
        self.sync += [
            starting.eq(self.start),
            offered.raw_bits().eq(Cat(request, parity(request))),
            valid[1:].eq(valid[:-1]),
            If(valid[0], place.eq(place + 1), If(place == (WORDS << ENTRY_BITS) - 1, valid[0].eq(0))),
            If(~valid[0] & ~valid[1], self.busy.eq(0)),
            entry_1.eq(place[-ENTRY_BITS:]),
            entry_2.eq(entry_1),
            entry_3.eq(entry_2),
            taking.eq(valid[1] & ((entry_1 == 0) | (entry_1 == wanted.entry))),
            If(valid[1], stored.eq(rom.dat_r)),
            If(valid[2], number.eq(Cat(parity(stored[at : at + PARITY_SPAN]) for at in _SPANS) ^ stored[_PAIR_BITS:])),
            If(taking & (entry_2 == wanted.entry), has_found.eq(1)),
            If(starting, wanted.raw_bits().eq(offered.raw_bits()), valid[0].eq(1), self.busy.eq(1), has_found.eq(0)),
            self.damaged.eq(
                parity(wanted.raw_bits())
                | (valid[3] & (number != Cat(entry_3, wanted.table)))
                | ((self.fetch_x | self.fetch_y) & ~has_found)
            ),
        ]
        self._add_rings(stored, valid, taking)

    def _add_rings(self, stored: Signal, valid: Signal, taking: Signal) -> None:
        leaving = []
        for axis, fetch in enumerate([self.fetch_x, self.fetch_y]):
            ring = Signal(WORDS * WORD_BITS, name=f"ring_{'xy'[axis]}")
            moving, giving, head = Signal(), Signal(), Signal(WORD_BITS)
            tail, found = ring[:WORD_BITS], stored[axis * WORD_BITS : (axis + 1) * WORD_BITS]
            self.comb += head.eq(Mux(taking, found, Mux(valid[2], tail, 0)))
            self.sync += [
                moving.eq(valid[1] | fetch),
                giving.eq(fetch),
                If(moving, ring.eq(Cat(ring[WORD_BITS:], head))),
            ]
            leaving.append(tail & Replicate(giving, WORD_BITS))
        self.sync += self.word.eq(leaving[0] | leaving[1])
