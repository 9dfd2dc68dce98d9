"""Holds each row near the cycles of docs/performance.json. After a change that is meant to move them: make figures."""

import pytest

from monpro.soc.config import REFERENCE, WIDE
from monpro.studies.bench.links import LINK_ROWS, SIGNATURES, LinkCount, WiredDevice, p256_signatures, triple_des
from monpro.studies.bench.measure import SimulatedDevice, simulated_software
from monpro.studies.bench.rows import ROWS, WIDE_ROWS
from monpro.toolchain.ports import chosen_port
from scripts.write_performance_page import recorded
from tests.zephyr.margin import with_margin

FIGURES = recorded()
IS_ZEPHYR = chosen_port(REFERENCE) == "zephyr"
QUICKEST_CYCLES = 100_000


def assert_near(cycles, figure):
    """Within 2%, or for a whole request 1,000 cycles, as its code's place in the cache is worth that much.

    The figures are bare metal's. Zephyr has its own margin over them.
    """
    slack = max(0.02 * figure, 1000 if figure > 10_000 else 0)
    assert cycles <= (with_margin(figure) if IS_ZEPHYR else figure + slack), "slower than recorded"
    assert cycles >= figure - 2 * slack, "faster than recorded: run `make figures`"


def case(item, cycles):
    return pytest.param(item, id=item.name, marks=[pytest.mark.full] * (cycles > QUICKEST_CYCLES))


@pytest.fixture(scope="module")
def reference():
    """Not the shared device, whose link and other keys are not part of the figures."""
    with SimulatedDevice(REFERENCE) as device:
        yield device


@pytest.fixture(scope="module")
def software():
    with simulated_software() as started:
        yield started


@pytest.mark.full
@pytest.mark.parametrize("row", [row for row in ROWS if row.varies], ids=lambda row: row.name)
def test_mean_is_near_its_figure(reference, row):
    """Within four standard deviations of the two means' difference. test_post_quantum_speed.py holds the attempts."""
    assert row.workload(reference).cycles == pytest.approx(FIGURES["engines"][row.name]["cycles"], rel=0.3)


@pytest.mark.parametrize("row", [row for row in ROWS if not row.varies], ids=lambda row: row.name)
def test_row_is_near_its_figure(reference, row):
    assert_near(row.workload(reference).cycles, FIGURES["engines"][row.name]["cycles"])


@pytest.mark.full
def test_wide_configuration_is_near_its_figures():
    with SimulatedDevice(WIDE) as device:
        for row in WIDE_ROWS:
            assert_near(row.workload(device).cycles, FIGURES["wide"][row.name])


@pytest.mark.parametrize("row", [case(row, FIGURES["software"].get(row.name, 0)) for row in ROWS if not row.is_slow])
def test_software_is_near_its_figure(software, row):
    assert_near(software.cycles(row), FIGURES["software"][row.name])


@pytest.mark.parametrize(("link", "signatures"), [("udp", 32), ("uart", SIGNATURES)])
def test_link_adds_little_to_a_signature(link, signatures):
    """The wait for a UART's first batch is shared by all, so only the recorded number compares with its figure."""
    with WiredDevice(REFERENCE, link) as device:
        count = p256_signatures(device, signatures)
    recorded_split = LinkCount(**FIGURES["links"][f"p256-sign-{link}"]).split
    assert count.split["link"] <= 1.2 * recorded_split["link"]
    assert count.split["wire"] < count.serving / 10


def test_bulk_data_with_the_link_is_near_its_figure():
    with WiredDevice(REFERENCE, "udp") as device:
        assert_near(triple_des(device, 128 << 10).cycles, LinkCount(**FIGURES["links"]["3des-cbc-udp"]).cycles)


@pytest.mark.full
@pytest.mark.parametrize("row", [row for row in LINK_ROWS if "sign" in row.name], ids=lambda row: row.name)
def test_signing_with_the_link_is_within_a_tenth_of_signing_without(row):
    with WiredDevice(REFERENCE, row.link) as device:
        count = row.workload(device)
    assert_near(count.cycles, LinkCount(**FIGURES["links"][row.name]).cycles)
    assert count.cycles <= 1.1 * count.serving
