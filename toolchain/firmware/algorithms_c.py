"""Generates the firmware's side of the table of algorithms. `firmware/algorithms/algorithm.h` has the contracts."""

from collections.abc import Iterable

from monpro.spec.algorithm import SECRET_SIZE_BITS, Algorithm, Use
from monpro.spec.algorithms import ALGORITHMS
from monpro.spec.wire import Field
from monpro.toolchain.cache import package_folder
from monpro.toolchain.firmware.wire_c import read_field, struct_of

_BANNER = "/* Generated from spec/algorithms/. */"
_ROWS = list(ALGORITHMS.values())
_USES = Use.SIGN | Use.VERIFY | Use.ENCRYPT | Use.DECRYPT | Use.DERIVE
_SECRET_SIZE = f"#define SECRET_SIZE_BITS {SECRET_SIZE_BITS}u"
_SECRET_ENTRIES = ("size", "identity", "load", "generate", "save", "restore")
"""All secret keys share these."""


def generate() -> dict[str, str]:
    """Returns the text of each file, by name."""
    files = {
        "key_constants.h": ["#pragma once", _SECRET_SIZE, *(line for row in _ROWS for line in _constants(row))],
        "key_material.h": ["#pragma once", *_types()],
        "entries.h": ["#pragma once", '#include "algorithms/algorithm.h"', *_declarations()],
        "algorithms.c": _table(),
    }
    return {name: "\n".join([_BANNER, *lines, ""]) for name, lines in files.items()}


def _constants(row: Algorithm) -> list[str]:
    prefix, values = row.name.upper(), {"kind": row.kind} | row.constants
    if row.sizes:
        values |= {"min_bits": row.sizes[0], "max_bits": row.sizes[-1]}
    if row.long_data:
        values["places"] = row.long_data.places
    return [
        *(f"#define {prefix}_{name.upper()} {value}u" for name, value in values.items()),
        *(
            f"#define {prefix}_NOTE_{name.upper()}(note) ((note) >> {bits.start}u & {(1 << len(bits)) - 1:#x}u)"
            for name, bits in row.note.items()
        ),
        *(f"#define {prefix}_NOTE_{name.upper()}_SHIFT {bits.start}u" for name, bits in row.note.items()),
    ]


def _union(name: str, members: Iterable[str]) -> str:
    return f"union {name} {{\n" + "".join(f"    {member};\n" for member in members) + "};"


def _types() -> list[str]:
    with_parameters = [row for row in _ROWS if row.parameters]
    secret, pairs = "struct secret_key secret", [row for row in _ROWS if not row.is_secret]
    most_parts = max(len(_parts(row)) for row in _ROWS)
    return [
        *(f'#include "algorithms/{row.name}/{row.name}.h"' for row in _ROWS if _has_file(row, f"{row.name}.h")),
        '#include "algorithms/secret_key.h"',
        _union("key_material", [secret, *(f"struct {row.name}_key {row.name}" for row in pairs)]),
        _union("plain_key_material", [secret, *(f"uint8_t {row.name}[{_plain_size(row)}]" for row in pairs)]),
        _union("usual_key_material", (f"uint8_t {row.name}[{_plain_size(row)}]" for row in pairs if not row.is_large)),
        *(struct_of(f"{row.name}_key_parts", _parts(row)) for row in _ROWS),
        _union(
            "key_parts",
            [f"struct bytes all[{most_parts}]", *(f"struct {row.name}_key_parts {row.name}" for row in _ROWS)],
        ),
        *(struct_of(f"{row.name}_parameters", row.parameters) for row in with_parameters),
        _union("parameters", (f"struct {row.name}_parameters {row.name}" for row in with_parameters)),
        f"enum {{ OPERATION_PLACES = {_places_before(None)} }};",
    ]


def _plain_size(row: Algorithm) -> str:
    return f"sizeof(struct {row.name}_key)" + f" - {row.name.upper()}_SHARING_BYTES" * row.has_shares


def _parts(row: Algorithm) -> tuple[Field, ...]:
    return (*row.public, *row.secret)


