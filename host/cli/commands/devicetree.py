"""`devicetree`."""

import shlex
from pathlib import Path

from monpro.cli.parser import Arguments, Commands
from monpro.cli.soc_options import add_soc_options, apply_soc_options
from monpro.cli.terminal import naming
from monpro.errors import InputError
from monpro.soc.boards.table import BOARDS
from monpro.soc.config import REFERENCE, Config

_CONFIGS = {"sim": REFERENCE} | {name: board.config for name, board in BOARDS.items()}


def register(commands: Commands) -> None:
    summary = "write a Zephyr board for a MonPro SoC, or an overlay for its cores in another"
    parser = commands.add("devicetree", devicetree, summary, "monpro devicetree build/csr.json --out monpro")
    parser.add_argument("soc", metavar="SOC", help=f"{', '.join(_CONFIGS)}, or any LiteX SoC's csr.json")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="the folder to fill")
    add_soc_options(parser, with_firmware=False)


def devicetree(arguments: Arguments) -> None:
    """Prints the options that `west build` then needs."""
    from monpro.toolchain.zephyr.workspace import module_root

    folder = arguments.out.absolute()
    if arguments.soc in _CONFIGS:
        options = _write_board(apply_soc_options(arguments, _CONFIGS[arguments.soc]), folder)
    elif apply_soc_options(arguments, REFERENCE) != REFERENCE:
        raise InputError("the SoC options do not apply to a csr.json, which says what its SoC has")
    else:
        options = _write_overlay(Path(arguments.soc), folder)
    print(shlex.join([*options, f"-DEXTRA_ZEPHYR_MODULES={module_root()}"]))


def _write_board(config: Config, folder: Path) -> list[str]:
    from monpro.soc.bare import bare_soc
    from monpro.soc.header import firmware_inputs
    from monpro.toolchain.zephyr.archive import Target, archive_files
    from monpro.toolchain.zephyr.board import board_name, write_board, write_files

    soc_files = firmware_inputs(bare_soc(config))
    generated = write_board(config, soc_files, folder) / "generated"
    for with_service in (False, True)[: 1 + config.holds_zephyr]:
        write_files(generated, archive_files(Target(config, soc_files["registers.h"]), with_service))
    return [f"-DBOARD={board_name(config)}", f"-DBOARD_ROOT={folder}"]


def _write_overlay(csr_json: Path, folder: Path) -> list[str]:
    from monpro.toolchain.zephyr.csr_map import CsrMap
    from monpro.toolchain.zephyr.foreign import OVERLAY, write_overlay

    if not csr_json.exists():
        raise InputError(f"{csr_json} is neither a file nor one of {', '.join(_CONFIGS)}")
    with naming(str(csr_json), InputError):
        write_overlay(CsrMap(csr_json.read_bytes()), folder)
    return [f"-DEXTRA_DTC_OVERLAY_FILE={folder / OVERLAY}", f"-DMONPRO_GENERATED={folder}"]
