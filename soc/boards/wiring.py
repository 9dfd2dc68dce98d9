"""Each board's pins and clocking, from `litex-boards`."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from liteeth.phy.ecp5rgmii import LiteEthPHYRGMII
from liteeth.phy.mii import LiteEthPHYMII
from litex.build.generic_platform import IOStandard, Misc, Pins
from litex.soc.cores.clock import ECP5PLL, S7PLL
from litex_boards.platforms import digilent_arty, lambdaconcept_ecpix5, lattice_versa_ecp5, radiona_ulx3s

from monpro.soc.boards.table import Board, Revision


@dataclass(frozen=True)
class Wiring:
    platform: Any
    """Its default clock feeds `pll`, and its "serial" pins are the UART."""
    pll: Any
    reset: Any
    """High while the reset button is pressed."""
    tamper: Any
    leds: list[Any]
    """Alive, busy and fault."""
    leds_active_low: bool = False
    reset_seconds: float = 0
    """How long the button must be pressed."""
    button: Any = None
    """High while pressed, to allow a factory reset. A board with a store has one, and "spiflash" pins."""
    ethernet_phy: Callable[[Any, Any], Any] | None = None
    """Makes the PHY from its clock pads and its other pads."""
    phy_clock: tuple[Any, float] | None = None
    """A pad on which the PHY chip needs a clock, and its frequency."""
    tied_high: list[Any] = field(default_factory=list)


def wiring_of(board: Board) -> Wiring:
    make: Callable[..., Wiring] = globals()[board.wiring]
    return make() if board.revision is None else make(board.revision)


def ecpix5() -> Wiring:
    platform = lambdaconcept_ecpix5.Platform(device="85F")
    lamps = [platform.request("rgb_led", number) for number in range(3)]
    return Wiring(
        platform,
        ECP5PLL(),
        reset=~platform.request("rst_n"),
        tamper=_pulled_down(platform, "pmod0:0"),
        button=_pulled_down(platform, "pmod0:1", "button"),
        leds=[lamps[0].g, lamps[1].b, lamps[2].r],
        leds_active_low=True,
        ethernet_phy=partial(LiteEthPHYRGMII, rx_delay=0),
        tied_high=[lamps[0].r, lamps[0].b, lamps[1].r, lamps[1].g, lamps[2].g, lamps[2].b],
    )


def versa_ecp5() -> Wiring:
    platform = lattice_versa_ecp5.Platform()
    return Wiring(
        platform,
        ECP5PLL(),
        reset=~platform.request("rst_n"),
        tamper=_pulled_down(platform, "X3:5"),
        leds=_user_leds(platform),
        leds_active_low=True,
        ethernet_phy=partial(LiteEthPHYRGMII, tx_delay=0, rx_delay=0),
    )


def ulx3s(revision: Revision) -> Wiring:
    has_gpio0_on_f1 = revision >= (3, 1, 6)
    # `litex-boards` has that pin on L2 only for 1.7. No other pin that is used here differs.
    platform = radiona_ulx3s.Platform(device="LFE5U-85F", revision="2.0" if has_gpio0_on_f1 else "1.7")
    return Wiring(
        platform,
        ECP5PLL(),
        reset=platform.request("rst"),
        tamper=platform.request("user_btn", 2),
        button=platform.request("user_btn", 3),
        leds=_user_leds(platform),
        tied_high=[platform.request("wifi_gpio0")],  # Or the ESP32 reconfigures the FPGA.
    )


def _arty(variant: str) -> Wiring:
    platform = digilent_arty.Platform(variant=variant)
    # One data line, since four need a bit in the flash that programming does not set. A faster clock makes up for it.
    platform.toolchain.bitstream_commands = [
        f"set_property BITSTREAM.CONFIG.{setting} [current_design]" for setting in ("SPI_BUSWIDTH 1", "CONFIGRATE 33")
    ]
    commands = platform.toolchain.additional_commands
    platform.toolchain.additional_commands = [command.replace("spix4", "spix1") for command in commands]
    # For the ROM's macros, and the map that `updatemem` needs of them.
    platform.toolchain.project_commands.append("set_property XPM_LIBRARIES XPM_MEMORY [current_project]")
    platform.toolchain.pre_synthesis_commands.append("read_mem [glob *.mem]")
    platform.toolchain.additional_commands.append("write_mem_info -force {build_name}.mmi")
    return Wiring(
        platform,
        S7PLL(speedgrade=-1),
        reset=~platform.request("cpu_reset"),
        tamper=platform.request("user_btn", 0),
        button=platform.request("user_btn", 1),
        leds=_user_leds(platform),
        reset_seconds=0.05,  # Jumper JP2 passes a pulse from the UART's DTR to that pin when the port is opened.
        ethernet_phy=LiteEthPHYMII,
        phy_clock=(platform.request("eth_ref_clk"), 25e6),
    )


arty_100t = partial(_arty, "a7-100")
arty_35t = partial(_arty, "a7-35")


def _user_leds(platform: Any) -> list[Any]:
    return [platform.request("user_led", number) for number in range(3)]


def _pulled_down(platform: Any, pin: str, name: str = "tamper") -> Any:
    platform.add_extension([(name, 0, Pins(pin), IOStandard("LVCMOS33"), Misc("PULLMODE=DOWN"))])
    return platform.request(name)
