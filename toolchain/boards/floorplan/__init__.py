"""Chooses the sites of an ECP5 design's block RAMs and multipliers, before nextpnr places the rest around them.

nextpnr gives each such block the first free site that a random search finds. In a part that is nine tenths full, the
last ones land across the chip from their logic, and the design needs a third more wire.
"""

import json
import re
from pathlib import Path

from monpro.toolchain.boards.floorplan.chip import Chip
from monpro.toolchain.boards.floorplan.netlist import Netlist
from monpro.toolchain.boards.floorplan.spreading import choose_sites

__all__ = ["Chip", "pin_blocks"]


def pin_blocks(design: Path, top: str, constraints: str, chip: Chip, clock_hz: float, seed: int) -> None:
    """Adds the sites to Yosys's JSON file. Blocks of a type that does not fit are left for nextpnr to refuse."""
    content = json.loads(design.read_bytes())
    module = content["modules"][top]
    pads = {port: chip.balls[ball] for port, ball in re.findall(r'LOCATE COMP "(.+)" SITE "(.+)"', constraints)}
    netlist = Netlist(module, pads)
    for cell, site in choose_sites(netlist, chip, 1e9 / clock_hz, seed).items():
        module["cells"][netlist.names[cell]]["attributes"]["BEL"] = site.name
    design.write_text(json.dumps(content))
