"""The lattice engine as a LiteX core."""

from litex.soc.interconnect import wishbone
from litex.soc.interconnect.csr import CSRField, CSRStatus, CSRStorage
from litex.soc.interconnect.csr_eventmanager import EventManager, EventSourcePulse
from migen import Cat, If, Mux, ResetInserter, Signal

from monpro.gateware.engine.operands import parity
from monpro.gateware.lattice import isa
from monpro.gateware.lattice.datapath import PASSED_BITS, LatticeDatapath
from monpro.gateware.lattice.memories import BANK_WORDS, Ram, buffer_ram
from monpro.gateware.lattice.pipeline import Pipeline
from monpro.gateware.lattice.queue import Queue


class LatticeEngine(Pipeline):
    """Keccak, and arithmetic on 16 polynomials of 256 coefficients, for ML-DSA and ML-KEM.

    Instructions wait in a queue and run in order. Their cycles do not depend on the data, but for the public sampler
    `Source.UNIFORM`. Reset scrubs the engine.

    Ports:
        bus  slave  Wishbone, to the buffer. A write is acknowledged in its first cycle and a read in its fifth.
                    While the engine is busy, writes are dropped and reads give zero.
        ev   out    `done` is raised by the first cycle in which `status.busy` is low again.
    """

    def __init__(self) -> None:
        # Or a stock SoC would map their memories among the CSRs.
        self.autocsr_exclude = {"queue", "datapath", "buffer"}
        self.bus_size = 4 * isa.BUFFER_WORDS
        self.bus = wishbone.Interface(data_width=32, address_width=32, addressing="word")
        self._add_registers()
        self.queue = Queue(33, lag=2, name="instructions")
        self.datapath = ResetInserter()(LatticeDatapath(self.queue))
        self.buffer = buffer_ram()
        self._scrubbing = Signal(reset=1)
        self._connect_commands()
        self._connect_scrubber()
        self._connect_buffer()

    def c_constants(self) -> dict[str, int]:
        kinds = {
            "OPCODE": isa.Opcode,
            "SETTING": isa.Setting,
            "SOURCE": isa.Source,
            "TIMES": isa.Times,
            "RATE": isa.Rate,
        }
        return {
            "BUFFER_WORDS": isa.BUFFER_WORDS,
            "SLOTS": isa.SLOTS,
            **{f"{name.upper()}_SHIFT": bits.start for name, bits in isa.FIELDS.items()},
            **{f"{prefix}_{each.name}": int(each) for prefix, kind in kinds.items() for each in kind},
        }

    def _add_registers(self) -> None:
        self.command = CSRStorage(32, name="command", description="Writing queues this instruction.")
        self.status = CSRStatus(
            name="status",
            description="The faults stay until the next scrub.",
            fields=[
                CSRField("busy", description="An instruction or a scrub is waiting or running."),
                CSRField("damaged", description="Parity was wrong, the queue overflowed, or operands shared a bank."),
                CSRField("overdue", description="The watchdog stopped an instruction, and refuses further ones."),
                CSRField("full", description="The next instruction must wait."),
            ],
        )
        self.scrub = CSRStorage(1, name="scrub", description="Writing stops the engine and zeroes all that it holds.")
        self.passed = CSRStatus(PASSED_BITS, name="passed", description="The checked results below the bound.")
        self.busy_total = CSRStatus(32, name="busy_total", description="All cycles spent on commands; wraps around.")
        self.ev = EventManager()
        self.ev.done = EventSourcePulse(name="done", description="The engine is no longer busy.")
        self.ev.finalize()

    def _connect_commands(self) -> None:
        status, queue, datapath, command = self.status.fields, self.queue, self.datapath, self.command
        arriving = self.stage("arriving", 1, command.re)
        stopped = self.stage("stopped", 1, self._scrubbing | status.overdue)
        pending = self.wire("pending", 1, command.re | arriving | queue.valid | datapath.busy)
        working = self.stage("working", 1, pending)
        self.comb += [
            queue.push.eq(arriving),
            queue.data.eq(self.stage("command", 33, Cat(command.storage, parity(command.storage)))),
            queue.flush.eq(stopped),
            datapath.reset.eq(stopped),
            datapath.erase.eq(self.stage("erasing", 1, self._scrubbing)),
            status.busy.eq(working | command.re | self.scrub.re | self._scrubbing | datapath.erase),
            status.full.eq(~queue.has_room),
            self.passed.status.eq(datapath.passed),
            self.ev.done.trigger.eq(self.stage("was_busy", 1, status.busy) & ~status.busy),
        ]
        self._is_locked = self.stage("is_locked", 1, pending | self._scrubbing)
        self.sync += [
            If(working, self.busy_total.status.eq(self.busy_total.status + 1)),
            If(datapath.damaged | self.buffer.damaged | (arriving & queue.is_full), status.damaged.eq(1)),
            If(datapath.sequencer.overdue, status.overdue.eq(1)),
            If(self._scrubbing, status.damaged.eq(0), status.overdue.eq(0)),
        ]

    def _connect_scrubber(self) -> None:
        address = Signal(max=BANK_WORDS)
        self.sync += [
            If(self._scrubbing, address.eq(address + 1), If(address == BANK_WORDS - 1, self._scrubbing.eq(0))),
            If(self.scrub.re, self._scrubbing.eq(1), address.eq(0)),
        ]
        for ram in (self.buffer, *self.datapath.polynomials.banks):
            self.comb += [ram.scrub.eq(self._scrubbing), ram.scrub_address.eq(address)]

    def _connect_buffer(self) -> None:
        bus, buffer, datapath = self.bus, self.buffer, self.datapath
        waiting = Signal(Ram.LATENCY + 1)
        asking = self.wire("asking", 1, bus.cyc & bus.stb & ~bus.we & (waiting == 0))
        writing = self.wire("writing", 1, bus.cyc & bus.stb & bus.we)
        reads = self.wire("bus_reads", 1, asking & ~self._is_locked)
        writes = self.wire("bus_writes", 1, writing & ~self._is_locked)
        self.sync += waiting.eq(Cat(asking, waiting))
        self.comb += [
            bus.ack.eq(writing | waiting[-1]),
            bus.dat_r.eq(self.stage("answer", 32, buffer.word, only=self.delay("answering", reads, Ram.LATENCY))),
            buffer.read.eq(datapath.read | reads),
            buffer.read_address.eq(Mux(self._is_locked, datapath.read_at, bus.adr)),
            datapath.word.eq(buffer.word),
            buffer.write.eq(datapath.write | writes),
            buffer.write_address.eq(Mux(self._is_locked, datapath.write_at, bus.adr)),
            buffer.write_data.eq(Mux(writes, bus.dat_w, datapath.written)),
        ]
