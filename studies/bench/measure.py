"""Runs rows on a device, and their software on private simulators of the same CPU without engines."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property

from monpro.device import Device
from monpro.link.transport import read_patience
from monpro.link.uart import SimulatorUart
from monpro.soc.config import WITHOUT_ENGINES, Config
from monpro.studies.bench.links import WiredDevice, require_link
from monpro.studies.bench.names import find_trial
from monpro.studies.bench.results import Result
from monpro.studies.bench.rows import Row
from monpro.studies.methods.builds import simulated_image
from monpro.studies.methods.image import Image
from monpro.studies.methods.table import Build, Method


class SimulatedDevice(Device):
    """The device `sim`, in any configuration."""

    def __init__(self, config: Config) -> None:
        self.config = config
        self._attach("sim", SimulatorUart(read_patience(), config))


class Software:
    """Starts each simulator when it is first needed."""

    def __init__(self, stack: ExitStack) -> None:
        self._stack = stack
        self._images: dict[Build, Image] = {}

    @cached_property
    def _device(self) -> Device:
        return self._stack.enter_context(SimulatedDevice(WITHOUT_ENGINES))

    def cycles(self, row: Row) -> float:
        if row.stand_in is None:
            return row.workload(self._device).cycles
        name, operations = row.stand_in
        trial = find_trial(name)
        assert trial is not None
        assert isinstance(trial.study, Method)
        return self.time(trial.study, trial.bits) / operations

    def time(self, method: Method, bits: int) -> int:
        return self.image(method).time(method, bits)

    def image(self, method: Method) -> Image:
        if method.build not in self._images:
            self._images[method.build] = self._stack.enter_context(simulated_image(method.build))
        return self._images[method.build]


@contextmanager
def simulated_software() -> Iterator[Software]:
    with ExitStack() as stack:
        yield Software(stack)


def measure(row: Row, device: Device, software: Software | None) -> Result:
    """With `software`, the row runs there too; or, on a device without the row's engine, in that device's software."""
    started, info = time.monotonic(), device.info()
    engine, software_cycles = None, None
    software = software if row.has_software else None
    if row.engine in info["engines"] and (info.get("ed25519") or not row.name.startswith("ed25519")):
        engine = row.workload(device)
        software_cycles = software.cycles(row) if software else None
    elif software and row.stand_in is None:
        software_cycles = row.workload(device).cycles
    openssl = row.openssl() if engine and row.openssl else None
    return Result(row, engine, software_cycles, info["clock_hz"], time.monotonic() - started, openssl)


def measure_with_link(row: Row, device: Device, config: Config) -> Result:
    """In place of a private simulator, takes one of `config` whose wires run at their real rates."""
    if device.url != "sim":
        require_link(row, device)
        return measure(row, device, None)
    with WiredDevice(config, str(row.link)) as wired:
        return measure(row, wired, None)
