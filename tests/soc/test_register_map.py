import json
import re
from pathlib import Path

import pytest
from litex.build.generic_platform import GenericPlatform
from litex.soc.integration.export import get_csr_json
from litex.soc.integration.soc_core import SoCCore

from monpro.sim.top import SimulatedSoC
from monpro.soc.config import REFERENCE
from monpro.soc.cores import CORES, build_core
from monpro.soc.header import registers_header
from monpro.toolchain.manual import registers_page


@pytest.fixture(scope="module")
def reference():
    return SimulatedSoC(REFERENCE)


@pytest.fixture
def stock():
    platform = GenericPlatform("none", io=[], name="stock")
    return SoCCore(platform, 50e6, integrated_rom_size=0x1000, uart_name="stub", timer_uptime=True)


def test_manual_is_current(reference):
    page = Path(__file__).parents[2] / "docs" / "registers.md"
    assert page.read_text() == registers_page(reference), "run `make docs`"


@pytest.mark.parametrize("kind", ["reference", "stock"])
def test_header_agrees_with_litex_own_export(request, kind):
    soc = request.getfixturevalue(kind)
    values = {name: int(value, 0) for name, value in re.findall(r"#define (\w+) (\w+?)U?\n", registers_header(soc))}
    exported = json.loads(get_csr_json(soc.csr.regions, soc.constants, soc.bus.regions))
    assert len(exported["csr_registers"]) > 10
    for name, register in exported["csr_registers"].items():
        core = name.split("_")[0].upper()
        assert values[f"{core}_REGISTERS"] + values[f"{name.upper()}_OFFSET"] == register["addr"]
    assert values["TIMER0_IRQ"] == exported["constants"]["timer0_interrupt"]


@pytest.mark.parametrize("name", CORES)
def test_no_core_offers_a_memory_to_the_csr_bus(name):
    assert build_core(name, REFERENCE).get_memories() == []


def test_interrupts_are_numbered_from_one(reference):
    assert min(reference.irq.locs.values()) == 1
