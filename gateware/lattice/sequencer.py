"""Takes the lattice engine's instructions from their queue, one after the other, and decodes them."""

from functools import reduce
from operator import or_
from typing import Any

from migen import Cat, If, Signal

from monpro.gateware.engine.operands import parity
from monpro.gateware.lattice.isa import (
    COEFFICIENT_BITS,
    FIELDS,
    STEADY_CYCLES,
    VALUE_BITS,
    Opcode,
    Setting,
    Source,
    Times,
)
from monpro.gateware.lattice.pipeline import Pipeline
from monpro.gateware.lattice.queue import Queue

WATCHDOG_BITS = 13


def _among(field: Any, *values: int) -> Any:
    return reduce(or_, (field == value for value in values))


class Controls(Pipeline):
    """The settings, and what an instruction asks of each unit, from the cycle after `instruction` has changed.

    Ports:
        modulus, reciprocal, factor, offset, bound, is_dsa        out  The settings, and whether the first is ML-DSA's.
        is_map, is_transform, is_inverse, is_shuffle              out  The opcodes that work on coefficients.
        is_absorb, is_pad, is_squeeze                             out  Those that work on words.
        is_steady                                                 out  It takes at least `STEADY_CYCLES`.
        samples, from_buffer, rejects, is_binomial, mask          out  For the unpacker. The packer has the mask too.
        reads                                                     out  Whether the left and the right slot are read.
        takes_sample, takes_right, times, has_offset, add, quotient  out  For the butterfly. `times` is one-hot.
        damaged                                                   out  The instruction or a setting has wrong parity.
    """

    def __init__(self, instruction: Signal, start: Signal) -> None:
        field = {name: instruction[bits.start : bits.stop] for name, bits in FIELDS.items()}
        opcode, source, times = field["opcode"], field["source"], field["times"]
        self.target, self.left, self.right, self.width = (field[name] for name in ("target", "left", "right", "width"))
        self.swap, self.even, self.odd, self.value = (field[name] for name in ("swap", "even", "odd", "value"))
        self.pack, self.check, self.last = (field[name] for name in ("pack", "check", "last"))
        self.add = self.stage("add", 1, field["add"])
        self.quotient = self.stage("quotient", 1, field["quotient"])
        self.mask = self.stage("mask", COEFFICIENT_BITS, Cat(self.width > bit for bit in range(COEFFICIENT_BITS)))

        is_map = opcode == Opcode.MAP
        samples = (is_map & (source != Source.RIGHT)) | (opcode == Opcode.SHUFFLE)
        self.is_map = self.stage("is_map", 1, is_map)
        self.is_transform = self.stage("is_transform", 1, _among(opcode, Opcode.FORWARD, Opcode.INVERSE))
        self.is_inverse = self.stage("is_inverse", 1, opcode == Opcode.INVERSE)
        self.is_shuffle = self.stage("is_shuffle", 1, opcode == Opcode.SHUFFLE)
        self.is_absorb = self.stage("is_absorb", 1, opcode == Opcode.ABSORB)
        self.is_pad = self.stage("is_pad", 1, opcode == Opcode.PAD)
        self.is_squeeze = self.stage("is_squeeze", 1, opcode == Opcode.SQUEEZE)
        is_secret = (is_map & (source == Source.SECRET_UNIFORM)) | (opcode == Opcode.SHUFFLE)
        self.is_steady = self.stage("is_steady", 1, is_secret)

        self.samples = self.stage("samples", 1, samples)
        self.from_buffer = self.stage("from_buffer", 1, (opcode == Opcode.ABSORB) | (source == Source.BUFFER))
        self.rejects = self.stage("rejects", 1, _among(source, Source.UNIFORM, Source.SECRET_UNIFORM))
        self.is_binomial = self.stage("is_binomial", 1, source == Source.BINOMIAL)
        self.takes_sample = self.stage("takes_sample", 1, is_map & samples)
        self.takes_right = self.stage("takes_right", 1, (source == Source.RIGHT) & (opcode != Opcode.INVERSE))
        self.times = self.stage("times", len(Times), Cat(times == each for each in Times))
        self.has_offset = self.stage("has_offset", 1, is_map & (times == Times.FACTOR))
        reads = Cat(field["add"] | (times == Times.LEFT), (source == Source.RIGHT) | (times == Times.RIGHT))
        self.reads = self.stage("reads", 2, reads)

        self.sets: dict[Setting, Signal] = {}
        """Each pulses in the cycle after the start of a SET."""
        for each in Setting:
            self.sets[each] = self.stage("sets", 1, start & (opcode == Opcode.SET) & (field["setting"] == each))
        self._errors = [self.stage("instruction_error", 1, parity(instruction))]
        self._value_parity = self.stage("value_parity", 1, parity(self.value))
        self.modulus, self.factor = self._setting(Setting.MODULUS)[:-1], self._setting(Setting.FACTOR)[:-1]
        self.offset = self._setting(Setting.OFFSET)[:-1]
        self.reciprocal, self.bound = self._setting(Setting.RECIPROCAL), self._setting(Setting.BOUND)
        self.is_dsa = self.stage("is_dsa", 1, self.modulus[-1])
        self.damaged = self.stage("damaged", 1, reduce(or_, self._errors))

    def _setting(self, setting: Setting) -> Any:
        register = Signal(VALUE_BITS + 1, name=setting.name.lower())
        self.sync += If(self.sets[setting], register.eq(Cat(self.value, self._value_parity)))
        self._errors.append(self.stage("setting_error", 1, parity(register)))
        return register[:VALUE_BITS]


class Sequencer(Pipeline):
    """An instruction starts two cycles after it has left the queue, and the next leaves when it has ended.

    Ports:
        start    out  `controls` hold from this cycle until the end.
        working  in   From the cycle after `start`, for as long as the instruction takes.
        busy     out  From the cycle after an instruction has left the queue.
        overdue  out  The instruction has taken 2^`WATCHDOG_BITS` cycles.
    """

    def __init__(self, queue: Queue) -> None:
        self.start, self.working, self.busy, self.overdue = Signal(), Signal(), Signal(), Signal()
        instruction, elapsed = Signal(len(queue.head)), Signal(WATCHDOG_BITS + 1)
        decoding, running, holding = Signal(), Signal(), Signal()
        self.controls = Controls(instruction, self.start)

        self.comb += [queue.pop.eq(queue.valid & ~self.busy), self.overdue.eq(elapsed[-1])]
        self.sync += [
            If(queue.pop, instruction.eq(queue.head), self.busy.eq(1)),
            decoding.eq(queue.pop),
            self.start.eq(decoding),
            If(self.start, running.eq(1), holding.eq(self.controls.is_steady)),
            If(running, elapsed.eq(elapsed + 1)).Else(elapsed.eq(0)),
            If(elapsed == STEADY_CYCLES, holding.eq(0)),
            If(running & ~self.working & ~holding, running.eq(0), self.busy.eq(0)),
        ]
