import pytest

from monpro import InputError
from monpro.studies.bench import trial_report
from monpro.studies.bench.names import STUDIES, all_names, find_trial, select
from monpro.studies.bench.results import TrialResult
from monpro.studies.bench.rows import ROWS
from monpro.studies.published import paper_tables, published_cycles, published_speedup


def trials(*patterns, **options):
    return [trial.name for trial in select(patterns, **options)[1]]


def test_every_name_is_distinct_and_selects_something():
    assert len(set(all_names())) == len(all_names())
    assert all(any(select([name])) for name in all_names())


@pytest.mark.parametrize("table", paper_tables().values(), ids=lambda table: table.name)
def test_table_selects_all_that_it_names(table):
    rows, chosen = select([table.name])
    assert [row.name for row in rows] == list(table.rows)
    assert {(trial.study.name, trial.bits) for trial in chosen} == {
        (name, bits) for name, sizes in table.studies.items() for bits in sizes
    }
    assert all(trial.bits in trial.study.problem.sizes for trial in chosen)


def test_baseline_comes_before_its_study():
    order = list(STUDIES)
    assert all(order.index(study.baseline) < order.index(name) for name, study in STUDIES.items() if study.baseline)


def test_published_times_become_cycles():
    assert published_cycles("acar-cios", 1024) == {"Pentium at 60 MHz, assembly": 47_940}
    assert published_cycles("acar-cios-halves", 1024) == {"Pentium at 60 MHz, C": 342_360}
    assert published_cycles("acar-cios", 768) == {}
    assert published_speedup("yanik-incomplete-add", "yanik-complete-add", 176) == pytest.approx(1.90 / 1.11, abs=0.01)


def test_figures_that_a_paper_does_not_print_are_marked():
    mars = TrialResult(find_trial("dandalis-mars-128"), 32, {"key cycles": 361})
    assert trial_report.counts(mars) == "key cycles 361 (50, derived)"
    assert trial_report.as_json(mars)["derived"] == ["key cycles"]
    assert trial_report.area_published(find_trial("savas-prime-160")).endswith(", derived")
    assert trial_report.area_published(mars.trial) == "6,896 slices"


def test_sizes():
    assert trials("acar-cios") == ["acar-cios-256", "acar-cios-1024"]
    assert trials("ACAR-CIOS-768") == trials("acar-cios", sizes=[768, 768]) == ["acar-cios-768"]
    assert trials("acar-?ios-1024") == ["acar-cios-1024", "acar-fios-1024"]
    assert trials("table-furukawa", sizes=[64]) == ["acar-fios-64", "furukawa-two-chains-64", "backend-multiply-64"]
    assert select([]) == (list(ROWS), [])


@pytest.mark.parametrize(
    ("patterns", "sizes", "message"),
    [
        (["acar-cios"], [4097], "acar-cios takes 2 to 4096 bits, not 4097"),
        (["acar-cios"], [-1], "acar-cios takes 2 to 4096 bits, not -1"),
        (["hankerson-tnaf-200"], [], "hankerson-tnaf takes 163, 233, 283 bits, not 200"),
        (["grossschaedl-barrett"], [100], "takes 32 to 4096 bits, in steps of 16, not 100"),
        (["acar-cios-256"], [512], "already has a size"),
        (["p256-sign"], [256], "--bits needs a method or a core"),
        (["table-accar"], [], "try table-acar"),
    ],
)
def test_bad_choice_is_explained(patterns, sizes, message):
    with pytest.raises(InputError, match=message):
        select(patterns, sizes=sizes)
