"""Programs a board through openFPGALoader."""

import re
import subprocess
from pathlib import Path

from monpro.soc.boards.table import Board
from monpro.spec.errors import DeviceError, InputError
from monpro.spec.store import FLASH_DATA_START
from monpro.toolchain.boards.parts import part_name, part_of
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
# What it says of the FPGA: with --detect, on refusing an ECP5's bitstream, and since 0.13 after loading a Xilinx part.
DETECTED = re.compile(r"idcode (0x[0-9a-f]+)\s+manufacturer")
MISMATCH = re.compile(r"bitstream has (0x[0-9a-fA-F]+) hardware requires (0x[0-9a-fA-F]+)")
NOT_STARTED = re.compile(r"\binit [01] done 0\b")
ID_ERROR = re.compile(r"ID Error\s+ID error")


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
    reach = [board.programmer]
    if cable is not None:
        reach = [option for option in reach if not option.startswith("--cable=")] + [f"--cable={cable}"]
    if serial is not None:
        reach.append(f"--ftdi-serial={serial}")
    offset = board.after_bootloader if keep_bootloader else None
    action = _flash_options(bitstream, offset) if permanent else ["--write-sram"]

    # openFPGALoader would write any bitstream to a Xilinx part's flash, over one that works.
    wanted = part_of(bitstream)
    found = _detect(reach) if wanted else None
    if wanted and found and wanted != found:
        raise _wrong_part(board, wanted, found)

    result = _run(*reach, *action, str(bitstream.absolute()))
    if mismatch := MISMATCH.search(result.stdout):
        raise _wrong_part(board, *(part_name(int(code, 16)) for code in mismatch.groups()))
    if NOT_STARTED.search(result.stdout):  # It exits with 0 all the same.
        is_foreign = ID_ERROR.search(result.stdout)
        cause = "is for another FPGA" if is_foreign else "is damaged or for another FPGA, or the cable is unreliable"
        raise DeviceError(f"{board.name}: the {found or _detect(reach) or 'FPGA'} did not start: the bitstream {cause}")
    # Up to version 1.1.0 it exits with 0 after a failed write to a Xilinx part's flash.
    if result.returncode != 0 or (permanent and not re.search(r"(?s)Verifying write.*Done", result.stdout)):
        raise DeviceError(f"{board.name}: {_cause(result)}")


def size_report(board: Board, bitstream: Path) -> str:
    """Tells after a build what `flash_board` will find."""
    size, room = bitstream.stat().st_size, _room(board.after_bootloader)
    place = "below the key store" if board.after_bootloader is None else "that --keep-bootloader leaves"
    verdict = "fits in" if size <= room else "does not fit in"
    return f"flash: the bitstream has {size:,} bytes, and {verdict} the {room:,} {place}"


def _run(*arguments: str) -> subprocess.CompletedProcess[str]:
    program = find_program(PROGRAM)
    if program is None:
        raise DeviceError(f"{PROGRAM} is missing: apt install openfpgaloader, or brew install openfpgaloader")
    command = [program, *arguments]
    return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace")


def _detect(reach: list[str]) -> str | None:
    """The part on the cable. None unless there is exactly one; programming then fails, and tells why."""
    codes = DETECTED.findall(_run(*reach, "--detect").stdout)
    return part_name(int(codes[0], 16)) if len(codes) == 1 else None


def _wrong_part(board: Board, wanted: str, found: str) -> DeviceError:
    return DeviceError(
        f"{board.name}: the bitstream is for another FPGA, an {wanted}, and the board has an {found}: "
        "check the board's name, --out and --serial"
    )


def _cause(result: subprocess.CompletedProcess[str]) -> str:
    for symptom, advice in ADVICE.items():
        if symptom in result.stdout.lower():
            return advice
    # Any failure on an ECP5 ends in "std::exception", after the step that failed and perhaps a register's fields.
    before, exception, _ = result.stdout.partition("Error: Failed to program FPGA: std::exception")
    lines = [line.strip() for line in before.splitlines() if line.strip()]
    if exception:
        lines = [line for line in lines if "FAIL" in line] or lines
    return f"{PROGRAM} failed: {lines[-1] if lines else f'exit status {result.returncode}'}"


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


def _room(offset: int | None) -> int:
    return FLASH_DATA_START - (offset or 0)


def _flash_options(bitstream: Path, offset: int | None) -> list[str]:
    """openFPGALoader erases only the blocks that it writes."""
    size, room = bitstream.stat().st_size, _room(offset)
    if size > room:
        raise InputError(f"{bitstream}: has {size:,} bytes, and the flash has {room:,} below the part kept for data")
    return ["--write-flash", "--verify", *([f"--offset={offset}"] if offset else [])]
