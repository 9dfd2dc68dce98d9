"""RSA on the whole SoC, against OpenSSL and published vectors."""

import dataclasses
import functools
import hashlib
import itertools

import pytest
from cryptography.hazmat.primitives.asymmetric.rsa import rsa_recover_prime_factors

import monpro
from monpro.algorithms.rsa import RsaPublic
from monpro.keyfile.names import HASHES
from tests import openssl
from tests.system import rsa_keys, vectors
from tests.system.rsa_keys import from_primes, next_prime, oaep_block, prime
from tests.system.vectors import quick_and_full, sample

MESSAGE = b"An open coprocessor for ordinary boards"
SHA256_PREFIX = bytes.fromhex("3031300d060960864801650304020105000420")
full = functools.partial(pytest.param, marks=pytest.mark.full)


@pytest.fixture
def small():
    return from_primes(prime(512), prime(512, 1))


def pkcs1_block(message, size):
    return int.from_bytes(b"\0\1" + (b"\0" + SHA256_PREFIX + hashlib.sha256(message).digest()).rjust(size - 2, b"\xff"))


def check_every_operation(device, pem, hash="sha256"):
    with device.load_key(pem) as key, device.load_key(openssl.public_key(pem)) as public:
        signature = openssl.sign(pem, MESSAGE, hash)
        assert key.sign(MESSAGE, hash=hash) == signature
        public.verify(signature, MESSAGE, hash=hash)
        with pytest.raises(monpro.InvalidSignature):
            public.verify(signature, MESSAGE + b"!", hash=hash)
        openssl.assert_verifies(pem, key.sign(MESSAGE, hash=hash, pss=True), MESSAGE, hash, *openssl.pss())
        public.verify(openssl.sign(pem, MESSAGE, hash, *openssl.pss()), MESSAGE, hash=hash, pss=True)
        assert key.decrypt(openssl.oaep("encrypt", pem, b"secret", hash), hash=hash) == b"secret"
        assert openssl.oaep("decrypt", pem, public.encrypt(b"secret", hash=hash), hash) == b"secret"
        assert key.public_key() == openssl.public_key(pem)


@pytest.mark.parametrize("bits", [1024, 2048, *map(full, (1032, 1536, 2176, 2560, 3072, 3584, 4096))])
def test_every_operation_agrees_with_openssl(device, bits):
    check_every_operation(device, openssl.private_key(f"rsa-{bits}"))


def test_longest_key_pads_and_verifies(device):
    """test_speed.py has the private operations with long keys."""
    pem = openssl.private_key("rsa-4096")
    with device.load_key(openssl.public_key(pem)) as key:
        key.verify(openssl.sign(pem, MESSAGE, "sha512", *openssl.pss("max")), MESSAGE, hash="sha512", pss=True)
        assert openssl.oaep("decrypt", pem, key.encrypt(bytes(446))) == bytes(446)


@pytest.mark.parametrize("hash", [hash for hash in HASHES if hash != "sha256"])
def test_every_hash(device, hash):
    check_every_operation(device, openssl.private_key("rsa-1152"), hash)


SHAPES = {
    "p < q": lambda: from_primes(*sorted([prime(512), prime(512, 1)])),
    "p > q": lambda: from_primes(*sorted([prime(512), prime(512, 1)], reverse=True)),
    "p much longer": lambda: from_primes(prime(700), prime(340)),
    "q much longer": lambda: from_primes(prime(340), prime(700)),
    "e = 3": lambda: from_primes(prime(512, e=3), prime(512, 1, e=3), e=3),
    "e of 256 bits": lambda: from_primes(prime(512), prime(512, 1), e=prime(256)),
    "1025 bits": lambda: from_primes(prime(513), prime(512)),
    "2047 bits": lambda: from_primes(prime(1024), prime(1023)),
    "primes at both ends of their range": lambda: from_primes(next_prime(2**513 - 1, step=-2), next_prime(2**512)),
}
LONG_SHAPES = {
    "2049 bits": lambda: from_primes(prime(1025), prime(1024)),
    "2310 bits, side by side with tiles to spare": lambda: from_primes(prime(1150), prime(1160)),
    "3071 bits, side by side": lambda: from_primes(prime(1535), prime(1536)),
    "4095 bits": lambda: from_primes(prime(2047), prime(2048)),
    "4096 bits, unequal primes": lambda: from_primes(prime(1900), prime(2196)),
}


