"""The self-test of X25519."""

from collections.abc import Iterator
from functools import partial
from types import SimpleNamespace

from monpro.algorithms.x25519 import X25519Private, X25519Public
from monpro.device import Device
from monpro.known_answers import Check, known_answers


def checks() -> Iterator[tuple[str, Check]]:
    for row in known_answers("x25519"):
        yield "X25519", partial(_x25519, row)


def _x25519(row: SimpleNamespace, device: Device) -> bool:
    with device.load_key(X25519Private(row.scalar)) as key:
        return key.exchange(X25519Public(row.peer)) == bytes(row.secret)
