"""Feeds the readers damaged files, under a cap on memory and on time: `python -m tests.host.keyfile.fuzz SEED SECONDS`.

The keys are made afresh by OpenSSL, so a failure prints its input.
"""

import base64
import collections
import contextlib
import json
import random
import resource
import signal
import sys
import time

from cryptography.hazmat.primitives.serialization import load_pem_private_key
from jwt.algorithms import ECAlgorithm, RSAAlgorithm

from monpro.algorithms.ec.signatures import decode_der
from monpro.cli.text_input import decode_chunks, format_of
from monpro.errors import InputError
from monpro.key_fields import load_fields
from monpro.keyfile import limits
from monpro.keyfile.digest import read_digest
from monpro.keyfile.read import parse_key
from monpro.keyfile.text import decode_printable
from tests import mutation, openssl
from tests.host.keyfile import asn1, ssh_keygen

MEMORY_BYTES = 1 << 30
CPU_SECONDS_A_FILE = 10
LOCK = ("-passout", "pass:sesame", "-provider", "default", "-provider", "legacy")
WORDS = [
    *"\\\"'\n\r\0 ,:=>-+/{}[]é",
    "\\u002B",
    "\\ud800",
    "\\n",
    "null",
    "1e999",
    '"d":"AA",',
    "0x",
    "DEK-Info: RC4\n",
]
NUMBERS = (-1, 0, 1, 2, 3, 16, 255, 1 << 31, 1 << 64, 1 << 5000, -(1 << 200))


def key_files():
    files = []
    for algorithm in ("rsa-1024", "rsa-pss-1024", "P-256", "K-163", "x25519", "modp_1536"):
        key = openssl.private_key(algorithm)
        files += [key, openssl.public_key(key)]
    rsa, prime, binary = map(openssl.private_key, ("rsa-1024", "P-256", "K-163"))
    certificate = openssl.certificate(prime)
    for key in (prime, binary):
        files.append(openssl.run("ec", "-in", key, "-param_enc", "explicit", "-conv_form", "compressed"))
    for options in ("-v2 aes128", "-v2 rc2-40-cbc", "-v2 aria-128-ctr", "-v1 PBE-MD5-DES", "-v1 PBE-SHA1-RC4-40"):
        files.append(openssl.run("pkcs8", "-topk8", "-iter", 2, "-in", prime, *options.split(), *LOCK))
    files.append(openssl.run("pkcs8", "-topk8", "-scrypt", "-scrypt_N", 4, "-in", prime, *LOCK))
    files += [openssl.run("pkey", "-traditional", cipher, "-in", prime, *LOCK) for cipher in ("-des3", "-aes-128-cfb1")]
    files += [certificate, openssl.run("crl2pkcs7", "-nocrl", "-certfile", certificate + openssl.certificate(rsa))]
    files += [ssh_keygen.convert(key) for key in (rsa, prime)]
    files += [ssh_keygen.convert(prime, "sesame", name) for name in ("3des-cbc", "chacha20-poly1305@openssh.com")]
    files += [ssh_keygen.blob(pem) for pem in files if b"DEK-Info" not in pem]
    for options in (
        "",
        "-legacy",
        "-legacy -nokeys",
        "-nomac",
        "-nomac -keypbe NONE",
        "-nomac -nokeys -certpbe aes-128-cbc",
    ):
        files.append(
            openssl.run("pkcs12", "-export", "-iter", 2, "-inkey", prime, "-in", certificate, *options.split(), *LOCK)
        )
    files += [openssl.run("rsa", "-in", rsa, "-outform", form, *LOCK) for form in ("MSBLOB", "PVK")]
    for key in (rsa, prime):
        line = ssh_keygen.public_line(key)
        files += [line, base64.b64decode(line.split()[1]), ssh_keygen.run(line, "-e")[0]]
    rsa_members = RSAAlgorithm.to_jwk(load_pem_private_key(rsa, None), as_dict=True)
    for document in (
        rsa_members,
        {name: rsa_members[name] for name in ("kty", "n", "e", "d")},
        {"keys": [ECAlgorithm.to_jwk(load_pem_private_key(prime, None), as_dict=True)]},
        {"kty": "OKP", "crv": "X25519", "d": 43 * "A"},
        {"outer": json.dumps({"key": prime.decode()})},
    ):
        files.append(json.dumps(document).encode())
    return [*files, parse_key(certificate).point]


