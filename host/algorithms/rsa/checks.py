"""The self-test of RSA."""

import math
from collections.abc import Iterator
from functools import partial
from types import SimpleNamespace

from monpro.algorithms.rsa import RsaPrivate
from monpro.device import Device
from monpro.known_answers import MESSAGE, Check, known_answers, rejects


def checks() -> Iterator[tuple[str, Check]]:
    for row in known_answers("rsa"):
        yield "RSA-2048", partial(_rsa, row)


def rsa_key(row: SimpleNamespace) -> RsaPrivate:
    p, q, e = int.from_bytes(row.p), int.from_bytes(row.q), 65537
    d = pow(e, -1, math.lcm(p - 1, q - 1))
    return RsaPrivate(p * q, e, d, p, q, d % (p - 1), d % (q - 1), pow(q, -1, p))


def _rsa(row: SimpleNamespace, device: Device) -> bool:
    with device.load_key(rsa_key(row)) as key:
        key.verify(row.pss, MESSAGE, pss=True)
        return (
            key.sign(MESSAGE) == row.pkcs1
            and rejects(partial(key.verify, row.pkcs1, b"another"))
            and key.decrypt(row.oaep) == MESSAGE
            and key.encrypt(MESSAGE) != key.encrypt(MESSAGE)
        )
