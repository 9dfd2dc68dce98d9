"""An exported core in Icarus, under its exported driver, as if on a CPU that takes no time between accesses."""

import ctypes
import os
import re
import struct
import subprocess
from contextlib import contextmanager

BASE = ctypes.c_size_t(0)
RAM = ctypes.c_void_p(0x100)
"""The bench's RAM, for a cipher's master. It is no address in this process."""

READ, WRITE, READ_RAM, WRITE_RAM = range(4)
# In place of the bench's script: each line of input is an access, and is answered with a line.
SERVER = f"""
        while ($fscanf(32'h8000_0000, "%d %d %d", kind, where, value) == 3) begin
            if (kind == {WRITE_RAM}) fill_ram(where, value);
            else if (kind == {READ_RAM}) answer = ram[where[7:2]];
            else access(kind == {WRITE}, where, value);
            $display("%d", kind[0] ? 0 : answer);
            $fflush;
        end
"""
BUS = """#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
uint32_t (*reader)(uintptr_t);
void (*writer)(uintptr_t, uint32_t);
uint32_t monpro_bus_read(uintptr_t address) { return reader(address); }
void monpro_bus_write(uintptr_t address, uint32_t value) { writer(address, value); }
bool monpro_bus_locate(const void *data, size_t size, uint32_t *address) { *address = (uintptr_t)data; return true; }
"""
Reader = ctypes.CFUNCTYPE(ctypes.c_uint32, ctypes.c_size_t)
Writer = ctypes.CFUNCTYPE(None, ctypes.c_size_t, ctypes.c_uint32)


class DrivenCore:
    def __init__(self, bench, library, name):
        self._bench, self.faults = bench, []
        self._read = Reader(lambda address: self.access(READ, address))
        self._write = Writer(lambda address, value: self.access(WRITE, address, value))
        for symbol, callback in (("reader", self._read), ("writer", self._write)):
            ctypes.c_void_p.in_dll(library, symbol).value = ctypes.cast(callback, ctypes.c_void_p).value
        self.example = getattr(library, f"monpro_{name}_example")
        self.example.restype = ctypes.c_bool

    def access(self, kind, address, value=0):
        """No exception can pass through the driver, so a failure is noted, and reads as an idle core."""
        try:
            os.write(self._bench.stdin.fileno(), f"{kind} {address} {value}\n".encode())
            return int(self._bench.stdout.readline())
        except (OSError, ValueError) as error:
            self.faults.append(error)
            return 0

    def read_ram(self, size):
        return b"".join(struct.pack("<I", self.access(READ_RAM, at)) for at in range(0, size, 4))


@contextmanager
def driven_from_reset(name, exported, folder, ram=b""):
    """The first access comes in the cycle after reset."""
    stem = exported / f"monpro_{name}"
    bench = stem.with_name(f"{stem.name}_bench.v").read_text()
    bench = re.sub(r"(?s)(?<=rst = 0;\n).*(?=\$finish)", SERVER, bench)
    bench = bench.replace("initial #1000000", "reg [31:0] kind, where, value;\n    initial #10000000")
    (folder / "bench.v").write_text(bench)
    subprocess.run(["iverilog", "-g2012", "-o", "bench", f"{stem}.v", "bench.v"], cwd=folder, check=True)

    (folder / "bus.c").write_text(BUS)
    options = ["-shared", "-fPIC", "-DMONPRO_BUS_HOOKS", "-o", "driver.so"]
    subprocess.run(["cc", *options, f"{stem}.c", f"{stem}_example.c", "bus.c"], cwd=folder, check=True)

    with subprocess.Popen(["vvp", "-n", "bench"], cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        core = DrivenCore(process, ctypes.CDLL(folder / "driver.so"), name)
        for index, (word,) in enumerate(struct.iter_unpack("<I", ram)):
            core.access(WRITE_RAM, 4 * index, word)
        yield core
    assert core.faults == []
