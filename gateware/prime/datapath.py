"""Issues the prime engine's instructions to the adder and the lane groups, and writes their results back."""

from functools import reduce
from operator import or_

from migen import Array, Cat, If, Mux, Record, Signal

from monpro.gateware.engine.core import Datapath
from monpro.gateware.engine.isa import WIDTH
from monpro.gateware.logic import signals
from monpro.gateware.prime.adder import Adder
from monpro.gateware.prime.array import MultiplierArray
from monpro.gateware.prime.geometry import TILE_LANES, WORD_BITS, Geometry
from monpro.gateware.prime.isa import LEFT_FACTOR_BITS, Opcode, Right, sum_immediate
from monpro.gateware.prime.scanner import Scanner

DEPTH = 2048
WRITE_LATENCY = 4
"""From taking a sum, or starting a drain, to writing its word 0. A reader of that word may be taken in that cycle."""


class PrimeDatapath(Datapath):
    """Streams operands a word a cycle, so an instruction holds the read ports for as many cycles as it has words.

    Products run on in the background, and come back in order. An instruction waits for the registers that they will
    write. Every wait depends on the program and the geometry alone. A sum's word 0 is written WRITE_LATENCY cycles
    after it is taken. SCAN and FETCH are sums of zero, which also wait for the scanner.
    It has the ports of `Datapath` too.

    Ports:
        geometry  in  Its fields. They change only while not `busy`, two cycles or more before the next instruction.
    """

    def __init__(self, lanes: int, has_scanner: bool = False) -> None:
        super().__init__(WORD_BITS, DEPTH)
        self.geometry = geometry = Geometry(lanes // TILE_LANES)
        self.array = MultiplierArray(geometry)
        self.adder = Adder()

        groups = geometry.max_groups
        self._next, self._oldest = Signal(2), Signal(2)
        self._working, self._finished = Signal(groups), Signal(groups)
        self._targets = signals(groups, WIDTH["target"], "product_target")
        self._summing, self._multiplying, self._setting = Signal(), Signal(), Signal()
        self._draining = Signal()
        self._reader_free, self._writer_free = Signal(reset=1), Signal(reset=1)
        self._last_target = Signal(WIDTH["target"])
        self._write_starts = Signal(WRITE_LATENCY - 1)  # A sum or a drain, on its way to the write port.

        self._is_scanning, self._is_entry_negative, self._fetched = Signal(), Signal(), Signal(WORD_BITS)
        if has_scanner:
            self._add_scanner()

        self._interlock()
        self._track_products()
        self._read()
        self._write()

    def _add_scanner(self) -> None:
        self.scanner = scanner = Scanner()
        instruction, is_fetch = self.issue.instruction, Signal()
        self.comb += [
            scanner.start.eq(self._summing & (instruction.opcode == Opcode.SCAN)),
            scanner.table.eq(instruction.immediate),
            scanner.entry.eq(self.issue.window),
            scanner.negative.eq(self.issue.negative),
            is_fetch.eq(self._summing & (instruction.opcode == Opcode.FETCH)),
            self._is_scanning.eq(scanner.busy),
            self._is_entry_negative.eq(scanner.is_negative),
            self._fetched.eq(scanner.word),
            self.damaged.eq(scanner.damaged),
        ]
        self.sync += If(
            self._writer_free,
            scanner.fetch_x.eq(is_fetch & ~instruction.immediate[0]),
            scanner.fetch_y.eq(is_fetch & instruction.immediate[0]),
        )

    def _interlock(self) -> None:
        issue, instruction = self.issue, self.issue.instruction
        is_sum = instruction.opcode[1:3] == 0  # SUM, PICK, SCAN or FETCH.
        must_await_scanner = _is_the_scanners(instruction) & self._is_scanning
        is_modulus = instruction.opcode == Opcode.SET_MODULUS

        def read(register: Signal) -> Signal:
            return (instruction.left == register) | (instruction.right == register)

        awaited = [
            self._working[group] & (read(target) | (instruction.target == target))
            for group, target in enumerate(self._targets)
        ]
        # Operands have at least MIN_WORDS words, so only one write is ever on its way.
        awaited.append((self._write_starts != 0) & read(self._last_target))
        can_read, can_drain, taken = Signal(), Signal(), Signal()
        self.comb += [
            can_read.eq(self._reader_free & ~reduce(or_, awaited)),
            can_drain.eq(_bit(self._finished, self._oldest)),
            self._draining.eq(can_drain & self._writer_free),
            If(is_sum, issue.ready.eq(can_read & self._writer_free & ~can_drain & ~must_await_scanner))
            .Elif(is_modulus, issue.ready.eq(can_read & (self._working == 0)))
            .Else(issue.ready.eq(can_read & ~_bit(self._working, self._next))),
            taken.eq(issue.valid & issue.ready),
            self._summing.eq(taken & is_sum),
            self._setting.eq(taken & is_modulus),
            self._multiplying.eq(taken & ~is_sum & ~is_modulus),
        ]

    def _track_products(self) -> None:
        def advance(group: Signal) -> Signal:
            return group.eq(Mux(group >= self.geometry.last_group, 0, group + 1))

        self.comb += [
            self.array.drain.eq(self._draining),
            self.array.drain_group.eq(self._oldest),
            self.multiplying.eq(self._working != 0),
        ]
        self.sync += [
            If(self._multiplying, advance(self._next)),
            If(self._draining, advance(self._oldest)),
            If(~self.busy & ~self._multiplying, self._next.eq(0), self._oldest.eq(0)),  # The layout may change.
        ]
        for group, target in enumerate(self._targets):
            working, finished = self._working[group], self._finished[group]
            self.sync += [
                If(~working, target.eq(self.issue.instruction.target)),
                If(self._multiplying & (self._next == group), working.eq(1)),
                If(self.array.finishing[group], finished.eq(1)),
                If(self._draining & (self._oldest == group), working.eq(0), finished.eq(0)),
            ]

    def _read(self) -> None:
        instruction, ram, shift = self.issue.instruction, self.operands, self.geometry.register_shift
        words_left = Signal.like(self.geometry.last_word)
        taken = self._summing | self._multiplying | self._setting
        self.sync += [
            If(
                self._reader_free,
                ram.read.eq(taken),
                self._reader_free.eq(~taken),
                words_left.eq(self.geometry.last_word),
                ram.left_address.eq(instruction.left << shift),
                ram.right_address.eq(instruction.right << shift),
            ).Else(
                self._reader_free.eq(words_left == 1),
                words_left.eq(words_left - 1),
                ram.left_address.eq(ram.left_address + 1),
                ram.right_address.eq(ram.right_address + 1),
            )
        ]

        # The controls travel beside the operands, and arrive a cycle before them.
        layout = [("sum", 1), ("load", 1), ("immediate", 6), ("group", 2), ("modulus", 1), ("reduce", 1)]
        addressing, fetching = Record(layout), Record(layout)
        digit_sign = Mux(self.issue.negative, Right.SUBTRACT, Right.ADD)
        self.sync += [
            addressing.sum.eq(self._summing),
            addressing.load.eq(self._multiplying | self._setting),
            addressing.group.eq(self._next),
            addressing.modulus.eq(instruction.opcode == Opcode.SET_MODULUS),
            addressing.reduce.eq(instruction.opcode == Opcode.MULTIPLY),
            addressing.immediate.eq(instruction.immediate),
            If(_is_the_scanners(instruction), addressing.immediate.eq(sum_immediate(0, Right.IGNORE)))
            .Elif(
                instruction.opcode == Opcode.PICK,
                If(
                    instruction.immediate == self.issue.window, addressing.immediate.eq(sum_immediate(1, Right.IGNORE))
                ).Else(addressing.immediate.eq(sum_immediate(0, Right.ADD))),
            )
            .Elif(
                instruction.immediate[LEFT_FACTOR_BITS:] == Right.DIGIT_SIGN,
                addressing.immediate[LEFT_FACTOR_BITS:].eq(digit_sign),
            )
            .Elif(
                instruction.immediate[LEFT_FACTOR_BITS:] == Right.ENTRY_SIGN,
                addressing.immediate[LEFT_FACTOR_BITS:].eq(Mux(self._is_entry_negative, Right.SUBTRACT, Right.ADD)),
            ),
            fetching.raw_bits().eq(addressing.raw_bits()),
        ]
        load = self.array.load
        self.comb += [
            self.adder.start.eq(fetching.sum),
            self.adder.control.raw_bits().eq(fetching.immediate),
            load.start.eq(fetching.load),
            load.group.eq(fetching.group),
            load.modulus.eq(fetching.modulus),
            load.reduce.eq(fetching.reduce),
        ]
        for unit in self.adder, self.array:
            self.comb += [unit.left.eq(ram.left), unit.right.eq(ram.right)]

    def _write(self) -> None:
        ram = self.operands
        words_left = Signal.like(self.geometry.last_word)
        # Each has a bit for every cycle that a word spends between its start and the write port.
        words, sum_words = Signal(WRITE_LATENCY - 1), Signal(WRITE_LATENCY - 1)
        starting, reads = Signal(), Signal(2)
        self.comb += [
            starting.eq(self._summing | self._draining),
            self.adder.active.eq(sum_words[-1]),
            self.busy.eq(ram.read | (reads != 0) | (self._working != 0) | (words != 0) | ram.write | self._is_scanning),
        ]
        self.sync += [
            reads.eq(Cat(ram.read, reads)),
            self._write_starts.eq(Cat(starting, self._write_starts)),
            words.eq(Cat(starting | ~self._writer_free, words)),
            sum_words.eq(Cat(Mux(self._writer_free, self._summing, sum_words[0]), sum_words)),
            If(
                self._writer_free,
                self._writer_free.eq(~starting),
                words_left.eq(self.geometry.last_word),
            ).Else(self._writer_free.eq(words_left == 1), words_left.eq(words_left - 1)),
            If(self._draining, self._last_target.eq(Array(self._targets)[self._oldest])).Elif(
                self._summing, self._last_target.eq(self.issue.instruction.target)
            ),
            ram.write.eq(words[-1]),
            If(
                words[-1],
                ram.write_address.eq(ram.write_address + 1),
                ram.write_data.eq(Mux(sum_words[-1], self.adder.result, self.array.result) | self._fetched),
            ),
            If(self._write_starts[-1], ram.write_address.eq(self._last_target << self.geometry.register_shift)),
        ]


def _is_the_scanners(instruction: Record) -> Signal:
    return instruction.opcode[3]


def _bit(bits: Signal, index: Signal) -> Signal:
    return Array(bits[position] for position in range(len(bits)))[index]
