"""Measures the papers' methods and cores into studies/figures.json, and writes the tables of the manual's two pages.

Whatever is not named keeps its recorded figure.
"""

import argparse
import json
import math
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from monpro.soc.config import REFERENCE, WITHOUT_ENGINES
from monpro.studies.bench import division, trial_report
from monpro.studies.bench.measure import SimulatedDevice, simulated_software
from monpro.studies.bench.names import STUDIES, find_trial, select
from monpro.studies.bench.results import TrialResult
from monpro.studies.bench.text import figure
from monpro.studies.bench.trials import Trials
from monpro.studies.cores.area import area_of_verilog, synthesised_area
from monpro.studies.cores.table import CORES, Core
from monpro.studies.cores.verilog import verilog_files
from monpro.studies.instructions.config import with_instructions
from monpro.studies.instructions.unit import FunctionUnit
from monpro.studies.methods.table import Method
from monpro.studies.published import PaperTable, paper_tables
from monpro.studies.recorded import FIGURES, engine_name, recorded, recorded_area
from monpro.studies.study import Trial
from monpro.toolchain.boards.project import TOP
from scripts.core_areas import verilog_of
from scripts.markdown import markdown_table, with_parts

PAGES = [Path(__file__).parents[1] / "docs" / name for name in ("studies.md", "study-tables.md")]
UNIT = "function unit"
REQUESTS = ("rsa-1024-sign", "p256-sign", "x25519-derive", "b163-derive")

Measured = Iterator[tuple[str, str, Any]]
"""The part of the figures, the name in it, and the figure."""


def measure_cycles(trials: Sequence[Trial]) -> Measured:
    """The quickest come first, as far as the record tells."""
    known = recorded()["trials"]
    trials = sorted(trials, key=lambda trial: known.get(trial.name, {}).get("cycles", 0))
    with ExitStack() as stack:
        device, software = stack.enter_context(SimulatedDevice(REFERENCE)), stack.enter_context(simulated_software())
        measure = Trials(stack, device, software).measure
        for trial in trials:
            if isinstance(trial.study, Method) and trial.study.key_bytes is None:  # The pages omit its counts.
                yield "trials", trial.name, {"cycles": software.time(trial.study, trial.bits)}
            else:
                result = measure(trial)
                own = {"engine_cycles": result.engine_cycles} if result.is_of_core else {}
                yield "trials", trial.name, {"cycles": result.cycles, "counts": result.counts, **own}


def measure_again(most_cycles: float) -> Measured:
    """All that a change of the CPU, the compiler or an engine moves. A core's own cycles and area depend on none."""
    known = recorded()["trials"]
    trials = [trial for name in known if (trial := find_trial(name))]
    with SimulatedDevice(REFERENCE) as device:
        for trial in trials:
            if isinstance(core := trial.study, Core) and core.engine:
                yield (
                    "trials",
                    trial.name,
                    known[trial.name] | {"engine_cycles": core.engine.cycles(trial.bits, device)},
                )
    yield from measure_requests()
    methods = (trial for trial in trials if isinstance(trial.study, Method))
    yield from measure_cycles([trial for trial in methods if known[trial.name]["cycles"] <= most_cycles])
    yield from measure_engines(only_new=True)


def measure_areas(trials: Sequence[Trial]) -> Measured:
    for design in dict.fromkeys(trial.study.design(trial.bits) for trial in trials if isinstance(trial.study, Core)):
        yield "areas", design.name, asdict(synthesised_area(design))


def measure_engines(*, only_new: bool = False) -> Measured:
    for name in sorted({core.engine.name for core in CORES if core.engine}):
        if not (only_new and recorded_area(engine_name(name))):
            yield "areas", engine_name(name), asdict(area_of_verilog(verilog_of(name, REFERENCE)))


def measure_instructions() -> Measured:
    unit = FunctionUnit()
    yield "areas", UNIT, asdict(area_of_verilog(verilog_files(unit, unit.ports, TOP)))
    yield from measure_requests()


def measure_requests() -> Measured:
    with SimulatedDevice(WITHOUT_ENGINES) as without, SimulatedDevice(with_instructions(WITHOUT_ENGINES)) as having:
        for row in select(REQUESTS)[0]:
            yield "requests", row.name, [row.workload(device).cycles for device in (without, having)]


def _result(trial: Trial) -> TrialResult | None:
    trials = recorded()["trials"]
    if trial.name not in trials:
        return None
    baseline = trials.get(f"{trial.study.baseline}-{trial.bits}", {})
    return TrialResult(trial, **trials[trial.name], baseline_cycles=baseline.get("cycles"))


def _cycles(result: TrialResult | None, platform: str) -> str:
    if result is None:
        return "not run"
    published = trial_report.marked(figure(result.trial.published.get(platform)), result.trial, "cycles")
    return trial_report.beside(figure(result.cycles), published)


