"""`bench`."""

import contextlib
import json
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict
from random import Random
from typing import TYPE_CHECKING, Any, TypeVar

import monpro
from monpro.cli.connection import device_url, open_device
from monpro.cli.files import open_output
from monpro.cli.parser import Arguments, Commands
from monpro.cli.plots import image_format_of
from monpro.cli.soc_options import add_soc_options, apply_soc_options
from monpro.cli.terminal import note, progress
from monpro.errors import DeviceError, InputError
from monpro.soc.config import REFERENCE

if TYPE_CHECKING:
    from monpro.studies.bench.measure import Software
    from monpro.studies.bench.results import Result, TrialResult
    from monpro.studies.bench.rows import Row
    from monpro.studies.bench.text import Table
    from monpro.studies.bench.waits import Wait

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
_EXAMPLE = "monpro bench rsa-2048-sign 'p256-*'\n  monpro bench --lanes 16 'montmul-*' 'acar-*-1024'"
_EXAMPLE += "\n  monpro bench acar-cios --bits 768\n  monpro bench --csv table-acar\n  monpro bench '*-udp' '*-uart'"


def register(commands: Commands) -> None:
    parser = commands.add(
        "bench", bench, "count the cycles of each operation, on the engines and in software", _EXAMPLE
    )
    parser.add_argument(
        "names", nargs="*", metavar="NAME", help="rows, methods, cores, tables or shell patterns (default: all rows)"
    )
    parser.add_argument("--list", action="store_true", help="print every name, one a line")
    parser.add_argument(
        "--bits", type=int, action="append", default=[], metavar="N", help="the size of methods and cores; repeatable"
    )
    parser.add_argument("--area", action="store_true", help="synthesise each core, in place of its recorded area")
    parser.add_argument("--methods", action="store_true", help="time all of the papers' software methods")
    parser.add_argument("--ports", action="store_true", help="simulate the rows on bare metal and under Zephyr")
    parser.add_argument("--waits", action="store_true", help="time the simulator and `monpro sign` on this computer")
    parser.add_argument(
        "--pkcs11",
        nargs="?",
        const="/usr/lib/softhsm/libsofthsm2.so",
        metavar="SOFTHSM",
        help="time what `serve` and PKCS #11 add to a signature, beside this library of SoftHSM's",
    )
    parser.add_argument(
        "--software",
        choices=("none", "quick", "all"),
        default="quick",
        help="which rows also run without engines (default: quick; all is slow)",
    )
    formats = parser.add_mutually_exclusive_group()
    formats.add_argument("--json", action="store_true", help="print JSON, with the device's configuration")
    formats.add_argument("--csv", action="store_true", help="print CSV")
    parser.add_argument("--plot", metavar="FILE", help="also draw a chart: .png, .svg or .pdf")
    add_soc_options(parser, with_firmware=False)


def bench(arguments: Arguments) -> None:
    from monpro.studies.bench import report, trial_report
    from monpro.studies.bench.measure import measure, measure_with_link, simulated_software
    from monpro.studies.bench.names import select
    from monpro.studies.bench.spreadsheet import write_csv
    from monpro.studies.bench.trials import Trials
    from monpro.studies.cores.table import Core

    if arguments.list:
        print(*_listed(arguments.names), sep="\n")
        return
    waits_option = "--waits" if arguments.waits else "--pkcs11" if arguments.pkcs11 else None
    if arguments.csv and waits_option:
        raise InputError(f"{waits_option} has no CSV: use --json")
    rows, trials = select(arguments.names, all_methods=arguments.methods, sizes=arguments.bits)
    if arguments.ports:
        _compare_ports(arguments, rows, has_others=bool(trials) or any(row.link for row in rows))
        return
    if waits_option and not arguments.names:
        rows = []
    if arguments.plot and not (rows or trials):
        raise InputError(f"{waits_option} has no plot: name some rows, or leave out --plot")
    with contextlib.ExitStack() as stack:
        if arguments.plot:
            image_format = image_format_of(arguments.plot)
            write_plot = stack.enter_context(open_output(arguments.plot))
        device = stack.enter_context(_open_configured(arguments))
        software = stack.enter_context(simulated_software())
        info = device.info()
        plain, linked = [row for row in rows if not row.link], [row for row in rows if row.link]
        in_software = _in_software(plain, arguments, info)

        def measure_row(row: "Row") -> "Result":
            if row.link:
                return measure_with_link(row, device, apply_soc_options(arguments, REFERENCE))
            return measure(row, device, software if row in in_software else None)

        measure_trial = Trials(stack, device, software, arguments.area).measure
        waits = _waits(arguments)
        if arguments.json:
            results, timed = _with_progress(rows, measure_row), _with_progress(trials, measure_trial)
            print(json.dumps(report.as_json(info, results, timed, list(waits)), indent=2))
        elif arguments.csv:
            results, timed = [], []
            write_csv(
                _keeping(map(measure_row, rows), results), _keeping(map(measure_trial, trials), timed), sys.stdout
            )
        else:
            print(f"{report.title(info)}.{' Figures are clock cycles.' if rows or trials else ''}")
            _print_captions(arguments.names)
            results = _print_each(report.ROWS, map(measure_row, plain))
            if arguments.software == "quick" and any(row.is_slow and row not in in_software for row in plain):
                print("Slow software runs only with --software all.")
            _print_each(report.BREAKDOWNS, (result for result in results if result.breakdown))
            _print_each(report.OPENSSL, (result for result in results if result.openssl_per_second))
            results += _print_each(report.LINKS, map(measure_row, linked))
            cores = [trial for trial in trials if isinstance(trial.study, Core)]
            timed = _print_each(trial_report.METHODS, (measure_trial(trial) for trial in trials if trial not in cores))
            timed += _print_each(trial_report.CORES, map(measure_trial, cores))
            _print_division(timed, info["clock_hz"], software)
            _print_each(report.WAITS, waits)
        if arguments.plot:
            from monpro.studies.bench.plot import draw

            write_plot(draw([*results, *timed], report.title(info), image_format))


