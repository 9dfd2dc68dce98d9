"""The open flow for the ECP5: Yosys, nextpnr and ecppack."""

import re
import shutil
from importlib.util import find_spec
from pathlib import Path

from monpro.toolchain.boards import ecp5_rom
from monpro.toolchain.boards.outcome import BLOCK_RAMS, DSPS, FLIP_FLOPS, LUTS, Outcome, Timing, Usage, domain_name
from monpro.toolchain.boards.project import TOP, Project, missing_board_tools, tool_identity
from monpro.toolchain.cache import cached

NEXTPNR = "nextpnr-ecp5"
ROUTING_TOOLS = ["yosys", NEXTPNR]
TOOLS = [*ROUTING_TOOLS, "ecppack"]
ROM_FILE = f"{TOP}_rom.init"
_SYNTHESISE = "synth_ecp5 -nowidelut"  # Wide LUTs crowd the routing.
SYNTHESIS = f"{_SYNTHESISE} -top {TOP} -json {TOP}.json"
_CPU_MAPPING = (
    "&scorr;&sweep;&dc2;&dch;&if,-W,2000;&st;&dch;&if,-W,2000;&st;&syn2;&if,-g,-K,6;&st;&dch;&if,-W,2000;&mfs"
)
"""For ABC: several rounds, in which a wire is far slower than a LUT or a carry, so that few LUTs lie on a path."""
_SOC_SYNTHESIS = [
    # ABC saves area by letting any path grow as long as the design's longest. The CPU's stalls reach hundreds of
    # flip-flops, which it does not count, so the CPU is mapped first and alone.
    "design -save sources",
    f"scratchpad -set abc9.script +{_CPU_MAPPING}",
    f"{_SYNTHESISE} -top VexRiscv",
    "scratchpad -unset abc9.script",
    "design -stash cpu",
    "design -load sources",
    "design -copy-from cpu VexRiscv",
    SYNTHESIS,
]
# How fast the FPGA reads its flash; by default 2.4. The next step, 62, is over the 50 MHz that a plain read allows.
LOADING_MHZ = "38.8"
RESOURCES = {"TRELLIS_COMB": LUTS, "TRELLIS_FF": FLIP_FLOPS, "DP16KD": BLOCK_RAMS, "MULT18X18D": DSPS}


class Progress:
    """Follows nextpnr's output, since it is most of the wait."""

    def __init__(self) -> None:
        self._arcs = 0
        self._tenths = 0

    def step_for(self, line: str) -> str | None:
        if "for refinement" in line:
            return "refining the placement"
        if start := re.match(r"Info: Routing (\d+) arcs", line):
            self._arcs = int(start[1])
            return "routing"
        remaining = re.match(r"Info: +\d+ \|[\d ]+\|[\d ]+\| +(\d+)\|", line)
        if not (remaining and self._arcs):
            return None
        tenths = 10 * (self._arcs - int(remaining[1])) // self._arcs
        if tenths <= self._tenths:
            return None
        self._tenths = tenths
        return f"routing, {tenths}0%"


def implement(project: Project) -> Outcome:
    """Writes the bitstream, but only of a design that fits and closes timing.

    The routed design is cached with a placeholder in its ROM, so it serves any firmware and never holds a link key.
    """
    words = [int(word, 16) for word in (project.folder / ROM_FILE).read_text().split()]
    project.file("json").unlink(missing_ok=True)
    entry = cached("routed", _inputs(project), lambda entry: _route_into(entry, project, len(words)))
    for tool in ROUTING_TOOLS:
        shutil.copy(entry / project.log(tool).name, project.folder)

    project.announce("putting the firmware into the routed design")
    design = project.file("config")
    design.write_text(ecp5_rom.with_contents((entry / design.name).read_text(), words))
    pack(project)
    return read_log(project.log(NEXTPNR).read_text(errors="replace"))