def _method_lines(table: PaperTable, name: str, sizes: Sequence[int]) -> Iterator[list[str]]:
    study, platform = STUDIES[name], table.platforms.get(name, "")
    results = {bits: _result(Trial(study, bits)) for bits in table.studies[name]}
    yield [f"`{name}`", *(_cycles(results[bits], platform) if bits in results else "" for bits in sizes), platform]
    if any(result and result.counts for result in results.values()):
        yield ["its memory", *(trial_report.counts(each) if (each := results.get(bits)) else "" for bits in sizes), ""]
    if study.baseline in table.studies:
        speedups = (trial_report.speedups(result) if (result := results.get(bits)) else "" for bits in sizes)
        yield [f"speed-up over `{study.baseline}`", *speedups, ""]


def _method_table(table: PaperTable) -> str:
    sizes = sorted({bits for own in table.studies.values() for bits in own})
    names = (name for name in STUDIES if name in table.studies)
    lines = (line for name in names for line in _method_lines(table, name, sizes))
    headings = {"Bits": False} | dict.fromkeys(map(str, sizes), True) | {"Published on": False}
    return f"\n## {table.name}\n\n{table.caption}.\n\n{markdown_table(headings, lines)}"


def _core_cells(trial: Trial) -> list[str]:
    core, result = trial.study, _result(trial)
    assert isinstance(core, Core)
    engine = ""
    if core.engine and result and result.engine_cycles:
        engine = f"{figure(result.engine_cycles)} on `{core.engine.name}`"
    area = str(recorded_area(core.design(trial.bits).name) or "not run")
    counts = trial_report.counts(result) if result else ""
    cycles = _cycles(result, next(iter(trial.published), ""))
    return [f"`{trial.name}`", cycles, engine, area, trial_report.area_published(trial), counts]


def _core_tables() -> dict[str, str]:
    trials = [trial for trial in select(["table-*"])[1] if isinstance(trial.study, Core)]
    headings = {"Core": False, "Cycles (published)": True, "Engine's cycles": True}
    headings |= dict.fromkeys(("Area", "Published area", "Counts (published)"), False)
    engines = dict.fromkeys(core.engine.name for core in CORES if core.engine)
    areas = ([f"`{name}`", str(recorded_area(engine_name(name)) or "not run")] for name in engines)
    return {
        "cores": markdown_table(headings, map(_core_cells, trials)),
        "engines": markdown_table({"The reference SoC's engine": False, "Area": False}, areas),
    }


def _division() -> str:
    results = [result for trial in select(["table-pornin"])[1] if (result := _result(trial))]
    area = recorded_area(division.SWEEP.design(results[0].trial.bits).name)
    splits = division.splits([replace(result, area=area) for result in results], REFERENCE.clock_hz)
    headings = {heading[0].upper() + heading[1:]: True for heading in division.SPLITS.columns}
    return f"{markdown_table(headings, map(division.SPLITS.cells, splits))}\n{division.conclusion(splits)}\n"


def _instructions() -> str:
    lines = (
        [f"`{name}`", figure(without), figure(having), f"{without / having:.2f}"]
        for name, (without, having) in recorded()["requests"].items()
    )
    table = markdown_table({"Request": False, "Without": True, "With": True, "Speed-up": True}, lines)
    return f"{table}\nThe unit alone takes {recorded_area(UNIT)}.\n"


def page_texts() -> dict[Path, str]:
    of_cores = {core.name for core in CORES}
    methods = (table for table in paper_tables().values() if table.studies.keys() - of_cores)
    parts = _core_tables() | {"instructions": _instructions(), "methods": "".join(map(_method_table, methods))}
    parts["division"] = _division()
    return {page: with_parts(page.read_text(), parts) for page in PAGES}


def _record(measured: Measured) -> None:
    """One at a time, so that an interrupted run loses nothing."""
    for part, name, value in measured:
        print(name, value, flush=True)
        figures = recorded()
        figures[part][name] = value
        parts = (f'"{each}": {{\n{_entries(entries)}\n}}' for each, entries in figures.items())
        FIGURES.write_text("{" + ", ".join(parts) + "}\n")


def _entries(entries: dict[str, Any]) -> str:
    return ",\n".join(f' "{name}": {json.dumps(entries[name])}' for name in sorted(entries))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="methods, cores and tables, as for `monpro bench`")
    parser.add_argument("--bits", type=int, action="append", default=[], metavar="N", help="only at these sizes")
    parser.add_argument("--area", action="store_true", help="also synthesise the named cores")
    parser.add_argument("--engines", action="store_true", help="synthesise the engines that cores are compared with")
    parser.add_argument("--instructions", action="store_true", help="measure the function unit, and requests with it")
    parser.add_argument(
        "--again",
        nargs="?",
        type=int,
        const=math.inf,
        metavar="CYCLES",
        help="measure all recorded figures that depend on the SoC, leaving out any method of more than CYCLES",
    )
    arguments = parser.parse_args()
    if arguments.again is not None:
        _record(measure_again(arguments.again))
    if trials := select(arguments.names, sizes=arguments.bits)[1]:
        _record(measure_cycles(trials))
    if arguments.area:
        _record(measure_areas(trials))
    if arguments.engines:
        _record(measure_engines())
    if arguments.instructions:
        _record(measure_instructions())
    for page, text in page_texts().items():
        page.write_text(text)


if __name__ == "__main__":
    main()
