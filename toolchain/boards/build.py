"""Builds a board's bitstream, with the firmware inside."""

import contextlib
import os
import shutil
import struct
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from monpro.soc.boards.table import Board
from monpro.soc.config import WIDE_LANES, Config, NetworkAddress
from monpro.soc.cpu import cpu_sources
from monpro.soc.header import firmware_inputs
from monpro.spec.errors import DeviceError, InputError
from monpro.toolchain.boards import ecp5, xilinx
from monpro.toolchain.boards.outcome import DSPS, Outcome
from monpro.toolchain.boards.project import TOP, Project, find_tool, missing_board_tools
from monpro.toolchain.boards.xilinx_rom import BANK_FILES
from monpro.toolchain.firmware.build import written_inputs
from monpro.toolchain.ports import build_firmware
from monpro.toolchain.verilog import omit_hierarchy, undated

FLOWS = {"ecp5": ecp5, "xilinx": xilinx}


def build_board(
    board: Board,
    folder: Path,
    link_key: bytes | None,
    address: NetworkAddress,
    seed: int | None,
    announce: Callable[[str], None],
) -> Outcome:
    """Fills `folder`, and fails if the design does not fit or misses timing. No older bitstream is left there."""
    seed = default_seed(board.config) if seed is None else seed
    flow = FLOWS[board.config.family]
    for tool in flow.TOOLS:
        find_tool(tool)
    with _private_files():
        platform = write_sources(board, folder, link_key, address, announce)
        outcome: Outcome = flow.implement(Project(folder, platform, seed, announce, board.config.clock_hz))
    if "prime" in board.config.engines and outcome.resources[DSPS].used < board.config.lanes:
        raise DeviceError(f"only {outcome.resources[DSPS].used:g} DSPs are used for {board.config.lanes} lanes")
    return outcome


def default_seed(config: Config) -> int:
    """The one that docs/boards.md has figures for. With seed 1, nextpnr's router crawls on the large designs."""
    return 2 if config.lanes == WIDE_LANES else 5


def write_sources(
    board: Board, folder: Path, link_key: bytes | None, address: NetworkAddress, announce: Callable[[str], None]
) -> Any:
    """Writes the Verilog, the memories' contents and the constraints, and returns the LiteX platform."""
    try:
        from monpro.soc.boards import top, wiring
    except ModuleNotFoundError as error:
        raise missing_board_tools("litex-boards") from error

    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{TOP}.bit").unlink(missing_ok=True)
    announce("elaborating the SoC")
    soc = top.BoardSoC(wiring.wiring_of(board), board.config, address)
    try:
        soc.pll.finalize()
    except ValueError as error:
        raise InputError(f"the PLL cannot make {board.config.clock_hz / 1e6:g} MHz") from error

    announce("compiling the firmware")
    with written_inputs(firmware_inputs(soc)) as soc_folder:
        firmware = build_firmware(board.config, soc_folder)
    announce(firmware.size_report())
    for elf in firmware.folder.glob("*.elf"):
        shutil.copy(elf, folder)
    image = firmware.contents(link_key)
    image = image.ljust(board.rom_size(len(image)), b"\xff")  # The CPU traps on ones, and would run through zeros.
    soc.rom.init = [word for (word,) in struct.iter_unpack("<I", image)]
    soc.rom.depth = len(soc.rom.init)

    # With the CPU's Verilog beside it, the folder is a whole project that can move to another machine.
    platform = soc.platform
    files = cpu_sources(platform, board.config)
    platform.sources = [(name, "verilog", "work") for name in files | soc.project_files if name.endswith(".v")]
    for stale in folder.glob(BANK_FILES):
        stale.unlink()
    omit_hierarchy()
    with contextlib.chdir(folder):
        platform.add_source = lambda name: platform.sources.append((name, "verilog", "work"))
        soc.build(build_dir=".", build_name=TOP, run=False)
    for name, text in (files | soc.project_files).items():
        (folder / name).write_text(text)
    verilog = folder / f"{TOP}.v"
    verilog.write_text(undated(verilog.read_text()))
    for script in folder.glob(f"build_{TOP}.*"):
        script.unlink()  # LiteX's own, which accepts a design that misses timing.
    return platform


@contextlib.contextmanager
def _private_files() -> Iterator[None]:
    """Most of what the tools write holds the link key."""
    before = os.umask(0o077)
    try:
        yield
    finally:
        os.umask(before)
