"""Generates the firmware's side of the table of algorithms. `firmware/algorithms/algorithm.h` has the contracts."""

from monpro.spec.algorithms import ALGORITHMS, Algorithm, Use

_BANNER = "/* Generated from spec/algorithms.py. */"


def generate() -> dict[str, str]:
    """Returns the text of each file, by name."""
    rows = ALGORITHMS.values()
    material = [
        *(f'#include "algorithms/{row.name}/{row.name}.h"' for row in rows),
        "union key_material {",
        *(f"    struct {row.name}_key {row.name};" for row in rows),
        "};",
    ]
    entries = [f"algorithm_{entry} {row.name}_on_{entry};" for row in rows for entry in _entries(row)]
    table = [
        '#include "entries.h"',
        '#include "registers.h"',
        "#ifdef FLASH_REGISTERS\n#define FOR_STORE(entry) entry\n#else\n#define FOR_STORE(entry) NULL\n#endif",
        *map(_definition, rows),
        "const struct algorithm *algorithm_find(uint32_t kind)\n{\n    switch (kind) {",
        *(f"    case KEY_{row.kind.name}: return &{row.name};" for row in rows),
        "    default: return NULL;\n    }\n}",
    ]
    sizes = [
        f"#define {row.kind.name}_{end}_BITS {bits}u"
        for row in rows
        if row.sizes
        for end, bits in (("MIN", row.sizes[0]), ("MAX", row.sizes[-1]))
    ]
    files = {
        "key_sizes.h": ["#pragma once", *sizes],
        "key_material.h": ["#pragma once", *material],
        "entries.h": ["#pragma once", '#include "algorithms/algorithm.h"', *entries],
        "algorithms.c": table,
    }
    return {name: "\n".join([_BANNER, *lines, ""]) for name, lines in files.items()}


def _entries(row: Algorithm) -> list[str]:
    making = ["load"] * (not row.has_load_command) + ["generate"] * row.can_generate
    uses = [str(use.name).lower() for use in row.uses] + ["decrypt_pkcs1"] * (Use.DECRYPT in row.uses)
    return ["size", "public_key", *_store_entries(row), *making, *uses]


def _store_entries(row: Algorithm) -> list[str]:
    return ["save", "restore"] + ["share"] * row.has_shares


def _definition(row: Algorithm) -> str:
    members = {
        "uses": (row.uses | Use.DESCRIBE | Use.ERASE).value,
        "schemes": sum(1 << scheme for scheme in row.schemes),
        **{entry: f"{row.name}_on_{entry}" for entry in _entries(row)},
        **{entry: f"FOR_STORE({row.name}_on_{entry})" for entry in _store_entries(row)},
    }
    initializers = ", ".join(f".{name} = {value}" for name, value in members.items())
    return f"static const struct algorithm {row.name} = {{{initializers}}};"
