"""Measures on the simulator into docs/performance.json, and writes the tables and the plot of docs/performance.md.

The README's table comes from the same figures. Whatever is not measured keeps its recorded figure.
"""

import argparse
import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from fnmatch import fnmatchcase
from itertools import starmap
from pathlib import Path
from typing import Any

from monpro.soc.config import REFERENCE, WIDE
from monpro.studies.bench import report
from monpro.studies.bench.count import Count
from monpro.studies.bench.links import LINK_ROWS, LinkCount, WiredDevice
from monpro.studies.bench.measure import SimulatedDevice, simulated_software
from monpro.studies.bench.names import select
from monpro.studies.bench.pkcs11 import softhsm_rates
from monpro.studies.bench.results import Result
from monpro.studies.bench.rows import ROWS, WIDE_ROWS, Row
from monpro.studies.bench.text import Table
from scripts import openssl_speed
from scripts.defences import DEFENCES, Defence, cycles_without_each
from scripts.markdown import markdown_table, with_parts

PAGE = Path(__file__).parents[1] / "docs" / "performance.md"
README = PAGE.parents[1] / "README.md"
SOFTHSM = "/usr/lib/softhsm/libsofthsm2.so"
FIGURES = PAGE.with_suffix(".json")
PARTS = ("engines", "openssl", "softhsm", "software", "defences", "links", "wide")

_HEADLINES = {
    "p256-sign-udp": "P-256 signature, over Ethernet",
    "p256-sign-uart": "P-256 signature, over the UART at 3 Mbaud",
    "ed25519-sign-udp": "Ed25519 signature, over Ethernet",
    "rsa-2048-sign-udp": "RSA-2048 signature, over Ethernet",
    "3des-cbc-udp": "3DES-CBC, a block, over Ethernet",
}
_DES_BLOCK_BITS = 64

Figures = dict[str, dict[str, Any]]


def recorded() -> Figures:
    return {part: {} for part in PARTS} | (json.loads(FIGURES.read_text()) if FIGURES.exists() else {})


def measure(part: str, slow: Sequence[str], patterns: Sequence[str]) -> Iterator[tuple[str, Any]]:
    def chosen(rows: Iterable[Row]) -> list[Row]:
        return [row for row in rows if any(fnmatchcase(row.name, pattern) for pattern in patterns)]

    if part == "engines":
        with SimulatedDevice(REFERENCE) as device:
            yield from ((row.name, asdict(row.workload(device))) for row in chosen(ROWS))
    elif part == "links":
        for row in chosen(LINK_ROWS):
            with WiredDevice(REFERENCE, str(row.link)) as wired:
                yield row.name, asdict(row.workload(wired))
    elif part == "wide":
        with SimulatedDevice(WIDE) as device:
            yield from ((row.name, row.workload(device).cycles) for row in chosen(WIDE_ROWS))
    elif part == "openssl":
        yield "conditions", openssl_speed.conditions()
        yield from openssl_speed.rates()
    elif part == "softhsm":
        yield from softhsm_rates(SOFTHSM)
    elif part == "software":
        with simulated_software() as software:
            rows = select(slow)[0] if slow else chosen(row for row in ROWS if not row.is_slow)
            yield from ((row.name, software.cycles(row)) for row in rows)
    else:
        whole = recorded()["engines"]
        for defence, without in cycles_without_each():
            yield defence.name, {row: whole[row]["cycles"] - cycles for row, cycles in without.items()}


def results_of(figures: Figures) -> list[Result]:
    engines, software = figures["engines"], figures["software"]
    return [Result(row, Count(**engines[row.name]), software.get(row.name), REFERENCE.clock_hz) for row in ROWS]


def link_results_of(figures: Figures) -> list[Result]:
    rows = (row for row in LINK_ROWS if row.name in figures["links"])
    return [Result(row, LinkCount(**figures["links"][row.name]), None, REFERENCE.clock_hz) for row in rows]


def page_for(figures: Figures) -> str:
    results = results_of(figures)
    tables = {
        "rows": _from_report(report.ROWS, results),
        "breakdown": _from_report(report.BREAKDOWNS, [result for result in results if result.breakdown]),
        "defences": _defences(figures),
        "links": _from_report(report.LINKS, link_results_of(figures)),
        "openssl": _beside_openssl(figures),
        "softhsm": _beside_softhsm(figures),
        "wide": _wide(figures),
    }
    return with_parts(PAGE.read_text(), tables)


