"""Finds the state of the emitted Verilog, and where Verilator keeps it.

Marking that state as public would slow every simulation. Its offsets in the model cost nothing until they are used.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

CLOCKS_FILE = "clocks.json"
"""Beside the Verilog: the core that each gated clock drives."""
SMALL_MEMORY_WORDS = 64
_LIST_FILE = "signals.json"
_TOP, _CPU = "monpro", "VexRiscv"

_MODULE = re.compile(r"(?ms)^module (\w+)(.*?)^endmodule")
_MACRO = re.compile(r"`define (\w+) \[(\d+):0\]")
_DECLARATION = re.compile(r"\b(?:reg|wire) +(?:signed +)?(?:(?:\[(\d+):0\]|`(\w+)) +)?(\w+) *(?:\[0:(\d+)\])?")
_INSTANCE = re.compile(r"(?m)^ *(\w+) (\w+) ?\($([^;]*)")
_BLOCK = re.compile(r"(?s)always @\(posedge (\w+)\)(.*?)(?=always @|\Z)")
_ASSIGNMENT = re.compile(r"(?m)^\s*(?:if \(\w+\) )?(\{.*?\}|\w+)(?:\[.*?\])* <= (\w*)")


@dataclass(frozen=True)
class Signal:
    name: str
    """Its path below the top module, with dots."""
    part: str
    """`cpu`, a core that has a clock of its own, or `soc` for all the rest."""
    kind: Literal["register", "memory", "write port"]
    """A memory of more than `SMALL_MEMORY_WORDS` appears as its write port, and its read ports as registers."""
    width: int
    depth: int = 1


def read_signals(simulator: Path) -> list[Signal]:
    """Those that `write_tables` has left in that folder."""
    return [Signal(**row) for row in json.loads((simulator / _LIST_FILE).read_text())]


def write_tables(gateware: Path, model: Path, simulator: Path) -> None:
    """Leaves out what Verilator has removed: logic that nothing reads, and wires that only rename another."""
    members = dict(_members(model))
    kept = [signal for signal in declared_signals(gateware) if signal.name in members]
    rows = (f'SIGNAL("{each.name}", {members[each.name]}, {each.depth}, {each.width})\n' for each in kept)
    (model / "signal_rows.inc").write_text("".join(rows))
    (simulator / _LIST_FILE).write_text(json.dumps(list(map(asdict, kept))))


def declared_names(text: str) -> dict[str, int]:
    """The width of each wire and register of some Verilog, as MODULE.NAME. Memories are left out."""
    return {f"{module}.{name}": width for (module, name), (width, depth) in _shapes(text).items() if depth == 1}


def declared_signals(gateware: Path) -> list[Signal]:
    text = "".join(path.read_text() for path in gateware.glob("*.v"))
    modules = dict(_MODULE.findall(text))
    shapes = _shapes(text)
    cores = json.loads((gateware / CLOCKS_FILE).read_text())

    def signals_of(module: str, path: str, part: str) -> Iterator[Signal]:
        body = modules[module]
        for clock, block in _BLOCK.findall(body):
            owner = cores.get(clock, part)
            for targets, source in _ASSIGNMENT.findall(block):
                for name in re.findall(r"[A-Za-z_]\w*", targets):
                    width, depth = shapes[module, name]
                    if depth <= SMALL_MEMORY_WORDS:
                        yield Signal(path + name, owner, "register" if depth == 1 else "memory", width, depth)
                    elif source.endswith("dat_w"):
                        yield Signal(path + source, owner, "write port", shapes[module, source][0])
        for child, instance, connections in _INSTANCE.findall(body):
            if child in modules:
                owner = next((core for clock, core in cores.items() if clock in connections), part)
                yield from signals_of(child, f"{path}{instance}.", "cpu" if child == _CPU else owner)

    return list({signal.name: signal for signal in signals_of(_TOP, "", "soc")}.values())


def _shapes(text: str) -> dict[tuple[str, str], tuple[int, int]]:
    """Width and depth, by module and name."""
    macros = dict(_MACRO.findall(text))
    return {
        (module, name): (int(top or macros.get(macro, 0)) + 1, int(last or 0) + 1)
        for module, body in _MODULE.findall(text)
        for top, macro, name, last in _DECLARATION.findall(body)
    }


def _members(model: Path) -> Iterator[tuple[str, str]]:
    """The path of each variable, and its name in C++ within the model's table of symbols."""
    for kind, instance in re.findall(r"(?m)^ +(V\w+) +(TOP\w*);", (model / "Vmonpro__Syms.h").read_text()):
        header = (model / f"{kind}.h").read_text()
        for port, variable in re.findall(r"(?m)^ +(?:VL_OUT\w*\((\w+),.*|[CSIQV].*[ >/](\w+));", header):
            member = port or variable
            path = [*instance.split("__", 1)[1:], member.removeprefix("__PVT__")]
            yield ".".join(path).replace("__DOT__", ".").removeprefix(f"{_TOP}."), f"{instance}.{member}"
