"""Each command's main job, against OpenSSL."""

import base64
import hashlib
import json
import re
import shlex
import stat

import jwt
import pytest
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import padding

from monpro.keyfile.read import parse_key
from tests import openssl
from tests.host.keyfile import ssh_keygen
from tests.system import implicit_rejection

DATA = bytes(range(256)) * 5000


@pytest.fixture(autouse=True)
def files(shell):
    shell["rsa.pem"], shell["ec.pem"] = openssl.private_key("rsa-1024"), openssl.private_key("P-256")
    shell["data"] = DATA


def test_rsa_signature_is_openssls(shell):
    shell.run("sign --key rsa.pem --in data --out sig --hash SHA-384")
    assert shell["sig"] == openssl.sign(shell["rsa.pem"], DATA, "sha384")
    shell["signer.crt"] = openssl.certificate(shell["rsa.pem"])
    assert shell.run("verify --key signer.crt --sig sig --hash sha384", DATA) == b"Verified OK\n"
    assert shell.fail(1, "verify --key signer.crt --sig sig", DATA) == "sig: the signature is not valid"


def test_pss_and_a_signature_in_base64(shell):
    signature = shell.run("sign --key rsa.pem --pss", DATA)
    openssl.assert_verifies(shell["rsa.pem"], signature, DATA, "sha256", *openssl.pss())
    shell.run("verify --key rsa.pem --in data --sig - --pss", base64.encodebytes(signature))


def test_raw_ecdsa_and_a_digest_from_elsewhere(shell):
    digest = hashlib.sha256(DATA)
    shell["sig"] = shell.run("sign --key ec.pem --raw --digest", f"{digest.hexdigest()}  data\n".encode())
    assert len(shell["sig"]) == 64
    shell.run("verify --key ec.pem --sig sig --raw --in data")
    shell.run("verify --key ec.pem --sig sig --raw --digest", digest.digest())
    assert "64 bytes, not 32" in shell.fail(2, "sign --key ec.pem --digest --hash sha512", digest.hexdigest().encode())
    assert shell.fail(2, "sign --key ec.pem --digest", b"prose").startswith("standard input: is not one")


def test_empty_and_endless_signatures_are_invalid(shell):
    assert shell.fail(1, "verify --key ec.pem --in data --sig -") == "standard input: is empty"
    shell.fail(1, "verify --key ec.pem --in data --sig /dev/zero")


def test_oaep(shell):
    ciphertext = shell.run("encrypt --key rsa.pem --hash sha1", b"secret")
    assert openssl.oaep("decrypt", shell["rsa.pem"], ciphertext, "sha1") == b"secret"
    shell["file"] = openssl.oaep("encrypt", shell["rsa.pem"], b"secret")
    shell.run("decrypt --key rsa.pem --in file --out file")
    assert shell["file"] == b"secret"
    assert shell.fail(1, "decrypt --key rsa.pem --in data --out file") == "data: the ciphertext is not valid"
    assert shell["file"] == b"secret"
    assert shell.fail(2, "encrypt --key rsa.pem --in data").startswith("data: is too large")


def test_pkcs1_decryption(shell):
    shell["file"] = ciphertext = openssl.run("pkeyutl", "-encrypt", "-inkey", shell["rsa.pem"], stdin=b"secret")
    assert shell.run("decrypt --pkcs1 --key rsa.pem --in file") == b"secret"
    wrong = bytes(4) + ciphertext[4:]
    substitute = implicit_rejection.decrypt(parse_key(shell["rsa.pem"]), wrong)
    assert shell.run("decrypt --pkcs1 --key rsa.pem", wrong) == substitute
    assert shell.run("decrypt --pkcs1 --key rsa.pem", wrong[4:]) == substitute
    for cut in (b"", ciphertext[:100]):
        assert shell.fail(1, "decrypt --pkcs1 --key rsa.pem", cut).endswith("the ciphertext is not valid")
    assert "--hash" in shell.fail(2, "decrypt --pkcs1 --hash sha1 --key rsa.pem --in file")
    assert "must not be the input" in shell.fail(2, "decrypt --pkcs1 --key rsa.pem --in file --out ./file")
    assert shell["file"] == ciphertext


