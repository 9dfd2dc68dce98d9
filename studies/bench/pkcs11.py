"""What `serve` and the PKCS #11 library add to a signature, and how many they can carry, beside SoftHSM."""

import ctypes
import os
import secrets
import select
import shutil
import signal
import socket
import statistics
import subprocess
import sys
import threading
import time
import timeit
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from ctypes import byref, c_ulong, create_string_buffer
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

import monpro
from monpro.errors import DeviceError, InputError
from monpro.link.frames import Deframer, frame
from monpro.link.message import REPLY_HEADER, encode_strings
from monpro.link.packet import Packet
from monpro.pkcs11.constants import CKA, CKF_RW_SESSION, CKF_SERIAL_SESSION, CKM, CKU
from monpro.serve.requests import command_of, decode_request, string_of
from monpro.signing import outcomes_of
from monpro.sim.simulator import Simulator
from monpro.spec import commands, store_commands, wire
from monpro.studies.bench.waits import Wait
from monpro.toolchain.pkcs11_library import build_library

SIGNATURES = 101
CLIENTS, SIGNATURES_OF_A_CLIENT = 8, 500
_PLACES = {"Initialize": 0, "Finalize": 1, "GetInfo": 2, "GetSlotList": 4, "InitToken": 9, "InitPIN": 10}
_PLACES |= {"OpenSession": 12, "Login": 18, "Logout": 19, "SignInit": 42, "Sign": 43, "GenerateKeyPair": 59}
_SECURITY_OFFICER = 0
_BATCH_HEAD_BYTES, _TAG_BYTES = 20, 16  # Around the inputs of a P-256 key's batch.
_P256, _ED25519 = bytes.fromhex("06082a8648ce3d030107"), bytes.fromhex("06032b6570")
# For each row: what makes its key, from which attribute, and what signs 32 bytes with it.
_SCHEMES = {
    "p256-sign": (CKM.EC_KEY_PAIR_GEN, CKA.EC_PARAMS, _P256, CKM.ECDSA),
    "ed25519-sign": (CKM.EC_EDWARDS_KEY_PAIR_GEN, CKA.EC_PARAMS, _ED25519, CKM.EDDSA),
    "rsa-2048-sign": (CKM.RSA_PKCS_KEY_PAIR_GEN, CKA.MODULUS_BITS, bytes(c_ulong(2048)), CKM.SHA256_RSA_PKCS),
}


def pkcs11_times(softhsm: str) -> Iterator[Wait]:
    """Medians of `C_SignInit` and `C_Sign` with a stored key. `softhsm` is the path of its library."""
    pin = secrets.token_hex(8).encode()
    with _softhsm(softhsm, pin) as module:
        whole = module.median_seconds(pin, lambda: 0)
    with TemporaryDirectory() as name:
        folder = Path(name)
        with (
            patch.dict(os.environ, {"MONPRO_SOCKET": str(folder / "serve"), "MONPRO_USER": "admin"}),
            _served(folder, pin) as (tap, serve),
            _Module(str(build_library())) as module,
        ):
            added = module.median_seconds(pin, lambda: tap.device_seconds)
            at_once, rate, rate_of_cpu = _with_stand_in(folder, pin, tap, serve)
    yield Wait("pkcs11-added-time", 1000 * added, "ms that serve and the library add to a signature", 0.6, 0.1)
    yield Wait("pkcs11-stand-in-time", 1000 * at_once, "ms for a signature, if the device answers at once")
    yield Wait("softhsm-sign-time", 1000 * whole, "ms for the same calls, the signature included")
    yield Wait("serve-sign-rate", rate, f"signatures a second for {CLIENTS} clients, if the device answers at once")
    if rate_of_cpu:
        yield Wait("serve-sign-cpu-rate", rate_of_cpu, "of those for each second of serve's own CPU time")


def softhsm_rates(softhsm: str) -> Iterator[tuple[str, int]]:
    """For each row, signatures with a token's key in one second of CPU time."""
    pin = secrets.token_hex(8).encode()
    for row in _SCHEMES:
        with _softhsm(softhsm, pin) as module:
            sign, count = module.signer(pin, row), 0
            end = time.thread_time() + 1
            while time.thread_time() < end:
                sign()
                count += 1
        yield row, count


