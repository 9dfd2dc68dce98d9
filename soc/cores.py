"""The table of cores. Importing this does not import LiteX.

A row's position decides the core's addresses and interrupt, so new rows go last.
"""

import pkgutil
from dataclasses import dataclass
from typing import Any

from monpro.spec.errors import InputError


@dataclass(frozen=True)
class Core:
    name: str
    """Of its folders in gateware/ and drivers/, and what a SoC adds it as."""
    class_name: str
    """In `core.py` of its gateware's folder."""
    arguments: tuple[str, ...] = ()
    """The fields of `Config` that the class is given."""
    is_engine: bool = False
    """An engine is built only when `Config.engines` lists it."""
    rests: bool = True
    """Whether it changes no state from 16 cycles after it was last `status.busy` or addressed, so that the simulator
    may stop its clock."""
    part_of: str | None = None
    """The engine without which it is left out."""
    interrupt: int | None = None
    """In place of its position's. Zephyr serves only lines 0 to 10, so later rows take unused ones."""

    def is_built_with(self, engines: frozenset[str]) -> bool:
        return self.name in engines if self.is_engine else self.part_of in {None, *engines}

    def sizes(self, config: object) -> dict[str, int]:
        """The arguments that set how large and fast it is."""
        return {name: getattr(config, name) for name in self.arguments if name not in ("family", "has_ed25519")}


_ROWS = [
    Core("sha", "ShaCore"),
    Core("entropy", "EntropyCore", ("family",), rests=False),
    Core("des", "DesEngine", ("family",), is_engine=True),
    Core("prime", "PrimeEngine", ("lanes", "has_ed25519"), is_engine=True),
    Core("binary", "BinaryEngine", ("digit_size",), is_engine=True),
    Core("aes", "AesEngine", is_engine=True),
    Core("inverter", "Inverter", part_of="prime"),
    Core("lattice", "LatticeEngine", is_engine=True, interrupt=10),
]
CORES = {core.name: core for core in _ROWS}
ENGINES = frozenset(core.name for core in _ROWS if core.is_engine)


def build_core(name: str, config: object) -> Any:
    """Not a method, since Migen would put its class's name into that of every signal."""
    core = CORES[name]
    make = pkgutil.resolve_name(f"monpro.gateware.{name}.core:{core.class_name}")
    try:
        return make(*(getattr(config, argument) for argument in core.arguments))
    except ValueError as error:  # A core judges its own parameters.
        raise InputError(str(error)) from error
