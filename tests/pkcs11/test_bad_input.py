"""Careless callers, and a daemon or board that goes away. The library is called bare, through its list of functions."""

import os
import signal
import socket
import struct
from contextlib import suppress
from ctypes import byref, c_ulong, create_string_buffer

import pytest
from pkcs11 import Attribute, Mechanism

from tests.pkcs11.bare import PRIVATE, Code, Session, words
from tests.serve.rig import serving


def log_in(library):
    """Gives a session and the P-256 key."""
    session = Session(library)
    return session.handle, session.one(kind=PRIVATE, label="p256")


def sign(library, session, key):
    status = library.SignInit(session, words(Mechanism.ECDSA, 0, 0), key)
    return status or library.Sign(session, bytes(32), 32, create_string_buffer(64), byref(c_ulong(64)))


def test_each_mistake_has_its_return_value(rig, library):
    session, key = log_in(library)
    ecdsa, buffer, size = words(Mechanism.ECDSA, 0, 0), create_string_buffer(64), c_ulong(63)
    assert library.Initialize(None) == Code.CRYPTOKI_ALREADY_INITIALIZED
    assert library.Initialize(words(1, 0, 0, 0, 0, 0)) == Code.ARGUMENTS_BAD
    assert library.GetTokenInfo(1, buffer) == Code.SLOT_ID_INVALID
    assert library.GetTokenInfo(0, None) == Code.ARGUMENTS_BAD
    assert library.GenerateRandom(session, None, 8) == Code.ARGUMENTS_BAD
    assert library.FindObjectsInit(session, None, 1) == Code.ARGUMENTS_BAD
    assert library.WrapKey(session, None, 0, 0, None, None) == Code.ARGUMENTS_BAD
    assert library.InitPIN(session, b"12345678", 8) == Code.FUNCTION_NOT_SUPPORTED
    assert library.SignInit(0, ecdsa, key) == Code.SESSION_HANDLE_INVALID
    assert library.SignInit(session, ecdsa, 0) == Code.KEY_HANDLE_INVALID
    assert library.SignInit(session, None, key) == Code.ARGUMENTS_BAD
    assert library.SignInit(session, words(Mechanism.RSA_X_509, 0, 0), key) == Code.MECHANISM_INVALID
    assert library.SignInit(session, words(Mechanism.ECDSA, 0, 8), key) == Code.MECHANISM_PARAM_INVALID

    # A short buffer keeps the operation, and any other failure ends it.
    assert library.SignInit(session, ecdsa, key) == Code.OK
    assert (library.Sign(session, bytes(32), 32, buffer, byref(size)), size.value) == (Code.BUFFER_TOO_SMALL, 64)
    assert library.Sign(session, bytes(32), 32, buffer, byref(size)) == Code.OK
    for data, length, status in ((None, 32, Code.ARGUMENTS_BAD), (bytes(32), 1 << 63, Code.DATA_LEN_RANGE)):
        assert library.SignInit(session, ecdsa, key) == Code.OK
        assert library.Sign(session, data, length, buffer, byref(size)) == status
        assert library.Sign(session, bytes(32), 32, buffer, byref(size)) == Code.OPERATION_NOT_INITIALIZED

    query = words(0x7777, buffer, 64, Attribute.ID, buffer, 3, Attribute.LABEL, buffer, 64)
    assert library.GetAttributeValue(session, key, query, 3) == Code.ATTRIBUTE_TYPE_INVALID
    assert (query[2::3], buffer[:4]) == ([c_ulong(-1).value] * 2 + [4], b"p256")

    with rig.device() as device:
        device.delete_key("p256")
        device.generate_key("P-256", name="p256")
    assert sign(library, session, key) == Code.KEY_HANDLE_INVALID


def test_the_child_of_a_fork_starts_again_even_without_an_environment(library):
    session, key = log_in(library)
    if (child := os.fork()) == 0:
        is_right = False
        try:
            os.environ.pop("MONPRO_SOCKET")
            is_right = (
                sign(library, session, key) == Code.CRYPTOKI_NOT_INITIALIZED and library.Initialize(None) == Code.OK
            )
            is_right = is_right and sign(library, *log_in(library)) == Code.OK
        finally:
            os._exit(not is_right)
    assert os.waitpid(child, 0)[1] == 0
    assert sign(library, session, key) == Code.OK


def test_without_a_daemon_the_slot_is_empty_until_one_comes(rig, library):
    session, key = log_in(library)
    rig.serve.kill()
    rig.serve.wait()
    assert sign(library, session, key) == Code.DEVICE_REMOVED
    assert sign(library, session, key) == Code.SESSION_HANDLE_INVALID
    assert library.OpenSession(0, 4, None, None, byref(c_ulong())) == Code.TOKEN_NOT_PRESENT
    assert (library.GetSlotList(1, None, byref(count := c_ulong(9))), count.value) == (Code.OK, 0)
    with serving(rig.folder / "serve", rig.board_url, env=os.environ | {"MONPRO_USER": "alice"}):
        assert sign(library, *log_in(library)) == Code.OK
        assert sign(library, session, key) == Code.SESSION_HANDLE_INVALID


@pytest.mark.full
def test_a_frozen_daemon_or_a_lost_board_does_not_hang_the_caller(rig, library):
    session, key = log_in(library)
    rig.serve.send_signal(signal.SIGSTOP)
    try:
        assert sign(library, session, key) == Code.DEVICE_REMOVED
    finally:
        rig.serve.send_signal(signal.SIGCONT)
    session, key = log_in(library)
    rig.board.unplug()
    assert sign(library, session, key) == Code.DEVICE_ERROR


def test_a_malformed_message_ends_that_client_alone(rig, library):
    def sized(data):
        return struct.pack("L", len(data)) + data

    session, key = log_in(library)
    greeting = sized(bytes(16))
    cut = sized(sized(b"C_GetMechanismInfo") + bytes(8))
    for message in (sized(b"x"), greeting + b"\xff" * 8, greeting + sized(sized(b"C_Nothing")), greeting + cut):
        with socket.socket(socket.AF_UNIX) as client, suppress(ConnectionResetError):
            client.settimeout(30)
            client.connect(str(rig.folder / "serve"))
            client.sendall(b"P11\x01" + message)
            assert client.recv(1) == b""
    assert sign(library, session, key) == Code.OK
