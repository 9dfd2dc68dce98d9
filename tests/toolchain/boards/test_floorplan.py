"""The sites that block RAMs and multipliers get, in netlists whose best layout is plain to see."""

import json
from itertools import pairwise
from random import Random

import numpy as np
import pytest

from monpro.toolchain.boards.floorplan import Chip, pin_blocks
from monpro.toolchain.boards.floorplan.netlist import Netlist

WEST, EAST = "A2", "B20"


@pytest.fixture(scope="module")
def chip():
    return Chip.read("LFE5UM5G-45F", "CABGA381")


def cell(cell_type, output, **inputs):
    directions = dict.fromkeys(inputs, "input") | {"Z": "output"}
    connections = {port: [bit] for port, bit in inputs.items()} | {"Z": [output]}
    return {"type": cell_type, "port_directions": directions, "connections": connections, "attributes": {}}


def pipeline(cell_type, stages):
    """From one port to another, with the cells in no order."""
    cells = []
    for stage in range(stages):
        cells.append((f"block{stage}", cell(cell_type, 3 * stage + 3, A=3 * stage + 2, B="0")))
        cells.append((f"gate{stage}", cell("LUT4", 3 * stage + 4, A=3 * stage + 3)))
        cells.append((f"register{stage}", cell("TRELLIS_FF", 3 * stage + 5, DI=3 * stage + 4, CLK=1)))
    Random(0).shuffle(cells)
    return {"cells": dict(cells), "ports": {"first": {"bits": [2]}, "last": {"bits": ["0", 3 * stages + 2]}}}


def pinned(module, chip, folder):
    (design := folder / "design.json").write_text(json.dumps({"modules": {"top": module}}))
    pin_blocks(
        design, "top", f'LOCATE COMP "first" SITE "{WEST}";\nLOCATE COMP "last[1]" SITE "{EAST}";', chip, 90e6, 1
    )
    cells = json.loads(design.read_text())["modules"]["top"]["cells"]
    return {name: each["attributes"]["BEL"] for name, each in cells.items() if each["attributes"]}


@pytest.mark.parametrize(("part", "block_rams", "multipliers"), [("LFE5UM5G-45F", 108, 72), ("LFE5U-85F", 208, 156)])
def test_chip_has_the_blocks_of_its_data_sheet(part, block_rams, multipliers):
    sites = Chip.read(part, "CABGA381").sites
    assert (len(sites["DP16KD"]), len(sites["MULT18X18D"])) == (block_rams, multipliers)


@pytest.mark.parametrize("cell_type", ["DP16KD", "MULT18X18D"])
def test_neighbours_stay_close_in_a_part_that_is_full(cell_type, chip, tmp_path):
    points = dict(chip.sites[cell_type])
    sites = pinned(pipeline(cell_type, len(points)), chip, tmp_path)
    assert sorted(sites.values()) == sorted(points)

    def length(path):
        return sum(abs(a[0] - b[0]) + abs(a[1] - b[1]) for a, b in pairwise(path))

    path = [points[sites[f"block{stage}"]] for stage in range(len(points))]
    assert length(path) < length(Random(0).sample(path, len(path))) / 3
    assert path[0][0] < path[-1][0], "each end is on the side of its pad"


@pytest.mark.parametrize("stages", [0, 73])
def test_no_blocks_or_too_many_are_left_alone(stages, chip, tmp_path):
    assert pinned(pipeline("MULT18X18D", stages), chip, tmp_path) == {}


def test_path_ends_at_a_register_and_a_ring_at_the_limit():
    cells = [
        cell("TRELLIS_FF", 2, DI=3),
        cell("MULT18X18D", 3, A=2),
        cell("TRELLIS_FF", 4, DI=2),
        cell("LUT4", 5, A=6),
        cell("LUT4", 6, A=5),
    ]
    netlist = Netlist({"cells": dict(zip("abcde", cells, strict=True)), "ports": {}}, {})
    near = netlist.longest_paths(np.zeros((5, 2)), limit=20)
    assert near == pytest.approx([3.5, 3.5, 20, 20])
    far = netlist.longest_paths(np.array([[0, 0], [50, 0], [0, 0], [0, 0], [0, 0]], float), limit=20)
    assert far[0] == far[1] > near[0] + 5
