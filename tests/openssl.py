"""The `openssl` command, as a maker of keys and an independent judge."""

import functools
import subprocess
import tempfile
from pathlib import Path

from monpro.spec.domains import CURVES, GROUPS


def run(*arguments, stdin=b"", program="openssl"):
    """Gives the command's output. An argument of bytes is passed as a file that holds them."""
    with tempfile.TemporaryDirectory() as folder:
        words = []
        for position, argument in enumerate(arguments):
            if isinstance(argument, bytes):
                Path(folder, str(position)).write_bytes(argument)
                argument = Path(folder, str(position))
            words.append(str(argument))
        result = subprocess.run([program, *words], input=stdin, capture_output=True)
    assert result.returncode == 0, result.stderr.decode() + result.stdout.decode(errors="replace")
    return result.stdout


@functools.cache
def private_key(algorithm, which=0):
    """A PKCS#8 key for "rsa-2048", "rsa-pss-2048", "x25519", or a curve or group. `which` tells several apart."""
    if algorithm in {curve.name for curve in CURVES}:
        return run("genpkey", "-algorithm", "EC", "-pkeyopt", f"ec_paramgen_curve:{algorithm}")
    if algorithm in {group.name for group in GROUPS}:
        return run("genpkey", "-algorithm", "DH", "-pkeyopt", f"group:{algorithm}")
    if algorithm.startswith("rsa"):
        kind, _, bits = algorithm.rpartition("-")
        return run("genpkey", "-algorithm", kind, "-pkeyopt", f"rsa_keygen_bits:{bits}")
    return run("genpkey", "-algorithm", algorithm)


def public_key(key):
    return run("pkey", "-in", key, "-pubout")


def certificate(key):
    return run("req", "-x509", "-new", "-key", key, "-subj", "/CN=test")


def sign(key, data, hash="sha256", *options):
    return run("dgst", _digest(hash), *_signature_options(options), "-sign", key, stdin=data)


def assert_verifies(key, signature, data, hash="sha256", *options):
    run("dgst", _digest(hash), *_signature_options(options), "-prverify", key, "-signature", signature, stdin=data)


def derive(key, peer):
    """Both are private keys. The secret is padded to the field's length."""
    padding = ["-pkeyopt", "dh_pad:1"] if b"DH Private-Key" in run("pkey", "-in", key, "-text", "-noout") else []
    return run("pkeyutl", "-derive", "-inkey", key, "-peerkey", public_key(peer), *padding)


def oaep(direction, key, data, hash="sha256"):
    """`direction` is "encrypt" or "decrypt"."""
    options = ["rsa_padding_mode:oaep", f"rsa_oaep_md:{hash.replace('_', '-')}"]
    return run("pkeyutl", f"-{direction}", "-inkey", key, *_each("-pkeyopt", options), stdin=data)


def des3(key, iv, data, *options):
    """`openssl enc` with two or three keys, in CBC or, without an IV, in ECB."""
    name = {16: "-des-ede", 24: "-des-ede3"}[len(key)]
    mode = [f"{name}-cbc", "-iv", iv.hex()] if iv else [f"{name}-ecb"]
    return run("enc", *mode, "-K", key.hex(), *options, stdin=data)


def aes(name, key, iv, data, *options):
    return run("enc", f"-{name}", *(["-iv", iv.hex()] if iv else []), "-K", key.hex(), *options, stdin=data)


def pss(salt_size="digest"):
    return "rsa_padding_mode:pss", f"rsa_pss_saltlen:{salt_size}"


def _digest(hash):
    return "-" + hash.replace("_", "-")


def _signature_options(options):
    return _each("-sigopt", options)


def _each(flag, values):
    return [word for value in values for word in (flag, value)]
