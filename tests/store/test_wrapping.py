"""Keys go out and come in under other keys, in the forms that OpenSSL has, and only as their policies allow."""

import hashlib
import math
import os
import random
from dataclasses import replace

import pytest
from cryptography.hazmat.primitives import keywrap
from cryptography.hazmat.primitives.asymmetric.padding import MGF1, OAEP
from cryptography.hazmat.primitives.hashes import SHA1, SHA256
from cryptography.hazmat.primitives.serialization import load_pem_private_key

import monpro
from monpro.algorithms.rsa import RsaPrivate
from monpro.keyfile.read import parse_key
from monpro.spec import wire
from monpro.spec.domains import CURVES
from tests import openssl
from tests.secret_vectors import mac, rows
from tests.store.people import as_user
from tests.system import rsa_keys

KEK, SECRET = bytes(range(32)), bytes(range(100, 132))


def pkcs8(pem):
    return openssl.run("pkcs8", "-topk8", "-nocrypt", "-outform", "DER", stdin=pem)


def numbers_of(der):
    """With the least d, which is the one that the device gives."""
    key = parse_key(der)
    return replace(key, d=key.d % math.lcm(key.p - 1, key.q - 1)) if isinstance(key, RsaPrivate) else key


def check_round_trip(kek, pem, algorithm):
    der = pkcs8(pem)
    with kek.unwrap(keywrap.aes_key_wrap_with_padding(KEK, der), algorithm, exportable=True) as key:
        assert parse_key(key.public_key()) == parse_key(openssl.public_key(pem))
        again = keywrap.aes_key_unwrap_with_padding(KEK, kek.wrap(key))
    if parse_key(der) == numbers_of(der):
        assert again == der
    assert parse_key(again) == numbers_of(der)


def check_nist(device, method, bits, stride):
    """The plaintexts are HMAC keys, as far as they have such a size."""
    path, checked = f"keywrap/kwtestvectors/{method.upper()}_A{{}}_{bits}.txt", 0
    for row in [*rows(path.format("E")), *rows(path.format("D"))][::stride]:
        with device.load_key(row["k"], algorithm="aes") as kek:
            if row["fail"]:
                with pytest.raises(monpro.InvalidCiphertext):
                    kek.unwrap(row["c"], "hmac-sha256", method=method)
            elif 16 <= len(row["p"]) <= 128:
                with kek.unwrap(row["c"], "hmac-sha256", method=method, exportable=True) as key:
                    assert key.sign(b"") == mac("hmac-sha256", row["p"], b"")
                    assert (key.size, kek.wrap(key, method=method)) == (len(row["p"]), row["c"])
                checked += 1
            else:
                with pytest.raises(monpro.InputError, match="not of the algorithm"):
                    kek.unwrap(row["c"], "hmac-sha256", method=method)
    assert checked


@pytest.fixture
def alice(staffed):
    return as_user(staffed, "alice")


@pytest.fixture
def kek(alice):
    return alice.load_key(KEK, algorithm="aes-256", name="kek")


def entry(device, name):
    return next(each for each in device.store.entries() if each.name == name)


def refusal(call, *arguments, **options):
    with pytest.raises(monpro.Error) as caught:
        call(*arguments, **options)
    return caught.value.status


@pytest.mark.parametrize("stride", [23, pytest.param(1, marks=pytest.mark.full)])
@pytest.mark.parametrize("method", ["kw", "kwp"])
def test_nists_vectors(blank, method, stride):
    for bits in (128, 192, 256):
        check_nist(blank, method, bits, stride)


def test_every_kind_of_private_key_keeps_its_pkcs8(kek):
    for algorithm in ("rsa-1024", "rsa-2048", "x25519", "ffdhe2048", *(curve.name for curve in CURVES[::3])):
        check_round_trip(kek, openssl.private_key(algorithm), algorithm)
    check_round_trip(kek, openssl.run("genpkey", "-algorithm", "DHX", "-pkeyopt", "group:ffdhe2048"), "dh")


@pytest.mark.parametrize("limits", ["", "md:sha1", "md:sha256 mgf1_md:sha512 saltlen:0", "md:sha384 saltlen:48"])
def test_pss_key_keeps_its_limits(kek, limits):
    options = [word for limit in limits.split() for word in ("-pkeyopt", f"rsa_pss_keygen_{limit}")]
    pem = openssl.run("genpkey", "-algorithm", "RSA-PSS", "-pkeyopt", "rsa_keygen_bits:1024", *options)
    check_round_trip(kek, pem, "rsa")


@pytest.mark.parametrize("twos", [(1, 1), (1, 70), (300, 33), (64, 64)])
def test_rsas_least_d_is_found_whatever_the_primes_share(alice, kek, twos):
    p, q = (
        rsa_keys.next_prime((start >> n | 1) * 3 << n | 1, step=6 << n)
        for start, n in zip((5**223, 7**184), twos, strict=True)
    )
    private = rsa_keys.from_primes(p, q)
    alice.load_key(private, name="rsa", exportable=True).sign(b"it is in shares now")
    given = parse_key(keywrap.aes_key_unwrap_with_padding(KEK, kek.wrap(alice.key("rsa"))))
    assert given == replace(private, d=pow(65537, -1, math.lcm(p - 1, q - 1)))
    alice.key("rsa").verify(alice.key("rsa").sign(b"and still signs"), b"and still signs")


