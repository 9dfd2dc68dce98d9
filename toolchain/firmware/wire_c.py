"""Generates the firmware's side of the wire format: constants, the requests' fields, and their way to a handler."""

import itertools
import zlib
from collections.abc import Iterable

from monpro.spec import commands, protocol, store_commands, store_texts, wire
from monpro.spec.algorithm import PRIVATE_USES, Use
from monpro.spec.command import Command
from monpro.spec.replies import Reply
from monpro.spec.store import BLOCK_MAGIC, FIRST_USER, FLASH_DATA_START, STORED_HANDLE, Access, Logging

_BANNER = "/* Generated from spec/. */"
_TIMED = (
    commands.SIGN,
    commands.SIGN_BATCH,
    commands.VERIFY,
    commands.DERIVE,
    commands.UPDATE,
    store_commands.WITH_LOGIN,
)
"""The other commands' parsers are optimised for size alone."""
_SECRET_BIT = 0x80
_HAS_USED = "request_has_used(request, {0}handle, &{0}parameters, &fields.input)"


def generate() -> dict[str, str]:
    """Returns the text of each file, by name."""
    headers = {"wire.h": _constants(), "fields.h": _fields(), "commands.h": _handlers(), "crc_table.h": _crc()}
    return headers | {"commands.c": _parsers()}


def _file(*lines: str) -> str:
    return "\n".join([_BANNER, *lines, ""])


def _enum(name: str, prefix: str, members: dict[str, int]) -> str:
    rows = "".join(f"    {prefix}_{member.upper()} = {value},\n" for member, value in members.items())
    return f"enum {name} {{\n{rows}}};"


def _literal(text: bytes) -> str:
    return '"' + "".join(f"\\x{byte:02x}" for byte in text) + '"'


def _constants() -> str:
    return _file(
        "#pragma once",
        f"#define WIRE_VERSION {wire.VERSION}u",
        f"#define WIRE_FAST_BAUD_RATE {wire.FAST_BAUD_RATE}u",
        f'#define WIRE_NOISE_PROTOCOL "{wire.NOISE_PROTOCOL}"',
        f'#define WIRE_NOISE_PROLOGUE "{wire.NOISE_PROLOGUE}"',
        f'#define WIRE_FIRST_USER "{FIRST_USER}"',
        f"#define WIRE_FLASH_DATA_START {FLASH_DATA_START:#x}u",
        f"#define WIRE_BLOCK_MAGIC {int.from_bytes(BLOCK_MAGIC, 'little'):#x}u",
        f"#define WIRE_STORED_HANDLE {STORED_HANDLE:#x}u",
        f"#define WIRE_VOLATILE_NOTE {wire.VOLATILE_NOTE}u",
        f"#define WIRE_STRETCHING_BYTES {wire.STRETCHING_BYTES}u",
        *(f"#define {c.name.upper()}_SECOND_USE USE_{c.second_use.name}" for c in protocol.COMMANDS if c.second_use),
        *(f"#define WIRE_{name} {_literal(text)}" for name, text in store_texts.TEXTS.items()),
        _enum("access", "ACCESS", dict(Access.__members__)),
        _enum("logging", "LOGGING", dict(Logging.__members__)),
        *(f"#define WIRE_{limit.name.upper()} {limit.value}u" for limit in wire.LIMITS),
        _enum("status", "STATUS", {status.name: status.code for status in wire.STATUSES}),
        _enum("opcode", "OPCODE", {command.name: command.opcode for command in protocol.COMMANDS}),
        *(_enum(name, prefix, dict(members.__members__)) for name, prefix, members in wire.ENUMERATIONS),
        _enum(
            "use", "USE", {name: use.value for name, use in Use.__members__.items()} | {"private": PRIVATE_USES.value}
        ),
    )


def struct_of(name: str, fields: Iterable[wire.Field]) -> str:
    members = "".join(f"    {'struct bytes' if field.limit else 'uint32_t'} {field.name};\n" for field in fields)
    return f"struct {name} {{\n{members}}};"


def read_field(field: wire.Field, reader: str = "reader") -> str:
    return f"read_string({reader}, {field.limit})" if field.limit else f"read_number({reader})"


