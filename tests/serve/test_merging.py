"""Signatures of several clients that wait for one board."""

import os
import signal
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress

import pytest
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec

import monpro
from monpro.serve.board import open_boards
from monpro.serve.server import Server
from monpro.signing import BATCHES_IN_FLIGHT
from tests.store.people import PINS

CLIENTS = BATCHES_IN_FLIGHT + 4
NEW_PIN = "another PIN that is long enough"


class Crowd:
    def __init__(self, board, stack):
        self._board, self._stack = board, stack
        self.shared = stack.enter_context(closing(*open_boards([board.url], None)))
        self._server = Server("unix://test", [self.shared], "admin")
        self.commands = Counter()
        self.shared.observe(lambda name, *_: self.commands.update([name]))

    def client(self, user, pin=None):
        device = self._stack.enter_context(self._server.open_device())
        if user:
            device.login(user, pin or PINS[user])
        return device

    def sign_at_once(self, signers):
        """The board stands still until each has asked, in this order. Gives a future for each."""
        self.commands.clear()
        self._board.process.send_signal(signal.SIGSTOP)
        os.waitpid(self._board.process.pid, os.WUNTRACED)
        with ThreadPoolExecutor(len(signers)) as threads:
            try:
                futures = []
                for sign in signers:
                    before = self.shared.requests
                    futures.append(threads.submit(sign))
                    while self.shared.requests == before and not futures[-1].done():
                        time.sleep(0.001)
                    time.sleep(0.1)  # For the few lines from there to its place in the queue.
            finally:
                self._board.process.send_signal(signal.SIGCONT)
        return futures


@pytest.fixture
def crowd(board):
    with ExitStack() as stack:
        yield Crowd(board, stack)


def signer(device, message, hash="sha256"):
    """It has been tried once, so its next signature needs no other request."""
    key = device.key("p256")
    with suppress(monpro.InputError):
        key.sign(message, hash)
    return lambda: key.sign(message, hash)


def test_one_users_clients_share_a_batch_and_each_gets_its_own_signature(crowd, keys):
    asked = [(bytes([number]), hashes.SHA256()) for number in range(CLIENTS)] + [(b"other", hashes.SHA384())]
    signers = [signer(crowd.client("alice"), message, hash.name) for message, hash in asked]
    for future, (message, hash) in zip(crowd.sign_at_once(signers), asked, strict=True):
        keys["p256"].public_key().verify(future.result(), message, ec.ECDSA(hash))
    assert crowd.commands == {"sign": BATCHES_IN_FLIGHT + 1, "sign_batch": 1}
    entries = crowd.client("admin").store.audit()
    assert sum(entry.count for entry in entries if (entry.action, entry.user) == ("sign", "alice")) == 2 * len(asked)


def test_nobody_rides_on_a_login_that_could_not_be_their_own(crowd):
    outdated = signer(crowd.client("alice"), b"outdated")
    crowd.client("alice").store.change_pin(NEW_PIN)
    entitled = [signer(crowd.client("alice", NEW_PIN), b"entitled") for _ in range(CLIENTS)]
    others = [outdated, signer(crowd.client("bob"), b"bob's"), signer(crowd.client(None), b"nobody's")]
    futures = crowd.sign_at_once(entitled + others)
    assert crowd.commands["sign_batch"] == 1
    assert all(future.result() for future in futures[:CLIENTS])
    for future, status in zip(futures[CLIENTS:], ["login_needed", "not_owner", "login_needed"], strict=True):
        with pytest.raises(monpro.InputError) as refusal:
            future.result()
        assert refusal.value.status == status
