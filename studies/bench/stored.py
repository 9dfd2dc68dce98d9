"""Work with a stored key. It runs on a store of its own, so that no user's is touched."""

import random
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, padding, rsa
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256

from monpro.device import Device
from monpro.key import Key
from monpro.known_answers import MESSAGE
from monpro.link.transport import read_patience
from monpro.link.uart import SimulatorUart
from monpro.soc.config import REFERENCE
from monpro.spec import store_commands, wire
from monpro.spec.algorithms.aes import BLOCK_BYTES, NONCE_BYTES
from monpro.spec.store import FIRST_USER
from monpro.studies.bench import workloads
from monpro.studies.bench.count import Count, counted

SigningKey = rsa.RSAPrivateKey | ec.EllipticCurvePrivateKey | ed25519.Ed25519PrivateKey


def log_in_to_new_store(device: Device) -> None:
    device.store.init(pin := secrets.token_bytes())
    device.login(FIRST_USER, pin)


@contextmanager
def _logged_in(like: Device) -> Iterator[Device]:
    with TemporaryDirectory() as folder:
        uart = SimulatorUart(read_patience(), getattr(like, "config", REFERENCE), str(Path(folder, "flash")))
        device = Device.__new__(Device)
        device._attach("sim", uart)
        with device:
            log_in_to_new_store(device)
            yield device


def p256_sign(like: Device) -> Count:
    return _sign(workloads._ec_key("P-256"), MESSAGE, like)


def ed25519_sign(like: Device) -> Count:
    return _sign(workloads._ED25519_KEY, workloads._ED25519_MESSAGE, like)


def rsa_sign(bits: int, like: Device) -> Count:
    return _sign(workloads._rsa_key(bits), MESSAGE, like)


def aes_gcm(size: int, like: Device) -> Count:
    """For each block of one message. It is the key's first use, so it pays for a whole entry of the log."""
    choices = random.Random(size)
    secret, plaintext = choices.randbytes(32), choices.randbytes(size)
    with _logged_in(like) as device:
        sealed = device.load_key(secret, algorithm="aes-256", name="bench").encrypt(plaintext)
        cycles = device.last_cycles
    workloads.require_right(sealed[NONCE_BYTES:] == AESGCM(secret).encrypt(sealed[:NONCE_BYTES], plaintext, None))
    return Count(cycles / (size // BLOCK_BYTES))


def require_valid(private: SigningKey, signature: bytes, message: bytes) -> None:
    try:
        if isinstance(private, rsa.RSAPrivateKey):
            private.public_key().verify(signature, message, padding.PKCS1v15(), SHA256())
        elif isinstance(private, ec.EllipticCurvePrivateKey):
            private.public_key().verify(signature, message, ec.ECDSA(SHA256()))
        else:
            private.public_key().verify(signature, message)
    except InvalidSignature:
        workloads.require_right(False)


def key_in_ram(device: Device, private: SigningKey) -> Key:
    """A stored key that has been used, and whose next use starts an entry of the log."""
    key = device.load_key(private, name="bench")
    key.sign(MESSAGE)
    device.store.audit()
    return key


def _sign(private: SigningKey, message: bytes, like: Device) -> Count:
    """The mean over a batch of the log: its entry is written before the first use, and settled by the logout."""
    with _logged_in(like) as device:
        key = key_in_ram(device, private)
        key.sign(message)
        first = device.last_cycles
        signature, usual = counted(device, lambda: key.sign(message))
        logout = device._client.run(store_commands.LOGOUT, {}, None, device._caller._login).cycles
    require_valid(private, signature, message)
    return replace(usual, cycles=round(usual.cycles + (first - usual.cycles + logout) / wire.BATCH_USES))
