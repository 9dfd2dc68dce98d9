"""Writes an out-of-tree Zephyr board for a MonPro SoC."""

from collections.abc import Mapping
from pathlib import Path

from monpro.soc.config import Config
from monpro.toolchain.zephyr.csr_map import CsrMap
from monpro.toolchain.zephyr.devicetree import board_devicetree, fill_template


def board_name(config: Config) -> str:
    return f"monpro_{config.board}".replace("-", "_")


def write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    """One that is there already keeps its time, so that nothing is rebuilt for it."""
    for name, content in files.items():
        if not (path := folder / name).exists() or path.read_bytes() != content:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)


def write_board(config: Config, soc_files: Mapping[str, str], root: Path) -> Path:
    """Makes `root` a board root, from the SoC's `firmware_inputs`. Returns the board's folder.

    Its `generated` folder has the drivers' register header.
    """
    soc, name = CsrMap(soc_files["csr.json"]), board_name(config)
    files = {
        "board.yml": fill_template("board.yml", name=name, board=config.board),
        f"Kconfig.{name}": fill_template("board.kconfig", symbol=name.upper()),
        f"{name}_defconfig": fill_template("board.defconfig"),
        f"{name}.dts": board_devicetree(soc, config.board),
        "generated/registers.h": soc_files["registers.h"],
    }
    folder = root / "boards" / "monpro" / name
    write_files(folder, {file: text.encode() for file, text in files.items()})
    return folder
