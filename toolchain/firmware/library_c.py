"""Generates what the library for applications knows of each algorithm. See `firmware/library/`."""

import re
from collections.abc import Iterable, Mapping

from monpro.spec import wire
from monpro.spec.algorithm import Algorithm, Use
from monpro.spec.algorithms import ALGORITHMS

PUBLIC_HEADER = "monpro_algorithms.h"
_BANNER = "/* Generated from spec/. */"
_ROWS = list(ALGORITHMS.values())
_USES = (Use.SIGN, Use.VERIFY, Use.ENCRYPT, Use.DECRYPT)


def generate() -> dict[str, str]:
    """Returns the text of each file, by name."""
    files = {PUBLIC_HEADER: _public(), "library_table.h": _table()}
    return {name: "\n".join([_BANNER, "#pragma once", *lines, ""]) for name, lines in files.items()}


def _symbol(*words: str) -> str:
    return re.sub(r"\W", "_", "_".join(("monpro", *words))).upper()


def _enum(name: str, prefix: tuple[str, ...], members: Mapping[str, int]) -> str:
    rows = "".join(f"    {_symbol(*prefix, member)} = {int(value)},\n" for member, value in members.items())
    return f"enum monpro_{name} {{\n{rows}}};"


def _struct(name: str, fields: Iterable[wire.Field]) -> str:
    members = (
        f"struct monpro_bytes {field.name}; /* Up to {field.limit:,} bytes. */"
        if field.limit
        else f"uint32_t {field.name};"
        for field in fields
    )
    return "    struct {\n" + "".join(f"        {member}\n" for member in members) + f"    }} {name};"


def _constants(row: Algorithm) -> list[str]:
    """Of several domains with one name, the first counts. No symbol has the algorithm's name twice."""
    values: dict[str, int] = {}
    for code, name in row.domains.items():
        values.setdefault(name.replace("-", "_").removeprefix(f"{row.name}_"), code)
    values |= row.constants
    uses = ", ".join(str(use.name).lower() for use in row.uses & ~(Use.WRAP | Use.UNWRAP)) or "none"
    long_uses = ", ".join(str(use.name).lower() for use in row.long_data.uses) if row.long_data else "none"
    return [
        f"\n/* {row.title}. Uses in one call: {uses}. In pieces: {long_uses}. */",
        *(f"#define {_symbol(row.name, name)} {value}u" for name, value in values.items()),
    ]


def _public() -> list[str]:
    statuses = "".join(f"    {_symbol(each.name)} = {each.code}, /* {each.message} */\n" for each in wire.STATUSES)
    most_parts = max(len(row.public) + len(row.secret) for row in _ROWS)
    return [
        "#include <stddef.h>\n#include <stdint.h>\n",
        "struct monpro_bytes {\n    const void *data;\n    size_t size;\n};\n",
        _enum("algorithm", (), {row.name: row.kind for row in _ROWS}),
        *(line for row in _ROWS for line in _constants(row)),
        "\n/* A key's public parts come first. */\nunion monpro_key_parts {",
        f"    struct monpro_bytes all[{most_parts}];",
        *(_struct(row.name, (*row.public, *row.secret)) for row in _ROWS),
        "};\n\nunion monpro_parameters {",
        *(_struct(row.name, row.parameters) for row in _ROWS if row.parameters),
        "};\n",
        _enum("hash", ("hash",), wire.Hash.__members__),
        _enum("cipher_mode", ("cipher",), wire.CipherMode.__members__),
        _enum("step", ("step",), wire.Step.__members__),
        _enum("use", ("use",), {str(use.name): use.value for use in _USES}),
        f"enum monpro_status {{\n{statuses}}};",
    ]


def _writing(row: Algorithm) -> str:
    calls = (
        f"library_put_{'string' if each.limit else 'number'}(to, from->{row.name}.{each.name}); "
        for each in row.parameters
    )
    return f"    case {row.kind}: {''.join(calls)}break;"


def _material_size(row: Algorithm) -> str:
    return f"sizeof(struct {'secret' if row.is_secret else row.name}_key)"


def _table() -> list[str]:
    return [
        '#include "library/call.h"',
        "/* For a kind that algorithm_find() knows. */",
        "static inline size_t library_material_size(uint32_t kind)\n{\n    static const uint16_t sizes[] = {",
        *(f"        [{row.kind}] = {_material_size(row)}," for row in _ROWS),
        "    };\n    return sizes[kind];\n}",
        "static inline void library_put_parameters(struct writer *to, uint32_t kind,",
        "    const union monpro_parameters *from)",
        "{\n    switch (kind) {",
        *(_writing(row) for row in _ROWS if row.parameters),
        "    default: break;\n    }\n}",
    ]


def key_sizes_source() -> str:
    """Defines an array for each algorithm, which is named and sized like the memory of one of its keys."""
    arrays = (f"char {_symbol('key_size', row.name)}[LIBRARY_KEY_SIZE({_material_size(row)})];" for row in _ROWS)
    largest = "char MONPRO_KEY_SIZE_ANY[sizeof(struct record)];"
    return "\n".join(['#include "library/call.h"', *arrays, largest, ""])
