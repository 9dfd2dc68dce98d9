"""What `monpro leakage` can test."""

from dataclasses import dataclass
from functools import partial

from monpro.keyfile.names import find_curve, find_group
from monpro.spec.algorithms import aes, des3
from monpro.spec.errors import InputError
from monpro.studies.leakage import cases, lattice_cases
from monpro.studies.leakage.places import Loop


@dataclass(frozen=True)
class Target:
    name: str
    pose: cases.Pose
    loop: Loop | None = None
    key: str = ""
    """For a whole request to the product's own image: its key, as `keygen` names it."""


_P256, _B163 = find_curve("P-256"), find_curve("B-163")
_ROWS = [
    Target("p256-sign", partial(cases.ecdsa, _P256), key="p256"),
    Target("p256-derive", partial(cases.ecdh, _P256), key="p256"),
    Target("x25519-derive", cases.x25519, key="x25519"),
    Target("rsa-1024-sign", cases.rsa, key="rsa-1024"),
    Target("b163-derive", partial(cases.ecdh, _B163), key="b163"),
    Target("ed25519-sign", cases.ed25519, key="ed25519"),
    Target("ffdhe2048-derive", partial(cases.diffie_hellman, find_group("ffdhe2048"))),
    Target("p256-load", partial(cases.loading, _P256)),
    Target("3des-cbc-encrypt", partial(cases.cipher, des3.ALGORITHM)),
    Target("aes-128-cbc-encrypt", partial(cases.cipher, aes.ALGORITHM)),
    Target("hmac-sha256", cases.authentication),
    Target("ml-kem-512-decapsulate", lattice_cases.decapsulation),
    Target("ml-dsa-44-attempt", lattice_cases.attempt),
    Target("p256-window", partial(cases.point_steps, _P256)),
    Target("b163-ladder", partial(cases.point_steps, _B163)),
    Target("rsa-1024-window", cases.power_steps),
    Target("rsa-1024-modulus", cases.power_modulus),
    Target("p256-comb-round", partial(cases.comb, _P256), Loop("prime", "p256_comb")),
    Target("x25519-ladder-round", cases.x25519, Loop("prime", "ladder")),
    Target(
        "rsa-1024-window-round", cases.power_windows, Loop("prime", "power_narrow", step=2)
    ),  # The first squares a 1.
    Target("b163-ladder-round", partial(cases.ecdh, _B163), Loop("binary", "ladder")),
]
TARGETS = {target.name: target for target in _ROWS}


def find_target(name: str) -> Target:
    if name.lower() not in TARGETS:
        raise InputError(f"no leakage test is named {name!r}: see `monpro leakage --list`")
    return TARGETS[name.lower()]
