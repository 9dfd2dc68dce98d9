"""The schedule that turns a key into round keys."""

from litex.gen import LiteXModule
from migen import Array, C, Cat, If, Memory, Mux, Signal

from monpro.gateware.aes.field import powers, s_box
from monpro.gateware.logic import signals

KEY_BITS = (128, 192, 256)
MAX_ROUNDS = 14
EXPANSION_CYCLES = 4 * (MAX_ROUNDS + 1)


class KeySchedule(LiteXModule):
    """Holds the round keys of one key, for both directions. It writes a word a cycle, and all 60 for every size.

    Ports:
        expand       in   A pulse, while not `busy`.
        size         in   The key's length, as an index of `KEY_BITS`. Read with `expand`.
        forget       in   A pulse, while not `busy`. Overwrites all that came from the key, as reset does.
        busy         out  For 60 cycles, from the one after either pulse or reset.
        word_index   out  Asks for a word of the key, in the first 4, 6 or 8 of those.
        word         in   That word, in the same cycle, its first byte lowest.
        last_row     out  The number of rounds, from the cycle after `expand`.
        rows         in   Two numbers of rounds, from 0 to `last_row`.
        round_keys   out  Theirs, in the same cycle.
    """

    def __init__(self) -> None:
        self.expand, self.size, self.forget, self.busy = Signal(), Signal(2), Signal(), Signal(reset=1)
        self.word_index, self.word = Signal(3), Signal(32)
        self.last_row = Signal(max=MAX_ROUNDS + 1, reset=10)
        self.rows, self.round_keys = signals(2, len(self.last_row), "row"), signals(2, 128, "round_key")

        size, has_key = Signal(2), Signal()
        # Word `index` of the schedule is at `word_index` in a `group` as long as the key.
        index, group = Signal(max=EXPANSION_CYCLES), Signal(4)
        self._earlier = earlier = signals(8, 32, "earlier")
        new = Signal(32)
        previous, group_ago = earlier[0], Mux(size[1], earlier[7], Mux(size[0], earlier[5], earlier[3]))
        substituted = self._add_s_boxes(previous)
        constant = Array(C(value, 8) for value in (0, *powers(2, 14)))[group]
        self.comb += [
            If(~self.busy | ~has_key, new.eq(0))
            .Elif(group == 0, new.eq(self.word))
            .Elif(self.word_index == 0, new.eq(group_ago ^ Cat(substituted[8:], substituted[:8]) ^ constant))
            .Elif(size[1] & (self.word_index == 4), new.eq(group_ago ^ substituted))
            .Else(new.eq(group_ago ^ previous)),
        ]
        self.sync += [
            Cat(earlier).eq(Cat(new, earlier[:-1])),
            If(
                self.busy,
                index.eq(index + 1),
                self.word_index.eq(self.word_index + 1),
                If(self.word_index == 3 + (size << 1), self.word_index.eq(0), group.eq(group + 1)),
                If(index == EXPANSION_CYCLES - 1, self.busy.eq(0), Cat(index, group, self.word_index).eq(0)),
            ).Elif(self.expand | self.forget, self.busy.eq(1), has_key.eq(~self.forget)),
            If(self.expand & ~self.busy, size.eq(self.size), self.last_row.eq(10 + (self.size << 1))),
        ]
        for column in range(4):
            self._add_column(column, index[2:], new, self.busy & (index[:2] == column))

    def _add_s_boxes(self, word: Signal) -> Signal:
        """Gives the substituted word in the same cycle, so the table becomes LUTs and takes no block RAM."""
        table, substituted = Memory(8, 256, init=s_box(), name="aes_key_s_box"), Signal(32)
        self.specials += table
        for at in range(0, 32, 8):
            port = table.get_port(async_read=True)
            self.specials += port
            self.comb += port.adr.eq(word[at : at + 8]), substituted[at : at + 8].eq(port.dat_r)
        return substituted

    def _add_column(self, column: int, row: Signal, word: Signal, writing: Signal) -> None:
        words = Memory(32, MAX_ROUNDS + 1, name=f"aes_round_keys{column}")
        writer = words.get_port(write_capable=True, async_read=True)
        self.specials += words, writer
        self.comb += writer.adr.eq(row), writer.dat_w.eq(word), writer.we.eq(writing)
        for wanted, round_key in zip(self.rows, self.round_keys, strict=True):
            reader = words.get_port(async_read=True)
            self.specials += reader
            self.comb += reader.adr.eq(wanted), round_key[32 * column : 32 * column + 32].eq(reader.dat_r)
