"""The simulator's life cycle."""

import contextlib
import re
import socket
import stat
import subprocess
import sys
from dataclasses import replace

import pytest
import pywellen

import monpro
from monpro.errors import DeviceError, InputError
from monpro.gateware.prime.scanner import COLUMNS
from monpro.sim import build
from monpro.sim.simulator import Simulator
from monpro.soc.config import REFERENCE
from tests import openssl
from tests.firmware import exerciser
from tests.firmware.exerciser import APPLICATION, PATIENCE_SECONDS, Exerciser
from tests.sim.probe import Probe

CALLER = """
import os, sys
from monpro.sim.simulator import Simulator
simulator = Simulator(uart_port=0)
if sys.argv[1] == "fork" and os.fork() == 0:
    sys.stdin.read()
    os._exit(0)
print(simulator.urls[0], flush=True)
sys.stdin.read()
"""


def connect(url):
    host, port = url.removeprefix("socket://").split(":")
    return socket.create_connection((host, int(port)), timeout=PATIENCE_SECONDS)


@pytest.mark.parametrize("caller_kind", ["plain", "fork"])
def test_simulator_ends_when_its_caller_is_killed(caller_kind):
    command = [sys.executable, "-c", CALLER, caller_kind]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as caller:
        with connect(caller.stdout.readline().strip()) as client:
            caller.kill()
            with contextlib.suppress(ConnectionResetError):
                while client.recv(4096):
                    pass
        assert caller.wait() < 0


def test_served_simulator_keeps_its_state_from_one_client_to_the_next():
    with Simulator(uart_port=0, application=APPLICATION) as simulator:
        assert simulator.urls[0].startswith("socket://127.0.0.1:")
        Probe(simulator).settle()
        with connect(simulator.urls[0]) as first, connect(simulator.urls[0]) as second:
            waiting = Exerciser(simulator, second)
            waiting.send("i")
            served = Exerciser(simulator, first)
            assert served.answer() == served.constant("SYSTEM_CAUSE_POWER"), "what it sent before any client came"
            assert served.call("i") == 0x600D
            first.close()
            assert waiting.answer() == 0x600E


def test_port_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(InputError, match=f"cannot listen on 127.0.0.1:{port}"):
            Simulator(uart_port=port)


def test_warm_start_imports_neither_litex_nor_migen():
    build.build()
    script = "import sys, monpro; monpro.open('sim').close(); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "monpro.sim.simulator" in modules
    assert not {"litex", "migen"} & set(modules)


@pytest.mark.parametrize(
    ("missing", "advice"), [({"verilator"}, "Verilator 5"), ({"c++", "g++", "clang++"}, "compiler")]
)
def test_missing_tool_is_named(monkeypatch, missing, advice):
    find_program = build.find_program
    monkeypatch.delenv("CXX", raising=False)
    monkeypatch.setattr(build, "find_program", lambda name: None if name in missing else find_program(name))
    with pytest.raises(DeviceError, match=f"needs .*{advice}: apt install"):
        build.Toolchain.find()


@pytest.mark.full
def test_trace_is_a_private_waveform(tmp_path):
    trace = tmp_path / "run.vcd"
    trace.write_text("older and readable")
    with exerciser.started(config=replace(REFERENCE, engines=frozenset()), trace=trace):
        pass
    assert stat.S_IMODE(trace.stat().st_mode) == 0o600
    waveform = trace.read_text()
    assert " uart_out_valid $end" in waveform
    assert "\n#10000\n" in waveform


@pytest.mark.parametrize(
    ("name", "parts", "cause"),
    [("run.vcd", ["cpu"], "ends in .fst"), ("run.fst", ["prime"], "no part 'prime': choose from .*cpu")],
)
def test_parts_that_cannot_be_traced_are_refused(tmp_path, name, parts, cause):
    with pytest.raises(InputError, match=cause):
        Simulator(replace(REFERENCE, engines=frozenset()), trace=tmp_path / name, trace_parts=parts)
    assert list(tmp_path.iterdir()) == []


def signature_waveform(path, parts=()):
    """Returns the signature's cycles, and the waveform's variables by name."""
    with Simulator(uart_port=0, trace=path, trace_parts=parts) as simulator, monpro.open(simulator.urls[0]) as device:
        device.load_key(openssl.private_key("P-256")).sign(b"data")
        cycles = device.last_cycles
    waveform = pywellen.Waveform(str(path))
    return cycles, {variable.full_name: variable for variable in waveform.all_vars()}


@pytest.mark.full
def test_fst_has_the_names_of_the_source_and_only_the_chosen_parts(tmp_path, monkeypatch):
    monkeypatch.setenv("MONPRO_TIMEOUT", "600")
    cycles, variables = signature_waveform(path := tmp_path / "run.fst", ["prime.sequencer", "sha"])
    assert {name.split(".")[3] for name in variables} == {"prime", "sha", "timeline"}
    assert "TOP.monpro.soc.prime.datapath.multiplying" not in variables
    rounds = [value for _, value in variables["TOP.monpro.soc.prime.sequencer.rounds"].signal]
    assert "".join(map(chr, range(COLUMNS, 0, -1))) in "".join(map(chr, rounds)), "the comb counts its columns down"
    shown = re.findall(r"(?m)^TOP[\w.]+", path.with_suffix(".gtkw").read_text())
    assert {f"TOP.monpro.soc.prime.sequencer.{wire}" for wire in ("busy", "start", "command")} <= set(shown)
    assert "TOP.monpro.soc.timeline.clock" in shown

    def values(name):
        return [value for _, value in variables[f"TOP.monpro.soc.{name}"].signal]

    assert cycles in values("timeline.request_cycle")
    assert cycles + 1 not in values("timeline.request_cycle")[-cycles:]
    assert len(values("timeline.clock")) > 2 * cycles
    assert len(set(values("timeline.request"))) >= 2
    assert int.from_bytes(b"PADDING".ljust(len("KEY_ZEROS"))) in values("sha.hasher.phase_name")
    assert set(values("prime.sequencer.jumping")) == {0, 1}, "a name from a tuple"
    assert not any(re.search(r"\.sequencer_\d+$", name) for name in variables)
    assert set(shown) <= set(variables)
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert {file.name for file in tmp_path.iterdir()} == {"run.fst", "run.gtkw"}


@pytest.mark.full
def test_whole_waveform_of_loading_a_key_and_signing_is_within_100_megabytes(tmp_path, monkeypatch):
    monkeypatch.setenv("MONPRO_TIMEOUT", "600")
    cycles, variables = signature_waveform(path := tmp_path / "run.fst")
    assert path.stat().st_size <= 100e6
    instructions = len(list(variables["TOP.monpro.soc.cpu.lastStagePc"].signal))
    assert cycles < instructions < 2 * cycles, "two such requests, and not the start"
