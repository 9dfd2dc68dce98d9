"""The table of boards. Importing this does not import LiteX."""

from dataclasses import dataclass, replace

from monpro.soc.config import KIB, REFERENCE, Config

MHZ = 1_000_000
# Block RAM is what small parts lack, and the binary engine takes as much of it at any digit size.
SMALL = replace(
    REFERENCE, engines=frozenset({"prime", "des"}), lanes=16, point_tables=False, ram_size=58 * KIB, clock_hz=80 * MHZ
)


@dataclass(frozen=True)
class Board:
    config: Config
    wiring: str
    """The function of `wiring.py` that gives its pins and clocking."""
    programmer: str
    """The option that tells openFPGALoader how to reach it."""

    @property
    def name(self) -> str:
        return self.config.board


_ROWS = [
    Board(replace(REFERENCE, board="ecpix5", family="ecp5"), "ecpix5", "--board=ecpix5"),
    Board(replace(SMALL, board="versa-ecp5", family="ecp5"), "versa_ecp5", "--cable=ft2232"),
    Board(
        replace(REFERENCE, board="ulx3s", family="ecp5", ethernet=False, clock_hz=50 * MHZ), "ulx3s", "--board=ulx3s"
    ),
    Board(replace(REFERENCE, board="arty", family="xilinx", clock_hz=80 * MHZ), "arty_100t", "--board=arty_a7_100t"),
    Board(
        replace(SMALL, board="arty-35t", family="xilinx", ethernet=False, ram_size=56 * KIB),
        "arty_35t",
        "--board=arty_a7_35t",
    ),
]
BOARDS = {board.name: board for board in _ROWS}
