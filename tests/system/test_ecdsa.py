"""ECDSA on the whole SoC, against OpenSSL and published vectors."""

import hashlib
import itertools
import random

import pytest
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.asymmetric.utils import Prehashed, decode_dss_signature, encode_dss_signature

import monpro
from monpro.algorithms.ec import EcPrivate, EcPublic
from monpro.keyfile.names import HASHES
from monpro.keyfile.objects import curve_object
from monpro.keyfile.write import public_pem
from tests import openssl
from tests.system import curves, vectors
from tests.system.vectors import integers, quick_and_full, sample

MESSAGE = b"An open coprocessor for ordinary boards"
DIGEST = hashlib.sha1(MESSAGE).digest()  # Shorter than every order, so that it is used whole.
Z = int.from_bytes(DIGEST)
P256 = curves.BY_NAME["P-256"]


def library_signature(private_key, digest, hash):
    algorithm = Prehashed(getattr(hashes, hash.upper())())
    return private_key.sign(digest, ec.ECDSA(algorithm, deterministic_signing=True))


def is_valid(key, signature, digest=DIGEST, hash="sha1", raw=False):
    try:
        key.verify_digest(signature, digest, hash=hash, raw=raw)
    except monpro.InvalidSignature:
        return False
    return True


def assert_both_accept(device, public, r, s, digest=DIGEST):
    signature = encode_dss_signature(r, s)
    openssl.run("pkeyutl", "-verify", "-pubin", "-inkey", public_pem(public), "-sigfile", signature, stdin=digest)
    with device.load_key(public) as key:
        assert is_valid(key, signature, digest)


@curves.each()
def test_signatures_pass_both_ways_with_openssl(device, curve):
    pem = openssl.private_key(curve.name)
    with device.load_key(pem) as key:
        assert key.public_key() == openssl.public_key(pem)
        openssl.assert_verifies(pem, key.sign(MESSAGE), MESSAGE)
        key.verify(openssl.sign(pem, MESSAGE), MESSAGE)


@quick_and_full(1)
@curves.each(curves.NIST)
def test_rfc6979_examples(device, curve, count):
    pem, cases = vectors.rfc6979(curve.name)
    with device.load_key(pem) as key:
        for hash, message, signature in sample(cases, count, curve.name):
            assert key.sign(message, hash=hash) == signature, (hash, message)


@curves.few_quickly(curves.PRIME)
def test_every_hash_gives_the_deterministic_signature_of_openssl(device, curve):
    private_key = serialization.load_pem_private_key(openssl.private_key(curve.name), None)
    with device.load_key(private_key) as key:
        for hash in HASHES:
            expected = library_signature(private_key, hashlib.new(hash, MESSAGE).digest(), hash)
            assert key.sign(MESSAGE, hash=hash) == expected, hash


@curves.few_quickly(curves.PRIME)
def test_extreme_scalars_and_digests(device, curve):
    order = (curve.order << 512 >> curve.order.bit_length()).to_bytes(64)
    for scalar, digest in [(1, bytes(64)), (curve.order - 1, b"\xff" * 64), (2, order)]:
        private_key = ec.derive_private_key(scalar, curve_object(curve))
        with device.load_key(private_key) as key:
            signature = key.sign_digest(digest, hash="sha512")
            assert signature == library_signature(private_key, digest, "sha512"), scalar
            assert is_valid(key, signature, digest, "sha512"), scalar


@pytest.mark.parametrize("half", [0, 1], ids=["r", "s"])
def test_raw_signature_keeps_leading_zeros(device, half):
    private_key = ec.derive_private_key(2**200 + 1, ec.SECP256R1())
    for digest in (number.to_bytes(32) for number in itertools.count()):
        der = library_signature(private_key, digest, "sha256")
        if decode_dss_signature(der)[half] < 2**247:
            break
    with device.load_key(private_key) as key:
        raw = key.sign_digest(digest, raw=True)
        assert raw == b"".join(value.to_bytes(32) for value in decode_dss_signature(der))
        assert key.sign_digest(digest) == der
        assert is_valid(key, raw, digest, "sha256", raw=True)


@curves.few_quickly()
def test_verification_through_a_doubling_or_infinity(device, curve):
    n = curve.order
    nonce = random.Random(curve.name).randrange(1, n)
    r = curves.multiply(curve, nonce)[0] % n
    doubling = Z * pow(r, -1, n) % n  # With this key, u1 G = u2 Q.
    for scalar in (doubling, 1, n - 1):  # With the others, G + Q is a doubling or infinity.
        public = curves.public(curve, curves.multiply(curve, scalar))
        assert_both_accept(device, public, r, (Z + r * scalar) * pow(nonce, -1, n) % n)
    with device.load_key(curves.public(curve, curves.multiply(curve, -doubling))) as key:
        assert not is_valid(key, encode_dss_signature(r, nonce))


