"""Runs an engine's microprograms."""

from collections.abc import Sequence

from litex.gen import LiteXModule
from migen import READ_FIRST, Array, Case, Cat, If, Memory, Mux, Record, Signal

from monpro.gateware.engine.isa import CALL_DEPTH, FIELDS, SCALAR_WORDS, WINDOW_BITS, Control, Take, When
from monpro.gateware.engine.operands import parity
from monpro.gateware.engine.scalar import CURSOR_BITS, ScalarReader
from monpro.gateware.logic import signals


class Issue:
    """The hand-over from sequencer to datapath: `instruction` is taken in a cycle with `valid` and `ready`.

    `window` and `negative` are the scalar's current digit. They hold only until the instruction is taken.
    `count` comes from the datapath, for a COUNT.
    """

    def __init__(self) -> None:
        self.instruction = Record(FIELDS)
        self.valid = Signal()
        self.ready = Signal()
        self.window = Signal(WINDOW_BITS)
        self.negative = Signal()
        self.count = Signal(CURSOR_BITS)


class Sequencer(LiteXModule):
    """Runs the one instruction in `command` on `start`: a CALL runs a routine of `microcode` to its end.

    Instructions leave in order, one a cycle at most. A taken jump costs one more cycle.

    Ports:
        start, command    in    Only while not `busy`. A datapath's instruction is offered in the next cycle.
        set_count, count  in    With `set_count`, the next loop has `count` rounds.
        option            in    Read in the cycle of a jump that depends on it.
        busy              out   From the cycle after `start` until the last instruction has left. The datapath may still
                                be at work.
        damaged           out   High a cycle after an instruction of the microcode, or the digit, had wrong parity.
        issue             both  Holds `instruction` and `valid` until `ready`.
        scalar            both  The sequencer drives its `advance`, and the caller its other inputs.
    """

    def __init__(self, microcode: Sequence[int], issue: Issue, scalar_words: int = SCALAR_WORDS) -> None:
        self.start = Signal()
        self.command = Signal(32)
        self.set_count = Signal()
        self.count = Signal(CURSOR_BITS)
        self.option = Signal()
        self.busy = Signal()
        self.damaged = Signal()
        self.scalar = ScalarReader(scalar_words)

        words = [word | word.bit_count() % 2 << 32 for word in microcode]
        self.specials.microcode = Memory(33, len(words), init=words, name="microcode")
        self.specials.rom = rom = self.microcode.get_port(mode=READ_FIRST)

        instruction = issue.instruction
        valid = Signal()
        address = Signal(len(rom.adr))  # Of the word that the ROM shows.
        depth = Signal(max=CALL_DEPTH + 1)
        stack = signals(CALL_DEPTH, len(address), "return_address")
        rounds = Signal(CURSOR_BITS)
        jumping, calling, returning, taking, recounting, retiring, leaving = (Signal() for _ in range(7))
        conditions = {
            When.ALWAYS: 1,
            When.MORE: rounds != 1,
            When.LAST: rounds == 1,
            When.WINDOW_ZERO: issue.window == 0,
            When.OPTION: self.option,
        }
        condition = Array(conditions[when] for when in When)[instruction.immediate[:3]]

        self.comb += [
            self.busy.eq(valid | (depth != 0)),
            issue.valid.eq(valid & (instruction.opcode < min(Control))),
            jumping.eq(valid & (instruction.opcode == Control.JUMP)),
            calling.eq(valid & (instruction.opcode == Control.CALL)),
            returning.eq(valid & (instruction.opcode == Control.RETURN)),
            taking.eq(valid & (instruction.opcode == Control.TAKE) & self.scalar.ready),
            recounting.eq(valid & (instruction.opcode == Control.COUNT)),
            self.scalar.advance.eq(taking),
            retiring.eq(~valid | jumping | taking | recounting | (issue.valid & issue.ready)),
            leaving.eq(calling | returning | (jumping & condition)),
            If(returning, rom.adr.eq(stack[0]))
            .Elif(leaving, rom.adr.eq(Cat(instruction.left, instruction.right)))
            .Elif(retiring & (depth != 0), rom.adr.eq(address + 1))
            .Else(rom.adr.eq(address)),
        ]
        counting = jumping & ((instruction.immediate == When.MORE) | (instruction.immediate == When.LAST))
        self.sync += [
            address.eq(rom.adr),
            If(leaving, valid.eq(0)).Elif(retiring, valid.eq(self.start | (depth != 0))),
            If(retiring, instruction.raw_bits().eq(Mux(depth == 0, self.command, rom.dat_r[:32]))),
            If(calling, depth.eq(depth + 1), Cat(*stack).eq(Cat(address, *stack[:-1]))),
            If(returning, depth.eq(depth - 1), Cat(*stack[:-1]).eq(Cat(*stack[1:]))),
            If(self.set_count, rounds.eq(self.count)).Elif(counting, rounds.eq(rounds - 1)),
            If(recounting, rounds.eq(issue.count)),
        ]

        is_microcode, instruction_parity = Signal(), Signal()
        self.sync += [
            If(retiring, is_microcode.eq(depth != 0), instruction_parity.eq(rom.dat_r[32])),
            self.damaged.eq(0),
            If(valid & is_microcode, self.damaged.eq(parity(instruction.raw_bits()) ^ instruction_parity)),
        ]
        self._take_digits(issue, taking)

    def _take_digits(self, issue: Issue, taking: Signal) -> None:
        bit, next_bit, digit_parity = self.scalar.bit, Signal(), Signal()
        takes = {
            Take.FIRST: [issue.window.eq(bit), issue.negative.eq(0), digit_parity.eq(bit)],
            Take.NEXT: [issue.window.eq(Cat(next_bit, issue.window)), digit_parity.eq(digit_parity ^ next_bit)],
            Take.SIGN: [issue.window.eq(0), issue.negative.eq(~bit), digit_parity.eq(~bit)],
        }
        self.comb += next_bit.eq(bit ^ issue.negative)
        self.sync += [
            If(taking, Case(issue.instruction.immediate[:2], {int(take): step for take, step in takes.items()})),
            If(parity(issue.window) ^ issue.negative ^ digit_parity, self.damaged.eq(1)),
        ]
