"""ECDH, X25519 and Diffie-Hellman on the whole SoC, against OpenSSL and published vectors."""

import itertools
import random

import pytest
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey

import monpro
from monpro.algorithms.dh import DhPrivate, DhPublic
from monpro.algorithms.ec import EcPrivate, EcPublic
from monpro.algorithms.x25519 import X25519Private, X25519Public
from monpro.spec.domains import GROUPS
from tests import openssl
from tests.system import curves, vectors
from tests.system.vectors import integers, quick_and_full, sample

P25519 = 2**255 - 19
GROUP = next(group for group in GROUPS if group.name == "modp_1536")
QUICK_GROUPS = ("ffdhe2048", "modp_1536", "modp_4096")


def check_against_openssl(device, algorithm):
    mine, theirs = openssl.private_key(algorithm), openssl.private_key(algorithm, 1)
    with device.load_key(mine) as key:
        assert key.exchange(openssl.public_key(theirs)) == openssl.derive(mine, theirs)
        assert key.public_key() == openssl.public_key(mine)


@curves.each()
def test_ecdh_agrees_with_openssl(device, curve):
    check_against_openssl(device, curve.name)


@curves.few_quickly()
def test_ecdh_with_a_compressed_peer(device, curve):
    mine, theirs = openssl.private_key(curve.name), openssl.private_key(curve.name, 1)
    compressed = openssl.run("ec", "-in", theirs, "-pubout", "-conv_form", "compressed")
    with device.load_key(mine) as key:
        assert key.exchange(compressed) == openssl.derive(mine, theirs)


@curves.few_quickly()
def test_ecdh_with_extreme_scalars_and_a_short_secret(device, curve):
    base = point = (curve.x, curve.y)
    while point[0] >> 8 * (curve.field_bytes - 1):
        point = curves.add(curve, point, base)
    for scalar in (1, curve.order - 1):
        peer = curves.multiply(curve, pow(scalar, -1, curve.order), point)
        with device.load_key(EcPrivate(curve, scalar)) as key:
            assert key.exchange(curves.public(curve, peer)) == point[0].to_bytes(curve.field_bytes), scalar


@curves.few_quickly()
def test_ecdh_refuses_a_bad_point(device, curve):
    x, y = curve.x, curve.y
    points = [(x, y ^ 1), (x ^ 1, y), (0, 0), (256**curve.field_bytes - 1, y)]
    if (y + curve.modulus).bit_length() <= 8 * curve.field_bytes:
        points.append((x, y + curve.modulus if curve.field == "prime" else y ^ curve.modulus))
    good = curves.public(curve, (x, y))
    encodings = [b"", b"\0", good.point[:-1], good.point + b"\0", b"\5" + good.point[1:]]
    with device.load_key(EcPrivate(curve, 1)) as key:
        for peer in [curves.public(curve, point) for point in points] + [EcPublic(curve, e) for e in encodings]:
            with pytest.raises(monpro.InputError, match="point"):
                key.exchange(peer)
        assert key.exchange(good) == x.to_bytes(curve.field_bytes)


def test_peer_of_another_kind_is_refused(device):
    for mine, theirs in [
        ("P-256", "secp256k1"),
        ("P-256", "x25519"),
        ("ffdhe2048", "modp_2048"),
        ("x25519", "rsa-1024"),
    ]:
        with device.load_key(openssl.private_key(mine)) as key, pytest.raises(monpro.InputError, match="peer"):
            key.exchange(openssl.public_key(openssl.private_key(theirs)))


@quick_and_full(2)
@pytest.mark.parametrize("role", ["init", "resp"])
def test_nist_ecdh_validity(device, role, count):
    names = {"EA": "P-192", "EB": "P-224", "EC": "P-256", "ED": "P-384", "EE": "P-521"}
    cases = vectors.nist(f"ECDH/KASValidityTest_ECCStaticUnified_NOKC_ZZOnly_{role}.fax", "Result")
    for case in sample(cases, count, role):
        curve = curves.BY_NAME[names[case["section"][:2]]]
        own, peer = (curves.public(curve, integers(case, f"Qs{who}x", f"Qs{who}y")) for who in ("IUT", "CAVS"))
        try:
            with device.load_key(EcPrivate(curve, int(case["dsIUT"], 16), own.point)) as key:
                passed = int.from_bytes(key.exchange(peer)) == int(case["Z"], 16)
        except monpro.InputError:
            passed = False
        assert passed == (case["Result"][0] == "P"), case


