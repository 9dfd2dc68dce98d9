"""Builds MonPro's Zephyr firmware, or any other Zephyr application, with CMake and Ninja."""

import shutil
from collections.abc import Callable, Sequence
from pathlib import Path

from monpro.soc.config import Config
from monpro.spec.errors import DeviceError, InputError
from monpro.toolchain.cache import cache_folder, cached, package_folder
from monpro.toolchain.firmware.build import build_inputs
from monpro.toolchain.firmware.image import Firmware
from monpro.toolchain.tools import run_tool
from monpro.toolchain.zephyr.archive import Target, archive_files
from monpro.toolchain.zephyr.board import board_name, write_board, write_files
from monpro.toolchain.zephyr.workspace import Workspace, find_workspace

_SOC_FILES = ("csr.json", "registers.h")


def check_zephyr(firmware: str | None) -> None:
    """Lets a long build stop at once if the application or the workspace is missing."""
    _application(firmware or "")
    find_workspace().cmake_command()


def build_with_zephyr(config: Config, soc_folder: Path, port: str) -> Firmware:
    """`port` is `zephyr` or an application's folder. Of Zephyr's tree the cache knows only place and version."""
    application, workspace = _application(port), find_workspace()
    soc_files = {name: (soc_folder / name).read_text() for name in _SOC_FILES}
    surroundings: list[str | Path] = [str(application), config.board, *workspace.cmake_command()]
    surroundings += [str(workspace.zephyr), workspace.zephyr / "VERSION"]
    inputs = [*surroundings, *soc_files.values(), *build_inputs(config)]
    for folder in [*map(package_folder, ("drivers", "toolchain.zephyr", "zephyr")), application]:
        inputs += _files_in(folder)

    def build(folder: Path) -> None:
        from filelock import FileLock

        # Unlike the cache's other entries this one changes: it is where Ninja finds what an edit has left alone.
        root = cached("zephyr-work", surroundings, lambda empty: None)
        with FileLock(root / "lock"):
            generated = write_board(config, soc_files, root) / "generated"

            def add_archive(settings: Sequence[str]) -> None:
                if "CONFIG_MONPRO_CRYPTO=y" in settings:
                    target = Target(config, soc_files["registers.h"])
                    write_files(generated, archive_files(target, "CONFIG_MONPRO_SERVICE=y" in settings))

            options = [f"-DBOARD={board_name(config)}", f"-DBOARD_ROOT={root}"]
            result = compile_application(workspace, application, root / "build", options, add_archive)
            shutil.copy(result / "zephyr.elf", Firmware(folder).elf)
            shutil.copytree(generated, Firmware(folder).generated, ignore=shutil.ignore_patterns("*.a"))
            Firmware(folder).write_image((result / "zephyr.bin").read_bytes())

    return Firmware(cached("zephyr", inputs, build), port)


def compile_application(
    workspace: Workspace,
    application: Path,
    folder: Path,
    options: Sequence[str],
    once_configured: Callable[[Sequence[str]], None] = lambda settings: None,
) -> Path:
    """Builds in `folder`, and returns where the image is. `once_configured` is given the lines of `.config`.

    CMake runs again only if a file has come or gone, or one of those that it reads has changed.
    """
    cmake, *usual = workspace.cmake_command()

    def run(*arguments: str | Path) -> None:
        run_tool("build with Zephyr", [cmake, *arguments], workspace.zephyr, {"ZEPHYR_BASE": str(workspace.zephyr)})

    # CMake remembers which configurations and overlays it found, and the module's sources.
    places = (application, package_folder("drivers"), package_folder("zephyr"))
    listing = "\n".join([*options, *(str(file) for place in places for file in _files_in(place))])
    configured = folder / "configured.txt"
    try:
        if configured.exists() and configured.read_text() == listing:
            run("--build", folder, "--target", "build.ninja")
        else:
            shutil.rmtree(folder, ignore_errors=True)
            run("-S", application, "-B", folder, *usual, *options)
            configured.write_text(listing)
        once_configured((folder / "zephyr" / ".config").read_text().splitlines())
        run("--build", folder)
    except DeviceError as error:
        log = cache_folder() / "zephyr.log"
        log.write_text("".join(getattr(error, "__notes__", [])))
        raise DeviceError(f"{error}; see {log}") from error
    return folder / "zephyr"


def _application(firmware: str) -> Path:
    folder = package_folder("firmware") / "ports" / "zephyr" if firmware == "zephyr" else Path(firmware).absolute()
    if not (folder / "CMakeLists.txt").is_file():
        raise InputError(f"firmware {firmware!r} is not baremetal, zephyr, or a folder with a Zephyr application")
    return folder


def _files_in(folder: Path) -> list[Path]:
    def is_source(path: Path) -> bool:
        first, *_ = parts = path.relative_to(folder).parts
        return first != "build" and not any(part.startswith((".", "__pycache__")) for part in parts)

    return sorted(path for path in folder.rglob("*") if path.is_file() and is_source(path))
