"""The table in each module's docstring has all its ports, and the way in which each signal goes."""

import inspect
import re
from dataclasses import replace
from functools import partial

import pytest
from litex.soc.interconnect import stream, wishbone
from litex.soc.interconnect.csr_eventmanager import EventManager
from migen import Record, Signal
from migen.fhdl.tools import list_special_ios, list_targets

from monpro.gateware.aes.keys import KeySchedule
from monpro.gateware.engine.operands import OperandPorts
from monpro.gateware.engine.sequencer import Issue
from monpro.gateware.prime.tile import Token
from monpro.gateware.sealer.core import Sealer
from monpro.soc.bare import StreamPhy
from monpro.soc.config import REFERENCE
from monpro.soc.cores import CORES, build_core
from monpro.soc.flash import Flash
from monpro.soc.packets import Packets
from monpro.soc.system import System
from monpro.soc.uart import Uart
from monpro.studies.cores.dandalis.aes_rounds import Rounds

PORT_TYPES = (Signal, Record, wishbone.Interface, stream.Endpoint, EventManager, Issue, OperandPorts, Token)
ROW = re.compile(r"(?m)^    (\w+(?:, \w+)*) +(in|out|both|master|slave)  +\S")
BUILDERS = {
    **{name: partial(build_core, name, REFERENCE) for name in CORES},
    "entropy-on-a-board": lambda: build_core("entropy", replace(REFERENCE, family="ecp5")),
    "aes-keys": KeySchedule,
    "aes-rounds": lambda: Rounds(KeySchedule()),
    "system": System,
    "packets": Packets,
    "sealer": Sealer,
    "flash": Flash,
    "uart": lambda: Uart(StreamPhy([("data", 8)]), framing=True),
}


def own_modules(module):
    if type(module).__module__.startswith("monpro."):
        yield module
        for _, submodule in module._submodules:
            yield from own_modules(submodule)


def documented(module):
    docstrings = (inspect.cleandoc(cls.__doc__ or "") for cls in reversed(type(module).__mro__))
    return {name: way for text in docstrings for names, way in ROW.findall(text) for name in names.split(", ")}


def signals_of(value):
    return value if isinstance(value, list) else [value]


def is_port(name, value):
    parts = signals_of(value)
    return name != "reset" and not name.startswith("_") and parts and all(isinstance(x, PORT_TYPES) for x in parts)


@pytest.mark.parametrize("core", BUILDERS)
def test_docstrings_list_every_port_and_its_direction(core):
    top = BUILDERS[core]()
    top.finalize()
    for module in {type(module): module for module in own_modules(top)}.values():
        table, attributes = documented(module), vars(module)
        ports = {name: value for name, value in attributes.items() if is_port(name, value)}
        assert table, type(module)
        assert ports.keys() <= table.keys(), type(module)
        if core != "entropy-on-a-board":  # It lacks the simulator's ports.
            assert table.keys() <= {*attributes, *inspect.signature(type(module)).parameters}, type(module)

        driven = list_targets(module._fragment) | list_special_ios(module._fragment, ins=False, outs=True, inouts=False)
        for name, value in ports.items():
            for signal in (each for each in signals_of(value) if isinstance(each, Signal)):
                assert table[name] == ("out" if signal in driven else "in"), (type(module), name)