def _compare_ports(arguments: Arguments, rows: Sequence["Row"], has_others: bool) -> None:
    from monpro.studies.bench.ports import COMPARISONS, compare_ports

    if (
        has_others
        or any((arguments.waits, arguments.pkcs11, arguments.plot, arguments.csv))
        or device_url(arguments) != "sim"
    ):
        raise InputError("--ports compares the product's rows on --device sim, without --waits, --plot or --csv")
    comparisons = compare_ports(rows, apply_soc_options(arguments, REFERENCE))
    if arguments.json:
        print(json.dumps({"ports": list(map(asdict, comparisons))}, indent=2))
    else:
        _print_each(COMPARISONS, comparisons)


def _listed(patterns: Sequence[str]) -> list[str]:
    """Every name, or those that the patterns stand for."""
    from monpro.studies.bench.names import all_names, select

    if not patterns:
        return all_names()
    rows, trials = select(patterns)
    return [*(row.name for row in rows), *(trial.name for trial in trials)]


def _print_captions(names: Sequence[str]) -> None:
    from monpro.studies.published import paper_tables

    for table in paper_tables().values():
        if table.name in map(str.lower, names):
            print(f"{table.name}: {table.caption}.")


def _print_division(timed: Sequence["TrialResult"], clock_hz: int, software: "Software") -> None:
    """Prints nothing unless both shares of Pornin and Stern's search were measured."""
    from monpro.studies.bench import division
    from monpro.studies.methods.a5 import EQUATIONS_A_STEP

    if splits := division.splits(timed, clock_hz):
        bits = splits[-1].steps * EQUATIONS_A_STEP
        print(f"\n{division.search_slice(software.image(division.ELIMINATE), bits, Random(bits))}")
        print("A whole search was not run. These days are calculated from the cycles above.")
        _print_each(division.SPLITS, splits)
        print(division.conclusion(splits))


def _waits(arguments: Arguments) -> Iterator["Wait"]:
    from monpro.studies.bench.waits import signing_costs, simulator_speeds

    if arguments.waits:
        yield from simulator_speeds(apply_soc_options(arguments, REFERENCE))
        yield from signing_costs()
    if arguments.pkcs11:
        from monpro.studies.bench.pkcs11 import pkcs11_times

        yield from pkcs11_times(arguments.pkcs11)


@contextlib.contextmanager
def _open_configured(arguments: Arguments) -> Iterator[monpro.Device]:
    from monpro.studies.bench.measure import SimulatedDevice

    config = apply_soc_options(arguments, REFERENCE)
    is_chosen = arguments.instructions or {arguments.engines, arguments.lanes, arguments.digit_size} != {None}
    if is_chosen and device_url(arguments) != "sim":
        raise InputError(f"{device_url(arguments)}: its SoC is already built; the SoC options need --device sim")
    with open_device(arguments) if config == REFERENCE else SimulatedDevice(config) as device:
        yield device


def _in_software(rows: Sequence["Row"], arguments: Arguments, info: dict[str, Any]) -> list["Row"]:
    """To name a row for a device without its engine is to ask for its software, however slow."""
    from monpro.sim.build import Toolchain

    if arguments.software != "quick":
        return list(rows) if arguments.software == "all" else []
    on_device = [row for row in rows if row.engine not in info["engines"] and (arguments.names or not row.is_slow)]
    simulated = [row for row in rows if row.engine in info["engines"] and not row.is_slow]
    try:
        if simulated and not info["simulated"]:
            Toolchain.find()
    except DeviceError as error:
        note(f"no software figures: {error}")
        return on_device
    return on_device + simulated


def _print_each(table: "Table[_Result]", results: Iterable[_Result]) -> list[_Result]:
    """Prints each line as it comes, and nothing for none."""
    printed: list[_Result] = []
    for result in results:
        print(*([] if printed else ["", table.heading]), table.line(result), sep="\n", flush=True)
        printed.append(result)
    return printed


def _keeping(results: Iterable[_Result], kept: list[_Result]) -> Iterator[_Result]:
    for result in results:
        kept.append(result)
        yield result


def _with_progress(items: Sequence[_Item], run: Callable[[_Item], _Result]) -> list[_Result]:
    results = []
    with progress("measuring", len(items), unit=" rows") as advance:
        for item in items:
            results.append(run(item))
            advance(1)
    return results
