"""Requests on the wire, past the library's own checks."""

from monpro.link.message import encode_fields, encode_strings
from monpro.operation import Operation
from monpro.spec import commands, wire
from monpro.spec.algorithm import Use
from monpro.spec.algorithms import ALGORITHMS

ROWS = {row.name: row for row in ALGORITHMS.values()}
_STATUSES = {status.code: status.name for status in wire.STATUSES}


def fields(command, key=None, row=None, **given):
    """`given` may also name the parameters of the key's algorithm. What is not given is 0 or empty."""

    def filled(wanted):
        return {field.name: given.get(field.name, b"" if field.limit else 0) for field in wanted}

    if key:
        row, given["handle"] = key._row, key._slot.handle
    if row:
        given["parameters"] = encode_fields(row.parameters, filled(row.parameters))
    return filled(command.request)


def call(device, command, key=None, **given):
    return device._call(command, **fields(command, key, **given))


def status(device, command, key=None, **given):
    return _STATUSES[device._caller.run(command, fields(command, key, **given)).status]


def start(device, key, use=Use.SIGN, **given):
    return Operation(device._caller, call(device, commands.START, key, use=use.value, **given))


def start_cipher(device, name, secret, use=Use.ENCRYPT | Use.DECRYPT, **parameters):
    return start(device, None, use, row=ROWS[name], kind=ROWS[name].kind, parts=encode_strings([secret]), **parameters)
