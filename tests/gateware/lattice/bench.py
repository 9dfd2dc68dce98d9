"""Drives the lattice engine's Verilog by its instructions."""

from monpro.gateware.lattice.core import LatticeEngine
from monpro.gateware.lattice.isa import Opcode, Setting, Source, Times, encode, reciprocal
from tests.gateware.core_bench import CoreBench


def packed(numbers, width):
    return sum(number << index * width for index, number in enumerate(numbers)).to_bytes(32 * width, "little")


def unpacked(data, width):
    whole = int.from_bytes(data, "little")
    return [whole >> index * width & (1 << width) - 1 for index in range(8 * len(data) // width)]


class LatticeBench(CoreBench):
    def __init__(self):
        super().__init__(LatticeEngine())
        self.finish()

    def issue(self, opcode, **fields):
        self.run_until("status.full", 0)
        self.write("command", encode(opcode, **fields))

    def finish(self):
        self.run(1)
        return self.run_until("status.busy", 0, limit=100_000)

    def scrub(self):
        self.write("scrub", 1)
        self.finish()

    def set(self, **settings):
        if "modulus" in settings:
            settings["reciprocal"] = reciprocal(settings["modulus"])
        for name, value in settings.items():
            self.issue(Opcode.SET, setting=Setting[name.upper()], value=value)

    def map(self, target, **fields):
        self.issue(Opcode.MAP, **{"target": target, "even": 1, "odd": 1} | fields)

    def transform(self, opcode, slot):
        self.issue(opcode, target=slot, left=slot, right=slot, times=Times.TABLE, add=1, even=1, odd=1)

    def hash(self, rate, data, suffix=0x1F):
        """Leaves the sponge ready to be squeezed."""
        self.finish()
        self.write_bytes(0, data + bytes([suffix]))
        self.set(rate=rate, read_at=0)
        self.issue(Opcode.ABSORB, value=len(data) // 4 + 1, last=1)

    @staticmethod
    def place(slot, index):
        return ("lower_bank", "upper_bank")[(index.bit_count() + slot) % 2], slot << 7 | index >> 1

    def put(self, slot, numbers):
        """Straight into the memory."""
        self.finish()
        for index, number in enumerate(numbers):
            self.poke(*self.place(slot, index), number | number.bit_count() % 2 << 23)

    def get(self, slot):
        self.finish()
        assert self.read("status") == 0
        return [self.peek(*self.place(slot, index)) & (1 << 23) - 1 for index in range(256)]

    def unpack(self, slot, data, width, **fields):
        self.finish()
        self.write_bytes(0, data)
        self.set(read_at=0)
        self.map(slot, source=Source.BUFFER, width=width, **fields)
