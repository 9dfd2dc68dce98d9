"""Careless callers, and a daemon or board that goes away. The library is called bare, through its list of functions."""

import ctypes
import os
import signal
import socket
import struct
from contextlib import suppress
from ctypes import byref, c_ulong, c_void_p, create_string_buffer

import pytest
from pkcs11 import Attribute, Mechanism, ObjectClass

from tests.pkcs11.rig import PIN
from tests.serve.rig import serving

# Places in the standard's list, and its return values.
PLACES = {"Initialize": 0, "Finalize": 1, "GetSlotList": 4, "GetTokenInfo": 6, "OpenSession": 12, "Login": 18}
PLACES |= {"GetAttributeValue": 24, "FindObjectsInit": 26, "FindObjects": 27, "FindObjectsFinal": 28}
PLACES |= {"InitPIN": 10, "SignInit": 42, "Sign": 43, "WrapKey": 60, "GenerateRandom": 64}
OK, SLOT_ID_INVALID, ARGUMENTS_BAD, ATTRIBUTE_TYPE_INVALID, DATA_LEN_RANGE = 0, 3, 7, 0x12, 0x21
DEVICE_ERROR, DEVICE_REMOVED, NOT_SUPPORTED, KEY_HANDLE_INVALID, MECHANISM_INVALID = 0x30, 0x32, 0x54, 0x60, 0x70
PARAMETER_INVALID, NO_OPERATION, SESSION_INVALID, NO_TOKEN, TOO_SMALL = 0x71, 0x91, 0xB3, 0xE0, 0x150
NOT_INITIALIZED, ALREADY_INITIALIZED = 0x190, 0x191


def words(*values):
    """A structure of numbers and pointers."""
    return (c_ulong * len(values))(*(each if isinstance(each, int) else ctypes.addressof(each) for each in values))


class Library:
    def __init__(self, path):
        self._list = ctypes.POINTER(c_void_p)()
        assert ctypes.CDLL(path).C_GetFunctionList(byref(self._list)) == OK

    def __getattr__(self, name):
        function = ctypes.CFUNCTYPE(c_ulong)(self._list[1 + PLACES[name]])
        return lambda *values: function(*(c_ulong(each) if isinstance(each, int) else each for each in values))

    def log_in(self):
        """Gives a session and the P-256 key."""
        session, key, label = c_ulong(), c_ulong(), create_string_buffer(b"p256")
        kind = c_ulong(ObjectClass.PRIVATE_KEY)
        assert self.OpenSession(0, 4, None, None, byref(session)) == OK
        assert self.Login(session, 1, PIN.encode(), len(PIN)) == OK
        assert self.FindObjectsInit(session, words(Attribute.LABEL, label, 4, Attribute.CLASS, kind, 8), 2) == OK
        assert self.FindObjects(session, byref(key), 1, byref(c_ulong())) == OK
        assert self.FindObjectsFinal(session) == OK
        return session, key

    def sign(self, session, key):
        status = self.SignInit(session, words(Mechanism.ECDSA, 0, 0), key)
        return status or self.Sign(session, bytes(32), 32, create_string_buffer(64), byref(c_ulong(64)))


@pytest.fixture
def library(rig, capfd):
    loaded = Library(rig.module)
    assert loaded.Initialize(None) == OK
    yield loaded
    assert loaded.Finalize(None) == OK
    assert loaded.GetSlotList(0, None, byref(c_ulong())) == NOT_INITIALIZED
    assert capfd.readouterr().out == ""


