"""Which devices the Zephyr drivers take, with a stand-in for the kernel and no core behind them."""

import ctypes
import errno
import re
from pathlib import Path

import pytest

from monpro.sim.build import build_gateware
from monpro.soc.config import REFERENCE
from tests.firmware.native import DRIVERS, compile_natively

STAND_IN = Path(__file__).parent / "zephyr" / "stand_in"
CORES = ["prime", "binary", "des", "packets"]
FOREIGN = ["uart", "without_data", None]
FUNCTIONS = [
    (core, function)
    for core in CORES
    for function in re.findall(r"(?m)^\w+ (monpro_\w+)\(", (DRIVERS / core / f"include/monpro/{core}.h").read_text())
]
# The layer below the devices, which here does nothing and gives OPERATION_DONE.
BELOW = re.compile(r"\b((?:operate|packets)_\w+|binary_scrub|des_acknowledge)\(")


@pytest.fixture(scope="module")
def drivers(tmp_path_factory):
    folder = tmp_path_factory.mktemp("devices")
    sources = [DRIVERS / core / "zephyr_device.c" for core in ("core", *CORES)]
    below = {name for source in sources for name in BELOW.findall(source.read_text())}
    (folder / "below.c").write_text("".join(f"int {name}(void) {{ return 0; }}\n" for name in below))
    includes = [f"-I{path}" for path in (STAND_IN, build_gateware(REFERENCE), *DRIVERS.glob("*/include"))]
    sources += [STAND_IN / "kernel.c", folder / "below.c"]
    return ctypes.CDLL(compile_natively(folder / "devices.so", sources, "-shared", "-fPIC", *includes))


def device(drivers, name):
    symbol = f"device_monpro_{name}" if name in CORES else f"device_{name}"
    return name and ctypes.c_void_p(ctypes.addressof(ctypes.c_char.in_dll(drivers, symbol)))


def counter(drivers, name):
    return ctypes.c_int.in_dll(drivers, name).value


def call(drivers, function, name):
    """No other argument is looked at."""
    return getattr(drivers, function)(device(drivers, name), *[None] * 5)


@pytest.mark.parametrize(("core", "function"), FUNCTIONS)
def test_function_takes_only_its_own_core(drivers, core, function):
    others, taken = [name for name in CORES + FOREIGN if name != core], counter(drivers, "locks_taken")
    assert [call(drivers, function, other) for other in others] == [-errno.ENODEV] * len(others)
    assert counter(drivers, "locks_taken") == taken


@pytest.mark.parametrize(
    ("function", "core", "result"),
    [
        ("monpro_prime_erase", "prime", 0),
        ("monpro_binary_prepare", "binary", 0),
        ("monpro_des_run", "des", 0),
        ("monpro_packets_send", "packets", -errno.EINVAL),
    ],
)
def test_own_core_is_taken_once_it_is_ready(drivers, function, core, result):
    unready = ctypes.c_void_p.in_dll(drivers, "unready_device")
    unready.value = device(drivers, core).value
    assert call(drivers, function, core) == -errno.ENODEV
    unready.value = None
    assert (call(drivers, function, core), counter(drivers, "locks_held")) == (result, 0)


@pytest.mark.parametrize("name", CORES + FOREIGN)
def test_only_a_core_can_be_claimed(drivers, name):
    result, held = (0, 1) if name in CORES else (-errno.ENODEV, 0)
    assert (call(drivers, "monpro_claim", name), counter(drivers, "locks_held")) == (result, held)
    assert (call(drivers, "monpro_release", name), counter(drivers, "locks_held")) == (result, 0)
