"""Traces of the small targets of toys.S, for the papers' attacks."""

import numpy as np
from numpy.typing import NDArray

from monpro.sim.power import CPU_PLACE
from monpro.studies.leakage.rig import Case, Rig, Routine

TOYS = ("toy_whiten", "toy_whiten_masked", "toy_convert_mask", "toy_whiten_late")
_RUNS_A_REQUEST = 500


def toy_traces(
    rig: Rig, toy: str, key: int, inputs: NDArray[np.int64], randoms: NDArray[np.int64], window: range
) -> NDArray[np.float64]:
    """The CPU's changed bits, without noise: a row for each input, of the cycles in `window` from the toy's start."""
    entry, rows = rig.symbols[toy].start, []
    rig.oscilloscope.connect(["cpu"], "distance", CPU_PLACE[:1])
    for start in range(0, len(inputs), _RUNS_A_REQUEST):
        # Runs before and after them fill the instruction cache, and the last one's window.
        some = [np.pad(each[start : start + _RUNS_A_REQUEST], 2, "maximum") for each in (inputs, randoms)]
        given = TOYS.index(toy), some[0].astype(np.uint8).tobytes(), some[1].astype("<u4").tobytes()
        rig.run(Case(Routine.TOY, given, [key], lambda reply: not reply))
        power, counter = rig.oscilloscope.read()
        # The pipeline may hold the address for several cycles.
        starts = np.flatnonzero((counter[:-1] == entry) & (counter[1:] != entry))[2:-2]
        rows.append(power[starts[:, None] + np.array(window)])
    return np.concatenate(rows).astype(np.float64)
