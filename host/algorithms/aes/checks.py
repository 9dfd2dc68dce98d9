"""The self-test of AES."""

from collections.abc import Iterator
from functools import partial
from types import SimpleNamespace

from monpro.device import Device
from monpro.errors import InvalidCiphertext
from monpro.known_answers import Check, authenticates, enciphers, known_answers, load_secret


def checks() -> Iterator[tuple[str, Check]]:
    for row in known_answers("aes-128-cbc"):
        yield "AES-128-CBC", partial(enciphers, "aes-128-cbc", row)
    for row in known_answers("aes-256-gcm"):
        yield "AES-256-GCM", partial(_seals, row)
    for row in known_answers("aes-128-cmac"):
        yield "AES-128-CMAC", partial(authenticates, "aes-128", row)
    for row in known_answers("aes-192-kwp"):
        yield "AES-192 key wrap", partial(_wraps, row)


def _seals(row: SimpleNamespace, device: Device) -> bool:
    with load_secret(device, "aes-256", row.key) as key, key.gcm_encryptor(row.nonce, aad=row.aad) as encryptor:
        sealed = encryptor.update(row.plaintext) + b"".join(encryptor.finish())
        if (sealed, key.decrypt(row.nonce + row.ciphertext, aad=row.aad)) != (row.ciphertext, row.plaintext):
            return False
        try:
            key.decrypt(row.nonce + row.ciphertext)
        except InvalidCiphertext:
            return True
        return False


def _wraps(row: SimpleNamespace, device: Device) -> bool:
    with load_secret(device, "aes-192", row.key) as key:
        with key.unwrap(row.ciphertext, "hmac-sha256", exportable=True) as unwrapped:
            again = key.wrap(unwrapped)
        with device.load_key(row.plaintext, algorithm="hmac-sha256", exportable=True) as loaded:
            return bool(key.wrap(loaded) == again == row.ciphertext)
