"""A module of Yosys's JSON as arrays, with a rough model of its area and its delays in nanoseconds."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from monpro.toolchain.boards.floorplan.chip import Point

Floats = NDArray[np.float64]

_AREAS = {"LUT4": 1.0, "CCU2C": 2.0, "TRELLIS_DPR16X4": 6.0, "TRELLIS_FF": 0.3}
_CLOCKS = {"CLK", "CLKA", "CLKB", "SCLK", "WCK"}
_GATE_DELAYS = {"LUT4": 0.15, "PFUMX": 0.1, "L6MUX21": 0.1, "CCU2C": 0.3, "MULT18X18D": 2.5}
_READ_DELAY, _CARRY_DELAY = 0.15, 0.05
_CLOCK_TO_OUTPUT, _BLOCK_RAM_OUTPUT = 0.3, 2.5
"""A block RAM is taken to be slower than it is, as nextpnr cannot move it afterwards."""
_WIRE_START, _WIRE_TILE = 0.35, 0.053
_SHORT_WIRE_TILES = 5
"""In each direction, so many count twice."""


class Netlist:
    """The cells are numbered as in `names`, and the pads follow them. Clocks are left out."""

    def __init__(self, module: Mapping[str, Any], pads: Mapping[str, Point]) -> None:
        self.names = list(module["cells"])
        self.types = np.array([cell["type"] for cell in module["cells"].values()], str)
        drivers: dict[int, int] = {}
        readers: dict[int | str, list[tuple[int, float]]] = defaultdict(list)
        for index, cell in enumerate(module["cells"].values()):
            for port, bits in cell["connections"].items():
                if cell["port_directions"][port] == "output":
                    drivers |= dict.fromkeys(bits, index)
                elif port not in _CLOCKS:
                    for bit in bits:
                        readers[bit].append((index, _delay_through(cell["type"], port)))
        points: list[Point] = []
        for name, port in module["ports"].items():
            for index, bit in enumerate(port["bits"]):
                if point := pads.get(f"{name}[{index}]") or pads.get(name):
                    pad = len(self.names) + len(points)
                    points.append(point)
                    if drivers.setdefault(bit, pad) != pad:
                        readers[bit].append((pad, np.nan))
        self.pads = np.array(points, float).reshape(-1, 2)
        self.areas = np.array([_AREAS.get(cell_type, 0.0) for cell_type in self.types] + [0.0] * len(points))

        bits = [bit for bit in drivers if isinstance(bit, int) and bit in readers]  # A string is a constant.
        arcs = np.array([(net, drivers[bit], *to) for net, bit in enumerate(bits) for to in readers[bit]], float)
        self._nets, self._sources, self._sinks = arcs.reshape(-1, 4)[:, :3].T.astype(int)
        self._gates = arcs.reshape(-1, 4)[:, 3]
        places = (np.tile(self._nets, 2), np.concatenate([self._sources, self._sinks]))
        self.pins = csr_array((np.ones(2 * len(arcs)), places), (len(bits), len(self.areas))).sign()
        """A row for each net, with a 1 for each of its cells."""

    def longest_paths(self, points: Floats, limit: float) -> Floats:
        """Through each net, with the cells at those points. The limit also ends a ring oscillator's."""
        distances = np.abs(points[self._sources] - points[self._sinks])
        tiles = (distances + np.minimum(distances, _SHORT_WIRE_TILES)).sum(axis=1)
        wires = np.where(self._gates == _CARRY_DELAY, 0, _WIRE_START + _WIRE_TILE * tiles)
        passes = ~np.isnan(self._gates)
        delays = wires + np.nan_to_num(self._gates)
        sources, sinks = self._sources[passes], self._sinks[passes]

        before = np.full(len(points), _CLOCK_TO_OUTPUT)
        before[np.flatnonzero(self.types == "DP16KD")] = _BLOCK_RAM_OUTPUT
        _lengthen(before, sources, sinks, delays[passes], limit)
        after = np.zeros(len(points))
        np.maximum.at(after, self._sources[~passes], delays[~passes])
        _lengthen(after, sinks, sources, delays[passes], limit)

        paths = np.zeros(self.pins.shape[0])
        np.maximum.at(paths, self._nets, before[self._sources] + delays + passes * after[self._sinks])
        return np.minimum(paths, limit)


def _delay_through(cell_type: str, port: str) -> float:
    """Not a number where a path ends."""
    return {"CIN": _CARRY_DELAY, "RAD": _READ_DELAY}.get(port, _GATE_DELAYS.get(cell_type, np.nan))


def _lengthen(times: Floats, starts: NDArray[np.int_], ends: NDArray[np.int_], delays: Floats, limit: float) -> None:
    """Until no arc's end is earlier than its start and its delay."""
    while (is_late := (reached := np.minimum(times[starts] + delays, limit)) > times[ends]).any():
        np.maximum.at(times, ends[is_late], reached[is_late])
