"""How many requests reach the board, counted on its line. Each count starts with a `serve` that has read nothing."""

import hashlib
import os
import shutil
import socket
import tempfile
import threading
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from monpro.link.frames import Deframer
from monpro.link.packet import Packet
from monpro.pkcs11 import records
from monpro.pkcs11.constants import CKA
from monpro.spec import wire
from monpro.toolchain.pkcs11_library import build_library
from tests.pkcs11.bare import CERTIFICATE, PRIVATE, Code, Library, Session, mechanism
from tests.pkcs11.rig import PIN, certificate, public_der
from tests.pkcs11.test_token import as_der
from tests.serve.rig import NativeBoard, run, serving
from tests.store.native_device import NativeDevice, blank_flash
from tests.store.people import PINS

MOST_REQUESTS = 20
ROOM = 8
OPENSSH = (Encoding.OpenSSH, PublicFormat.OpenSSH)


class CountingLine:
    """Stands between a host and a board. It takes one connection."""

    def __init__(self, board_url):
        self._requests, self._board = set(), ("127.0.0.1", int(board_url.rpartition(":")[2]))
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"socket://127.0.0.1:{self._listener.getsockname()[1]}"
        threading.Thread(target=self._connect, daemon=True).start()

    def take_count(self):
        count, self._requests = len(self._requests), set()
        return count

    def _connect(self):
        with self._listener, self._listener.accept()[0] as host, socket.create_connection(self._board) as board:
            threading.Thread(target=self._carry, args=(board, host), daemon=True).start()
            self._carry(host, board)

    def _carry(self, source, sink):
        deframer = Deframer()
        sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with suppress(OSError):
            while data := source.recv(1 << 16):
                for packet in map(Packet.decode, deframer.feed(data)):
                    if packet.kind in (wire.Packet.REQUEST, wire.Packet.STREAM):
                        self._requests.add((packet.connection, packet.sequence))
                sink.sendall(data)


@pytest.fixture(scope="module", params=[36, pytest.param(wire.STORED_KEYS - ROOM, marks=pytest.mark.full)])
def stock(request, tmp_path_factory):
    """The flash, and alice's keys. Of each three one is plain, one has a certificate, and one is a program's."""
    keys = {f"key-{number}": ec.generate_private_key(ec.SECP256R1()) for number in range(request.param)}
    with NativeDevice(blank_flash(tmp_path_factory.mktemp("large") / "flash", 16)) as device:
        device.store.init(PINS["admin"])
        device.login("admin", PINS["admin"])
        device.store.add_user("alice", PIN)
        device.login("alice", PIN)
        for number, (name, key) in enumerate(keys.items()):
            device.load_key(key, name=name)
            if number % 3 == 1:
                device.store.set_certificates(name, [certificate(key, name)])
            elif number % 3 == 2:
                chosen = {CKA.TOKEN: True, CKA.LABEL: b"label %d" % number, CKA.ID: b"id %d" % number}
                device.store.set_attributes(name, records.dump({"private.0": chosen, "public.0": chosen}, name))
    return device.flash, keys


@pytest.fixture
def folder():
    """Short enough for a socket's path."""
    with tempfile.TemporaryDirectory() as name:
        yield Path(name)


@pytest.fixture
def line_to(stock, folder, monkeypatch):
    @contextmanager
    def connect(with_serve=True):
        line = CountingLine(board.url)
        if not with_serve:
            yield line
            return
        with serving(folder / "serve", line.url):
            line.take_count()
            yield line

    board = NativeBoard(shutil.copy(stock[0], folder / "flash"))
    monkeypatch.setenv("MONPRO_SOCKET", str(folder / "serve"))
    monkeypatch.setenv("MONPRO_USER", "alice")
    yield connect
    board.unplug()


@contextmanager
def new_program():
    """It starts as `pkcs11-tool` does."""
    library = Library(str(build_library()))
    assert library.Initialize(None) == Code.OK
    try:
        assert library.token_info()
        yield Session(library)
    finally:
        library.Finalize(None)


def test_a_new_program_finds_a_key_and_signs_in_a_few_requests(stock, line_to):
    keys, last = stock[1], len(stock[1]) // 3 * 3 - 1
    plain = f"key-{last - 2}"
    for name, template in (
        (plain, {"label": plain}),
        (plain, {"id": hashlib.sha256(public_der(keys[plain])).digest()[:20]}),
        (f"key-{last}", {"label": f"label {last}"}),
        (f"key-{last}", {"id": f"id {last}"}),
    ):
        with line_to() as line:
            with new_program() as session:
                signature = session.run(
                    "Sign", mechanism("ECDSA_SHA256"), session.one(kind=PRIVATE, **template), b"text"
                )
            print(template, count := line.take_count())
        assert count <= MOST_REQUESTS
        keys[name].public_key().verify(as_der(signature), b"text", ec.ECDSA(hashes.SHA256()))


def test_finding_a_certificate_and_making_a_key_take_a_few_requests(stock, line_to):
    name = f"key-{len(stock[1]) // 3 * 3 - 2}"
    subject = x509.Name.from_rfc4514_string(f"CN={name}").public_bytes()
    with line_to() as line, new_program() as session:
        line.take_count()
        for template in ({"label": name}, {"subject": subject}, {"issuer": subject}):
            assert session.has(session.one(kind=CERTIFICATE, **template), label=name)
            print(template, count := line.take_count())
            assert count <= 2
        for number in range(ROOM):
            session.generate_pair(token=True, label=f"new-{number}", id=os.urandom(8))
            print("new", count := line.take_count())
            assert count <= 10
        for _ in range(2):
            assert len(session.find(kind=PRIVATE)) == len(stock[1]) + ROOM
            print("all", count := line.take_count())
        assert count == 1


def test_the_agent_lists_and_signs_in_a_few_requests(stock, line_to, folder):
    (folder / "pin").write_text(PIN)
    (folder / "key.pub").write_bytes(stock[1]["key-33"].public_key().public_bytes(*OPENSSH))
    script = ("--", "sh", "-ec", f"ssh-add -l && ssh-add -T {folder}/key.pub")

    def agent(url, *options):
        result = run("--device", url, "--pin-file", folder / "pin", "agent", *options, *script)
        assert result.returncode == 0, result.stderr
        return len(result.stdout.splitlines()), line.take_count()

    with line_to(with_serve=False) as line:
        print("named", first := agent(line.url, "--key", "key-33"))
    with line_to() as line:
        print("cold", cold := agent(f"unix://{folder}/serve"))
        print("warm", warm := agent(f"unix://{folder}/serve"))
    assert (first[0], cold[0], warm[0]) == (1, *[-(-len(stock[1]) // 3)] * 2)
    assert max(first[1], warm[1]) <= MOST_REQUESTS
    # The first listing has to bring every key over the line, some thirty to a reply.
    assert cold[1] <= warm[1] + len(stock[1]) // 30 + 1
