import json
import os
import signal
import socket
import stat
import struct
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec

import monpro
from monpro.link.message import STATUS_CODES
from monpro.serve.board import open_boards
from monpro.serve.channel import GREETING
from monpro.serve.server import Server
from monpro.spec import commands, store_commands, wire
from tests.serve.rig import NativeBoard, logged_in, run, serving
from tests.store.people import PINS

ECDSA = ec.ECDSA(hashes.SHA256())


def fresh_key():
    return ec.generate_private_key(ec.SECP256R1())


def await_free_slots(device, count):
    deadline = time.monotonic() + 20
    while device.info()["free_key_slots"] != count:
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_each_client_has_its_own_login(serve, keys):
    with logged_in(serve.url, "alice") as alice, logged_in(serve.url, "bob") as bob, monpro.open(serve.url) as nobody:
        keys["p256"].public_key().verify(alice.key("p256").sign(b"text"), b"text", ECDSA)
        with pytest.raises(monpro.InputError, match="belongs to another user"):
            bob.key("p256").sign(b"text")
        with pytest.raises(monpro.InputError, match="needs a login"):
            nobody.key("p256").sign(b"text")
        # Also for a client that does not ask itself whether it has logged in.
        with pytest.raises(monpro.InputError, match="needs a login"):
            nobody._client.call(commands.DELETE_KEY, name=b"p256")
        with pytest.raises(monpro.InputError, match="alice: the PIN is wrong"):
            nobody.login("alice", PINS["bob"])
        bob.logout()
        assert alice.key("p256").sign(b"text")


def test_handles_are_a_clients_own_and_go_when_it_dies(serve):
    program = "import monpro, sys; d = monpro.open(sys.argv[1]); k = d.generate_key('P-256'); print(k._slot.handle)"
    command = [sys.executable, "-uc", f"{program}; input()", serve.url]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        handle = int(other.stdout.readline())
        with monpro.open(serve.url) as device:
            for guess in (handle, *range(32)):
                for request in (commands.PUBLIC_KEY, commands.CLOSE_KEY):
                    assert device._client.run(request, {"handle": guess}).status == STATUS_CODES["stale_handle"]
            device._client.call(commands.KEEP_KEYS, handles=b"")
            sealed = device._client.run(store_commands.BEGIN_LOGIN, {"name": b"", "time": 0, "share": bytes(65)})
            assert sealed.status == STATUS_CODES["unknown_command"]
            assert device.info()["free_key_slots"] == wire.KEY_SLOTS - 1
            other.kill()
            await_free_slots(device, wire.KEY_SLOTS)


def test_public_keys_of_many_clients_share_the_slots(serve):
    def verify(_):
        key = fresh_key()
        with monpro.open(serve.url) as device:
            public = device.load_key(key.public_key())
            for _ in range(3):
                public.verify(key.sign(b"text", ECDSA), b"text")
            with pytest.raises(monpro.InvalidSignature):
                public.verify(fresh_key().sign(b"text", ECDSA), b"text")

    with ThreadPoolExecutor(20) as pool:
        list(pool.map(verify, range(20)))


def test_a_load_waits_for_another_clients_slot(serve):
    with monpro.open(serve.url) as first, monpro.open(serve.url) as second, ThreadPoolExecutor() as pool:
        held = [first.generate_key("P-256") for _ in range(wire.KEY_SLOTS)]
        with pytest.raises(monpro.DeviceError, match="close or delete a key"):
            first.generate_key("P-256")
        waiting = pool.submit(second.generate_key, "P-256")
        time.sleep(0.3)
        assert not waiting.done()
        held.pop().close()
        assert waiting.result().is_private


