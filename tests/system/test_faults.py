"""One bit flips during a private request, at a seeded cycle. The answer is right, or it is an error."""

import math
import random
from collections import Counter
from dataclasses import dataclass

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

import monpro
from monpro.algorithms.ec import EcPrivate
from monpro.algorithms.ed25519 import Ed25519Private
from monpro.algorithms.x25519 import X25519Private, X25519Public
from monpro.known_answers import MESSAGE, known_answers
from monpro.spec.wire import Step
from tests import openssl, raw
from tests.system import curves, rsa_keys
from tests.system.probed import probed_device

PLACES = ("operands", "scalar", "key", "copy")


@dataclass(frozen=True)
class Operation:
    private: object
    run: object
    expected: bytes


def rsa_signing():
    private = rsa_keys.from_primes(rsa_keys.prime(512), rsa_keys.prime(512, 1))
    return Operation(private, lambda key: key.sign(MESSAGE), openssl.sign(rsa_keys.pem(private), MESSAGE))


def curve_signing(name):
    """RFC 6979's signature, from the published example for the curve."""
    row = next(row for row in known_answers("ecdsa") if row.curve == name)
    private = EcPrivate(curves.BY_NAME[name], int.from_bytes(row.scalar))
    return Operation(private, lambda key: key.sign(MESSAGE, row.hash, raw=True), row.signature)


def curve_agreement(name):
    curve, chance = curves.BY_NAME[name], random.Random(name)
    scalar, peer = chance.randrange(curve.order), curves.multiply(curve, chance.randrange(curve.order))
    secret = curves.multiply(curve, scalar, peer)[0].to_bytes(curve.field_bytes)
    return Operation(EcPrivate(curve, scalar), lambda key: key.exchange(curves.public(curve, peer)), secret)


def x25519_agreement():
    row = known_answers("x25519")[0]
    peer = X25519Public(row.peer)
    return Operation(X25519Private(row.scalar), lambda key: key.exchange(peer), row.secret)


def ed25519_signing():
    row = known_answers("ed25519")[0]
    return Operation(Ed25519Private(row.seed), lambda key: key.sign(row.message), row.signature)


OPERATIONS = {
    "RSA-1024": rsa_signing,
    "ECDSA P-256": lambda: curve_signing("P-256"),
    "ECDH P-192": lambda: curve_agreement("P-192"),
    "ECDSA B-163": lambda: curve_signing("B-163"),
    "ECDH K-163": lambda: curve_agreement("K-163"),
    "X25519": x25519_agreement,
    "Ed25519": ed25519_signing,
}