def value_files():
    digest, signature = openssl.run("dgst", "-binary"), openssl.sign(openssl.private_key("P-256"), b"")
    lines = [
        f"{digest.hex()}  name",
        f"SHA256 (name) = {digest.hex()}",
        f"SHA256 of a:\n{digest.hex()}\nCertUtil: done",
    ]
    return [digest, signature, base64.encodebytes(signature), signature.hex(":").encode(), *map(str.encode, lines)]


def damage(draw, data):
    match draw.randrange(8):
        case 0 | 1 | 2 if data.startswith(b"\x30"):
            with contextlib.suppress(ValueError):
                return _damage_a_value(draw, data)
        case 0 | 1 | 2 | 3:
            at = draw.randrange(len(data) + 1)
            word = draw.choice(WORDS).encode() * draw.choice((1, 1, 1, 2, 300))
            return data[:at] + word + data[at + draw.randrange(3) :]
        case 4:
            at = draw.randrange(len(data) + 1)
            return data[:at] + draw.randbytes(1) + data[at + 1 :]
        case 5 if draw.random() < 0.3:
            return draw.choice((base64.encodebytes(data), data.decode("latin-1").encode("utf-16")))
    return mutation.mutate(draw, data)


def _damage_a_value(draw, der):
    """Keeps the framing sound, so that the damage reaches what lies behind it."""
    values = []
    asn1.rewrite(der, lambda value: values.append(value) or value)
    old = draw.choice(values)
    new = draw.choice(
        (
            b"",
            old + old,
            draw.choice(values),
            asn1.sequence(old),
            asn1.integer(draw.choice(NUMBERS)),
            asn1.tagged(old[0], draw.randbytes(draw.choice((0, 1, 8, 16, 33)))),
            bytes([draw.randrange(64)]) + old[1:],
            old[:-1] + bytes([(old[-1] + draw.choice((1, 2, 5, 255))) % 256]),
        )
    )
    return asn1.rewrite(der, lambda value: new if value == old else value)


def read_key(draw, data):
    load_fields(parse_key(data, draw.choice(("sesame", "sesame", "é", None)), draw.choice(9 * [None] + ["P-256"])))


def read_value(_draw, data):
    decode_der(decode_printable(data))
    with contextlib.suppress(InputError):
        list(decode_chunks([data[:50], data[50:]], format_of(data[:50]), "input"))
    read_digest(data, "sha256")


def run(seed, seconds):
    """Gives how many files were read and how many refused."""
    draw, outcomes = random.Random(seed), collections.Counter()
    samples = [(read_key, data) for data in key_files()] + [(read_value, data) for data in value_files()]
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        read, data = draw.choice(samples)
        for _ in range(draw.choice((1, 1, 2, 3))):
            data = damage(draw, data)
        signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS_A_FILE)
        try:
            outcomes[_outcome(read, draw, data)] += 1
        except BaseException:
            print(f"{read.__name__} failed on {data.hex()}", file=sys.stderr)
            raise
    return outcomes


def _outcome(read, draw, data):
    try:
        read(draw, data)
    except InputError as error:
        message = str(error)
    else:
        return "read"
    assert message.isprintable(), message
    assert len(message) < 400, message
    return "refused"


def _out_of_time(*_):
    raise SystemExit(f"a file took more than {CPU_SECONDS_A_FILE} seconds")


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    signal.signal(signal.SIGPROF, _out_of_time)
    # Work within the real limits takes seconds a file, and would starve the search.
    limits.MAX_PBKDF2_ITERATIONS = limits.MAX_OLD_ITERATIONS = 5000
    limits.MAX_BCRYPT_ROUNDS, limits.MAX_SCRYPT_BYTES = 2, 1 << 20
    print(json.dumps(run(int(sys.argv[1]), float(sys.argv[2]))))
