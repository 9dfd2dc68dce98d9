"""Writes what the Zephyr drivers and the library need to serve MonPro's cores in somebody else's LiteX SoC."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from monpro.soc.bare import bare_soc
from monpro.soc.config import Config
from monpro.soc.cores import CORES, ENGINES
from monpro.soc.header import cores_header
from monpro.soc.register_map import Core, read_cores
from monpro.spec.errors import InputError
from monpro.toolchain.zephyr.archive import Target, archive_files
from monpro.toolchain.zephyr.board import write_files
from monpro.toolchain.zephyr.cores import KINDS
from monpro.toolchain.zephyr.csr_map import CsrMap, Peripheral
from monpro.toolchain.zephyr.devicetree import has_vexriscv_cache, overlay

OVERLAY = "monpro.overlay"


def write_overlay(soc: CsrMap, folder: Path) -> None:
    """The library is left out unless the SoC has every core that it needs with those engines."""
    if not any(soc.named(kind) for kind in KINDS):
        raise InputError(f"the SoC has no core named {', '.join(KINDS)}")
    config = _equal_config(soc)
    registers = cores_header(_describe_cores(soc, config))
    registers += "\n#define SOC_IS_FOREIGN\n#define SOC_SIMULATED 0\n#define SOC_LARGE_LINKS 0\n"
    registers += f"#define SOC_LANES {config.lanes}\n#define SOC_DIGIT_SIZE {config.digit_size}\n"
    registers += "#define SOC_COHERENT_DMA\n" * (not has_vexriscv_cache(soc))
    files = {OVERLAY: overlay(soc).encode(), "registers.h": registers.encode()}
    if all(soc.named(name) for name, core in CORES.items() if core.is_built_with(config.engines)):
        extensions = "imc" if "config_cpu_variant_imac" in soc.constants else "im"
        files |= archive_files(Target(config, registers, (f"-march=rv32{extensions}_zicsr_zifencei",)), False)
    write_files(folder, files)


def _describe_cores(soc: CsrMap, config: Config) -> list[Core]:
    """csr.json has neither fields nor microprograms, so those come from equal cores that are built here."""
    models = [model for model in read_cores(bare_soc(config)) if model.name in {*KINDS, *CORES}]
    cores = []
    for model in models:
        instances = soc.named(model.name)
        for instance in instances:
            _check(instance, model)
        cores += [
            replace(model, origin=first.span.start, memory=first.memory, irq=first.irq) for first in instances[:1]
        ]
    return cores


def _equal_config(soc: CsrMap) -> Config:
    parameters: dict[str, Any] = {}
    for name, kind in KINDS.items():
        if kind.parameter is not None and soc.named(name):
            values = [soc.constants.get(f"{core.name}_{kind.parameter}") for core in soc.named(name)]
            if not isinstance(values[0], int) or values.count(values[0]) != len(values):
                raise InputError(f"every {name} engine must show the same constant `{kind.parameter}`, not {values}")
            parameters[kind.parameter] = values[0]
    engines = frozenset(name for name in ENGINES if soc.named(name))
    return Config(engines=engines, ed25519=bool(soc.constants.get("prime_ed25519")), has_store=False, **parameters)


def _check(instance: Peripheral, model: Core) -> None:
    offsets = {name: place.start - instance.span.start for name, place in instance.registers.items()}
    if offsets != {register.name: register.offset for register in model.registers}:
        raise InputError(f"the registers of {instance.name} are not those of this MonPro release's core")
    if model.memory is not None and len(instance.memory or ()) < len(model.memory):
        raise InputError(f"the bus of {instance.name} needs a region of that name, of {len(model.memory)} bytes")