def test_logins_and_handles_outlast_a_reset_a_replug_and_serve_itself(folder, board, keys):
    with ExitStack() as stack:
        with serving(folder / "serve", board.url) as serve:
            device = stack.enter_context(logged_in(serve.url, "alice"))
            stored, public = device.key("p256"), device.load_key(keys["p256"].public_key())
            unnamed = device.generate_key("P-256")
            public.verify(stored.sign(b"before"), b"before")
            board.reset()
            public.verify(stored.sign(b"reset"), b"reset")
            with monpro.open(serve.url) as other:
                _same_handles = [other.generate_key("P-256") for _ in range(3)]
                with pytest.raises(monpro.InputError, match="no longer on the device"):
                    unnamed.sign(b"with another client's key")
            board.unplug()
            with pytest.raises(monpro.DeviceError, match=board.url):
                stored.sign(b"unplugged")
            board.plug()
            public.verify(stored.sign(b"replugged"), b"replugged")
        with serving(folder / "serve", board.url):
            keys["p256"].public_key().verify(stored.sign(b"restarted"), b"restarted", ECDSA)
        with pytest.raises(monpro.DeviceError):
            stored.sign(b"gone")


def test_a_wipe_ends_every_login_and_a_new_pin_the_others(serve, board):
    with logged_in(serve.url, "alice") as first, logged_in(serve.url, "alice") as second:
        first.store.change_pin("a new PIN of alice")
        board.reset()
        assert first.key("p256").sign(b"text")
        with pytest.raises(monpro.InputError, match="PIN of alice has changed"):
            second.key("p256").sign(b"text")
        second.login("bob", PINS["bob"])
        assert second.wipe() == 2
        with pytest.raises(monpro.InputError, match="wiped"):
            first.key("p256").sign(b"text")


def test_commands_from_a_blank_board_to_a_factory_reset(folder, pin_file):
    board = NativeBoard(folder / "blank")
    with serving(folder / "serve", board.url) as serve:

        def monpro_ok(line):
            result = run("--device", serve.url, *line.split(), cwd=folder)
            assert result.returncode == 0, result.stderr
            return result.stdout

        (folder / "text").write_text("some text")
        monpro_ok("keygen --alg P-256 --name early --volatile")
        monpro_ok("sign --key device:early --in text --out sig")
        monpro_ok("delete early")
        admin = f"--pin-file {pin_file('admin')}"
        monpro_ok(f"{admin} init")
        monpro_ok(f"{admin} keygen --alg P-256 --name release")
        monpro_ok(f"{admin} sign --key device:release --in text --out sig")
        monpro_ok("pubkey --key device:release --out public")
        subprocess.run(["openssl", "dgst", "-verify", "public", "-signature", "sig", "text"], cwd=folder, check=True)
        monpro_ok(f"{admin} backup --out backup --passphrase-file admin.pin")
        assert {"keygen", "sign", "backup"} <= {row["action"] for row in json.loads(monpro_ok(f"{admin} audit --json"))}
        assert f"{board.url}: up" in monpro_ok("info")
        monpro_ok(f"{admin} factory-reset --yes")
        assert json.loads(monpro_ok("info --json"))["store"]["state"] == "empty"
    board.unplug()


def test_a_key_without_a_name_can_be_stored(serve):
    key = fresh_key()
    with logged_in(serve.url, "bob") as device:
        device.store.add("copy", device.load_key(key))
        key.public_key().verify(device.key("copy").sign(b"text"), b"text", ECDSA)


def test_a_device_within_the_daemon_has_its_own_login_and_handles(board, keys, pin_file, monkeypatch):
    monkeypatch.setenv("MONPRO_PIN_FILE", str(pin_file("admin")))
    (shared,) = open_boards([board.url], None)
    server = Server("unix://test", [shared], "admin")
    with server.open_device() as first, server.open_device() as second:
        first.login("alice", PINS["alice"])
        keys["p256"].public_key().verify(first.key("p256").sign(b"text"), b"text", ECDSA)
        with pytest.raises(monpro.InputError, match="needs a login"):
            second.store.users()
        with first.generate_key("P-256"):
            first.close()
        assert second.info()["free_key_slots"] == wire.KEY_SLOTS
    shared.close()


def frame(kind, data=b"", size=None):
    return struct.pack("<HIH", kind, 0, len(data) if size is None else size) + data