@contextmanager
def _softhsm(path: str, pin: bytes) -> Iterator["_Module"]:
    """With a new token in a temporary folder."""
    with TemporaryDirectory() as folder:
        (settings := Path(folder, "softhsm.conf")).write_text(f"directories.tokendir = {folder}\nlog.level = ERROR\n")
        with patch.dict(os.environ, {"SOFTHSM2_CONF": str(settings)}), _Module(path) as module:
            module.initialise_token(pin)
            yield module


def _with_stand_in(folder: Path, pin: bytes, tap: "_Tap", serve: int) -> tuple[float, float, float | None]:
    """One client's seconds, and the rates of all. Each copy of the library has a connection and a login of its own."""
    with ExitStack() as stack, ThreadPoolExecutor(CLIENTS) as clients:
        copies = (shutil.copy(build_library(), folder / f"client-{number}.so") for number in range(CLIENTS))
        signers = [stack.enter_context(_Module(str(copy))).signer(pin) for copy in copies]
        for sign in signers:
            sign()
        tap.answers_at_once = True
        alone = statistics.median(timeit.repeat(signers[0], number=1, repeat=SIGNATURES))
        started, cpu_at_start = time.perf_counter(), _cpu_seconds(serve)
        list(clients.map(lambda sign: [sign() for _ in range(SIGNATURES_OF_A_CLIENT)], signers))
        seconds, cpu_seconds = time.perf_counter() - started, _cpu_seconds(serve) - cpu_at_start
        os.kill(serve, signal.SIGKILL)  # The device has missed those requests, so no logout would get through.
    total = CLIENTS * SIGNATURES_OF_A_CLIENT
    return alone, total / seconds, total / cpu_seconds if cpu_seconds else None


def _cpu_seconds(process: int) -> float:
    """0 on a system without /proc."""
    with suppress(OSError):
        user, system = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[11:13]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")
    return 0


class _Tap:
    """Stands in the UART, and adds up the time from each request to the end of its reply.

    Once it `answers_at_once`, it gives each request the device's last reply, and passes nothing on.
    """

    def __init__(self, listener: socket.socket, uart: socket.socket) -> None:
        self.device_seconds = 0.0
        self.answers_at_once = False
        self._heard = b""
        threading.Thread(target=self._relay, args=(listener, uart), daemon=True).start()

    def _relay(self, listener: socket.socket, uart: socket.socket) -> None:
        with suppress(OSError, ValueError), listener.accept()[0] as host:
            host.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            deframers, last_reply = {host: Deframer(), uart: Deframer()}, Packet(wire.Packet.REPLY, 0)
            since = time.perf_counter()
            while data := (source := select.select([host, uart], [], [])[0][0]).recv(1 << 16):
                now = time.perf_counter()
                self.device_seconds += (now - since) * (source is uart)
                since = now
                if not self.answers_at_once:
                    (uart if source is host else host).sendall(data)
                    self._heard += data * (source is uart)  # Reading it now would count as the host's time.
                    continue
                if self._heard:
                    packets = filter(None, map(Packet.decode, deframers[uart].feed(self._heard)))
                    *_, last_reply = (each for each in packets if each.kind == wire.Packet.REPLY and each.data)
                    self._heard = b""
                for packet in filter(None, map(Packet.decode, deframers[source].feed(data))):
                    if packet.kind in (wire.Packet.STREAM, wire.Packet.REQUEST):
                        reply = _fitted(last_reply.data, packet.data)
                        answer = last_reply._replace(sequence=packet.sequence, total=len(reply), data=reply)
                        host.sendall(frame(answer.encode()))


def _fitted(reply: bytes, request: bytes) -> bytes:
    """A signature's reply under a login, with the signature once for each member if the request is a batch."""
    inner = string_of(decode_request(store_commands.WITH_LOGIN, request), "message")
    if command_of(inner) is not commands.SIGN_BATCH:
        return reply
    count = len(outcomes_of(inner[_BATCH_HEAD_BYTES:-_TAG_BYTES]))
    header, status, signature = reply[: REPLY_HEADER.size], bytes(4), reply[REPLY_HEADER.size + 8 :]
    return header + encode_strings([status + encode_strings([signature * count])])


