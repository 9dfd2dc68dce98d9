"""The methods' recorded cycles against a fresh run, so that the manual's tables cannot drift from the code."""

import pytest

from monpro.studies.bench.names import find_trial
from monpro.studies.methods.builds import simulated_image
from monpro.studies.methods.table import Build
from monpro.studies.recorded import recorded

TOLERANCE = 0.03
ADVICE = "run `python -m scripts.write_studies_page --again`"


def drifted(build, most_cycles):
    """Of the build's methods at their least recorded size, as far as that takes no more than so many cycles."""
    cycles = {name: figures["cycles"] for name, figures in recorded()["trials"].items()}
    trials = sorted(map(find_trial, cycles), key=lambda trial: -trial.bits)
    least = {trial.study.name: trial for trial in trials if getattr(trial.study, "build", None) is build}
    chosen = [trial for trial in least.values() if cycles[trial.name] <= most_cycles]
    assert chosen
    with simulated_image(build) as image:
        fresh = {trial.name: image.time(trial.study, trial.bits) for trial in chosen}
    return {name: (cycles[name], own) for name, own in fresh.items() if abs(own / cycles[name] - 1) > TOLERANCE}


def test_short_methods_take_their_recorded_cycles():
    """A new conflict in a cache shows most in these."""
    assert not drifted(Build.PLAIN, 3_000), ADVICE


@pytest.mark.full
@pytest.mark.parametrize("build", Build, ids=lambda build: build.value)
def test_methods_take_their_recorded_cycles(build):
    assert not drifted(build, 10_000_000), ADVICE
