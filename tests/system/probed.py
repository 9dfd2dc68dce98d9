"""A seeded device with a probe on it."""

from contextlib import contextmanager
from dataclasses import replace

import monpro
from monpro.sim.simulator import Simulator
from monpro.soc.config import REFERENCE
from tests.sim.probe import Probe


@contextmanager
def probed_device(*weaknesses, profile=REFERENCE, seed=1):
    """The names are those of firmware/weaknesses.h."""
    config = replace(profile, weaknesses=frozenset(weaknesses))
    with Simulator(config, uart_port=0, seed=seed) as simulator, monpro.open(simulator.urls[0]) as device:
        yield device, Probe(simulator)
