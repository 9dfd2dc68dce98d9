"""Places a whole netlist roughly, to learn where its blocks belong.

Nets pull their cells together, and cells repel like electric charges, as in Lu and others' ePlace. The repulsion
grows until the logic covers the chip evenly. A block is drawn to the site that an optimal assignment gives it.
"""

import numpy as np
from scipy.fft import dctn, idctn
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from monpro.toolchain.boards.floorplan.chip import Chip, Point, Site
from monpro.toolchain.boards.floorplan.netlist import Floats, Netlist

STEPS = 1500
REPULSION = (3e-4, 1.5)
SMOOTHING = (10.0, 1.0)
"""In tiles, of a net's bounding box. Like the repulsion, it moves geometrically from the first step to the last."""
MOMENTUM = 0.97
BLOCK_AREA = 100.0
"""The LUTs whose repulsion matches the pull of a block's site."""
ASSIGNMENT_STEPS, TIMING_STEPS = 10, 50
CRITICAL_WEIGHT = 10.0
"""What a net gains on a path as long as the clock's period. One below `EASY_SHARE` of that gains nothing."""
EASY_SHARE = 0.6
BIN_TILES = 2


class Charges:
    """The logic's density over the chip, and its field."""

    def __init__(self, size: Point, areas: Floats) -> None:
        self._shape = (size[0] // BIN_TILES + 1, size[1] // BIN_TILES + 1)
        self._bin = np.array(size) / (np.array(self._shape) - 1)
        self._charges = areas * np.prod(np.array(self._shape) - 1) / max(areas.sum(), 1)
        x, y = (np.pi * np.arange(count) / side for count, side in zip(self._shape, size, strict=True))
        self._wave_squares = x[:, None] ** 2 + y**2
        self._wave_squares[0, 0] = np.inf

    def at(self, points: Floats) -> tuple[Floats, Floats]:
        """The potential's slope at each point, and the density there, which is 1 when it is even."""
        rows = self._shape[1]
        scaled = np.minimum(points / self._bin, np.array(self._shape) - 1.001)
        whole = scaled.astype(int)
        x, y = (scaled - whole).T
        corners = whole[:, 0] * rows + whole[:, 1] + np.array([[0], [1], [rows], [rows + 1]])
        shares = np.array([(1 - x) * (1 - y), (1 - x) * y, x * (1 - y), x * y])
        density = np.bincount(corners.ravel(), (shares * self._charges).ravel(), np.prod(self._shape))
        density = density.reshape(self._shape)
        density[[0, -1], :] *= 2  # A corner on the edge has half a bin.
        density[:, [0, -1]] *= 2
        potential = idctn(dctn(density, type=1) / self._wave_squares, type=1)
        maps = [*np.gradient(potential, *self._bin), density]
        *slopes, densities = ((each.ravel()[corners] * shares).sum(axis=0) for each in maps)
        return np.stack(slopes, axis=1), densities


class Blocks:
    """The cells of one type, and the site that each has for now."""

    def __init__(self, netlist: Netlist, cell_type: str, sites: list[Site]) -> None:
        self.cells = np.flatnonzero(netlist.types == cell_type)
        self.sites = sites
        self._points = np.array([site.point for site in sites], float)
        self.chosen = np.arange(len(self.cells))

    def assign(self, wanted: Floats, stiffness: Floats) -> None:
        costs = cdist(wanted[self.cells], self._points, "sqeuclidean") * stiffness[self.cells, None]
        _, self.chosen = linear_sum_assignment(costs)

    def offsets(self, points: Floats) -> Floats:
        return np.asarray(points[self.cells] - self._points[self.chosen])


def choose_sites(netlist: Netlist, chip: Chip, period_ns: float, seed: int) -> dict[int, Site]:
    """By cell. Types that do not fit are left out."""
    groups = [Blocks(netlist, cell_type, sites) for cell_type, sites in chip.sites.items()]
    groups = [group for group in groups if 0 < len(group.cells) <= len(group.sites)]
    if groups:
        spread(netlist, chip.size, groups, period_ns, seed)
    return {
        int(cell): group.sites[site] for group in groups for cell, site in zip(group.cells, group.chosen, strict=True)
    }


def spread(netlist: Netlist, size: Point, groups: list[Blocks], period_ns: float, seed: int) -> None:
    """Leaves the blocks' sites in `groups`."""
    points = np.random.default_rng(abs(seed)).normal(np.array(size) / 2, 2, (len(netlist.areas), 2))
    pads = slice(len(netlist.names), None)
    points[pads] = netlist.pads
    charges, settled = Charges(size, netlist.areas), points
    weights = np.ones(netlist.pins.shape[0])
    schedule = zip(np.geomspace(*REPULSION, STEPS), np.geomspace(*SMOOTHING, STEPS), strict=True)
    for step, (repulsion, smoothing) in enumerate(schedule):
        if step % TIMING_STEPS == 0:
            shares = netlist.longest_paths(points, 1.2 * period_ns) / period_ns
            urgency = np.maximum(shares - EASY_SHARE, 0) / (1 - EASY_SHARE)
            weights = (weights + 1 + CRITICAL_WEIGHT * urgency**2) / 2
            tension = np.maximum(netlist.pins.T @ weights, 1)
        slope, stiffness = _wire_slope(netlist, points, weights, smoothing), tension / smoothing
        if step % ASSIGNMENT_STEPS == 0:
            for group in groups:
                group.assign(points - slope / stiffness[:, None], stiffness)
        field, density = charges.at(points)
        slope += repulsion * netlist.areas[:, None] * field
        stiffness += repulsion * netlist.areas * density
        for group in groups:
            slope[group.cells] += repulsion * BLOCK_AREA * group.offsets(points)
            stiffness[group.cells] += repulsion * BLOCK_AREA
        slope[pads] = 0
        settled, before = np.clip(points - slope / stiffness[:, None], 0, size), settled
        points = np.clip(settled + MOMENTUM * (settled - before), 0, size)


def _wire_slope(netlist: Netlist, points: Floats, weights: Floats, smoothing: float) -> Floats:
    """Of the nets' weighted half perimeters, with the logarithm of a sum of exponentials for each maximum."""
    rising = np.exp(points / smoothing)
    powers = np.hstack([rising, 1 / rising])
    pulls = powers * (netlist.pins.T @ (weights[:, None] / (netlist.pins @ powers)))
    return np.asarray(pulls[:, :2] - pulls[:, 2:])
