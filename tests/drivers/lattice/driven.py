"""The lattice engine's Verilog under its C driver, as if on a CPU that takes no time between accesses."""

import ctypes
import subprocess
from contextlib import contextmanager
from enum import IntEnum
from pathlib import Path

from monpro.soc.header import cores_header
from monpro.soc.register_map import describe_core
from monpro.toolchain.cache import package_folder
from tests.gateware.lattice.bench import LatticeBench

Result = IntEnum("Result", "DONE REFUSED INCONSISTENT INVALID FAULT HUNG", start=0)
DSA_SIZES = {44: (1312, 2560, 2420), 65: (1952, 4032, 3309), 87: (2592, 4896, 4627)}
KEM_SIZES = {512: (800, 1632, 768), 768: (1184, 2400, 1088), 1024: (1568, 3168, 1568)}
"""Of the public key, the expanded key, and the signature or ciphertext: FIPS 204's table 2 and FIPS 203's table 3."""
Watcher = ctypes.CFUNCTYPE(ctypes.c_uint32, ctypes.c_uint32)


class String(ctypes.Structure):
    _fields_ = (("data", ctypes.c_char_p), ("size", ctypes.c_size_t))


class Parts(ctypes.Structure):
    _fields_ = (("set", ctypes.c_uint32), ("public_key", String), ("seed", String), ("expanded", String))


class DriverError(Exception):
    """Its argument is the name of the result."""


def string(data):
    return String(data, len(data))


class Driven:
    def __init__(self, folder):
        self.bench = LatticeBench()
        core = self.bench.core
        memory = range(core.bus_size, 2 * core.bus_size)
        described = describe_core("lattice", core, core.get_csrs(sort=True), 0, memory, None)
        (folder / "registers.h").write_text(cores_header([described]))
        here, drivers = Path(__file__).parent, package_folder("drivers")
        sources = [path for path in drivers.glob("lattice/*.c") if not path.name.startswith("zephyr")]
        flags = [
            "-std=c11",
            "-O1",
            "-Wall",
            "-Wextra",
            "-Werror",
            "-shared",
            "-fPIC",
            f"-I{here}",
            f"-I{drivers}",
            "-I.",
        ]
        inputs = [here / "on_bench.c", *sources, self.bench._library._name]
        subprocess.run(["cc", *flags, *inputs, "-o", "driver.so"], cwd=folder, check=True)
        self.library = ctypes.CDLL(folder / "driver.so")
        ctypes.c_void_p.in_dll(self.library, "bench").value = self.bench._handle
        self._engine = ctypes.byref(ctypes.c_char.in_dll(self.library, "engine"))

    @contextmanager
    def watched(self, watcher):
        callback, pointer = Watcher(watcher), ctypes.c_void_p.in_dll(self.library, "on_instruction")
        pointer.value = ctypes.cast(callback, ctypes.c_void_p).value
        try:
            yield
        finally:
            pointer.value = None

    def call(self, name, *arguments, outputs=()):
        """The outputs come last. After an error they must be zero."""
        buffers = [ctypes.create_string_buffer(size + -size % 4) for size in outputs]
        start = self.bench.cycles
        result = Result(getattr(self.library, name)(self._engine, *arguments, *buffers))
        self.cycles = self.bench.cycles - start
        if result:
            assert not any(any(buffer.raw) for buffer in buffers)
            raise DriverError(result.name)
        return [buffer.raw[:size] for buffer, size in zip(buffers, outputs, strict=True)]

    def load(self, name, public=b"", seed=b"", expanded=b""):
        key = ctypes.create_string_buffer(4200)
        parts = Parts(name, string(public), string(seed), string(expanded))
        try:
            self.call("ml_dsa_load" if name < 100 else "ml_kem_load", key, ctypes.byref(parts))
        except DriverError:
            assert not any(key.raw)
            raise
        key.name, key.sizes = name, (DSA_SIZES | KEM_SIZES)[name]
        key.public = key.raw[72 if name < 100 else 40 :][: key.sizes[0]]
        return key

    def expanded(self, key):
        if key.name < 100:
            return self.call("ml_dsa_write_expanded", key, outputs=[key.sizes[1]])[0]
        self.library.ml_kem_write_expanded(key, buffer := ctypes.create_string_buffer(key.sizes[1]))
        return buffer.raw

    def digest(self, key, message, context=b""):
        return self.call("ml_dsa_digest", key, string(context), string(message), outputs=[64])[0]

    def sign(self, key, mu, random=bytes(32)):
        return self.call("ml_dsa_sign", key, mu, random, outputs=[key.sizes[2]])[0]

    def verify(self, key, mu, signature):
        self.call("ml_dsa_verify", key, mu, string(signature))

    def encapsulate(self, key, random):
        return tuple(self.call("ml_kem_encapsulate", key, random, outputs=[32, key.sizes[2]]))

    def decapsulate(self, key, ciphertext):
        return self.call("ml_kem_decapsulate", key, string(ciphertext), outputs=[32])[0]
