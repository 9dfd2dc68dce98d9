"""The papers' tables, as published.toml has them."""

import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class PaperTable:
    """`studies` has the sizes of each method or core, and `platforms` the first on which this table times it.

    `rows` are those of the product that belong beside them.
    """

    name: str
    caption: str
    studies: Mapping[str, Sequence[int]]
    platforms: Mapping[str, str]
    rows: Sequence[str]


@cache
def _tables() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def paper_tables() -> dict[str, PaperTable]:
    tables = {}
    for name, table in _tables().items():
        studies: dict[str, list[int]] = {}
        for part in table["parts"]:
            for study in [*part.get("studies", ()), *part.get("times", ()), *part.get("speedups", ())]:
                studies[study] = sorted({*studies.get(study, ()), *part["bits"]})
        platforms = {study: part["platform"] for part in table["parts"][::-1] for study in part.get("times", ())}
        tables[name] = PaperTable(name, table["caption"], studies, platforms, table.get("rows", ()))
    return tables


def _entries(kind: str, study: str, bits: int) -> Iterator[tuple[dict[str, Any], Any]]:
    for table in _tables().values():
        for part in table["parts"]:
            if study in part.get(kind, ()) and bits in part["bits"]:
                yield part, part[kind][study][part["bits"].index(bits)]


def published_cycles(study: str, bits: int) -> dict[str, int]:
    """By platform."""
    return {part["platform"]: round(time * _unit(part, bits)) for part, time in _entries("times", study, bits)}


def _unit(part: Mapping[str, Any], bits: int) -> float:
    cycles = part.get("cycles", 1)
    return float(cycles[part["bits"].index(bits)] if isinstance(cycles, list) else cycles)


def printed_time(study: str, bits: int) -> float | None:
    """In the paper's own unit, on its first platform."""
    return next((time for _, time in _entries("times", study, bits)), None)


def derived_figures(study: str) -> list[str]:
    """Of "cycles", "area" and the names of counts, those that we worked out and the paper does not print."""
    parts = (part for table in _tables().values() for part in table["parts"])
    return [figure for part in parts for figure in part.get("derived", {}).get(study, ())]


def published_speedup(study: str, baseline: str, bits: int) -> float | None:
    """As printed, or else from the two times on the first platform that has both."""
    printed = [speedup for _, speedup in _entries("speedups", study, bits)]
    own, other = published_cycles(study, bits), published_cycles(baseline, bits)
    return next(iter(printed + [other[platform] / own[platform] for platform in own if platform in other]), None)


def published_area(study: str) -> str | None:
    areas = (part.get("areas", {}) for table in _tables().values() for part in table["parts"])
    return next((str(by_study[study]) for by_study in areas if study in by_study), None)