def test_oaep_with_mgf1_over_another_hash(shell):
    options = ["rsa_padding_mode:oaep", "rsa_oaep_md:sha256", "rsa_mgf1_md:sha1"]
    pkeyutl = ["pkeyutl", "-inkey", shell["rsa.pem"], *(word for text in options for word in ("-pkeyopt", text))]
    ciphertext = shell.run("encrypt --key rsa.pem --mgf1-hash SHA-1", b"secret")
    assert openssl.run(*pkeyutl, "-decrypt", stdin=ciphertext) == b"secret"
    ciphertext = openssl.run(*pkeyutl, "-encrypt", stdin=b"secret")
    assert shell.run("decrypt --key rsa.pem --mgf1-hash sha1", ciphertext) == b"secret"
    shell.fail(1, "decrypt --key rsa.pem", ciphertext)


def test_ciphertext_as_text_or_without_its_leading_zero(shell):
    public = serialization.load_pem_public_key(openssl.public_key(shell["rsa.pem"]))
    oaep = padding.OAEP(padding.MGF1(hashes.SHA256()), hashes.SHA256(), None)
    ciphertext = next(filter(lambda made: made[0] == 0, iter(lambda: public.encrypt(b"secret", oaep), None)))
    for form in (base64.encodebytes(ciphertext), ciphertext.hex(":").encode("utf-16"), ciphertext[1:]):
        assert shell.run("decrypt --key rsa.pem", form) == b"secret"


def test_signature_in_the_other_form_names_the_option(shell):
    shell["der"], shell["raw"] = shell.run("sign --key ec.pem"), shell.run("sign --key ec.pem --raw")
    assert shell.fail(1, "verify --key ec.pem --sig raw").endswith("need --raw")
    assert shell.fail(1, "verify --key ec.pem --sig der --raw").endswith("leave out --raw")


def test_several_signatures_are_not_read_as_the_last(shell):
    line = f"EC-SHA2-256(data)= {shell.run('sign --key ec.pem').hex()}\n".encode()
    shell["one"], shell["two"] = line, 2 * line
    assert shell.run("verify --key ec.pem --sig one") == b"Verified OK\n"
    assert shell.fail(1, "verify --key ec.pem --sig two").endswith("not one value in hex or base64")


def test_public_key_in_each_format(shell):
    key = shell["ec.pem"]
    assert shell.run("pubkey --key ec.pem --format der") == openssl.run(
        "pkey", "-in", key, "-pubout", "-outform", "DER"
    )
    assert shell.run("pubkey --key ec.pem --format ssh") == ssh_keygen.public_line(key)
    from_jwk = jwt.PyJWK.from_json(shell.run("pubkey --key ec.pem --format JWK")).key
    assert from_jwk == serialization.load_pem_public_key(openssl.public_key(key))


def test_bare_point_wherever_a_public_key_is_read(shell):
    peer = openssl.private_key("P-256", 1)
    shell["point"] = openssl.run("pkey", "-in", peer, "-pubout", "-outform", "DER")[-65:]
    shell["sig"] = openssl.sign(peer, b"")
    assert re.match("point: .*--curve", shell.fail(2, "pubkey --key point"))
    shell.run("verify --key point --curve P-256 --sig sig")
    assert shell.run("derive --key ec.pem --peer point --curve P-256") == openssl.derive(shell["ec.pem"], peer)
    shell.run("import --key point --curve P-256 --name point --volatile")
    assert shell.run("pubkey --key device:point") == openssl.public_key(peer)
    shell.run("delete point")
    assert "not on the curve" in shell.fail(2, "pubkey --key point --curve secp256k1")


def test_derive(shell):
    peer = openssl.private_key("P-256", 1)
    shell["peer.pem"] = openssl.public_key(peer)
    shell.run("derive --key ec.pem --peer peer.pem --out secret")
    assert shell["secret"] == openssl.derive(shell["ec.pem"], peer)
    assert stat.S_IMODE((shell.folder / "secret").stat().st_mode) == 0o600
    der = openssl.run("pkey", "-in", peer, "-pubout", "-outform", "DER")
    shell["bad.der"] = der[:-1] + bytes([der[-1] ^ 1])
    assert re.search("bad.der: .*not on the curve", shell.fail(2, "derive --key ec.pem --peer bad.der"))


def test_unsuitable_key_is_named(shell):
    shell["public.pem"] = openssl.public_key(shell["rsa.pem"])
    shell["x25519.pem"] = openssl.private_key("x25519")
    shell["small.pem"] = openssl.private_key("rsa-512")
    shell["cut.pem"] = shell["rsa.pem"][:200]
    causes = {"public.pem": "public key", "x25519.pem": "cannot sign", "small.pem": "512", "cut.pem": "cut short"}
    for name, cause in (causes | {"absent.pem": "No such file", "/dev/zero": "1 MiB", ".": "directory"}).items():
        assert re.fullmatch(f"{name}: .*{cause}.*", shell.fail(2, f"sign --key {name} --out sig"))


