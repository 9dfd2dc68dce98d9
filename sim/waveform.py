"""What an FST waveform shows, and the GTKWave view beside it."""

import json
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from monpro.spec.errors import InputError

VIEW_FILE, NAMES_FILE = "view.sv", "view.json"
"""Beside the Verilog; see view.py. The second has each signal's width by its dotted name."""
VIEW_INSTANCE = "soc"
TIMELINE = "timeline"
"""The scope of timeline.inc, which every waveform has."""
STATE_SUFFIX = "_name"
"""Of the signal that spells out another's state."""
_TIMELINE_WIDTHS = {"clock": 1, "cycle": 64, "request": 32, "is_timed": 1, "request_cycle": 32}
_ROOT = f"TOP.monpro.{VIEW_INSTANCE}"
_FIRST_SIGHT = (
    *("cpu.lastStagePc", "cpu.lastStageInstruction", "cpu.lastStageIsFiring"),
    *(f"cpu.dbus.{wire}" for wire in ("cyc", "we", "adr", "dat_w", "dat_r", "ack")),
    *("*.command.storage", "*.status.fields.busy", f"*.fsm.state{STATE_SUFFIX}", f"*.phase{STATE_SUFFIX}"),
    *(f"*.sequencer.{wire}" for wire in ("start", "command", "busy", "address", "rounds")),
    *(f"*.datapath.issue.{wire}" for wire in ("valid", "ready", "window", "instruction.*")),
    *("*.datapath.multiplying", "*.ram.ports.write", "*.ram.ports.write_address", "*.ram.ports.write_data"),
)
_MOST_WITHOUT_A_PATTERN = 12


def is_fst(path: Path) -> bool:
    return path.suffix.lower() == ".fst"


def view_path(waveform: Path) -> Path:
    return waveform.with_suffix(".gtkw")


class Selection:
    """Some parts of a SoC that has been elaborated in `gateware`, each a scope such as `prime.sequencer`; or all."""

    def __init__(self, gateware: Path, parts: Sequence[str] = ()) -> None:
        self._widths: dict[str, int] = json.loads((gateware / NAMES_FILE).read_text())
        outermost = sorted({name.partition(".")[0] for name in self._widths if "." in name})
        self._parts = list(dict.fromkeys(parts))
        if unknown := [part for part in self._parts if not self._within(part)]:
            raise InputError(f"the SoC has no part {unknown[0]!r}: choose from {', '.join(outermost)}, or one within")
        self.scopes = [f"{_ROOT}.{part}" for part in (TIMELINE, *self._parts)] if self._parts else [_ROOT]
        self._groups = self._parts or outermost
        self._widths |= {f"{TIMELINE}.{name}": width for name, width in _TIMELINE_WIDTHS.items()}

    def view(self, waveform: Path) -> str:
        """A GTKWave save file, with a group of the chief signals for each part."""
        lines = [f'[dumpfile] "{waveform.name}"', f"[treeopen] {_ROOT}.", *map(self._row, self._within(TIMELINE))]
        for part in self._groups:
            names = self._within(part)
            shown = [name for pattern in _FIRST_SIGHT for name in names if fnmatchcase(name, pattern)]
            if shown := shown or (names[:_MOST_WITHOUT_A_PATTERN] if self._parts else []):
                lines += ["@800200", f"-{part}", *map(self._row, shown), "@1000200", f"-{part}"]
        return "\n".join([*lines, ""])

    def _within(self, part: str) -> list[str]:
        return [name for name in self._widths if name.startswith(f"{part}.")]

    def _row(self, name: str) -> str:
        """The flags mean text, decimal, hexadecimal and binary."""
        width = self._widths[name]
        flags = 820 if name.endswith(STATE_SUFFIX) else 24 if name.startswith(f"{TIMELINE}.") else 22
        return f"@{flags}\n{_ROOT}.{name}[{width - 1}:0]" if width > 1 else f"@28\n{_ROOT}.{name}"
