"""For keys of one shape, every private request takes the same cycles, and the CPU runs through the same instruction and
data addresses. The generator moves on between requests, so each is also blinded differently."""

import hashlib
import itertools
import random
import socket
import threading

import pytest

import monpro
from monpro.algorithms.dh import DhPrivate, DhPublic
from monpro.algorithms.ec import EcPrivate
from monpro.algorithms.ed25519 import Ed25519Private
from monpro.algorithms.x25519 import X25519Private, X25519Public
from monpro.keyfile.names import find_group
from monpro.link.address import split_address
from monpro.spec import wire
from tests.system import curves, implicit_rejection
from tests.system.nonces import first_nonce_is_accepted
from tests.system.probed import probed_device
from tests.system.rsa_keys import from_primes, next_prime, oaep_block, prime

full, reference = pytest.mark.full, pytest.mark.reference


class Meter:
    """Compares each measured call with the first one of the same label."""

    def __init__(self, device, probe):
        self.device, self._probe = device, probe
        self._first, self._compared = {}, set()
        self.differences = []

    def measure(self, label, call, *arguments, **options):
        """Gives the call's result, or None for an invalid ciphertext."""
        with self._probe.addresses() as executed:
            try:
                result = call(*arguments, **options)
            except monpro.InvalidCiphertext:
                result = None
        cycles = self.device.last_cycles
        assert executed
        if label in self._first:
            self._compared.add(label)
        first_cycles, first_executed = self._first.setdefault(label, (cycles, executed))
        if cycles != first_cycles:
            self.differences.append(f"{label}: {cycles} cycles against {first_cycles}")
        if executed != first_executed:
            self.differences.append(f"{label}: {self._probe.first_difference(executed, first_executed)}")
        return result

    def load(self, private):
        return self.measure("load", self.device.load_key, private)

    def assert_uniform(self):
        assert self._compared == self._first.keys()
        assert not self.differences, "\n".join(self.differences)


@pytest.fixture
def meter(probed):
    return Meter(*probed)


def rsa_keys(bits):
    """One shape: p > q and p < q, then primes that are nearly all ones and nearly all zeros."""
    half = bits // 2
    low, high = sorted([prime(half), prime(half, 1)])
    extremes = next_prime(2**half - 1, step=-2), next_prime(3 << half - 2)
    return [from_primes(high, low), from_primes(low, high), from_primes(*extremes)]


@pytest.mark.parametrize("bits", [1024, pytest.param(2048, marks=full), pytest.param(3072, marks=full)])
def test_rsa_loading_and_signing(meter, bits):
    for private, message in zip(rsa_keys(bits), (b"", b"one", b"another"), strict=True):
        with meter.load(private) as key:
            meter.measure("PKCS #1", key.sign, message)
            meter.measure("PSS", key.sign, message, pss=True)
    meter.assert_uniform()


