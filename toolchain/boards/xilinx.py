"""The flow for the Artix-7: Vivado where it is installed, and otherwise Yosys, to show that the design fits."""

import re
from collections.abc import Mapping
from pathlib import Path

from monpro.spec.errors import DeviceError
from monpro.toolchain.boards.outcome import BLOCK_RAMS, DSPS, FLIP_FLOPS, LUTS, Outcome, Timing, Usage, domain_name
from monpro.toolchain.boards.project import TOP, Project
from monpro.toolchain.boards.xilinx_rom import RoutedDesign
from monpro.toolchain.tools import find_program

TOOLS: list[str] = []
VIVADO_COMMAND = ["vivado", "-mode", "batch", "-nolog", "-nojournal", "-source", f"{TOP}.tcl"]
CAPACITY = {
    "xc7a35t": {LUTS: 20_800, FLIP_FLOPS: 41_600, BLOCK_RAMS: 50, DSPS: 90},
    "xc7a100t": {LUTS: 63_400, FLIP_FLOPS: 126_800, BLOCK_RAMS: 135, DSPS: 240},
}
# What one cell takes, by a pattern for its type.
CELLS = {
    r"LUT[1-6]|INV|SRL16E|SRLC32E|RAM(32|64)X1S": (LUTS, 1),
    r"RAM(32|64)X1D|RAM128X1S": (LUTS, 2),
    r"RAM(32|64)M|RAM128X1D|RAM256X1S": (LUTS, 4),
    r"FD[CPRS]E": (FLIP_FLOPS, 1),
    r"RAMB36E1": (BLOCK_RAMS, 1),
    r"RAMB18E1": (BLOCK_RAMS, 0.5),
    r"DSP48E1": (DSPS, 1),
}
VIVADO_ROWS = {"Slice LUTs": LUTS, "Slice Registers": FLIP_FLOPS, "Block RAM Tile": BLOCK_RAMS, "DSPs": DSPS}


def implement(project: Project) -> Outcome:
    return _run_vivado(project) if find_program("vivado") else _estimate(project)


def _estimate(project: Project) -> Outcome:
    cells = project.synthesised_cells(f"synth_xilinx -flatten -top {TOP}")
    outcome = count_cells(cells, project.platform.device)
    outcome.check_fit(project.log("yosys"))
    return outcome


def count_cells(cells: Mapping[str, int], device: str) -> Outcome:
    capacity = next(capacity for part, capacity in CAPACITY.items() if device.startswith(part))
    used = dict.fromkeys(capacity, 0.0)
    for cell, count in cells.items():
        for pattern, (resource, share) in CELLS.items():
            if re.fullmatch(pattern, cell):
                used[resource] += share * count
    return Outcome({resource: Usage(used[resource], available) for resource, available in capacity.items()})


def _run_vivado(project: Project) -> Outcome:
    """Routes only if the folder has no routed design of this gateware."""
    log, routed = project.log("vivado"), RoutedDesign(project)
    try:
        is_routed = routed.is_current()
        if is_routed:
            routed.take_firmware()
        else:
            routed.forget()
            project.announce("running Vivado")
            project.run(*VIVADO_COMMAND)
        reports = [(project.folder / f"{TOP}_{name}.rpt").read_text() for name in ("utilization_place", "timing")]
        outcome = read_reports(*reports)
        outcome.check_timing(log)
        _check_hold_and_pulse_width(reports[1], log)
        if not is_routed:
            routed.keep()
    except BaseException:
        project.file("bit").unlink(missing_ok=True)  # Vivado writes one even if timing fails.
        raise
    return outcome


def _check_hold_and_pulse_width(timing: str, log: Path) -> None:
    """No lower clock mends a hold time, so these are not part of a clock's frequency."""
    for section in timing.split("To Clock:")[1:]:
        for check, slack in re.findall(
            r"(?m)^(Hold|PW) *: *[1-9]\d* +Failing Endpoints, +Worst Slack +(\S+)ns", section
        ):
            what = "its hold time" if check == "Hold" else "a pulse width"
            raise DeviceError(
                f"clock domain {domain_name(section.split()[0])} misses {what} by {slack.lstrip('-')} ns; see {log}"
            )


def read_reports(utilization: str, timing: str) -> Outcome:
    resources = {}
    for line in utilization.splitlines():
        cells = [cell.strip(" *") for cell in line.strip("|").split("|")]
        if cells[0] in VIVADO_ROWS:
            resources[VIVADO_ROWS[cells[0]]] = Usage(float(cells[1]), int(cells[-2]))
    periods = dict(re.findall(r"(?m)^\s*(\S+)\s+\{[\d. ]+\}\s+([\d.]+)", timing))
    clocks: dict[str, Timing] = {}
    for clock, slack in re.findall(r"To Clock:\s+(\S+)\s+Setup\s*:.*?Worst Slack\s+(-?[\d.]+)ns", timing):
        period, name = float(periods[clock]), domain_name(clock)
        found = Timing(1000 / (period - float(slack)), 1000 / period)
        clocks[name] = min(found, clocks.get(name, found), key=lambda each: each.reached_mhz)
    return Outcome(resources, clocks)
