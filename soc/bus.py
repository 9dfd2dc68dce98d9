"""The block RAM and the paths from the CPU to everything else, built for few cycles an access.

Instructions come from a port of the ROM that is theirs alone, so nothing else can be executed and the data bus needs
no arbiter. In memory a write is acknowledged in its first cycle, a read in its second, and a cache line takes nine.
The cores and the ROM's constants lie all over the chip, so an access reaches them through a register, a cycle later.
"""

from collections.abc import Mapping, Sequence
from functools import reduce
from operator import or_
from typing import Any

from litex.gen import LiteXModule
from litex.soc.integration.soc import SoCBusHandler
from litex.soc.interconnect import wishbone
from migen import READ_FIRST, Cat, If, Memory, Mux, Replicate, Signal

from monpro.gateware.logic import signals

LINE_BITS = 3  # A cache line has eight words.


def data_interface() -> Any:
    return wishbone.Interface(data_width=32, address_width=32, addressing="word")


class MemoryPort(LiteXModule):
    """A Wishbone slave on one port of a 32-bit memory. Bursts stay within a cache line."""

    def __init__(self, memory: Memory, writable: bool) -> None:
        self.bus = bus = data_interface()
        self.port = port = memory.get_port(write_capable=writable, we_granularity=8, has_re=True, mode=READ_FIRST)

        self._lent = Signal()
        reading = Signal()
        answered = Signal()
        word_in_line = Signal(LINE_BITS)
        self.comb += [
            reading.eq(bus.cyc & ~bus.we & ~self._lent),
            # While one word of a burst is on the bus, the memory already reads the next.
            word_in_line.eq(bus.adr[:LINE_BITS] + answered),
            port.adr.eq(Cat(word_in_line, bus.adr[LINE_BITS:])),
            port.re.eq(reading),
            bus.dat_r.eq(port.dat_r),
            bus.ack.eq(answered | (bus.cyc & bus.we & ~self._lent)),
        ]
        self.sync += answered.eq(reading & (~answered | (bus.cti == wishbone.CTI_BURST_INCREMENTING)))
        if writable:
            self.comb += [port.we.eq(bus.sel & Replicate(bus.cyc & bus.we, 4)), port.dat_w.eq(bus.dat_w)]

    def share_with(self, masters: Sequence[Any]) -> None:
        """Lends the port to DMA masters, which go before `bus`. Each must pause between its bursts.

        Registers stand on both sides of the memory, since the masters lie far from it. A write is acknowledged at once.
        A read takes four cycles, and one for each further word of an incrementing burst.
        """
        port, master = self.port, data_interface()
        self.arbiter = wishbone.Arbiter(masters, master)
        address, data = Signal.like(port.adr), Signal(32)
        writing, asking, fetched, answered, ending = signals(5, 1, "dma")
        self.comb += [
            ending.eq(answered & (master.cti != wishbone.CTI_BURST_INCREMENTING)),
            master.ack.eq(answered | (master.cyc & master.we)),
            self._lent.eq(writing | asking),
            If(self._lent, port.adr.eq(address), port.dat_w.eq(data), port.re.eq(1), port.we.eq(Replicate(writing, 4))),
        ]
        self.sync += [
            writing.eq(master.cyc & master.we),
            Cat(asking, fetched, answered).eq(Mux(ending, 0, Cat(master.cyc & ~master.we, asking, fetched))),
            address.eq(Mux(master.we | ~asking, master.adr, address + 1)),
            data.eq(master.dat_w),
            master.dat_r.eq(Mux(fetched, port.dat_r, 0)),
        ]


class FetchPort(LiteXModule):
    """The ROM's port for `instruction_cache.v`, which takes each word a cycle after its address, unacknowledged."""

    def __init__(self, memory: Memory) -> None:
        self.bus = bus = data_interface()
        self.port = port = memory.get_port(has_re=True, mode=READ_FIRST)
        self.comb += [port.adr.eq(bus.adr), port.re.eq(1), bus.dat_r.eq(port.dat_r)]


class ConstantsPort(LiteXModule):
    """A Wishbone slave that reads the ROM through a register, and so a cycle later than `MemoryPort`. It drops writes.

    The ROM's blocks lie all over the chip. For instructions the CPU's own input register can stand among them, but that
    for data must stay near the RAM.
    """

    def __init__(self, memory: Memory) -> None:
        self.bus = bus = data_interface()
        self.port = port = memory.get_port(has_re=True, mode=READ_FIRST)

        reading, fetched, answered, ending = signals(4, 1, "constants")
        word_in_line = Signal(LINE_BITS)
        word = Signal(32, reset_less=True)
        self.comb += [
            reading.eq(bus.cyc & ~bus.we),
            ending.eq(answered & (bus.cti != wishbone.CTI_BURST_INCREMENTING)),
            word_in_line.eq(bus.adr[:LINE_BITS] + Cat(fetched & ~answered, answered)),
            port.adr.eq(Cat(word_in_line, bus.adr[LINE_BITS:])),
            port.re.eq(1),
            bus.dat_r.eq(word),
            bus.ack.eq(answered | (bus.cyc & bus.we)),
        ]
        self.sync += [word.eq(port.dat_r), Cat(fetched, answered).eq(Mux(ending, 0, Cat(reading, fetched)))]


