"""The same request twice gives the same answer, but puts other numbers through the engine."""

import pytest

from monpro.algorithms.ec import EcPrivate
from monpro.algorithms.x25519 import X25519Private, X25519Public
from tests.system import curves, rsa_keys
from tests.system.probed import probed_device

RSA = rsa_keys.from_primes(rsa_keys.prime(512), rsa_keys.prime(512, 1))
CURVE = EcPrivate(curves.BY_NAME["P-192"], 3**100)
BINARY = EcPrivate(curves.BY_NAME["B-163"], 3**100)
X25519 = X25519Private(bytes(range(32)))
OPERATIONS = {
    "rsa": (RSA, lambda key: key.sign(b"a message")),
    "ecdsa": (CURVE, lambda key: key.sign(b"a message")),
    "ecdh": (CURVE, lambda key: key.exchange(curves.public(CURVE.curve, (CURVE.curve.x, CURVE.curve.y)))),
    "binary ecdsa": (BINARY, lambda key: key.sign(b"a message")),
    "x25519": (X25519, lambda key: key.exchange(X25519Public(bytes([9] * 32)))),
}


def varying_memories(device, probe, names=OPERATIONS):
    """For each operation, which of the engine's memories two runs leave different."""
    found = {}
    for name in names:
        private, run = OPERATIONS[name]
        with device.load_key(private) as key:
            answers, contents = set(), []
            for _ in range(2):
                answers.add(run(key))
                contents.append({memory: probe.words(memory) for memory in probe.memories})
        assert len(answers) == 1
        changed = [memory for memory in probe.memories if contents[0][memory] != contents[1][memory]]
        found[name] = {kind for kind in ("scalar", "operands") if any(kind in memory for memory in changed)}
    return found


def test_exponents_and_scalars_are_blinded_and_x25519s_coordinates(profile):
    names = [name for name in OPERATIONS if name != "binary ecdsa" or "binary" in profile.engines]
    with probed_device(profile=profile) as opened:
        found = varying_memories(*opened, names)
    assert found == {name: {"operands"} if name == "x25519" else {"scalar", "operands"} for name in names}


@pytest.mark.full
def test_bases_and_coordinates_are_blinded_in_their_own_right():
    with probed_device("no_exponent_blinding", "no_scalar_blinding") as opened:
        assert varying_memories(*opened) == {name: {"operands"} for name in OPERATIONS}


@pytest.mark.full
def test_nothing_varies_without_random_numbers():
    with probed_device("no_randomness") as opened:
        assert varying_memories(*opened) == {name: set() for name in OPERATIONS}
