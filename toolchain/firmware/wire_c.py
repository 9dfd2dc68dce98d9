"""Generates the firmware's side of the wire format: constants, the requests' fields, and their way to a handler."""

import zlib

from monpro.spec import wire
from monpro.spec.algorithms import PRIVATE_USES, Use
from monpro.spec.store import BLOCK_MAGIC, FIRST_USER, FLASH_DATA_START, STORED_HANDLE, Access, Logging

_BANNER = "/* Generated from spec/wire.py. */"
_INTENT = ("handle", "scheme", "hash", "mask_hash", "salt_size")
"""The fields that `authorise` is shown, of a command that uses a key."""
_TIMED = (wire.SIGN, wire.VERIFY, wire.DERIVE, wire.RUN_CIPHER, wire.WITH_LOGIN)
"""The other commands' parsers are optimised for size alone."""


def generate() -> dict[str, str]:
    """Returns the text of each file, by name."""
    headers = {"wire.h": _constants(), "fields.h": _fields(), "commands.h": _handlers(), "crc_table.h": _crc()}
    return headers | {"commands.c": _parsers()}


def _file(*lines: str) -> str:
    return "\n".join([_BANNER, *lines, ""])


def _enum(name: str, prefix: str, members: dict[str, int]) -> str:
    rows = "".join(f"    {prefix}_{member.upper()} = {value},\n" for member, value in members.items())
    return f"enum {name} {{\n{rows}}};"


def _constants() -> str:
    return _file(
        "#pragma once",
        f"#define WIRE_VERSION {wire.VERSION}u",
        f"#define WIRE_FAST_BAUD_RATE {wire.FAST_BAUD_RATE}u",
        f'#define WIRE_NOISE_PROTOCOL "{wire.NOISE_PROTOCOL}"',
        f'#define WIRE_NOISE_PROLOGUE "{wire.NOISE_PROLOGUE}"',
        f"#define WIRE_ANY_SALT {wire.ANY_SALT:#x}u",
        f'#define WIRE_FIRST_USER "{FIRST_USER}"',
        f"#define WIRE_FLASH_DATA_START {FLASH_DATA_START:#x}u",
        f"#define WIRE_BLOCK_MAGIC {int.from_bytes(BLOCK_MAGIC, 'little'):#x}u",
        f"#define WIRE_STORED_HANDLE {STORED_HANDLE:#x}u",
        f"#define WIRE_VOLATILE_NOTE {wire.VOLATILE_NOTE}u",
        f"#define WIRE_STRETCHING_BYTES {wire.STRETCHING_BYTES}u",
        _enum("access", "ACCESS", dict(Access.__members__)),
        _enum("logging", "LOGGING", dict(Logging.__members__)),
        *(f"#define WIRE_{limit.name.upper()} {limit.value}u" for limit in wire.LIMITS),
        _enum("status", "STATUS", {status.name: status.code for status in wire.STATUSES}),
        _enum("opcode", "OPCODE", {command.name: command.opcode for command in wire.COMMANDS}),
        *(_enum(name, prefix, dict(members.__members__)) for name, prefix, members in wire.ENUMERATIONS),
        _enum(
            "use", "USE", {name: use.value for name, use in Use.__members__.items()} | {"private": PRIVATE_USES.value}
        ),
        *(
            f"#define KEY_FLAG_{name.upper()}(flags) ((flags) >> {bits.start}u & {(1 << len(bits)) - 1:#x}u)"
            for name, bits in wire.KEY_FLAGS.items()
        ),
    )


def _struct(command: wire.Command[wire.Reply]) -> str:
    members = "".join(
        f"    {'struct bytes' if field.limit else 'uint32_t'} {field.name};\n" for field in command.request
    )
    return f"struct {command.name}_fields {{\n{members}}};"


def _fields() -> str:
    structs = (_struct(command) for command in wire.COMMANDS if command.request)
    return _file("#pragma once", '#include "bytes.h"', *structs)


def _handler(command: wire.Command[wire.Reply]) -> str:
    fields = f", const struct {command.name}_fields *fields" if command.request else ""
    return f"enum status handle_{command.name}(struct request *request{fields});"


def _handlers() -> str:
    return _file("#pragma once", '#include "fields.h"', '#include "service/request.h"', *map(_handler, wire.COMMANDS))


def _intent(command: wire.Command[wire.Reply]) -> str:
    if not (command.use or command.access):
        return "&no_intent"
    members = [f".use = USE_{command.use.name}"]
    names = [field.name for field in command.request]
    members += [f".opcode = {command.opcode}", f".access = {command.access}", f".logging = {command.logging}"]
    members += [f".{name} = fields.{name}" for name in _INTENT if name in names]
    members += [".name = &fields.name"] * ("name" in names)
    return f"&(const struct intent){{{', '.join(members)}}}"


def _parser(command: wire.Command[wire.Reply]) -> str:
    lines = [f"struct {command.name}_fields fields;"] if command.request else []
    for field in command.request:
        value = f"read_string(reader, {field.limit})" if field.limit else "read_number(reader)"
        value = "read_all(reader) ? 0 : read_number(reader)" if field.is_optional else value
        lines.append(f"fields.{field.name} = {value};")
    arguments = "request, &fields" if command.request else "request"
    lines.append("if (!read_all(reader)) return STATUS_MALFORMED;")
    lines.append(f"enum status status = authorise(request, {_intent(command)});")
    lines.append("if (status != STATUS_OK) return status;")
    name = "&fields.name" if any(field.name == "name" for field in command.request) else "NULL"
    lines.append(f"status = authorise_again(request, USE_{command.use.name}, {command.access}, {name});")
    lines.append(f"return status != STATUS_OK ? status : handle_{command.name}({arguments});")
    body = "".join(f"    {line}\n" for line in lines)
    kind = "static" if command in _TIMED else "RARE static"
    return f"{kind} enum status run_{command.name}(struct request *request, struct reader *reader)\n{{\n{body}}}"


def _case(command: wire.Command[wire.Reply]) -> str:
    return f"    case {command.opcode}: return (struct command){{run_{command.name}, {str(command.secret).lower()}}};"


def _where_built(command: wire.Command[wire.Reply], code: str) -> str:
    return f"#ifdef FLASH_REGISTERS\n{code}\n#endif" if command.needs_store else code


def _parsers() -> str:
    return _file(
        '#include "commands.h"',
        '#include "registers.h"',
        '#include "service/authorise.h"',
        "#ifdef __clang__\n#define RARE __attribute__((minsize))\n#else\n#define RARE\n#endif",
        "static const struct intent no_intent;",
        *(_where_built(command, _parser(command)) for command in wire.COMMANDS),
        "struct command command_find(uint32_t opcode)\n{\n    switch (opcode) {",
        *(_where_built(command, _case(command)) for command in wire.COMMANDS),
        "    default: return (struct command){NULL, false};\n    }\n}",
    )


def _crc() -> str:
    ones = 0xFFFFFFFF
    entries = ", ".join(f"{zlib.crc32(bytes([byte]), ones) ^ ones:#x}" for byte in range(256))
    return _file("#pragma once", "#include <stdint.h>", f"static const uint32_t crc_table[256] = {{{entries}}};")
