"""Every board elaborates; with `full`, builds and passes the self-test in the simulator."""

import json
import os
import random
import re
import stat
import subprocess
import sys
from argparse import Namespace
from dataclasses import replace
from fractions import Fraction

import pytest

import monpro
from monpro import selftest
from monpro.cli.soc_options import apply_soc_options
from monpro.gateware.entropy.sources import RING_LENGTHS
from monpro.sim.simulator import Simulator
from monpro.soc.boards import wiring
from monpro.soc.boards.table import BOARDS
from monpro.soc.boards.top import BoardSoC
from monpro.soc.config import KIB, REFERENCE, NetworkAddress, widened
from monpro.spec.store import FLASH_DATA_START
from monpro.toolchain.boards.build import build_board, write_sources
from monpro.toolchain.boards.outcome import BLOCK_RAMS, DSPS, LUTS
from monpro.toolchain.firmware.image import rom_contents
from tests.toolchain.boards.test_budget import BUDGETS, block_rams

LINK_KEY = random.Random(1).randbytes(32)
SIMULATED = {
    replace(board.config, family="sim", board="sim", clock_hz=REFERENCE.clock_hz): name
    for name, board in BOARDS.items()
}
WRITE_SOURCES = """
import sys
from pathlib import Path
from monpro.soc.boards.table import BOARDS
from monpro.soc.config import NetworkAddress
from monpro.toolchain.boards.build import write_sources
write_sources(BOARDS["ecpix5"], Path(sys.argv[1]), sys.argv[1].encode() * 32, NetworkAddress(), print)
"""


def ignore(_step):
    pass


@pytest.mark.parametrize("name", sorted(set(BOARDS) - {"versa-ecp5"}))
def test_board_elaborates_with_every_pin_it_needs(name):
    board = BOARDS[name]
    soc = BoardSoC(wiring.wiring_of(board), board.config, NetworkAddress())
    soc.platform.finalize(soc.get_fragment())
    pins = {resource for _, _, _, (resource, *_) in soc.platform.constraint_manager.get_sig_constraints()}
    assert "serial" in pins
    assert ("eth" in pins) == board.config.ethernet


@pytest.mark.parametrize(
    ("revision", "pin"), [((2, 0), "L2"), ((3, 0, 8), "L2"), ((3, 1, 4), "L2"), ((3, 1, 6), "F1"), ((3, 1, 7), "F1")]
)
def test_ulx3s_revision_moves_only_the_esp32s_pin(revision, pin):
    """The pins are those of the board's own ulx3s_v20.lpf, ulx3s_v314.lpf and ulx3s_v316.lpf."""

    def pins(board):
        soc = BoardSoC(wiring.wiring_of(board), replace(board.config, engines=frozenset()), NetworkAddress())
        return {name: places for _, places, _, name in soc.platform.constraint_manager.get_sig_constraints()}

    board = BOARDS["ulx3s"]
    assert pins(replace(board, revision=revision)) == pins(board) | {("wifi_gpio0", 0, None): [pin]}


@pytest.mark.parametrize("mhz", [33, 49, 77, 80, 101])
def test_phy_gets_exactly_its_clock_whatever_the_systems(mhz):
    config = replace(BOARDS["arty"].config, engines=frozenset(), clock_hz=mhz * 1_000_000)
    pll = BoardSoC(wiring.wiring_of(BOARDS["arty"]), config, NetworkAddress()).pll.compute_config()
    vco = Fraction(100 * pll["clkfbout_mult"], pll["divclk_divide"])
    assert vco / pll["clkout1_divide"] == 25
    assert float(vco / pll["clkout0_divide"]) == pytest.approx(mhz, rel=0.01)


@pytest.fixture(scope="module")
def small_arty(tmp_path_factory):
    folder = tmp_path_factory.mktemp("arty")
    write_sources(BOARDS["arty-35t"], folder, None, NetworkAddress(), ignore)
    return folder


def test_arty_boots_without_the_flashs_quad_mode(small_arty):
    script = (small_arty / "monpro.tcl").read_text()
    assert re.findall(r"SPI_BUSWIDTH (\d)", script) == re.findall(r"spix(\d)", script) == ["1"]


def test_vivado_finds_no_deep_memory_to_round_up(small_arty):
    depths = [int(last) + 1 for last in re.findall(r"\w\[0:(\d+)\];", (small_arty / "monpro.v").read_text())]
    assert max(depths) >= 8192
    assert [depth for depth in depths if depth > 1024 and depth.bit_count() > 1] == []


def test_arty_has_its_firmware_in_macros_that_updatemem_can_find(small_arty):
    banks = re.findall(
        r'(?s)macro_rom #\(.*?ADDRESS_BITS +\(\d+.d(\d+)\).*?FILE +\("(.+?)"', (small_arty / "monpro.v").read_text()
    )
    words = [(small_arty / name).read_text().split()[1:] for _, name in sorted(banks, key=lambda bank: bank[1])]
    assert sorted(map(len, words)) == sorted(1 << int(bits) for bits, _ in banks)
    contents = b"".join(int(word, 16).to_bytes(4, "little") for bank in words for word in bank)
    image = rom_contents(small_arty / "firmware.elf")
    assert contents == (image + bytes(-len(image) % 4)).ljust(BOARDS["arty-35t"].rom_budget, b"\xff")
    script = (small_arty / "monpro.tcl").read_text()
    assert re.search("(?s)XPM_MEMORY.*macro_rom.v.*read_mem.*synth_design.*write_mem_info", script)


