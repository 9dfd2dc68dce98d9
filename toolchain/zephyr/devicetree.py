"""Devicetree nodes from a SoC's register map."""

from collections.abc import Mapping
from string import Template
from textwrap import indent

from monpro.spec.errors import InputError
from monpro.spec.wire import BAUD_RATE
from monpro.toolchain.cache import package_folder
from monpro.toolchain.zephyr.cores import KINDS
from monpro.toolchain.zephyr.csr_map import CsrMap, Peripheral

# Zephyr keeps a VexRiscv's lines in one table with the CPU's own causes, where this one is the external interrupt.
EXTERNAL_INTERRUPT = 11
# A VexRiscv ignores it, and to a PLIC 0 would mean "never".
PRIORITY = 1


def fill_template(template: str, /, **values: object) -> str:
    return Template((package_folder("toolchain.zephyr") / "templates" / template).read_text()).substitute(values)


def board_devicetree(soc: CsrMap, board: str) -> str:
    """All of a MonPro SoC. Zephyr's drivers for LiteX's UART and timer find each register by its name."""
    system, uart, timer = (soc.peripherals[name] for name in ("system", "uart", "timer0"))
    nodes = [
        _node("rom", "flash", "soc-nv-flash", {"": soc.memories["rom"]}),
        _node("ram", "memory", "mmio-sram", {"": soc.memories["ram"]}),
        _node("system", "system", "monpro,system", {"registers": system.span}),
        _node(
            "uart0", "serial", "litex,uart", uart.registers, *_interrupt(soc, uart), f"current-speed = <{BAUD_RATE}>"
        ),
        _node("timer0", "timer", "litex,timer0", timer.registers, *_interrupt(soc, timer)),
        *_core_nodes(soc),
    ]
    return fill_template("board.dts", board=board, clock_hz=soc.constants["config_clock_frequency"], nodes=_join(nodes))


def overlay(soc: CsrMap) -> str:
    """MonPro's cores alone, for a board that has the node /soc and an interrupt controller labelled intc0."""
    sources = [_label("entropy", core) for core in soc.named("entropy")[:1]]
    chosen = "".join(f"\n\t\tzephyr,entropy = &{label};" for label in sources)
    return fill_template("cores.overlay", chosen=chosen, nodes=_join(_core_nodes(soc)))


def _core_nodes(soc: CsrMap) -> list[str]:
    return [_core_node(soc, kind, core) for kind in KINDS for core in soc.named(kind)]


def _core_node(soc: CsrMap, kind: str, core: Peripheral) -> str:
    ranges = {"registers": core.span}
    if kind == "entropy":
        if "sha" not in soc.memories:
            raise InputError("the entropy source needs the hash core, added as `sha` with its bus")
        return _node(_label(kind, core), kind, "monpro,entropy", ranges | {"hash": soc.memories["sha"]})
    if core.memory is not None:
        ranges["memory"] = core.memory
    properties = _interrupt(soc, core)
    if kind in ("des", "aes") and has_vexriscv_cache(soc):
        properties.append("bypasses-vexriscv-cache")
    return _node(_label(kind, core), kind, f"monpro,{kind}", ranges, *properties)


def _label(kind: str, core: Peripheral) -> str:
    return KINDS[kind].label + core.name.removeprefix(kind)


def has_vexriscv_cache(soc: CsrMap) -> bool:
    """Whether the CPU has a data cache that DMA bypasses."""
    return _is_vexriscv(soc) and "config_cpu_has_dcache" in soc.constants


def _is_vexriscv(soc: CsrMap) -> bool:
    return "config_cpu_type_vexriscv" in soc.constants


def _interrupt(soc: CsrMap, core: Peripheral) -> list[str]:
    if core.irq is None:
        raise InputError(f"{core.name} has no interrupt: add `soc.irq.add({core.name!r})`")
    if _is_vexriscv(soc) and core.irq >= EXTERNAL_INTERRUPT:
        raise InputError(
            f"{core.name} has interrupt {core.irq}; Zephyr serves a VexRiscv's 0 to {EXTERNAL_INTERRUPT - 1}"
        )
    return ["interrupt-parent = <&intc0>", f"interrupts = <{core.irq} {PRIORITY}>"]


def _node(label: str, name: str, compatible: str, ranges: Mapping[str, range], *properties: str) -> str:
    """A lone range may go without a name."""
    lines = [f'compatible = "{compatible}"']
    lines.append("reg = " + ",\n      ".join(f"<{place.start:#x} {len(place):#x}>" for place in ranges.values()))
    if any(ranges):
        lines.append("reg-names = " + ", ".join(f'"{each}"' for each in ranges))
    body = "".join(f"{line};\n" for line in [*lines, *properties])
    address = next(iter(ranges.values())).start
    return f"{label}: {name}@{address:x} {{\n" + indent(body, "\t") + "};"


def _join(nodes: list[str]) -> str:
    return indent("\n\n".join(nodes), "\t\t")
