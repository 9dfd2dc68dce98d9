"""Damaged files are refused, or read as what they say."""

import base64
import collections
import itertools
import json
import random
import re
import string
import subprocess
import sys
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.asymmetric import ec, rsa, x25519
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat, PublicFormat

from monpro.algorithms.rsa.checks import rsa_key
from monpro.errors import InputError
from monpro.keyfile.read import parse_key
from monpro.known_answers import known_answers
from tests import openssl

PEM = re.compile(r"-----BEGIN ([A-Z ]+)-----\n([A-Za-z0-9+/=\s]+)-----END \1-----\n")
CHARACTERS = string.ascii_letters + string.digits + 4 * "+/=\\\"'nu,>:-_ \n"


def fixed_pems():
    known = rsa_key(known_answers("rsa")[0])
    keys = [
        x25519.X25519PrivateKey.from_private_bytes(bytes([8, 1, 0xF8, 0, 0, 0xFF, 0xFF, 0xFF, *range(24)])),
        ec.derive_private_key(3**150, ec.SECP256R1()),
    ]
    publics = [rsa.RSAPublicNumbers(known.e, known.n).public_key(), *(key.public_key() for key in keys)]
    return [key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()).decode() for key in keys] + [
        key.public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo).decode() for key in publics
    ]


def strict_base64(text):
    return base64.b64decode(re.sub("[ \t\n\v\f\r]", "", text), validate=True)


def to_json(text):
    return json.dumps({"key": text}).replace("+", "\\u002B").replace("/", "\\/")


def load_json(text):
    """As in the manual, a string may have raw line ends, and lines continued by a backslash outside the dashes."""
    return json.loads(re.sub(r"(\\\\)|(?<!-)\\[\r\n]", r"\1", text), strict=False)


def from_json(text):
    (value,) = load_json(text).values()
    return value


def to_base64(text):
    return base64.encodebytes(text.encode()).decode()


def from_base64(text):
    return strict_base64(text).decode("ascii")


# How each is made, and its own strict parser.
WRAPPINGS = {
    "PEM": (str, str),
    "JSON": (to_json, from_json),
    "JSON in JSON": (lambda pem: to_json(to_json(pem)), lambda text: from_json(from_json(text))),
    "variable": (lambda pem: f"KEY={json.dumps(pem)}", lambda text: load_json(text.removeprefix("KEY="))),
    "base64": (to_base64, from_base64),
    "JSON in base64": (lambda pem: to_base64(to_json(pem)), lambda text: from_json(from_base64(text))),
}


def strict_der(unwrap, text):
    """RFC 7468's grammar, with white space as layout, around one SEQUENCE, or None. Shares no code with the reader."""
    try:
        der = strict_base64(PEM.fullmatch(unwrap(text))[2])
        header = 2 + max(0, der[1] - 0x80)
        return der if len(der) == header + (int.from_bytes(der[2:header]) if header > 2 else der[1]) else None
    except (ValueError, TypeError, AttributeError, IndexError):
        return None


def openssls_public_key(der, private):
    try:
        return openssl.run("pkey", "-inform", "DER", "-in", der, "-pubout", *([] if private else ["-pubin"]))
    except AssertionError:
        return None


def draw_edit(draw, text):
    """Where, how many characters go, and what comes."""
    at = draw.randrange(len(text))
    escape = draw.choice(
        (f"\\u{ord(text[at]):04X}", f"\\u{ord(text[at]):04x}", f"\\{text[at]}", f"\\x{ord(text[at]):x}")
    )
    inserted = "".join(draw.choices(CHARACTERS, k=draw.choice((1, 1, 2, 3, 4, 8))))
    return draw.choice(((at, 1, escape), (at, 1, inserted[0]), (at, 0, inserted), (at, draw.choice((1, 1, 2, 4)), "")))


def edited(text, edits):
    for at, size, new in sorted(edits, reverse=True):
        text = text[:at] + new + text[at + size :]
    return text


@pytest.mark.parametrize("trials", [500, pytest.param(10_000, marks=pytest.mark.full)])
@pytest.mark.parametrize("wrapping", WRAPPINGS)
def test_edited_file_is_refused_or_read_as_a_strict_parser_reads_it(device, wrapping, trials):
    """The reader forgives layout that the strict parser does not, such as a lost brace, which must change nothing."""
    (wrap, unwrap), draw, outcomes = WRAPPINGS[wrapping], random.Random(wrapping), collections.Counter()
    samples = [(wrap(pem), parse_key(pem), "PRIVATE" in pem) for pem in fixed_pems()]
    for _ in range(trials):
        text, original, private = draw.choice(samples)
        edits = [draw_edit(draw, text) for _ in range(draw.choice((1, 1, 2, 3)))]
        damaged = edited(text, edits)
        der = strict_der(unwrap, damaged)
        try:
            key = parse_key(damaged)
            if key == original and (der is None or der == strict_der(unwrap, text)):
                outcomes["unchanged"] += 1
                continue
            with device.load_key(key) as loaded:
                public = loaded.public_key()
        except InputError:
            assert der != strict_der(unwrap, text), damaged
            outcomes["refused"] += 1
            continue
        fewer = (subset for size in range(1, len(edits)) for subset in itertools.combinations(edits, size))
        readings = [der] if der else [strict_der(unwrap, edited(text, subset)) for subset in fewer]
        assert public in [openssls_public_key(reading, private) for reading in readings if reading], damaged
        outcomes["another key"] += 1
    assert min(outcomes[name] for name in ("unchanged", "refused", "another key")) > 0


@pytest.mark.parametrize("seconds", [8, pytest.param(600, marks=pytest.mark.full)])
def test_fuzzed_readers_neither_crash_nor_hang(seconds):
    command = [sys.executable, "-m", "tests.host.keyfile.fuzz", str(seconds), str(seconds)]
    done = subprocess.run(command, cwd=Path(__file__).parents[3], capture_output=True, text=True, timeout=seconds + 120)
    assert (done.returncode, done.stderr) == (0, "")
    assert set(json.loads(done.stdout)) == {"read", "refused"}
