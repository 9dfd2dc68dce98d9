"""The lattice engine's block RAM, all of it with parity."""

from typing import Any

from migen import READ_FIRST, Cat, Memory, Mux, Signal

from monpro.gateware.engine.operands import parity
from monpro.gateware.lattice.isa import BUFFER_WORDS, COEFFICIENT_BITS, COEFFICIENTS, SLOTS
from monpro.gateware.lattice.pipeline import Pipeline
from monpro.gateware.lattice.tables import roots

BANK_WORDS = SLOTS * COEFFICIENTS // 2
PLACE_BITS = 12
"""A coefficient's place is its index, with its slot above that."""


class Ram(Pipeline):
    """A write and a read a cycle, with registers on every side. With `contents` it is a ROM.

    Ports:
        read, read_address                in   At most one a cycle.
        word                              out  `LATENCY` cycles after `read`, and otherwise zero.
        write, write_address, write_data  in   Seen by reads from the next cycle but one.
        scrub, scrub_address              in   Zeroes that word in place of any write.
        damaged                           out  A cycle after a `word` with wrong parity.
    """

    LATENCY = 3

    def __init__(self, name: str, width: int, depth: int, contents: list[int] | None = None) -> None:
        self.read, self.read_address = Signal(), Signal(max=depth)
        self.write, self.write_address, self.write_data = Signal(), Signal(max=depth), Signal(width)
        self.scrub, self.scrub_address = Signal(), Signal(max=depth)

        words = contents and [word | word.bit_count() % 2 << width for word in contents]
        self.specials.memory = Memory(width + 1, depth, init=words, name=name)
        if contents is None:
            self.specials.writer = writer = self.memory.get_port(write_capable=True, mode=READ_FIRST)
            address = Mux(self.scrub, self.scrub_address, self.write_address)
            data = self.stage("stored", width, self.write_data, only=~self.scrub)
            self.comb += [
                writer.we.eq(self.stage("storing", 1, self.write | self.scrub)),
                writer.adr.eq(self.stage("store_at", len(writer.adr), address)),
                writer.dat_w.eq(Cat(data, parity(data))),
            ]

        # It always reads, and word 0 when nothing is asked for, so a scrub clears the block's own register too.
        self.specials.reader = reader = self.memory.get_port(mode=READ_FIRST)
        self.comb += reader.adr.eq(self.stage("fetch_at", len(reader.adr), self.read_address, only=self.read))
        fetched = self.stage("fetched", width + 1, reader.dat_r, only=self.delay("fetching", self.read, 2))
        self.word = fetched[:width]
        self.damaged = self.stage("damaged", 1, parity(fetched))


def buffer_ram() -> Ram:
    return Ram("buffer", 32, BUFFER_WORDS)


def root_rom() -> Ram:
    return Ram("roots", COEFFICIENT_BITS, len(roots()), roots())


class Polynomials(Pipeline):
    """The slots: two reads and two writes a cycle, from two banks.

    A coefficient's bank is the parity of its index and of its slot's lowest bit. So the two ends of a butterfly are in
    different banks, and so are equal indexes of an even and an odd slot.

    Ports:
        reads, read_places          in   Left and right.
        left, right                 out  `READ_LATENCY` cycles later, and otherwise zero.
        writes, write_places, data  in   The second goes to the bank that the first is not in.
        damaged                     out  After wrong parity, or two reads in one bank.
    """

    READ_LATENCY = Ram.LATENCY + 2
    WRITE_LATENCY = 3

    def __init__(self) -> None:
        self.reads, self.writes = Signal(2), Signal(2)
        self.read_places = Signal(PLACE_BITS), Signal(PLACE_BITS)
        self.write_places = Signal(PLACE_BITS), Signal(PLACE_BITS)
        self.data = Signal(COEFFICIENT_BITS), Signal(COEFFICIENT_BITS)
        self.lower = Ram("lower_bank", COEFFICIENT_BITS, BANK_WORDS)
        self.upper = Ram("upper_bank", COEFFICIENT_BITS, BANK_WORDS)
        self.banks = self.lower, self.upper

        left_bank, right_bank = (parity(place[:9]) for place in self.read_places)
        crossed = self.stage("reads_crossed", 1, Mux(self.reads[0], left_bank, ~right_bank))
        clash = self.stage("clash", 1, (self.reads == 3) & ~(left_bank ^ right_bank))
        wishes = [Cat(self.reads[side], self.read_places[side][1:]) for side in range(2)]
        for bank, wish in zip(self.banks, self._cross(crossed, self._held("read", wishes)), strict=True):
            self.comb += Cat(bank.read, bank.read_address).eq(wish)
        words = self._cross(self.delay("reads_crossed", crossed, Ram.LATENCY), [bank.word for bank in self.banks])
        self.left, self.right = self._held("operand", words)

        crossed = self.stage("writes_crossed", 1, parity(self.write_places[0][:9]))
        wishes = [Cat(self.writes[side], self.write_places[side][1:], self.data[side]) for side in range(2)]
        for bank, wish in zip(self.banks, self._cross(crossed, self._held("write", wishes)), strict=True):
            self.comb += Cat(bank.write, bank.write_address, bank.write_data).eq(wish)
        self.damaged = self.stage("damaged", 1, clash | self.lower.damaged | self.upper.damaged)

    def _held(self, name: str, pair: list[Any]) -> list[Any]:
        return [self.delay(name, pair[0], 1), self.delay(name, pair[1], 1)]

    @staticmethod
    def _cross(crossed: Signal, pair: list[Any]) -> list[Any]:
        return [Mux(crossed, pair[1], pair[0]), Mux(crossed, pair[0], pair[1])]