def test_project_stands_alone_and_holds_the_firmware_with_its_link_key(tmp_path):
    (tmp_path / "monpro.bit").write_text("stale")
    (tmp_path / "own.mem").write_text("the user's")
    write_sources(BOARDS["versa-ecp5"], tmp_path, LINK_KEY, NetworkAddress(), ignore)
    verilog = (tmp_path / "monpro.v").read_text()
    assert all((tmp_path / name).exists() for name in ["VexRiscv_IMAC.v", *re.findall(r'readmemh\("(.+?)"', verilog)])
    words = (tmp_path / "monpro_rom.init").read_text().split()
    assert LINK_KEY in b"".join(int(word, 16).to_bytes(4, "little") for word in words)
    assert f"rom[0:{len(words) - 1}]" in verilog
    assert re.search(r'FREQUENCY PORT "eth_clocks\d?_rx" 125', (tmp_path / "monpro.lpf").read_text())
    assert not (tmp_path / "monpro.bit").exists()
    assert (tmp_path / "own.mem").read_text() == "the user's"


@pytest.mark.full
def test_small_board_without_engines_gets_the_ram_that_software_needs(tmp_path):
    board = BOARDS["versa-ecp5"]
    chosen = apply_soc_options(Namespace(engines=frozenset()), board.config)
    write_sources(replace(board, config=chosen), tmp_path, LINK_KEY, NetworkAddress(), ignore)
    assert (tmp_path / "firmware.elf").exists()
    assert chosen.ram_size > board.config.ram_size


@pytest.mark.full
def test_ram_without_room_for_the_stack_is_refused(tmp_path):
    """The data alone would fit, as the stack takes more than is missing."""
    board = BOARDS["versa-ecp5"]
    cramped = replace(board.config, ram_size=48 * KIB)
    with pytest.raises(monpro.DeviceError, match="will not fit in region 'ram'"):
        write_sources(replace(board, config=cramped), tmp_path, LINK_KEY, NetworkAddress(), ignore)


@pytest.mark.full
def test_another_run_and_link_key_change_only_the_rom(tmp_path):
    """Or the routed design would not be found in the cache."""
    runs = []
    for seed in "12":
        environment = os.environ | {"PYTHONHASHSEED": seed, "TZ": f"UTC{seed}"}
        subprocess.run([sys.executable, "-c", WRITE_SOURCES, seed], cwd=tmp_path, env=environment, check=True)
        runs.append({path.name: path.read_bytes() for path in (tmp_path / seed).iterdir()})
    assert [name for name in runs[0] if runs[0][name] != runs[1][name]] == ["monpro_rom.init"]


def test_reference_boards_build_what_the_simulator_runs():
    for name in ("ecpix5", "arty"):
        assert replace(BOARDS[name].config, family="sim", board="sim", clock_hz=REFERENCE.clock_hz) == REFERENCE


@pytest.mark.full
@pytest.mark.parametrize("config", SIMULATED, ids=SIMULATED.values())
def test_configuration_passes_the_self_test(config, tmp_path):
    flash = tmp_path / "flash" if config.has_store else None
    with Simulator(config, uart_port=0, flash=flash) as simulator, monpro.open(simulator.urls[0]) as device:
        outcomes = {name: selftest.outcome(check, device) for name, check in selftest.checks()}
    has = {"3DES-CBC": "des" in config.engines, "Ed25519": config.has_ed25519}
    has |= {name: "aes" in config.engines for name in outcomes if name.startswith("AES-")}
    has |= {name: config.has_store for name in outcomes if name.startswith("HMAC-")}
    has |= {name: "lattice" in config.engines for name in outcomes if name.startswith("ML-")}
    skipped = {name: selftest.SKIPPED for name in has if not has[name]}
    skipped["clock"] = "skipped: the device is simulated"
    if not config.has_store:
        skipped["flash"] = "skipped: the device has no flash for keys"
    assert {name: outcome for name, outcome in outcomes.items() if outcome != selftest.PASSED} == skipped


@pytest.mark.full
@pytest.mark.route
@pytest.mark.parametrize("name", [*BOARDS, "ecpix5 wide", "arty wide"])
def test_board_builds(name, tmp_path, monkeypatch):
    monkeypatch.setenv("MONPRO_CACHE", str(tmp_path / "cache"))
    board = BOARDS[name.removesuffix(" wide")]
    if name not in BOARDS:
        board = replace(board, config=widened(board.config))
    outcome = build_board(board, tmp_path, LINK_KEY, NetworkAddress(), seed=None, announce=ignore)
    assert outcome.resources[DSPS].used >= board.config.lanes
    assert all(stat.S_IMODE(path.stat().st_mode) & 0o077 == 0 for path in tmp_path.glob("monpro*"))
    operand_stores = re.findall(r"mapping memory monpro\.operands\w* via (.+)", (tmp_path / "yosys.log").read_text())
    assert len(operand_stores) == len(board.config.engines & {"prime", "binary"})
    assert all("16KD" in cell or "BLOCKRAM" in cell for cell in operand_stores)
    if board.config.family == "ecp5":
        cells = json.loads((tmp_path / "monpro.json").read_text())["modules"]["monpro"]["cells"].values()
        assert sum("dont_touch" in cell["attributes"] for cell in cells) == sum(RING_LENGTHS)
        assert 100_000 < (tmp_path / "monpro.bit").stat().st_size <= FLASH_DATA_START - (board.after_bootloader or 0)
        assert outcome.clocks["sys"].reached_mhz >= board.config.clock_hz / 1e6
        assert ("eth_rx" in outcome.clocks) == board.config.ethernet
    if name == "ecpix5":
        assert outcome.resources[LUTS].used <= 0.9 * outcome.resources[LUTS].available
    if name in BUDGETS:
        assert outcome.resources[BLOCK_RAMS].used == block_rams(board)
