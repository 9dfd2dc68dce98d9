"""Names what ran in each cycle of a trace. Time is constant, so one rehearsal stands for all traces."""

import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from monpro.gateware.engine import isa
from monpro.sim.power import CPU_PLACE, name_addresses, name_functions
from monpro.studies.leakage.product import AnyRig
from monpro.studies.leakage.rig import Case

_ENGINES = ("prime", "binary")
_SEQUENCER = ("address", "valid", "depth", "rounds")


@dataclass(frozen=True)
class Loop:
    """An engine's microprogram whose every round is a short trace."""

    engine: str
    microprogram: str
    step: int = 1
    """From one round that is taken to the next, starting with the second."""


@dataclass(frozen=True)
class Places:
    parts: list[str]
    """Those that changed a bit, or a loop's engine."""
    names: list[NDArray[np.str_]]
    """For each of them and each cycle: its microprogram if it runs one, and else the CPU's function."""
    starts: tuple[int, ...] = (0,)
    """The cycles of a run at which a trace starts."""
    cycles_after: int = 0
    """Those that follow the last trace."""

    @property
    def cycles(self) -> int:
        return len(self.names[0])

    @property
    def run_cycles(self) -> int:
        return self.starts[-1] + self.cycles + self.cycles_after


def rehearse(rig: AnyRig, case: Case, loop: Loop | None = None) -> Places:
    scope = rig.oscilloscope
    sequencers = [
        next(it.name for it in scope.signals if it.part == engine and re.search(rf"sequencer\d*_{register}$", it.name))
        for engine in _ENGINES
        for register in _SEQUENCER
    ]
    rig.run(case)  # The first finds cold what all others find warm.
    scope.connect(scope.parts, "distance", [*CPU_PLACE, *sequencers])
    rig.run(case)
    power, cpu, registers = np.split(scope.read(), np.cumsum([len(scope.parts), len(CPU_PLACE)]))

    functions = name_functions(rig.symbols, *cpu)
    names = dict.fromkeys(scope.parts, functions)
    for engine, (address, valid, depth, rounds) in zip(_ENGINES, np.split(registers, len(_ENGINES)), strict=True):
        # While the sequencer holds an instruction, its address is that of the next.
        names[engine] = np.where(depth != 0, name_addresses(address - valid, _microprograms(rig, engine)), functions)
        if loop and loop.engine == engine:
            return _rounds_of(loop, names[engine], rounds)
    parts = [part for part, row in zip(scope.parts, power, strict=True) if row.any()]
    return Places(parts, [names[part] for part in parts])


def _rounds_of(loop: Loop, names: NDArray[np.str_], rounds: NDArray[np.uint32]) -> Places:
    """Each trace ends where the sequencer counts a round, and is as long as the shortest. The first is left out."""
    is_counted = (rounds[1:] + 1 == rounds[:-1]) & (names[:-1] == f"microprogram {loop.microprogram}")
    ends = np.flatnonzero(is_counted) + 1
    ends, length = ends[1 :: loop.step], np.diff(ends).min()
    starts = ends - length
    return Places([loop.engine], [names[starts[-1] : ends[-1]]], tuple(starts.tolist()), len(names) - int(ends[-1]))


def _microprograms(rig: AnyRig, engine: str) -> dict[int, str]:
    """The driver's constants are the commands that call them."""
    header, span = (rig.build.gateware / "registers.h").read_text(), 1 << isa.WIDTH["left"] + isa.WIDTH["right"]
    return {
        (int(command, 16) >> isa.SHIFT["left"]) % span: f"microprogram {name.lower()}"
        for name, command in re.findall(rf"#define {engine.upper()}_RUN_(\w+) (0x[0-9a-f]+)", header)
    }
