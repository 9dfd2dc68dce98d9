"""What a benchmark found."""

from collections.abc import Mapping
from dataclasses import astuple, dataclass, field

from monpro.studies.bench.count import Count
from monpro.studies.bench.links import LinkCount
from monpro.studies.bench.rows import Row
from monpro.studies.cores.area import Area
from monpro.studies.cores.table import Core
from monpro.studies.published import published_speedup
from monpro.studies.study import Trial


@dataclass(frozen=True)
class Result:
    """`engine` is None on a device without the row's engine, and `software_cycles` where that was not run."""

    row: Row
    engine: Count | None
    software_cycles: float | None
    clock_hz: int
    wall_seconds: float = 0.0
    """With set-up and checking."""
    openssl_per_second: float | None = None

    @property
    def cycles(self) -> float | None:
        return self.engine.cycles if self.engine else None

    @property
    def ratio(self) -> float | None:
        return self.software_cycles / self.cycles if self.software_cycles and self.cycles else None

    @property
    def per_second(self) -> float | None:
        """Of the device itself, with or without the engine."""
        cycles = self.cycles or self.software_cycles
        return self.clock_hz / cycles if cycles else None

    @property
    def breakdown(self) -> dict[str, float] | None:
        """Where the cycles go, for a whole request to the prime or the binary engine, or with its link."""
        if isinstance(self.engine, LinkCount):
            return self.engine.split
        if self.engine is None or not self.engine.busy:
            return None
        cycles, busy, multiplying = astuple(self.engine)
        return {"multiplier": multiplying, "other_engine": busy - multiplying, "cpu": cycles - busy}


@dataclass(frozen=True)
class TrialResult:
    """`counts` are of the operations that the study names. The last three are a core's."""

    trial: Trial
    cycles: int
    counts: Mapping[str, float] = field(default_factory=dict)
    baseline_cycles: float | None = None
    area: Area | None = None
    engine_cycles: float | None = None
    engine_area: Area | None = None

    @property
    def is_of_core(self) -> bool:
        return isinstance(self.trial.study, Core)

    @property
    def speedup(self) -> float | None:
        return self.baseline_cycles / self.cycles if self.baseline_cycles else None

    @property
    def published_speedup(self) -> float | None:
        study = self.trial.study
        return published_speedup(study.name, study.baseline, self.trial.bits) if study.baseline else None
