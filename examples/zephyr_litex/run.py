"""Adds MonPro's cores to a stock LiteX SoC, builds main.c for Zephyr's own board `litex_vexriscv`, and simulates both.

Usage: python run.py FOLDER. For a board, pass its platform and its FPGA's family to `make_soc`, and add its clocking
and its UART as usual.
"""

import shlex
import subprocess
import sys
from pathlib import Path

from litex.build.generic_platform import GenericPlatform
from litex.gen.fhdl.verilog import convert
from litex.soc.integration.common import get_mem_data
from litex.soc.integration.export import get_csr_json
from litex.soc.integration.soc import SoCRegion
from litex.soc.integration.soc_core import SoCCore
from migen import ClockDomain

from monpro.gateware.entropy.core import EntropyCore
from monpro.gateware.inverter.core import Inverter
from monpro.gateware.prime.core import PrimeEngine
from monpro.gateware.sha.core import ShaCore
from monpro.toolchain.zephyr.build import compile_application
from monpro.toolchain.zephyr.workspace import find_workspace

HERE = Path(__file__).parent.absolute()
MAIN_RAM = 0x4000_0000


def make_soc(platform: GenericPlatform, family: str) -> SoCCore:
    soc = SoCCore(
        platform,
        clk_freq=75e6,
        uart_name="stub",
        timer_uptime=True,
        integrated_main_ram_size=0x40000,
        cpu_reset_address=MAIN_RAM,
    )

    # These lines are all that the library needs.
    soc.prime, soc.inverter = PrimeEngine(lanes=8), Inverter()
    soc.sha, soc.entropy = ShaCore(), EntropyCore(family)
    for name, core in (("prime", soc.prime), ("sha", soc.sha)):
        soc.bus.add_slave(name, core.bus, SoCRegion(size=core.bus_size, cached=False))
    soc.irq.add("prime")
    return soc


def build_image(soc: SoCCore, folder: Path) -> Path:
    """LiteX writes the overlay for its own cores, and `monpro devicetree` that for MonPro's, with the library."""
    (folder / "csr.json").write_text(get_csr_json(soc.csr.regions, soc.constants, soc.bus.regions))

    def run(*arguments: str) -> str:
        return subprocess.check_output([sys.executable, "-m", *arguments], cwd=folder, text=True)

    run("litex.tools.litex_json2dts_zephyr", "--dts", "litex.overlay", "--config", "litex.config", "csr.json")
    options = shlex.split(run("monpro", "devicetree", "csr.json", "--out", "monpro"))
    options += ["-DBOARD=litex_vexriscv", f"-DDTC_OVERLAY_FILE={folder / 'litex.overlay'}"]
    return compile_application(find_workspace(), HERE, folder / "zephyr", options) / "zephyr.bin"


def main(folder: Path) -> None:
    soc = make_soc(GenericPlatform("sim", io=[], name="example"), "sim")
    soc.cd_sys = ClockDomain("sys")
    soc.finalize()
    folder.mkdir(parents=True, exist_ok=True)
    soc.main_ram.mem.init = get_mem_data(str(build_image(soc, folder)), endianness="little")

    pins = {"sys_clk": soc.cd_sys.clk, "sys_rst": soc.cd_sys.rst, "noise": soc.entropy.noise}
    pins |= {"noise_taken": soc.entropy.noise_taken}
    pins |= {"console_valid": soc.uart.source.valid, "console_data": soc.uart.source.data}
    for name, pin in pins.items():
        pin.name_override = name
    verilog = convert(soc, ios=set(pins.values()), name="example", regular_comb=False)
    for name, text in {"example.v": verilog.main_source, **verilog.data_files}.items():
        (folder / name).write_text(text)
    sources = ["example.v", *(source for source, *_ in soc.platform.sources), HERE / "clock.cpp"]
    verilate = ["verilator", "--cc", "--exe", "--build", "-Wno-fatal", "--no-timing", "-MAKEFLAGS", "OPT_FAST=-O1"]
    subprocess.run([*verilate, *sources], cwd=folder, check=True, capture_output=True)
    subprocess.run([folder / "obj_dir" / "Vexample"], cwd=folder, check=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute())
