"""The firmware built for this machine under ASan and UBSan, with a flash file, behind the real host library."""

import ctypes.util
import functools
import os
import signal
import socket
import subprocess
from pathlib import Path

from monpro.device import Device
from monpro.link.uart import SocketUart
from monpro.soc.config import WITHOUT_ENGINES
from monpro.toolchain.cache import cached, package_folder, source_files
from monpro.toolchain.firmware.build import generate_sources, product_sources
from tests.firmware.native import DRIVERS, FIRMWARE

HERE = Path(__file__).parent
HARNESS = package_folder("sim") / "harness"
OWN_SOURCES = [HERE / "native_device.cpp", HERE / "native_ciphers.cpp", HERE / "idle_port.c", HARNESS / "nor_flash.cpp"]
OWN_SOURCES += [HERE / "inside.c"]
DEFINES = ("SOC_LARGE_LINKS 1", "FLASH_REGISTERS", "AES_REGISTERS", "DES_REGISTERS")
DEFINES += ("AES_CONTEXTS 8", "DES_CONTEXTS 8", "DES_MAX_BLOCKS 65535")
REGISTERS = "".join(f"#define {each}\n" for each in DEFINES)
# An empty string may have no address.
FLAGS = ["-O1", "-w", "-fsanitize=address,undefined", "-fno-sanitize=nonnull-attribute", "-fno-sanitize-recover=all"]
# What an algorithm that is not built would call is dropped with it.
FLAGS += ["-ffunction-sections", "-fdata-sections", "-Wl,--gc-sections", "-no-pie"]
# Logins spend their time in these, and tests/firmware/arithmetic/ checks them.
INNER_LOOPS = [FIRMWARE / "arithmetic" / "software" / "prime" / f"{name}.c" for name in ("montgomery", "modular")]


def _compile(folder):
    for name, text in (generate_sources(WITHOUT_ENGINES) | {"registers.h": REGISTERS}).items():
        (folder / name).write_text(text)
    replaced = [FIRMWARE / "ports", FIRMWARE / "hash", FIRMWARE / "random" / "random.c", DRIVERS]
    sources = [path for path in product_sources(WITHOUT_ENGINES) if not any(map(path.is_relative_to, replaced))]
    sources.append(FIRMWARE / "hash" / "pieces.c")
    sources += [DRIVERS / "flash" / "flash.c", DRIVERS / "binary" / "curve.c", FIRMWARE / "ports" / "native" / "port.c"]
    includes = [f"-I{path}" for path in (folder, FIRMWARE, DRIVERS, HARNESS)]
    subprocess.run(["cc", "-O2", "-w", *includes, "-c", *INNER_LOOPS], cwd=folder, check=True)
    sources = [*(path for path in sources if path not in INNER_LOOPS), *folder.glob("*.o")]
    libraries = ["-lstdc++", f"-l:{ctypes.util.find_library('crypto')}"]
    command = ["cc", *FLAGS, *includes, *sources, *folder.glob("*.c"), *OWN_SOURCES, *libraries]
    subprocess.run([*command, "-o", folder / "device"], check=True)


@functools.cache
def _program():
    inputs = [*OWN_SOURCES, HARNESS / "nor_flash.h", Path(__file__), *source_files("firmware", ".c", ".h")]
    inputs += [*source_files("spec", ".py", ".toml"), *source_files("toolchain.firmware", ".py")]
    return cached("native-device", [*inputs, *source_files("drivers", ".c", ".h")], _compile) / "device"


def _environment(settings, file):
    values = {name.upper(): str(int(value)) for name, value in (settings | {"flash": file.fileno()}).items()}
    return os.environ | values | {"ASAN_OPTIONS": "detect_leaks=0"}


def run_inside(flash, given, **job):
    """Runs a job of inside.h, and gives what it prints."""
    with flash.open("r+b") as file:
        options = {"env": _environment(job, file), "pass_fds": [file.fileno()], "stdout": subprocess.PIPE}
        return subprocess.run([_program()], input=given, check=True, **options).stdout.decode()


def blank_flash(path, mebibytes=4):
    path.write_bytes(b"\xff" * (mebibytes << 20))
    return path


class _Line(SocketUart):
    """Keeps all that crosses it in `recording`."""

    def __init__(self, stream):
        super().__init__(stream, 60)
        self.recording = bytearray()

    def send(self, packet):
        self.recording += packet
        super().send(packet)

    def receive(self, timeout):
        packet = super().receive(timeout)
        self.recording += packet or b""
        return packet


class NativeDevice(Device):
    """Settings are `cut_at`, the flash operation that loses the power, and `protected`, `missing` and `tampered`."""

    def __init__(self, flash, **settings):
        self.flash = flash
        self._process = None
        self.line = _Line(self._start(settings))
        self._attach("native", self.line)

    def _start(self, settings):
        near, far = socket.socketpair()
        with far, self.flash.open("r+b") as file:
            self._process = subprocess.Popen(
                [_program()], stdin=far, stdout=far, env=_environment(settings, file), pass_fds=[file.fileno()]
            )
        return near

    def power_cycle(self, **settings):
        """The host keeps what it knows, as when a board is replugged."""
        with self._client.operation():
            self._client.disconnect()
            self._stop()
            self.line._use(self._start(settings))

    def press_button(self):
        self._process.send_signal(signal.SIGUSR1)

    def skip_20_seconds(self, times=1):
        for _ in range(times):
            self._process.send_signal(signal.SIGUSR2)
            self.store.info()

    def close(self):
        super().close()
        self._stop()

    def _stop(self):
        self.line.close()
        assert self._process.wait(60) == 0, "the native firmware died: its report is on stderr"
