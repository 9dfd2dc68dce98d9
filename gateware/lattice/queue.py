"""A short queue in distributed RAM."""

from litex.gen import LiteXModule
from migen import If, Memory, Signal

DEPTH = 16


class Queue(LiteXModule):
    """Holds up to `DEPTH` words, for a producer that takes `lag` cycles to stop.

    Ports:
        push, data   in   Up to `lag` more may follow once `has_room` is low.
        has_room     out  It follows the level by a cycle.
        valid, head  out  From the cycle after the push.
        pop          in   Only while `valid`.
        flush        in   Empties it. Words that are pushed meanwhile overwrite its memory, and are dropped.
        is_full      out  A push would lose a word.
    """

    def __init__(self, width: int, lag: int, name: str) -> None:
        self.push, self.data, self.has_room, self.is_full = Signal(), Signal(width), Signal(), Signal()
        self.pop, self.head, self.valid, self.flush = Signal(), Signal(width), Signal(), Signal()

        self.specials.memory = Memory(width, DEPTH, name=name)
        writer, reader = self.memory.get_port(write_capable=True), self.memory.get_port(async_read=True)
        self.specials += writer, reader
        tail, front = Signal(max=DEPTH, reset_less=True), Signal(max=DEPTH, reset_less=True)
        level = Signal(max=DEPTH + 1)
        self.comb += [
            writer.we.eq(self.push),
            writer.adr.eq(tail),
            writer.dat_w.eq(self.data),
            reader.adr.eq(front),
            self.head.eq(reader.dat_r),
            self.is_full.eq(level[-1]),
        ]
        self.sync += [
            If(self.push, tail.eq(tail + 1)),
            If(self.pop, front.eq(front + 1)),
            If(self.push & ~self.pop, level.eq(level + 1), self.valid.eq(1)),
            If(self.pop & ~self.push, level.eq(level - 1), self.valid.eq(level != 1)),
            If(self.flush, front.eq(tail + self.push), level.eq(0), self.valid.eq(0)),
            self.has_room.eq(level < DEPTH - lag - 1),
        ]
