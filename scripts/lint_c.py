"""Runs clang-format and clang-tidy on the project's C and C++, or only on the files that are named."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from monpro.sim.build import Build, Toolchain, build
from monpro.soc.config import Config
from monpro.studies.methods.builds import INCLUDE_FLAGS
from monpro.toolchain.firmware.build import WARNING_FLAGS, compiler_headers, include_flags
from monpro.toolchain.pkcs11_library import LANGUAGE_FLAGS

ROOT = Path(__file__).parents[1]
FOLDERS = ["drivers", "examples", "firmware", "host", "sim", "studies", "tests", "zephyr"]
# These include headers that exist only within their own builds.
FORMAT_ONLY = ["zephyr", "zephyr_device.c", "examples", "core_bench.cpp", "harness.cpp", "crypto_plus_plus.cpp"]
# These are built for the tests' own machine, against its C library.
NATIVE = ["native_link.c", "inside.c"]


def _native_includes(simulator: Build) -> list[str]:
    firmware = (flag for flag in include_flags(simulator.firmware.generated) if "ports" not in Path(flag).parts)
    return [*firmware, f"-I{ROOT / 'sim' / 'harness'}"]


def common_flags(source: Path) -> list[str]:
    """The pinned clang-tidy has no stddef.h or the like. It cannot read GCC's stdatomic.h, nor zig's bare stdint.h."""
    if "pkcs11" in source.parts and "library" in source.parts:
        return [*WARNING_FLAGS, f"-idirafter{compiler_headers()}"]
    headers = subprocess.check_output(["cc", "-print-file-name=include"], text=True).strip()
    return [*WARNING_FLAGS, f"-idirafter{headers}"]


def tidy_flags(source: Path, simulator: Build) -> list[str]:
    if source.suffix == ".cpp":
        return [
            *Toolchain.find().flags(),
            "-isystem",
            str(simulator.program.parent),
            "-DVM_TRACE=0",
            "-DVM_TRACE_FST=0",
            *_native_includes(simulator),
        ]
    if "pkcs11" in source.parts and "library" in source.parts:
        return LANGUAGE_FLAGS
    includes = include_flags(simulator.firmware.generated)
    if "studies" in source.parts:
        includes += INCLUDE_FLAGS
    if source.name in NATIVE:
        return [*_native_includes(simulator), "-std=c11"]
    return [*includes, "-std=c11", "-ffreestanding", "--target=riscv32-unknown-elf"]


def main(names: list[str]) -> int:
    everything = (path for folder in FOLDERS for path in (ROOT / folder).rglob("*"))
    files = sorted(path for path in map(Path, names or everything) if path.suffix in (".c", ".h", ".cpp"))
    simulator = build(Config(firmware="baremetal"))
    commands = [["clang-format", "--dry-run", "--Werror", *files]]
    commands += [
        ["clang-tidy", "--quiet", source.absolute(), "--", *common_flags(source), *tidy_flags(source, simulator)]
        for source in files
        if source.suffix != ".h" and set(source.parts).isdisjoint(FORMAT_ONLY)
    ]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(lambda command: subprocess.run(command, capture_output=True, text=True), commands))
    failures = [result for result in results if result.returncode != 0]
    for failure in failures:
        print(failure.stdout or failure.stderr, end="")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
