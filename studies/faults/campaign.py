"""Strikes a scene's request with one fault at a time, each at a seeded cycle and site."""

import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import cycle, islice
from operator import itemgetter
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from monpro.sim.flash_file import SIZES
from monpro.sim.simulator import Simulator
from monpro.soc.config import Config
from monpro.spec.errors import DeviceError
from monpro.studies.faults.branches import Aftermath, BranchingDevice
from monpro.studies.faults.scenes import GRANTED, REFUSED, RIGHT, SILENT, Scene
from monpro.studies.faults.sites import Action, Site, Sites

HARMLESS = (RIGHT, REFUSED, SILENT)


@dataclass(frozen=True)
class Trial:
    site: str
    cycle: int
    function: str
    action: Action
    outcome: str


@contextmanager
def blank_device(seed: int = 0, weaknesses: frozenset[str] = frozenset()) -> Iterator[BranchingDevice]:
    config = Config(firmware="baremetal", weaknesses=weaknesses)
    with TemporaryDirectory() as folder:
        (flash := Path(folder, "flash")).write_bytes(b"\xff" * min(SIZES))
        with Simulator(config, seed=seed, flash=flash) as simulator, BranchingDevice(simulator) as device:
            yield device


class Campaign:
    """Sets the scene on a blank device."""

    def __init__(self, device: BranchingDevice, scene: Scene) -> None:
        self._device, self._scene = device, scene
        request, self._judge = scene.stage(device)
        self._handles = [row.handle for row in device.store.key_rows() or ()]
        self._rehearsal = device.rehearse(request)
        self._cycles = range(min(self._rehearsal.response.cycles - 1, len(self._rehearsal.functions)))
        self._sites = Sites(device.simulator, self._rehearsal.data_addresses)
        self._entries = self._key_entries(device.simulator.ask("flash", "read", 0))
        if self._outcome(Aftermath(self._rehearsal.response, None)) != (RIGHT if scene.is_allowed else REFUSED):
            raise DeviceError(f"{scene.name} goes wrong without a fault")

    def at_random(self, count: int, seed: int = 0) -> Iterator[Trial]:
        """The scene's sites take turns."""
        chance = Random(f"{self._scene.name} {seed}")
        sites = islice(cycle(self._scene.sites), count)
        return self._strike([(chance.choice(self._cycles), site, site(self._sites, chance)) for site in sites])

    def skipping(self, first: int, last: int) -> Iterator[Trial]:
        """Skips an instruction in each of those cycles that the request has."""
        return self._skip(when for when in self._cycles if first <= when <= last)

    def skipping_in(self, functions: Collection[str]) -> Iterator[Trial]:
        """The same in each cycle of those functions."""
        return self._skip(when for when in self._cycles if self._rehearsal.functions[when] in functions)

    def _skip(self, cycles: Iterable[int]) -> Iterator[Trial]:
        return self._strike([(when, Sites.skip, self._sites.skip(Random())) for when in cycles])

    def _strike(self, faults: list[tuple[int, Site, Action]]) -> Iterator[Trial]:
        faults.sort(key=itemgetter(0))
        aftermaths = self._device.disturb(self._rehearsal, [(when, action) for when, _, action in faults])
        for aftermath, (when, site, action) in zip(aftermaths, faults, strict=False):
            yield Trial(site.__name__, when, self._rehearsal.functions[when], action, self._outcome(aftermath))

    def _key_entries(self, flash: bytes) -> set[bytes]:
        """A stored key's record starts with its handle, its owner and its policy."""
        found = (re.findall(re.escape(handle.to_bytes(4, "little")) + b"(?s:.{8})", flash) for handle in self._handles)
        return set().union(*found)

    def _outcome(self, aftermath: Aftermath) -> str:
        if aftermath.flash is not None and self._key_entries(aftermath.flash) != self._entries:
            return GRANTED
        reply = aftermath.response
        return SILENT if reply is None else REFUSED if reply.fields is None else self._judge(reply.fields)
