"""Counts one operation's cycles on a device."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from monpro.device import Device
from monpro.spec import commands

_Result = TypeVar("_Result")
_TOTAL_WRAPS_AT = 1 << 32


@dataclass(frozen=True)
class Count:
    """Of the `cycles`, the prime and binary engines were `busy` for some, and `multiplying` for some of those."""

    cycles: float
    busy: int = 0
    multiplying: int = 0


def counted(device: Device, operation: Callable[[], _Result]) -> tuple[_Result, Count]:
    before = device._call(commands.ENGINE_USAGE)
    result = operation()
    cycles = device.last_cycles
    after = device._call(commands.ENGINE_USAGE)
    busy, multiplying = after.busy - before.busy, after.multiplying - before.multiplying
    return result, Count(cycles, busy % _TOTAL_WRAPS_AT, multiplying % _TOTAL_WRAPS_AT)
