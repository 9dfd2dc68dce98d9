"""Runs jobs on a core's emitted Verilog, in Verilator; see harness.cpp."""

import subprocess
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from monpro.sim.build import Toolchain
from monpro.spec.errors import DeviceError
from monpro.studies.cores.design import TOP, Design, emit
from monpro.studies.cores.job import Job, Trace
from monpro.toolchain.cache import cached
from monpro.toolchain.tools import run_tool

_HARNESS = Path(__file__).with_name("harness.cpp")
_VERILATOR_FLAGS = ["--cc", "--no-timing", "-Wno-fatal", "-Wno-lint", "-Wno-style", "--output-split", "0"]


def run_jobs(design: Design, jobs: Sequence[Job]) -> list[dict[str, float]]:
    """Checks the results, and gives each job's timing."""
    return [job.timing(trace) | emit(design).gates for job, trace in zip(jobs, traces_of(design, jobs), strict=True)]


def traces_of(design: Design, jobs: Sequence[Job]) -> list[Trace]:
    """Runs one job after the other, without a reset between them, and checks the results."""
    emitted = emit(design)
    inputs: list[str | Path] = [Path(__file__), _HARNESS, repr(emitted.files)]
    folder = cached("studied-core", inputs, partial(_build, emitted.files))
    lines = []
    for job in jobs:
        lines += [f"{len(job.beats)} {job.results}", *(_packed(beat, emitted.fields) for beat in job.beats)]
    run = subprocess.run([folder / TOP], cwd=folder, input="\n".join(lines), stdout=subprocess.PIPE, text=True)
    if run.returncode != 0:
        raise DeviceError(f"the core {design.name} did not finish")
    traces = [_trace(events) for events in run.stdout.split("end\n")[:-1]]
    if not all(job.accepts(trace.results) for job, trace in zip(jobs, traces, strict=True)):
        raise DeviceError(f"the core {design.name} gave a wrong result")
    return traces


def _packed(beat: Mapping[str, int], fields: Mapping[str, int]) -> str:
    assert all(value >> fields[name] == 0 for name, value in beat.items()), "a value does not fit its field"
    value = 0
    for name, width in reversed(list(fields.items())):
        value = value << width | beat.get(name, 0)
    return value.to_bytes(sum(fields.values()) // 8 + 1, "little").hex()


def _trace(text: str) -> Trace:
    events = [line.split() for line in text.splitlines()]

    def cycles(kind: str) -> list[int]:
        return [int(event[1]) for event in events if event[0] == kind]

    results = [int.from_bytes(bytes.fromhex(event[2]), "little") for event in events if event[0] == "given"]
    return Trace(cycles("taken"), cycles("given"), results, len(cycles("tally")))


def _build(files: Mapping[str, str], folder: Path) -> None:
    tools = Toolchain.find()
    for name, text in files.items():
        (folder / name).write_text(text)
    with TemporaryDirectory(dir=folder) as scratch:
        model = Path(scratch)
        run_tool("verilate the core", [tools.verilator, *_VERILATOR_FLAGS, "--Mdir", model, f"{TOP}.v"], folder)
        # One unit, unoptimised: compiling takes longer than any job.
        unit = model / "all.cc"
        unit.write_text("".join(f'#include "{source}"\n' for source in [*sorted(model.glob("*.cpp")), _HARNESS]))
        objects = [tools.compile(unit, model / "all.o", ["-O0", f"-I{model}"])]
        objects += [tools.compile_once(tools.include / name) for name in ("verilated.cpp", "verilated_threads.cpp")]
        run_tool("link the core", [tools.compiler, "-pthread", *objects, "-o", folder / TOP])
