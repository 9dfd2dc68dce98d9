"""Builds the simulator and its firmware into the cache. `python -m monpro.sim.build` does so ahead of their first use.

Each step is keyed on the output of the one before, so a change costs only the steps whose input it alters.
"""

import os
import re
import shutil
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from monpro.sim.signals import write_tables
from monpro.sim.waveform import VIEW_FILE
from monpro.soc.config import REFERENCE, Config
from monpro.spec.errors import DeviceError
from monpro.toolchain.cache import cached, package_folder, source_files
from monpro.toolchain.firmware.image import Firmware
from monpro.toolchain.ports import build_firmware
from monpro.toolchain.tools import find_program, run_tool

VERILATOR_FLAGS = [
    *("--cc", "--top-module", "monpro", "-O3", "--no-timing", "--x-assign", "0", "--x-initial", "0"),
    *("-Wno-fatal", "-Wno-lint", "-Wno-style", "--output-split", "0"),
]
FST_FLAGS = ["--trace-fst", "--trace-max-width", "1024"]
CPU_PROBES = [
    "lastStageIsFiring",
    "lastStagePc",
    "memory_to_writeBack_MEMORY_ENABLE",
    "memory_to_writeBack_REGFILE_WRITE_DATA",
]
_VIEW_SOURCES = ("view.py", "waveform.py", "signals.py", "source_names.py", "timeline.inc")
CXX_FLAGS = ["-std=c++17", "-pthread", "-fno-strict-aliasing"]
FAST_FLAGS = ["-O2", "-funroll-loops"]  # Verilator loops over the clocks several times a cycle.


@dataclass(frozen=True)
class Build:
    program: Path
    gateware: Path
    """The program's working folder: it holds the contents of the memories."""
    firmware: Firmware


def build(
    config: Config = REFERENCE,
    network: bool = False,
    tracing: bool = False,
    application: Sequence[Path] = (),
    application_flags: Sequence[str] = (),
    has_view: bool = False,
) -> Build:
    """Everything that a simulator needs. With a warm cache this imports neither LiteX nor Migen.

    With `tracing` it writes a VCD of the Verilog, and with `has_view` an FST of view.py's names.
    """
    gateware = build_gateware(config, network, has_view)
    firmware = build_firmware(config, gateware, application, application_flags)
    return Build(_build_program(gateware, tracing) / "simulator", gateware, firmware)


def build_gateware(config: Config, network: bool = False, has_view: bool = False) -> Path:
    def elaborate(folder: Path) -> None:
        from monpro.sim.top import elaborate

        elaborate(config, network, folder, has_view)

    inputs: list[str | Path] = [
        config.fingerprint(),
        repr(network),
        *(package_folder("sim") / name for name in ("top.py", "clock_gates.py", "tile_module.py", "clocked_logic.py")),
        package_folder("toolchain") / "verilog.py",
        *source_files("soc", ".py", ".v"),
        *source_files("gateware", ".py"),
        *source_files("spec", ".py", ".toml"),
    ]
    if has_view:
        inputs += [package_folder("sim") / name for name in _VIEW_SOURCES]
    return cached("gateware", inputs, elaborate)


def _build_program(gateware: Path, tracing: bool) -> Path:
    view = list(gateware.glob(VIEW_FILE))
    verilog = [*sorted(gateware.glob("*.v")), *view]
    flags = [*VERILATOR_FLAGS, *(FST_FLAGS if view else ["--trace"] * tracing)]
    inputs: list[str | Path] = [
        Path(__file__),
        *flags,
        *verilog,
        *sorted((package_folder("sim") / "harness").iterdir()),
    ]
    inputs.append(package_folder("sim") / "signals.py")
    return cached("simulator", inputs, lambda folder: _verilate_and_link(verilog, flags, folder))


