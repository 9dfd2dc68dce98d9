import os
import subprocess
import sys
from types import SimpleNamespace

import pytest

from monpro import board_checks, selftest
from monpro.errors import DeviceError
from monpro.key import Key
from monpro.studies.bench.names import select


def test_command_passes_every_check(device_url):
    report = subprocess.check_output([sys.executable, "-m", "monpro", "--device", device_url, "selftest"], text=True)
    outcomes = [(line[:26].strip(), line[26:].partition(":")[0]) for line in report.splitlines()]
    assert outcomes == [(name, "skipped" if name in ("clock", "flash") else "ok") for name, _ in selftest.checks()]


@pytest.mark.parametrize(("real_hz", "result"), [(90e6, "ok"), (45e6, "FAILED: it runs at 45.0 MHz and not 90")])
def test_clock_is_held_against_the_hosts(monkeypatch, real_hz, result):
    now = [0.0]
    monkeypatch.setattr(
        board_checks, "time", SimpleNamespace(monotonic=lambda: now[0], sleep=lambda it: now.insert(0, it))
    )
    board = SimpleNamespace(info=lambda: {"simulated": False, "clock_hz": 90e6, "uptime_cycles": now[0] * real_hz})
    assert selftest.outcome(board_checks.clock, board).startswith(result)


def test_wrong_result_fails_the_check_and_the_benchmark(device, monkeypatch):
    exchange = Key.exchange
    monkeypatch.setattr(Key, "exchange", lambda key, peer: exchange(key, peer)[::-1])
    assert selftest.outcome(dict(selftest.checks())["X25519"], device) == "FAILED: wrong answer"
    with pytest.raises(DeviceError, match="wrong result"):
        select(["x25519-derive"])[0][0].workload(device)


def test_demo(device_url):
    environment = os.environ | {"MONPRO_DEVICE": device_url}
    lines = subprocess.check_output([sys.executable, "-m", "monpro.demo"], env=environment, text=True).splitlines()
    assert [line.split()[0] for line in lines if " ms " in line] == ["RSA-2048", "ECDSA", "ECDSA", "3DES-CBC"]
