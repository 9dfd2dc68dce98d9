"""Runs a Zephyr application once. `zephyr/simulator/exit.c` is its side of this."""

import select
import struct
from collections.abc import Callable

from monpro.sim.simulator import Simulator
from monpro.spec.errors import DeviceError, InputError

_OUTCOME = "monpro_simulator_outcome"
_RUNNING, _EXITED, _HALTED = range(3)
_RAM_BITS = 28
_LOOK_SECONDS = 0.05


def run_to_end(simulator: Simulator, show: Callable[[bytes], object]) -> int:
    """Gives `show` all that the console prints, and returns what `main` returned, or what `exit` was given."""
    symbols = simulator.build.firmware.symbols()
    if _OUTCOME not in symbols:
        raise InputError("only a Zephyr application with CONFIG_MONPRO_SIMULATOR tells when it ends")
    offset = symbols[_OUTCOME].start % (1 << _RAM_BITS)
    ending = _RUNNING
    while ending == _RUNNING:
        select.select([simulator.uart], [], [], _LOOK_SECONDS)
        status, ending = struct.unpack_from("<iI", simulator.ask("read", "ram"), offset)
        # The simulator answers only after it has passed on what was printed before.
        while select.select([simulator.uart], [], [], 0)[0] and (printed := simulator.uart.recv(1 << 16)):
            show(printed)
    if ending == _HALTED:
        raise DeviceError(f"the application ended with Zephyr's fatal error {status}")
    if ending != _EXITED:
        raise DeviceError(f"the SoC was reset, with cause {status} of its register `system.cause`")
    return int(status)
