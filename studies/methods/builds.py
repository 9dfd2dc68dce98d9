"""Builds the benchmark image, for the simulated SoC or for this computer, and starts it."""

import os
import socket
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from monpro.sim.simulator import Simulator
from monpro.soc.config import WITHOUT_ENGINES
from monpro.studies.instructions.config import with_instructions
from monpro.studies.methods import gf2
from monpro.studies.methods.image import Image
from monpro.studies.methods.table import METHODS, Build
from monpro.toolchain.cache import cached, source_files
from monpro.toolchain.firmware.build import HOT_FLAGS, include_flags, product_sources
from monpro.toolchain.firmware.image import Firmware
from monpro.toolchain.tools import run_tool

_FOLDER = Path(__file__).parent
_SERVICE, _NATIVE_PORT = _FOLDER / "image.c", _FOLDER / "native_port.c"
INCLUDE_FLAGS = [f"-I{_FOLDER}"]
# All that the methods take from the product.
_BORROWED = ("natural.c", "montgomery.c", "polynomial.c")
_TABLE = """#include "method.h"
method {functions};
method *method_at(uint32_t index)
{{
    static _Alignas(CACHE_BYTES) method *const methods[] = {{{functions}}};
    return methods[index];
}}
"""


def _sources(functions: Sequence[str], has_tables: bool) -> list[Path]:
    text = _TABLE.format(functions=", ".join(functions))

    def generate(folder: Path) -> None:
        products = (gf2.product(a, b) for a in range(256) for b in range(256)) if has_tables else ()
        rows = [f"{{{','.join(map(str, row))}}}" for row in zip(*[iter(products)] * 256, strict=True)]
        tables = f"const uint16_t byte_products[256][256] = {{{','.join(rows)}}};\n" * has_tables
        (folder / "table.c").write_text(text + tables)

    generated = cached("methods", [Path(__file__), text, repr(has_tables)], generate) / "table.c"
    # In the order of the link; see method_at in method.h.
    return [_SERVICE, generated, *sorted({*_FOLDER.rglob("*.[ch]")} - {_SERVICE, _NATIVE_PORT})]


def _code_bytes(firmware: Firmware) -> int:
    """Of the methods, which are the functions between `method_at` and the constants."""
    from elftools.elf.elffile import ELFFile

    symbols = firmware.symbols()
    span = range(symbols["method_at"].stop, symbols["tables_start"].start)
    with firmware.elf.open("rb") as file:
        table = next(ELFFile(file).iter_sections("SHT_SYMTAB"))
        functions = (each for each in table.iter_symbols() if each["st_info"]["type"] == "STT_FUNC")  # type: ignore[attr-defined]
        return sum({each["st_value"]: each["st_size"] for each in functions if each["st_value"] in span}.values())


@contextmanager
def simulated_image(build: Build = Build.PLAIN) -> Iterator[Image]:
    """It has the methods of that build, and times them."""
    functions = list(dict.fromkeys(method.function for method in METHODS if method.build is build))
    config = with_instructions(WITHOUT_ENGINES) if build is Build.INSTRUCTIONS else WITHOUT_ENGINES
    flags = [*INCLUDE_FLAGS, *HOT_FLAGS, *["-DHALVES"] * (build is Build.HALVES)]
    with Simulator(
        config, application=_sources(functions, build is Build.TABLES), application_flags=flags
    ) as simulator:
        yield Image(simulator.uart, functions, partial(_code_bytes, simulator.build.firmware))


@contextmanager
def native_image(*extra_flags: str) -> Iterator[Image]:
    """It counts the methods' operations, and runs a thousand times faster than the simulated one.

    It has every method but MiniPASS, which needs the SoC's hash core.
    """
    functions = list(dict.fromkeys(method.function for method in METHODS if method.build is not Build.MINIPASS))
    own = [source for source in _sources(functions, has_tables=True) if source.parent != _FOLDER / "hoffstein"]
    own.append(_NATIVE_PORT)
    borrowed = [source for source in product_sources(WITHOUT_ENGINES) if source.name in _BORROWED]
    # The firmware's own C library is for the SoC alone.
    folders = [flag for flag in include_flags(_FOLDER) if not Path(flag[2:], "string.h").exists()]
    flags = ["-std=c11", "-w", "-DCOUNTING", "-DKERNEL_COUNTER=(*backend_products)", *folders, *extra_flags]

    def build(folder: Path) -> None:
        sources = [source for source in (*own, *borrowed) if source.suffix == ".c"]
        run_tool("compile the methods", [os.environ.get("CC", "cc"), *flags, *sources, "-o", folder / "image"])

    headers = [*source_files("firmware", ".h"), *source_files("drivers", ".h")]
    program = cached("native-methods", [*flags, *own, *borrowed, *headers], build) / "image"
    near, far = socket.socketpair()
    with far:
        process = subprocess.Popen([program], stdin=far.fileno(), stdout=far.fileno())
    with process, near:
        yield Image(near, functions)
