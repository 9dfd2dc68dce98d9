"""Records a simulator's power: for each cycle of a request, and each part of the SoC, one number."""

from collections.abc import Mapping, Sequence
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from monpro.sim.signals import read_signals
from monpro.sim.simulator import Simulator
from monpro.spec.errors import InputError

Model = Literal["distance", "weight"]
"""Of a part's signals, the bits that changed in the cycle, or the bits that are set."""
CPU_PLACE = ("VexRiscv.memory_to_writeBack_PC", "VexRiscv.writeBack_arbitration_isValid")
"""Watch these for `name_functions`."""
_COUNTERS = ("VexRiscv.CsrPlugin_mcycle", "VexRiscv.CsrPlugin_minstret")
"""They are left out of the power: they hold no data, and would only be noise that hides a leak."""


class Oscilloscope:
    """Its cycles are those that `device.last_cycles` counts. Nothing is recorded before `connect`."""

    def __init__(self, simulator: Simulator) -> None:
        self._ask = simulator.ask
        self.signals = read_signals(simulator.build.program.parent)
        self.parts = list(dict.fromkeys(signal.part for signal in self.signals))
        self._columns = 0

    def connect(
        self, parts: Sequence[str], model: Model = "distance", watched: Sequence[str] = (), only: str = ""
    ) -> None:
        """A trace then has a row for each of `parts`, and after those the values of each `watched` register.

        A signal counts if its name has `only` in it.
        """
        chosen = [signal for signal in self.signals if only in signal.name and signal.name not in _COUNTERS]
        if not chosen:
            raise InputError(f"no signal of the SoC has {only!r} in its name")
        self._ask("power", "off")
        for part in parts:
            self._ask("power", model, *(signal.name for signal in chosen if signal.part == part))
        self._ask("power", "watch", *watched)
        self._columns = len(parts) + len(watched)

    def read(self) -> NDArray[np.uint32]:
        """The last request's trace."""
        return np.frombuffer(self._ask("power", "read"), np.uint32).reshape(-1, self._columns).T


def name_functions(
    symbols: Mapping[str, range], counter: NDArray[np.uint32], is_valid: NDArray[np.uint32]
) -> NDArray[np.str_]:
    """For each cycle, the function whose instruction the CPU was completing."""
    starts = {span.start: name.partition(".")[0] for name, span in symbols.items() if name[:1].isalpha()}
    latest_valid = np.maximum.accumulate(np.where(is_valid, np.arange(len(counter)), 0))
    return name_addresses(counter[latest_valid], starts)


def name_addresses(addresses: NDArray[np.uint32], starts: Mapping[int, str]) -> NDArray[np.str_]:
    order = sorted(starts)
    return np.array([starts[start] for start in order])[np.searchsorted(order, addresses, side="right") - 1]
