"""The table of boards. Importing this does not import LiteX."""

from dataclasses import dataclass, replace

from monpro.soc.config import KIB, REFERENCE, Config
from monpro.spec.errors import InputError

Revision = tuple[int, ...]

MHZ = 1_000_000
ROM_STEP = 8 * KIB  # Yosys gives a ROM blocks of 2,048 words.
# Small parts lack block RAM, and have not the LUTs for every engine.
SMALL = replace(
    REFERENCE,
    engines=frozenset({"prime", "des"}),
    lanes=16,
    point_tables=False,
    large_links=False,
    ed25519=False,
    ram_size=56 * KIB,
    clock_hz=80 * MHZ,
    holds_zephyr=False,
    has_store=False,
)


@dataclass(frozen=True)
class Board:
    config: Config
    wiring: str
    """The function of `wiring.py` that gives its pins and clocking."""
    programmer: str
    """The option that tells openFPGALoader how to reach it."""
    rom_budget: int = 176 * KIB
    """The ROM's size for any firmware that fits it, so that all of those share one route."""
    revision: Revision | None = None
    """The circuit board's, if its pins depend on that. `wiring` is given it."""
    known_revisions: tuple[tuple[Revision, Revision], ...] = ()
    """The first and the last of each range whose pins are known."""
    after_bootloader: int | None = None
    """Where in the flash its maker's bootloader, if one is installed, looks for a bitstream."""

    def __post_init__(self) -> None:
        if self.revision is None or any(first <= self.revision <= last for first, last in self.known_revisions):
            return
        if not self.known_revisions:
            raise InputError(f"{self.name} takes no --revision: only one set of pins is known for it")
        ranges = (" to ".join(".".join(map(str, end)) for end in dict.fromkeys(ends)) for ends in self.known_revisions)
        raise InputError(f"the revision of a {self.name}, as printed on it, must be {' or '.join(ranges)}")

    @property
    def name(self) -> str:
        return self.config.board

    def rom_size(self, image_size: int) -> int:
        """Options that put more into software may need more than the budget."""
        return max(self.rom_budget, image_size + -image_size % ROM_STEP)


_ROWS = [
    Board(replace(REFERENCE, board="ecpix5", family="ecp5"), "ecpix5", "--board=ecpix5"),
    Board(replace(SMALL, board="versa-ecp5", family="ecp5"), "versa_ecp5", "--cable=ft2232", rom_budget=80 * KIB),
    Board(
        replace(REFERENCE, board="ulx3s", family="ecp5", ethernet=False, clock_hz=50 * MHZ),
        "ulx3s",
        "--board=ulx3s",
        revision=(3, 1, 7),
        known_revisions=(((2, 0), (3, 0, 8)), ((3, 1, 4), (3, 1, 4)), ((3, 1, 6), (3, 1, 8))),
        after_bootloader=0x200000,
    ),
    Board(replace(REFERENCE, board="arty", family="xilinx", clock_hz=80 * MHZ), "arty_100t", "--board=arty_a7_100t"),
    Board(
        replace(SMALL, board="arty-35t", family="xilinx", ethernet=False, ram_size=52 * KIB),
        "arty_35t",
        "--board=arty_a7_35t",
        rom_budget=76 * KIB,
    ),
]
BOARDS = {board.name: board for board in _ROWS}
