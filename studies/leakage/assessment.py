"""Welch's t-test of traces with a fixed secret against traces with random ones. docs/leakage.md has the method."""

from collections.abc import Callable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import islice
from random import Random
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray
from scalib.metrics import Ttest

from monpro.sim.power import Model
from monpro.spec.errors import DeviceError
from monpro.studies.leakage.cases import Ones
from monpro.studies.leakage.places import Places, rehearse
from monpro.studies.leakage.product import AnyRig, open_product_rig
from monpro.studies.leakage.rig import Case, Rig
from monpro.studies.leakage.targets import Target

FALSE_ALARM = 1e-5
"""The chance that any sample of one set passes the threshold without a leak."""
LARGEST_T = 9999.0
"""Stands for more, as where each class is constant."""
_BATCH_BYTES = 32 << 20
_BATCH_TRACES = 256


@dataclass(frozen=True)
class Settings:
    traces: int
    """In each set."""
    order: int = 1
    model: Model = "distance"
    noise: float = 0.0
    """The standard deviation, in bits, that is added to each sample."""
    seed: int = 0
    only: str = ""
    """Part of the name of each signal that counts."""


@dataclass(frozen=True)
class Batch:
    set_number: int
    traces: NDArray[np.int16]
    """One a row: all cycles of the first part, then of the next."""
    is_random: NDArray[np.uint16]
    cases: list[Case]


@dataclass(frozen=True)
class Leak:
    part: str
    place: str
    cycles: int
    first_cycle: int
    t: float


@dataclass(frozen=True)
class Assessment:
    places: Places
    sets: int
    threshold: float
    t: NDArray[np.float64]
    """By part and cycle: the smaller |t| of the sets."""

    def leaks(self) -> list[Leak]:
        """In the order of their first cycles."""
        found = []
        for part, names, row in zip(self.places.parts, self.places.names, self.t, strict=True):
            over = np.flatnonzero(row > self.threshold)
            for place in np.unique(names[over]):
                cycles = over[names[over] == place]
                found.append(Leak(part, str(place), len(cycles), int(cycles[0]), round(float(row[cycles].max()), 1)))
        return sorted(found, key=lambda leak: leak.first_cycle)


def threshold_for(samples: int) -> float:
    """Bonferroni's bound on a normal t."""
    return -NormalDist().inv_cdf(FALSE_ALARM / (2 * samples))


def assess(
    rig: Rig, target: Target, settings: Settings, watch: Callable[[Places, Batch], object] = lambda *_: None
) -> Assessment:
    """The second set is taken only if the first shows something. `watch` sees every trace."""
    with open_product_rig(rig, target.key) if target.key else nullcontext(rig) as chosen:
        return _assess(chosen, target, settings, watch)


def _assess(rig: AnyRig, target: Target, settings: Settings, watch: Callable[[Places, Batch], object]) -> Assessment:
    places = rehearse(rig, target.pose(Random("rehearsal"), Random("constants"), False), target.loop)
    rig.oscilloscope.connect(places.parts, settings.model, only=settings.only)
    threshold = threshold_for(len(places.parts) * places.cycles)
    least = np.full((len(places.parts), places.cycles), LARGEST_T)
    for set_number in (1, 2):
        test = Ttest(d=settings.order)
        for batch in _batches(rig, target, settings, places, set_number):
            test.fit_u(batch.traces, batch.is_random)
            watch(places, batch)
        least = np.minimum(least, np.nan_to_num(np.abs(test.get_ttest()[-1])).reshape(least.shape))
        if least.max() <= threshold:
            break
    return Assessment(places, set_number, threshold, least)


def _batches(rig: AnyRig, target: Target, settings: Settings, places: Places, set_number: int) -> Iterator[Batch]:
    samples = len(places.parts) * places.cycles
    size = max(1, min(_BATCH_TRACES * len(places.starts), _BATCH_BYTES // (2 * samples)))
    noise, taken = (
        np.random.default_rng([settings.seed, set_number]),
        _traces(rig, target, settings, places, set_number),
    )
    for done in range(0, settings.traces, size):
        rows, classes, cases = zip(*islice(taken, min(size, settings.traces - done)), strict=True)
        traces = np.array(rows)
        if settings.noise:
            for row in traces:
                row[:] = np.rint(row + noise.normal(0, settings.noise, samples))
        yield Batch(set_number, traces, np.array(classes, np.uint16), list(cases))


def _traces(
    rig: AnyRig, target: Target, settings: Settings, places: Places, set_number: int
) -> Iterator[tuple[NDArray[np.int16], int, Case]]:
    chance = Random(f"{settings.seed} {set_number}")
    while True:
        # A coin for each run, so that what one leaves in the registers says nothing about the next one's class.
        is_random = chance.getrandbits(1)
        secrets = chance if is_random else Ones() if target.loop else Random(f"{settings.seed} fixed")
        case = target.pose(secrets, Random(f"{settings.seed} {set_number} constants"), set_number == 2)
        rig.run(case)
        power = rig.oscilloscope.read()
        if power.shape[1] != places.run_cycles:
            raise DeviceError(f"{target.name} took {power.shape[1]:,} cycles after {places.run_cycles:,}: time leaks")
        for start in places.starts:
            yield power[:, start : start + places.cycles].astype(np.int16, order="C").ravel(), is_random, case
