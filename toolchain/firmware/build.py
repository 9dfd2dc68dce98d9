"""Compiles the service and links it for bare metal. `toolchain/zephyr/archive.py` does so for Zephyr."""

import os
import pkgutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from monpro.soc.config import Config
from monpro.soc.cores import ENGINES
from monpro.spec.errors import DeviceError
from monpro.toolchain.cache import cached, package_folder, source_files
from monpro.toolchain.firmware.description import description_source
from monpro.toolchain.firmware.image import Firmware, rom_contents
from monpro.toolchain.firmware.objects import cached_object
from monpro.toolchain.tools import run_tool

# Each is "module:function", imported only when a build is due. The function returns {file name: text} for .h and .c
# files. It is given the `Config` if it takes a parameter.
GENERATORS: list[str] = [
    "monpro.toolchain.firmware.wire_c:generate",
    "monpro.toolchain.firmware.algorithms_c:generate",
    "monpro.toolchain.firmware.library_c:generate",
    "monpro.toolchain.firmware.tables.domains:generate",
]

TARGET_FLAGS = ["--target=riscv32-unknown-none-elf", "-mabi=ilp32", "-ffreestanding"]
CODE_FLAGS = ["-std=c11", "-Os", "-fno-unroll-loops", "-g", "-ffunction-sections", "-fdata-sections"]
# The VexRiscv does not trap on the instruction that the compiler would use for that.
CODE_FLAGS += ["-ftrap-function=trap"]
HOT_FLAGS = ["-O2", "-mtune=rocket-rv32"]  # That CPU's loads and products are late like the VexRiscv's.
HOT_PATHS = ("arithmetic/prime_engine", "arithmetic/software")
"""Their code is optimised for speed. The rest runs once a request from a cold cache, where smaller is as fast."""
COLD_FLAGS = ["-Oz"]
COLD_PATHS = (
    *("algorithms", "keys", "library", "service", "store", "sealing/noise.c"),
    *("arithmetic/binary_curve.c", "arithmetic/prime_engine/edwards.c"),
)
"""Their code is a small part of any request's time, and is optimised for size alone."""
COLD_DRIVERS = "lattice/ml_*.c"
"""These only queue instructions, and keep ahead of their engine."""
WARM_PATHS = (
    *(f"service/{name}.c" for name in ("authorise", "handle_long_data", "request", "service", "store/rules")),
    *("keys/operations.c", "algorithms/algorithm.c", "algorithms/aes", "algorithms/des3"),
)
"""Exceptions to those: every piece of a cipher's data passes through them."""
LINK_FLAGS = ["--icf=all", "--gc-sections", "--fatal-warnings", "--relax-gp"]
WARNING_FLAGS = ["-Wall", "-Wextra", "-Werror"]
FIELDS = ("prime", "binary")


def build_bare_metal(
    config: Config, soc_folder: Path, application: Sequence[Path] = (), application_flags: Sequence[str] = ()
) -> Firmware:
    """Builds for the SoC whose `registers.h` and `memory.ld` are in `soc_folder`, unless the cache has the result.

    The C files of an `application` replace the link and the service: they define service_run and service_heartbeat.
    They alone are compiled with `application_flags`, such as include folders. List its headers too, for the cache.
    """
    inputs = [*build_inputs(config), soc_folder / "registers.h", soc_folder / "memory.ld"]
    inputs += [*application, *application_flags]
    return Firmware(cached("firmware", inputs, partial(_build, config, soc_folder, application, application_flags)))


def build_inputs(config: Config) -> list[str | Path]:
    """What any build of the firmware depends on, for the cache."""
    return [
        config.fingerprint(),
        repr(sorted(config.weaknesses)),
        *source_files("firmware", ".c", ".h", ".S", ".ld"),
        *source_files("toolchain.firmware", ".py"),
        *source_files("drivers", ".c", ".h"),
        *source_files("spec", ".py", ".toml"),
        *source_files("gateware", ".py"),
    ]


@contextmanager
def written_inputs(soc_files: Mapping[str, str]) -> Iterator[Path]:
    """A `soc_folder` for a SoC's `firmware_inputs`."""
    with TemporaryDirectory() as scratch:
        for name, text in soc_files.items():
            Path(scratch, name).write_text(text)
        yield Path(scratch)


def include_folders(generated: Path) -> list[Path]:
    firmware = package_folder("firmware")
    return [firmware, package_folder("drivers"), generated, firmware / "ports" / "soc" / "include"]


def include_flags(generated: Path) -> list[str]:
    return [f"-I{folder}" for folder in include_folders(generated)]


def product_sources(config: Config) -> list[Path]:
    """Each kind of field gets one back end: its engine's if the SoC has that, and otherwise software."""
    firmware, drivers = package_folder("firmware"), package_folder("drivers")
    sources = {*firmware.rglob("*.[cS]"), *drivers.glob("*/*.c")}
    sources -= {*drivers.glob("*/zephyr_*"), *firmware.glob("library/*")}
    sources -= {path for port in ("hosted", "native", "zephyr") for path in firmware.glob(f"ports/{port}/**/*")}
    for engine in ENGINES - config.engines:
        sources -= {*drivers.glob(f"{engine}/*"), *firmware.glob(f"arithmetic/{engine}_engine/*")}
    for engine in config.engines:
        sources -= {*firmware.glob(f"arithmetic/software/{engine}/*")}
    if not config.has_store:
        sources -= {*drivers.glob("flash/*"), *firmware.glob("store/*"), *firmware.glob("service/store/*")}
    if config.engines.isdisjoint(FIELDS):
        sources.remove(drivers / "engine" / "engine.c")
    return sorted({*sources, drivers / "binary" / "curve.c"})  # That runs on either back end.