def decrypt_number(meter, key, private, number):
    return meter.measure("decrypt", key.decrypt, number.to_bytes((private.n.bit_length() + 7) // 8))


@pytest.mark.parametrize(("bits", "multiples"), [(1024, [1]), pytest.param(2048, [1, 2**700 + 1], marks=full)])
def test_rsa_with_schindlers_inputs(meter, bits, multiples):
    """An extra reduction would be rare just above a multiple of a prime, and common just below."""
    private = rsa_keys(bits)[0]
    near = [k * factor + step for k in multiples for factor in (private.p, private.q) for step in (-1, 0, 1)]
    with meter.device.load_key(private) as key:
        for number in (*near, 0, private.n - 1):
            decrypt_number(meter, key, private, number)
    meter.assert_uniform()


def decrypt_good_and_bad_paddings(meter):
    private, longest = rsa_keys(1024)[0], bytes(range(1, 63))
    cases = [
        (oaep_block(b"", 128, 1), b""),
        (oaep_block(longest, 128, 2), longest),
        (oaep_block(b"\0\1\0", 128, 3), b"\0\1\0"),
        (oaep_block(b"secret", 128, 4, first=1), None),
        (oaep_block(b"secret", 128, 5, label=b"other"), None),
        (oaep_block(b"secret", 128, 6, separator=b"\2"), None),
        (oaep_block(b"", 128, 7, separator=b""), None),
    ]
    with meter.device.load_key(private) as key:
        for block, plaintext in cases:
            assert decrypt_number(meter, key, private, pow(block, private.e, private.n)) == plaintext


def test_oaep_shows_neither_validity_nor_length(meter):
    decrypt_good_and_bad_paddings(meter)
    meter.assert_uniform()


@pytest.mark.parametrize("bits", [1024, pytest.param(2048, marks=full)])
def test_pkcs1_decryption_shows_neither_validity_nor_length(meter, bits):
    first, *others = rsa_keys(bits)
    blocks = list(implicit_rejection.blocks(bits // 8).values())
    for private, chosen in ((first, blocks), *((other, blocks[-1:]) for other in others)):
        with meter.device.load_key(private) as key:
            for block, _ in chosen:
                ciphertext = implicit_rejection.encrypt_block(private, block)
                plaintext = meter.measure("decrypt", key.decrypt, ciphertext, pkcs1=True)
                assert plaintext == implicit_rejection.decrypt(private, ciphertext)
    meter.assert_uniform()


def digests_without_rejection(curve, scalar):
    """One that is nearly zero, one above the order, and one like any other."""
    lowest_used_bit = 1 << max(0, 256 - curve.order.bit_length())
    families = [
        (number.to_bytes(32) for number in itertools.count(0, lowest_used_bit)),
        ((2**256 - 1 - number).to_bytes(32) for number in itertools.count(0, lowest_used_bit)),
        (hashlib.sha256(b"%d" % number).digest() for number in itertools.count()),
    ]
    return [next(each for each in family if first_nonce_is_accepted(curve, scalar, each)) for family in families]


def use_curve(meter, curve):
    """The scalars are the shortest, one of the lowest weight, the highest, and an ordinary one."""
    chance = random.Random(curve.name)
    scalars = (1, 1 << curve.order.bit_length() - 2, curve.order - 1, chance.randrange(curve.order))
    for index, scalar in enumerate(scalars):
        peer = curves.public(curve, curves.multiply(curve, index + 1))
        with meter.load(EcPrivate(curve, scalar)) as key:
            meter.measure("sign", key.sign_digest, digests_without_rejection(curve, scalar)[index % 3])
            meter.measure("derive", key.exchange, peer)


@pytest.mark.parametrize(
    "curve",
    [pytest.param(each, id=each.name, marks=() if each.name in ("P-256", "B-163") else full) for each in curves.TESTED],
)
def test_curve_loading_signing_and_agreement(meter, curve):
    use_curve(meter, curve)
    meter.assert_uniform()


def test_x25519(meter):
    chance = random.Random(25519)
    scalars, peers = (bytes(32), b"\xff" * 32, chance.randbytes(32)), (b"\x09" + bytes(31), b"\xff" * 32, b"\x55" * 32)
    for scalar, peer in zip(scalars, peers, strict=True):
        with meter.load(X25519Private(scalar)) as key:
            meter.measure("derive", key.exchange, X25519Public(peer))
    meter.assert_uniform()


@reference
def test_ed25519(meter):
    for fill in (bytes, lambda size: b"\xff" * size, random.Random(8032).randbytes):
        with meter.load(Ed25519Private(fill(32))) as key:
            meter.measure("sign", key.sign, fill(64))
            meter.measure("sign a stream", key.sign, fill(wire.PIECE_BYTES + 1))
    meter.assert_uniform()


def test_diffie_hellman(meter):
    group = find_group("ffdhe2048")
    for exponent, peer in ((1, group.prime - 2), (2**255, 2**2047), (2**256 - 1, 3**1292)):
        with meter.load(DhPrivate(group, exponent)) as key:
            meter.measure("derive", key.exchange, DhPublic(group, peer))
    meter.assert_uniform()


def test_making_a_curve_key(meter, profile):
    """P-256 rejects one scalar or nonce in 2^32, and the others none."""
    algorithms = ("x25519", "ed25519", "P-256") if profile.has_ed25519 else ("x25519", "P-256")
    for algorithm in algorithms * 2:
        meter.measure(algorithm, meter.device.generate_key, algorithm).close()
    meter.assert_uniform()


@pytest.mark.parametrize(
    ("name", "block_size"),
    [("3des-cbc", 8), *(pytest.param(name, 16, marks=reference) for name in ("aes-192-cbc", "aes-192-ctr"))],
)
def test_ciphers(meter, name, block_size):
    """The DMA's arbiter takes a cycle to pass from one engine to another, so each measured job follows its like."""
    with meter.device.cipher(name, bytes(24), bytes(block_size)) as cipher:
        cipher.encrypt(bytes(64))
    for fill in (bytes, random.Random(3).randbytes):
        with meter.measure("open", meter.device.cipher, name, fill(24), fill(block_size)) as cipher:
            meter.measure("encrypt", cipher.encrypt, fill(64))
            meter.measure("decrypt", cipher.decrypt, fill(64))
    meter.assert_uniform()


def test_every_slot_takes_the_same_cycles(probed):
    """Addresses differ here by the slot's own, which is no secret."""
    device, loading, signing, keys = probed[0], set(), set(), []
    for scalar in range(1, wire.KEY_SLOTS + 1):
        keys.append(device.load_key(EcPrivate(curves.BY_NAME["P-192"], scalar)))
        loading.add(device.last_cycles)
    for key in keys:
        with key:
            key.sign(b"a message")
            signing.add(device.last_cycles)
    assert len(loading) == len(signing) == 1


def test_traffic_on_the_other_link_changes_no_cycles(simulator):
    """Each datagram raises the link's interrupt. The request is shorter than a heartbeat, which would read them."""
    private, stop = EcPrivate(curves.BY_NAME["P-192"], 5), threading.Event()

    def pester():
        with socket.socket(type=socket.SOCK_DGRAM) as stranger:
            while not stop.wait(0.02):
                stranger.sendto(b"hello", split_address(simulator.urls[1]))

    def cycles():
        key.sign(b"a message")
        return device.last_cycles

    with monpro.open(simulator.urls[0]) as device, device.load_key(private) as key:
        alone, thread = cycles(), threading.Thread(target=pester)
        thread.start()
        try:
            assert [cycles() for _ in range(3)] == [alone] * 3
        finally:
            stop.set()
            thread.join()
    assert alone < wire.HEARTBEAT_CYCLES


LEAKS = {
    "oaep_early_exit": decrypt_good_and_bad_paddings,
    "oaep_secret_index": decrypt_good_and_bad_paddings,
    "zero_test_early_exit": lambda meter: use_curve(meter, curves.BY_NAME["P-192"]),
}


@full
@pytest.mark.parametrize("leak", LEAKS)
def test_a_planted_leak_is_found(leak):
    with probed_device(leak) as opened:
        meter = Meter(*opened)
        LEAKS[leak](meter)
    assert meter.differences
