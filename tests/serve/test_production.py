"""Metrics, and the commands of proof, approvals and shares, through `serve`."""

import json
import socket
import urllib.request
from contextlib import suppress

import pytest
from prometheus_client.parser import text_string_to_metric_families

import monpro
from monpro.cli.commands.backup import _share_files
from monpro.spec import wire
from tests.host.cli.shell import Shell
from tests.serve.rig import await_states, logged_in, run, serving
from tests.store.people import PINS
from tests.test_guides import free_port


def scrape(port):
    """The page, and each sample's value by its name and its labels' values."""
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with opener.open(f"http://127.0.0.1:{port}/metrics", timeout=60) as reply:
        page = reply.read().decode()
    samples = (sample for family in text_string_to_metric_families(page) for sample in family.samples)
    return page, {(it.name, *(it.labels[name] for name in sorted(it.labels))): it.value for it in samples}


def test_metrics_tell_of_each_board_and_name_no_key_or_user(folder, boards):
    port, (first, second) = free_port(), (board.url for board in boards)
    with serving(folder / "serve", first, second, options=["--metrics", port]) as serve:
        with logged_in(serve.url, "alice", board=first) as device:
            key = device.key("p256")
            for _ in range(3):
                key.sign(b"")
            for _ in range(wire.WRONG_PINS):
                with suppress(monpro.InputError):
                    device.login("bob", "not the PIN")
        boards[1].unplug()
        with monpro.open(serve.url) as device:
            await_states(device, "up", "down")
        page, values = scrape(port)
    assert all(name.startswith("monpro_") for name, *_ in values)
    assert not any(word in page for word in ("alice", "bob", "p256"))
    assert (
        values.items()
        >= {
            ("monpro_requests_total", first, "sign"): 3,
            ("monpro_request_seconds_count", first, "sign"): 3,
            ("monpro_errors_total", first, "wrong_pin"): wire.WRONG_PINS,
            ("monpro_board_up", first): 1,
            ("monpro_board_up", second): 0,
            ("monpro_store_state", first, "ready"): 1,
            ("monpro_store_keys", first): 2,
            ("monpro_store_damaged_records", first): 0,
            ("monpro_locked_users", first): 1,
        }.items()
    )
    assert values["monpro_store_capacity", first] > 2


def test_metrics_are_on_loopback_and_a_taken_port_is_named(folder, board):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = run("--device", board.url, "serve", "--socket", folder / "serve", "--metrics", port, timeout=60)
    assert (result.returncode, result.stderr) == (2, f"monpro: --metrics 127.0.0.1:{port}: Address already in use\n")


def test_use_runs_on_the_board_where_it_is_approved(folder, boards):
    with serving(folder / "serve", *(board.url for board in boards)) as serve:
        for board in boards:
            with logged_in(serve.url, "admin", board=board.url) as device:
                device.store.add_user("carol", PINS["carol"], "admin")
                device.store.set_quorum(2)
                with suppress(monpro.InputError):
                    device.store.set_policy("p256", approvals=1)
                with logged_in(serve.url, "carol", board=board.url) as other:
                    other.store.approve(other.store.approvals()[0].id)
                device.store.set_policy("p256", approvals=1)
        with logged_in(serve.url, "alice") as device, logged_in(serve.url, "carol", board=boards[1].url) as other:
            key = device.key("p256")
            with pytest.raises(monpro.InputError, match="waits for other admins"):
                key.sign(b"data")
            other.store.approve(other.store.approvals()[0].id)
            key.verify(key.sign(b"data"), b"data")
            with pytest.raises(monpro.InputError, match="waits for other admins"):
                key.sign(b"data")


@pytest.fixture
def shell(folder, serve, pin_file):
    shell = Shell(folder, serve.url)
    shell.environment["MONPRO_PIN_FILE"] = str(pin_file("admin"))
    return shell


def test_commands_of_proof(shell):
    shell.run("identity --out id.pem")
    shell.run("attest rsa --challenge 00:FF --out statement")
    shell.run("audit --export log")
    first = shell["log"]
    shell["saved"] = first.decode().replace("\n", "\r\n").encode("utf-16")
    for name in ("log", "saved"):
        assert shell.fail(2, f"audit --export {name}") == f"{name}: holds an export of the log: choose another name"
    assert shell["log"] == first
    assert "not whole bytes in hex" in shell.fail(2, "attest rsa --challenge xyz --out other")
    del shell.environment["MONPRO_DEVICE"]
    said = json.loads(shell.run("check statement --identity id.pem --json"))
    assert said.items() >= {"name": "rsa", "generated": False, "ever_backed_up": True, "challenge": "00ff"}.items()
    assert b"generated       no\n" in shell.run("check statement --identity id.pem")
    assert b"audit-export" in shell.run("check log --identity id.pem --after log")
    shell["cut"] = shell["log"][:-1]
    assert shell.fail(1, "check cut --identity id.pem").startswith("cut: it is altered or cut short")


def test_commands_of_shares_never_replace_a_share_or_leave_one_behind(shell):
    shell.run("backup --out backup --shares 2/3 --shares-out shares")
    assert [path.stat().st_mode & 0o777 for path in (shell.folder / "shares").iterdir()] == [0o600] * 3
    assert "holds the shares of another" in shell.fail(
        2, "backup --out backup --force --shares 2/3 --shares-out shares"
    )
    assert "holds a share" in shell.fail(2, "identity --out shares/share-1.txt")
    assert "PIN is wrong" in shell.fail(2, "--user alice backup --out other --shares 2/3 --shares-out others")
    assert "give each with --share" in shell.fail(2, "restore --in backup --check")
    assert b"p256" in shell.run("restore --in backup --check --share shares/share-3.txt --share shares/share-1.txt")


def test_backup_never_takes_the_place_of_its_own_share(shell):
    assert "name of a share" in shell.fail(2, "backup --out new/share-1.txt --force --shares 2/2 --shares-out new")


def test_backup_that_comes_second_leaves_the_first_ones_shares(tmp_path):
    def race():
        with _share_files(str(tmp_path), "second") as second:
            with _share_files(str(tmp_path), "first") as first:
                first([b"a", b"b"])
            second([b"c", b"d"])

    with pytest.raises(monpro.InputError, match="already exists"):
        race()
    assert [path.read_bytes() for path in sorted(tmp_path.iterdir())] == [b"a", b"b"]