def library_sources() -> list[Path]:
    """Those that give an application the algorithms."""
    return sorted((package_folder("firmware") / "library").glob("*.c"))


def target_flags(config: Config) -> list[str]:
    """The CPU that takes a function unit has no compressed instructions."""
    return [*TARGET_FLAGS, f"-march=rv32im{'' if config.function_unit else 'c'}_zicsr_zifencei"]


def describe(config: Config, port: str) -> str:
    """The text of `description.c`."""
    flags = [*target_flags(config), *CODE_FLAGS, "-flto"]
    return description_source(config, port, f"clang of zig {version('ziglang')}", flags)


def generate_sources(config: Config) -> dict[str, str]:
    """The headers and tables that the service is compiled with, by file name."""
    files: dict[str, str] = {}
    for name in GENERATORS:
        generator = pkgutil.resolve_name(name)
        files |= generator(config) if generator.__code__.co_argcount else generator()
    return files


def write_generated(config: Config, port: str, soc_files: Mapping[str, str], folder: Path) -> None:
    folder.mkdir()
    for name, text in {**soc_files, "description.c": describe(config, port), **generate_sources(config)}.items():
        (folder / name).write_text(text)


def _build(
    config: Config, soc_folder: Path, application: Sequence[Path], application_flags: Sequence[str], folder: Path
) -> None:
    generated = Firmware(folder).generated
    soc_files = {name: (soc_folder / name).read_text() for name in ("registers.h", "memory.ld")}
    write_generated(config, "baremetal", soc_files, generated)
    sources = product_sources(config)
    if application:
        replaced = {package_folder("firmware") / part for part in ("link", "service", "store")}
        sources = [source for source in sources if replaced.isdisjoint(source.parents)]
    sources += [*sorted(generated.glob("*.c")), *(source for source in application if source.suffix != ".h")]

    def extra_flags(source: Path) -> Sequence[str] | None:
        return None if source in application else ()

    with TemporaryDirectory(dir=folder) as scratch:
        # The library is only compiled, so that a change which breaks it shows without Zephyr.
        everything = [*sources, *library_sources()]
        objects = compile_sources(config, everything, generated, Path(scratch), extra_flags, application_flags)
        scripts = package_folder("firmware") / "ports" / "soc"
        link: list[str | Path] = [
            *LINK_FLAGS,
            f"--defsym=STACK_SIZE={0 if application else config.stack_size}",
            *(f"-L{generated}", f"-L{scripts}", f"-T{scripts / 'firmware.ld'}"),
            *objects[: len(sources)],
        ]
        run_tool("link the firmware", [zig_program(), "ld.lld", *link, "-o", "firmware.elf"], folder)
    Firmware(folder).write_image(rom_contents(Firmware(folder).elf))


def compile_sources(
    config: Config,
    sources: Sequence[Path],
    generated: Path,
    scratch: Path,
    extra_flags: Callable[[Path], Sequence[str] | None],
    application_flags: Sequence[str] = (),
) -> list[Path]:
    """The object of each. A source whose `extra_flags` are None is an application's, and is never cached."""
    zig = zig_program()
    folders = include_folders(generated)
    flags = ["-nostdinc", f"-isystem{compiler_headers()}", *target_flags(config), *CODE_FLAGS, *WARNING_FLAGS]
    if config.weaknesses:
        flags.append("-DMONPRO_WEAKNESSES=" + "|".join(f"WEAKNESS_{name.upper()}" for name in config.weaknesses))
    if config.function_unit:
        flags.append("-DFUNCTION_UNIT")
        folders.append(config.function_unit)
    compiler = version("ziglang")

    def compile_source(index: int) -> Path:
        source, result = sources[index], scratch / f"{index}.o"
        extra = extra_flags(source)
        own = [*flags, *_own_flags(source), *(application_flags if extra is None else extra)]

        def compile_to(target: Path) -> None:
            includes = [f"-I{each}" for each in folders]
            run_tool("compile the firmware", [zig, "clang", *includes, *own, "-c", source, "-o", target])

        if extra is None:  # Its flags may name any file.
            compile_to(result)
            return result
        place = "" if source.is_relative_to(generated) else str(source)  # The object has it, for debuggers.
        return cached_object(source, folders, [compiler, place, *own], result, compile_to)

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(compile_source, range(len(sources))))


def _own_flags(source: Path) -> list[str]:
    is_hot, is_cold, is_warm = (
        any(source.is_relative_to(package_folder("firmware") / path) for path in paths)
        for paths in (HOT_PATHS, COLD_PATHS, WARM_PATHS)
    )
    is_cold |= source.match(COLD_DRIVERS)
    # The link-time optimiser emits calls to memcpy and memset, so their definitions must stay outside it.
    is_outside = source.name == "string.c" or source.suffix == ".S"
    return [
        *(COLD_FLAGS if is_cold and not is_warm else HOT_FLAGS if is_hot else []),
        *([] if is_outside else ["-flto", "-fbuiltin"]),
    ]


def compiler_headers() -> Path:
    """Where stddef.h and its like are."""
    return zig_program().parent / "lib" / "include"


def zig_program() -> Path:
    package = find_spec("ziglang")
    if package is None or package.origin is None:
        raise DeviceError("the firmware's compiler is missing: pip install ziglang")
    return Path(package.origin).with_name("zig")