def readme_for(figures: Figures) -> str:
    def cells(name: str, operation: str) -> list[str]:
        cycles = figures["links"][name]["cycles"]
        rate = REFERENCE.clock_hz / cycles
        shown = f"{rate:,.0f} a second" if "sign" in name else f"{rate * _DES_BLOCK_BITS / 10**6:.0f} Mbit/s"
        return [operation, f"{float(f'{cycles:.3g}'):,.0f}", shown]

    columns = {"Operation": False, "Cycles": True, f"At {REFERENCE.clock_hz // 10**6} MHz": True}
    return with_parts(README.read_text(), {"speed": markdown_table(columns, starmap(cells, _HEADLINES.items()))})


def _from_report(table: Table[Any], items: Iterable[Any]) -> str:
    return markdown_table({heading: ">" in form for heading, form in table.columns.items()}, map(table.cells, items))


def _beside_openssl(figures: Figures) -> str:
    theirs = figures["openssl"]
    ours = {row.name: REFERENCE.clock_hz / figures["engines"][row.name]["cycles"] for row in ROWS if row.name in theirs}
    lines = ([name, f"{rate:,.0f}", f"{theirs[name]:,}", f"{theirs[name] / rate:.2f}"] for name, rate in ours.items())
    columns = {"name": False, "MonPro": True, theirs.get("conditions", "OpenSSL"): True, "OpenSSL / MonPro": True}
    return markdown_table(columns, lines)


def _beside_softhsm(figures: Figures) -> str:
    def rates(name: str) -> list[float]:
        ours = REFERENCE.clock_hz / figures["links"][f"{name}-udp"]["cycles"]
        return [ours, figures["softhsm"][name], figures["openssl"][name]]

    lines = ([name, *(f"{rate:,.0f}" for rate in rates(name))] for name in figures["softhsm"])
    return markdown_table({"name": False, "MonPro, over Ethernet": True, "SoftHSM": True, "OpenSSL": True}, lines)


def _wide(figures: Figures) -> str:
    lines = ([name, f"{cycles:,}", f"{WIDE.clock_hz / cycles:.1f}"] for name, cycles in figures["wide"].items())
    return markdown_table({"name": False, "cycles": True, f"per second at {WIDE.clock_hz // 10**6} MHz": True}, lines)


def _defences(figures: Figures) -> str:
    rows = dict.fromkeys(row for defence in DEFENCES for row in defence.rows)

    def cell(defence: Defence, row: str) -> str:
        cost = figures["defences"].get(defence.name, {}).get(row)
        return (
            "not run" * (row in defence.rows)
            if cost is None
            else f"{cost:,} ({cost / figures['engines'][row]['cycles']:.1%})"
        )

    lines = ([each.name, *(cell(each, row) for row in rows)] for each in DEFENCES)
    return markdown_table({"defence": False} | dict.fromkeys(rows, True), lines)


def main() -> None:
    from monpro.studies.bench.plot import draw

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="*", choices=PARTS, default=PARTS, help="what to measure (default: all)")
    parser.add_argument("--slow", nargs="+", default=[], metavar="ROW", help="measure only these rows' software")
    parser.add_argument("--rows", nargs="+", default=["*"], metavar="PATTERN", help="measure only the rows that match")
    arguments = parser.parse_args()
    for part in ["software"] if arguments.slow else arguments.only:
        for name, figure in measure(part, arguments.slow, arguments.rows):
            print(part, name, figure, flush=True)
            figures = recorded()
            figures[part][name] = figure
            FIGURES.write_text(json.dumps(figures, indent=1, sort_keys=True) + "\n")
    figures = recorded()
    PAGE.write_text(page_for(figures))
    README.write_text(readme_for(figures))
    results = [result for result in results_of(figures) if not result.row.name.endswith("-load")]
    PAGE.with_suffix(".svg").write_bytes(draw(results, "The simulated reference SoC, and its CPU alone", "svg"))


if __name__ == "__main__":
    main()
