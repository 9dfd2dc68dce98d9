"""Signing again as before skips a round trip, and changes no answer."""

import select
import signal
import socket
import threading
from queue import SimpleQueue

import pytest
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, utils

from monpro.pkcs11.protocol import pack, sized
from monpro.pkcs11.server import serve_client
from monpro.spec.wire import Packet
from tests.pkcs11.bare import PRIVATE, Code, Session, mechanism, status_of, words
from tests.pkcs11.rig import KEYS
from tests.store.native_device import NativeDevice, blank_flash

HOW = mechanism("ECDSA_SHA256")


def check(signature, message):
    halves = int.from_bytes(signature[:32]), int.from_bytes(signature[32:])
    KEYS["p256"].public_key().verify(utils.encode_dss_signature(*halves), message, ec.ECDSA(hashes.SHA256()))


@pytest.fixture
def key(bare):
    """It has just signed."""
    handle = bare.one(kind=PRIVATE, label="p256")
    for message in (b"first", b"second"):
        check(bare.run("Sign", HOW, handle, message), message)
    return handle


def test_the_same_start_does_not_wait_for_the_daemon(rig, bare, key):
    rig.serve.send_signal(signal.SIGSTOP)
    try:
        bare.call("SignInit", HOW, key)
    finally:
        rig.serve.send_signal(signal.SIGCONT)
    check(bare.output("Sign", b"third", 5), b"third")


def test_a_repeated_start_begins_an_operation_like_any_other(library, bare, key):
    bare.call("SignInit", HOW, key)
    assert status_of(bare.call, "SignInit", HOW, key) == Code.OPERATION_ACTIVE
    check(bare.output("Sign", b"a", 1), b"a")

    check(bare.run("Sign", HOW, key, b"b"), b"b")
    check(bare.run("Sign", HOW, key, [b"in ", b"parts"]), b"in parts")

    other = Session(library, pin=None)
    check(bare.run("Sign", HOW, key, b"c"), b"c")
    bare.call("SignInit", HOW, key)
    assert status_of(other.output, "Sign", b"d", 1) == Code.OPERATION_NOT_INITIALIZED
    check(other.run("Sign", HOW, key, b"d"), b"d")
    check(bare.output("Sign", b"e", 1), b"e")


def test_asking_for_the_size_ends_no_operation(bare, key):
    bare.call("SignInit", HOW, key)
    bare.call("Sign", b"a", 1, None, words(0))
    assert status_of(bare.call, "SignInit", HOW, key) == Code.OPERATION_ACTIVE


@pytest.mark.parametrize(
    ("change", "refusal"),
    [
        (lambda bare, key: bare.call("Logout"), Code.USER_NOT_LOGGED_IN),
        (lambda bare, key: bare.destroy(key), Code.KEY_HANDLE_INVALID),
        (lambda bare, key: bare.set(key, sign=False), Code.KEY_FUNCTION_NOT_PERMITTED),
        (lambda bare, key: bare.call("CloseSession"), Code.SESSION_HANDLE_INVALID),
    ],
)
def test_a_change_in_between_is_heeded(bare, key, change, refusal):
    change(bare, key)
    assert status_of(bare.call, "SignInit", HOW, key) == refusal


def test_the_device_is_told_to_erase_its_reply_once_the_program_has_that(tmp_path):
    program, daemons_end = socket.socketpair()
    with NativeDevice(blank_flash(tmp_path / "flash")) as device, daemons_end:
        line, was_answered = device._client._connection._line, SimpleQueue()
        send = line.send

        def watch(packet):
            if packet.kind == Packet.RELEASE:
                was_answered.put(bool(select.select([program], [], [], 0)[0]))
            send(packet)

        line.send = watch
        (daemon := threading.Thread(target=serve_client, args=(daemons_end, lambda: device, "admin"))).start()
        with program:
            program.sendall(sized(sized(b"") + pack(0)) + sized(sized(b"require_token") + pack(0)))
            assert was_answered.get(timeout=30)
            line.send = send
        daemon.join()
