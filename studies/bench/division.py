"""Pornin and Stern's division of a search between CPU and gateware: one slice is run, and the whole is calculated."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from random import Random
from typing import Any

from monpro.spec.errors import DeviceError
from monpro.studies.bench.results import TrialResult
from monpro.studies.bench.text import Table
from monpro.studies.cores.simulation import traces_of
from monpro.studies.cores.sweeps import sweeping
from monpro.studies.cores.table import CORES
from monpro.studies.methods import a5
from monpro.studies.methods.guesses import GUESSES, slice_around, spaces_in
from monpro.studies.methods.image import Image
from monpro.studies.methods.table import METHODS
from monpro.studies.published import printed_time

(ELIMINATE,) = (method for method in METHODS if method.name == "pornin-eliminate")
(SWEEP,) = (core for core in CORES if core.name == "pornin-sweep")
_SECONDS_A_DAY = 86_400
_PART_LUTS = 83_640  # Of the ECPIX-5. The cores get half, which leaves room for the CPU and for routing.


@dataclass(frozen=True)
class Split:
    """The days of a whole search if the CPU guesses so many `steps`. CPU and `cores` work at the same time."""

    steps: int
    cores: int
    cpu_days: float
    one_core_days: float
    published_cpu_days: float | None
    published_sweep_days: float | None

    def days(self, cores: int) -> float:
        return max(self.cpu_days, self.one_core_days / cores)


def splits(results: Sequence[TrialResult], clock_hz: int) -> list[Split]:
    """One for each size at which both shares were measured."""
    guessing = {result.trial.bits: result.cycles for result in results if result.trial.study is ELIMINATE}
    found = []
    for result in results:
        if result.trial.study is SWEEP and result.area and (bits := result.trial.bits) in guessing:
            steps = bits // a5.EQUATIONS_A_STEP
            days_a_cycle = len(a5.MOVES) ** steps / clock_hz / _SECONDS_A_DAY  # If each guess takes one.
            days = guessing[bits] / GUESSES * days_a_cycle, result.cycles * days_a_cycle
            published = printed_time(ELIMINATE.name, bits), printed_time(SWEEP.name, bits)
            found.append(Split(steps, _PART_LUTS // 2 // result.area.luts, *days, *published))
    return found


def best(among: Sequence[Split], cores: int) -> Split:
    return min(among, key=lambda split: split.days(cores))


def conclusion(among: Sequence[Split]) -> str:
    cores = among[0].cores
    one, many = best(among, 1), best(among, cores)
    return (
        f"Of these, the best split for one CPU and one core is {one.steps} steps, at {_days(one.days(1))} days.\n"
        f"With the {cores} cores that fill half of an ECP5-85 it is {many.steps} steps,"
        f" at {_days(many.days(cores))} days."
    )


def as_json(among: Sequence[Split]) -> list[dict[str, Any]]:
    return [
        asdict(split) | {"days": split.days(split.cores), "is_best": split is best(among, split.cores)}
        for split in among
    ]


def _days(days: float, published: float | None = None) -> str:
    return f"{days:,.{2 if days < 1 else 1 if days < 100 else 0}f}" + (f" ({published:g})" if published else "")


def _cells(split: Split) -> tuple[str, ...]:
    many = _days(split.one_core_days / split.cores, split.published_sweep_days)
    return str(split.steps), _days(split.cpu_days, split.published_cpu_days), _days(split.one_core_days), many


_HEADINGS = "guessed steps", "CPU's days (published)", "one core's days", "all cores' days (published)"
SPLITS = Table({heading: f">{len(heading)}" for heading in _HEADINGS}, _cells)


@dataclass(frozen=True)
class SliceSearch:
    """The core swept the `states` of the CPU's `spaces`. `found` are its matches that give all 64 bits of output."""

    drawn: int
    spaces: int
    states: int
    found: list[int]

    def __str__(self) -> str:
        return (
            f"In one slice the CPU solved {self.spaces} systems, and the core swept their {self.states:,} states"
            f" and found the drawn one, {self.drawn:016x}."
        )


def search_slice(image: Image, bits: int, draw: Random) -> SliceSearch:
    """Draws a state, and gives the core's Verilog the spaces that the CPU works out around it."""
    drawn = draw.getrandbits(a5.STATE_BITS)
    output = a5.output_of(drawn, a5.STATE_BITS)
    spaces = list(spaces_in(image.run(ELIMINATE, slice_around(drawn, bits)).results))
    traces = traces_of(SWEEP.design(bits), [sweeping(space, output) for space in spaces])
    matched = (a5.member(space, at) for space, trace in zip(spaces, traces, strict=True) for at in trace.results[:-1])
    found = [state for state in matched if a5.output_of(state, a5.STATE_BITS) == output]
    if drawn not in found:
        raise DeviceError(f"the search missed the state that it drew, {drawn:016x}")
    return SliceSearch(drawn, len(spaces), sum(trace.results[-1] for trace in traces), found)
