"""The t-test, on traces whose leaks are known; and every target on the simulated SoC."""

from random import Random
from types import SimpleNamespace

import numpy as np
import pytest

from monpro.errors import DeviceError
from monpro.studies.leakage import assessment
from monpro.studies.leakage.assessment import Settings, assess, threshold_for
from monpro.studies.leakage.places import Places
from monpro.studies.leakage.rig import open_rig
from monpro.studies.leakage.targets import TARGETS, Target


def weight(value):
    return value.bit_count()


class Toy:
    """Stands in for a rig. It computes result = key ^ message, and `cycles` says what shows of that."""

    def __init__(self, monkeypatch, **cycles):
        self.cycles, self.oscilloscope, self.masks = cycles, self, Random(1)
        places = Places(["cpu"], [np.array(list(cycles))])
        monkeypatch.setattr(assessment, "rehearse", lambda *_: places)

    def pose(self, secrets, constants, same_result):
        # The fixed key's and the constants' weights are far from the mean.
        key = secrets.getrandbits(32) if secrets.random() != Random("0 fixed").random() else 0
        return SimpleNamespace(key=key, message=key if same_result else 0)

    def connect(self, *_, only):
        pass

    def run(self, case):
        case.mask = self.masks.getrandbits(32)
        self.trace = np.array([[show(case) for show in self.cycles.values()]])

    def read(self):
        return self.trace

    def leaks(self, **settings):
        found = assess(self, Target("toy", self.pose), Settings(**{"traces": 600} | settings))
        return [leak.place for leak in found.leaks()]


def test_the_message_and_the_result_are_no_leaks_but_the_key_is(monkeypatch):
    toy = Toy(
        monkeypatch,
        message=lambda case: weight(case.message),
        key=lambda case: weight(case.key),
        result=lambda case: weight(case.key ^ case.message),
        constant=lambda case: 7,
    )
    assert toy.leaks() == ["key"]
    assert toy.leaks(noise=1000) == []


def test_two_shares_in_one_cycle_leak_only_at_second_order(monkeypatch):
    toy = Toy(monkeypatch, shares=lambda case: weight(case.key ^ case.mask) + weight(case.mask))
    assert toy.leaks(traces=2000) == []
    assert toy.leaks(traces=2000, order=2) == ["shares"]


def test_a_trace_of_another_length_is_an_error(monkeypatch):
    toy = Toy(monkeypatch, first=lambda case: 0)
    toy.cycles["second"] = lambda case: 0
    with pytest.raises(DeviceError, match="took 2 cycles after 1"):
        toy.leaks()


def test_each_round_of_a_loop_is_a_trace(rig):
    """X25519 has 255, and the first is left out."""
    batches = []
    found = assess(rig, TARGETS["x25519-ladder-round"], Settings(1000), lambda _, batch: batches.append(batch))
    assert (len(found.places.starts), found.places.parts, found.leaks()) == (254, ["prime"], [])
    assert set(np.diff(found.places.starts)) == {found.places.cycles}
    assert sum(len(batch.traces) for batch in batches) == 1000 * found.sets


def test_threshold_grows_with_the_trace():
    """The normal distribution's two-sided quantiles for 1e-5 and 1e-9."""
    assert [round(threshold_for(samples), 3) for samples in (1, 10_000)] == [4.417, 6.109]


@pytest.mark.parametrize("name", TARGETS)
def test_every_target_gives_its_result(rig, name):
    """The rig checks each against `cryptography` or Python's integers."""
    cases = [TARGETS[name].pose(Random(seed), Random("constants"), True) for seed in (1, 2)]
    replies = [rig.run(case) for case in cases]
    assert cases[0].secret != cases[1].secret
    if name.endswith(("derive", "encrypt", "decapsulate")):
        assert replies[0] == replies[1]


@pytest.mark.full
@pytest.mark.parametrize(
    ("name", "microprogram"),
    [("p256-window", "window_step"), ("rsa-1024-window", "power_narrow"), ("b163-derive", "ladder")],
)
def test_blinding_stops_a_microprograms_leak(rig, name, microprogram):
    def places(rig):
        return {leak.place for leak in assess(rig, TARGETS[name], Settings(200)).leaks()}

    assert f"microprogram {microprogram}" not in places(rig)
    with open_rig(unprotected=True) as unprotected:
        assert f"microprogram {microprogram}" in places(unprotected)


@pytest.mark.full
def test_the_digit_register_alone_shows_whether_a_scalar_is_blinded(rig):
    def places(rig, name):
        return {leak.place for leak in assess(rig, TARGETS[name], Settings(5000, only="window")).leaks()}

    with open_rig(unprotected=True) as unprotected:
        for name in "x25519-ladder-round", "b163-ladder-round":
            assert (places(rig, name), places(unprotected, name)) == (set(), {"microprogram ladder"})


@pytest.mark.full
@pytest.mark.parametrize("name", ["p256-sign", "ed25519-sign", "x25519-derive", "rsa-1024-sign", "b163-derive"])
def test_whole_operation_leaks_only_without_its_defences(rig, name):
    assert assess(rig, TARGETS[name], Settings(200)).leaks() == []
    with open_rig(unprotected=True) as unprotected:
        assert "record_copy" in {leak.place for leak in assess(unprotected, TARGETS[name], Settings(60)).leaks()}
