"""The SoC on a board: with a PLL, real PHYs and LEDs."""

from copy import copy

from migen import ClockDomain, If, Instance, Signal

from monpro.soc.boards.banks import PowerOfTwoBanks
from monpro.soc.boards.macro_rom import MacroRom
from monpro.soc.boards.steady import Steady
from monpro.soc.boards.wiring import Wiring
from monpro.soc.config import Config, NetworkAddress
from monpro.soc.ethernet import Ethernet
from monpro.soc.serial_phy import SerialPhy
from monpro.soc.soc import MonproSoC
from monpro.soc.system import ResetCause

BLINK_BIT = 9  # Of the millisecond counter: about once a second.
PHY_CLOCK_MARGIN = 1e-9  # Only for rounding: the oscillator may use up all that Ethernet allows.
PHY_RESET_SECONDS = 0.2  # A KSZ9031 or 88E1512 needs 10 ms, and a DP83848 settles for 167 ms after power-on.


class BoardSoC(MonproSoC):
    def __init__(self, wiring: Wiring, config: Config, address: NetworkAddress) -> None:
        platform = wiring.platform
        super().__init__(platform, config, SerialPhy(platform.request("serial"), config.clock_hz))
        self.comb += self.uart_phy.follow(self.uart)
        self._add_clocks(wiring)
        self._add_milliseconds(config.clock_hz)
        self._add_leds(wiring)
        self.comb += [self.system.tamper_pin.eq(wiring.tamper), *(pad.eq(1) for pad in wiring.tied_high)]
        if config.ethernet:
            self._add_ethernet(wiring, address)
        if config.has_store:
            self._add_flash(wiring)
        self.project_files: dict[str, str] = {}
        """Further sources by name, once the SoC is finalised."""
        if config.family == "xilinx":
            PowerOfTwoBanks()(self)
            (macros := MacroRom())(self)
            self.project_files = macros.files

    def _add_clocks(self, wiring: Wiring) -> None:
        platform = wiring.platform
        self.pll = pll = wiring.pll
        pll.register_clkin(platform.request(platform.default_clk_name), 1e9 / platform.default_clk_period)
        pll.create_clkout(self.cd_sys, self.sys_clk_freq, with_reset=False)
        pressed = wiring.reset
        if wiring.reset_seconds:
            self.button = Steady(pressed, round(wiring.reset_seconds * self.sys_clk_freq))
            pressed = self.button.lasted
        self.comb += self.system.not_ready.eq(~pll.locked | pressed)
        if wiring.phy_clock is not None:
            pad, frequency = wiring.phy_clock
            self.cd_phy_reference = ClockDomain("phy_reference", reset_less=True)
            pll.create_clkout(self.cd_phy_reference, frequency, margin=PHY_CLOCK_MARGIN, with_reset=False)
            self.comb += pad.eq(self.cd_phy_reference.clk)

    def _add_milliseconds(self, clock_hz: int) -> None:
        period = clock_hz // 1000
        phase = Signal(max=period)
        self.sync += [
            self.system.millisecond.eq(phase == 0),
            If(phase == 0, phase.eq(period - 1)).Else(phase.eq(phase - 1)),
        ]

    def _add_leds(self, wiring: Wiring) -> None:
        system = self.system
        lit = [
            system.milliseconds.status[BLINK_BIT],
            system.busy.storage,
            system.cause.status > ResetCause.REQUESTED.value,
        ]
        self.sync += [pad.eq(state ^ wiring.leds_active_low) for pad, state in zip(wiring.leds, lit, strict=True)]

    def _add_flash(self, wiring: Wiring) -> None:
        pads, flash = wiring.platform.request("spiflash"), self.flash
        self.comb += [pads.cs_n.eq(flash.cs_n), pads.mosi.eq(flash.mosi), flash.miso.eq(pads.miso)]
        self.comb += [pads.wp.eq(1), pads.hold.eq(1), flash.fitted.eq(1), flash.button.eq(wiring.button)]
        if hasattr(pads, "clk"):  # The Arty has the chip's clock on an ordinary pin too.
            self.comb += pads.clk.eq(flash.clk)
        else:
            self.specials += Instance("USRMCLK", i_USRMCLKI=flash.clk, i_USRMCLKTS=0)

    def _add_ethernet(self, wiring: Wiring, address: NetworkAddress) -> None:
        assert wiring.ethernet_phy is not None
        platform = wiring.platform
        # LiteEth resets its clock domains with the SoC. The chip is reset only at power-on, so the link stays up.
        pads = copy(platform.request("eth", 0))
        self.phy_reset = Steady(self.pll.locked, round(PHY_RESET_SECONDS * self.sys_clk_freq))
        self.comb += pads.rst_n.eq(self.phy_reset.lasted)
        del pads.rst_n
        self.ethernet_phy = phy = wiring.ethernet_phy(platform.request("eth_clocks", 0), pads)
        self.ethernet = Ethernet(phy, self.packets, address)
        if self.parameters.family == "xilinx":  # The ECP5 platforms constrain their PHY's clock themselves.
            clocks = [phy.crg.cd_eth_rx.clk, phy.crg.cd_eth_tx.clk]
            for clock, frequency in zip(clocks, (phy.rx_clk_freq, phy.tx_clk_freq), strict=True):
                platform.add_period_constraint(clock, 1e9 / frequency)
            platform.add_false_path_constraints(self.cd_sys.clk, *clocks)
