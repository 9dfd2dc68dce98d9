"""Joins a core's driver into one header and one source, which compile alone and beside another core's."""

import re
from collections.abc import Iterator
from pathlib import Path

from monpro.soc.header import cores_header
from monpro.soc.register_map import Core
from monpro.toolchain.cache import package_folder

_INCLUDE = re.compile(r'#include "(.+)"')
_DEFINITION = re.compile(r"(?m)^(?!static)\w[\w ()]* (engine_\w+)\(")
_ENGINES = ("prime", "binary")
_CONSTRUCTOR = """
/* The core whose slave port is at `base`.{waiting} */
static inline struct {kind} monpro_{name}_at(uintptr_t base{parameter})
{{
    const struct {kind} core = {{{members}}};
    return core;
}}
"""
_FOR_CPLUSPLUS = "#ifdef __cplusplus\n{}\n#endif\n"
_OPERATION = re.compile(r"(?m)^\w[\w ]* operate_(\w+)\(")
_REFERENCE = re.compile(r"monpro/\w+\.h states (?:their contracts|its contract)\. \*/")


def driver_files(core: Core) -> dict[str, str]:
    drivers, stem = package_folder("drivers"), f"monpro_{core.name}"
    own = [path for path in sorted((drivers / core.name).glob("*.c")) if not path.name.startswith("zephyr")]
    shared = [drivers / "engine" / "engine.c"] * (core.name in _ENGINES)
    included: set[str] = set()
    header = [cores_header([core]).replace("from the SoC", "by `monpro export-core`")]
    header += _with_includes('#include "mmio.h"', included)
    for source in own:
        header += _with_includes(f'#include "{core.name}/{source.stem}.h"', included)
    # Both engines' drivers have these functions, and they are the same.
    body = [
        f'#include "{stem}.h"',
        *(f"#pragma weak {name}" for path in shared for name in _DEFINITION.findall(path.read_text())),
    ]
    for source in (*shared, *own):
        body += _with_includes(source.read_text(), included)
    system = sorted({line for line in header if line.startswith("#include <")})
    constants, *declarations = (line for line in header if line not in system)
    opening, closing = map(_FOR_CPLUSPLUS.format, ('extern "C" {', "}"))
    text = "\n".join([constants, *system, "", opening, *declarations, _constructor(core.name), closing])
    return {f"{stem}.h": _with_contracts(text, core.name), f"{stem}.c": "\n".join([*body, ""])}


def _with_contracts(header: str, name: str) -> str:
    """An operation's contract stands in the header of its Zephyr device, which is not exported."""
    if not _REFERENCE.search(header):
        return header
    public = (package_folder("drivers") / name / "include" / "monpro" / f"{name}.h").read_text()
    contracts = {
        function: comment
        for comment, function in re.findall(r"(?m)^(/\*.*\n(?: \*.*\n)*)int monpro_(\w+?)(?:_run)?\(", public)
    }
    general = public[public.index("`.") + 2 : public.index("*/") + 2].lstrip()
    header = _REFERENCE.sub(lambda _: general if general == "*/" else f"\n * {general}", header).replace(" \n", "\n")
    return _OPERATION.sub(lambda match: contracts[match[1]] + match[0], header)


def _with_includes(text: str, included: set[str]) -> Iterator[str]:
    """Each header appears once, under a guard, so that two cores' headers can meet."""
    for line in text.splitlines():
        if not (match := _INCLUDE.fullmatch(line)):
            yield from [line] * (line != "#pragma once")
        elif match[1] != "registers.h" and match[1] not in included:
            included.add(match[1])
            guard = "MONPRO_" + "_".join(Path(match[1]).with_suffix("").parts).upper() + "_H"
            yield from (f"#ifndef {guard}", f"#define {guard}")
            yield from _with_includes((package_folder("drivers") / match[1]).read_text(), included)
            yield "#endif"


def _constructor(name: str) -> str:
    kind, memory = "engine" if name in _ENGINES else name, f"base + {name.upper()}_MEMORY"
    if name == "sha":
        return _CONSTRUCTOR.format(name=name, kind=kind, waiting="", parameter="", members=memory)
    waiting = " `wait` is called while it works, and may return at once."
    parameter = f", void (*wait)(const struct {kind} *)"
    return _CONSTRUCTOR.format(
        name=name, kind=kind, waiting=waiting, parameter=parameter, members=f"base, {memory}, wait"
    )