def test_output_never_replaces_the_key(shell):
    assert "is the key file" in shell.fail(2, "pubkey --key ec.pem --out ./ec.pem")
    assert shell["ec.pem"] == openssl.private_key("P-256")


def test_passphrase_file(shell):
    shell["locked.pem"] = openssl.run("pkey", "-in", shell["ec.pem"], "-aes256", "-passout", "pass:open sesame")
    shell["right"], shell["wrong"] = "open sesame\r\n".encode("utf-8-sig"), b"open barley\n"
    assert shell.run("pubkey --key locked.pem --passphrase-file right") == openssl.public_key(shell["ec.pem"])
    assert shell.fail(2, "pubkey --key locked.pem --passphrase-file wrong") == "locked.pem: wrong passphrase"
    shell["empty"] = b"\nopen sesame\n"
    assert shell.fail(2, "pubkey --key locked.pem --passphrase-file empty").startswith("empty: its first line is empty")
    assert shell.fail(2, "pubkey --key locked.pem --passphrase-file absent").startswith("absent: No such file")
    assert re.match("locked.pem: .*--passphrase-file", shell.fail(2, "pubkey --key locked.pem"))


def test_passphrase_file_that_is_long_and_not_text(shell):
    shell["passphrase"] = bytes(range(128, 256)) * 100
    lock = ("-passout", f"file:{shell.folder}/passphrase")
    shell["locked.pem"] = openssl.run("pkey", "-in", shell["ec.pem"], "-aes256", *lock)
    assert shell.run("pubkey --key locked.pem --passphrase-file passphrase") == openssl.public_key(shell["ec.pem"])
    status, _, errors = shell.attempt("keygen --alg P-256 --passphrase-file passphrase --out new.pem")
    assert (status, "1023 bytes" in errors) == (0, True)
    shell.run("pubkey --key new.pem --passphrase-file passphrase")


def test_verbose_shows_requests_but_no_secret(shell):
    _, _, log = shell.attempt("pubkey --key ec.pem --verbose")
    assert "public_key" in log
    assert not re.search(r"[0-9a-f]{16}|\\x", log)


def test_info(shell):
    facts = json.loads(shell.run("info --json"))
    assert re.search(rf"^clock +{facts['clock_hz'] // 10**6} MHz$", shell.run("info").decode(), re.MULTILINE)


@pytest.mark.parametrize("algorithm", ["rsa-1024", "ed25519"])
def test_each_file_gets_the_signature_that_it_gets_alone(shell, algorithm):
    shell["key.pem"] = openssl.run("genpkey", "-algorithm", "ed25519") if algorithm == "ed25519" else shell["rsa.pem"]
    names = [f"file {number}" for number in range(10)]
    for name in names:
        shell[name] = name.encode()
    shell.run("sign --key - " + shlex.join(names), shell["key.pem"])
    for name in names:
        digest = [] if algorithm == "ed25519" else ["-digest", "sha256"]
        expected = openssl.run("pkeyutl", "-sign", "-rawin", *digest, "-inkey", shell["key.pem"], "-in", shell[name])
        assert shell[f"{name}.sig"] == expected


def test_bad_file_is_named_and_the_others_are_signed(shell):
    shell["key.sig"], shell["key"], shell["data.sig"], shell["stuck"] = shell["ec.pem"], b"", b"old", b""
    (shell.folder / "stuck.sig").mkdir()
    status, _, errors = shell.attempt("sign --key key.sig missing . - key data.sig stuck data data")
    assert status == 2
    assert errors.replace("monpro: ", "").splitlines() == [
        "missing: No such file or directory",
        ".: Is a directory",
        "-: has no name for its signature: use --in and --out",
        "key.sig: is the key file, which the output would replace",
        "data.sig: is where the signature of data goes",
        "stuck.sig: Is a directory",
        "6 of 7 files were not signed",
    ]
    assert shell["key.sig"] == shell["ec.pem"]
    openssl.assert_verifies(shell["ec.pem"], shell["data.sig"], DATA)


def test_wrong_options_for_many_files_are_told_once(shell):
    assert shell.fail(2, "sign --key ec.pem --out sig data") == "give either FILE... or --in and --out"
    assert "PSS is for RSA" in shell.fail(2, "sign --key ec.pem --pss data rsa.pem")
