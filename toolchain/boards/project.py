"""A board's build folder, and the tools that run in it."""

import json
import subprocess
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from importlib.metadata import requires, version
from pathlib import Path
from typing import Any

from monpro.soc.config import REFERENCE
from monpro.spec.errors import DeviceError, InputError
from monpro.toolchain.tools import find_program

TOP = "monpro"


@dataclass(frozen=True)
class Project:
    """Holds the Verilog and the constraints. Tools get relative paths: YoWASP sees only some absolute ones."""

    folder: Path
    platform: Any
    seed: int
    announce: Callable[[str], None]
    clock_hz: int = REFERENCE.clock_hz

    def file(self, suffix: str) -> Path:
        return self.folder / f"{TOP}.{suffix}"

    def log(self, tool: str) -> Path:
        return self.folder / f"{tool}.log"

    def run(
        self,
        tool: str,
        *arguments: str,
        may_fail: bool = False,
        output: Path | None = None,
        progress: Callable[[str], str | None] = lambda _line: None,
    ) -> bool:
        """Tells whether the tool succeeded. What it prints goes to `output`, or else to its log.

        `progress` sees each line, and may give a step to announce.
        """
        self.log(tool).write_text("")
        with (
            (output or self.log(tool)).open("wb", buffering=0) as log,
            subprocess.Popen(
                [find_tool(tool), *arguments],
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
            ) as process,
        ):
            try:
                for line in process.stdout or ():
                    log.write(line)
                    if step := progress(line.decode(errors="replace")):
                        self.announce(step)
            except BaseException:
                process.kill()
                raise
        if process.returncode != 0 and not may_fail:
            raise self.failure(tool)
        return process.returncode == 0

    def failure(self, tool: str) -> DeviceError:
        errors = [line for line in self.log(tool).read_text(errors="replace").splitlines() if "ERROR" in line]
        return DeviceError(f"{tool} failed{': ' + errors[0].strip() if errors else ''}; see {self.log(tool)}")

    def synthesis_script(self, *commands: str) -> list[str]:
        sources = " ".join(source for source, *_ in self.platform.sources)
        return [
            f"read_verilog -defer {sources}",
            'attrmap -tocase keep -imap keep="true" keep=1 -imap keep="false" keep=0 -remove keep=0',
            *commands,
        ]

    def synthesise(self, *commands: str) -> None:
        self.announce("synthesising")
        self.file("ys").write_text("\n".join(self.synthesis_script(*commands)) + "\n")
        # It writes its own log, because YoWASP's build prints nothing more once ABC has run.
        self.run("yosys", "-q", "-l", self.log("yosys").name, f"{TOP}.ys", output=self.log("yosys-warnings"))

    def synthesised_cells(self, command: str) -> Counter[str]:
        """Synthesises, and counts the cells of each type."""
        self.synthesise(command, f"tee -q -o {TOP}.cells stat -json")
        return Counter(json.loads(self.file("cells").read_text())["design"]["num_cells_by_type"])


def find_tool(name: str) -> str:
    """YoWASP's build, which is the tested one, or else a native one."""
    program = find_program(f"yowasp-{name}") or find_program(name)
    if program is None:
        raise missing_board_tools(name)
    return program


def tool_identity(name: str) -> str | Path:
    """As an input of the cache: it changes when the tool does."""
    program = Path(find_tool(name))
    return version(program.stem) if program.name.startswith("yowasp-") else program


def missing_board_tools(name: str) -> InputError:
    packages = [line.split(";")[0].strip() for line in requires("monpro") or [] if "boards" in line.partition(";")[2]]
    return InputError(f"{name} is missing: pip install {' '.join(packages)}")