def pack(project: Project) -> None:
    project.announce("packing")
    project.run("ecppack", "--compress", "--freq", LOADING_MHZ, project.file("config").name, "--bit", f"{TOP}.bit")


def _inputs(project: Project) -> list[str | Path]:
    """All that the routed design depends on. The Verilog has the ROM's depth."""
    files = [project.folder / source for source, *_ in project.platform.sources]
    files += [path for path in sorted(project.folder.glob("*.init")) if path.name != ROM_FILE]
    files += sorted(Path(__file__).with_name("floorplan").glob("*.py"))
    commands = [*project.synthesis_script(*_SOC_SYNTHESIS), *_nextpnr_options(project)]
    return [*map(tool_identity, ROUTING_TOOLS), *commands, project.file("lpf"), *files]


def _nextpnr_options(project: Project) -> list[str]:
    toolchain = project.platform.toolchain
    family, size, speed, package = toolchain.nextpnr_ecp5_parse_device(project.platform.device)
    part = [f"--{toolchain.nextpnr_ecp5_architectures[f'{family}-{size}']}", "--package", package, "--speed", speed]
    files = ["--json", f"{TOP}.json", "--lpf", f"{TOP}.lpf", "--textcfg", f"{TOP}.config"]
    # The default placer's result was slower to route, in a run that was not finished.
    # The loops are the entropy source's ring oscillators. Timing is judged afterwards, when the domain can be named.
    options = ["--placer", "static", "--ignore-loops", "--timing-allow-fail", "--seed", str(project.seed)]
    return [*part, *files, *options]


def _route_into(entry: Path, project: Project, rom_depth: int) -> None:
    if not find_spec("scipy"):  # Better now than after synthesis.
        raise missing_board_tools("scipy")
    rom = project.folder / ROM_FILE
    firmware = rom.read_text()
    try:
        rom.write_text("".join(f"{word:08x}\n" for word in ecp5_rom.placeholder(rom_depth)))
        project.synthesise(*_SOC_SYNTHESIS)
    finally:
        rom.write_text(firmware)

    project.announce("choosing the sites of block RAMs and multipliers")
    _pin_blocks(project)
    project.announce("placing")
    routed = project.run(NEXTPNR, *_nextpnr_options(project), may_fail=True, progress=Progress().step_for)
    log = project.log(NEXTPNR)
    outcome = read_log(log.read_text(errors="replace"))
    outcome.check_fit(log)
    if not routed:
        raise project.failure(NEXTPNR)
    outcome.check_timing(log)
    for result in (project.file("config"), *map(project.log, ROUTING_TOOLS)):
        shutil.copy(result, entry)


def _pin_blocks(project: Project) -> None:
    from monpro.toolchain.boards import floorplan  # It needs the `boards` extra, and the other commands do not.

    family, size, _, package = project.platform.toolchain.nextpnr_ecp5_parse_device(project.platform.device)
    chip = floorplan.Chip.read(f"{family}-{size}".upper(), package)
    floorplan.pin_blocks(
        project.file("json"), TOP, project.file("lpf").read_text(), chip, project.clock_hz, project.seed
    )


def read_log(log: str) -> Outcome:
    """nextpnr reports each clock after placing and again after routing; the last report counts."""
    resources = re.findall(r"(?m)^Info:\s+(\w+):\s+(\d+)/\s*(\d+)\s+\d+%", log)
    clocks = re.findall(r"Max frequency for clock +'(.+)': ([\d.]+) MHz \(\w+ at ([\d.]+) MHz\)", log)
    # Yosys keeps any of the system clock's many names, but no other clock comes from the PLL.
    from_pll = {f"$glbnet${net}" for net in re.findall(r"Derived frequency constraint of .+ for net (.+)", log)}
    return Outcome(
        {RESOURCES.get(cell, cell): Usage(int(used), int(available)) for cell, used, available in resources},
        {
            "sys" if net in from_pll else domain_name(net): Timing(float(reached), float(needed))
            for net, reached, needed in clocks
        },
    )
