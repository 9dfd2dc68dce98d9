"""The drivers under the kernel: the example, and the ztest suites of `suites/`."""

import re
import shutil
from pathlib import Path

from monpro.sim import build as sim_build
from monpro.sim.simulator import Simulator
from monpro.soc.bare import bare_soc
from monpro.soc.config import REFERENCE, Config
from monpro.soc.cores import CORES
from monpro.soc.header import firmware_inputs
from monpro.toolchain.firmware.build import written_inputs
from monpro.toolchain.ports import build_firmware
from monpro.toolchain.zephyr.csr_map import CsrMap
from monpro.toolchain.zephyr.workspace import module_root
from tests.sim.probe import Probe
from tests.zephyr.console import read_until

SUITES = Path(__file__).with_name("suites")
END = "PROJECT EXECUTION"


def passed_tests(output):
    assert f"{END} SUCCESSFUL" in output, output
    return set(re.findall(r"(?m)^ PASS - test_(\w+)", output))


def defined_tests(*files):
    return {name for file in files for name in re.findall(r"ZTEST\(\w+, test_(\w+)", (SUITES / file).read_text())}


def test_example_agrees_on_a_secret():
    with Simulator(Config(firmware=str(module_root() / "examples" / "zephyr")), seed=1) as simulator:
        assert re.search(r"agreed after \d+ cycles", read_until(simulator, "cycles", "not ready"))


def test_suites_pass():
    with Simulator(Config(firmware=str(SUITES)), seed=1) as simulator:
        output = read_until(simulator, "break the noise source", END)
        Probe(simulator).stick_noise(0)
        simulator.uart.sendall(b"!")
        output += "" if END in output else read_until(simulator, END)
    assert passed_tests(output) == defined_tests("prime.c", "binary.c", "lattice.c", "des.c", "aes.c", "entropy.c")


def test_overlay_moves_an_engine(tmp_path, monkeypatch):
    """The suite is built for a SoC that has the engine elsewhere, and runs on the reference SoC."""
    application = shutil.copytree(SUITES, tmp_path / "moved")
    config = Config(engines=frozenset({"binary"}), firmware=str(application))
    with monkeypatch.context() as patch:
        patch.setattr("monpro.soc.soc.CORES", dict(reversed(CORES.items())))
        other_soc = tmp_path / "soc"
        with written_inputs(firmware_inputs(bare_soc(config))) as folder:
            shutil.copytree(folder, other_soc)
    old, new = (
        CsrMap((soc / "csr.json").read_text()).peripherals["binary"]
        for soc in (other_soc, sim_build.build_gateware(REFERENCE))
    )
    assert (old.span != new.span, old.memory != new.memory, old.irq != new.irq) == (True, True, True)
    places = ", ".join(f"<{place.start:#x} {len(place):#x}>" for place in (new.span, new.memory))
    (application / "app.overlay").write_text(
        f"&binary_engine {{ reg = {places}; interrupts = <{new.irq} 1>; }};\n"
        '&entropy_source { status = "disabled"; };\n'
    )
    (application / "prj.conf").write_text((SUITES / "prj.conf").read_text() + "CONFIG_ENTROPY_GENERATOR=n\n")
    monkeypatch.setattr(sim_build, "build_firmware", lambda *_: build_firmware(config, other_soc))
    with Simulator(seed=1) as simulator:
        assert passed_tests(read_until(simulator, END)) == defined_tests("binary.c")
