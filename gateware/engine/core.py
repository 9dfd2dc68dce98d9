"""The part of an engine that the CPU sees."""

from litex.gen import LiteXModule
from litex.soc.interconnect import wishbone
from litex.soc.interconnect.csr import CSRField, CSRStatus, CSRStorage
from litex.soc.interconnect.csr_eventmanager import EventManager, EventSourcePulse
from migen import Array, Cat, If, Mux, ResetInserter, Signal

from monpro.gateware.engine import isa, stream
from monpro.gateware.engine.assembler import Assembler
from monpro.gateware.engine.operands import OperandPorts, OperandRam
from monpro.gateware.engine.scalar import CURSOR_BITS
from monpro.gateware.engine.sequencer import Issue, Sequencer
from monpro.gateware.logic import signals

# The watchdog stops a command that issues nothing for 2^16 cycles, or runs for 2^28.
STALL_LIMIT_BITS = 16
COMMAND_LIMIT_BITS = 28


class Datapath(LiteXModule):
    """An engine's arithmetic: takes instructions from `issue` and works on `operands`.

    Ports:
        issue        both  Takes an instruction in a cycle with `valid` and `ready`. See `Issue`.
        operands     both  Drives the reads and writes, and gets `left` and `right` two cycles after `read`.
        busy         out   From the cycle after it takes an instruction that uses operands, until its last write.
        multiplying  out   High while a product is under way. It is only counted.
        damaged      out   Pulses when a check of its own fails.
    """

    def __init__(self, word_bits: int, depth: int, has_right: bool = True) -> None:
        self.issue = Issue()
        self.operands = OperandPorts(word_bits, depth, has_right)
        self.busy = Signal()
        self.multiplying = Signal()
        self.damaged = Signal()