def test_rfc_3394_fills_pkcs8_with_zeros_and_no_secret(alice, kek):
    der = pkcs8(openssl.private_key("P-256"))
    wrapped = keywrap.aes_key_wrap(KEK, der + bytes(-len(der) % 8))
    assert kek.wrap(kek.unwrap(wrapped, "ec", method="kw", exportable=True), method="kw") == wrapped
    odd = alice.load_key(bytes(17), algorithm="hmac-sha256", exportable=True)
    assert refusal(kek.wrap, odd, method="kw") == "unsupported_size"


@pytest.mark.parametrize(("name", "hash", "label", "bits"), [(None, SHA256(), b"", 256), ("sha1", SHA1(), b"a", 128)])
def test_rsa_aes_has_pkcs11s_layout(alice, name, hash, label, bits):
    pem, der = openssl.private_key("rsa-1024"), pkcs8(openssl.private_key("P-256"))
    private, padding, fresh = load_pem_private_key(pem, None), OAEP(MGF1(hash), hash, label), os.urandom(bits // 8)
    wrapped = private.public_key().encrypt(fresh, padding) + keywrap.aes_key_wrap_with_padding(fresh, der)
    transport, options = alice.load_key(pem, name="transport"), {"hash": name, "label": label}
    key = transport.unwrap(wrapped, "P-256", name="moved", exportable=True, **options)
    seen = set()
    for under in (transport, alice.load_key(openssl.public_key(pem))):
        wrapped = under.wrap(key, aes_bits=bits, **options)
        seen.add(fresh := private.decrypt(wrapped[:128], padding))
        assert (len(fresh), keywrap.aes_key_unwrap_with_padding(fresh, wrapped[128:])) == (bits // 8, der)
    assert len(seen) == 2
    assert not any(secret in alice.line.recording for secret in (der[36:68], *seen))

    secret = transport.unwrap(
        private.public_key().encrypt(SECRET, padding), "aes", method="oaep", exportable=True, **options
    )
    assert private.decrypt(transport.wrap(secret, method="oaep", **options), padding) == SECRET


def test_cut_altered_or_misnamed_key_leaves_nothing(alice, kek):
    transport = alice.load_key(openssl.private_key("rsa-1024"), name="transport")
    sources = {
        "aes-256": alice.generate_key("aes-256", exportable=True),
        "x25519": alice.generate_key("x25519", exportable=True),
        "P-256": alice.generate_key("P-256", exportable=True),
    }
    others = {
        "aes-256": ("aes-128", "3des", "P-256", "rsa"),
        "x25519": ("hmac-sha256", "ec", "dh"),
        "P-256": ("P-384", "aes"),
    }
    before = alice.store.entries(), alice.info()["free_key_slots"]
    for under in (kek, transport):
        for algorithm, source in sources.items():
            good = under.wrap(source)
            flipped = [good[:at] + bytes([good[at] ^ 1]) + good[at + 1 :] for at in (1, len(good) // 2, len(good) - 1)]
            for bad in (*flipped, b"", good[:8], good[:-1], good[:-8], good + bytes(8), bytes(4096), bytes(5000)):
                assert refusal(under.unwrap, bad, algorithm, name="new") == "invalid_ciphertext"
            for other in others[algorithm]:
                assert refusal(under.unwrap, good, other, name="new") == "other_algorithm"
    assert (alice.store.entries(), alice.info()["free_key_slots"]) == before


@pytest.mark.parametrize("algorithm", ["rsa-1024", "P-192", "x25519"])
def test_damaged_pkcs8_inside_a_sound_wrapping_is_refused_or_is_the_key(kek, algorithm):
    """The native device has sanitizers."""
    der, chance = pkcs8(openssl.private_key(algorithm)), random.Random(1)
    variants = [der[:size] for size in range(1, len(der), 1 + len(der) // 30)]
    variants += [der[:at] + bytes([value]) + der[at + 1 :] for at in range(16) for value in (0, 0x80, 0x82, 0xFF)]
    variants += [
        der[:at] + chance.randbytes(1) + der[at + 1 :] for at in chance.sample(range(16, min(len(der), 60)), 20)
    ]
    for variant in variants:
        try:
            key = kek.unwrap(keywrap.aes_key_wrap_with_padding(KEK, variant), algorithm)
        except monpro.InputError:
            continue
        with key:
            assert algorithm == "x25519" or key.public_key() == openssl.public_key(openssl.private_key(algorithm))


def test_wrapping_works_between_the_pieces_of_all_open_operations(alice, kek):
    data = alice.load_key(SECRET, algorithm="aes-256", exportable=True)
    macs = [data.mac() for _ in range(wire.CIPHER_CONTEXTS)]
    assert kek.wrap(data) == keywrap.aes_key_wrap_with_padding(KEK, SECRET)
    assert {each.finish() for each in macs} == {mac("aes-256", SECRET, b"")}


def test_only_a_key_that_was_made_exportable_leaves(alice, kek):
    unnamed = alice.generate_key("aes-128")
    alice.store.add("copy", unnamed)
    for key in (kek, unnamed, alice.key("copy"), alice.generate_key("P-256", name="volatile", volatile=True)):
        assert refusal(kek.wrap, key) == "not_exportable"
    alice.store.add("open", alice.generate_key("aes-128", exportable=True))
    assert (entry(alice, "open").exportable, entry(alice, "open").generated) == (True, False)
    assert (entry(alice, "copy").exportable, entry(alice, "copy").generated) == (False, True)


def test_both_keys_must_be_the_users_own_but_for_a_public_half(alice, kek):
    data = alice.generate_key("aes-128", name="data", exportable=True)
    transport = alice.load_key(openssl.private_key("rsa-1024"), name="transport")
    wrapped, for_alice = kek.wrap(data), transport.wrap(data)
    for user in ("bob", "admin"):
        own = as_user(alice, user).generate_key("aes-128", name=user, exportable=True)
        assert refusal(own.wrap, data) == refusal(kek.wrap, own) == "not_owner"
        assert refusal(kek.unwrap, wrapped, "aes") == refusal(transport.unwrap, for_alice, "aes") == "not_owner"
        gift = transport.wrap(own)
    assert as_user(alice, "alice").key("transport").unwrap(gift, "aes-128").identity() != own.identity()
    alice.logout()
    unnamed = alice.generate_key("aes-128", exportable=True)
    assert (
        refusal(unnamed.wrap, data)
        == refusal(kek.wrap, unnamed)
        == refusal(kek.unwrap, wrapped, "aes")
        == "login_needed"
    )


@pytest.mark.parametrize("algorithm", ["aes-256", "rsa-1024"])
def test_wrapping_keys_do_only_what_they_allow(alice, algorithm):
    source = (
        {"source": KEK, "algorithm": algorithm} if "aes" in algorithm else {"source": openssl.private_key(algorithm)}
    )
    wraps, unwraps, others = (
        alice.load_key(**source, name=allow[:4], allow=allow) for allow in ("wrap", "unwrap", "sign,encrypt,decrypt")
    )
    data = alice.load_key(SECRET, algorithm="aes-256", name="data", exportable=True)
    wrapped = wraps.wrap(data)
    assert refusal(unwraps.wrap, data) == refusal(others.wrap, data) == "forbidden"
    assert refusal(wraps.unwrap, wrapped, "aes") == refusal(others.unwrap, wrapped, "aes") == "forbidden"
    for key in (wraps, unwraps):
        assert refusal(key.decrypt, wrapped[:128]) == "forbidden"
        assert not key.is_secret or refusal(key.cipher, "ecb", only="decrypt") == "forbidden"
    assert refusal(unwraps.unwrap, wrapped, "aes", exportable=True) == "forbidden"
    assert unwraps.unwrap(wrapped, "aes").check_value() == data.check_value()


@pytest.mark.parametrize("volatile", [False, True])
def test_entry_and_log_tell_that_a_key_has_moved(alice, kek, volatile):
    data = alice.generate_key("3des", name="data", exportable=True, volatile=volatile)
    assert refusal(alice.generate_key("aes-128", name="other", allow="sign").wrap, data) == "forbidden"
    assert (entry(alice, "data").generated, entry(alice, "data").ever_wrapped) == (True, False)
    wrapped = kek.wrap(data)
    assert all(byte.bit_count() % 2 for byte in keywrap.aes_key_unwrap_with_padding(KEK, wrapped))
    assert kek.unwrap(wrapped, "3des", name="back").check_value() == data.check_value()
    assert entry(alice, "data").ever_wrapped
    assert (entry(alice, "back").generated, entry(alice, "back").exportable, entry(alice, "back").size) == (
        False,
        False,
        24,
    )
    log = [(it.action, it.key, it.result) for it in as_user(alice, "admin").store.audit() if "wrap" in it.action]
    assert log == [
        ("wrap", "data", "failed"),
        ("wrap_with", "other", "denied"),
        ("wrap", "data", "ok"),
        ("wrap_with", "kek", "ok"),
        ("unwrap", "back", "ok"),
        ("unwrap_with", "kek", "ok"),
    ]


def test_log_tells_where_a_key_went(alice, kek):
    data = alice.generate_key("aes-128", name="data", exportable=True)
    public = openssl.public_key(openssl.private_key("rsa-1024"))
    for under in (kek, alice.load_key(public)):
        under.wrap(data)
    digests = [hashlib.sha256(part).hexdigest() for part in (kek.identity(), parse_key(public).n.to_bytes(128))]
    assert [it.detail for it in as_user(alice, "admin").store.audit() if it.action == "wrap"] == [
        f"with kek, fingerprint {digests[0]}",
        f"with a key without a name, fingerprint {digests[1]}",
    ]
