"""The files of `monpro export-core`."""

import re
from importlib.metadata import version
from pathlib import Path
from string import Template

from litex.gen.fhdl.verilog import convert
from migen import Memory

from monpro.soc.bare import bare_platform
from monpro.soc.config import Config
from monpro.soc.standalone import Bus, Standalone
from monpro.toolchain.export.driver import driver_files
from monpro.toolchain.export.harness import values_for
from monpro.toolchain.export.script import script_for
from monpro.toolchain.export.widths import exact_widths
from monpro.toolchain.manual import core_section
from monpro.toolchain.verilog import omit_hierarchy, undated

_TEMPLATES = Path(__file__).with_name("templates")


class _Template(Template):
    delimiter = "%"  # Verilog has dollars of its own.


def exported_files(name: str, config: Config, bus: Bus) -> dict[str, str]:
    """By file name. Each starts with the core's, so that several cores can share a folder."""
    top, stem = Standalone(name, config, bus), f"monpro_{name}"
    core, ports = top.description, sorted(top.ports, key=lambda port: port.name_override)
    assert core.memory is not None
    wires = (f"    wire [{len(port) - 1}:0] {port.name_override};" for port in ports if "_" in port.name_override)
    has_master = hasattr(top.core, "dma")
    values = {
        "NAME": name.upper(),
        "name": name,
        "stem": stem,
        "bus": bus,
        "version": version("monpro"),
        "memory": f"{core.memory.start:#x}",
        "span": f"{1 << top.address_bits:#x}",
        "wires": "\n".join(wires),
        "connections": ",\n".join(f"        .{port.name_override}({port.name_override})" for port in ports),
        "script": "\n".join(f"        {line}" for line in script_for(core)),
        "registers": "\n".join(core_section(core)),
        "slave": _filled(f"{bus}-slave.v", {}),
        "master": _filled(f"{bus}-master.v", {}) if has_master else "",
        "values": values_for(name),
        "slave_model": _filled(f"{bus}-slave.cpp", {}),
        "master_model": _filled(f"{bus if has_master else 'no'}-master.cpp", {}),
        "check": _filled(f"{name}.cpp", {}),
        "details": _filled(f"{name}.md", {key: str(value) for key, value in core.constants.items()}),
    }
    return driver_files(core) | {
        f"{stem}.v": _verilog(top, stem),
        f"{stem}_bench.v": _filled("bench.v", values),
        f"{stem}.core": _filled("fusesoc.core", values),
        f"{stem}.md": _filled("page.md", values),
        f"{stem}_example.c": _filled(f"{name}.c", {}),
        f"{stem}_harness.cpp": _filled("harness.cpp", values),
        f"{stem}.mk": _filled("harness.mk", values),
    }


def _filled(template: str, values: dict[str, str]) -> str:
    return _Template((_TEMPLATES / template).read_text()).safe_substitute(values)


def _verilog(top: Standalone, stem: str) -> str:
    """With the memories' first contents inside, where LiteX would read them from files."""
    omit_hierarchy()
    fragment = top.get_fragment()
    for special in fragment.specials:
        if isinstance(special, Memory) and special.init is None:
            special.init = [0] * special.depth  # As an FPGA starts, and as four-state simulators need.
    with exact_widths() as printer:
        output = convert(fragment, ios=top.ports, name=stem, platform=bare_platform(), regular_comb=False)
    text = printer.finish(undated(output.main_source))
    for file, words in output.data_files.items():
        memory = file.removeprefix(f"{stem}_").removesuffix(".init")
        width = int(re.findall(rf"reg \[(\d+):0\] {memory}\[", text)[0]) + 1
        text = text.replace(f'$readmemh("{file}", {memory});', _first_contents(memory, width, words.split()))
    # An event-driven simulator never runs a block whose inputs all keep their first values.
    return text.replace("always @(*) begin", "always @(*) begin if (rst) ;")


def _first_contents(memory: str, width: int, words: list[str]) -> str:
    if any(int(word, 16) for word in words):
        return "\n\t".join(f"{memory}[{address}] = {width}'h{word};" for address, word in enumerate(words))
    return f"begin : clear_{memory} integer at; for (at = 0; at < {len(words)}; at = at + 1) {memory}[at] = 0; end"
