"""Encrypted PEM, PKCS #8 and PKCS #12."""

import hashlib
import hmac
import re

import pytest
from asn1crypto import parser, pkcs12

from monpro.errors import InputError
from monpro.keyfile import libcrypto
from monpro.keyfile.passphrase import PassphraseError
from monpro.keyfile.read import parse_key
from monpro.keyfile.write import private_pem
from tests import openssl
from tests.host.keyfile import asn1, ssh_keygen

PASSPHRASE = "correct hörse"
LEGACY = ("-provider", "default", "-provider", "legacy")
LOCK = ("-passout", f"pass:{PASSPHRASE}", *LEGACY)
KINDS = ["rsa-1024", "P-256", "B-233", "x25519", "ffdhe2048"]
SIGNING_KINDS = KINDS[:3]
OLD_SCHEMES = ["MD5-DES", "MD5-RC2-64", "SHA1-DES", "SHA1-RC2-64", "SHA1-3DES", "SHA1-2DES"]
OLD_SCHEMES += [f"SHA1-{cipher}-{bits}" for cipher in ("RC2", "RC4") for bits in (40, 128)]
LOCKS = {
    "aes-256": ("pkey", "-aes256"),
    "der": ("pkcs8", "-topk8", "-outform", "DER"),
    "scrypt": ("pkcs8", "-topk8", "-scrypt"),
    "traditional 3des": ("pkey", "-traditional", "-des3"),
    **{name: ("pkcs8", "-topk8", "-v2prf", f"hmacWith{name}") for name in ("MD5", "SHA1", "SHA384", "SHA512-224")},
    **{name: ("pkcs8", "-topk8", "-v1", f"PBE-{name}") for name in OLD_SCHEMES},
}


def assert_opens_only_with_passphrase(locked, key):
    assert parse_key(locked, PASSPHRASE) == parse_key(key)
    with pytest.raises(PassphraseError, match="wrong passphrase"):
        parse_key(locked, "guess")
    with pytest.raises(PassphraseError, match="needs a passphrase"):
        parse_key(locked)


def bundle(key, *options):
    return openssl.run("pkcs12", "-export", "-inkey", key, "-in", openssl.certificate(key), *options)


@pytest.mark.parametrize("lock", LOCKS)
def test_schemes(lock):
    for key in map(openssl.private_key, SIGNING_KINDS if "traditional" in lock else KINDS):
        assert_opens_only_with_passphrase(openssl.run(*LOCKS[lock], "-in", key, *LOCK), key)


@pytest.mark.parametrize(("command", "algorithm"), [("pkcs8 -topk8 -v2 ", "x25519"), ("pkey -traditional -", "B-233")])
def test_every_cipher_that_openssl_can_write_and_open_again(command, algorithm):
    listing = openssl.run("list", "-cipher-algorithms", *LEGACY).decode().partition("Provided:")[2]
    key, tried = openssl.private_key(algorithm), []
    for name in re.findall(r"^\W*(?:[\d.]+, )?([\w-]+)", listing, re.MULTILINE):
        if name == "DES3-WRAP":  # OpenSSL 3.0 crashes.
            continue
        try:
            locked = openssl.run(*f"{command}{name}".split(), "-in", key, *LOCK)
            opened = openssl.run("pkey", "-in", locked, "-passin", f"pass:{PASSPHRASE}", *LEGACY)
        except AssertionError:
            continue
        if opened == key and b"ENCRYPTED" in locked:
            tried.append(name)
            assert_opens_only_with_passphrase(locked, key)
    assert {"AES-128-OFB", "ARIA-256-CBC", "RC2-40"} <= set(tried)


def test_usual_ciphers_need_no_system_library(monkeypatch):
    monkeypatch.setattr(libcrypto, "_open", lambda: None)
    key = openssl.private_key("P-256")
    assert parse_key(bundle(key, "-keypbe", "PBE-SHA1-RC2-40", *LOCK), PASSPHRASE) == parse_key(key)
    with pytest.raises(InputError, match=r"\(ARIA-128-CBC\) is not supported"):
        parse_key(openssl.run("pkey", "-in", key, "-traditional", "-aria128", *LOCK), PASSPHRASE)


@pytest.mark.parametrize("strength", ["-pvk-strong", "-pvk-weak"])
def test_pvk(strength):
    key = openssl.private_key("rsa-1024")
    assert_opens_only_with_passphrase(openssl.run("rsa", "-in", key, "-outform", "PVK", strength, *LOCK), key)


@pytest.mark.parametrize("algorithm", SIGNING_KINDS)
@pytest.mark.parametrize(
    "options",
    [
        "",
        "-legacy",
        "-keypbe NONE",
        "-nomac",
        "-nomaciter -noiter",
        "-macalg md5 -keypbe aria-128-cbc",
        "-macalg sha3-256",
    ],
)
def test_pkcs12(algorithm, options):
    key = openssl.private_key(algorithm)
    assert_opens_only_with_passphrase(bundle(key, *options.split(), *LOCK), key)