@pytest.mark.parametrize("shape", [*SHAPES, *map(full, LONG_SHAPES)])
def test_unusual_key(device, shape):
    pem = rsa_keys.pem((SHAPES | LONG_SHAPES)[shape]())
    with device.load_key(pem) as key:
        assert key.sign(MESSAGE) == openssl.sign(pem, MESSAGE)
        key.verify(openssl.sign(pem, MESSAGE, "sha256", *openssl.pss()), MESSAGE, pss=True)
        if "bits" in shape:  # PSS has one bit fewer than the modulus, which may or may not save a byte.
            openssl.assert_verifies(pem, key.sign(MESSAGE, pss=True), MESSAGE, "sha256", *openssl.pss())


def test_private_exponent_may_be_modulo_phi(device, small):
    numbers = dataclasses.replace(small, d=pow(small.e, -1, (small.p - 1) * (small.q - 1)))
    with device.load_key(numbers) as key:
        assert key.sign(MESSAGE) == openssl.sign(rsa_keys.pem(small), MESSAGE)


def test_signature_with_leading_zero_keeps_modulus_length(device, small):
    messages = (b"%d" % number for number in itertools.count())
    message = next(message for message in messages if pow(pkcs1_block(message, 128), small.d, small.n) < 256**127)
    with device.load_key(small) as key:
        signature = key.sign(message)
        assert signature == openssl.sign(rsa_keys.pem(small), message)
        assert signature[0] == 0
        key.verify(signature, message)
        with pytest.raises(monpro.InvalidSignature):
            key.verify(signature[1:], message)


def test_ciphertext_and_plaintext_with_leading_zeros(device, small):
    ciphertexts = (pow(oaep_block(b"\0\0\1", 128, seed), small.e, small.n) for seed in itertools.count())
    with device.load_key(small) as key:
        assert key.decrypt(next(value for value in ciphertexts if value < 256**127).to_bytes(128)) == b"\0\0\1"


@pytest.mark.parametrize("divisor", ["p", "q"])
def test_message_divisible_by_a_prime(device, divisor):
    """One prime is shorter than the digest, which can therefore make the padded block a multiple of it."""
    short, long = prime(250), prime(774)
    numbers = from_primes(*((short, long) if divisor == "p" else (long, short)))
    padding = pkcs1_block(b"", 128) >> 256 << 256
    digest = -padding % short
    with device.load_key(numbers) as key:
        assert key.sign_digest(digest.to_bytes(32)) == pow(padding + digest, numbers.d, numbers.n).to_bytes(128)


@pytest.mark.parametrize("salt_size", [0, 1, 33, "max"])
def test_pss_takes_any_salt_length(device, small, salt_size):
    with device.load_key(RsaPublic(small.n, small.e)) as key:
        signature = openssl.sign(rsa_keys.pem(small), MESSAGE, "sha256", *openssl.pss(salt_size))
        key.verify(signature, MESSAGE, pss=True)
        with pytest.raises(monpro.InvalidSignature):
            key.verify(signature, MESSAGE)


def test_salts_and_seeds_are_fresh(device, small):
    with device.load_key(small) as key:
        assert key.sign(MESSAGE, pss=True) != key.sign(MESSAGE, pss=True)
        assert key.encrypt(b"") != key.encrypt(b"")


def test_key_typed_as_pss_signs_with_pss(device):
    pem = openssl.private_key("rsa-pss-1024")
    with device.load_key(pem) as key:
        openssl.assert_verifies(pem, key.sign(MESSAGE), MESSAGE)
        key.verify(openssl.sign(pem, MESSAGE), MESSAGE)
        assert key.public_key() == openssl.public_key(pem)
        with pytest.raises(monpro.InputError):
            key.encrypt(b"secret")


