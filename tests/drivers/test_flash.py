"""The flash driver against each maker's habits, which the size of the simulator's chip chooses."""

import ctypes
import subprocess
from pathlib import Path

import pytest

import monpro
from tests.firmware.native import DRIVERS
from tests.store.native_device import HARNESS, NativeDevice, blank_flash
from tests.store.people import PINS

MIB = 1 << 20
MEBIBYTES = {"winbond": 4, "spansion": 16, "issi": 32, "large winbond": 64}
ADDRESS, DATA = 0x3D0100, b"eight by"
# From the data sheets.
PROGRAM, READ_STATUS, ENABLE_WRITE, CLEAR_STATUS, READ_IDENTITY, ERASE = 0x02, 0x05, 0x06, 0x30, 0x9F, 0xD8
BUSY, WRITE_ENABLED, ERASE_ERROR, PROGRAM_ERROR = 0x01, 0x02, 0x20, 0x40


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    path = tmp_path_factory.mktemp("flash") / "bench.so"
    sources = [DRIVERS / "flash" / "flash.c", HARNESS / "nor_flash.cpp", Path(__file__).with_name("flash_bench.cpp")]
    options = ["-shared", "-fPIC", f"-I{DRIVERS}", f"-I{HARNESS}"]
    subprocess.run(["cc", *options, *sources, "-lstdc++", "-o", path], check=True)
    library = ctypes.CDLL(path)
    library.flash_program.restype = library.flash_erase.restype = ctypes.c_bool
    return library


class Bench:
    def __init__(self, library, path):
        self.library, self.path = library, path
        self.commands = ctypes.c_uint.in_dll(library, "bench_commands")
        self._flash = ctypes.byref(ctypes.c_char.in_dll(library, "bench_flash"))
        with path.open("r+b") as file:
            library.bench_power_on(file.fileno())

    def set(self, protected=False, powered=True):
        self.library.bench_set(protected, powered)

    def send(self, *command):
        """Past the driver. Returns the chip's last byte."""
        self.library.spi_select(self._flash, True)
        answers = [self.library.spi_transfer(self._flash, byte << 24, 8) for byte in command]
        self.library.spi_select(self._flash, False)
        return answers[-1]

    def status(self):
        return self.send(READ_STATUS, 0)

    def probe(self):
        return self.library.flash_probe(self._flash)

    def program(self):
        return self.library.flash_program(self._flash, ADDRESS, DATA, ctypes.c_size_t(len(DATA)))

    def erase(self):
        return self.library.flash_erase(self._flash, ADDRESS)

    def read(self):
        data = ctypes.create_string_buffer(len(DATA))
        self.library.flash_read(self._flash, ADDRESS, data, ctypes.c_size_t(len(DATA)))
        return data.raw


@pytest.fixture
def bench_of(library, tmp_path):
    yield lambda maker: Bench(library, blank_flash(tmp_path / "flash", MEBIBYTES[maker]))
    (tmp_path / "flash").unlink()


@pytest.mark.parametrize("maker", MEBIBYTES)
def test_data_goes_where_it_is_meant_to(bench_of, maker):
    """The large chips start with 4-byte addresses. ISSI's has a setting where Spansion's has an error."""
    bench = bench_of(maker)
    assert bench.probe() == min(MEBIBYTES[maker], 16) * MIB
    assert not bench.status() & WRITE_ENABLED
    assert bench.program()
    assert (bench.read(), bench.path.read_bytes().find(DATA)) == (DATA, ADDRESS)
    assert bench.erase()
    assert bench.read() == b"\xff" * len(DATA)


@pytest.mark.parametrize(("write", "error"), [((PROGRAM, 0, 0, 0, 0), PROGRAM_ERROR), ((ERASE, 0, 0, 0), ERASE_ERROR)])
def test_spansions_model_stays_busy_until_its_error_is_cleared(bench_of, write, error):
    bench = bench_of("spansion")
    bench.set(protected=True)
    bench.send(ENABLE_WRITE)
    bench.send(*write)
    bench.set(protected=False)
    assert {bench.status() for _ in range(1000)} == {error | WRITE_ENABLED | BUSY}
    assert bench.send(READ_IDENTITY, 0) == 0xFF
    bench.send(CLEAR_STATUS)
    assert (bench.status(), bench.send(READ_IDENTITY, 0)) == (WRITE_ENABLED, 0x01)


@pytest.mark.parametrize("write", [Bench.program, Bench.erase])
def test_spansions_failure_is_told_at_once_and_does_not_last(bench_of, write):
    bench = bench_of("spansion")
    bench.set(protected=True)
    bench.commands.value = 0
    assert not write(bench)
    assert bench.commands.value < 10
    bench.set(protected=False)
    assert bench.status() == 0
    assert bench.program()
    assert bench.read() == DATA


def test_chip_is_found_with_an_error_from_before_the_reset(bench_of):
    bench = bench_of("spansion")
    bench.set(protected=True)
    bench.send(ENABLE_WRITE)
    bench.send(ERASE, 0, 0, 0)
    assert bench.probe() == 16 * MIB


def test_missing_chip_has_no_size_and_takes_no_write(bench_of):
    bench = bench_of("spansion")
    bench.set(powered=False)
    assert (bench.probe(), bench.program(), bench.erase()) == (0, False, False)


def test_store_on_spansions_chip_outlasts_refused_writes(tmp_path):
    with NativeDevice(blank_flash(tmp_path / "flash", MEBIBYTES["spansion"])) as device:
        device.store.init(PINS["admin"])
        before = device.flash.read_bytes()
        device.power_cycle(protected=True)
        for _ in range(2):
            with pytest.raises(monpro.DeviceError, match="write-protected"):
                device.login("admin", PINS["admin"])
        assert device.flash.read_bytes() == before
        assert device.store.info()["state"] == "ready"
