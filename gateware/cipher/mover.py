"""The DMA that feeds a cipher's rounds and stores their results."""

from typing import Any

from litex.gen import LiteXModule
from litex.soc.interconnect import wishbone
from migen import Array, Cat, If, Mux, Signal


class Mover(LiteXModule):
    """After `start`, moves `blocks` blocks from `source` through `rounds` to `destination`, a block in each burst.

    Writing trails reading, so the two may be the same address.

    Ports:
        start                        in      A pulse, while `idle`.
        source, destination, blocks  in      Read with `start`.
        holding                      in      Keeps the rounds from giving a result.
        discarding                   in      Steady during a job, which then writes nothing.
        idle                         out     Low from the cycle after `start` until the last word's write is
                                             acknowledged.
        dma                          master  Wishbone: incrementing bursts, at a word a cycle if the slave allows. An
                                             idle cycle follows each write burst.
        rounds                       both    Drives its `incoming`, `available` and `room`. `incoming` holds for the
                                             cycle after `taking`. Reads `outgoing` from the second after `giving`.
    """

    def __init__(
        self, dma: wishbone.Interface, rounds: Any, source: Signal, destination: Signal, blocks: Signal
    ) -> None:
        self.start, self.idle, self.holding, self.discarding = Signal(), Signal(), Signal(), Signal()

        words = len(rounds.incoming) // 32
        read_address, write_address = Signal(30), Signal(30)
        to_read, to_write = Signal(len(blocks)), Signal(len(blocks))
        word, is_last, must_write = Signal(max=words), Signal(), Signal()
        self.comb += [
            is_last.eq(word == words - 1),
            dma.stb.eq(dma.cyc),
            dma.sel.eq(0b1111),
            dma.cti.eq(Mux(is_last, wishbone.CTI_BURST_END, wishbone.CTI_BURST_INCREMENTING)),
            dma.adr.eq(Mux(dma.we, write_address, read_address)),
            dma.dat_w.eq(Array(rounds.outgoing[32 * at : 32 * at + 32] for at in range(words))[word]),
            rounds.room.eq(~must_write & ~self.holding),
            self.idle.eq(to_write == 0),
        ]
        written = [
            write_address.eq(write_address + 1),
            If(is_last, dma.cyc.eq(0), must_write.eq(0), to_write.eq(to_write - 1)),
        ]
        read = [
            rounds.incoming.eq(Cat(rounds.incoming[32:], dma.dat_r)),
            read_address.eq(read_address + 1),
            If(is_last, dma.cyc.eq(must_write), dma.we.eq(1), rounds.available.eq(1), to_read.eq(to_read - 1)),
        ]
        self.sync += [
            # Reading goes first, so that the rounds work while a result is written.
            If(dma.cyc, If(dma.ack, word.eq(word + 1), If(dma.we, *written).Else(*read)))
            .Elif((~rounds.available | rounds.taking) & (to_read != 0), dma.cyc.eq(1), dma.we.eq(0))
            .Elif(must_write, dma.cyc.eq(1), dma.we.eq(1)),
            If(rounds.taking, rounds.available.eq(0)),
            If(rounds.giving, If(self.discarding, to_write.eq(to_write - 1)).Else(must_write.eq(1))),
            If(
                self.start,
                read_address.eq(source[2:]),
                write_address.eq(destination[2:]),
                to_read.eq(blocks),
                to_write.eq(blocks),
            ),
        ]
