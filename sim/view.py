"""A Verilog module that shows the flattened SoC to a waveform under the names and the hierarchy of its source."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from litex.soc.interconnect.csr import _CSRBase
from migen import Module, Record, Signal
from migen.fhdl.tools import list_targets

from monpro.sim.signals import declared_names
from monpro.sim.source_names import SourceNames
from monpro.sim.waveform import NAMES_FILE, STATE_SUFFIX, TIMELINE, VIEW_FILE, VIEW_INSTANCE
from monpro.toolchain.cache import package_folder

Path = tuple[str, ...]


def view_files(soc: Any, namespace: Any, names: SourceNames, verilog: Mapping[str, str]) -> dict[str, str]:
    """For a SoC that has been converted. `verilog` has the text of each module's file."""
    declared = {name: width for text in verilog.values() for name, width in declared_names(text).items()}
    sources: dict[Path, str] = {}
    states: dict[Path, dict[int, str]] = {}
    for path, signal in _named_signals(soc, names):
        if signal in namespace.sigs and (name := f"monpro.{namespace.get_name(signal)}") in declared:
            sources[unique := _unused(path, sources)] = name
            states[unique] = names.states(signal)
    instances: dict[Path, tuple[str, str]] = {("cpu",): ("VexRiscv", "VexRiscv")}
    for index in range(len(soc.prime.datapath.array.tiles) if hasattr(soc, "prime") else 0):
        instances["prime", "datapath", "array", f"tiles{index}", "inside"] = "tile", f"tile{index}"
    widths = {path: declared[source] for path, source in sources.items()}
    for path, named in states.items():
        if named:
            spelt = (*path[:-1], path[-1] + STATE_SUFFIX)
            sources[spelt], widths[spelt] = _spelling(sources[path], named)
    for scope, (module, instance) in instances.items():
        for name, width in declared.items():
            if (own := name.removeprefix(f"{module}.")) != name and not re.match("_?zz_", own):
                path = _unused((*scope, own), sources)
                sources[path], widths[path] = f"monpro.{instance}.{own}", width
    lines = ["`timescale 1ns / 1ps", "module view;", *_scope((), sources, widths)]
    lines += [f"timeline {TIMELINE} ();", "endmodule", (package_folder("sim") / "timeline.inc").read_text()]
    return {
        VIEW_FILE: "\n".join([*lines, f"bind monpro view {VIEW_INSTANCE} ();", ""]),
        NAMES_FILE: json.dumps({".".join(path): widths[path] for path in sorted(widths)}),
    }


def _spelling(source: str, states: Mapping[int, str]) -> tuple[str, int]:
    """An expression for the state's name in ASCII, and its width."""
    length = max(map(len, states.values()))
    choices = "".join(f'{source} == {value} ? "{name:{length}}" : ' for value, name in sorted(states.items()))
    return f'{choices}"{"?":{length}}"', 8 * length


def _named_signals(soc: Any, names: SourceNames) -> Iterator[tuple[Path, Signal]]:
    """A signal has the name of each attribute that holds it, or else its variable's, in the module that drives it."""
    modules: dict[int, tuple[Path, Any]] = {id(soc): ((), soc)}
    named: set[Signal] = set()
    waiting: list[tuple[Path, Any]] = [((), soc)]
    for path, module in waiting:
        held = {name: value for name, value in vars(module).items() if name not in _MIGENS_OWN}
        held |= {type(sub).__name__.lower(): sub for name, sub in module._submodules if name is None}
        for inner, value in _parts(path, held, depth=3):
            if isinstance(value, Signal):
                named.add(value)
                yield inner, value
            elif id(value) not in modules and any(value is sub for _, sub in module._submodules):
                modules[id(value)] = inner, value
                waiting.append((inner, value))
    for path, module in reversed(waiting):  # A finalised module has its children's statements too.
        fragment = module._fragment
        driven = list_targets(fragment.comb).union(*map(list_targets, fragment.sync.values())) - named
        named |= driven
        for signal in sorted(driven, key=lambda each: each.duid):
            yield (*path, names.variable(signal)), signal


_MIGENS_OWN = ("_fragment", "_submodules", "platform", "gates", "pins")


def _parts(path: Path, held: Mapping[str, Any], depth: int) -> Iterator[tuple[Path, Any]]:
    """The signals and modules among those values, and within the lists, records and plain objects among them."""
    for attribute, value in held.items() if depth else ():
        name = attribute.lstrip("_")
        is_ours = type(value).__module__.startswith(("monpro.", "litex.soc.interconnect.csr"))
        if isinstance(value, Signal) or (isinstance(value, Module) and not isinstance(value, _CSRBase)):
            yield (*path, name), value
        elif isinstance(value, list):
            yield from _parts(path, {f"{name}{index}": item for index, item in enumerate(value)}, depth - 1)
        elif isinstance(value, Record) or (is_ours and hasattr(value, "__dict__")):
            members = {key: each for key, each in vars(value).items() if key not in _MIGENS_OWN}
            yield from _parts((*path, name), members, depth - 1)


def _unused(path: Path, taken: Mapping[Path, str]) -> Path:
    """Variables of one name are told apart by a number."""
    candidates = ((*path[:-1], f"{path[-1]}_{number}" if number else path[-1]) for number in range(len(taken) + 1))
    return next(each for each in candidates if each not in taken)


def _scope(scope: Path, sources: Mapping[Path, str], widths: Mapping[Path, int]) -> Iterator[str]:
    """Names are escaped, as some are keywords."""
    inner: dict[str, dict[Path, str]] = {}
    for path, source in sources.items():
        if len(path) > len(scope) + 1:
            inner.setdefault(path[len(scope)], {})[path] = source
    for path, source in sorted(sources.items()):
        if len(path) == len(scope) + 1 and path[-1] not in inner:
            yield f"wire {f'[{widths[path] - 1}:0] ' * (widths[path] > 1)}\\{path[-1]} = {source};"
    for name, own in sorted(inner.items()):
        yield from (f"if (1) begin : \\{name} ", *_scope((*scope, name), own, widths), "end")