class Engine(LiteXModule):
    """A sequencer, a scalar and an operand RAM around a datapath.

    The lower half of `bus` is the operand RAM, each word as 32-bit parts padded to a power of two. Writing a word's
    last part stores it, with zeros for the parts that were not written. While the engine is busy, writes to it are
    dropped and reads give zero. The upper half is the scalar, which cannot be read. Reset scrubs both.
    With `streams`, the last quarter is a `PartStream` into the operand RAM: its first word moves the next part, and
    writing its second seeks.

    These registers have the same offsets in every engine, so one driver serves them all.

    Ports:
        bus  slave  Wishbone. A write is acknowledged in its first cycle and a read in its fifth, or in its second if it
                    is refused.
        ev   out    `done` is raised by the first cycle in which `status.busy` is low again. A scrub takes a cycle for
                    each word of the larger memory.
    """

    def __init__(
        self, datapath: Datapath, program: Assembler, streams: bool = False, scalar_words: int = isa.SCALAR_WORDS
    ) -> None:
        self._program, self._streams = program, streams
        # Or a stock SoC would map their memories among the CSRs.
        self.autocsr_exclude = {"datapath", "sequencer", "ram"}
        self.datapath = ResetInserter()(datapath)
        self._add_registers()
        self.sequencer = ResetInserter()(Sequencer(program.encode(), datapath.issue, scalar_words))
        self.ram = OperandRam(len(datapath.operands.left), datapath.operands.depth, datapath.operands.has_right)

        self._parts = -(-len(self.ram.ports.left) // 32)
        self._part_bits = (self._parts - 1).bit_length()
        self.bus_size = 8 << (self._part_bits + len(self.ram.ports.left_address))
        self.bus = wishbone.Interface(data_width=32, address_width=32, addressing="word")

        self._running = Signal()
        self._scrubbing = Signal(reset=1)
        self._connect_sequencer()
        self._connect_memories()

    def c_constants(self) -> dict[str, int]:
        port = self.bus_size * 3 // 4
        streaming = {"PORT": port, "SEEK": port + 4, "NIBBLES_SHIFT": stream.NIBBLES_SHIFT, "LEAD": stream.READ_LEAD}
        return {
            **{f"STREAM_{name}": value for name, value in streaming.items() if self._streams},
            "WORD_BITS": len(self.ram.ports.left),
            "WORD_BYTES": 4 << self._part_bits,
            "DEPTH": self.ram.ports.depth,
            "SCALAR_START": self.bus_size // 2,
            "SCALAR_WORDS": self.sequencer.scalar.memory.depth,
            "CURSOR_BITS": CURSOR_BITS,
            **{f"{field.upper()}_SHIFT": shift for field, shift in isa.SHIFT.items()},
            **self._program.c_constants(),
        }

    def _add_registers(self) -> None:
        self.command = CSRStorage(32, name="command", description="Writing runs this instruction, unless `full`.")
        self.status = CSRStatus(
            name="status",
            description="The faults stay until the next scrub.",
            fields=[
                CSRField("busy", description="An instruction or a scrub is running."),
                CSRField("damaged", description="An operand, the scalar or the microcode had wrong parity."),
                CSRField("overdue", description="The watchdog stopped a command, and refuses further ones."),
                CSRField(
                    "full", description="The last command has not yet passed to the datapath, or a scrub is running."
                ),
            ],
        )
        self.scrub = CSRStorage(1, name="scrub", description="Writing stops the engine and zeroes its memories.")
        self.count = CSRStorage(CURSOR_BITS, name="count", description="Writing sets the rounds of the next loop.")
        self.cursor = CSRStorage(CURSOR_BITS, name="cursor", description="Writing picks the scalar's next bit.")
        self.stride = CSRStorage(CURSOR_BITS, name="stride", description="Added to the cursor after each bit; signed.")
        self.wrap = CSRStorage(CURSOR_BITS, name="wrap", description="Also added when the cursor falls below zero.")
        self.option = CSRStorage(1, name="option", description="A public condition for microprograms.")
        self.cycles = CSRStatus(32, name="cycles", description="From the last command until the engine was idle.")
        self.busy_total = CSRStatus(32, name="busy_total", description="All cycles spent on commands; wraps around.")
        self.multiply_total = CSRStatus(32, name="multiply_total", description="Those with a product under way.")
        self.ev = EventManager()
        self.ev.done = EventSourcePulse(name="done", description="The engine is no longer busy.")
        self.ev.finalize()
        self._add_setting()
        self.tally = CSRStatus(
            32, name="tally", description="The XOR of the scalar's words, in the bits taken so far, and of the cursor."
        )

    def _add_setting(self) -> None:
        """Adds the one register of an engine's own, at the offset that it was released with."""

    def _connect_sequencer(self) -> None:
        sequencer, status, cycles = self.sequencer, self.status.fields, self.cycles.status
        issue = self.datapath.issue
        was_busy, stopping, stalled = Signal(), Signal(), Signal(STALL_LIMIT_BITS + 1)
        self.comb += [
            self._running.eq(sequencer.busy | self.datapath.busy),
            status.busy.eq(self._running | self._scrubbing | self.command.re | self.scrub.re),
            status.full.eq(sequencer.busy | self._scrubbing | self.command.re | self.scrub.re),
            self.ev.done.trigger.eq(was_busy & ~status.busy),
            sequencer.reset.eq(stopping),
            self.datapath.reset.eq(stopping),
            sequencer.start.eq(self.command.re & ~sequencer.busy & ~self._scrubbing & ~status.overdue),
            sequencer.command.eq(self.command.storage),
            sequencer.set_count.eq(self.count.re),
            sequencer.count.eq(self.count.storage),
            sequencer.option.eq(self.option.storage),
            sequencer.scalar.seek.eq(self.cursor.re),
            sequencer.scalar.start.eq(self.cursor.storage),
            sequencer.scalar.stride.eq(self.stride.storage),
            sequencer.scalar.wrap.eq(self.wrap.storage),
            self.tally.status.eq(sequencer.scalar.tally),
        ]
        self.sync += [
            was_busy.eq(status.busy),
            stopping.eq(self.scrub.re),
            If(sequencer.start, cycles.eq(1)).Elif(self._running, cycles.eq(cycles + 1)),
            If(self._running | sequencer.start, self.busy_total.status.eq(self.busy_total.status + 1)),
            If(self.datapath.multiplying, self.multiply_total.status.eq(self.multiply_total.status + 1)),
            If(self._running & ~(issue.valid & issue.ready), stalled.eq(stalled + 1)).Else(stalled.eq(0)),
            If(self._running & (stalled[-1] | cycles[COMMAND_LIMIT_BITS]), stopping.eq(1), status.overdue.eq(1)),
            If(
                self.ram.damaged | sequencer.damaged | sequencer.scalar.damaged | self.datapath.damaged,
                status.damaged.eq(1),
            ),
            If(self._scrubbing, status.damaged.eq(0), status.overdue.eq(0)),
        ]

    def _connect_memories(self) -> None:
        bus, ram, datapath, scalar = self.bus, self.ram.ports, self.datapath.operands, self.sequencer.scalar.write
        scalar_bit = self._part_bits + len(ram.left_address)
        part, word = bus.adr[: self._part_bits], bus.adr[self._part_bits : scalar_bit]
        to_stream, to_scalar = Signal(), Signal()
        self.comb += [
            to_stream.eq(bus.adr[scalar_bit] & bus.adr[scalar_bit - 1] & self._streams),
            to_scalar.eq(bus.adr[scalar_bit] & ~to_stream),
        ]

        # The CPU's writes and the scrubber's share one registered port.
        staged = signals(self._parts, 32, "staged")
        address = Signal(max(len(ram.write_address), len(scalar.address)))
        storing, storing_scalar = Signal(), Signal()
        reading = Signal(3)
        requested, allowed, answering = Signal(), Signal(), Signal()
        self.comb += [
            requested.eq(bus.cyc & bus.stb & ~answering & (reading == 0)),
            bus.ack.eq(answering | (bus.cyc & bus.stb & bus.we)),
            allowed.eq(~self._running & ~self._scrubbing & ~to_scalar),
            ram.read.eq(datapath.read | reading[0]),
            ram.write.eq(datapath.write | storing | self._scrubbing),
            ram.write_address.eq(Mux(datapath.write, datapath.write_address, address)),
            ram.write_data.eq(Mux(datapath.write, datapath.write_data, Cat(*staged))),
            scalar.enable.eq(storing_scalar | self._scrubbing),
            scalar.address.eq(address),
            scalar.data.eq(staged[0]),
        ]
        for (ram_address, ram_word), (wanted, operand) in zip(ram.readers, datapath.readers, strict=True):
            self.comb += ram_address.eq(Mux(reading[0], address, wanted)), operand.eq(ram_word)
        parts = Array(ram.left[start : start + 32] for start in range(0, len(ram.left), 32))
        clear_staged = [register.eq(0) for register in staged]
        point, store = address.eq(word), [Array(staged)[part].eq(bus.dat_w), storing.eq(part == self._parts - 1)]
        answer = bus.dat_r.eq(parts[part])
        if self._streams:
            packer = self._add_stream(requested & allowed & bus.we & to_stream, reading[2] & to_stream)
            point = If(to_stream, address.eq(packer.address)).Else(point)
            packing = If(packer.put & packer.completes, Cat(*staged).eq(packer.packed), storing.eq(1))
            store = [If(to_stream, packing).Else(*store)]
            answer = If(to_stream, bus.dat_r.eq(packer.part)).Else(answer)
        write = [
            If(to_scalar & ~self._scrubbing, address.eq(bus.adr), staged[0].eq(bus.dat_w), storing_scalar.eq(1)),
            If(allowed, *store),
        ]
        self.sync += [
            answering.eq(reading[2]),
            bus.dat_r.eq(0),
            If(reading[2], answer),
            reading.eq(Cat(requested & allowed & ~bus.we, reading)),
            storing.eq(0),
            storing_scalar.eq(0),
            If(storing | storing_scalar, *clear_staged),
            If(requested, If(allowed, point), If(bus.we, *write).Else(answering.eq(~allowed))),
            If(self._scrubbing, address.eq(address + 1), If(address == 2 ** len(address) - 1, self._scrubbing.eq(0))),
            # The stop takes a cycle longer than the request, and the datapath's last write must not come later.
            If(self.scrub.re | (self._scrubbing & self._running), self._scrubbing.eq(1), address.eq(0), *clear_staged),
        ]

    def _add_stream(self, written: Signal, read: Signal) -> stream.PartStream:
        ram = self.ram.ports
        self.packer = packer = stream.PartStream(len(ram.left), ram.depth)
        self.comb += [
            packer.clear.eq(self._scrubbing),
            packer.seek.eq(written & self.bus.adr[0]),
            packer.put.eq(written & ~self.bus.adr[0]),
            packer.data.eq(self.bus.dat_w),
            packer.get.eq(read),
            packer.word.eq(ram.left),
        ]
        return packer
