"""The self-test of Diffie-Hellman."""

from collections.abc import Iterator

from monpro.algorithms.dh import DhPrivate, DhPublic
from monpro.device import Device
from monpro.keyfile.names import find_group
from monpro.known_answers import Check


def checks() -> Iterator[tuple[str, Check]]:
    yield "Diffie-Hellman ffdhe2048", _diffie_hellman


def _diffie_hellman(device: Device) -> bool:
    group = find_group("ffdhe2048")
    exponent, peer = 3**161, pow(5, 2000, group.prime)
    with device.load_key(DhPrivate(group, exponent)) as key:
        return int.from_bytes(key.exchange(DhPublic(group, peer))) == pow(peer, exponent, group.prime)