@curves.few_quickly(curves.PRIME)
def test_verification_where_x_is_above_the_order(device, curve):
    n, s = curve.order, 3
    for x in itertools.count(n + 1):
        if pow(x**3 + curve.a * x + curve.b, curve.modulus // 2, curve.modulus) == 1:
            break
    lifted = ec.EllipticCurvePublicKey.from_encoded_point(curve_object(curve), b"\2" + x.to_bytes(curve.field_bytes))
    total = curves.add(curve, curves.multiply(curve, s, (x, lifted.public_numbers().y)), curves.multiply(curve, -Z))
    public = curves.public(curve, curves.multiply(curve, pow(x, -1, n), total))
    assert_both_accept(device, public, x - n, s)
    with device.load_key(public) as key:
        assert not is_valid(key, encode_dss_signature(x, s))
        assert not is_valid(key, encode_dss_signature(x - n, s + n))


@curves.each()
def test_out_of_range_signature_is_invalid(device, curve):
    n = curve.order
    with device.load_key(curves.public(curve, (curve.x, curve.y))) as key:
        for value in (0, n, n + 1, 256**curve.order_bytes - 1, 256**curve.order_bytes + 1):
            assert not is_valid(key, encode_dss_signature(value, 1))
            assert not is_valid(key, encode_dss_signature(1, value))
        assert not is_valid(key, encode_dss_signature(0, 0), bytes(20))


def test_malformed_signature_is_invalid(device):
    pem = openssl.private_key("P-256")
    der = openssl.sign(pem, MESSAGE, "sha1")
    raw = b"".join(value.to_bytes(32) for value in decode_dss_signature(der))
    padded_r = bytes([0x30, der[1] + 1, 2, der[3] + 1, 0]) + der[4:]
    with device.load_key(openssl.public_key(pem)) as key:
        for signature in (b"", der + b"\0", der[:-1], b"\x30\x81" + der[1:], padded_r, raw, der * 100):
            assert not is_valid(key, signature)
        for signature in (b"", raw + b"\0", raw[:-1], b"\0" + raw[:32] + b"\0" + raw[32:], der, raw * 100):
            assert not is_valid(key, signature, raw=True)
        assert not is_valid(key, der, bytes(20))
        assert is_valid(key, der)
        assert is_valid(key, raw, raw=True)


@curves.each()
def test_out_of_range_scalar_is_refused(device, curve):
    for scalar in (0, curve.order, 256**curve.order_bytes - 1, 256**curve.order_bytes + 1):
        with pytest.raises(monpro.InputError):
            device.load_key(EcPrivate(curve, scalar))


def test_key_that_states_another_point_is_refused(device):
    with pytest.raises(monpro.InputError, match="do not agree"):
        device.load_key(EcPrivate(P256, 2, curves.public(P256, (P256.x, P256.y)).point))


def nist_cases(name, last, curve):
    records = vectors.nist(f"ECDSA/FIPS_186-3/{name}", last)
    return [record for record in records if record["section"].partition(",")[0] == curve.name]


def nist_outcome(device, curve, case):
    with device.load_key(curves.public(curve, integers(case, "Qx", "Qy"))) as key:
        hash = case["section"].partition(",")[2].replace("-", "").lower()
        digest = hashlib.new(hash, bytes.fromhex(case["Msg"])).digest()
        return "P" if is_valid(key, encode_dss_signature(*integers(case, "R", "S")), digest, hash) else "F"


@quick_and_full(1)
@curves.few_quickly(curves.NIST)
def test_nist_signature_verification(device, curve, count):
    for result in "PF":
        cases = [case for case in nist_cases("SigVer.rsp", "Result", curve) if case["Result"][0] == result]
        for case in sample(cases, count, curve.name):
            assert nist_outcome(device, curve, case) == result, case


@pytest.mark.full
@curves.each(curves.NIST)
def test_nist_generated_signatures_verify(device, curve):
    for case in sample(nist_cases("SigGen.txt", "S", curve), None):
        assert nist_outcome(device, curve, case) == "P", case


@quick_and_full(1)
def test_secp256k1_signatures_verify(device, count):
    for case in sample(vectors.nist("ECDSA/SECP256K1/SigGen.txt", "S"), count):
        assert nist_outcome(device, curves.BY_NAME["secp256k1"], case) == "P", case


@pytest.mark.full
@curves.each(curves.NIST)
def test_nist_key_pairs(device, curve):
    for case in sample(nist_cases("KeyPair.rsp", "Qy", curve), None):
        with device.load_key(EcPrivate(curve, int(case["d"], 16))) as key:
            assert key.public_numbers() == curves.public(curve, integers(case, "Qx", "Qy"))


@curves.each(curves.NIST)
def test_nist_public_key_validation(device, curve):
    for case in sample(nist_cases("PKV.rsp", "Result", curve), None):
        coordinates = integers(case, "Qx", "Qy")
        width = max(curve.field_bytes, *((value.bit_length() + 7) // 8 for value in coordinates))
        public = EcPublic(curve, b"\4" + b"".join(value.to_bytes(width) for value in coordinates))
        if case["Result"][0] == "P":
            device.load_key(public).close()
        else:
            with pytest.raises(monpro.InputError):
                device.load_key(public)