@pytest.mark.parametrize("options", [[], ["-legacy"]], ids=str)
def test_pkcs12_without_a_passphrase_or_without_a_key(options):
    key = openssl.private_key("B-233")
    certificate = openssl.certificate(key)
    assert parse_key(bundle(key, "-passout", "pass:", *options)) == parse_key(key)
    keyless = openssl.run("pkcs12", "-export", "-nokeys", "-in", certificate, *options, *LOCK)
    assert_opens_only_with_passphrase(keyless, certificate)


def test_pkcs12_from_before_openssl_1_1():
    """It widened each byte of UTF-8, which today's does with this longer passphrase."""
    key = openssl.private_key("B-233")
    old = bundle(key, "-legacy", "-passout", f"pass:{PASSPHRASE.encode().decode('latin-1')}")
    assert b"PRIVATE" in openssl.run("pkcs12", "-legacy", "-in", old, "-nodes", "-passin", f"pass:{PASSPHRASE}")
    assert_opens_only_with_passphrase(old, key)


def content_info(kind, content):
    return asn1.sequence(asn1.oid(f"1.2.840.113549.1.7.{kind}"), asn1.tagged(0xA0, content))


def data(content):
    return content_info(1, asn1.tagged(4, content))


def key_bag(key):
    der = openssl.run("pkcs8", "-topk8", "-nocrypt", "-in", key, "-outform", "DER")
    return asn1.sequence(asn1.oid("1.2.840.113549.1.12.10.1.1"), asn1.tagged(0xA0, der))


def pbkdf2(*rest):
    parameters = asn1.sequence(asn1.tagged(4, b"saltsalt"), asn1.integer(3), *rest)
    return asn1.sequence(asn1.oid("1.2.840.113549.1.5.12"), parameters)


def test_pkcs12_in_ber_with_its_key_in_an_encrypted_part():
    key = openssl.private_key("B-233")
    secret = hashlib.pbkdf2_hmac("sha1", PASSPHRASE.encode(), b"saltsalt", 3, 16)
    ciphertext = openssl.run(
        "enc", "-aes-128-cbc", "-K", secret.hex(), "-iv", 32 * "0", stdin=asn1.sequence(key_bag(key))
    )
    cipher = asn1.sequence(asn1.oid("2.16.840.1.101.3.4.1.2"), asn1.tagged(4, bytes(16)))
    scheme = asn1.sequence(asn1.oid("1.2.840.113549.1.5.13"), asn1.sequence(pbkdf2(), cipher))
    pieces = b"\xa0\x80" + asn1.tagged(4, ciphertext[:50]) + asn1.tagged(4, ciphertext[50:]) + b"\0\0"
    part = content_info(
        6, asn1.sequence(asn1.integer(0), asn1.sequence(asn1.oid("1.2.840.113549.1.7.1"), scheme, pieces))
    )
    pfx = b"\x30\x80" + asn1.integer(3) + data(asn1.sequence(part)) + b"\0\0"
    assert key in openssl.run("pkcs12", "-in", pfx, "-nodes", "-nomacver", "-passin", f"pass:{PASSPHRASE}")
    assert_opens_only_with_passphrase(pfx, key)
    with pytest.raises(InputError, match="limit of 64 encrypted parts"):
        parse_key(asn1.sequence(asn1.integer(3), data(asn1.sequence(*65 * [part]))), PASSPHRASE)
    costly = asn1.replace(part, asn1.integer(3), asn1.integer(6_000_000))
    with pytest.raises(InputError, match="together over the limit"):
        parse_key(asn1.sequence(asn1.integer(3), data(asn1.sequence(costly, costly))), PASSPHRASE)


def test_pkcs12_with_the_mac_of_rfc_9579():
    key = openssl.private_key("P-256")
    content = asn1.sequence(data(asn1.sequence(key_bag(key))))
    mac = hmac.digest(hashlib.pbkdf2_hmac("sha256", PASSPHRASE.encode(), b"saltsalt", 3, 32), content, "sha512")
    sha256, sha512 = (asn1.sequence(asn1.oid(f"1.2.840.113549.2.{number}")) for number in (9, 11))
    scheme = asn1.sequence(asn1.oid("1.2.840.113549.1.5.14"), asn1.sequence(pbkdf2(asn1.integer(32), sha256), sha512))
    mac_data = asn1.sequence(asn1.sequence(scheme, asn1.tagged(4, mac)), asn1.tagged(4, b"unused"))
    assert_opens_only_with_passphrase(asn1.sequence(asn1.integer(3), data(content), mac_data), key)