def test_malformed_signature_is_invalid(device):
    numbers = SHAPES["1025 bits"]()
    good = openssl.sign(rsa_keys.pem(numbers), MESSAGE)
    values = [0, 1, numbers.n - 1, numbers.n, int.from_bytes(good) + numbers.n, 256**129 - 1]
    with device.load_key(RsaPublic(numbers.n, numbers.e)) as key:
        for signature in (b"", good[:-1], good + b"\0", b"\0" + good, good * 40, *(v.to_bytes(129) for v in values)):
            for pss in (False, True):
                with pytest.raises(monpro.InvalidSignature):
                    key.verify(signature, MESSAGE, pss=pss)
        key.verify(good, MESSAGE)


def test_oaep_takes_messages_up_to_its_limit(device, small):
    longest = bytes(range(128 - 2 * 32 - 2))
    with device.load_key(small) as key:
        for message in (b"", longest):
            assert openssl.oaep("decrypt", rsa_keys.pem(small), key.encrypt(message)) == message
            assert key.decrypt(openssl.oaep("encrypt", rsa_keys.pem(small), message)) == message
        for message in (longest + b"!", bytes(5000)):
            with pytest.raises(monpro.InputError, match="too long"):
                key.encrypt(message)


def test_key_too_small_for_its_hash_is_refused(device, small):
    with device.load_key(small) as key:
        with pytest.raises(monpro.InputError, match="too small"):
            key.sign(MESSAGE, hash="sha512", pss=True)
        with pytest.raises(monpro.InputError, match=r"too (small|long)"):
            key.encrypt(b"", hash="sha512")


def test_every_oaep_failure_looks_the_same(device, small):
    def encrypted(block):
        return pow(block, small.e, small.n).to_bytes(128)

    good = encrypted(oaep_block(b"secret", 128, 1))
    failures = [
        encrypted(oaep_block(b"secret", 128, 1, first=1)),
        encrypted(oaep_block(b"secret", 128, 1, label=b"other")),
        encrypted(oaep_block(b"secret", 128, 1, separator=b"\2")),
        encrypted(oaep_block(b"", 128, 1, separator=b"")),
        *(value.to_bytes(128) for value in (0, 1, small.p, 3 * small.q, small.n - 1, small.n, 256**128 - 1)),
        *(b"", good[1:], b"\0" + good, good * 40),
    ]
    messages = set()
    with device.load_key(small) as key:
        for ciphertext in failures:
            with pytest.raises(monpro.InvalidCiphertext) as caught:
                key.decrypt(ciphertext)
            messages.add(str(caught.value))
        assert key.decrypt(good) == b"secret"
    assert len(messages) == 1


@pytest.mark.parametrize("part", ["n", "e", "d", "p", "q", "dp", "dq", "qinv"])
def test_key_whose_parts_disagree_is_refused(device, small, part):
    with pytest.raises(monpro.InputError, match="do not agree"):
        device.load_key(dataclasses.replace(small, **{part: getattr(small, part) ^ 4}))
    assert device.modmul(3, 4, 5) == 2


@pytest.mark.parametrize("part", ["d", "p", "q", "dp", "qinv"])
def test_key_with_a_zero_or_huge_part_is_refused(device, small, part):
    for value in (0, 2**4096 - 1, 2**4100):
        with pytest.raises(monpro.InputError):
            device.load_key(dataclasses.replace(small, **{part: value}))


@pytest.mark.parametrize("bits", [512, 1023, 4097, 8192])
def test_unsupported_size_is_refused(device, bits):
    with pytest.raises(monpro.InputError, match=r"size|bits"):
        device.load_key(RsaPublic(2**bits - 1, 65537))


def test_key_with_a_tiny_prime_is_refused(device):
    with pytest.raises(monpro.InputError, match="size"):
        device.load_key(from_primes(prime(127), prime(897)))