def _fields() -> str:
    structs = (struct_of(f"{command.name}_fields", command.request) for command in protocol.COMMANDS if command.request)
    return _file("#pragma once", '#include "bytes.h"', *structs)


def _handler(command: Command[Reply]) -> str:
    fields = f", const struct {command.name}_fields *fields" if command.request else ""
    return f"enum status handle_{command.name}(struct request *request{fields});"


def _handlers() -> str:
    handlers = (_handler(command) for command in protocol.COMMANDS if not command.batch_of)
    return _file("#pragma once", '#include "fields.h"', '#include "service/request.h"', *handlers)


def _has(command: Command[Reply], name: str) -> bool:
    return any(field.name == name for field in command.request)


def _access(command: Command[Reply]) -> str:
    return f"{command.access}" + " | ACCESS_WITH_QUORUM" * command.needs_quorum


def _intent(command: Command[Reply]) -> str:
    if not (command.use or command.access):
        return "&no_intent"
    members = [f".use = USE_{command.use.name}"]
    members += [f".opcode = {command.opcode}", f".access = {_access(command)}", f".logging = {command.logging}"]
    members += [".fields = &fields"] * bool(command.request)
    members += [".handle = fields.handle"] * _has(command, "handle")
    members += [f".{name} = &fields.{name}" for name in ("name", "parameters") if _has(command, name)]
    return f"&(const struct intent){{{', '.join(members)}}}"


def _layout(command: Command[Reply]) -> str:
    struct = f"struct {command.name}_fields"
    rows = ", ".join(f"{{offsetof({struct}, {field.name}), {field.limit or 0}}}" for field in command.request)
    places = f"(const struct field_place[]){{{rows}}}" if rows else "NULL"
    name = f"static const struct request_layout {command.name}_layout"
    return f"{name} = {{{command.opcode}, {len(command.request)}, {places}}};"


def _arguments(command: Command[Reply]) -> str:
    return f"reader, &{command.name}_layout, {'&fields' if command.request else 'NULL'}"


def _reading_inline(command: Command[Reply]) -> list[str]:
    numbers = list(itertools.takewhile(lambda field: not field.limit, command.request))
    return [
        f"if (reader->end - reader->next < {len(numbers)}) return STATUS_MALFORMED;",
        *(f"fields.{field.name} = reader->next[{index}];" for index, field in enumerate(numbers)),
        f"struct reader rest = {{reader->next + {len(numbers)}, reader->end, false}};",
        *(f"fields.{field.name} = {read_field(field, '&rest')};" for field in command.request[len(numbers) :]),
        "if (!read_all(&rest)) return STATUS_MALFORMED;",
    ]


def _reading(command: Command[Reply]) -> list[str]:
    """The fields are compared with the request before they are acted on, but for these commands.

    Signing compares them afterwards. A fault in reading `with_login` spoils its tag.
    """
    lines = [f"struct {command.name}_fields fields;"] * bool(command.request) + ["enum status status;"]
    if command is commands.UPDATE:
        return lines + _reading_inline(command)
    if command in (commands.SIGN, store_commands.WITH_LOGIN):
        return [*lines, f"if (!read_fields({_arguments(command)})) return STATUS_MALFORMED;"]
    return [*lines, f"status = request_parse({_arguments(command)});", "if (status != STATUS_OK) return status;"]


def _authorising(command: Command[Reply], is_member: bool = False) -> list[str]:
    name = "&fields.name" if _has(command, "name") else "NULL"
    with_kept_key = "request->algorithm != NULL ? authorise_next_member(request) : " * is_member
    return [
        f"status = {with_kept_key}authorise(request, {_intent(command)});",
        "if (status != STATUS_OK) return status;",
        f"status = authorise_again(request, USE_{command.use.name}, {_access(command)}, {name});",
        "if (status != STATUS_OK) return status;",
    ]


def _handling(command: Command[Reply], condition: str = "") -> list[str]:
    call = f"handle_{command.name}(request{', &fields' * bool(command.request)})"
    return _confirmed(call, condition) if condition else [f"return {call};"]


def _confirmed(call: str, condition: str) -> list[str]:
    return [f"status = {call};", f"return status != STATUS_OK || ({condition}) ? status : STATUS_FAULT;"]


