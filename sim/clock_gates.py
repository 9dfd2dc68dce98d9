"""Stops the clocks of cores that have nothing to do, so that Verilator skips their logic. Boards have no such gates."""

from collections.abc import Sequence
from typing import Any

from litex.gen import LiteXModule
from migen import ClockDomain, ClockDomainsRenamer, If, Module, ResetSignal, Signal

MOST_GATES = 16


class ClockGates(LiteXModule):
    """Before each edge the harness reads `wanted`, and raises just those bits of `clocks` with the system's clock."""

    def __init__(self) -> None:
        self.wanted = Signal(MOST_GATES)
        self.clocks = Signal(MOST_GATES)
        self.cores: dict[str, str] = {}
        """The name of each gated clock's core, by the clock's name in Verilog."""

    def add(self, name: str, core: Any, active: Any, linger: int, domains: Sequence[str] = ("sys",)) -> None:
        """No cycle changes if `core` comes to rest within `linger` cycles after `active` was last high."""
        index = len(self.cores)
        domain = ClockDomain(f"gated{index}")
        self.cores[f"{domain.name}_clk"] = name
        self.clock_domains += domain
        # LiteX puts a core's CSRs outside it. On a running clock, they would keep all the logic that they feed awake.
        for module in (core, *(csr for csr in core.get_csrs() if isinstance(csr, Module))):
            ClockDomainsRenamer(dict.fromkeys(domains, domain.name))(module)

        remaining = Signal(max=linger + 1, reset=linger)
        self.sync += If(active, remaining.eq(linger)).Elif(remaining != 0, remaining.eq(remaining - 1))
        self.comb += [
            self.wanted[index].eq(active | (remaining != 0) | ResetSignal()),
            domain.clk.eq(self.clocks[index]),
            domain.rst.eq(ResetSignal()),
        ]
