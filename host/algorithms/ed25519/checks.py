"""The self-test of Ed25519."""

from collections.abc import Iterator
from functools import partial
from types import SimpleNamespace

from monpro.algorithms.ed25519 import Ed25519Private
from monpro.device import Device
from monpro.known_answers import Check, known_answers, rejects


def checks() -> Iterator[tuple[str, Check]]:
    for row in known_answers("ed25519"):
        yield "Ed25519", partial(_ed25519, row)


def _ed25519(row: SimpleNamespace, device: Device) -> bool:
    with device.load_key(Ed25519Private(row.seed, row.point)) as key:
        key.verify(row.signature, row.message)
        return key.sign(row.message) == row.signature and rejects(partial(key.verify, row.signature, b"another"))