def _condition_of_release(command: Command[Reply]) -> str:
    """A signature leaves only if what was signed is what was asked, since its own checks take the same fields."""
    match = f"fields_match({_arguments(command)})"
    conditions = {
        commands.SIGN.name: f"{_HAS_USED.format('fields.')} && {match}",
        commands.SIGN_BATCH.name: match,
        commands.UPDATE.name: f"__builtin_expect(!request->has_secrets, true) || {match}",
        commands.FINISH.name: match,
    }
    return conditions.get(command.name, "")


def _function(head: str, lines: Iterable[str]) -> str:
    return f"{head}\n{{\n" + "".join(f"    {line}\n" for line in lines) + "}"


def _batch(command: Command[Reply], single: Command[Reply]) -> str:
    """Each member is parsed, authorised, counted and checked as a request of its own would be."""
    *shared, last = single.request
    head = f"static enum status run_{command.name}_member(struct request *request, struct batch_run *batch)"
    member = [
        f"const struct {command.name}_fields *shared = batch->fields;",
        f"struct {single.name}_fields fields;",
        "enum status status;",
        *(f"fields.{field.name} = shared->{field.name};" for field in shared),
        f"fields.{last.name} = read_string(&batch->members, WIRE_PARTS_BYTES);",  # The handler has the limit.
        *_authorising(single, is_member=True),
        "batch->has_begun = true;",
        *_handling(single, f"{_HAS_USED.format('shared->')} && string_matches(&fields.{last.name}, batch->place)"),
    ]
    run = f"request_run_batch(request, run_{command.name}_member, &fields, &fields.{command.request[-1].name})"
    whole = [*_reading(command), *_confirmed(run, _condition_of_release(command))]
    return _function(head, member) + "\n" + _function(_head(command), whole)


def _head(command: Command[Reply]) -> str:
    kind = "static" if command in _TIMED else "RARE static"
    kind = "__attribute__((flatten)) " * (command is commands.UPDATE) + kind  # Bulk data pays for each of its calls.
    return f"{kind} enum status run_{command.name}(struct request *request, struct reader *reader)"


def _parser(command: Command[Reply]) -> str:
    if command.batch_of:
        return _layout(command) + "\n" + _batch(command, command.batch_of)
    lines = [*_reading(command), *_authorising(command), *_handling(command, _condition_of_release(command))]
    return _layout(command) + "\n" + _function(_head(command), lines)


def _finder() -> list[str]:
    """Tables take half the ROM of a switch. The commands that a build may lack come last, so places do not move."""
    ordered = sorted(protocol.COMMANDS, key=lambda command: command.needs_store)
    assert len(ordered) < _SECRET_BIT
    places = (
        _where_built(command, f"    [{command.opcode}] = {place | _SECRET_BIT * command.secret},")
        for place, command in enumerate(ordered, 1)
    )
    return [
        "static enum status (*const runners[])(struct request *, struct reader *) = {\n    NULL,",
        *(_where_built(command, f"    run_{command.name},") for command in ordered),
        "};\nstatic const uint8_t places[] = {",
        *places,
        "};",
        _function(
            "struct command command_find(uint32_t opcode)",
            [
                "const uint32_t place = opcode < sizeof places ? places[opcode] : 0;",
                f"return (struct command){{runners[place % {_SECRET_BIT}], place >= {_SECRET_BIT}}};",
            ],
        ),
    ]


def _where_built(command: Command[Reply], code: str) -> str:
    return f"#ifdef FLASH_REGISTERS\n{code}\n#endif" if command.needs_store else code


def _parsers() -> str:
    return _file(
        '#include "commands.h"',
        '#include "registers.h"',
        '#include "service/authorise.h"',
        "#ifdef __clang__\n#define RARE __attribute__((minsize))\n#else\n#define RARE\n#endif",
        "static const struct intent no_intent;",
        *(_where_built(command, _parser(command)) for command in protocol.COMMANDS),
        *_finder(),
    )


def _crc() -> str:
    ones = 0xFFFFFFFF
    entries = ", ".join(f"{zlib.crc32(bytes([byte]), ones) ^ ones:#x}" for byte in range(256))
    return _file("#pragma once", "#include <stdint.h>", f"static const uint32_t crc_table[256] = {{{entries}}};")
