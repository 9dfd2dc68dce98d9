"""Reads the algorithms' `known_answers.toml`, and has what their checks share."""

import tomllib
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace

from monpro.device import Device
from monpro.errors import InvalidSignature
from monpro.secret_key import SecretKey

Check = Callable[[Device], bool]

MESSAGE = b"sample"

_NAME_COLUMNS = ("curve", "hash")


def known_answers(table: str) -> list[SimpleNamespace]:
    """Gives a table's rows, with their hex as bytes."""
    files = Path(__file__).with_name("algorithms").glob("*/known_answers.toml")
    return [
        SimpleNamespace(**{name: text if name in _NAME_COLUMNS else bytes.fromhex(text) for name, text in row.items()})
        for file in files
        for row in tomllib.loads(file.read_text()).get(table, ())
    ]


def rejects(verify: Callable[[], None]) -> bool:
    try:
        verify()
    except InvalidSignature:
        return True
    return False


def enciphers(name: str, row: SimpleNamespace, device: Device) -> bool:
    with device.cipher(name, row.key, row.iv) as cipher:
        return (cipher.encrypt(row.plaintext), cipher.decrypt(row.ciphertext)) == (row.ciphertext, row.plaintext)


def load_secret(device: Device, algorithm: str, secret: bytes) -> SecretKey:
    key = device.load_key(secret, algorithm=algorithm)
    assert isinstance(key, SecretKey)
    return key


def authenticates(algorithm: str, row: SimpleNamespace, device: Device) -> bool:
    with load_secret(device, algorithm, row.key) as key:
        key.verify(row.tag, row.message)
        return key.sign(row.message) == row.tag and rejects(lambda: key.verify(row.tag, MESSAGE))