def test_pkcs12_with_two_keys_is_refused():
    bags = asn1.sequence(*(key_bag(openssl.private_key(name)) for name in SIGNING_KINDS))
    with pytest.raises(InputError, match="several private keys"):
        parse_key(asn1.sequence(asn1.integer(3), data(asn1.sequence(data(bags)))))


@pytest.mark.parametrize(
    "passphrase",
    [b"cl\xe9 secr\xe8te", "🐎 horse".encode(), b"\xff\xfe\x80", bytes(range(33, 127)) * 30, b"cut\0short"],
    ids=["latin-1", "beyond 16 bits", "binary", "long", "with a NUL"],
)
def test_passphrase_file_as_openssl_reads_it(passphrase, tmp_path):
    (tmp_path / "passphrase").write_bytes(passphrase + b"\n")
    key, lock = openssl.private_key("B-233"), ("-passout", f"file:{tmp_path}/passphrase")
    files = [openssl.run(*LOCKS[name], "-in", key, *lock) for name in ("aes-256", "traditional 3des", "SHA1-3DES")]
    for locked in (*files, bundle(key, *lock), bundle(key, "-legacy", *lock)):
        assert (
            parse_key(locked, passphrase)
            == parse_key(locked, passphrase.decode(errors="surrogateescape"))
            == parse_key(key)
        )


def test_long_passphrase_on_openssls_command_line():
    passphrase, key = "".join(map(str, range(900))), openssl.private_key("P-256")
    lock = ("-passout", f"pass:{passphrase}")
    files = [openssl.run(*LOCKS[name], "-in", key, *lock) for name in ("aes-256", "traditional 3des", "der")]
    assert {parse_key(locked, passphrase) for locked in (*files, bundle(key, *lock))} == {parse_key(key)}


def flipped(data, position):
    return data[:position] + bytes([data[position] ^ 0x55]) + data[position + 1 :]


def test_damage_is_not_blamed_on_the_passphrase():
    key = openssl.private_key("P-256")
    der = openssl.run(*LOCKS["der"], "-in", key, *LOCK)
    ciphertext, start = asn1.tagged(4, der[-144:]), len(der) - 144
    iv = der[start - 3 - 18 : start - 3]
    pfx = bundle(key, *LOCK)
    mac = pkcs12.Pfx.load(pfx)["mac_data"]["mac"]["digest"].native
    for damaged in (
        flipped(der, start),
        flipped(der, start + 20),
        flipped(der, len(der) - 1),
        asn1.replace(der, ciphertext, asn1.tagged(4, der[-144:-1])),
        asn1.replace(der, ciphertext, asn1.tagged(4, der[-144:-16])),
        asn1.replace(der, iv, asn1.tagged(4, parser.parse(iv)[4][:8])),
        flipped(pfx, pfx.index(mac)),
        flipped(pfx, 300),
    ):
        with pytest.raises(InputError, match="damaged"):
            parse_key(damaged, PASSPHRASE)


def test_unsupported_content_is_not_blamed_on_the_passphrase():
    for locked in (
        openssl.run("pkey", "-aes128", "-in", openssl.private_key("ed448"), *LOCK),
        bundle(openssl.private_key("ed448"), *LOCK),
    ):
        with pytest.raises(InputError, match="Ed448 keys are not supported"):
            parse_key(locked, PASSPHRASE)


def test_wrong_passphrase_is_never_blamed_on_the_file():
    key = openssl.private_key("x25519")
    for cipher in ("aes-128-cbc", "aes-128-ofb"):
        locked = openssl.run("pkcs8", "-topk8", "-v2", cipher, "-iter", 1, "-in", key, *LOCK)
        for guess in range(600):
            with pytest.raises(PassphraseError):
                parse_key(locked, str(guess))


def test_written_scheme_is_encoded_as_openssl_encodes_it():
    """RFC 8018 gives the HMAC a NULL as its parameters, and a strict reader may insist on it."""
    key = openssl.private_key("x25519")
    ours = private_pem(parse_key(key), parse_key(openssl.public_key(key)), PASSPHRASE)
    theirs = openssl.run("pkcs8", "-topk8", "-v2", "aes256", "-iter", 600_000, "-in", key, *LOCK)

    def without_octets(pem):
        return asn1.rewrite(ssh_keygen.blob(pem), lambda value: b"" if value[0] == 4 else value)

    assert without_octets(ours) == without_octets(theirs)


@pytest.mark.parametrize("hash_name", ["sha1", "sha224", "sha512-256", "sha3-384", "ripemd160", "sm3", "blake2b512"])
def test_mac_is_checked_under_each_hash(hash_name):
    key = openssl.private_key("P-256")
    sound = bundle(key, "-macalg", hash_name, "-keypbe", "NONE", "-certpbe", "NONE", *LOCK)
    assert_opens_only_with_passphrase(sound, key)
