"""Chooses between bare metal and Zephyr, and builds the firmware."""

import os
from collections.abc import Sequence
from pathlib import Path

from monpro.soc.config import Config
from monpro.toolchain.firmware.build import build_bare_metal
from monpro.toolchain.firmware.image import Firmware
from monpro.toolchain.zephyr.build import build_with_zephyr
from monpro.toolchain.zephyr.workspace import has_own_workspace


def chosen_port(config: Config) -> str:
    """What `config` names; else for a simulator MONPRO_FIRMWARE; else Zephyr if `make zephyr-setup` has run."""
    if named := config.firmware or (config.family == "sim" and os.environ.get("MONPRO_FIRMWARE")):
        return named
    return "zephyr" if config.holds_zephyr and not config.function_unit and has_own_workspace() else "baremetal"


def build_firmware(
    config: Config, soc_folder: Path, application: Sequence[Path] = (), application_flags: Sequence[str] = ()
) -> Firmware:
    """See `build_bare_metal`. An `application` always runs there."""
    port = "baremetal" if application else chosen_port(config)
    if port == "baremetal":
        return build_bare_metal(config, soc_folder, application, application_flags)
    return build_with_zephyr(config, soc_folder, port)