def test_each_mistake_has_its_return_value(rig, library):
    session, key = library.log_in()
    ecdsa, buffer, size = words(Mechanism.ECDSA, 0, 0), create_string_buffer(64), c_ulong(63)
    assert library.Initialize(None) == ALREADY_INITIALIZED
    assert library.Initialize(words(1, 0, 0, 0, 0, 0)) == ARGUMENTS_BAD
    assert library.GetTokenInfo(1, buffer) == SLOT_ID_INVALID
    assert library.GetTokenInfo(0, None) == ARGUMENTS_BAD
    assert library.GenerateRandom(session, None, 8) == ARGUMENTS_BAD
    assert library.FindObjectsInit(session, None, 1) == ARGUMENTS_BAD
    assert library.WrapKey(session, None, 0, 0, None, None) == NOT_SUPPORTED
    assert library.InitPIN(session, b"12345678", 8) == NOT_SUPPORTED
    assert library.SignInit(0, ecdsa, key) == SESSION_INVALID
    assert library.SignInit(session, ecdsa, 0) == KEY_HANDLE_INVALID
    assert library.SignInit(session, None, key) == ARGUMENTS_BAD
    assert library.SignInit(session, words(Mechanism.RSA_X_509, 0, 0), key) == MECHANISM_INVALID
    assert library.SignInit(session, words(Mechanism.ECDSA, 0, 8), key) == PARAMETER_INVALID

    # A short buffer keeps the operation, and any other failure ends it.
    assert library.SignInit(session, ecdsa, key) == OK
    assert (library.Sign(session, bytes(32), 32, buffer, byref(size)), size.value) == (TOO_SMALL, 64)
    assert library.Sign(session, bytes(32), 32, buffer, byref(size)) == OK
    for data, length, status in ((None, 32, ARGUMENTS_BAD), (bytes(32), 1 << 63, DATA_LEN_RANGE)):
        assert library.SignInit(session, ecdsa, key) == OK
        assert library.Sign(session, data, length, buffer, byref(size)) == status
        assert library.Sign(session, bytes(32), 32, buffer, byref(size)) == NO_OPERATION

    query = words(0x7777, buffer, 64, Attribute.ID, buffer, 3, Attribute.LABEL, buffer, 64)
    assert library.GetAttributeValue(session, key, query, 3) == ATTRIBUTE_TYPE_INVALID
    assert (query[2::3], buffer[:4]) == ([c_ulong(-1).value] * 2 + [4], b"p256")

    with rig.device() as device:
        device.delete_key("p256")
        device.generate_key("P-256", name="p256")
    assert library.sign(session, key) == KEY_HANDLE_INVALID


def test_the_child_of_a_fork_starts_again_even_without_an_environment(library):
    session, key = library.log_in()
    if (child := os.fork()) == 0:
        is_right = False
        try:
            os.environ.pop("MONPRO_SOCKET")
            is_right = library.sign(session, key) == NOT_INITIALIZED and library.Initialize(None) == OK
            is_right = is_right and library.sign(*library.log_in()) == OK
        finally:
            os._exit(not is_right)
    assert os.waitpid(child, 0)[1] == 0
    assert library.sign(session, key) == OK


def test_without_a_daemon_the_slot_is_empty_until_one_comes(rig, library):
    session, key = library.log_in()
    rig.serve.kill()
    rig.serve.wait()
    assert library.sign(session, key) == DEVICE_REMOVED
    assert library.sign(session, key) == SESSION_INVALID
    assert library.OpenSession(0, 4, None, None, byref(c_ulong())) == NO_TOKEN
    assert (library.GetSlotList(1, None, byref(count := c_ulong(9))), count.value) == (OK, 0)
    with serving(rig.folder / "serve", rig.board_url, env=os.environ | {"MONPRO_USER": "alice"}):
        assert library.sign(*library.log_in()) == OK
        assert library.sign(session, key) == SESSION_INVALID


@pytest.mark.full
def test_a_frozen_daemon_or_a_lost_board_does_not_hang_the_caller(rig, library):
    session, key = library.log_in()
    rig.serve.send_signal(signal.SIGSTOP)
    try:
        assert library.sign(session, key) == DEVICE_REMOVED
    finally:
        rig.serve.send_signal(signal.SIGCONT)
    session, key = library.log_in()
    rig.board.unplug()
    assert library.sign(session, key) == DEVICE_ERROR


def test_a_malformed_message_ends_that_client_alone(rig, library):
    def sized(data):
        return struct.pack("L", len(data)) + data

    session, key = library.log_in()
    greeting = sized(bytes(16))
    cut = sized(sized(b"C_GetMechanismInfo") + bytes(8))
    for message in (sized(b"x"), greeting + b"\xff" * 8, greeting + sized(sized(b"C_Nothing")), greeting + cut):
        with socket.socket(socket.AF_UNIX) as client, suppress(ConnectionResetError):
            client.settimeout(30)
            client.connect(str(rig.folder / "serve"))
            client.sendall(b"P11\x01" + message)
            assert client.recv(1) == b""
    assert library.sign(session, key) == OK
