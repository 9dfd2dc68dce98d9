"""The rounds of AES."""

from litex.gen import LiteXModule
from migen import If, Mux, Signal

from monpro.gateware.aes.field import INVERSE_MIX, MIX, mix_columns, shift_rows
from monpro.gateware.aes.keys import KeySchedule
from monpro.gateware.logic import signals
from monpro.studies.cores.dandalis.aes_s_boxes import SBoxes


class Rounds(LiteXModule):
    """Enciphers or deciphers a block in 10, 12 or 14 cycles, whatever the key and the data are.

    The S-boxes' own registers hold the state, and nothing of a block stays in them. Blocks are in memory order, first
    byte lowest. The next block may depend on `outgoing`, so CBC needs no cycle of its own.

    Ports:
        available          in    A block waits.
        incoming, decrypt  in    The block and its direction. They are read with `taking`.
        ready              out   While `schedule` is not busy, and no block is under way or it is `giving`.
        taking             out   In a cycle with `available` and `ready`.
        giving             out   For one cycle, as many after `taking` as the key has rounds.
        outgoing           out   The result with `giving`, and otherwise zero.
        schedule           both  Drives its `rows`. Give it a pulse only when `ready` and not `taking`.
    """

    def __init__(self, schedule: KeySchedule) -> None:
        self.available, self.incoming, self.decrypt = Signal(), Signal(128), Signal()
        self.ready, self.taking, self.giving, self.outgoing = Signal(), Signal(), Signal(), Signal(128)

        (first_row, row), (first_key, round_key) = schedule.rows, schedule.round_keys
        mixing, backwards = Signal(), Signal()  # Every round but the last mixes.
        shifted, unshifted, mixed, unmixed = signals(4, 128, "state")
        self.boxes = boxes = SBoxes(16)
        self.comb += [
            self.ready.eq(~mixing & ~schedule.busy),
            self.taking.eq(self.available & self.ready),
            first_row.eq(Mux(self.decrypt, schedule.last_row, 0)),
            shifted.eq(shift_rows(boxes.result, 1)),
            mixed.eq(mix_columns(shifted, MIX) ^ round_key),
            unshifted.eq(shift_rows(boxes.result, -1) ^ round_key),
            unmixed.eq(mix_columns(unshifted, INVERSE_MIX)),
            If(mixing, boxes.inverse.eq(backwards), boxes.value.eq(Mux(backwards, unmixed, mixed))).Elif(
                self.taking, boxes.inverse.eq(self.decrypt), boxes.value.eq(self.incoming ^ first_key)
            ),
            If(self.giving, self.outgoing.eq(Mux(backwards, unshifted, shifted ^ round_key))),
        ]
        self.sync += [
            self.giving.eq(0),
            If(
                mixing,
                row.eq(Mux(backwards, row - 1, row + 1)),
                If(row == Mux(backwards, 1, schedule.last_row - 1), mixing.eq(0), self.giving.eq(1)),
            ).Elif(
                self.taking,
                mixing.eq(1),
                backwards.eq(self.decrypt),
                row.eq(Mux(self.decrypt, schedule.last_row - 1, 1)),
            ),
        ]
