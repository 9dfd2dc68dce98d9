"""The generation of an RSA key, which can hold a board for minutes."""

import os
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager

import pytest

import monpro
from monpro.spec import wire
from monpro.toolchain.pkcs11_library import build_library
from tests.serve.rig import logged_in, names, serving, simulated
from tests.store.people import PINS

TOKEN_CLIENT = """
import sys, pkcs11
with pkcs11.lib(sys.argv[1]).get_token().open(rw=True, user_pin=input()) as session:
    session.generate_keypair(pkcs11.KeyType.RSA, 4096, label="slow", store=True)
"""
LIBRARY_CLIENT = """
import sys, monpro
with monpro.open(sys.argv[1], board=sys.argv[2]) as device:
    device.login("alice", input())
    device.generate_key("rsa-4096", name="slow")
"""


@contextmanager
def generating(device, *command, **settings):
    """Runs a program until the first board has worked for it for a while, and kills it at the end."""
    with subprocess.Popen([sys.executable, "-c", *command], stdin=subprocess.PIPE, **settings) as client:
        try:
            client.stdin.write(PINS["alice"] + b"\n")
            client.stdin.flush()
            # Only while the board is occupied does `info` repeat what it said before.
            while len({device.info()["uptime_cycles"] for _ in range(2)}) > 1:
                assert client.poll() is None
                time.sleep(0.2)
            yield
            assert client.poll() is None
        finally:
            client.kill()


@pytest.mark.full
def test_other_boards_serve_meanwhile_and_it_ends_with_its_client(folder, flashes, boards, keys):
    with ExitStack() as stack:
        slow = stack.enter_context(simulated(flashes[0], folder, uart_port=0)).urls[0]
        serve = stack.enter_context(serving(folder / "serve", slow, boards[1].url))
        with logged_in(serve.url, "alice", board=slow) as device:
            device.generate_key("P-256", name="only-there")
            # Every look-up by name reads the attributes of the owner's other keys, for their labels.
            device.store.set_attributes("only-there", attributes := os.urandom(wire.BULK_BYTES + 1))
        early = stack.enter_context(logged_in(serve.url, "alice"))
        public = [early.load_key(keys["p256"].public_key()) for _ in range(2)]
        with generating(early, LIBRARY_CLIENT, serve.url, slow), logged_in(serve.url, "alice") as device:
            assert names(device) == ["only-there", "p256", "rsa"]
            assert [board["store"]["keys"] for board in device.boards()] == [3, 2]
            for key in public:
                key.verify(device.key("p256").sign(b"text"), b"text")
                key.close()
            assert (device.store.certificates("p256"), device.store.attributes("only-there")) == ([], attributes)
            with pytest.raises(monpro.InputError, match="no key of that name"):
                device.key("missing")
            early.logout()
            device.login("alice", PINS["alice"])
            late = stack.enter_context(logged_in(serve.url, "alice")).key("only-there")
        late.verify(late.sign(b"text"), b"text")
        assert names(early) == ["only-there", "p256", "rsa"]
        assert early.info()["free_key_slots"] == wire.KEY_SLOTS


@pytest.mark.parametrize("board", ["simulated"], indirect=True)
def test_it_ends_with_a_pkcs11_client(serve):
    environment = os.environ | {"MONPRO_SOCKET": serve.url.removeprefix("unix://"), "MONPRO_USER": "alice"}
    with monpro.open(serve.url) as device:
        with generating(device, TOKEN_CLIENT, build_library(), env=environment):
            pass
        killed_at = time.monotonic()
        assert device.modmul(2, 3, 5) == 1
        assert time.monotonic() - killed_at < 30
        assert names(device) == ["p256", "rsa"]
