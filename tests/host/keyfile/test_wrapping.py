"""Keys inside JSON, string literals and base64."""

import base64
import json
import re
import textwrap
from pathlib import Path

import pytest

import monpro
from monpro.algorithms.x25519 import X25519Private, X25519Public
from monpro.errors import InputError
from monpro.keyfile.read import parse_key
from tests import openssl

# Any 32 bytes are an X25519 key, so nothing but the reader can notice a slip. These give + and / in base64.
SCALAR = bytes([8, 1, 0xF8, 0, 0, 0xFF, 0xFF, 0xFF, *range(23), 0x41])
DER = bytes.fromhex("302e020100300506032b656e04220420") + SCALAR
BODY = base64.b64encode(DER).decode()
PEM = f"-----BEGIN PRIVATE KEY-----\n{BODY}\n-----END PRIVATE KEY-----\n"


def in_base64(text, times=1):
    return in_base64(base64.encodebytes(text.encode()).decode(), times - 1) if times else text


def dotnet_json(value):
    return json.dumps(value).replace("+", "\\u002B")


WRAPPINGS = {
    "JSON from .NET": lambda pem: dotnet_json({"key": pem}),
    "JSON from PHP": lambda pem: json.dumps({"key": pem}).replace("/", "\\/"),
    "JSON, all escaped": lambda pem: '{"key": "' + "".join(f"\\u{ord(letter):04x}" for letter in pem) + '"}',
    "JSON in JSON": lambda pem: dotnet_json([{"secret": dotnet_json({"key": pem})}]),
    "JSON list of lines": lambda pem: dotnet_json(pem.splitlines()),
    "JSON string": lambda pem: dotnet_json(pem.replace("\n", "\r\n")),
    "JSON of escaped text": lambda pem: json.dumps({"key": pem.replace("\n", "\\n")}),
    "JSON with a Windows path": lambda pem: json.dumps({"path": "C:\\new\\users", "key": pem}),
    "JSON in a shell script": lambda pem: f"export KEY='{dotnet_json({'key': pem})}'\n",
    "JSON with comments": lambda pem: f'{{\n// mine\n"key": {dotnet_json(pem)},\n}}',
    "JSON with raw line ends": lambda pem: f'{{"key": "{pem}"}}',
    "JSON through echo -e": lambda pem: dotnet_json(pem).replace("\\n", "\n").replace("/", "\\/"),
    "JSON in base64": lambda pem: in_base64(dotnet_json({"key": pem})),
    "JavaScript, all escaped": lambda pem: "key = '" + "".join(f"\\u{ord(letter):04X}" for letter in pem) + "';",
    "Python": lambda pem: repr({"key": pem.encode()}),
    "Python lines": lambda pem: repr(pem.encode().splitlines(keepends=True)),
    "C": lambda pem: "".join(f'    "{line}\\r\\n" \\\n' for line in pem.splitlines()),
    "Java": lambda pem: " +\n".join(f'"{line}\\n"' for line in pem.splitlines()),
    "continued lines": lambda pem: pem.replace("\n", "\\n\\\n"),
    "folded YAML": lambda pem: "key: " + json.dumps(pem).replace("\\n", "\\n\\\n  \\ "),
    "mail in a mail": lambda pem: textwrap.indent(pem, "> > ", lambda _: True),
    "base64": in_base64,
    "base64 twice": lambda pem: in_base64(pem, 2),
    "base64 of UTF-16": lambda pem: base64.b64encode(pem.encode("utf-16")),
    "hex": lambda pem: pem.encode().hex(),
}


@pytest.mark.parametrize("wrapping", WRAPPINGS)
def test_wrapped_key_is_the_same_key(wrapping):
    wrap = WRAPPINGS[wrapping]
    assert parse_key(wrap(PEM)) == X25519Private(SCALAR)
    key = openssl.private_key("rsa-1024")
    locked = openssl.run("pkey", "-in", key, "-traditional", "-aes128", "-passout", "pass:sesame")
    assert parse_key(wrap(key.decode())) == parse_key(wrap(locked.decode()), "sesame") == parse_key(key)


