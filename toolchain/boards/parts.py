"""Tells FPGAs apart by their JTAG ID codes."""

import re
from pathlib import Path

XILINX = 0x093
MAKER_MASK = 0xFFF
# The top four bits are a Xilinx part's revision, but an ECP5's variant.
WITHOUT_REVISION = 0x0FFFFFFF
NAMES = {
    0x0362D093: "XC7A35T",
    0x0362C093: "XC7A50T",
    0x03632093: "XC7A75T",
    0x03631093: "XC7A100T",
    0x03636093: "XC7A200T",
    0x21111043: "LFE5U-12F",
    0x41111043: "LFE5U-25F",
    0x41112043: "LFE5U-45F",
    0x41113043: "LFE5U-85F",
    0x01111043: "LFE5UM-25F",
    0x01112043: "LFE5UM-45F",
    0x01113043: "LFE5UM-85F",
    0x81111043: "LFE5UM5G-25F",
    0x81112043: "LFE5UM5G-45F",
    0x81113043: "LFE5UM5G-85F",
}
HEADER_BYTES = 4096
# Each family's synchronisation word, and later its command that compares the ID code.
ID_COMMAND = re.compile(rb"(?s)(?:\xaa\x99\x55\x66(?:.{4})*?\x30\x01\x80\x01|\xff\xff\xbd\xb3.*?\xe2\0\0\0)(.{4})")


def part_name(id_code: int) -> str:
    """The same for all FPGAs that take the same bitstreams."""
    if id_code & MAKER_MASK == XILINX:
        id_code &= WITHOUT_REVISION
    return NAMES.get(id_code, f"FPGA with ID code {id_code:#010x}")


def part_of(bitstream: Path) -> str | None:
    """None if the file names no part."""
    with bitstream.open("rb") as file:
        command = ID_COMMAND.search(file.read(HEADER_BYTES))
    return part_name(int.from_bytes(command[1])) if command else None
