"""Where a fault can strike. Each is an action of sim/harness/probes.cpp."""

from collections.abc import Callable, Sequence
from random import Random

from monpro.sim.signals import Signal, read_signals
from monpro.sim.simulator import Simulator

Action = tuple[object, ...]

_REGISTER_FILE = "VexRiscv.RegFilePlugin_regFile"
_DECODED_INSTRUCTION = "VexRiscv._zz_IBusCachedPlugin_injector_decodeInput_payload_rsp_inst"
_DATA_CACHE = "VexRiscv.dataCache_1.ways_0_data"
_MICROCODE = "microcode"
_NO_OPERATION = 0x13
_ENGINES = ("prime", "inverter", "sha")


class Sites:
    """`data_addresses` are those that the request loads and stores, so that a flip meets a word that is in use."""

    def __init__(self, simulator: Simulator, data_addresses: Sequence[int]) -> None:
        signals = [each for each in read_signals(simulator.build.program.parent) if each.kind != "write port"]
        self._pipeline = [each for each in signals if each.part == "cpu" and each.name != _REGISTER_FILE]
        self._engines = [each for each in signals if each.part in _ENGINES]
        rows = (line.split() for line in simulator.ask("memories").decode().splitlines())
        self._depths = {name: int(depth) for name, depth, *_ in rows}
        symbols = simulator.build.firmware.symbols()
        stack = range(symbols["ram_start"].start, symbols["stack_top"].start)
        self._stack_words = sorted({(address - stack.start) // 4 for address in data_addresses if address in stack})

    def register(self, chance: Random) -> Action:
        return "upset", _REGISTER_FILE, chance.randrange(1, 32), chance.randrange(32)

    def pipeline(self, chance: Random) -> Action:
        return _any_bit(self._pipeline, chance)

    def stack(self, chance: Random) -> Action:
        """In RAM, or in its place in the data cache."""
        word = chance.choice(self._stack_words)
        if chance.getrandbits(1):
            return "flip", "ram", word, chance.randrange(32)
        return "flip", _DATA_CACHE, word % self._depths[_DATA_CACHE], chance.randrange(32)

    def skip(self, chance: Random) -> Action:
        return "force", _DECODED_INSTRUCTION, _NO_OPERATION

    def engine(self, chance: Random) -> Action:
        return _any_bit(self._engines, chance)

    def microcode(self, chance: Random) -> Action:
        """The prime engine's. The bit stays flipped."""
        return "flip", _MICROCODE, chance.randrange(self._depths[_MICROCODE]), chance.randrange(32)


Site = Callable[[Sites, Random], Action]
IN_THE_CPU: tuple[Site, ...] = (Sites.register, Sites.pipeline, Sites.stack, Sites.skip)
EVERYWHERE: tuple[Site, ...] = (*IN_THE_CPU, Sites.engine, Sites.microcode)


def _any_bit(signals: Sequence[Signal], chance: Random) -> Action:
    (signal,) = chance.choices(signals, [each.width * each.depth for each in signals])
    return "upset", signal.name, chance.randrange(signal.depth), chance.randrange(signal.width)
