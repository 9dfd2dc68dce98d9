"""Connects the lattice engine's units."""

from migen import Cat, If, Mux, Replicate, Signal

from monpro.gateware.lattice.arithmetic import Butterfly
from monpro.gateware.lattice.isa import BUFFER_WORDS, Setting
from monpro.gateware.lattice.memories import Polynomials, Ram, root_rom
from monpro.gateware.lattice.packing import Packer, Unpacker
from monpro.gateware.lattice.pipeline import Pipeline
from monpro.gateware.lattice.queue import Queue
from monpro.gateware.lattice.sequencer import Sequencer
from monpro.gateware.lattice.sponge import READ_LATENCY, Sponge
from monpro.gateware.lattice.walker import Walker

PASSED_BITS = 14
_RESULT_LATENCY = Polynomials.READ_LATENCY + Butterfly.LATENCY
_SETTLING_CYCLES = _RESULT_LATENCY + max(Polynomials.WRITE_LATENCY, Packer.LATENCY)


class LatticeDatapath(Pipeline):
    """Runs the instructions of `queue`. Words flow from the buffer or the sponge, through a queue, to the sponge or the
    unpacker. Coefficients flow from the slots or the unpacker, through the butterfly, to the slots or the packer.

    Ports:
        erase                     in   Hold it, with the reset, for as long as a scrub takes.
        read, read_at             out  To the buffer, which is a `Ram`.
        word                      in   From the buffer.
        write, write_at, written  out  To the buffer. `written` is zero unless it writes.
        passed                    out  How many checked results were below the bound.
        busy                      out  An instruction or a permutation is running.
        damaged                   out  Pulses after any unit has found damage.
    """

    def __init__(self, queue: Queue) -> None:
        self.erase, self.busy = Signal(), Signal()
        self.read, self.read_at, self.word = Signal(), Signal(max=BUFFER_WORDS), Signal(32)
        self.write, self.write_at, self.written = Signal(), Signal(max=BUFFER_WORDS), Signal(32)
        self.passed = Signal(PASSED_BITS)

        self.sequencer = sequencer = Sequencer(queue)
        controls = sequencer.controls
        self.sponge = Sponge()
        self.words = Queue(32, lag=READ_LATENCY + 1, name="words")
        self.unpacker = Unpacker(self.words, controls)
        self.walker = Walker(controls, self.unpacker)
        self.polynomials = Polynomials()
        self.roots = root_rom()
        self.butterfly = Butterfly(controls)
        self.packer = Packer(controls)

        moving = self._move_words()
        self._move_coefficients()

        settling, is_settling = Signal(max=_SETTLING_CYCLES + 1), Signal()
        is_issuing = self.wire("is_issuing", 1, self.walker.valid | (moving & controls.is_squeeze))
        self.sync += [
            If(is_settling, settling.eq(settling - 1), is_settling.eq(settling != 1)),
            If(is_issuing, settling.eq(_SETTLING_CYCLES), is_settling.eq(1)),
        ]
        self.comb += [
            self.walker.start.eq(sequencer.start),
            self.walker.is_settled.eq(~is_settling),
            sequencer.working.eq(self.walker.walking | self.walker.valid | moving | is_settling),
            self.busy.eq(sequencer.busy | self.sponge.busy),
        ]
        self.damaged = self.stage("damaged", 1, controls.damaged | self.polynomials.damaged | self.roots.damaged)

    def _move_words(self) -> Signal:
        """Returns what is high while an ABSORB, PAD or SQUEEZE has words left."""
        start, controls, sponge, words = self.sequencer.start, self.sequencer.controls, self.sponge, self.words
        moving, streaming, remaining, is_last = Signal(), Signal(), Signal(max=BUFFER_WORDS + 1), Signal()
        count = controls.value[: len(remaining)]
        squeezing = self.wire("squeezing", 1, moving & controls.is_squeeze)
        fetching = self.wire("fetching", 1, streaming & words.has_room)
        asked = Signal(Ram.LATENCY)
        self.comb += [
            self.read.eq(fetching & controls.from_buffer),
            sponge.clear.eq(controls.sets[Setting.RATE] | self.erase),
            sponge.rate.eq(controls.value),
            sponge.get.eq(sponge.offers & (squeezing | (fetching & ~controls.from_buffer))),
            sponge.put.eq(sponge.accepts & moving & (controls.is_pad | (controls.is_absorb & words.valid))),
            sponge.data.eq(Mux(controls.is_pad, controls.value, words.head)),
            sponge.last.eq(is_last & (controls.is_pad | controls.last)),
            words.push.eq(self.stage("arrived", 1, ((asked[-1] | sponge.has_word) & streaming) | self.erase)),
            words.data.eq(self.stage("arrival", 32, self.word | sponge.word, only=streaming)),
            words.pop.eq((sponge.put & controls.is_absorb) | self.unpacker.pop),
            words.flush.eq(~streaming),
            self.unpacker.enable.eq(self.stage("unpacking", 1, self.walker.walking & controls.samples)),
            self.write.eq(self.packer.has_word | (sponge.has_word & controls.is_squeeze)),
            self.written.eq(self.packer.word | Mux(controls.is_squeeze, sponge.word, 0)),
        ]
        self.sync += [
            streaming.eq((self.walker.walking & controls.samples) | (moving & controls.is_absorb)),
            asked.eq(Mux(streaming, Cat(self.read, asked), 0)),
            If(
                sponge.put | (squeezing & sponge.offers),
                remaining.eq(remaining - 1),
                is_last.eq(remaining == 2),
                If(is_last, moving.eq(0)),
            ),
            If(
                start,
                remaining.eq(count),
                is_last.eq(controls.is_pad | (count == 1)),
                moving.eq(controls.is_pad | ((controls.is_absorb | controls.is_squeeze) & (count != 0))),
            ),
            If(self.read, self.read_at.eq(self.read_at + 1)),
            If(controls.sets[Setting.READ_AT], self.read_at.eq(controls.value)),
            If(self.write, self.write_at.eq(self.write_at + 1)),
            If(controls.sets[Setting.WRITE_AT], self.write_at.eq(controls.value)),
        ]
        return moving

    def _move_coefficients(self) -> None:
        controls, walker, slots, butterfly = self.sequencer.controls, self.walker, self.polynomials, self.butterfly
        operands_at = Polynomials.READ_LATENCY + Butterfly.LEAD
        root_at = operands_at - Ram.LATENCY
        operands_valid = self.delay("operands_valid", walker.valid, Polynomials.READ_LATENCY)
        valid = self.delay("result_valid", operands_valid, Butterfly.LATENCY)
        target = self.delay("first_index", walker.target, _RESULT_LATENCY)
        stores = self.wire("stores", 1, Mux(target[0], controls.odd, controls.even))
        self.comb += [
            slots.reads.eq(controls.reads & Replicate(walker.valid, 2)),
            slots.read_places[0].eq(Cat(walker.left, controls.left)),
            slots.read_places[1].eq(Cat(walker.right, controls.right)),
            self.roots.read.eq(self.delay("root_valid", walker.valid, root_at)),
            self.roots.read_address.eq(self.delay("root_address", walker.root, root_at)),
            butterfly.valid.eq(operands_valid),
            butterfly.left.eq(slots.left),
            butterfly.right.eq(slots.right),
            butterfly.root.eq(self.roots.word),
            butterfly.sample.eq(self.delay("sample", self.unpacker.sample, operands_at + 1)),
            slots.writes.eq(Cat(valid & stores, valid & controls.is_transform)),
            slots.write_places[0].eq(Cat(target, controls.target)),
            slots.write_places[1].eq(Cat(self.delay("second_index", walker.right, _RESULT_LATENCY), controls.target)),
            slots.data[0].eq(butterfly.first),
            slots.data[1].eq(butterfly.second),
            self.packer.clear.eq(self.stage("packer_clear", 1, self.sequencer.start | self.erase)),
            self.packer.valid.eq(valid & controls.pack),
            self.packer.number.eq(butterfly.first),
        ]
        passes = self.stage("passes", 1, butterfly.first < controls.bound, only=valid & controls.check)
        self.sync += [
            self.passed.eq(self.passed + passes),
            If(controls.sets[Setting.PASSED], self.passed.eq(0)),
        ]
