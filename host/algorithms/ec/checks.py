"""The self-test of ECDSA and ECDH."""

from collections.abc import Iterator
from functools import partial
from types import SimpleNamespace

from monpro.algorithms.ec import EcPrivate, EcPublic
from monpro.device import Device
from monpro.keyfile.names import find_curve
from monpro.known_answers import MESSAGE, Check, known_answers, rejects


def checks() -> Iterator[tuple[str, Check]]:
    for row in known_answers("ecdsa"):
        yield f"ECDSA {row.curve}", partial(_ecdsa, row)
    for row in known_answers("ecdh"):
        yield f"ECDH {row.curve}", partial(_ecdh, row)


def _ecdsa(row: SimpleNamespace, device: Device) -> bool:
    with device.load_key(EcPrivate(find_curve(row.curve), int.from_bytes(row.scalar))) as key:
        verify = partial(key.verify, row.signature, hash=row.hash, raw=True)
        verify(MESSAGE)
        return key.sign(MESSAGE, row.hash, raw=True) == row.signature and rejects(partial(verify, b"another"))


def _ecdh(row: SimpleNamespace, device: Device) -> bool:
    curve = find_curve(row.curve)
    with device.load_key(EcPrivate(curve, int.from_bytes(row.scalar))) as key:
        return key.exchange(EcPublic(curve, row.peer)) == bytes(row.secret)
