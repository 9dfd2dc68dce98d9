"""What the system tests cannot tell about the Zephyr port by running under it."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from statistics import mean

import pytest

import monpro
from monpro.sim.build import build
from monpro.sim.simulator import TICKS_PER_SECOND, Simulator
from monpro.soc.bare import bare_soc
from monpro.soc.boards.table import BOARDS
from monpro.soc.config import Config
from monpro.soc.header import firmware_inputs
from monpro.spec.algorithms import ml_dsa, ml_kem
from monpro.studies.bench import post_quantum
from monpro.studies.bench.measure import SimulatedDevice
from monpro.studies.bench.rows import ROWS
from monpro.toolchain.firmware.build import written_inputs
from monpro.toolchain.ports import build_firmware
from monpro.toolchain.zephyr.csr_map import CsrMap
from tests import openssl
from tests.sim.probe import Probe
from tests.system.test_post_quantum_speed import ml_dsa_cycles, ml_kem_cycles
from tests.zephyr.margin import with_margin

ZEPHYR, BARE_METAL = Config(firmware="zephyr"), Config(firmware="baremetal")
TICK_CYCLES = ZEPHYR.clock_hz // TICKS_PER_SECOND
HANDLED_WITHIN = 3000
"""Cycles from a tick until the kernel has counted it. The 2 ms that a lock may last are 180,000."""
KERNEL_MEMORY = ("z_main_stack", "z_interrupt_stacks", "z_idle_stacks", "z_main_thread", "z_idle_threads", "_kernel")
WITH_EQUAL_ATTEMPTS = {
    f"ml-dsa-{name}-sign": partial(post_quantum.sign_alike, name) for name in post_quantum.SIGNATURES
}
"""These rows' own means vary by more than the margin."""


@pytest.fixture(scope="module")
def both_ports():
    """Ticks come when they will, as on a board."""
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("MONPRO_ALIGN_TICKS")
        with SimulatedDevice(BARE_METAL) as bare_metal, SimulatedDevice(ZEPHYR) as zephyr:
            patch.undo()
            assert [device.info()["port"] for device in (bare_metal, zephyr)] == ["baremetal", "zephyr"]
            yield bare_metal, zephyr


def test_zephyr_links_the_service_and_keeps_its_timer():
    symbols = build(ZEPHYR).firmware.symbols()
    assert {"z_impl_k_mutex_lock", "litex_timer_irq_handler", "monpro_service_run", "core_device_take"} <= set(symbols)
    assert "monpro_sign" not in symbols, "what no thread calls is left out"


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row.name)
def test_row_is_within_the_margin_of_bare_metal(both_ports, row):
    """A short request meets a tick only now and then, so one that is over the margin is judged by its mean."""
    workload = WITH_EQUAL_ATTEMPTS.get(row.name, row.workload)
    bare_metal, zephyr = (workload(device).cycles for device in both_ports)
    if zephyr > with_margin(bare_metal):
        zephyr = mean([zephyr, *(workload(both_ports[1]).cycles for _ in range(7))])
    print(f"{row.name}: {zephyr - bare_metal:+,.1f} cycles, {zephyr / bare_metal - 1:+.2%}")
    assert zephyr <= with_margin(bare_metal)


@pytest.mark.parametrize(
    ("cycles_of", "name"),
    [(ml_dsa_cycles, name) for name in ml_dsa.PUBLIC_BYTES] + [(ml_kem_cycles, name) for name in ml_kem.PUBLIC_BYTES],
)
def test_post_quantum_set_is_within_the_margin_of_bare_metal(both_ports, cycles_of, name):
    runs = [cycles_of(both_ports[1], name) for _ in range(4)]
    for bare_metal, *zephyr in zip(cycles_of(both_ports[0], name), *runs, strict=True):
        assert mean(zephyr) <= with_margin(bare_metal)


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


def words_of(probe, ram, place):
    first = (place.start - probe.symbols["ram_start"].start) // 4
    return ram[first : first + len(place) // 4]


def looks(probe, call, cycles):
    """The RAM at each of those cycles of the request that `call` makes."""
    probe.ask("pause_at", cycles[0])
    with ThreadPoolExecutor(1) as pool:
        done = pool.submit(call)
        for following in [*cycles[1:], None]:
            while not (where := probe.ask("paused")):
                assert not done.done()
            ram = probe.words("ram")
            if following:
                probe.ask("pause_at", following)
            probe.ask("resume")
            assert where == b"within"
            yield ram
        done.result()


@pytest.mark.parametrize("algorithm", ["rsa-2048", "P-256", "B-163", "ed25519"])
def test_kernel_takes_its_ticks_during_a_signature_and_learns_nothing_of_it(algorithm):
    """All that it has saved is addresses and small numbers, while the service's own stack is full of others."""
    with Simulator(ZEPHYR, uart_port=0, seed=1) as simulator, monpro.open(simulator.urls[0]) as device:
        probe, key = Probe(simulator), device.load_key(openssl.private_key(algorithm))
        symbols = probe.symbols
        key.sign(b"a message")
        key.sign(b"a message")
        ticks = range(500, device.last_cycles, max(device.last_cycles // 16, 2 * HANDLED_WITHIN))
        for cycle in ticks:
            probe.at(cycle).fill("probe_timer", 1)
        counts, saved, own = [], set(), set()
        for ram in looks(probe, lambda: key.sign(b"a message"), [cycle + HANDLED_WITHIN for cycle in ticks]):
            counts.append(words_of(probe, ram, symbols["curr_tick"])[0])
            saved.update(*(words_of(probe, ram, symbols[name]) for name in KERNEL_MEMORY))
            own.update(words_of(probe, ram, range(symbols["ram_start"].start, symbols["stack_top"].start)))
    assert counts == list(range(counts[0], counts[0] + len(ticks)))

    soc = CsrMap((simulator.build.gateware / "csr.json").read_text())

    def is_harmless(word):
        return is_small(word) or any(word in span for span in soc.memories.values())

    assert len(own - set(filter(is_harmless, own))) > 20
    assert {hex(word) for word in saved if not is_harmless(word)} == set()


def test_kernel_idles_and_keeps_time_during_a_long_signature(monkeypatch):
    monkeypatch.delenv("MONPRO_ALIGN_TICKS")
    with Simulator(ZEPHYR, uart_port=0, seed=1) as simulator, monpro.open(simulator.urls[0]) as device:
        probe, key = Probe(simulator), device.load_key(openssl.private_key("rsa-3072"))
        with probe.addresses() as executed:
            key.sign(b"a message")
        assert any(address in probe.symbols["arch_cpu_idle"] for address, _ in executed)
        assert len(executed) < device.last_cycles / 3, "polling throughout takes an instruction in most cycles"
        uptime = device.info()["uptime_cycles"]
        assert int.from_bytes(probe.variable("curr_tick"), "little") == pytest.approx(uptime / TICK_CYCLES, abs=1.5)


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
    assert 0 < int(zephyr.replace(",", "")) <= with_margin(int(bare_metal.replace(",", "")))
