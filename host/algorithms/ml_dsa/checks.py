"""The self-test of ML-DSA."""

import hashlib
from collections.abc import Iterator
from functools import partial
from types import SimpleNamespace

from monpro.algorithms.ml_dsa import MlDsaPrivate
from monpro.device import Device
from monpro.known_answers import Check, known_answers, rejects
from monpro.spec.algorithms.ml_dsa import PUBLIC_BYTES


def checks() -> Iterator[tuple[str, Check]]:
    for name in PUBLIC_BYTES:
        for row in known_answers(f"ml-dsa-{name}"):
            yield f"ML-DSA-{name}", partial(_ml_dsa, name, row)


def _ml_dsa(name: int, row: SimpleNamespace, device: Device) -> bool:
    with device.load_key(MlDsaPrivate(name, row.seed)) as key:
        signature = key.sign(row.message, context=row.context, deterministic=True)
        if hashlib.sha256(signature).digest() != row.signature_sha256:
            return False
        key.verify(signature, row.message, context=row.context)
        return rejects(partial(key.verify, signature, row.message))