def test_nonsensical_public_key_is_refused(device, small):
    for n, e in [(small.n + 1, 65537), (small.n, 0), (small.n, 1), (small.n, 65536), (small.n, 2**256 + 1), (0, 3)]:
        with pytest.raises(monpro.InputError):
            device.load_key(RsaPublic(n, e))


def test_public_key_does_no_private_work(device, small):
    with device.load_key(RsaPublic(small.n, small.e)) as key:
        for operation in (key.sign, key.decrypt):
            with pytest.raises(monpro.InputError, match="private"):
                operation(bytes(128))


def nist_signatures():
    return vectors.nist("RSA/FIPS_186-2/SigGen15_186-2.txt", "S")


@functools.cache
def nist_private_key(n, e, d):
    return from_primes(*rsa_recover_prime_factors(n, e, d), e)


def laboratories_key(case):
    return from_primes(*(int.from_bytes(case[name]) for name in ("Prime 1", "Prime 2", "Public exponent")))


def by_key(device, cases, key_of):
    """Gives each case with its key, which is loaded once for a run of cases."""
    for numbers, run in itertools.groupby(cases, key_of):
        with device.load_key(numbers) as key:
            yield from ((key, case) for case in run)


@quick_and_full(2)
def test_nist_signature_generation(device, count):
    cases = [case for case in nist_signatures() if count is None or len(case["n"]) <= 2048 // 4]
    for key, case in by_key(device, sample(cases, count), lambda c: nist_private_key(*vectors.integers(c, *"ned"))):
        assert key.sign(bytes.fromhex(case["Msg"]), hash=case["SHAAlg"]).hex() == case["S"]


@quick_and_full(8)
@pytest.mark.parametrize(
    "name", ["FIPS_186-2/SigVer15_186-3.rsp", "FIPS_186-2/SigVerPSS_186-3.rsp", "SigVer15EMTest.txt"]
)
def test_nist_signature_verification(device, name, count):
    cases = sample(vectors.nist(f"RSA/{name}", "Result"), count)
    for key, case in by_key(device, cases, lambda case: RsaPublic(*vectors.integers(case, "n", "e"))):
        try:
            key.verify(bytes.fromhex(case["S"]), bytes.fromhex(case["Msg"]), hash=case["SHAAlg"], pss="PSS" in name)
            outcome = "P"
        except monpro.InvalidSignature:
            outcome = "F"
        assert outcome == case["Result"][0], case


@quick_and_full(2)
def test_pkcs1_signature_examples(device, count):
    cases = sample(vectors.pkcs1("RSA/pkcs1v15sign-vectors.txt", "Signature"), count)
    for key, case in by_key(device, cases, laboratories_key):
        assert key.sign(case["Message to be signed"], hash="sha1") == case["Signature"]


@quick_and_full(2)
def test_pkcs1_pss_examples(device, count):
    cases = sample(vectors.pkcs1("RSA/pkcs-1v2-1d2-vec/pss-vect.txt", "Signature"), count)
    for key, case in by_key(device, cases, laboratories_key):
        key.verify(case["Signature"], case["Message to be signed"], hash="sha1", pss=True)


@quick_and_full(2)
def test_pkcs1_oaep_examples(device, count):
    cases = sample(vectors.pkcs1("RSA/pkcs-1v2-1d2-vec/oaep-vect.txt", "Encryption"), count)
    for key, case in by_key(device, cases, laboratories_key):
        assert key.decrypt(case["Encryption"], hash="sha1") == case["Message"]


@pytest.mark.full
@pytest.mark.parametrize("hash", ["sha224", "sha256", "sha384", "sha512"])
def test_oaep_examples_with_sha2(device, hash):
    cases = sample(vectors.pkcs1(f"RSA/oaep-custom/oaep-{hash}-{hash}.txt", "Encryption"), None)
    for key, case in by_key(device, cases, laboratories_key):
        assert key.decrypt(case["Encryption"], hash=hash) == case["Message"]
