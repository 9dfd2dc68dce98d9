"""Presents the results of methods and cores."""

from dataclasses import asdict
from typing import Any

from monpro.studies.bench.results import TrialResult
from monpro.studies.bench.text import Table, figure
from monpro.studies.published import derived_figures, published_area
from monpro.studies.study import Trial


def beside(own: str, published: str) -> str:
    return f"{own} ({published})" if own and published else own


def marked(published: str, trial: Trial, name: str) -> str:
    """Says so if the paper does not print the figure of that name."""
    return f"{published}, derived" if published and name in derived_figures(trial.study.name) else published


def area_published(trial: Trial) -> str:
    return marked(published_area(trial.study.name) or "", trial, "area")


def speedups(result: TrialResult) -> str:
    own, published = ("" if ratio is None else f"{ratio:.2f}" for ratio in (result.speedup, result.published_speedup))
    return beside(own, published)


def counts(result: TrialResult) -> str:
    trial = result.trial
    published = {name: marked(count(value), trial, name) for name, value in trial.study.counts(trial.bits).items()}
    return ", ".join(f"{name} {beside(count(own), published[name])}" for name, own in result.counts.items())


def count(value: float | None) -> str:
    return figure(int(value) if value is not None and value == int(value) else value)


def _published(result: TrialResult) -> str:
    trial = result.trial
    return "; ".join(marked(f"{each:,} on {platform}", trial, "cycles") for platform, each in trial.published.items())


def _method_cells(result: TrialResult) -> tuple[str, ...]:
    trial = result.trial
    remarks = "; ".join(filter(None, (_published(result), counts(result))))
    return trial.name, figure(result.cycles), speedups(result), trial.study.problem.operation, remarks


def _core_cells(result: TrialResult) -> tuple[str, ...]:
    trial = result.trial
    published = ", with ".join(filter(None, (_published(result), area_published(trial))))
    own = figure(result.cycles), str(result.area or "needs --area")
    engine = figure(result.engine_cycles), figure(result.engine_area.luts if result.engine_area else None)
    return trial.name, *own, *engine, "; ".join(filter(None, (published, counts(result))))


_REMARKS = "published, and counts (published)"
METHODS = Table(
    {"method": "42", "cycles": ">11", "speed-up (published)": ">20", "operation": "44", _REMARKS: ""}, _method_cells
)
_ENGINE = {"engine's cycles": ">15", "its LUTs": ">8"}
CORES = Table({"core": "25", "cycles": ">9", "area on the ECP5": "36", **_ENGINE, _REMARKS: ""}, _core_cells)


def as_json(result: TrialResult) -> dict[str, Any]:
    trial, study = result.trial, result.trial.study
    return {
        "name": trial.name,
        "bits": trial.bits,
        "operation": study.problem.operation,
        "cycles": result.cycles,
        "published": trial.published,
        "baseline": study.baseline,
        "speedup": result.speedup,
        "published_speedup": result.published_speedup,
        "counts": dict(result.counts),
        "published_counts": dict(study.counts(trial.bits)),
        "derived": derived_figures(study.name),
    } | (
        {
            "area": asdict(result.area) if result.area else None,
            "published_area": published_area(study.name),
            "engine_cycles": result.engine_cycles,
            "engine_area": asdict(result.engine_area) if result.engine_area else None,
        }
        if result.is_of_core
        else {}
    )
