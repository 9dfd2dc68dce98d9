"""The SoC, for the simulator and for every board."""

import logging
from typing import Any

from litex.soc.cores.timer import Timer
from litex.soc.integration.soc import LiteXSoC, SoCRegion
from litex.soc.interconnect import csr_bus
from migen import ClockDomain, Memory, Signal

from monpro.gateware.sealer.core import Sealer
from monpro.soc.bus import ConstantsPort, DataBus, FetchGuard, FetchPort, MemoryPort, RegisterBridge
from monpro.soc.config import Config
from monpro.soc.cores import CORES, build_core
from monpro.soc.cpu import cpu_options
from monpro.soc.flash import Flash
from monpro.soc.packets import Packets
from monpro.soc.system import System
from monpro.soc.uart import Uart

# Address 0 stays unmapped, so that a null pointer is a bus fault. The CPU caches the lower half of the addresses.
ROM_ORIGIN = 0x2000_0000
RAM_ORIGIN = 0x1000_0000
CORE_MEMORY_ORIGINS = range(0x8000_0000, 0xF000_0000, 0x1000_0000)
LARGE_PACKET_BUFFER = (8192, 32)
"""Bytes and datagrams."""
FIRST_ROW_POSITION = 4
SEALER_POSITION = 24
ROWS_BEFORE_SEALER = 7  # Memories get their addresses in order, and the sealer's stays where it was released.
FLASH_POSITION = 15  # The table of cores grows up to it.


class MonproSoC(LiteXSoC):
    """A VexRiscv with its firmware and data in block RAM, a UART, a timer and the cores of `config`.

    The caller drives `cd_sys.clk` and the inputs of `system`, gives `rom` its contents, and puts an
    `Ethernet` in front of `packets`.
    """

    def __init__(self, platform: Any, config: Config, uart_phy: Any) -> None:
        _silence_litex()
        super().__init__(platform, config.clock_hz)
        self.parameters = config
        self.mem_map: dict[str, int] = {}
        self.wb_slaves = self.config = dict[str, Any]()  # Older forms of its tables, which LiteX still looks at.
        self.cd_sys = ClockDomain("sys")
        # Only cores get CSRs. LiteX would also map every memory that a core keeps as an attribute, secrets included.
        self.csr.address_map = lambda name, memory: self.csr.locs.get(name) if memory is None else None
        self.bus: DataBus
        del self.bus
        self.bus = DataBus()
        self.add_cpu("vexriscv", reset_address=ROM_ORIGIN, **cpu_options(config))
        self._add_memories(config)

        self.uart_phy = uart_phy
        timer = Timer()
        timer.add_uptime()
        self.add_core("system", System(), position=0)
        self.add_core("uart", Uart(uart_phy, framing=config.large_links), position=1)
        self.add_core("timer0", timer, position=2)
        if config.ethernet:
            self.add_core("packets", Packets(*LARGE_PACKET_BUFFER) if config.large_links else Packets(), position=3)
        self._add_rows(config, range(ROWS_BEFORE_SEALER))
        if config.ethernet and config.large_links:
            self.add_core("sealer", Sealer(), position=SEALER_POSITION)
            self.comb += self.packets.attach(self.sealer)
        self._add_rows(config, range(ROWS_BEFORE_SEALER, len(CORES)))
        if dma := [master for name, master in self.bus.masters.items() if not name.startswith("cpu_")]:
            self.ram_port.share_with(dma)
        if config.has_store:
            self.add_core("flash", Flash(), FLASH_POSITION)

        self.idle = Signal()
        # An interrupt handler may take longer to wake the firmware than a simulator waits.
        no_input = ~self.uart.has_input & ~(self.packets.ev.waiting.trigger if config.ethernet else Signal())
        self.comb += [
            self.cd_sys.rst.eq(self.system.in_reset),
            self.system.storing.eq(self.ram_port.port.we != 0),
            self.system.store_offset.eq(self.ram_port.port.adr << 2),
            self.system.bus_fault.eq(self.bus.fault | self.fetch_guard.fault),
            self.idle.eq(self.system.sleeping & self.uart.txempty.status & no_input),
        ]

        self.add_constant("SOC_CLOCK_HZ", config.clock_hz)
        self.add_constant("SOC_SIMULATED", int(config.family == "sim"))
        self.add_constant("SOC_LARGE_LINKS", int(config.large_links))
        self.add_constant("SOC_LANES", config.lanes)
        self.add_constant("SOC_DIGIT_SIZE", config.digit_size)

    def add_core(self, name: str, core: Any, position: int, interrupt: int | None = None) -> None:
        """Gives a core the CSR page and the interrupt of that number, addresses for its `bus` and RAM for its `dma`."""
        self.add_module(name, core)
        self.csr.add(name, position)
        if hasattr(core, "ev"):
            self.irq.add(name, interrupt or position)
        if hasattr(core, "dma"):
            self.bus.masters[name] = core.dma
        if hasattr(core, "bus"):
            taken = {self.bus.regions[slave].origin for slave in self.bus.slaves}
            origin = next(origin for origin in CORE_MEMORY_ORIGINS if origin not in taken)
            self.bus.add_slave(name, core.bus, SoCRegion(origin=origin, size=core.bus_size, cached=False))

    def _add_rows(self, config: Config, rows: range) -> None:
        for row, core in enumerate(CORES.values()):
            if row in rows and core.is_built_with(config.engines):
                self.add_core(core.name, build_core(core.name, config), FIRST_ROW_POSITION + row, core.interrupt)

    def _add_memories(self, config: Config) -> None:
        self.rom = Memory(32, config.rom_size // 4, name="rom")
        self.ram = Memory(32, config.ram_size // 4, name="ram")
        self.fetch_port = MemoryPort(self.rom, writable=False) if config.function_unit else FetchPort(self.rom)
        self.rom_port = ConstantsPort(self.rom)
        self.ram_port = MemoryPort(self.ram, writable=True)
        self.fetch_guard = FetchGuard(self.cpu.ibus, ROM_ORIGIN)
        self.comb += self.cpu.ibus.connect(self.fetch_port.bus)
        self.bus.add_slave("rom", self.rom_port.bus, SoCRegion(origin=ROM_ORIGIN, size=config.rom_size, mode="rx"))
        self.bus.add_slave("ram", self.ram_port.bus, SoCRegion(origin=RAM_ORIGIN, size=config.ram_size, mode="rw"))

    def add_csr_bridge(self, name: str, origin: int, register: bool) -> None:
        """Called by LiteX, whose own bridge takes two cycles for a write."""
        csr = csr_bus.Interface(address_width=self.csr.address_width, data_width=32)
        self.csr_bridge = RegisterBridge(csr)
        self.bus.add_slave(name, self.csr_bridge.bus, SoCRegion(origin=origin, size=4 << len(csr.adr), cached=False))
        self.csr.add_master(name, csr)


def _silence_litex() -> None:
    """LiteX narrates every step, and sets up the root logger for that unless it has a handler."""
    if not logging.root.handlers:
        logging.root.addHandler(logging.NullHandler())
    for part in ("", "BusHandler", "CSRHandler", "IRQHandler", "Region"):
        logging.getLogger(f"SoC{part}").setLevel(logging.ERROR)
