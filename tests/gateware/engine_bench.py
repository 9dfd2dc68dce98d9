"""Drives an engine's emitted Verilog with Python integers."""

from monpro.gateware.engine.isa import Instruction
from tests.gateware.core_bench import CoreBench


class EngineBench(CoreBench):
    def __init__(self, engine):
        ports = engine.ram.ports
        self.read_addresses = ("left_address", "right_address")[: len(ports.readers)]
        addresses = ("read", *self.read_addresses, "write", "write_address")
        super().__init__(engine, outputs={name: getattr(ports, name) for name in addresses})
        self.constants = engine.c_constants()
        self.word_bits, self.word_bytes = self.constants["WORD_BITS"], self.constants["WORD_BYTES"]
        self.parts = -(-self.word_bits // 32)
        self.wait()

    def wait(self):
        self.run_until("status.busy", 0, limit=100_000_000)

    def command(self, word):
        """Returns the engine's own count of the cycles."""
        self.write("command", word)
        self.wait()
        return self.read("cycles")

    def execute(self, *fields):
        return self.command(Instruction(*fields).encode())

    def call(self, routine, count=1):
        self.write("count", count)
        return self.command(self.constants[f"RUN_{routine.upper()}"])

    def trace(self, routine, count):
        """The operand RAM's addresses during a call, as often as the status can be read."""
        self.write("count", count)
        self.write("command", self.constants[f"RUN_{routine.upper()}"])
        accesses = []
        while self.read("status.busy"):
            accesses.append(self.pin("read") and tuple(map(self.pin, self.read_addresses)))
            accesses.append(self.pin("write") and self.pin("write_address"))
        return accesses

    def put_words(self, address, count, value):
        for index in range(count):
            word = value >> index * self.word_bits & (1 << self.word_bits) - 1
            self.write_bytes((address + index) * self.word_bytes, word.to_bytes(4 * self.parts, "little"))

    def get_words(self, address, count):
        words = (self.read_bytes((address + index) * self.word_bytes, 4 * self.parts) for index in range(count))
        return sum(int.from_bytes(word, "little") << index * self.word_bits for index, word in enumerate(words))

    def put_scalar(self, value, bits, *, cursor, stride, wrap=0):
        self.write_bytes(self.constants["SCALAR_START"], value.to_bytes(-(-bits // 8), "little"))
        self.write("stride", stride % (1 << self.core.stride.size))
        self.write("wrap", wrap)
        self.write("cursor", cursor)
