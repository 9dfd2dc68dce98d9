"""Presents results as CSV."""

import csv
import re
from collections.abc import Iterable, Mapping
from dataclasses import asdict, fields
from itertools import chain
from typing import Any, TextIO

from monpro.studies.bench.results import Result, TrialResult
from monpro.studies.cores.area import Area
from monpro.studies.published import derived_figures

_COLUMNS = (
    *("name", "bits", "cycles", "published", "published_on", "also_published", "software_cycles", "engine_cycles"),
    *("baseline", "speedup", "published_speedup", "counts", "published_counts"),
    *(field.name for field in fields(Area)),
    *("engine_luts", "derived"),
)


def write_csv(rows: Iterable[Result], trials: Iterable[TrialResult], file: TextIO) -> None:
    """Writes each line as it comes. A cell with several figures has them as NAME=FIGURE, between semicolons."""
    writer = csv.DictWriter(file, _COLUMNS, lineterminator="\n")
    writer.writeheader()
    for cells in chain(map(_row_cells, rows), map(_trial_cells, trials)):
        writer.writerow({name: _rounded(value) for name, value in cells.items()})
        file.flush()


def _rounded(value: Any) -> Any:
    return f"{round(value, 3):.12g}" if isinstance(value, float) else value


def _several(figures: Mapping[str, float | None]) -> str:
    return "; ".join(f"{name}={_rounded(value)}" for name, value in figures.items() if value is not None)


def _published(figures: Mapping[str, int]) -> dict[str, Any]:
    (platform, cycles), *others = figures.items() or [("", None)]
    return {"published": cycles, "published_on": platform, "also_published": _several(dict(others))}


def _row_cells(result: Result) -> dict[str, Any]:
    size = re.search(r"(?<!\d)\d{3,4}(?!\d)", result.row.name)
    cycles = {"cycles": result.cycles, "software_cycles": result.software_cycles}
    return {"name": result.row.name, "bits": size and size[0], **cycles, **_published(result.row.published)}


def _trial_cells(result: TrialResult) -> dict[str, Any]:
    trial, study = result.trial, result.trial.study
    return {
        "name": study.name,
        "bits": trial.bits,
        "cycles": result.cycles,
        **_published(trial.published),
        "engine_cycles": result.engine_cycles,
        "engine_luts": result.engine_area and result.engine_area.luts,
        "baseline": study.baseline,
        "speedup": result.speedup,
        "published_speedup": result.published_speedup,
        "counts": _several(result.counts),
        "published_counts": _several(study.counts(trial.bits)),
        "derived": "; ".join(derived_figures(study.name)),
        **(asdict(result.area) if result.area else {}),
    }
