from monpro.soc.boards.table import BOARDS
from tests.toolchain.boards.test_budget import ZEPHYR_RAM, ZEPHYR_ROM, bytes_used


def test_zephyr_adds_no_more_than_is_kept_for_it():
    (rom, ram), (bare_rom, bare_ram) = (bytes_used(BOARDS["ecpix5"], port) for port in ("zephyr", "baremetal"))
    assert rom - bare_rom <= ZEPHYR_ROM
    assert ram - bare_ram <= ZEPHYR_RAM
