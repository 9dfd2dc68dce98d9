"""Programs a board through openFPGALoader."""

import re
import subprocess
from pathlib import Path

from monpro.soc.boards.table import Board
from monpro.spec.errors import DeviceError, InputError
from monpro.spec.store import FLASH_DATA_START
from monpro.toolchain.tools import find_program

PROGRAM = "openFPGALoader"
# What it prints, and what to do about that. The first match counts.
ADVICE = {
    "verification failed": "the flash does not read back what was written: try again, or with another USB cable",
    "block protection is set": "the flash is write-protected; a bootloader may be there, and nothing was written",
    "permission": "no permission for the USB cable: install openFPGALoader's udev rules and plug it in again",
    "usb_open() failed": "no permission for the USB cable: install openFPGALoader's udev rules and plug it in again",
    "unable to claim": "the USB cable is in use: close the program that holds it",
    "device not found": "no programming cable found: plug the board in and switch it on, or check --cable and --serial",
    "no device found": "no FPGA answers on the cable: switch the board on, and check its JTAG jumpers",
}


def flash_board(
    board: Board,
    bitstream: Path,
    permanent: bool,
    *,
    cable: str | None = None,
    serial: str | None = None,
    keep_bootloader: bool = False,
    replace_bootloader: bool = False,
) -> None:
    """Loads the FPGA's RAM, or with `permanent` writes the board's flash and reads it back.

    `cable` is one of openFPGALoader's, in place of the board's own. `serial` picks one by its USB serial number.
    Writing a flash that may hold a bootloader needs `keep_bootloader` or `replace_bootloader`.
    """
    _check_bootloader_choice(board, permanent, keep_bootloader, replace_bootloader)
    if not bitstream.is_file():
        raise InputError(f"{bitstream}: no such bitstream; run `monpro build {board.name}` first")
    options = [board.programmer]
    if cable is not None:
        options = [option for option in options if not option.startswith("--cable=")] + [f"--cable={cable}"]
    if serial is not None:
        options.append(f"--ftdi-serial={serial}")
    options += (
        _flash_options(bitstream, board.after_bootloader if keep_bootloader else None)
        if permanent
        else ["--write-sram"]
    )

    program = find_program(PROGRAM)
    if program is None:
        raise DeviceError(f"{PROGRAM} is missing: apt install openfpgaloader, or brew install openfpgaloader")
    command: list[str | Path] = [program, *options, bitstream.absolute()]
    result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace")
    # Up to version 1.1.0 it exits with 0 after a failed write to a Xilinx part's flash.
    if result.returncode != 0 or (permanent and not re.search(r"(?s)Verifying write.*Done", result.stdout)):
        last_line = (result.stdout.strip().splitlines() or [f"exit status {result.returncode}"])[-1]
        causes = (advice for symptom, advice in ADVICE.items() if symptom in result.stdout.lower())
        raise DeviceError(f"{board.name}: {next(causes, f'{PROGRAM} failed: {last_line}')}")


def _check_bootloader_choice(board: Board, permanent: bool, keep: bool, replace: bool) -> None:
    """Neither is a safe default: one destroys a bootloader, and the other does not start without one."""
    if keep and replace:
        raise InputError("give --keep-bootloader or --replace-bootloader, not both")
    if board.after_bootloader is None:
        if keep or replace:
            raise InputError(f"{board.name} has no bootloader to {'keep' if keep else 'replace'}")
    elif permanent and not (keep or replace):
        raise InputError(
            f"{board.name} may have a bootloader in its flash: give --keep-bootloader to write behind it, "
            "or --replace-bootloader if it has none or may lose it"
        )


def _flash_options(bitstream: Path, offset: int | None) -> list[str]:
    """openFPGALoader erases only the blocks that it writes."""
    size, room = bitstream.stat().st_size, FLASH_DATA_START - (offset or 0)
    if size > room:
        raise InputError(f"{bitstream}: has {size:,} bytes, and the flash has {room:,} below the part kept for data")
    return ["--write-flash", "--verify", *([f"--offset={offset}"] if offset else [])]