def _verilate_and_link(verilog: list[Path], flags: list[str], folder: Path) -> None:
    tools = Toolchain.find()
    writer = "fst" if FST_FLAGS[0] in flags else "vcd" if "--trace" in flags else ""
    with TemporaryDirectory(dir=folder) as scratch:
        model = Path(scratch)
        (model / "memories.vlt").write_text(_publish_memories(verilog))
        run_tool("verilate the SoC", [tools.verilator, *flags, "--Mdir", ".", "memories.vlt", *verilog], model)
        write_tables(verilog[0].parent, model, folder)

        # What runs every cycle is one unit, optimised. What runs once is another.
        generated = sorted(model.glob("*.cpp"))
        slow = [source for source in generated if "__Slow" in source.name or "__Syms" in source.name]
        fast = [source for source in generated if source not in slow]
        harness = package_folder("sim") / "harness"
        hot = [harness / "model.cpp", model / "Vmonpro__Syms.h", harness / "rare_branches.inc", *fast]
        units = {"fast": (hot, FAST_FLAGS), "slow": ([*slow, harness / "signals.inc"], ["-O0"])}
        options = [f"-I{model}", f"-DVM_TRACE={int(bool(writer))}", f"-DVM_TRACE_FST={int(writer == 'fst')}"]
        runtime = ["verilated.cpp", "verilated_threads.cpp", "verilated_dpi.cpp"]
        runtime += [f"verilated_{writer}_c.cpp"] if writer else []
        lasting = [tools.include / name for name in runtime]
        lasting += [source for source in sorted(harness.glob("*.cpp")) if source.name != "model.cpp"]

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            jobs = []
            for name, (sources, levels) in units.items():
                unit = model / f"{name}.cc"
                unit.write_text("".join(f'#include "{source}"\n' for source in sources))
                jobs.append(pool.submit(tools.compile, unit, unit.with_suffix(".o"), [*levels, *options]))
            jobs += [pool.submit(tools.compile_once, source) for source in lasting]
            objects = [job.result() for job in jobs]
        shutil.copy(model / "Vmonpro.h", folder)  # For the linter.
        libraries = ["-pthread", *["-lz"] * (writer == "fst")]
        run_tool("link the simulator", [tools.compiler, *objects, *libraries, "-o", folder / "simulator"])


def _publish_memories(verilog: list[Path]) -> str:
    """A Verilator configuration that lets the harness find memories, and the registers that probes use, by name."""
    lines = ["`verilator_config", *(f'public_flat_rd -module "VexRiscv" -var "{name}"' for name in CPU_PROBES)]
    for path in verilog:
        for module, body in re.findall(r"(?ms)^module (\w+)(.*?)^endmodule", path.read_text()):
            memories = re.findall(r"\breg +\[\d+:0\] +(\w+) *\[0:\d+\]", body)
            probed = re.findall(r"\breg +(?:\[\d+:0\] +)?(probe_\w+)", body)
            lines += [f'public_flat_rd -module "{module}" -var "{name}"' for name in memories + probed]
        if verilog[-1].name == VIEW_FILE and path.name != VIEW_FILE:
            lines.append(f'tracing_off -file "*/{path.name}"')
    return "\n".join(lines) + "\n"


@dataclass(frozen=True)
class Toolchain:
    verilator: str
    compiler: str
    include: Path
    versions: str

    @classmethod
    def find(cls) -> "Toolchain":
        verilator = find_program("verilator")
        if verilator is None:
            raise DeviceError("the simulator needs Verilator 5: apt install verilator, or brew install verilator")
        compiler = next(filter(None, map(find_program, [os.environ.get("CXX", "c++"), "g++", "clang++"])), None)
        if compiler is None:
            raise DeviceError("the simulator needs a C++17 compiler: apt install g++, or name one in CXX")
        version = run_tool("run Verilator", [verilator, "--version"])
        if re.match(r"Verilator [0-4]\.", version):
            raise DeviceError(f"the simulator needs Verilator 5, and {verilator} is {version.strip()}")
        root = run_tool("run Verilator", [verilator, "--getenv", "VERILATOR_ROOT"]).strip()
        versions = version + run_tool("run the C++ compiler", [compiler, "--version"])
        return cls(verilator, compiler, Path(root, "include"), versions)

    def flags(self) -> list[str]:
        return [*CXX_FLAGS, "-isystem", str(self.include), "-isystem", str(self.include / "vltstd")]

    def compile(self, source: Path, result: Path, options: list[str]) -> Path:
        run_tool("compile the simulator", [self.compiler, *self.flags(), *options, "-c", source, "-o", result])
        return result

    def compile_once(self, source: Path) -> Path:
        """For a source that does not depend on the gateware."""
        level = "-O3" if source.name == "power.cpp" else "-O1"  # That one needs its loop in vector instructions.

        def compile_into(folder: Path) -> None:
            self.compile(source, folder / "object.o", [level])

        inputs: list[str | Path] = [self.versions, *CXX_FLAGS, level, source, *sorted(source.parent.glob("*.h"))]
        return cached("objects", inputs, compile_into) / "object.o"


if __name__ == "__main__":
    print(build().firmware.size_report())
