"""Measures the papers' methods and cores."""

from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import cached_property
from random import Random
from statistics import mean
from typing import Any

from monpro.device import Device
from monpro.studies.bench.measure import Software
from monpro.studies.bench.results import TrialResult
from monpro.studies.cores.area import synthesised_area
from monpro.studies.cores.job import CYCLES
from monpro.studies.cores.simulation import run_jobs
from monpro.studies.cores.table import Core
from monpro.studies.methods.builds import native_image
from monpro.studies.methods.image import Image
from monpro.studies.methods.table import Method
from monpro.studies.recorded import engine_name, recorded_area
from monpro.studies.study import Study, Trial


@dataclass
class Trials:
    """The engines beside the cores are those of `device`. An area is the recorded one, unless it `synthesises`."""

    stack: ExitStack
    device: Device
    software: Software
    synthesises: bool = False
    _cycles: dict[tuple[str | None, int], float] = field(default_factory=dict)

    def measure(self, trial: Trial) -> TrialResult:
        """The result has its baseline's cycles if that was measured before."""
        study = trial.study
        result = self._of_core(trial, study) if isinstance(study, Core) else self._of_method(trial, study)
        self._cycles[study.name, trial.bits] = result.cycles
        return replace(result, baseline_cycles=self._cycles.get((study.baseline, trial.bits)))

    @cached_property
    def _counting_image(self) -> Image:
        return self.stack.enter_context(native_image())

    def _of_method(self, trial: Trial, method: Study[Any]) -> TrialResult:
        assert isinstance(method, Method)
        if method.key_bytes is not None:
            counts = self.software.image(method).footprint(method, trial.bits)
        else:
            counts = self._counting_image.count(method, trial.bits) if method.counts(trial.bits) else {}
        return TrialResult(trial, self.software.time(method, trial.bits), counts)

    def _of_core(self, trial: Trial, core: Core) -> TrialResult:
        bits, draw, design = trial.bits, Random(trial.bits), core.design(trial.bits)
        timings = run_jobs(design, [core.problem.pose(bits, draw) for _ in range(core.problem.samples)])
        means = {name: mean(timing[name] for timing in timings) for name in timings[0]}
        engines = self.device.info()["engines"]
        engine = core.engine if core.engine and core.engine.name in engines else None
        return TrialResult(
            trial,
            round(means[CYCLES]),
            {name: means[name] for name in core.counts(bits)},
            area=synthesised_area(design) if self.synthesises else recorded_area(design.name),
            engine_cycles=engine.cycles(bits, self.device) if engine else None,
            engine_area=recorded_area(engine_name(engine.name, engines[engine.name])) if engine else None,
        )