def _is_built(row: Algorithm) -> str:
    if not row.is_optional:
        return "1"
    return f"{row.name.upper()}_IS_BUILT" if _has_file(row, f"{row.name}.h") else "SECRET_MODES_ARE_BUILT"


def _places_before(last: Algorithm | None) -> str:
    rows = _ROWS if last is None else _ROWS[: _ROWS.index(last)]
    return " + ".join(["0", *(f"({_is_built(row)} ? {row.long_data.places} : 0)" for row in rows if row.long_data)])


def _has_file(row: Algorithm, name: str) -> bool:
    return (package_folder("firmware") / "algorithms" / row.name / name).exists()


def _has_pkcs8(row: Algorithm) -> bool:
    return _has_file(row, "pkcs8.c")


def _store_entries(row: Algorithm) -> list[str]:
    return ["save", "restore", *["share"] * row.has_shares, *["write_pkcs8", "read_pkcs8"] * _has_pkcs8(row)]


def _function(row: Algorithm, entry: str) -> str:
    return f"{'secret' if row.is_secret and entry in _SECRET_ENTRIES else row.name}_on_{entry}"


def _entries(row: Algorithm) -> dict[str, str]:
    """The type of each."""
    names = ["size", "identity", "load", *_store_entries(row), *["generate"] * row.can_generate]
    names += ["rules"] * row.has_rules + ["vet"] * row.is_secret
    if row.long_data:
        names += ["start", "update", "erase", *["finish"] * bool(row.long_data.signing_passes)]
    return {name: name for name in names} | {str(use.name).lower(): "use" for use in row.uses & _USES}


def _declarations() -> list[str]:
    lines = (f"algorithm_{kind} {_function(row, entry)};" for row in _ROWS for entry, kind in _entries(row).items())
    return list(dict.fromkeys(lines))


def _parser(row: Algorithm) -> str:
    lines = "".join(f"    parameters->{row.name}.{field.name} = {read_field(field)};\n" for field in row.parameters)
    return f"static void read_{row.name}(struct reader *reader, union parameters *parameters)\n{{\n{lines}}}"


def _definition(row: Algorithm) -> str:
    limits = ", ".join(str(part.limit) for part in _parts(row))
    secret = Use.SECRET if row.is_secret else Use.NONE
    export = Use.EXPORT if row.is_secret or _has_pkcs8(row) else Use.NONE
    members = {
        "uses": (row.uses | Use.DESCRIBE | Use.ERASE | Use.COPY | secret | export).value,
        "public_parts": len(row.public),
        "secret_parts": len(row.secret),
        "part_limits": f"(const uint16_t[]){{{limits}}}",
        "input_limit": row.input_bytes,
        "signature_limit": row.signature_bytes,
        **{entry: _function(row, entry) for entry in _entries(row)},
        **{entry: f"FOR_STORE({_function(row, entry)})" for entry in _store_entries(row)},
    }
    if row.is_secret:
        members["generate"] = "SECRET_MODES_ARE_BUILT ? secret_on_generate : NULL"
    if row.parameters:
        members["read_parameters"] = f"read_{row.name}"
    if long_data := row.long_data:
        members["long_uses"] = (long_data.uses | secret).value
        members |= {"first_place": _places_before(row), "places": long_data.places}
    initializers = ", ".join(f".{name} = {value}" for name, value in members.items())
    return f"static const struct algorithm {row.name} = {{{initializers}}};"


def _table() -> list[str]:
    return [
        '#include "entries.h"',
        '#include "registers.h"',
        "#ifdef FLASH_REGISTERS\n#define FOR_STORE(entry) entry\n#else\n#define FOR_STORE(entry) NULL\n#endif",
        *(_parser(row) for row in _ROWS if row.parameters),
        *map(_definition, _ROWS),
        "const struct algorithm *algorithm_find(uint32_t kind)\n{\n    switch (kind) {",
        *(f"    case {row.kind}: return {_is_built(row)} ? &{row.name} : NULL;" for row in _ROWS),
        "    default: return NULL;\n    }\n}",
    ]
