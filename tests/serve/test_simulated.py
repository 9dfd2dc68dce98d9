"""`serve` in front of the whole simulated SoC."""

import io
import os
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import pytest
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, ed25519
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

import monpro
from monpro.link.link_key import read_link_key
from monpro.spec import wire
from tests import raw
from tests.serve.rig import logged_in, serving, simulated
from tests.store.people import PINS

ECDSA = ec.ECDSA(hashes.SHA256())
SIGNER = """
import sys, monpro
with monpro.open(sys.argv[1]) as device:
    device.login("alice", sys.stdin.readline().strip())
    key = device.key("p256")
    print("ready", flush=True)
    message = sys.stdin.readline().strip().encode()
    print(*(key.sign(message + bytes([number])).hex() for number in range(3)))
"""


def test_ciphers_are_a_clients_own_and_an_interrupted_keygen_keeps_no_slot(folder):
    def interrupt(_tested):
        raise KeyboardInterrupt

    with serving(folder / "serve", "sim") as serve, monpro.open(serve.url) as device:
        secret, iv, text = os.urandom(16), os.urandom(16), os.urandom(64)
        cipher, key = device.cipher("aes-128-cbc", secret, iv), device.generate_key("P-256")
        for _ in range(2):
            with monpro.open(serve.url) as other:
                rest = [other.cipher("aes-128-ecb", bytes(16)) for _ in range(wire.CIPHER_CONTEXTS - 1)]
                rest[0].close()
        expected = Cipher(algorithms.AES(secret), modes.CBC(iv)).encryptor().update(text)
        assert cipher.encrypt(text[:16]) + cipher.encrypt(text[16:]) == expected
        with pytest.raises(KeyboardInterrupt):
            device.generate_key("rsa-4096", progress=interrupt)
        key.verify(key.sign(b"text"), b"text")
        assert device.last_cycles > 0
        assert device.info()["free_key_slots"] == wire.KEY_SLOTS - 1


def test_its_own_simulator_is_started_again(folder, flashes, keys):
    environment = os.environ | {"MONPRO_FLASH": shutil.copy(flashes[0], folder)}
    with serving(folder / "serve", "sim", env=environment) as serve, logged_in(serve.url, "alice") as device:
        key = device.key("p256")
        for message in (b"once", b"twice"):
            threads = Path(f"/proc/{serve.pid}/task").iterdir()
            (simulator,) = "".join((thread / "children").read_text() for thread in threads).split()
            os.kill(int(simulator), signal.SIGKILL)
            keys["p256"].public_key().verify(key.sign(message), message, ECDSA)


@pytest.mark.full
def test_64_processes_sign_at_once(folder, flashes, keys):
    with simulated(flashes[0], folder, uart_port=0) as board, serving(folder / "serve", board.urls[0]) as serve:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
        with ExitStack() as stack:
            command = [sys.executable, "-c", SIGNER, serve.url]
            signers = [stack.enter_context(subprocess.Popen(command, **pipes)) for _ in range(64)]
            for signer in signers:
                signer.stdin.write(PINS["alice"] + b"\n")
            assert [signer.stdout.readline() for signer in signers] == [b"ready\n"] * 64
            for signer in signers:
                signer.stdin.write(b"%d\n" % signer.pid)
            for signer in signers:
                signatures = signer.stdout.read().decode().split()
                assert (signer.wait(), len(signatures)) == (0, 3)
                for number, signature in enumerate(map(bytes.fromhex, signatures)):
                    keys["p256"].public_key().verify(signature, b"%d%c" % (signer.pid, number), ECDSA)


@pytest.mark.full
def test_one_of_two_networked_simulators_is_killed_midway(folder, flashes, keys, link_key_file):
    signed = []

    def sign(client):
        with logged_in(serve.url, "alice") as device:
            key = device.key("p256")
            for number in range(20):
                message = bytes([client, number])
                keys["p256"].public_key().verify(key.sign(message), message, ECDSA)
                signed.append(message)

    with ExitStack() as stack:
        network = {"udp_port": 0, "link_key": read_link_key(link_key_file)}
        boards = [stack.enter_context(simulated(flash, folder, **network)) for flash in flashes]
        options = {"options": ["--link-key", link_key_file], "env": os.environ | {"MONPRO_TIMEOUT": "15"}}
        serve = stack.enter_context(serving(folder / "serve", *(board.urls[-1] for board in boards), **options))
        signers = [stack.enter_context(ThreadPoolExecutor()).submit(sign, client) for client in range(4)]
        while len(signed) < 30 and not any(signer.done() for signer in signers):
            time.sleep(0.05)
        os.kill(boards[0].pid, signal.SIGKILL)
        for signer in signers:
            signer.result()
        with monpro.open(serve.url) as device:
            states = device.boards()
    assert len(signed) == 80
    assert [(board["state"], board["requests"] > 10) for board in states] == [("down", True), ("up", True)]


@pytest.mark.full
def test_a_client_outlasts_a_restart_of_the_simulator(folder, flashes, keys):
    with ExitStack() as stack:
        with simulated(flashes[0], folder, uart_port=0) as board:
            serve = stack.enter_context(serving(folder / "serve", board.urls[0]))
            key = stack.enter_context(logged_in(serve.url, "alice")).key("p256")
            key.sign(b"before")
        with simulated(flashes[0], folder, uart_port=int(board.urls[0].rpartition(":")[2])):
            keys["p256"].public_key().verify(key.sign(b"after"), b"after", ECDSA)


@pytest.mark.full
def test_long_ed25519_messages_share_the_places_and_start_again_on_another_board(folder, flashes):
    private, message = ed25519.Ed25519PrivateKey.generate(), os.urandom(4 * wire.PIECE_BYTES)
    places = raw.ROWS["ed25519"].long_data.places

    def sign(_):
        with logged_in(serve.url, "bob", board=boards[0].urls[0]) as device:
            return device.key("edwards").sign(message)

    def requests():
        return [board["requests"] for board in watcher.boards()]

    class KillsItsBoard(io.BytesIO):
        def read(self, size):
            if self.tell() == 3 * wire.PIECE_BYTES and not killed:
                first, second = (now - then for now, then in zip(requests(), before, strict=True))
                killed.append(boards[second > first].close())
            return super().read(size)

    with ExitStack() as stack:
        boards = [stack.enter_context(simulated(flash, folder, uart_port=0)) for flash in flashes]
        serve = stack.enter_context(serving(folder / "serve", *(board.urls[0] for board in boards)))
        for board in boards:
            with logged_in(serve.url, "bob", board=board.urls[0]) as device:
                device.load_key(private, name="edwards", deterministic=True)
        signatures = stack.enter_context(ThreadPoolExecutor(places + 1)).map(sign, range(places + 1))
        assert set(signatures) == {private.sign(message)}
        key = stack.enter_context(logged_in(serve.url, "bob")).key("edwards")
        key.verify(private.sign(message), message)
        watcher = stack.enter_context(monpro.open(serve.url))
        killed, before = [], requests()
        assert key.sign(KillsItsBoard(message)) == private.sign(message)
        assert sorted(board["state"] for board in watcher.boards()) == ["down", "up"]
