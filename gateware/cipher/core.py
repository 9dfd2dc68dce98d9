"""A cipher engine's registers and the course of a job."""

from collections.abc import Mapping, Sequence
from typing import Any

from litex.gen import LiteXModule
from litex.soc.interconnect import wishbone
from litex.soc.interconnect.csr import CSRField, CSRStatus, CSRStorage
from litex.soc.interconnect.csr_eventmanager import EventManager, EventSourcePulse
from migen import FSM, Constant, If, NextState, ResetInserter, Signal

from monpro.gateware.cipher.mover import Mover
from monpro.gateware.cipher.store import CONTEXT_SIZE, CONTEXTS, KeyStore

_BLOCK_COUNT_BITS = 16
_NEVER = Constant(0)


class CipherEngine(LiteXModule):
    """Enciphers memory in jobs. A job leaves nothing in the engine but the stored keys and the IV; reset erases those.

    `bus` is the key store: context n has its key at byte 32 n, written as whole words. It reads as zero.
    `iv_words` describes each word of the IV by its name, and `fields` are the cipher's own in `control`.

    Ports:
        bus  slave   Wishbone, acknowledged in its second cycle. After reset it waits 32 cycles, while the keys are
                     erased.
        dma  master  Wishbone, for the data: an incrementing burst for each block.
        ev   out     `done` is raised by a job's last busy cycle, when its round keys are erased.
    """

    bus_size = CONTEXTS * CONTEXT_SIZE

    def __init__(self, name: str, iv_words: Mapping[str, str], fields: Sequence[CSRField] = ()) -> None:
        self.bus = wishbone.Interface(data_width=32, address_width=32, addressing="word")
        self.dma = wishbone.Interface(data_width=32, address_width=32, addressing="word")
        self._add_registers(iv_words, fields)
        self.store = KeyStore(self.bus, f"{name}_keys")

    def _add_jobs(self, schedule: Any, rounds: Any, is_finishing: Signal | Constant = _NEVER) -> tuple[Signal, Signal]:
        """Gives two pulses: before a job's first block, and after its last, when `rounds` are reset.

        A job lasts beyond its last write while `is_finishing`.
        """
        self.mover = ResetInserter()(
            Mover(self.dma, rounds, self.source.storage, self.destination.storage, self.blocks.storage)
        )
        start = self.control.fields.start
        # From a flip-flop, since it reaches every register of the datapath.
        ending = Signal()
        self.fsm = FSM(reset_state="ERASE")
        self.fsm.act("ERASE", If(~schedule.busy & ~self.store.erasing, NextState("IDLE")))
        self.fsm.act("IDLE", If(start, schedule.expand.eq(1), NextState("EXPAND")))
        self.fsm.act("EXPAND", If(~schedule.busy, NextState("START")))
        self.fsm.act("START", self.mover.start.eq(1), NextState("RUN"))
        self.fsm.act("RUN", If(self.mover.idle & ~is_finishing, NextState("END")))
        self.fsm.act("END", NextState("FORGET"))
        self.fsm.act("FORGET", If(~schedule.busy, self.ev.done.trigger.eq(1), NextState("IDLE")))
        self.sync += ending.eq(self.fsm.before_entering("END"))
        self.comb += [
            self.status.fields.busy.eq(~self.fsm.ongoing("IDLE") | start),
            [erase.eq(ending) for erase in (rounds.reset, self.mover.reset, schedule.forget)],
        ]
        return self.mover.start, ending

    def _add_registers(self, iv_words: Mapping[str, str], fields: Sequence[CSRField]) -> None:
        self.source = CSRStorage(32, name="source", description="The input's address, a multiple of 4.")
        self.destination = CSRStorage(
            32, name="destination", description="The output's address, a multiple of 4. It may equal `source`."
        )
        self.blocks = CSRStorage(
            _BLOCK_COUNT_BITS, name="blocks", description=f"How many {4 * len(iv_words)}-byte blocks to encipher."
        )
        self._iv_words = []
        for name, place in iv_words.items():
            description = f"The IV's {place}, little-endian. A job leaves the IV that continues its chain."
            self._iv_words.append(CSRStorage(32, name=name, write_from_dev=True, description=description))
            setattr(self, name, self._iv_words[-1])
        self.control = CSRStorage(
            name="control",
            description="Write it only while the engine is not busy.",
            fields=[
                CSRField("start", pulse=True, description="Starts a job."),
                CSRField("decrypt", description="Decrypt, not encrypt."),
                CSRField("cbc", description="CBC, not ECB."),
                CSRField("context", size=(CONTEXTS - 1).bit_length(), description="Whose keys to use."),
                *fields,
            ],
        )
        self.status = CSRStatus(
            name="status", fields=[CSRField("busy", description="A job is running, or the keys are being erased.")]
        )
        self.ev = EventManager()
        self.ev.done = EventSourcePulse(name="done", description="A job has ended.")
        self.ev.finalize()

    def c_constants(self) -> dict[str, int]:
        return {"CONTEXTS": CONTEXTS, "CONTEXT_SIZE": CONTEXT_SIZE, "MAX_BLOCKS": (1 << _BLOCK_COUNT_BITS) - 1}
