"""The binary engine's pipeline."""

from itertools import pairwise

from migen import Array, Cat, If, Mux, Record, Replicate, Signal

from monpro.gateware.binary import polynomials
from monpro.gateware.binary.accumulator import STEP, Accumulator
from monpro.gateware.binary.geometry import MAX_WORDS, REGISTER_SHIFT, REGISTERS, WIRED, WORD_BITS
from monpro.gateware.binary.isa import RUN_BITS, SQUARINGS_BITS, Opcode, Source, Squarings
from monpro.gateware.engine.core import Datapath
from monpro.gateware.logic import signals, temporary

REGISTER_BITS = (REGISTERS - 1).bit_length()
# Cycles after a step's read.
OPERANDS_STAGE = 2
ACCUMULATOR_STAGE = 4
LATENCY = ACCUMULATOR_STAGE + 1
"""An instruction's result can be used this many cycles, and one for each word, after the next could issue."""


class BinaryDatapath(Datapath):
    """Every instruction is a series of steps, one a cycle, through one pipeline: read, select, multiply, accumulate.

    A product has a round for each digit of `right`, from the top, and in it a step for each word of `left`. A LINEAR is
    one round with the digit 1, and then a step for each squaring. An instruction waits for the registers that it names.
    Its result's first word is written LATENCY + 1 cycles after its last step. It has the ports of `Datapath` too.

    The operand RAM has one read port, which halves its block RAM. So an instruction that uses `right` first fetches it
    into registers, a word a cycle.

    Ports:
        modulus  in  An index into WIRED. It changes only while not `busy`, before the next instruction is taken.
        damaged  in  Nothing drives it, so it stays low: this datapath has no checks of its own.
    """

    def __init__(self, digit_size: int) -> None:
        super().__init__(WORD_BITS, REGISTERS << REGISTER_SHIFT, has_right=False)
        self.modulus = Signal(max=len(WIRED))
        self.accumulator = Accumulator(digit_size)

        self._digit_size = digit_size
        self._last_word = self.accumulator.last_word
        self._pending = Signal(REGISTERS)
        self._starting = Signal()
        layout = [
            *STEP,
            ("last", 1),
            ("target", REGISTER_BITS),
            ("fetching", 1),
            ("right_word", REGISTER_SHIFT),
            ("use_left", 1),
            ("use_right", 1),
            ("product", 1),
            ("digit", (WORD_BITS // digit_size - 1).bit_length()),
        ]
        self._steps = [Record(layout, name=f"step{stage}") for stage in range(ACCUMULATOR_STAGE + 1)]
        self.comb += [self.accumulator.active.eq(self.busy), self.accumulator.modulus.eq(self.modulus)]
        self._make_steps()
        self._multiply()
        self._write_back()

    def _make_steps(self) -> None:
        issue, instruction, step, operands = self.issue, self.issue.instruction, self._steps[0], self.operands
        run = Signal(RUN_BITS)
        left, right = Signal(REGISTER_BITS), Signal(REGISTER_BITS)
        word, right_word = Signal(REGISTER_SHIFT), Signal(REGISTER_SHIFT)
        squarings, reduces = Signal(RUN_BITS), Signal()
        stepping, ending_round, ending_rounds, taking, is_product, needs_right = (Signal() for _ in range(6))

        digits_in_word = WORD_BITS // self._digit_size
        top_digit = Array((modulus.top_bits - 1) // self._digit_size for modulus in WIRED)[self.modulus]
        named = instruction.left, instruction.right, instruction.target
        left_waits, right_waits, target_waits = ((self._pending >> field[:REGISTER_BITS]) & 1 for field in named)
        self.comb += [
            operands.read.eq(step.fetching | stepping),
            ending_round.eq(stepping & (word == self._last_word)),
            ending_rounds.eq(ending_round & (~step.product | ((step.digit == 0) & (right_word == 0)))),
            step.carrying.eq(word != 0),
            step.reducing.eq(ending_round & reduces),
            step.last.eq((ending_rounds & (squarings == 0)) | (step.squaring & (squarings == 1))),
            operands.left_address.eq(Cat(word, Mux(step.fetching, right, left))),
            step.right_word.eq(Mux(step.product & stepping, right_word, word)),
            issue.ready.eq((step.last | ~(operands.read | step.squaring)) & ~(left_waits | right_waits | target_waits)),
            issue.count.eq(run),
            taking.eq(issue.valid & issue.ready),
            is_product.eq((instruction.opcode == Opcode.MULTIPLY) | (instruction.opcode == Opcode.MULTIPLY_LOW)),
            self._starting.eq(taking & (is_product | (instruction.opcode == Opcode.LINEAR))),
            self.multiplying.eq(stepping & step.product),
        ]

        how_often, source = instruction.immediate[:SQUARINGS_BITS], instruction.immediate[SQUARINGS_BITS:]
        picks_right = (source == Source.PICK) & issue.window[0]
        self.comb += needs_right.eq(is_product | (source != Source.LEFT))
        next_digit = If(step.digit == 0, step.digit.eq(digits_in_word - 1), right_word.eq(right_word - 1)).Else(
            step.digit.eq(step.digit - 1)
        )
        advance = [
            If(operands.read, word.eq(word + 1)),
            If(step.fetching & (word == self._last_word), word.eq(0), step.fetching.eq(0), stepping.eq(1)),
            If(ending_round, word.eq(0), step.continuing.eq(1), next_digit),
            If(ending_rounds, stepping.eq(0), step.squaring.eq(1)),
            If(step.squaring, squarings.eq(squarings - 1)),
            If(step.last, step.squaring.eq(0)),
        ]
        start = [
            step.fetching.eq(needs_right),
            stepping.eq(~needs_right),
            left.eq(instruction.left),
            right.eq(instruction.right),
            right_word.eq(self._last_word),
            squarings.eq(Mux(how_often == Squarings.RUN, run, how_often)),
            reduces.eq(instruction.opcode == Opcode.MULTIPLY),
            step.continuing.eq(0),
            step.target.eq(instruction.target),
            step.use_left.eq(~picks_right),
            step.use_right.eq(picks_right | (source == Source.SUM)),
            step.product.eq(is_product),
            step.digit.eq(top_digit),
        ]
        self.sync += [
            self._last_word.eq(Array(modulus.words - 1 for modulus in WIRED)[self.modulus]),
            If(self.busy, *advance),
            If(self._starting, *start),
            If(taking & (instruction.opcode == Opcode.START_RUN), run.eq(1)),
            If(taking & (instruction.opcode == Opcode.EXTEND_RUN), run.eq(Cat(issue.window[0], run))),
        ]

    def _multiply(self) -> None:
        left, step = self.operands.left, self._steps[OPERANDS_STAGE]
        fetched, right = Array(signals(MAX_WORDS, WORD_BITS, "fetched")), Signal(WORD_BITS)
        self.comb += right.eq(fetched[step.right_word])
        word, digit = Signal(WORD_BITS, reset_less=True), Signal(self._digit_size, reset_less=True)
        digits = Array(right[start : start + len(digit)] for start in range(0, WORD_BITS, len(digit)))
        self.comb += [
            getattr(self.accumulator.step, name).eq(getattr(self._steps[ACCUMULATOR_STAGE], name)) for name, _ in STEP
        ]
        self.sync += If(
            self.busy,
            *(
                following.eq(field)
                for earlier, later in pairwise(self._steps)
                for field, following in zip(earlier.flatten(), later.flatten(), strict=True)
            ),
            If(step.fetching, fetched[step.right_word].eq(left)),
            word.eq((left & Replicate(step.use_left, WORD_BITS)) ^ (right & Replicate(step.use_right, WORD_BITS))),
            If(step.product, digit.eq(digits[step.digit])).Else(digit.eq(1)),
            *polynomials.product(self.accumulator.partial, word, digit),
        )

    def _write_back(self) -> None:
        accumulator, operands, step = self.accumulator, self.operands, self._steps[ACCUMULATOR_STAGE]
        target, word = Signal(REGISTER_BITS), Signal(REGISTER_SHIFT)
        claimed, released = temporary(REGISTERS, "claimed"), temporary(REGISTERS, "released")
        self.comb += [
            accumulator.delivering_last.eq(accumulator.delivering & (word == self._last_word)),
            operands.write_data.eq(accumulator.result),
        ]
        self.sync += If(
            self.busy | self._starting,
            claimed.eq(self._starting << self.issue.instruction.target[:REGISTER_BITS]),
            released.eq(accumulator.delivering_last << target),
            self._pending.eq(self._pending & ~released | claimed),
            self.busy.eq(self._starting | (self._pending != 0)),
        )
        self.sync += If(
            self.busy,
            operands.write.eq(accumulator.delivering),
            operands.write_address.eq(Cat(word, target)),
            word.eq(word + 1),
            If(accumulator.delivering_last, accumulator.delivering.eq(0)),
            If(step.last, accumulator.delivering.eq(1), word.eq(0), target.eq(step.target)),
        )
