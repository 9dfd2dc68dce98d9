"""Puts new firmware into a design that Vivado has routed, with `updatemem`.

The design stays in its build folder and out of the cache, since it holds the link key.
"""

import shutil
from pathlib import Path
from xml.etree import ElementTree

from monpro.spec.errors import DeviceError
from monpro.toolchain.boards.project import Project
from monpro.toolchain.cache import digest_of
from monpro.toolchain.tools import find_program

BANK_FILES = "rom*.mem"
_TOOL = "updatemem"
_SYNC_WORD = bytes.fromhex("aa995566")


class RoutedDesign:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._bitstream, self._stamp = project.file("routed.bit"), project.file("routed.sum")

    def is_current(self) -> bool:
        """Whether one was kept of the gateware that is in the folder now."""
        files = self._bitstream, self._stamp, self._project.file("mmi")
        return all(map(Path.exists, files)) and self._stamp.read_text() == self._gateware()

    def forget(self) -> None:
        for file in self._stamp, self._bitstream, self._project.file("mmi"):
            file.unlink(missing_ok=True)

    def keep(self) -> None:
        """Keeps Vivado's bitstream, but only if `updatemem` changes nothing in it when given the same firmware.

        That shows that the two tools agree on where each bit of the ROM lies.
        """
        project, trial = self._project, self._project.file("trial.bit")
        shutil.copy(project.file("bit"), self._bitstream)
        try:
            self._update(trial)
            if _configuration(trial) != _configuration(self._bitstream):
                raise DeviceError(f"{_TOOL} does not reproduce Vivado's bitstream")
            self._stamp.write_text(self._gateware())
        except (DeviceError, OSError, ElementTree.ParseError) as error:
            self._bitstream.unlink()
            project.announce(f"new firmware will need a new route: {error}")
        finally:
            trial.unlink(missing_ok=True)

    def take_firmware(self) -> None:
        self._project.announce("putting the firmware into the routed design")
        self._project.file("bin").unlink(missing_ok=True)  # Vivado's image for the flash has the old firmware.
        self._update(self._project.file("bit"))

    def _update(self, result: Path) -> None:
        project = self._project
        if not find_program(_TOOL):
            raise DeviceError(f"{_TOOL} is not on the PATH; it comes with Vivado")
        instances = [each.get("InstPath", "") for each in ElementTree.parse(project.file("mmi")).iter("MemoryArray")]
        banks = []
        for file in sorted(project.folder.glob(BANK_FILES)):
            places = [path for path in instances if path.partition("/")[0] == file.stem]
            if len(places) != 1:
                raise DeviceError(f"{project.file('mmi')} has {len(places)} memories for {file.name}")
            banks += ["-data", file.name, "-proc", *places]
        files = ["-meminfo", project.file("mmi").name, "-bit", self._bitstream.name, "-out", result.name]
        result.unlink(missing_ok=True)
        project.run(_TOOL, "-force", *files, *banks)
        if not result.exists():
            raise project.failure(_TOOL)

    def _gateware(self) -> str:
        """Of all that the routed design depends on. The Verilog has the ROM's size."""
        patterns = "*.v", "*.init", "*.xdc", self._project.file("tcl").name
        return digest_of(file for pattern in patterns for file in sorted(self._project.folder.glob(pattern)))


def _configuration(bitstream: Path) -> bytes:
    """Without the header, which has the time."""
    return bitstream.read_bytes().partition(_SYNC_WORD)[2]
