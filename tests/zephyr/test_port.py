"""What the system tests cannot tell about the Zephyr port by running under it."""

import subprocess
import sys
from dataclasses import replace

import pytest

import monpro
from monpro.sim.build import build
from monpro.sim.simulator import Simulator
from monpro.soc.bare import bare_soc
from monpro.soc.boards.table import BOARDS
from monpro.soc.config import Config
from monpro.soc.header import firmware_inputs
from monpro.studies.bench.measure import SimulatedDevice
from monpro.studies.bench.rows import ROWS
from monpro.toolchain.firmware.build import written_inputs
from monpro.toolchain.ports import build_firmware
from tests import openssl
from tests.sim.probe import Probe

ZEPHYR, BARE_METAL = Config(firmware="zephyr"), Config(firmware="baremetal")
TICK_CYCLES = ZEPHYR.clock_hz // 1000
# The simulator rests as soon as the service is idle, before the kernel has the CPU. Each look runs 64 more cycles.
HANDOVER_LOOKS = 200


@pytest.fixture(scope="module")
def both_ports():
    with SimulatedDevice(BARE_METAL) as bare_metal, SimulatedDevice(ZEPHYR) as zephyr:
        assert [device.info()["port"] for device in (bare_metal, zephyr)] == ["baremetal", "zephyr"]
        yield bare_metal, zephyr


def test_service_is_the_same_bytes_under_both_ports():
    bare_metal, zephyr = (build(config).firmware for config in (BARE_METAL, ZEPHYR))
    symbols = bare_metal.symbols()
    size = symbols["system_hooks"].start - symbols["rom_start"].start
    assert symbols["tables_end"].start <= symbols["system_hooks"].start
    assert zephyr.contents()[:size] == bare_metal.contents()[:size]


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row.name)
def test_row_is_as_fast_as_on_bare_metal(both_ports, row):
    bare_metal, zephyr = (row.workload(device).cycles for device in both_ports)
    assert zephyr == pytest.approx(bare_metal, rel=0.01)


@pytest.mark.parametrize("link", [0, 1], ids=["uart", "udp"])
@pytest.mark.parametrize("algorithm", ["rsa-4096", "P-256", "B-163"])
def test_openssl_accepts_signatures_over_both_links(link_key_file, link, algorithm):
    private = openssl.private_key(algorithm)
    with (
        Simulator(ZEPHYR, uart_port=0, udp_port=0, link_key=bytes.fromhex(link_key_file.read_text())) as simulator,
        monpro.open(simulator.urls[link], link_key_file) as device,
    ):
        openssl.assert_verifies(private, device.load_key(private).sign(b"a message"), b"a message")


def is_small(word):
    """Of at most 24 bits: maybe negative, or shifted up, as GCC's division leaves a count of cycles."""
    return any(number // (number & -number or 1) < 1 << 24 for number in (word, (1 << 32) - word))


def test_kernel_keeps_time_through_a_request_and_learns_nothing_of_it():
    """Its memory, saved registers included, is the same whatever the key: but for addresses and small times."""

    def kernel_words(index):
        with Simulator(ZEPHYR, uart_port=0, seed=index) as simulator, monpro.open(simulator.urls[0]) as device:
            probe = Probe(simulator)
            device.load_key(openssl.private_key("rsa-1024", index)).sign(b"a message")
            for _ in range(HANDOVER_LOOKS):
                probe.settle()
            ram, base = probe.words("ram"), probe.symbols["ram_start"].start
            assert ram[(probe.symbols["curr_tick"].start - base) // 4] >= device.last_cycles // TICK_CYCLES > 0
            return set(ram[(probe.symbols["data_limit"].start - base) // 4 :]), probe.symbols

    (first, symbols), (second, _) = kernel_words(0), kernel_words(1)
    addresses = [
        range(symbols[name].start, symbols[name].start + ZEPHYR.rom_size) for name in ("rom_start", "ram_start")
    ]
    soc = bare_soc(ZEPHYR)
    pages = (soc.mem_map["csr"] + position * soc.csr.paging for position in soc.csr.locs.values())
    addresses += [range(page, page + soc.csr.paging, 4) for page in pages]
    assert {
        word for word in first ^ second if not is_small(word) and not any(word in span for span in addresses)
    } == set()


@pytest.mark.parametrize(
    "config",
    [
        *(pytest.param(board.config, id=name) for name, board in BOARDS.items() if board.config.holds_zephyr),
        pytest.param(replace(BOARDS["ulx3s"].config, engines=frozenset()), id="ulx3s without engines"),
    ],
)
def test_image_fits_the_boards_memories(config):
    with written_inputs(firmware_inputs(bare_soc(config))) as soc_folder:
        firmware = build_firmware(replace(config, firmware="zephyr"), soc_folder)
    print(config.board, firmware.size_report())
    symbols = firmware.symbols()
    assert symbols["_image_ram_end"].start - symbols["ram_start"].start <= config.ram_size
    assert len(firmware.contents()) <= config.rom_size


def test_bench_shows_both_ports_side_by_side():
    command = [sys.executable, "-m", "monpro", "bench", "--device", "sim", "--ports", "p256-sign"]
    name, bare_metal, zephyr, _ = subprocess.check_output(command, text=True).splitlines()[-1].split()
    assert name == "p256-sign"
    assert int(zephyr.replace(",", "")) == pytest.approx(int(bare_metal.replace(",", "")), rel=0.01)
