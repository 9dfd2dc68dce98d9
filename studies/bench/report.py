"""Presents results as text or JSON."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from monpro.studies.bench import division, trial_report
from monpro.studies.bench.results import Result, TrialResult
from monpro.studies.bench.text import Table, figure
from monpro.studies.bench.waits import Wait
from monpro.toolchain.firmware.build import HOT_FLAGS


def title(info: Mapping[str, Any]) -> str:
    sizes = [f"{name.replace('_', ' ')} {size}" for engine in info["engines"].values() for name, size in engine.items()]
    return ", ".join([f"MonPro {info['version']} on {info['board']} at {info['clock_hz'] / 1e6:g} MHz", *sizes])


def _row_cells(result: Result) -> tuple[str, ...]:
    row = result.row
    published = "; ".join(f"{source} {cycles:,}" for source, cycles in row.published.items())
    numbers = map(figure, (result.ratio, result.per_second))
    engine, software = figure(result.cycles) or "no engine", figure(result.software_cycles) or "not run"
    return row.name, engine, software, *numbers, published


def _breakdown_cells(result: Result) -> tuple[str, ...]:
    parts = (result.breakdown or {}).values()
    return result.row.name, *(f"{cycles / sum(parts):.0%}" for cycles in parts)


def _link_cells(result: Result) -> tuple[str, ...]:
    parts = (figure((result.breakdown or {}).get(part)) or "" for part in ("wire", "link", "cpu", "engine"))
    return result.row.name, figure(result.cycles) or "no engine", *parts, figure(result.per_second) or ""


def _openssl_cells(result: Result) -> tuple[str, ...]:
    ours, theirs = result.per_second or 1, result.openssl_per_second or 0
    return result.row.name, f"{ours:,.0f}", f"{theirs:,.0f}", f"{theirs / ours:.1f}"


def _wait_cells(wait: Wait) -> tuple[str, ...]:
    return wait.name, f"{wait.value:,.{2 if wait.value < 10 else 0}f}", wait.unit


_FIGURES = {"engine": ">9", "software": ">11", "ratio": ">5", "per second": ">10"}
ROWS = Table({"name": "22", **_FIGURES, "published": ""}, _row_cells)
BREAKDOWNS = Table({"name": "19", "multiplier busy": ">15", "other engine work": ">17", "CPU": ">4"}, _breakdown_cells)
_LINK_FIGURES = {"with the link": ">13", **dict.fromkeys(("wire", "link", "CPU", "engine"), ">8"), "per second": ">10"}
LINKS = Table({"name": "19", **_LINK_FIGURES}, _link_cells)
OPENSSL = Table({"name": "22", "per second": ">10", "OpenSSL here": ">12", "OpenSSL / MonPro": ">16"}, _openssl_cells)
WAITS = Table({"name": "31", "measured": ">10", "unit": ""}, _wait_cells)


def as_json(
    info: Mapping[str, Any], results: Sequence[Result], trials: Sequence[TrialResult], waits: Sequence[Wait] = ()
) -> dict[str, Any]:
    rows = [
        {
            "name": result.row.name,
            "operation": result.row.operation,
            "cycles": result.cycles,
            "software_cycles": result.software_cycles,
            "ratio": result.ratio,
            "per_second": result.per_second,
            "openssl_per_second": result.openssl_per_second,
            "breakdown": result.breakdown,
            "wall_seconds": round(result.wall_seconds, 3),
            "published": dict(result.row.published),
        }
        for result in results
    ]
    return {
        "device": dict(info),
        "software_compiler_flags": " ".join(HOT_FLAGS),
        "rows": rows,
        "methods": [trial_report.as_json(trial) for trial in trials if not trial.is_of_core],
        "cores": [trial_report.as_json(trial) for trial in trials if trial.is_of_core],
        "splits": division.as_json(division.splits(trials, info["clock_hz"])),
        "waits": list(map(asdict, waits)),
    }
