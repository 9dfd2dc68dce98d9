"""The edited CPU beside the original, on a random program whose results Python computes."""

import operator
import re
import struct
import subprocess
from pathlib import Path
from random import Random

import pytest
import pythondata_cpu_vexriscv

from monpro.soc.config import REFERENCE
from monpro.soc.cpu import EDITED_FILE, edited
from monpro.soc.soc import RAM_ORIGIN, ROM_ORIGIN
from monpro.spec.errors import DeviceError
from monpro.toolchain.firmware.build import target_flags, zig_program
from monpro.toolchain.firmware.image import rom_contents

ORIGINAL = Path(pythondata_cpu_vexriscv.data_location, EDITED_FILE).read_text()
MASK = 0xFFFF_FFFF
# x8 and x9 point at RAM that shares lines of the cache, x1 is scratch, and x2 counts the passes.
REGISTERS = [*range(3, 8), *range(10, 32), *(list(range(10, 16)) * 6)]
OPERATIONS = {"add": operator.add, "sub": operator.sub, "xor": operator.xor, "mul": operator.mul}
ACCESSES = {1: ("sb", "lbu"), 2: ("sh", "lhu"), 4: ("sw", "lw")}
BLOCKS = 96


def random_step(chance):
    """Assembly of either length, and a function that does the same to a list of registers and a bytearray."""
    target, left, right = chance.choices(REGISTERS, k=3)
    left = chance.choice([left, target])
    name, number, size = chance.choice(list(OPERATIONS)), chance.randrange(-40, 40), chance.choice(list(ACCESSES))
    base, offset = chance.choice([8, 9]), chance.randrange(0, 16, size)
    place = slice((base - 8) * 4096 + offset, (base - 8) * 4096 + offset + size)

    def compute(x, ram):
        x[target] = OPERATIONS[name](x[left], x[right]) & MASK

    def add_unless_less(x, ram):
        x[target] = x[target] + number * (x[left] >= x[right]) & MASK

    def store(x, ram):
        ram[place] = x[target].to_bytes(4, "little")[:size]

    def load(x, ram):
        x[target] = x[target] + int.from_bytes(ram[place], "little") & MASK

    steps = [
        (f"{name} x{target}, x{left}, x{right}", compute),
        (f"bltu x{left}, x{right}, 1f; addi x{target}, x{target}, {number}; 1:", add_unless_less),
        (f"{ACCESSES[size][0]} x{target}, {offset}(x{base})", store),
        (f"{ACCESSES[size][1]} x1, {offset}(x{base}); add x{target}, x{target}, x1", load),
        ("fence.i", lambda x, ram: None),
    ]
    return chance.choices(steps, [200, 40, 40, 40, 1])[0]


def random_program(chance, passes=2):
    """The assembly and its results. Blocks lie in every page of the ROM, two deep on few lines of the cache."""
    x, ram, results = [chance.getrandbits(32) for _ in range(32)], bytearray(8192), []
    lines = [".global start", "start:", *(f"li x{number}, {x[number]}" for number in sorted(set(REGISTERS)))]
    lines += [f"li x8, {RAM_ORIGIN}; li x9, {RAM_ORIGIN + 4096}; li x2, {passes}; j block0"]
    lines += [f"block{BLOCKS}: addi x2, x2, -1; beqz x2, 1f; j block0; 1: li x1, 0x80000004; sw x0, (x1); 2: j 2b"]
    blocks = [[random_step(chance) for _ in range(12)] for _ in range(BLOCKS)]
    reported = chance.choices(REGISTERS, k=BLOCKS)
    for slot, block in enumerate(chance.sample(range(BLOCKS), BLOCKS)):
        start = slot // 2 * 4096 + 1024 + slot % 2 * 256 + chance.randrange(0, 32, 2)
        lines += [f".org {start}", f"block{block}:", *(text for text, _ in blocks[block])]
        lines += [f"li x1, 0x80000000; sw x{reported[block]}, (x1); j block{block + 1}"]
    for block in list(range(BLOCKS)) * passes:
        for _, step in blocks[block]:
            step(x, ram)
        results.append(x[reported[block]])
    return "\n".join(lines) + "\n", [*results, 0]


def run(folder, verilog, assembly):
    (folder / "program.s").write_text(assembly)
    (folder / "cpu.v").write_text(verilog)
    link = ["-estart", f"-Ttext={ROM_ORIGIN:x}", "--nmagic", "program.o", "-o", "program.elf"]
    flags = ["-DEDITED"] * (verilog != ORIGINAL)
    for command in (
        [zig_program(), "clang", *target_flags(REFERENCE), "-mno-relax", "-c", "program.s"],
        [zig_program(), "ld.lld", *link],
        ["iverilog", *flags, "-o", "bench", Path(__file__).with_name("cpu_bench.v"), "cpu.v"],
    ):
        subprocess.run(command, cwd=folder, check=True)
    image = rom_contents(folder / "program.elf").ljust(4 << 16, b"\xff")
    (folder / "rom.hex").write_text("".join(f"{word:x}\n" for (word,) in struct.iter_unpack("<I", image)))
    return subprocess.run(["vvp", "-n", "bench"], cwd=folder, check=True, capture_output=True, text=True).stdout


def printed(word, output):
    return re.findall(rf"(?m)^{word} (.+)", output)


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.full) for seed in range(1, 8))])
def test_edits_change_no_access_even_when_an_instruction_straddles_a_missing_line(tmp_path, seed):
    assembly, results = random_program(Random(seed), passes=5 if seed else 2)
    original, ours = (run(tmp_path, text, assembly) for text in (ORIGINAL, edited(ORIGINAL, REFERENCE.rom_size)))
    assert list(map(int, printed("result", ours))) == results
    assert printed("access", ours) == printed("access", original)
    assert int(*printed("cycles", ours)) < int(*printed("cycles", original))
    assert ours.count("straddle") > 20
    assert set(printed("collision", ours)) == {" lost"}


def test_tags_that_are_too_short_for_the_rom_are_noticed(tmp_path):
    assembly, results = random_program(Random(0))
    output = run(tmp_path, edited(ORIGINAL, REFERENCE.rom_size // 8), assembly)
    assert printed("result", output) != list(map(str, results))


@pytest.mark.parametrize("name", ["bufferValidLatch", "regFileReadAddress2", "ways_0_data_symbol3", "InstructionCache"])
def test_another_cpu_is_refused(name):
    with pytest.raises(DeviceError, match="not the one that MonPro pins"):
        edited(ORIGINAL.replace(name, "other"), REFERENCE.rom_size)
