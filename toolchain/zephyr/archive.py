"""Compiles the library, with or without the service, into an archive that Zephyr links.

It is the pinned clang's work as a whole, so Zephyr's own compiler has no part in any code that sees a secret.
"""

import struct
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from monpro.soc.config import Config
from monpro.toolchain.cache import cached, package_folder
from monpro.toolchain.firmware.build import (
    build_inputs,
    compile_sources,
    library_sources,
    product_sources,
    write_generated,
    zig_program,
)
from monpro.toolchain.firmware.image import INTERNAL_PREFIX, read_symbols
from monpro.toolchain.firmware.library_c import PUBLIC_HEADER, key_sizes_source
from monpro.toolchain.tools import run_tool

_NOT_IN_THE_LIBRARY = ("link", "sealing", "service", "store", "keys/table.c", "ports/soc/port.c", "ports/soc/start.S")
_SYMBOL = struct.Struct("<IIIBBH")


@dataclass(frozen=True)
class Target:
    """The SoC that an archive is for."""

    config: Config
    registers: str
    """The text of its `registers.h`."""
    flags: tuple[str, ...] = ()
    """For a CPU that is not MonPro's."""


def archive_files(target: Target, with_service: bool) -> dict[str, bytes]:
    """What belongs in a board's generated folder, by its name there."""
    inputs = [*build_inputs(target.config), Path(__file__), target.registers, *target.flags, repr(with_service)]
    folder = cached("zephyr-archive", inputs, partial(_build, target, with_service))
    return {
        f"libmonpro_{'service' if with_service else 'crypto'}.a": (folder / "archive.a").read_bytes(),
        f"include/{PUBLIC_HEADER}": (folder / PUBLIC_HEADER).read_bytes(),
    }


def _sources(config: Config, with_service: bool, generated: Path) -> list[Path]:
    firmware = package_folder("firmware")
    left_out = ["ports/baremetal", "ports/soc/cores.c"]
    left_out += ["ports/hosted/without_service.c"] if with_service else ["ports/hosted/service.c", *_NOT_IN_THE_LIBRARY]
    places = [*(firmware / name for name in left_out), *[generated / "commands.c"] * (not with_service)]
    if not with_service:  # Another SoC has none of their registers.
        places += [package_folder("drivers") / name for name in ("flash", "packets", "sealer", "uart")]
    everything = sorted([*product_sources(config), *(firmware / "ports" / "hosted").glob("*.[cS]")])
    everything += [*sorted(generated.glob("*.c")), *library_sources()]
    return [source for source in everything if not any(map(source.is_relative_to, places))]


def _build(target: Target, with_service: bool, folder: Path) -> None:
    ports = package_folder("firmware") / "ports"
    with TemporaryDirectory(dir=folder) as name:
        scratch = Path(name)
        generated = scratch / "generated"
        write_generated(target.config, "zephyr", {"registers.h": target.registers}, generated)
        sources = _sources(target.config, with_service, generated)
        (sizes := generated / "key_sizes.c").write_text(key_sizes_source())

        def extra_flags(source: Path) -> Sequence[str]:
            hosted = ["-DHOSTED", f"-DSTACK_SIZE={target.config.stack_size}", *["-DWITH_SERVICE"] * with_service]
            return [*target.flags, *(hosted if source.suffix == ".S" else ["-fno-lto"] * (source == sizes))]

        *objects, sizes_object = compile_sources(target.config, [*sources, sizes], generated, scratch, extra_flags)
        native = [each for each in objects if each.read_bytes().startswith(b"\x7fELF")]

        # Only a link of a whole program optimises as one, so that link is made for the object that it leaves.
        link: list[str | Path] = [zig_program(), "ld.lld"]
        roots = ["--undefined-glob=monpro_*", "--unresolved-symbols=ignore-all", "--entry=0"]
        run_tool("link the library", [*link, *roots, "--lto-obj-path=whole.o", *objects, "-o", "unused"], scratch)
        script = [f"-L{ports / 'soc'}", f"-T{ports / 'hosted' / 'archive.ld'}"]
        run_tool("link the library", [*link, "-r", *script, *native, "whole.o", "-o", "monpro.o"], scratch)
        _prefix_internal_symbols(scratch / "monpro.o")
        run_tool("archive the library", [zig_program(), "ar", "rcsD", folder / "archive.a", "monpro.o"], scratch)

        places = read_symbols(sizes_object).items()
        defined = "".join(f"#define {name} {len(place)}u\n" for name, place in places if name.startswith("MONPRO_"))
        (folder / PUBLIC_HEADER).write_text(f"{(generated / PUBLIC_HEADER).read_text()}\n{defined}")


def _prefix_internal_symbols(file: Path) -> None:
    """So the firmware keeps its own memcpy, and takes no name from an application. The longer names follow the file."""
    from elftools.elf.elffile import ELFFile

    content = bytearray(file.read_bytes())
    with file.open("rb") as stream:
        elf = ELFFile(stream)
        table = next(elf.iter_sections("SHT_SYMTAB"))
        names = bytearray(elf.get_section(table["sh_link"]).data())
        header = elf["e_shoff"] + table["sh_link"] * elf["e_shentsize"]
        for index in range(table["sh_info"], table["sh_size"] // _SYMBOL.size):  # The local ones come first.
            place = table["sh_offset"] + index * _SYMBOL.size
            start = _SYMBOL.unpack_from(content, place)[0]
            if not (name := names[start : names.index(0, start) + 1]).startswith(b"monpro_"):
                struct.pack_into("<I", content, place, len(names))
                names += INTERNAL_PREFIX.encode() + name
    struct.pack_into("<II", content, header + 16, len(content), len(names))
    file.write_bytes(content + names)
