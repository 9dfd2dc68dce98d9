"""A finished build of the firmware."""

from dataclasses import dataclass
from pathlib import Path

from monpro.spec.errors import InputError

LINK_KEY_PLACE = range(4, 36)
"""In the image. See start.S."""
INTERNAL_PREFIX = "monpro_internal_"
"""Keeps the firmware's global symbols apart from those of a kernel that is linked with it."""


@dataclass(frozen=True)
class Firmware:
    folder: Path
    port: str = "baremetal"
    """`baremetal`, `zephyr`, or the folder of another Zephyr application."""

    @property
    def image(self) -> Path:
        """The ROM's contents."""
        return self.folder / "firmware.bin"

    @property
    def elf(self) -> Path:
        return self.folder / "firmware.elf"

    @property
    def generated(self) -> Path:
        return self.folder / "generated"

    @property
    def has_service(self) -> bool:
        return self.port in ("baremetal", "zephyr") or "link_key" in self.symbols()

    def symbols(self) -> dict[str, range]:
        """The addresses of each function and variable, under its name in the source."""
        return {name.removeprefix(INTERNAL_PREFIX): place for name, place in read_symbols(self.elf).items()}

    def contents(self, link_key: bytes | None = None) -> bytes:
        """The image with a link key inside. That is put in here, so that the cache never holds one."""
        image = self.image.read_bytes()
        if link_key is None or not self.has_service:
            return image
        if len(link_key) != len(LINK_KEY_PLACE) or not any(link_key):
            raise InputError(f"a link key has {len(LINK_KEY_PLACE)} bytes, not all zero")
        return image[: LINK_KEY_PLACE.start] + link_key + image[LINK_KEY_PLACE.stop :]

    def size_report(self) -> str:
        size = self.image.stat().st_size
        if not self.has_service:
            return f"firmware: Zephyr image {size:,} bytes"
        address = {name: span.start for name, span in self.symbols().items()}
        tables = address["tables_end"] - address["tables_start"]
        data = address["data_limit" if self.port == "baremetal" else "_image_ram_end"] - address["stack_top"]
        stack = address["stack_top"] - address["ram_start"]
        rom = f"image {size - tables:,} bytes and point tables {tables:,}"
        return f"firmware: {self.port}, {rom}; RAM: data {data:,} and stack {stack:,}"

    def write_image(self, image: bytes) -> None:
        self.image.write_bytes(image + bytes(-len(image) % 4))


def rom_contents(elf_file: Path) -> bytes:
    """For a program that starts at its lowest address."""
    from elftools.elf.elffile import ELFFile

    image = b""
    with elf_file.open("rb") as file:
        elf = ELFFile(file)
        for segment in sorted(elf.iter_segments("PT_LOAD"), key=lambda segment: segment["p_paddr"]):
            if content := segment.data():
                image = image.ljust(segment["p_paddr"] - elf["e_entry"], b"\0") + content
    return image


def read_symbols(elf_file: Path) -> dict[str, range]:
    from elftools.elf.elffile import ELFFile

    with elf_file.open("rb") as file:
        table = next(ELFFile(file).iter_sections("SHT_SYMTAB"))
        return {
            symbol.name: range(symbol["st_value"], symbol["st_value"] + symbol["st_size"])
            for symbol in table.iter_symbols()  # type: ignore[attr-defined]
        }