@contextmanager
def _served(folder: Path, pin: bytes) -> Iterator[tuple[_Tap, int]]:
    """Also gives the process of `serve`."""
    with ExitStack() as stack:
        simulator = stack.enter_context(Simulator(flash=folder / "flash"))
        listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        tap, url = _Tap(listener, simulator.uart), f"socket://127.0.0.1:{listener.getsockname()[1]}"
        command = [sys.executable, "-m", "monpro", "--device", url, "serve", "--socket", str(folder / "serve")]
        serve = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        stack.callback(serve.terminate)
        if not (serve.stdout and (served := serve.stdout.readline().strip())):
            raise DeviceError("`monpro serve` did not start")
        with monpro.open(served) as device:
            device.store.init(pin)
        yield tap, serve.pid


class _Module:
    def __init__(self, path: str) -> None:
        self._path, functions = path, ctypes.POINTER(ctypes.c_void_p)()
        try:
            ctypes.CDLL(path).C_GetFunctionList(byref(functions))
        except (OSError, AttributeError):
            raise InputError(f"{path}: not a PKCS #11 library") from None
        self._functions = {name: ctypes.CFUNCTYPE(c_ulong)(functions[1 + place]) for name, place in _PLACES.items()}

    def __enter__(self) -> "_Module":
        self._call("Initialize", None)
        info = create_string_buffer(128)
        self._call("GetInfo", info)
        self.manufacturer = info.raw[2:34].rstrip()
        return self

    def __exit__(self, *exception: object) -> None:
        self._call("Finalize", None)

    def initialise_token(self, pin: bytes) -> None:
        if self.manufacturer != b"SoftHSM":  # Another library's token may hold somebody's keys.
            raise InputError(f"{self._path}: not SoftHSM's library")
        self._call("InitToken", self._slot(), pin, len(pin), b"bench".ljust(32))
        session = self._log_in(_SECURITY_OFFICER, pin)
        self._call("InitPIN", session, pin, len(pin))
        self._call("Logout", session)

    def signer(self, pin: bytes, row: str = "p256-sign") -> Callable[[], None]:
        """Logs in, and makes the key with which the result signs."""
        session, key = self._log_in(CKU.USER, pin), c_ulong()
        generation, attribute, value, signing = _SCHEMES[row]
        domain, true = create_string_buffer(value), create_string_buffer(b"\1")
        public = _words(attribute, ctypes.addressof(domain), len(value))
        private = _words(CKA.TOKEN, ctypes.addressof(true), 1, CKA.SIGN, ctypes.addressof(true), 1)
        generator, mechanism = _words(generation, 0, 0), _words(signing, 0, 0)
        self._call("GenerateKeyPair", session, generator, public, 1, private, 2, byref(c_ulong()), byref(key))
        signature = create_string_buffer(256)

        def sign() -> None:
            self._call("SignInit", session, mechanism, key)
            self._call("Sign", session, bytes(range(32)), 32, signature, byref(c_ulong(len(signature))))

        return sign

    def median_seconds(self, pin: bytes, excluded_seconds: Callable[[], float]) -> float:
        sign, times = self.signer(pin), []
        for _ in range(SIGNATURES):
            started = time.perf_counter() - excluded_seconds()
            sign()
            times.append(time.perf_counter() - excluded_seconds() - started)
        return statistics.median(times)

    def _slot(self) -> int:
        slots = (c_ulong * 8)()
        self._call("GetSlotList", 0, None, byref(c_ulong()))
        self._call("GetSlotList", 0, slots, byref(c_ulong(len(slots))))
        return int(slots[0])

    def _log_in(self, user_type: int, pin: bytes) -> c_ulong:
        session = c_ulong()
        self._call("OpenSession", self._slot(), CKF_SERIAL_SESSION | CKF_RW_SESSION, None, None, byref(session))
        self._call("Login", session, user_type, pin, len(pin))
        return session

    def _call(self, name: str, *arguments: object) -> None:
        if status := self._functions[name](*(c_ulong(each) if isinstance(each, int) else each for each in arguments)):
            raise DeviceError(f"{self._path}: C_{name} gave {status:#x}")


def _words(*values: int) -> Any:
    return (c_ulong * len(values))(*values)
