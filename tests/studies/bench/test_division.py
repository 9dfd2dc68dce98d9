"""Pornin and Stern's search: the model, the two shares together, and the calculated split."""

import re
from dataclasses import replace
from random import Random

import pytest

from monpro.studies.bench import division
from monpro.studies.bench.division import ELIMINATE, SWEEP
from monpro.studies.bench.results import TrialResult
from monpro.studies.cores.area import Area
from monpro.studies.cores.simulation import traces_of
from monpro.studies.cores.sweeps import LANES, TESTED_BITS, sweeping
from monpro.studies.methods import a5
from monpro.studies.methods.builds import simulated_image
from monpro.studies.published import published_cycles
from monpro.studies.study import Trial
from tests.host.cli.shell import Shell


def test_model_gives_the_published_test_vector():
    """Briceno, Goldberg and Wagner's: a key and a frame number are shifted in, and 100 steps are left out."""
    loaded = int.from_bytes(bytes.fromhex("1223456789ABCDEF"), "little") | 0x134 << 64
    bits = []
    for register in a5.REGISTERS:
        own = [0] * register.length
        for place in range(64 + 22):
            own = register.shifted(own)
            own[0] ^= loaded >> place & 1
        bits += own
    output = a5.output_of(sum(bit << place for place, bit in enumerate(bits)), 100 + 112) >> 100
    assert int(f"{output:0112b}"[::-1], 2) == 0x534EAA582FE8151AB6E1855A728C


def test_every_solution_makes_the_guessed_moves_and_gives_the_output():
    draw = Random(1)
    for steps in 15, 18, 20:
        state = draw.getrandbits(64)
        moves, output = a5.moves_of(state, steps), a5.output_of(state, steps)
        space = a5.solutions(moves, output)
        for _ in range(10):
            member = a5.member(space, draw.getrandbits(len(space) - 1))
            assert (a5.moves_of(member, steps), a5.output_of(member, steps)) == (moves, output)


@pytest.mark.parametrize(("steps", "share"), [(16, 0.31), (18, 0.71)])
def test_dropping_dependent_equations_would_lose_more_states_than_the_papers_twentieth(steps, share):
    states = [Random(seed).getrandbits(64) for seed in range(500)]
    spaces = (a5.solutions(a5.moves_of(state, steps), a5.output_of(state, steps)) for state in states)
    lost = sum(len(space) - 1 > 64 - 3 * steps for space in spaces) / len(states)
    print(f"{lost:.0%} at {steps} steps")
    assert lost == pytest.approx(share, abs=0.01)


def test_cpu_and_core_find_drawn_states():
    with simulated_image(ELIMINATE.build) as image:
        for seed in range(3):
            search = division.search_slice(image, 60, Random(seed))
            assert Random(seed).getrandbits(64) in search.found
            assert search.states > 100 * len(search.found)


def test_core_finds_a_state_at_every_place_of_a_space_and_needs_every_bit():
    draw, jobs, expected = Random(2), [], []
    for dimensions in 0, 1, 5:
        space = [draw.getrandbits(64) for _ in range(1 + dimensions)]
        for index in range(1 << dimensions):
            output = a5.output_of(a5.member(space, index), TESTED_BITS)
            jobs += [sweeping(space, output), sweeping(space, output ^ 1 << index)]
            expected += [[index, 1 << dimensions], [1 << dimensions]]
    assert [trace.results for trace in traces_of(SWEEP.design(54), jobs)] == expected


def test_core_reports_every_lane_when_all_match():
    state = Random(3).getrandbits(64)
    (trace,) = traces_of(SWEEP.design(54), [sweeping([state, *[0] * 8], a5.output_of(state, TESTED_BITS))])
    assert trace.results == list(range(257))
    assert trace.given[LANES] - trace.given[0] == TESTED_BITS + 1


def test_papers_own_rates_give_its_days_and_its_split():
    results = [
        TrialResult(Trial(study, bits), *published_cycles(study.name, bits).values(), area=Area(1000, 0, 0, 0))
        for study in (ELIMINATE, SWEEP)
        for bits in (48, 51, 54, 57, 60)
    ]
    on_alpha, on_chips = division.splits(results, 500_000_000), division.splits(results, 50_000_000)
    assert [split.cpu_days for split in on_alpha] == pytest.approx([0.09, 0.39, 1.7, 7.1, 30], rel=0.01)
    assert [split.one_core_days / 8 for split in on_chips] == pytest.approx([22, 11, 5, 2.5, 1.3], rel=0.01)
    theirs = [replace(chips, cpu_days=alpha.cpu_days) for alpha, chips in zip(on_alpha, on_chips, strict=True)]
    assert division.best(theirs, 8).steps == 18
    assert division.best(theirs, 1).steps == 19


def test_command_searches_a_slice_and_calculates_the_days_from_its_cycles(tmp_path):
    text = Shell(tmp_path, "sim").run("bench table-pornin --bits 60").decode()
    assert "found the drawn one" in text
    guesses, sweep = (
        int(re.search(rf"(?m)^pornin-{share}-60 +([\d,]+) ", text)[1].replace(",", ""))
        for share in ("eliminate", "sweep")
    )
    cpu, core = map(float, re.search(r"(?m)^ +20 +([\d.]+) \(30\) +([\d.]+) ", text).groups())
    cycles_a_day = 90e6 * 86_400
    assert (cpu, core) == pytest.approx((guesses * 4**17 / cycles_a_day, sweep * 4**20 / cycles_a_day), rel=0.01)