def test_a_malformed_message_ends_that_client_alone(serve):
    hello = GREETING + frame(1)
    messages = [
        b"GET / HTTP/1.1\r\n\r\n",
        GREETING + frame(2, bytes(4)),
        hello + frame(2, size=wire.MESSAGE_BYTES + 1),
        hello + frame(9),
        hello + frame(2, struct.pack("<II", commands.SIGN.opcode, 1)),
        hello + frame(2, struct.pack("<II", commands.FIND_KEY.opcode, 1 << 31)),
        hello + frame(2, struct.pack("<I", commands.SIGN.opcode)) * 3,
    ]
    with monpro.open(serve.url) as device:
        key = device.generate_key("P-256")
        for message in messages:
            with socket.socket(socket.AF_UNIX) as client:
                client.settimeout(20)
                client.connect(serve.url.removeprefix("unix://"))
                client.sendall(message)
                with pytest.raises(ConnectionResetError):  # noqa: PT012
                    while client.recv(100):
                        pass
                    raise ConnectionResetError
        key.verify(key.sign(b"text"), b"text")


@pytest.mark.parametrize(("version", "advice"), [(1, "upgrade monpro for this program"), (3, "upgrade `monpro serve`")])
def test_program_of_another_version_is_told_which_to_upgrade(serve, monkeypatch, version, advice):
    monkeypatch.setattr("monpro.serve.client.GREETING", GREETING[:-1] + bytes([version]))
    with pytest.raises(monpro.DeviceError, match=advice):
        monpro.open(serve.url)


def test_error_keeps_its_status_through_serve(serve):
    with monpro.open(serve.url) as device, pytest.raises(monpro.InputError) as caught:
        device.login("alice", "not her PIN at all")
    assert caught.value.status == "wrong_pin"


def test_the_socket_is_private_and_replaces_only_a_stale_one(folder, board):
    path = folder / "monpro.sock"
    with socket.socket(socket.AF_UNIX) as stale:
        stale.bind(str(path))
    with serving(path, board.url) as serve:
        assert (serve.url, stat.S_IMODE(path.stat().st_mode)) == (f"unix://{path}", 0o600)
        refused = run("--device", board.url, "serve", "--socket", path)
        assert (refused.returncode, refused.stderr) == (2, f"monpro: {path}: another program is listening there\n")
        environment = os.environ | {"XDG_RUNTIME_DIR": str(folder), "MONPRO_SOCKET": str(folder / "missing")}
        assert run("--device", "unix://", "keys", env=environment).returncode == 3
        assert "p256" in run("--device", "unix://", "keys", env=environment | {"MONPRO_SOCKET": ""}).stdout
    assert not path.exists()
    with serving(path, board.url, options=["--group", os.getgid()]):
        assert stat.S_IMODE(path.stat().st_mode) == 0o660
    path.write_text("precious")
    assert "is not a socket" in run("--device", board.url, "serve", "--socket", path).stderr
    assert path.read_text() == "precious"


@pytest.mark.parametrize(
    ("line", "status", "cause"),
    [
        ("--device unix://missing info", 3, "no `monpro serve` is listening"),
        ("--device sim --board sim info", 2, "only `monpro serve`"),
        ("--device unix://other serve --socket s", 2, "needs the boards themselves"),
        ("--device sim --device sim serve --socket s", 2, "is given twice"),
        ("--device ./missing serve --socket s", 3, "cannot open the serial port"),
        ("--device sim serve --socket s --group no-such-group", 2, "there is no group"),
        (f"--device sim serve --socket {'s' * 200}", 2, "too long"),
    ],
)
def test_bad_usage_gets_one_line(folder, line, status, cause):
    result = run(*line.split(), cwd=folder)
    assert (result.returncode, result.stderr.count("\n"), list(folder.iterdir())) == (status, 1, [])
    assert cause in result.stderr


def test_a_daemon_that_hangs_is_an_error(serve, monkeypatch):
    monkeypatch.setattr("monpro.serve.client._LEAST_PATIENCE_SECONDS", 0)
    monkeypatch.setenv("MONPRO_TIMEOUT", "2")
    with monpro.open(serve.url) as device:
        serve.send_signal(signal.SIGSTOP)
        try:
            with pytest.raises(monpro.DeviceError, match="no answer from `monpro serve` for 2 s"):
                device.modmul(2, 3, 5)
        finally:
            serve.send_signal(signal.SIGCONT)
        assert device.modmul(2, 3, 5) == 1
