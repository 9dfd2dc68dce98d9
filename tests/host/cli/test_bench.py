import json
import re

import pytest


def test_json_has_engine_software_methods_and_configuration(shell):
    report = json.loads(shell.run("bench --json --plot plot.svg montmul-256 acar-cios"))
    (row,) = report["rows"]
    assert row["ratio"] == row["software_cycles"] / row["cycles"] > 10
    assert row["per_second"] == report["device"]["clock_hz"] / row["cycles"]
    assert [method["name"] for method in report["methods"]] == ["acar-cios-256", "acar-cios-1024"]
    assert {"version", "compiler_flags", "engines"} <= report["device"].keys()
    assert b"acar-cios-1024" in shell["plot.svg"]


def test_slow_software_waits_to_be_asked_for_and_the_breakdown_adds_up(shell):
    text = shell.run("bench p256-derive").decode()
    assert re.search(r"^p256-derive +[\d,]+ +not run .* OpenTitan 670,000$", text, re.MULTILINE)
    assert "--software all" in text
    shares = re.search(r"^p256-derive +(\d+)% +(\d+)% +(\d+)%$", text, re.MULTILINE).groups()
    assert sum(map(int, shares)) == pytest.approx(100, abs=1)


def test_a_device_without_engines_fills_the_software_column(shell):
    text = shell.run("bench --device sim --engines none montmul-256 3des-cbc-encrypt").decode()
    assert re.search(r"^montmul-256 +no engine +[\d,]+ ", text, re.MULTILINE)
    assert re.search(r"^3des-cbc-encrypt +no engine +not run ", text, re.MULTILINE)


@pytest.mark.full
def test_fewer_lanes_take_more_cycles(shell):
    line = "bench --device sim --json --software none montmul-1024"
    small, reference = json.loads(shell.run(f"{line} --lanes 16")), json.loads(shell.run(line))
    assert small["device"]["engines"]["prime"]["lanes"] == 16
    assert small["rows"][0]["cycles"] > 2 * reference["rows"][0]["cycles"]


@pytest.mark.full
def test_waits_are_measured_without_the_rows(shell):
    """No time is held to a target here: times are noisy."""
    report = json.loads(shell.run("bench --device sim --json --waits"))
    waits = {wait["name"]: wait["value"] for wait in report["waits"]}
    assert report["rows"] == []
    assert waits["simulator-speed-ratio"] == waits["simulator-speed"] / waits["simulator-speed-without-engines"]
    assert waits["sign-time"] > 0
    assert 10 < waits["sign-memory"] < 80


def test_bad_requests(shell):
    assert "no benchmark is called 'rsa'" in shell.fail(2, "bench rsa")
    assert "need --device sim" in shell.fail(2, "bench --lanes 16 montmul-256")
    assert "ends in .png" in shell.fail(2, "bench --plot plot.gif")
    assert "--waits has no plot" in shell.fail(2, "bench --waits --plot plot.svg")
