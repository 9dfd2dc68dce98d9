"""The SoC as the harness sees it: its Verilog, with byte streams and test inputs in place of a board's pins."""

import json
from contextlib import nullcontext
from pathlib import Path
from types import SimpleNamespace

from liteeth.common import eth_phy_description
from litex.gen import LiteXModule
from litex.gen.fhdl.verilog import convert
from litex.soc.interconnect import stream
from migen import If, Signal, log2_int
from migen.fhdl.tools import list_targets

from monpro.sim.clock_gates import ClockGates
from monpro.sim.signals import CLOCKS_FILE
from monpro.sim.source_names import SourceNames
from monpro.sim.tile_module import share_tiles
from monpro.sim.view import view_files
from monpro.soc.bare import StreamPhy, bare_platform
from monpro.soc.config import Config, NetworkAddress
from monpro.soc.cores import CORES
from monpro.soc.cpu import cpu_sources
from monpro.soc.ethernet import Ethernet
from monpro.soc.header import firmware_inputs
from monpro.soc.serial_phy import SerialPhy
from monpro.soc.soc import MonproSoC
from monpro.toolchain.verilog import omit_hierarchy, undated

CORE_LINGER = 16  # See `Core.rests`.
FRAME_LINGER = 4096


class EitherPhy(LiteXModule):
    """A board's UART while `on_pins`, and otherwise one that passes a byte a cycle."""

    def __init__(self, clock_hz: int) -> None:
        self.sink, self.source = stream.Endpoint([("data", 8)]), stream.Endpoint([("data", 8)])
        self.on_pins = Signal()
        self.pads = SimpleNamespace(rx=Signal(), tx=Signal())
        self.serial, self.bytes = SerialPhy(self.pads, clock_hz), StreamPhy([("data", 8)])
        self.comb += If(
            self.on_pins, self.sink.connect(self.serial.sink), self.serial.source.connect(self.source)
        ).Else(self.sink.connect(self.bytes.sink), self.bytes.source.connect(self.source))


class SimulatedSoC(MonproSoC):
    """`pins` are the ports that the harness drives and reads.

    LiteEth costs time in every cycle, so it is there only with `network`. The firmware is the same either way.
    """

    def __init__(self, config: Config, network: bool = False) -> None:
        super().__init__(bare_platform(), config, EitherPhy(config.clock_hz))
        phy = self.uart_phy.bytes
        self.pins: set[Signal] = {self.cd_sys.clk}

        self._add_clock_gates()
        self._input("power_off", self.system.not_ready)
        self._input("tamper", self.system.tamper_pin)
        self._input("millisecond", self.system.millisecond)
        self._output("idle", self.idle)
        self._output("sleeping", self.system.sleeping)
        self._output("in_reset", self.system.in_reset)

        self._add_flash_pins()

        self._input("uart_in_valid", phy.source.valid)
        self._input("uart_in_data", phy.source.data)
        # The margin covers the byte that is still in the input's register.
        self._output("uart_in_ready", self.uart.received.room > 2)
        self._output("uart_out_valid", phy.sink.valid)
        self._output("uart_out_data", phy.sink.data)
        self._input("uart_on_pins", self.uart_phy.on_pins)
        self._input("uart_rx", self.uart_phy.pads.rx)
        self._output("uart_tx", self.uart_phy.pads.tx)
        self.comb += self.uart_phy.serial.follow(self.uart)

        self._output("request_begins", self.system.busy.re & self.system.busy.storage)
        self._output("cycles_read", self.timer0._uptime_latch.re)
        timer_registers = list_targets(self.timer0._fragment.sync["sys"])
        (countdown,) = (each for each in timer_registers if each.backtrace[-1][0] == "value")
        countdown.name_override = "probe_timer"

        self.ethernet_phy = frames = StreamPhy(eth_phy_description(8))
        self._input("frame_in_valid", frames.source.valid)
        self._input("frame_in_last", frames.source.last)
        self._input("frame_in_data", frames.source.data)
        self._output("frame_out_valid", frames.sink.valid)
        self._output("frame_out_data", frames.sink.data)
        if network:
            self.ethernet = Ethernet(frames, self.packets, NetworkAddress())
            traffic = frames.source.valid | frames.sink.valid | self.packets.source.valid
            traffic |= self.packets.announce.re | self.packets.silent.re
            self.gates.add("ethernet", self.ethernet, traffic, FRAME_LINGER, ["sys", "eth_rx", "eth_tx"])
        elif config.ethernet:
            self.comb += self.packets.source.ready.eq(1)

        noise, noise_seeded = self._pin("noise", 32), self._pin("noise_seeded", 1)
        if hasattr(self, "entropy"):
            self.comb += [self.entropy.noise.eq(noise), self.entropy.noise_seeded.eq(noise_seeded)]
        self._output("noise_taken", self.entropy.noise_taken if hasattr(self, "entropy") else Signal())

    def _add_flash_pins(self) -> None:
        flash = getattr(self, "flash", None)
        for name in ("clk", "cs_n", "mosi"):
            self._output(f"flash_{name}", getattr(flash, name, Signal(reset=1)))
        for name in ("miso", "fitted", "button"):
            self._input(f"flash_{name}", getattr(flash, name, Signal()))

    def _add_clock_gates(self) -> None:
        self.gates = ClockGates()
        self.comb += self.gates.clocks.eq(self._pin("gated_clocks", len(self.gates.clocks)))
        self._output("clocks_wanted", self.gates.wanted)
        cpu = self.cpu.dbus
        for name in [*(name for name, row in CORES.items() if row.rests), "sealer"]:
            if core := getattr(self, name, None):
                page = (self.mem_map["csr"] // self.csr.paging) + self.csr.locs[name]
                addressed = cpu.cyc & (cpu.adr[log2_int(self.csr.paging // 4) :] == page)
                if hasattr(core, "bus"):
                    addressed |= core.bus.cyc
                self.gates.add(name, core, core.status.fields.busy | addressed, CORE_LINGER)

    def _pin(self, name: str, width: int) -> Signal:
        pin = Signal(width, name_override=name)
        self.pins.add(pin)
        return pin

    def _input(self, name: str, target: Signal) -> None:
        """Registered, because Verilator evaluates whatever depends directly on an input twice a cycle."""
        register = Signal(len(target), reset_less=True)
        self.sync += register.eq(self._pin(name, len(target)))
        self.comb += target.eq(register)

    def _output(self, name: str, value: Signal) -> None:
        self.comb += self._pin(name, len(value)).eq(value)


def elaborate(config: Config, network: bool, folder: Path, has_view: bool = False) -> None:
    """Writes the Verilog, the contents of its memories, and what the firmware needs to know of the SoC."""
    names = SourceNames()
    with names.watching() if has_view else nullcontext():
        soc = SimulatedSoC(config, network)
    files = {"tile.v": share_tiles(soc.prime.datapath)} if "prime" in config.engines else {}
    files |= firmware_inputs(soc) | {CLOCKS_FILE: json.dumps(soc.gates.cores)}
    omit_hierarchy()
    output = convert(soc, ios=soc.pins, name="monpro", platform=soc.platform, regular_comb=False)
    files |= {"monpro.v": undated(output.main_source), **output.data_files}
    for name, text in cpu_sources(soc.platform, config).items():
        # The CPU marks signals as public, which keeps Verilator from optimising across its border.
        files[name] = text.replace("/* verilator public */", "")
    if has_view:
        files |= view_files(soc, output.ns, names, {name: text for name, text in files.items() if name.endswith(".v")})
    for name, text in files.items():
        (folder / name).write_text(text)
