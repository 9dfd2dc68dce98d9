"""Looks into a running simulator and disturbs it, through its control socket. No link reaches any of this.

    with Simulator(uart_port=0, seed=1) as simulator, monpro.open(simulator.urls[0]) as device:
        probe = Probe(simulator)
        probe.at(cycle=5000).flip("ram", word, bit)  # In the next request.
        probe.reset()                                # Now.

Cycles count as `device.last_cycles` does.
"""

import struct
import time
from contextlib import contextmanager
from dataclasses import dataclass

INSTRUCTION_CACHE = "VexRiscv.IBusCachedPlugin_cache.words"
DATA_CACHE = "VexRiscv.dataCache_1.ways_0_data"
HALF_FETCHED = "VexRiscv.IBusCachedPlugin_decompressor_bufferValid"
JUMPS_TO_THEMSELVES = 0xA001_A001
ILLEGAL_INSTRUCTION = 0xFFFF_FFFF
PATIENCE_SECONDS = 120


@dataclass(frozen=True)
class Shape:
    depth: int
    width: int
    stride: int


class Disturbances:
    def __init__(self, probe, when):
        self._probe = probe
        self._when = when

    def _do(self, *words):
        self._probe.ask(*self._when, *words)

    def flip(self, memory, word, bit):
        shape = self._probe.memories[memory]
        assert 0 <= word < shape.depth
        assert 0 <= bit < shape.width
        self._do("flip", memory, word, bit)

    def flip_variable(self, symbol, bit):
        """Flips the RAM's copy of a firmware variable; `bit` counts from its first byte. The cache may hide it."""
        place = self._probe.in_ram(symbol)
        assert 0 <= bit < 8 * len(place)
        self.flip("ram", *divmod(8 * place.start + bit, 32))

    def fill(self, memory, value):
        assert memory in self._probe.memories
        self._do("fill", memory, value)

    def hold(self, register, value):
        """Forces a register that the gateware names `probe_...` after each cycle, until `release` or a reset."""
        assert register in self._probe.memories
        self._do("hold", "fill", register, value)

    def reset(self):
        """Presses the reset button. Block RAM keeps its contents, as on a board."""
        self._do("reset")

    def tamper(self, level):
        self._do("tamper", int(level))

    def trap_cpu(self):
        """The CPU meets an illegal instruction."""
        self._execute(ILLEGAL_INSTRUCTION)

    def hang_cpu(self):
        """The CPU loops until the watchdog resets the SoC."""
        self._execute(JUMPS_TO_THEMSELVES)

    def _execute(self, word):
        self.fill(INSTRUCTION_CACHE, word)
        self._do("force", HALF_FETCHED, 0)

    def stick_noise(self, word):
        """The noise source repeats 32 bits; None mends it. Follow with `reset` to fail the start-up tests."""
        self._do(*(["unstick"] if word is None else ["stick", word]))


class Probe(Disturbances):
    def __init__(self, simulator):
        super().__init__(self, when=())
        self.simulator, self.ask = simulator, simulator.ask
        simulator.control.settimeout(PATIENCE_SECONDS)
        self.symbols = simulator.build.firmware.symbols()
        rows = (line.split() for line in self.ask("memories").decode().splitlines())
        self.memories = {name: Shape(*map(int, numbers)) for name, *numbers in rows}

    def at(self, cycle, skip_requests=0):
        """Disturbances for that cycle of the next request. They lapse if the request ends earlier."""
        return Disturbances(self, when=("at", skip_requests, cycle))

    def fired(self):
        """How many planned disturbances have happened since this was last asked."""
        return int(self.ask("fired"))

    def clock_everything(self):
        """From now on resting cores are clocked too, as on a board."""
        self.ask("ungate")

    def release(self):
        self.ask("release")

    def settle(self):
        """Waits until the firmware has nothing more to do."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not self.ask("asleep"):
            assert time.monotonic() < deadline, "the device does not come to rest"

    def words(self, memory):
        raw, stride = self.ask("read", memory), self.memories[memory].stride
        return [int.from_bytes(raw[start : start + stride], "little") for start in range(0, len(raw), stride)]

    def in_ram(self, variable):
        """Its bytes' offsets in the memory `ram`."""
        place, start = self.symbols[variable], self.symbols["ram_start"].start
        return range(place.start - start, place.stop - start)

    def dump(self):
        """The bytes of every memory once the device rests, the CPU's caches and registers included."""
        self.settle()
        contents = {name: self.ask("read", name) for name, shape in self.memories.items() if shape.depth > 1}
        # The CPU with a function unit keeps each byte of a cached word in a memory of its own.
        lanes = [contents.pop(name) for name in sorted(contents) if name.startswith(DATA_CACHE)]
        assert lanes
        return contents | {"data_cache": bytes(byte for word in zip(*lanes, strict=True) for byte in word)}

    def variable(self, name):
        """The RAM's copy of a firmware variable, once the device rests."""
        place = self.in_ram(name)
        return self.dump()["ram"][place.start : place.stop]

    def find(self, secret, apart_from=None):
        """The memories that hold any 8 consecutive bytes of `secret`: as given, reversed, or with each word swapped.

        An engine's limbs are not bytes: look at those with `words`. `apart_from` is a variable to pass over, in
        RAM and in those words of the data cache that are its present copies.
        """
        forms = [secret, secret[::-1]]
        forms += [b"".join(form[at : at + 4][::-1] for at in range(0, len(form), 4)) for form in forms]
        pieces = {form[at : at + 8] for form in forms for at in range(len(form) - 7)}
        contents = self.dump()
        if apart_from:
            place, ram = self.in_ram(apart_from), contents["ram"]
            contents["ram"] = ram[: place.start] + bytes(len(place)) + ram[place.stop :]
            cache = contents["data_cache"] = bytearray(contents["data_cache"])
            for address in place[::4]:
                word = slice(start := address % len(cache), start + 4)
                if cache[word] == ram[address : address + 4]:
                    cache[word] = bytes(4)
        return {name for name, content in contents.items() if any(piece in content for piece in pieces)}

    @contextmanager
    def addresses(self):
        """A list that afterwards holds (instruction address, data address or 0) for all that the requests executed."""
        executed = []
        self.ask("record", 1)
        try:
            yield executed
        finally:
            executed += struct.iter_unpack("II", self.ask("record", 0))

    def name_of(self, address):
        """The function or variable at an address, for a failure's message."""
        names = (f"{name}+{address - place.start:#x}" for name, place in self.symbols.items() if address in place)
        return next(names, f"{address:#x}")

    def first_difference(self, executed, other):
        """Where two recordings part, in words; None if they are equal."""
        for step, pair in enumerate(zip(executed, other, strict=False)):
            if pair[0] != pair[1]:
                return f"step {step}: " + " against ".join(" accessing ".join(map(self.name_of, each)) for each in pair)
        return None if len(executed) == len(other) else f"{len(executed)} instructions against {len(other)}"
