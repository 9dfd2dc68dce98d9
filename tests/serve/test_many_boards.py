import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, padding

import monpro
from monpro.spec import wire
from tests.serve.rig import NativeBoard, await_states, logged_in, run, serving
from tests.store.people import PINS

ECDSA = ec.ECDSA(hashes.SHA256())


@pytest.fixture
def serve(folder, boards):
    with serving(folder / "serve", *(board.url for board in boards)) as process:
        yield process


def requests(device):
    return [board["requests"] for board in device.boards()]


def test_no_signature_is_lost_or_wrong_when_each_board_dies_in_turn(serve, boards, keys):
    done = []

    def sign(client):
        with logged_in(serve.url, "alice") as device:
            key = device.key("p256")
            while not done:
                message = f"{client} {time.time()}".encode()
                keys["p256"].public_key().verify(key.sign(message), message, ECDSA)

    def await_work_on(index):
        enough = requests(watcher)[index] + 30
        while requests(watcher)[index] < enough and not any(signer.done() for signer in signers):
            time.sleep(0.1)

    with monpro.open(serve.url) as watcher, ThreadPoolExecutor(6) as pool:
        signers = [pool.submit(sign, client) for client in range(6)]
        try:
            for index, board in enumerate(boards):
                await_work_on(index)
                board.unplug()
                await_work_on(1 - index)
                assert [each["state"] for each in watcher.boards()] == [["down", "up"], ["up", "down"]][index]
                board.plug()
                await_states(watcher, "up", "up")
        finally:
            done.append(True)
        for signer in signers:
            signer.result()


def test_one_clients_requests_are_spread(serve, keys):
    with logged_in(serve.url, "alice") as device:
        key, before = device.key("p256"), requests(device)
        messages = [number.to_bytes(2) for number in range(40 * wire.BATCH_INPUTS)]
        for message, signature in zip(messages, key.sign_many(messages), strict=True):
            keys["p256"].public_key().verify(signature, message, ECDSA)
        assert min(now - then for now, then in zip(requests(device), before, strict=True)) >= 5


def test_a_pkcs1_decryption_goes_to_another_board_if_one_fails(serve, boards, keys):
    ciphertext = keys["rsa"].public_key().encrypt(b"text", padding.PKCS1v15())
    with logged_in(serve.url, "alice") as device:
        key = device.key("rsa")
        (substitute,) = {key.decrypt(b"\1" * len(ciphertext), pkcs1=True) for _ in range(4)}
        boards[0].unplug()
        for _ in range(2):
            assert key.decrypt(ciphertext, pkcs1=True) == b"text"
            assert key.decrypt(b"\1" * len(ciphertext), pkcs1=True) == substitute


def test_a_request_goes_only_to_a_board_with_that_public_key(serve, boards):
    publics = []
    for board in boards:
        with logged_in(serve.url, "bob", board=board.url) as device:
            publics.append(serialization.load_pem_public_key(device.generate_key("P-256", name="same").public_key()))
            device.generate_key("P-256", name=f"only-{len(publics)}")
    with logged_in(serve.url, "bob") as device:
        listed = device.keys()
        assert [key.name for key in listed] == ["only-1", "only-2", "p256", "rsa", "same"]
        same, second = device.key("same"), device.key("only-2")
        for _ in range(4):
            publics[0].verify(same.sign(b"text"), b"text", ECDSA)
            second.verify(second.sign(b"text"), b"text")
        boards[0].unplug()
        with pytest.raises(monpro.DeviceError, match=boards[0].url):
            same.sign(b"text")
        with pytest.raises(monpro.DeviceError, match=boards[0].url):
            device.key("same")
        assert second.sign(b"text")
        with pytest.raises(monpro.InputError, match="no key of that name"):
            device.key("missing")


def test_a_long_list_is_merged(serve, boards):
    for index, board in enumerate(boards):
        with logged_in(serve.url, "bob", board=board.url) as device:
            for number in range(index, 70, 2):
                device.store.add(f"entry-{number:02}", None)
    with monpro.open(serve.url) as device:
        assert [entry.name for entry in device.store.entries()] == [f"entry-{n:02}" for n in range(70)] + [
            "p256",
            "rsa",
        ]


def test_a_change_needs_a_board(serve, boards, pin_file):
    keygen = ["--device", serve.url, "--pin-file", pin_file("admin"), "keygen", "--alg", "P-256", "--name", "new"]
    for options, cause in (([], "a change needs --board"), (["--board", "sim"], "has no board sim")):
        refused = run(*keygen, *options)
        assert (refused.returncode, refused.stderr.count("\n")) == (2, 1)
        assert cause in refused.stderr
    assert run(*keygen, "--board", boards[1].url).returncode == 0
    audit = run(*keygen[:4], "audit")
    assert (audit.returncode, f"about {boards[0].url} alone" in audit.stderr) == (0, True)
    states = json.loads(run("--device", serve.url, "info", "--json").stdout)["boards"]
    assert [(each["device"], each["store"]["keys"]) for each in states] == [(boards[0].url, 2), (boards[1].url, 3)]


def test_a_blank_board_that_was_off_joins_by_init_and_restore(folder, board, keys):
    late = NativeBoard(folder / "blank")
    late.unplug()
    with serving(folder / "serve", late.url, board.url) as serve, logged_in(serve.url, "alice") as alice:
        key = alice.key("p256")
        late.plug()
        await_states(alice, "up", "up")
        assert len(alice.keys()) == 2
        assert key.sign(b"text")
        with logged_in(serve.url, "admin", board=board.url) as device:
            backup, _ = device.store.backup("a backup's passphrase")
        with monpro.open(serve.url, board=late.url) as device:
            device.store.init("another PIN of admin")
            device.login("admin", "another PIN of admin")
            device.store.restore(backup, "a backup's passphrase")
        board.unplug()
        keys["p256"].public_key().verify(key.sign(b"text"), b"text", ECDSA)
    late.unplug()


def test_a_pin_that_differs_on_one_board_locks_nobody(serve, boards):
    with logged_in(serve.url, "alice", board=boards[1].url) as device:
        device.store.change_pin("another PIN of alice")
    with logged_in(serve.url, "alice") as first:
        for _ in range(11):
            with logged_in(serve.url, "alice") as device:
                assert all(device.key("p256").sign(b"text") for _ in range(2))
        first.logout()
    with monpro.open(serve.url, board=boards[1].url) as device:
        device.login("alice", "another PIN of alice")
        device.login("admin", PINS["admin"])
        assert sum(entry.count for entry in device.store.audit() if entry.result == "denied") == 1
