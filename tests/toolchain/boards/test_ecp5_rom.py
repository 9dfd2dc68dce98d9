"""New contents for the ROM of a routed design. What they should give is what nextpnr makes of them itself."""

import json
import random
import re

import pytest
from litex.gen import LiteXModule
from litex_boards.platforms import radiona_ulx3s
from migen import Cat, ClockDomain, Memory, Signal

from monpro.errors import DeviceError
from monpro.soc.bus import MemoryPort
from monpro.toolchain.boards import ecp5, ecp5_rom
from monpro.toolchain.boards.project import Project
from monpro.toolchain.verilog import omit_hierarchy, undated

OTHER_RAM = ".bram_init 9\n" + "1ab 000 001 0ff 100 1ff 012 034\n" * 256 + "\n"


def design_with(words, width):
    """Block RAMs of one mode, filled with the ROM's columns of 512 bits as the ECP5 lays out a word of that width."""
    columns = [
        [word >> bit & 1 for word in words[at : at + 512]] for at in range(0, len(words), 512) for bit in range(32)
    ]
    used_bits = 9 if width >= 9 else 8
    in_block = 4 * used_bits
    design = ".device LFE5U-25F\n\n"
    for first in range(0, len(columns), in_block):
        values = [0] * 2048
        for index, column in enumerate(columns[first : first + in_block]):
            for address, bit in enumerate(column, start=index // width * 512):
                value, place = divmod(address * width + index % width, used_bits)
                values[value] |= bit << place
        rows = (" ".join(f"{value:03x}" for value in values[at : at + 8]) + "\n" for at in range(0, 2048, 8))
        design += f".bram_init {first}\n{''.join(rows)}\n"
    return design + OTHER_RAM + ".tile_group A B\nenum: EBR0.MODE DP16KD\n\n"


def random_words(count, seed):
    draw = random.Random(seed)
    return [draw.getrandbits(32) for _ in range(count)]


@pytest.mark.parametrize("width", [1, 2, 4, 9, 18, 36])
def test_only_the_roms_bits_change(width):
    words = random_words(1024, width) + [0] * 512
    assert ecp5_rom.with_contents(design_with(ecp5_rom.placeholder(1536), width), words) == design_with(words, width)


def test_design_that_lacks_part_of_the_rom_is_refused():
    with pytest.raises(DeviceError, match="2,048 bytes of the ROM are in no block RAM"):
        ecp5_rom.with_contents(design_with(ecp5_rom.placeholder(512), 18), [0] * 1024)


class RomAlone(LiteXModule):
    """The SoC's ROM with its two ports, whose words reach the LEDs."""

    def __init__(self, platform, words):
        self.cd_sys = ClockDomain("sys", reset_less=True)
        self.comb += self.cd_sys.clk.eq(platform.request("clk25"))
        self.specials += (rom := Memory(32, len(words), init=words, name="rom"))
        count, mixed = Signal(20), Signal(32)
        self.submodules += (ports := [MemoryPort(rom, writable=False) for _ in range(2)])
        for shift, port in enumerate(ports):
            self.comb += [port.bus.cyc.eq(1), port.bus.adr.eq(count[shift:])]
        self.sync += [count.eq(count + 1), mixed.eq(Cat(mixed[1:], mixed[0]) ^ ports[0].bus.dat_r ^ ports[1].bus.dat_r)]
        self.comb += platform.request("user_led", 0).eq(mixed[0])


def project_with(words, folder, steps):
    platform = radiona_ulx3s.Platform(device="LFE5U-85F")
    omit_hierarchy()
    platform.build(RomAlone(platform, words), build_dir=folder, build_name="monpro", run=False)
    (folder / "monpro.v").write_text(undated((folder / "monpro.v").read_text()))
    platform.sources = [("monpro.v", "verilog", "work")]
    return Project(folder, platform, 1, steps.append)


def unpacked_memories(project):
    """The 18,432 bits of each block RAM in the bitstream, as Project Trellis reads them back."""
    project.run("ecpunpack", "monpro.bit", "unpacked.config")
    tables = re.findall(r"\.bram_init \d+\n([0-9a-f \n]+)", (project.folder / "unpacked.config").read_text())
    return sorted([int(value, 16) for value in table.split()] for table in tables)


def synthesised_memories(project):
    """The same from Yosys's netlist, whose parameters hold two values in every 20 bits."""
    project.synthesise(ecp5.SYNTHESIS)
    cells = json.loads(project.file("json").read_text())["modules"]["monpro"]["cells"].values()
    return sorted(
        [
            int(cell["parameters"][f"INITVAL_{row:02X}"].replace("x", "0"), 2) >> 20 * (at // 2) + 9 * (at % 2) & 0x1FF
            for row in range(64)
            for at in range(32)
        ]
        for cell in cells
        if cell["type"] == "DP16KD"
    )


@pytest.mark.full
@pytest.mark.parametrize("kib", [60, 112])
def test_bitstream_holds_new_firmware_without_a_new_route(kib, tmp_path, monkeypatch):
    monkeypatch.setenv("MONPRO_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(ecp5, "_SOC_SYNTHESIS", [ecp5.SYNTHESIS])  # This design has no CPU to map first.
    for seed in (1, 2):
        steps = []
        project = project_with(random_words(256 * kib, seed), tmp_path / str(seed), steps)
        monkeypatch.setattr(ecp5.Outcome, "check_timing", lambda *_: None)
        ecp5.implement(project)
        assert ("placing" in steps) == (seed == 1)
        assert unpacked_memories(project) == synthesised_memories(project)
