"""The generated boards, against the SoC that they describe."""

import struct

import pytest
from devicetree import edtlib

from monpro.sim.build import build_gateware
from monpro.soc.bare import bare_soc
from monpro.soc.boards.table import BOARDS
from monpro.soc.config import REFERENCE
from monpro.soc.header import firmware_inputs
from monpro.soc.register_map import read_cores
from monpro.toolchain.zephyr.board import write_board
from monpro.toolchain.zephyr.cores import KINDS
from monpro.toolchain.zephyr.csr_map import CsrMap
from monpro.toolchain.zephyr.devicetree import board_devicetree
from tests.drivers import interrupt_driven
from tests.toolchain.zephyr.trees import compile_and_bind, ranges

LABELS = {"uart": "uart0", "timer0": "timer0", "system": "system"} | {name: kind.label for name, kind in KINDS.items()}
# What Zephyr's uart_litex.c and litex_timer.c ask the devicetree for.
UART_REGISTERS = {"rxtx", "txfull", "rxempty", "ev_status", "ev_pending", "ev_enable", "txempty", "rxfull"}
TIMER_REGISTERS = {"load", "reload", "en", "ev_pending", "ev_enable", "uptime_latch", "uptime_cycles"}
QUICK = ["ulx3s"]


@pytest.fixture(scope="module")
def board(tmp_path_factory):
    files = {name: (build_gateware(REFERENCE) / name).read_text() for name in ("csr.json", "registers.h")}
    return write_board(REFERENCE, files, tmp_path_factory.mktemp("root"))


@pytest.fixture(scope="module")
def tree(board, tmp_path_factory):
    return compile_and_bind((board / "monpro_sim.dts").read_text(), tmp_path_factory.mktemp("tree"))


@pytest.fixture(scope="module")
def driven():
    with interrupt_driven.started() as started:
        yield started


@pytest.mark.parametrize(
    "config",
    [
        REFERENCE,
        *(pytest.param(row.config, marks=[] if row.name in QUICK else pytest.mark.full) for row in BOARDS.values()),
    ],
    ids=lambda config: config.board,
)
def test_devicetree_agrees_with_the_register_map(config, tmp_path):
    soc = bare_soc(config)
    tree = compile_and_bind(board_devicetree(CsrMap(firmware_inputs(soc)["csr.json"]), config.board), tmp_path)
    cores = {core.name: core for core in read_cores(soc)}
    assert ranges(tree.label2node["entropy_source"])["hash"] == cores.pop("sha").memory
    for name in ("flash", "sealer", "inverter"):  # Only the service drives these.
        cores.pop(name, None)
    assert set(tree.label2node) == {"rom", "ram", "intc0", *map(LABELS.get, cores)}

    for name, core in cores.items():
        node = tree.label2node[LABELS[name]]
        places = {
            each.name: range(core.origin + each.offset, core.origin + each.offset + 4 * -(-each.width // 32))
            for each in core.registers
        }
        if node.compats[0].startswith("litex,"):
            assert ranges(node) == places
        else:
            assert node.matching_compat == f"monpro,{name}"
            assert ranges(node)["registers"] == range(core.origin, max(place.stop for place in places.values()))
            assert ranges(node).get("memory") == core.memory
        assert [each.data["irq"] for each in node.interrupts] == ([] if core.irq is None else [core.irq])

    for role, name in ("zephyr,flash", "rom"), ("zephyr,sram", "ram"):
        region = soc.bus.regions[name]
        assert ranges(tree.chosen_node(role)) == {None: range(region.origin, region.origin + region.size)}
    assert tree.chosen_node("zephyr,flash").regs[0].addr == soc.cpu.reset_address
    assert f"clock-frequency = < {config.clock_hz:#x} >" in tree.dts_source


def test_bindings_refuse_an_engine_without_its_interrupt(board, tmp_path):
    source = (board / "monpro_sim.dts").read_text() + "&prime_engine { /delete-property/ interrupts; };"
    with pytest.raises(edtlib.EDTError, match="'interrupts' is marked as required"):
        compile_and_bind(source, tmp_path)


def test_driver_of_the_3des_engine_is_told_of_the_cpus_cache(tree):
    assert tree.label2node["des_engine"].props["bypasses-vexriscv-cache"].val


def test_cpu_has_what_the_kernel_uses(driven):
    assert driven.call("k") == 1


def test_uart_works_as_zephyrs_polled_driver_uses_it(tree, driven):
    uart = {name: place.start for name, place in ranges(tree.label2node["uart0"]).items()}
    assert set(uart) >= UART_REGISTERS
    assert driven.call("B", uart["txfull"]) == 0
    driven.send("b", uart["rxtx"], 0xA7)
    assert driven.receive(5) == b"\xa7" + struct.pack("<I", 0)
    for byte in 0x5A, 0xC3:
        assert driven.call("u", uart["rxempty"], uart["rxtx"], uart["ev_pending"], data=bytes([byte])) == byte
    assert driven.call("B", uart["rxempty"]) == 1


def test_timer_works_as_zephyrs_driver_uses_it(tree, driven):
    timer = {name: place.start for name, place in ranges(tree.label2node["timer0"]).items()}
    assert set(timer) >= TIMER_REGISTERS
    period, ticks = 5000, 10
    driven.call("b", timer["en"], 0)
    driven.call("l", timer["reload"], period)
    driven.call("l", timer["load"], period)
    driven.call("b", timer["ev_pending"], driven.call("B", timer["ev_pending"]))
    driven.call("b", timer["ev_enable"], 1)
    assert driven.call("t", timer["ev_pending"], timer["en"], ticks) == pytest.approx(period * ticks, abs=period / 10)
    assert driven.interrupts("TIMER0") == ticks + 1

    high, low = (driven.call("L", timer["uptime_cycles"] + offset) for offset in (0, 4))
    assert high == 0
    assert low > period * ticks