@quick_and_full(1)
def test_rfc7027_examples(device, count):
    for case in sample(vectors.nist("ECDH/brainpool.txt", "y_Z"), count):
        curve = curves.BY_NAME[case["curve"]]
        with device.load_key(EcPrivate(curve, int(case["dA"], 16))) as key:
            assert key.exchange(curves.public(curve, integers(case, "x_qB", "y_qB"))) == bytes.fromhex(case["x_Z"])


def test_x25519_agrees_with_openssl(device):
    check_against_openssl(device, "x25519")


def test_rfc7748_examples(device):
    for case in sample(vectors.nist("X25519/rfc7748.txt", "OUTPUT_U"), None):
        with device.load_key(X25519Private(bytes.fromhex(case["INPUT_SCALAR"]))) as key:
            assert key.exchange(X25519Public(bytes.fromhex(case["INPUT_U"]))).hex() == case["OUTPUT_U"]


@pytest.mark.parametrize("scalar", [bytes(32), b"\xff" * 32], ids=["zeros", "ones"])
def test_x25519_on_the_twist_and_with_unreduced_peers(device, scalar):
    with device.load_key(X25519Private(scalar)) as key:
        for u in (2, P25519 - 2, P25519 + 9, 2**255 + 9, 2**256 - 1):
            peer = X25519PublicKey.from_public_bytes(u.to_bytes(32, "little"))
            assert key.exchange(peer) == X25519PrivateKey.from_private_bytes(scalar).exchange(peer), u


def test_x25519_refuses_an_all_zero_secret(device):
    of_order_eight = 325606250916557431795983626356110631294008115727848805560023387167927233504
    with device.load_key(openssl.private_key("x25519")) as key:
        for u in (0, 1, P25519 - 1, P25519, P25519 + 1, of_order_eight):
            with pytest.raises(monpro.InputError, match="zero"):
                key.exchange(X25519Public(u.to_bytes(32, "little")))
        assert key.exchange(X25519Public((9).to_bytes(32, "little"))) == key.public_numbers().u


@pytest.mark.parametrize(
    "name", [pytest.param(group.name, marks=() if group.name in QUICK_GROUPS else pytest.mark.full) for group in GROUPS]
)
def test_diffie_hellman_agrees_with_openssl(device, name):
    check_against_openssl(device, name)


def test_diffie_hellman_secret_keeps_leading_zeros(device):
    exponent = random.Random(1).getrandbits(256)
    peer = next(n * n for n in itertools.count(2) if pow(n * n, exponent, GROUP.prime) < 256 ** (GROUP.prime_bytes - 1))
    with device.load_key(DhPrivate(GROUP, exponent)) as key:
        assert key.exchange(DhPublic(GROUP, peer)) == pow(peer, exponent, GROUP.prime).to_bytes(GROUP.prime_bytes)


@pytest.mark.parametrize("exponent", [1, 2**256, GROUP.prime // 2 - 1], ids=["one", "257 bits", "full length"])
def test_diffie_hellman_exponent_of_any_length(device, exponent):
    with device.load_key(DhPrivate(GROUP, exponent)) as key:
        assert int.from_bytes(key.exchange(DhPublic(GROUP, 9))) == pow(9, exponent, GROUP.prime)


def test_diffie_hellman_values_out_of_range_are_refused(device):
    p = GROUP.prime
    with device.load_key(DhPrivate(GROUP, 3)) as key:
        for value in (0, 1, p - 1, p, p + 4, 2**1536 + 4, 2**5000):
            with pytest.raises(monpro.InputError):
                key.exchange(DhPublic(GROUP, value))
        assert int.from_bytes(key.exchange(DhPublic(GROUP, 4))) == 64
    for exponent in (0, p - 1, 2**5000):
        with pytest.raises(monpro.InputError):
            device.load_key(DhPrivate(GROUP, exponent))
