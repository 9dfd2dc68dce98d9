"""An engine's operand RAM."""

from functools import reduce
from operator import xor

from litex.gen import LiteXModule
from migen import READ_FIRST, Cat, If, Memory, Signal

PARITY_SPAN = 17
"""The bits under one parity bit: block RAM comes in multiples of 18."""


def parity(value: Signal) -> Signal:
    return reduce(xor, (value[index] for index in range(len(value))))


class OperandPorts:
    """One write a cycle, and two reads, or without `has_right` only the left one.

    `left` and `right` show their words two cycles after `read`, and hold them. A read sees earlier cycles' writes.
    """

    def __init__(self, word_bits: int, depth: int, has_right: bool = True) -> None:
        self.depth, self.has_right = depth, has_right
        self.read = Signal()
        self.left_address = Signal(max=depth, reset_less=True)
        self.left = Signal(word_bits, reset_less=True)
        self.readers = [(self.left_address, self.left)]
        if has_right:
            self.right_address = Signal(max=depth, reset_less=True)
            self.right = Signal(word_bits, reset_less=True)
            self.readers.append((self.right_address, self.right))
        self.write = Signal()
        self.write_address = Signal(max=depth, reset_less=True)
        self.write_data = Signal(word_bits, reset_less=True)


class OperandRam(LiteXModule):
    """Block RAM with parity. Each reader costs a copy of it.

    Ports:
        ports    both  `left` and `right` follow `read` by two cycles. A write is seen by reads from the next cycle.
        damaged  out   Pulses three cycles after a read whose parity is wrong.
    """

    def __init__(self, word_bits: int, depth: int, has_right: bool = True) -> None:
        self.ports = ports = OperandPorts(word_bits, depth, has_right)
        self.damaged = Signal()

        def parities(word: Signal) -> Cat:
            starts = range(0, word_bits, PARITY_SPAN)
            return Cat(parity(word[start : min(start + PARITY_SPAN, word_bits)]) for start in starts)

        stored = Cat(ports.write_data, parities(ports.write_data))
        self.specials.memory = Memory(len(stored), depth, name="operands")
        writer = self.memory.get_port(write_capable=True, mode=READ_FIRST)
        self.specials += writer
        self.comb += [
            writer.we.eq(ports.write),
            writer.adr.eq(ports.write_address),
            If(ports.write, writer.dat_w.eq(stored)),
        ]

        fetched, shown = Signal(), Signal()
        self.sync += [fetched.eq(ports.read), shown.eq(fetched), self.damaged.eq(0)]
        for address, word in ports.readers:
            reader = self.memory.get_port(has_re=True, mode=READ_FIRST)
            self.specials += reader
            expected = Signal(len(stored) - word_bits, reset_less=True)
            self.comb += [reader.re.eq(ports.read), reader.adr.eq(address)]
            self.sync += [
                If(fetched, word.eq(reader.dat_r[:word_bits]), expected.eq(reader.dat_r[word_bits:])),
                If(shown, If(parities(word) != expected, self.damaged.eq(1))),
            ]
