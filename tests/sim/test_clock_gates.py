"""Stopping the clocks of resting cores changes nothing that a board would show."""

import monpro
from monpro.sim.build import build
from monpro.sim.signals import read_signals
from monpro.sim.simulator import Simulator
from tests.sim.probe import Probe


def work(device):
    """Uses every gated core."""
    steps = [
        lambda: device.modexp(3**200, 0x10001, 2**521 - 1),
        lambda: device.cipher("3des-cbc", bytes(range(24)), bytes(8)).encrypt(bytes(64)),
        lambda: device.cipher("aes-128-cbc", bytes(range(16)), bytes(16)).encrypt(bytes(64)),
        lambda: device.gf2m_mul(3**100, 5**60, 2**163 + 0xC9),
        device.wipe,
    ]
    return [(step(), device.last_cycles) for step in steps]


def test_gated_and_free_clocks_give_the_same_results_and_cycles():
    runs = []
    for free_clocks in (False, True):
        with Simulator(uart_port=0, seed=1) as simulator:
            probe = Probe(simulator)
            if free_clocks:
                probe.clock_everything()
            probe.settle()
            with monpro.open(simulator.urls[0]) as device, probe.addresses() as executed:
                results = work(device)
            runs.append((results, len(executed)))
    assert runs[0] == runs[1]


def test_a_resting_core_has_no_register_on_the_running_clock():
    """Verilator would compute all that such a register feeds in every cycle."""
    signals = [each for each in read_signals(build().program.parent) if not each.name.endswith("bus_cyc")]
    for core in "aes", "des", "prime", "binary":
        assert {each.part for each in signals if f"{core}engine" in each.name} == {core}