class FetchGuard(LiteXModule):
    """`fault` rises after a fetch far from the ROM, whose port would answer any address with some of its code.

    So a data pointer that is taken for a return address runs nothing. The 16 MiB on either side of `origin` pass, since
    the CPU may fetch there for a jump that it wrongly predicts.
    """

    def __init__(self, fetches: Any, origin: int) -> None:
        self.fault = Signal()
        part = fetches.adr[-8:]
        self.sync += self.fault.eq(fetches.cyc & (part != origin >> 24) & (part != (origin >> 24) - 1))


class RegisterBridge(LiteXModule):
    """A Wishbone slave that is the master of LiteX's CSR bus.

    A read directly after a write waits a cycle, as behind LiteX's own bridge: cores act on a write one cycle late.
    """

    def __init__(self, csr: Any) -> None:
        self.bus = bus = data_interface()
        answered, wrote = Signal(), Signal()
        self.comb += [
            csr.adr.eq(bus.adr),
            csr.dat_w.eq(bus.dat_w),
            csr.we.eq(bus.cyc & bus.we),
            csr.re.eq(bus.cyc & ~bus.we & ~answered & ~wrote),
            bus.dat_r.eq(csr.dat_r),
            bus.ack.eq(answered | csr.we),
        ]
        self.sync += [answered.eq(csr.re), wrote.eq(csr.we)]


class Decoder(LiteXModule):
    """Connects one master to slaves that each own a sixteenth of the address space.

    Those in the upper half are behind a register, and keep their order among themselves. A write to them is
    acknowledged as it enters the register. `fault` rises after an access to a part that no slave owns. The lowest
    slave's data has the shortest path.
    """

    def __init__(self, master: Any, slaves: Mapping[int, Any]) -> None:
        self.fault = Signal()
        selected = Signal(len(slaves))
        was_selected = Signal(len(slaves), reset_less=True)
        near, far, words = [], [], []
        for index, (origin, slave) in enumerate(sorted(slaves.items())):
            self.comb += selected[index].eq(master.adr[-4:] == origin >> 28)
            words.append(slave.dat_r & Replicate(was_selected[index], 32))
            if origin >> 31:
                far.append((selected[index], slave))
            else:
                near.append(slave)
                self.comb += [
                    master.connect(slave, keep={"adr", "dat_w", "sel", "we", "stb", "cti", "bte"}),
                    slave.cyc.eq(master.cyc & selected[index]),
                ]
        # Synthesis does not know that a block RAM answers late, and would put it deep in the multiplexer.
        others = Signal(32, attr={"keep"})
        self.comb += [others.eq(reduce(or_, words[1:])), master.dat_r.eq(words[0] | others)]
        self.comb += master.ack.eq(reduce(or_, (slave.ack for slave in near), self._add_register(master, far)))
        self.sync += [was_selected.eq(selected), self.fault.eq(master.cyc & (selected == 0))]

    def _add_register(self, master: Any, slaves: Sequence[tuple[Any, Any]]) -> Signal:
        """Returns its acknowledgement."""
        held = {name: Signal.like(getattr(master, name), reset_less=True) for name in ("adr", "dat_w", "sel", "we")}
        is_full, answered, is_free, taking, ack = signals(5, 1, "far")
        self.comb += [
            answered.eq(reduce(or_, (slave.ack for _, slave in slaves))),
            is_free.eq(~is_full | answered),
            # A read that is in the register is the master's current one.
            taking.eq(master.cyc & master.adr[-1] & (~is_full | (answered & held["we"]))),
            ack.eq((taking & master.we) | (answered & ~held["we"])),
        ]
        self.sync += If(is_free, is_full.eq(taking), *(copy.eq(getattr(master, name)) for name, copy in held.items()))
        for is_selected, slave in slaves:
            self.sync += If(is_free, slave.cyc.eq(taking & is_selected))
            self.comb += [slave.stb.eq(1), *(getattr(slave, name).eq(copy) for name, copy in held.items())]
        return ack


class DataBus(SoCBusHandler):
    """LiteX's book-keeping of regions and slaves, with `Decoder` in place of its arbitrated interconnect."""

    def __init__(self) -> None:
        super().__init__(timeout=None)
        self.fault = Signal()

    def do_finalize(self) -> None:
        slaves = {self.regions[name].origin: slave for name, slave in self.slaves.items()}
        self.decoder = Decoder(self.masters["cpu_bus1"], slaves)
        self.comb += self.fault.eq(self.decoder.fault)