def targets(probe, place):
    """The memory words that the operation uses, as (memory, word, bits). Flips anywhere else would prove nothing."""
    if place in ("key", "copy"):
        ram = probe.words("ram")
        kept, copy = (probe.in_ram(name).start // 4 for name in ("key_store", "key_in_use"))
        used = [word for word in range(len(probe.symbols["key_store"]) // 4) if ram[kept + word]]
        return [("ram", (kept if place == "key" else copy) + word, 32) for word in used]
    memories = [name for name in probe.memories if place in name]
    return [
        (name, index, word.bit_length()) for name in memories for index, word in enumerate(probe.words(name)) if word
    ]


def trials(device, probe, operation, place, count, before_cycle=None, series=""):
    """Counts the outcomes: "right", "wrong", or an error's message."""
    chance, outcomes = random.Random(f"{place}{series}"), Counter()
    device.wipe()
    key = device.load_key(operation.private)
    assert operation.run(key) == operation.expected
    cycles, used = device.last_cycles, targets(probe, place)
    for _ in range(count):
        memory, word, bits = chance.choice(used)
        flip = memory, word, chance.randrange(bits)
        probe.at(chance.randrange(before_cycle or cycles - 1)).flip(*flip)
        try:
            outcome = "right" if operation.run(key) == operation.expected else "wrong"
        except monpro.Error as error:
            outcome = str(error).removeprefix(f"{device.url}: ")
        assert probe.fired() == 1
        outcomes[outcome] += 1
        if place == "key" and outcome in ("right", "wrong"):
            probe.flip(*flip)
        elif place == "key":
            key.close()
            key = device.load_key(operation.private)
    assert operation.run(key) == operation.expected
    return outcomes


@pytest.mark.parametrize(
    ("name", "place"),
    [("RSA-1024", "operands"), ("ECDH P-192", "scalar"), ("ECDSA P-256", "key"), ("ECDSA P-256", "copy")],
)
def test_a_few_flips_give_no_wrong_result(probed, name, place):
    assert trials(*probed, OPERATIONS[name](), place, 4)["wrong"] == 0


@pytest.mark.reference
@pytest.mark.parametrize("step", [8, pytest.param(1, marks=pytest.mark.full)])
def test_no_flip_in_an_ed25519_stream_gives_a_wrong_signature(probed, step):
    """The stream waits in RAM between the passes. A signature with another challenge would give the key away."""
    (device, probe), chance = probed, random.Random(step)
    private, message = Ed25519PrivateKey.from_private_bytes(bytes(32)), bytes(range(256))
    device.wipe()
    key, outcomes = device.load_key(private), Counter()
    for word in range(0, len(probe.symbols["long_messages"]) // raw.ROWS["ed25519"].long_data.places // 4, step):
        operation = raw.start(device, key)
        operation.update(message, Step.END_PASS)
        operation.update(message[:128], Step.ADD)
        probe.flip_variable("long_messages", 32 * word + chance.randrange(32))
        try:
            outcomes["right" if operation.finish(message[128:]) == private.sign(message) else "wrong"] += 1
        except monpro.Error:
            outcomes["error"] += 1
    assert outcomes["wrong"] == 0 < outcomes["error"], outcomes


def marked_for_reference(values, *chosen):
    return [pytest.param(value, marks=pytest.mark.reference) if value in chosen else value for value in values]


# The small profile's requests are so long that a flip at a random cycle seldom comes before the key is fetched.
@pytest.mark.full
@pytest.mark.parametrize("place", marked_for_reference(PLACES, "key"))
@pytest.mark.parametrize("name", marked_for_reference(OPERATIONS, "ECDSA B-163", "ECDH K-163", "Ed25519"))
def test_a_thousand_flips_give_no_wrong_result(probed, name, place):
    """Run with -s to see the counts. In some places only one flip in a hundred is read, so they go on until one is."""
    count, outcomes = math.ceil(1000 / (len(OPERATIONS) * len(PLACES))), Counter()
    while outcomes["right"] == outcomes.total() < 1000:
        outcomes += trials(*probed, OPERATIONS[name](), place, count, series=outcomes.total() or "")
    print(f"\n{name}, {place}: {dict(outcomes)}")
    assert outcomes["wrong"] == 0
    assert outcomes["right"] < outcomes.total(), "no flip had any effect"


@pytest.mark.full
@pytest.mark.parametrize(
    ("weaknesses", "name", "place", "gets_through"),
    [
        pytest.param(["no_parity"], "ECDH P-192", "scalar", True, id="no parity"),
        pytest.param(["no_parity"], "RSA-1024", "operands", False, id="only the result check"),
        pytest.param(["no_parity", "no_rsa_check"], "RSA-1024", "operands", True, id="not even that"),
    ],
)
def test_what_gets_through_without_a_defence(weaknesses, name, place, gets_through):
    with probed_device(*weaknesses) as opened:
        outcomes = trials(*opened, OPERATIONS[name](), place, 25)
    assert (outcomes["wrong"] > 0) == gets_through, outcomes


@pytest.mark.parametrize("name", ["RSA-1024", "ECDSA P-256", "X25519"])
def test_key_that_is_damaged_before_its_use_is_erased(probed, name):
    """The flips come first: once a request has fetched the key, it works on its copy."""
    outcomes = trials(*probed, OPERATIONS[name](), "key", 3, before_cycle=1)
    assert outcomes == {"the key was damaged in the device's memory and has been erased": 3}


@pytest.mark.full
def test_only_the_checksum_stops_a_damaged_key(probed, profile):
    signing = OPERATIONS["ECDSA P-256"]()
    assert trials(*probed, signing, "key", 25, before_cycle=1)["wrong"] == 0
    with probed_device("no_checksum", profile=profile) as opened:
        assert trials(*opened, signing, "key", 25, before_cycle=1)["wrong"] > 0


@pytest.mark.full
@pytest.mark.parametrize(
    ("weakness", "name"),
    [
        *(("wrong_nonce_inverse", name) for name in ("ECDSA P-256", "ECDSA B-163")),
        *(("wrong_inverse", name) for name in ("ECDH P-192", "X25519", "Ed25519")),
    ],
)
def test_wrong_inverse_gives_no_result(weakness, name):
    operation = OPERATIONS[name]()
    with probed_device(weakness) as (device, _), pytest.raises(monpro.DeviceError, match="fault"):
        operation.run(device.load_key(operation.private))
