"""The firmware fits each board's ROM and RAM, and those fit the board's share of block RAM."""

from dataclasses import replace
from math import ceil

import pytest

from monpro.soc.boards import wiring
from monpro.soc.boards.table import BOARDS
from monpro.soc.boards.top import BoardSoC
from monpro.soc.config import KIB, NetworkAddress
from monpro.soc.header import firmware_inputs
from monpro.toolchain.firmware.build import written_inputs
from monpro.toolchain.ports import build_firmware

BUDGETS = {"ecpix5": (208, 69), "versa-ecp5": (97, 33)}
"""The block RAMs that a design may take, and those that are neither ROM nor RAM. The route's test holds the second."""
QUICK = ("ecpix5", "versa-ecp5", "arty-35t")
"""The other boards have the first one's budgets, and no more firmware."""
ZEPHYR_ROM, ZEPHYR_RAM = 9_216, 3_072
"""The most bytes that the kernel adds."""


def block_rams(board):
    """On an ECP5. The ROM uses all 18 bits of a block's 1,024 words, and the RAM two bytes."""
    _, others = BUDGETS[board.name]
    return others + ceil(8 * board.rom_budget / (18 * KIB)) + ceil(board.config.ram_size / (2 * KIB))


def bytes_used(board, port):
    soc = BoardSoC(wiring.wiring_of(board), board.config, NetworkAddress())
    with written_inputs(firmware_inputs(soc)) as folder:
        firmware = build_firmware(replace(board.config, firmware=port), folder)
    symbols = firmware.symbols()
    ram_end = symbols["_image_ram_end" if port == "zephyr" else "data_limit"].start
    return firmware.image.stat().st_size, ram_end - symbols["ram_start"].start


@pytest.mark.parametrize("name", BUDGETS)
def test_memories_leave_block_ram_to_spare(name):
    assert block_rams(BOARDS[name]) <= BUDGETS[name][0]


@pytest.mark.parametrize(
    "name", [*QUICK, *(pytest.param(name, marks=pytest.mark.full) for name in BOARDS if name not in QUICK)]
)
def test_firmware_fits_its_budgets(name):
    board = BOARDS[name]
    rom, ram = bytes_used(board, "baremetal")
    assert rom + ZEPHYR_ROM * board.config.holds_zephyr <= board.rom_budget
    assert ram + ZEPHYR_RAM * board.config.holds_zephyr <= board.config.ram_size
