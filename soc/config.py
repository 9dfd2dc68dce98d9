"""What can be chosen about a SoC. Importing this does not import LiteX."""

from dataclasses import asdict, dataclass, replace
from ipaddress import IPv4Address
from pathlib import Path
from typing import Literal

from monpro.soc.cores import ENGINES
from monpro.spec.errors import InputError

KIB = 1024
WIDE_LANES = 128


@dataclass(frozen=True)
class NetworkAddress:
    ip: IPv4Address = IPv4Address("192.168.1.50")  # noqa: RUF009 (it is immutable)
    mac: int = 0x02_4D_50_00_00_01
    """From the locally administered range."""


@dataclass(frozen=True)
class Config:
    """The build parameters of one SoC. The defaults are the reference configuration."""

    engines: frozenset[str] = ENGINES
    lanes: int = 64
    """Multipliers of the prime engine."""
    digit_size: int = 32
    """Bits of one operand that the binary engine takes in a cycle."""
    point_tables: bool = True
    """Whether the firmware has multiples of the base points, which speed up signing and cost ROM."""
    ethernet: bool = True
    large_links: bool = True
    """Whether the links have the memory for many connections and requests in flight, and gateware for their frames
    and their cipher."""
    rom_size: int = 256 * KIB
    """The most that the firmware image may take. A bitstream spends block RAM only on the image itself."""
    ram_size: int = 120 * KIB
    clock_hz: int = 90_000_000
    family: Literal["sim", "ecp5", "xilinx"] = "sim"
    board: str = "sim"
    firmware: str | None = None
    """`baremetal`, `zephyr` or a Zephyr application's folder. For None, see `toolchain/ports.py`."""
    holds_zephyr: bool = True
    """Whether the part has the block RAM for MonPro's Zephyr firmware."""
    has_store: bool = True
    """Whether it has that for the key store, and so a core for the flash."""
    weaknesses: frozenset[str] = frozenset()
    """For tests and measurements of a simulated device: names from `firmware/weaknesses.h`, in lower case."""
    function_unit: Path | None = None
    """A folder that never changes, with custom instructions for the CPU: `Cfu.v`, and `function_unit.h` for C."""
    ed25519: bool = True
    """Whether the prime engine, if there is one, has Ed25519, whose routines and table cost block RAM."""

    def __post_init__(self) -> None:
        if unknown := self.engines - ENGINES:
            raise InputError(f"unknown engine {min(unknown)!r}: choose from {', '.join(sorted(ENGINES))}")
        if "prime" not in self.engines:  # Its software needs the RAM, and its block RAM is free.
            object.__setattr__(self, "ram_size", max(self.ram_size, (132 if self.has_store else 68) * KIB))
        if self.function_unit and self.has_store:  # That CPU has no compressed instructions.
            object.__setattr__(self, "rom_size", max(self.rom_size, 256 * KIB))
        if "lattice" in self.engines and not self.large_links:
            raise InputError(f"{self.board} has too little block RAM for the lattice engine's keys and signatures")
        if self.firmware == "zephyr" and not self.holds_zephyr:
            raise InputError(f"{self.board} has too little block RAM for Zephyr: it runs the bare-metal firmware")
        if self.weaknesses and self.family != "sim":
            raise InputError("only a simulated device can be weakened")
        if self.function_unit and self.runs_zephyr:
            raise InputError("custom instructions need the bare-metal firmware: Zephyr does not save their state")

    @property
    def runs_zephyr(self) -> bool:
        return self.firmware not in (None, "baremetal")

    @property
    def has_ed25519(self) -> bool:
        return self.ed25519 and "prime" in self.engines

    @property
    def stack_size(self) -> int:
        """The deepest that the firmware goes, with a margin. A power in software keeps its table there."""
        return (9 if "prime" in self.engines else 15) * KIB - (0 if self.has_store else 256)

    def fingerprint(self) -> str:
        """Equal for equal SoCs, in every process."""
        return repr(asdict(self) | {"engines": sorted(self.engines), "firmware": None, "weaknesses": None})


def widened(config: Config) -> Config:
    """The wide configuration spends the binary, AES and lattice engines' logic on RSA, and has a slower clock."""
    clock_hz = min(config.clock_hz, 75_000_000)
    return replace(config, lanes=WIDE_LANES, engines=config.engines - {"binary", "aes", "lattice"}, clock_hz=clock_hz)


REFERENCE = Config()
WITHOUT_ENGINES = Config(engines=frozenset())
WIDE = widened(REFERENCE)
