"""Every row of the table of methods against Python's integers, compiled for this computer."""

from dataclasses import replace
from random import Random

import pytest

from monpro import DeviceError
from monpro.soc.config import REFERENCE
from monpro.studies.methods import integers
from monpro.studies.methods.builds import native_image
from monpro.studies.methods.table import METHODS, Build
from monpro.studies.published import paper_tables
from monpro.toolchain.cache import package_folder
from monpro.toolchain.firmware.build import product_sources
from tests.firmware.native import Awkward

BY_NAME = {method.name: method for method in METHODS}
# The other builds compile these same functions for the SoC, where test_on_the_soc.py runs them.
# MiniPASS needs the SoC too; see test_minipass.py.
NATIVE = [method for method in METHODS if method.build not in (Build.HALVES, Build.INSTRUCTIONS, Build.MINIPASS)]


@pytest.fixture(scope="module")
def native():
    """`run` raises on a wrong result, and undefined behaviour ends the program."""
    with native_image("-O1", "-fsanitize=undefined", "-fsanitize-undefined-trap-on-error") as image:
        yield image


def name_of(method):
    return method.name


def count(native, name, bits, kind):
    method = BY_NAME[name]
    return native.run(method, method.problem.pose(bits, Random(bits))).counts[kind]


def check(native, method, sizes, cases):
    draw = Awkward(1)
    for bits in sizes:
        for _ in range(cases):
            native.run(method, method.problem.pose(bits, draw))


@pytest.mark.parametrize("method", NATIVE, ids=name_of)
def test_method_agrees_with_python(native, method):
    is_long = method.problem.samples == 1
    sizes = method.problem.tested_sizes
    check(native, method, sizes[:1] if is_long else sizes, 3 if is_long else 20)


@pytest.mark.full
@pytest.mark.parametrize("method", NATIVE, ids=name_of)
def test_method_agrees_with_python_at_every_size_of_its_tables(native, method):
    problem = method.problem
    published = [bits for table in paper_tables().values() for bits in table.studies.get(method.name, ())]
    sizes = {*problem.tested_sizes, *problem.timed_sizes, *published, problem.sizes[0], problem.sizes[-1]}
    check(native, method, sorted(sizes), 3 if problem.samples == 1 else 60)


def test_a_wrong_result_is_refused(native):
    case = integers.PRODUCT.pose(256, Random(1))
    with pytest.raises(DeviceError, match="acar-cios gave a wrong result at 256 bits"):
        native.run(BY_NAME["acar-cios"], replace(case, expected=[case.expected[0] ^ 1]))


def test_walters_residues_notice_a_reduction_that_goes_wrong(native):
    case = integers.PRODUCT.pose(256, Random(1))
    refused = replace(case, inverse=case.inverse ^ 4, expected=[0])
    native.run(BY_NAME["walter-checked"], refused)
    with pytest.raises(DeviceError, match="wrong result"):
        native.run(BY_NAME["acar-cios"], refused)


@pytest.mark.parametrize("method", [method for method in NATIVE if method.problem is integers.PRODUCT], ids=name_of)
def test_product_takes_the_word_multiplications_of_acars_table(native, method):
    for s in 1, 2, 8, 17, 32, 128:
        assert count(native, method.name, 32 * s, "word products") == 2 * s * s + s


@pytest.mark.parametrize("name", ["acar-square", "acar-doubling-square", "backend-square"])
def test_square_takes_each_product_of_two_words_once(native, name):
    for s in 16, 17, 32, 128:
        assert count(native, name, 32 * s, "word products") == s * (s + 1) // 2 + s * s + s


@pytest.mark.parametrize(
    "name", ["koc-acar-word-multiply-table8", "koc-acar-word-square", "yanik-incomplete-double-montgomery-p16"]
)
def test_method_takes_its_papers_word_multiplications(native, name):
    assert count(native, name, 256, "word products") == BY_NAME[name].counts(256)["word products"]


def test_hasans_regular_method_adds_as_often_for_every_scalar(native):
    method, draw = BY_NAME["hasan-regular"], Awkward(2)
    assert len({native.run(method, method.problem.pose(163, draw)).counts["point sums"] for _ in range(6)}) == 1


@pytest.mark.parametrize("name", ["regular", "masking", "rotation", "insertion", "all-three"])
def test_hasans_randomisations_reach_one_result_through_other_points(native, name):
    method = BY_NAME[f"hasan-{name}"]
    case = method.problem.pose(163, Random(1))
    seeded = [replace(case, constants=case.constants[:-4] + seed) for seed in (b"abcd", b"nopq", b"1234")]
    ways = {native.run(method, each).counts["checksum"] for each in seeded}
    assert len(ways) == (1 if name == "regular" else len(seeded))


def test_the_product_has_neither_the_methods_nor_a_software_path_beside_its_engines():
    sources = product_sources(REFERENCE)
    assert "modular.c" in [source.name for source in sources]
    assert not [source for source in sources if "software" in source.relative_to(source.parents[3]).parts]
    assert not [source for source in sources if source.is_relative_to(package_folder("studies"))]
