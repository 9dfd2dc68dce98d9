"""The rounds of AES and its modes, arranged for a short path from one S-box to the next."""

from collections.abc import Sequence
from typing import Any

from litex.gen import LiteXModule
from migen import READ_FIRST, C, Cat, If, Memory, Mux, Replicate, Signal

from monpro.gateware.aes.field import INVERSE_MIX, MIX, multiply, s_box, shift_rows
from monpro.gateware.aes.keys import KeySchedule
from monpro.gateware.logic import signals, swap_bytes


class Datapath(LiteXModule):
    """Runs a round a cycle. A block takes two cycles more: one for its mode and first key, and one to enter.

    The S-boxes are block RAM, whose registers hold the state. They have an output for each direction, which is zero
    unless that direction is at work. So a round is nothing but a sum of both outputs and one register, and no
    multiplexer follows the slow RAM. Blocks are in memory order, first byte lowest.

    Ports:
        available, incoming   in    A block waits. It is read with `taking`, and in the next cycle.
        taking                out   In a cycle with `available`, once the last block has left or is leaving.
        room                  in    `outgoing` may be overwritten.
        giving                out   In the first cycle with `room` that is 12, 14 or 16 or more after `taking`.
        outgoing              out   The result, from the second cycle after `giving` until the second after the next.
        decrypt, cbc, ctr     in    Steady during a job.
        copying               in    Likewise. With `ctr`, the key stream is zero.
        chain                 in    The IV or the counter. Set it two cycles or more before the first block.
        chaining, next_chain  out   With `chaining`, the caller makes this the `chain`.
        schedule              both  Drives the first of its `rows`.
    """

    def __init__(self, schedule: KeySchedule, decrypt: Signal, cbc: Signal, ctr: Signal, chain: Signal) -> None:
        self.incoming, self.available, self.taking = Signal(128), Signal(), Signal()
        self.outgoing, self.room, self.giving = Signal(128), Signal(), Signal()
        self.next_chain, self.chaining, self.copying = Signal(128), Signal(), Signal()

        row, round_key = schedule.rows[0], schedule.round_keys[0]
        running, substituting, finished, has_result, took, gave = signals(6, 1, "flag")
        rounds_left = Signal(len(row))
        block, addend, state, result, mask = signals(5, 128, "block")
        forward, backward = self._add_s_boxes(state, Cat(decrypt, substituting))
        self.comb += [
            self.giving.eq(finished & self.room),
            self.taking.eq(~running & self.available & (~finished | self.room)),
            If(ctr, block.eq(chain))
            .Elif(cbc & ~decrypt, block.eq(self.incoming ^ Mux(has_result, result, chain)))
            .Else(block.eq(self.incoming)),
            state.eq(Cat(_mixed_bit(at, forward, backward, addend) for at in range(128))),
            If(ctr, self.next_chain.eq(self._add_counter(chain)))
            .Elif(decrypt, self.next_chain.eq(self.incoming))
            .Else(self.next_chain.eq(result)),
        ]
        self.sync += [
            addend.eq(round_key ^ (block & Replicate(~running, 128))),
            If(substituting | self.taking, row.eq(Mux(decrypt, row - 1, row + 1))).Else(
                row.eq(Mux(decrypt, schedule.last_row, 0))
            ),
            If(self.taking, running.eq(1), substituting.eq(1), rounds_left.eq(schedule.last_row)),
            If(substituting, rounds_left.eq(rounds_left - 1), If(rounds_left == 1, substituting.eq(0))),
            If(self.giving, finished.eq(0)),
            If(
                running & ~substituting,
                result.eq(forward ^ backward ^ addend),
                running.eq(0),
                finished.eq(1),
                has_result.eq(1),
            ),
            If(self.copying, result.eq(0)),
            # These are a cycle late, so that flip-flops enable the wide registers.
            took.eq(self.taking),
            gave.eq(self.giving),
            self.chaining.eq(Mux(cbc & ~decrypt, self.giving, self.taking & (cbc | ctr))),
            If(took, If(ctr, mask.eq(self.incoming)).Elif(cbc & decrypt, mask.eq(chain))),
            If(gave, self.outgoing.eq(result ^ mask)),
        ]

    def _add_s_boxes(self, state: Signal, page: Any) -> list[Signal]:
        """Gives the substituted and shifted state of a cycle ago, for each direction. Two bytes share a ROM."""
        table = s_box()
        contents = [0] * 512 + table + [table.index(byte) << 8 for byte in range(256)]
        forward, backward, *shifted = signals(4, 128, "substituted")
        for pair in range(0, 128, 16):
            rom = Memory(16, len(contents), init=contents, name="aes_s_box")
            self.specials += rom
            for at in pair, pair + 8:
                port = rom.get_port(mode=READ_FIRST)
                self.specials += port
                self.comb += port.adr.eq(Cat(state[at : at + 8], page))
                self.comb += Cat(forward[at : at + 8], backward[at : at + 8]).eq(port.dat_r)
        self.comb += shifted[0].eq(shift_rows(forward, 1)), shifted[1].eq(shift_rows(backward, -1))
        return shifted

    def _add_counter(self, chain: Signal) -> Cat:
        """`chain` plus one. The carries between its words are found a cycle ahead."""
        counter, following, carries = Signal(128), Signal(128), Signal(3)
        self.comb += counter.eq(swap_bytes(chain))
        for word, carry in enumerate([C(1), *(carries[index] for index in range(3))]):
            self.comb += following[32 * word : 32 * word + 32].eq(counter[32 * word : 32 * word + 32] + carry)
        self.sync += carries.eq(Cat(counter[:bits] == (1 << bits) - 1 for bits in (32, 64, 96)))
        return swap_bytes(following)


def _mixed_bit(at: int, forward: Signal, backward: Signal, addend: Signal) -> Any:
    column, row, bit = at // 32, at // 8 % 4, at % 8
    terms = [
        state[32 * column + source]
        for state, factors in ((backward, INVERSE_MIX), (forward, MIX))
        for source in range(32)
        if multiply(factors[source // 8 - row], 1 << source % 8) >> bit & 1
    ]
    return _balanced_sum([*terms, addend[at]])


def _balanced_sum(bits: Sequence[Any]) -> Any:
    """Synthesis does not shorten a chain of XORs."""
    while len(bits) > 1:
        bits = [*(a ^ b for a, b in zip(bits[::2], bits[1::2], strict=False)), *bits[len(bits) // 2 * 2 :]]
    return bits[0]
