"""The self-test of ML-KEM."""

import hashlib
from collections.abc import Iterator
from functools import partial
from types import SimpleNamespace

from monpro.algorithms.ml_kem import MlKemPrivate
from monpro.device import Device
from monpro.known_answers import Check, known_answers
from monpro.spec.algorithms.ml_kem import PUBLIC_BYTES, SECRET_BYTES


def checks() -> Iterator[tuple[str, Check]]:
    for name in PUBLIC_BYTES:
        for row in known_answers(f"ml-kem-{name}"):
            yield f"ML-KEM-{name}", partial(_ml_kem, name, row)


def _ml_kem(name: int, row: SimpleNamespace, device: Device) -> bool:
    altered = row.ciphertext[::-1]
    with device.load_key(MlKemPrivate(name, row.d + row.z)) as key:
        secret, ciphertext = key.encapsulate()
        substitute = hashlib.shake_256(row.z + altered).digest(SECRET_BYTES)
        return list(map(key.decapsulate, (row.ciphertext, altered, ciphertext))) == [row.secret, substitute, secret]
