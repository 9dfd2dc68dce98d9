"""Which VexRiscv a SoC has, and its Verilog.

The pinned `VexRiscv_IMAC.v` is edited as it is read, to save block RAMs, shorten its longest path, and give it an
instruction cache that loads ahead. `tests/soc/test_cpu.py` compares it with the original.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from monpro.soc.config import Config
from monpro.spec.errors import DeviceError

EDITED_FILE = "VexRiscv_IMAC.v"
_CACHE_FILE = Path(__file__).with_name("instruction_cache.v")


@dataclass(frozen=True)
class _Edit:
    pattern: str
    replacement: str | Callable[[re.Match[str]], str]
    matches: int = 1


# During a cache miss the decompressor picks its halves by a stored alignment, and not by the present one. So the tag's
# comparison lies before the decompression. The choice only reaches the instruction that goes to the decoder, which is
# marked invalid in just those cycles. The half that waits for the next line is kept elsewhere.
_ALIGNMENT = [_Edit(r"(_decompressor_\w+Patched = )\(\w+_decompressor_input_valid \? (\w+) : \w+Latch\);", r"\1\2;", 2)]

# The registers go into LUTs, and are read in the decoder's own cycle and not a cycle ahead. That read also sees the
# last cycle's write, which the bypass would have supplied.
_REGISTER_FILE = [
    _Edit(r'"block"( \*\) reg \[31:0\] RegFilePlugin_regFile )', r'"distributed"\1'),
    _Edit(r"(_regFileReadAddress\d = decode_INSTRUCTION)_ANTICIPATED", r"\1", 2),
    _Edit(
        r"always @\(posedge clk\) begin\s+if\(\w+\) begin\s+(\w+) <= (RegFilePlugin_regFile\[\w+\]);\s+end\s+end",
        r"always @(*) \1 = \2;",
        2,
    ),
]

# The data cache's four memories of bytes become one of words, which fills two block RAMs and not four halves.
_DATA_CACHE = [
    _Edit(
        r'\[7:0\] ways_0_data_symbol0( \[0:1023\];)(\s+\(\* ram_style = "block" \*\) reg \[7:0\] \w+\1){3}',
        r"[31:0] ways_0_data\1",
    ),
    _Edit(
        r"(\w+) <= ways_0_data_symbol0(\[\w+\]);" + r"\s+(\w+) <= ways_0_data_symbol\d\2;" * 3,
        r"{\5, \4, \3, \1} <= ways_0_data\2;",
    ),
    _Edit(r"ways_0_data_symbol\d(\[\w+\])( <= dataWriteCmd_payload_data(\[\d+ : \d+\]);)", r"ways_0_data\1\3\2", 4),
]


def _instruction_cache(rom_size: int) -> list[_Edit]:
    """Puts ours in its place, without the connections that it lacks, and on the instruction bus with no adapter."""
    ours = _CACHE_FILE.read_text()
    ports = set(re.findall(r"(?m)^  (?:in|out)put .*?(\w+),?$", ours))

    def connect(instance: re.Match[str]) -> str:
        kept = (f".{port}({signal})" for port, signal in re.findall(r"\.(\w+) +\((\w+)", instance[2]) if port in ports)
        return f"InstructionCache #({(rom_size - 1).bit_length() - 1}) {instance[1]} ({', '.join(kept)});"

    return [
        _Edit(r"InstructionCache (\w+) \(([^;]+)\);", connect),
        _Edit(r"(?s)module InstructionCache .*?endmodule", lambda _: ours),
        _Edit(r"(assign iBusWishbone_ADR = )[^;]+", r"\1iBus_cmd_payload_address[31:2]"),
        _Edit(r"\(iBus_cmd_valid \|\| \(_zz_iBusWishbone_ADR != 3'b000\)\)", "iBus_cmd_valid"),
    ]


def cpu_options(config: Config) -> dict[str, str]:
    """For LiteX's `add_cpu`. The CPU that takes a function unit has no compressed instructions."""
    if config.function_unit:
        return {"variant": "full+cfu", "cfu": str(config.function_unit / "Cfu.v")}
    return {"variant": "imac"}


def cpu_sources(platform: Any, config: Config) -> dict[str, str]:
    """The text of each Verilog file that the CPU has added to `platform`, by name."""
    texts = {path.name: path.read_text() for path in (Path(source) for source, *_ in platform.sources)}
    if not config.function_unit:
        texts[EDITED_FILE] = edited(texts[EDITED_FILE], config.rom_size)
    return texts


def edited(verilog: str, rom_size: int) -> str:
    """Fails unless every edit finds exactly the places that it was written for."""
    for edit in (*_ALIGNMENT, *_REGISTER_FILE, *_DATA_CACHE, *_instruction_cache(rom_size)):
        verilog, matches = re.subn(edit.pattern, edit.replacement, verilog)
        if matches != edit.matches:
            raise DeviceError(f"{EDITED_FILE} is not the one that MonPro pins: reinstall pythondata-cpu-vexriscv")
    return verilog