def test_spreadsheets_commas_part_the_lines():
    assert parse_key(PEM.replace("\n", ",,\r\n")) == X25519Private(SCALAR)


@pytest.mark.parametrize("wrap", [str, dotnet_json, in_base64])
@pytest.mark.parametrize("slip", ["+AbCd", "+A", "", "-", "_", "\\u002", "\\x2b", "u002B", "&#43;", "%2B", " ", '"+'])
def test_damaged_body_is_refused(wrap, slip):
    with pytest.raises(InputError, match="damaged"):
        parse_key(wrap(PEM.replace("+", slip)))


@pytest.mark.parametrize(
    "damaged",
    [
        DER + b"\1",
        DER + DER,
        base64.b64encode(DER + b"\n"),
        (DER + b"\0").hex(),
        b"\x30\x2f" + DER[2:13] + b"\x23" + DER[14:] + b"\0",
        b"\x30\x31" + DER[2:] + b"\x02\x01\x00",
    ],
    ids=["a byte", "a key", "in base64", "in hex", "inside the key's octets", "a field"],
)
def test_whatever_follows_the_der_is_damage(damaged):
    with pytest.raises(InputError, match="damaged"):
        parse_key(damaged)


def test_stray_letter_does_not_stand_in_for_a_lost_last_digit():
    der = bytes.fromhex("302a300506032b656e032100") + SCALAR
    start = "-----BEGIN PUBLIC KEY-----\\n" + base64.b64encode(der).decode().rstrip("=")
    assert parse_key(start + "\\n-----END PUBLIC KEY-----") == X25519Public(SCALAR)
    with pytest.raises(InputError, match="damaged"):
        parse_key(start[:-1] + "n-----END PUBLIC KEY-----")


@pytest.mark.parametrize(
    ("algorithm", "options", "position", "change"),
    [("rsa-1024", [], 16, 3), ("rsa-1024", [], 22, 1), ("P-256", ["-ec_conv_form", "hybrid"], 26, 1)],
    ids=["empty identifier for NULL", "SET for SEQUENCE", "parity of a hybrid point"],
)
def test_wrong_tag_is_damage(algorithm, options, position, change):
    key = openssl.private_key(algorithm)
    der = bytearray(openssl.run("pkey", "-in", key, "-pubout", "-outform", "DER", *options))
    assert parse_key(der) == parse_key(openssl.public_key(key))
    der[position] ^= change
    with pytest.raises(InputError, match="damaged"):
        parse_key(der)


def test_unused_bits_do_not_shorten_a_public_key():
    with pytest.raises(InputError, match="damaged"):
        parse_key(bytes.fromhex("302a300506032b656e032101") + SCALAR)


def test_binary_file_may_be_padded_or_a_chain():
    assert parse_key(DER + bytes(100)) == X25519Private(SCALAR)
    keys = [openssl.private_key(name) for name in ("P-256", "P-384")]
    chain = b"".join(openssl.run("x509", "-in", openssl.certificate(key), "-outform", "DER") for key in keys)
    assert parse_key(chain) == parse_key(openssl.public_key(keys[0]))


def test_json_member_does_not_hide_its_namesake():
    other = json.dumps(openssl.private_key("P-256").decode())
    with pytest.raises(InputError, match="2 private keys"):
        parse_key(f'{{"key": {json.dumps(PEM)}, "key": {other}}}')


def test_wrappings_have_a_limit():
    assert parse_key(in_base64(PEM, 4)) == X25519Private(SCALAR)
    with pytest.raises(InputError, match="limit of 4 times"):
        parse_key(in_base64(PEM, 5))


def test_no_pattern_repeats_a_group_possessively():
    """Python before 3.11.5, as Debian 12 has it, matches those wrongly. An atomic group does the same."""
    sources = {path: path.read_text() for path in Path(monpro.__file__).parent.rglob("*.py")}
    assert "pem.py" in {path.name for path in sources}
    assert [path for path, text in sources.items() if re.search(r"(?<!\\)\)[*+?]\+", text)] == []
