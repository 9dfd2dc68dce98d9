"""The firmware's links and request parser, built natively under ASan and UBSan, with a clock that tests turn."""

import functools
import hashlib
import hmac
import os
import struct
import subprocess
from collections import defaultdict, deque
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey
from noise.connection import NoiseConnection

from monpro.link.frames import Deframer, frame
from monpro.link.message import encode_request
from monpro.link.packet import Packet
from monpro.spec import protocol, replies, wire
from monpro.spec.command import Command, Route
from monpro.spec.wire import Datagram
from monpro.spec.wire import Packet as Kind
from monpro.toolchain.cache import cached, package_folder, source_files
from monpro.toolchain.firmware import algorithms_c, wire_c

LINK_KEY = bytes(range(100, 132))
OFFER = struct.pack("<I", wire.LEASE_MS)
ECHO = Command(0xEC40, "echo", "", (wire.string("data", wire.BULK_BYTES),), replies.RandomReply, Route.ANY)

_RECORD = struct.Struct("<cI")
_MAIN = Path(__file__).with_suffix(".c")
_FLAGS = ["-std=c11", "-O1", "-g", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
_FLAGS += ["-ffunction-sections", "-Wl,--gc-sections"]  # The links need nothing of logins.


def echo(data):
    return encode_request(ECHO, {"data": data})


def _stand_in(command):
    """A handler that checks every string of its request, and writes the longest reply that the format allows."""
    fields = f", const struct {command.name}_fields *fields" if command.request else ""
    body = [f"touch(fields->{field.name}, {field.limit});" for field in command.request if field.limit]
    body += [f"write_space(&request->reply, {field.limit or 0});" for field in command.reply]
    return (
        f"enum status handle_{command.name}(struct request *request{fields}) {{ {' '.join(body)} return STATUS_OK; }}"
    )


def _compile(folder):
    handlers = [
        '#include "commands.h"',
        "void touch(struct bytes, size_t);",
        *(_stand_in(command) for command in protocol.COMMANDS if not command.batch_of),
    ]
    headers = {name: text for name, text in algorithms_c.generate().items() if name.endswith(".h")}
    for name, text in (
        wire_c.generate()
        | headers
        | {"domains.h": "#pragma once\nenum { HAS_ED25519 = 0 };"}
        | {"handlers.c": "\n".join(handlers), "registers.h": "#define SOC_LARGE_LINKS 1\n#define FLASH_REGISTERS"}
    ).items():
        (folder / name).write_text(text)
    firmware = package_folder("firmware")
    sources = [_MAIN, *folder.glob("*.c"), firmware / "message.c", firmware / "bytes.c"]
    sources += [*firmware.glob("link/*.c"), *firmware.glob("sealing/*.c")]
    includes = [f"-I{path}" for path in (folder, firmware, package_folder("drivers"))]
    subprocess.run(["cc", *_FLAGS, *includes, *sources, "-o", folder / "native_link"], check=True)


@functools.cache
def _program():
    inputs = [_MAIN, Path(__file__), *source_files("firmware", ".c", ".h"), *source_files("spec", ".py")]
    inputs += [*source_files("toolchain.firmware", ".py"), *source_files("drivers", ".h")]
    return cached("native-link", inputs, _compile) / "native_link"


class NativeLink:
    """While a request runs, input waits for `heartbeat`, as on the device. `run` finishes the request."""

    def __init__(self):
        environment = os.environ | {"ASAN_OPTIONS": "detect_leaks=0"}
        self._process = subprocess.Popen([_program()], stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment)
        self.uart_output = bytearray()
        self.datagrams = defaultdict(deque)
        self.ended_clients = []
        self.link_key = LINK_KEY
        self.is_running = self.is_abandoned = self.is_fast = False
        self.is_erased = self.has_entropy = True

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self._process.communicate()
        assert self._process.returncode == 0

    def uart(self, data):
        self._command(b"U", data)

    def datagram(self, peer, data):
        self._command(b"D", bytes([peer]) + data)

    def wait(self, milliseconds):
        self._command(b"T", struct.pack("<I", milliseconds))

    def heartbeat(self, progress=0):
        self._command(b"H", struct.pack("<I", progress))

    def end_others(self):
        self._command(b"W")

    def run(self):
        self._command(b"R")

    def seal(self, key, nonce, associated, text):
        self._command(b"S", key + struct.pack("<Q", nonce) + associated + text)
        return self._sealed

    def _put(self, letter, data):
        self._process.stdin.write(_RECORD.pack(letter, len(data)) + data)
        self._process.stdin.flush()

    def _command(self, letter, data=b""):
        self._put(letter, data)
        while True:
            header = self._process.stdout.read(_RECORD.size)
            assert header, "the native firmware died: its report is on stderr"
            letter, size = _RECORD.unpack(header)
            data = self._process.stdout.read(size)
            match letter:
                case b".":
                    self.is_running, self.is_abandoned, self.is_erased = map(bool, data)
                    return
                case b"U":
                    self.uart_output += data
                case b"D":
                    self.datagrams[data[0]].append(data[1:])
                case b"E":
                    self.ended_clients.append(int.from_bytes(data, "little"))
                case b"F":
                    self.is_fast = True
                case b"S":
                    self._sealed = data
                case _:
                    self._put(b"=", self._compute(letter, data))

    def _compute(self, letter, data):
        match letter:
            case b"k":
                return self.link_key
            case b"h":
                return hashlib.sha256(data).digest()
            case b"m":
                return hmac.digest(data[:32], data[32:], "sha256")
            case b"r":
                return os.urandom(32) if self.has_entropy else b""
            case b"g":
                self._ephemeral = X25519PrivateKey.from_private_bytes(data)
                return self._ephemeral.public_key().public_bytes_raw()
        return self._ephemeral.exchange(X25519PublicKey.from_public_bytes(data))


class Host:
    """Sends single packets, as no real host would."""

    def __init__(self, link, connection):
        self.link, self.connection = link, connection

    def send(self, kind, sequence=0, **fields):
        """Returns the packets that have come back since the last call."""
        fields.setdefault("detail", wire.FRAGMENT_BYTES)
        fields.setdefault("data", OFFER if kind == Kind.OPEN else b"")
        self.send_raw(Packet(kind, self.connection, sequence, **fields).encode())
        return self.received()

    def open(self):
        assert [packet.kind for packet in self.send(Kind.OPEN)] == [Kind.DONE]
        return self

    def request(self, sequence, message):
        return self.send(Kind.REQUEST, sequence, total=len(message), data=message)

    def call(self, sequence, message):
        assert self.request(sequence, message) == []
        self.link.run()
        (reply,) = self.received()
        return reply


class UartHost(Host):
    def send_raw(self, packet):
        self.link.uart(frame(packet))

    def received(self):
        packets = Deframer().feed(bytes(self.link.uart_output))
        self.link.uart_output.clear()
        return [Packet.decode(packet) for packet in packets]


class NoiseClient:
    """A session as docs/wire.md describes it, on an independent Noise library."""

    def __init__(self, link_key=LINK_KEY):
        self._noise = NoiseConnection.from_name(b"Noise_NNpsk0_25519_ChaChaPoly_SHA256")
        self._noise.set_as_initiator()
        self._noise.set_psks(link_key)
        self._noise.set_prologue(b"MonPro link")
        self._noise.start_handshake()
        self.initiation = struct.pack("<I", Datagram.INITIATION) + self._noise.write_message()
        self.nonce = 0

    def finish(self, response):
        assert response[:4] == struct.pack("<I", Datagram.RESPONSE)
        self._header = struct.pack("<I", Datagram.DATA) + self._noise.read_message(response[4:])

    def seal(self, packet):
        nonce, self.nonce = self.nonce, self.nonce + 1
        self._noise.noise_protocol.cipher_state_encrypt.set_nonce(nonce)
        return self._header + struct.pack("<Q", nonce) + self._noise.encrypt(packet)

    def owns(self, datagram):
        return datagram[:8] == self._header

    def unseal(self, datagram):
        assert self.owns(datagram)
        self._noise.noise_protocol.cipher_state_decrypt.set_nonce(int.from_bytes(datagram[8:16], "little"))
        return Packet.decode(self._noise.decrypt(datagram[16:]))


class UdpHost(Host):
    """Its connection's id is also its address."""

    def __init__(self, link, connection):
        super().__init__(link, connection)
        self.noise = NoiseClient()
        link.datagram(connection, self.noise.initiation)
        self.noise.finish(link.datagrams[connection].pop())

    def send_raw(self, packet):
        self.last_datagram = self.noise.seal(packet)
        self.link.datagram(self.connection, self.last_datagram)

    def received(self):
        return [self.noise.unseal(datagram) for datagram in self.link.datagrams.pop(self.connection, ())]
