"""A token with a key of each kind, and the means to run tools against it."""

import datetime
import os
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa, x25519
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from monpro.sim.simulator import Simulator
from tests.serve.rig import NativeBoard, logged_in
from tests.store.native_device import NativeDevice, blank_flash
from tests.store.people import PINS

PIN = PINS["alice"].decode()
KEYS = {
    "rsa": rsa.generate_private_key(65537, 2048),
    "p256": ec.generate_private_key(ec.SECP256R1()),
    "ed25519": ed25519.Ed25519PrivateKey.generate(),
    "x25519": x25519.X25519PrivateKey.generate(),
}


def certificate(key, name, issuer=None):
    """`issuer` is a key and a name."""
    signer, signer_name = issuer or (key, name)
    subject, issuer_name = (x509.Name.from_rfc4514_string(f"CN={each}") for each in (name, signer_name))
    now, day = datetime.datetime.now(datetime.UTC), datetime.timedelta(1)
    builder = x509.CertificateBuilder(
        issuer_name, subject, key.public_key(), x509.random_serial_number(), now - day, now + day
    )
    digest = None if isinstance(signer, ed25519.Ed25519PrivateKey) else hashes.SHA256()
    return builder.sign(signer, digest).public_bytes(Encoding.DER)


def public_der(key):
    return key.public_key().public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)


def fill_flash(path):
    """Alice has `KEYS` but for Ed25519, which the native firmware lacks. Bob has one key."""
    with NativeDevice(blank_flash(path)) as device:
        device.store.init(PINS["admin"])
        device.login("admin", PINS["admin"])
        for user in ("alice", "bob"):
            device.store.add_user(user, PINS[user])
        device.login("bob", PINS["bob"])
        device.generate_key("P-256", name="bobs")
        device.login("alice", PIN)
        for name in ("rsa", "p256"):
            store_with_certificate(device, name)
        device.load_key(KEYS["x25519"], name="x25519")
    return path


def store_with_certificate(device, name):
    device.load_key(KEYS[name], name=name, deterministic=name == "ed25519").set_certificate(
        certificate(KEYS[name], name)
    )


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@dataclass
class Rig:
    folder: Path
    module: str
    board: object
    board_url: str
    serve: subprocess.Popen
    stack: ExitStack

    @property
    def key_names(self):
        return set(KEYS) - ({"ed25519"} if isinstance(self.board, NativeBoard) else set())

    def restart_board(self):
        if isinstance(self.board, NativeBoard):
            self.board.reset()
        else:
            self.board.close()
            port = int(self.board_url.rpartition(":")[2])
            self.stack.enter_context(Simulator(flash=self.folder / "flash", uart_port=port))

    def device(self, user="alice"):
        return logged_in(self.serve.url, user)

    def write(self, name, content, mode=0o600):
        (path := self.folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        path.chmod(mode)
        return path

    def run(self, *command, input="", **variables):
        """Gives stdout and stderr together."""
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True, "errors": "replace"}
        result = subprocess.run(command, input=input, timeout=600, **pipes, **self._place(variables))
        assert result.returncode == 0, result.stdout
        return result.stdout

    @contextmanager
    def server(self, port, *command):
        with subprocess.Popen(command, stdin=subprocess.PIPE, **self._place({})) as process:
            try:
                while not _is_listening(port):
                    assert process.poll() is None
                    time.sleep(0.05)
                yield process
            finally:
                process.terminate()

    def _place(self, variables):
        own = {"HOME": str(self.folder), "PKCS11_MODULE_PATH": self.module, "SSH_AUTH_SOCK": ""}
        return {"cwd": self.folder, "env": os.environ | own | variables, "start_new_session": True}


def _is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
