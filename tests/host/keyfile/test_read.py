import base64
import json
import random
import textwrap

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import serialization
from jwt.algorithms import ECAlgorithm, RSAAlgorithm

from monpro.algorithms.rsa import PssOnly, RsaPrivate, RsaPublic
from monpro.algorithms.x25519 import X25519Public
from monpro.errors import InputError
from monpro.keyfile.read import parse_key
from monpro.keyfile.write import private_pem, public_pem, write_public
from monpro.spec.domains import CURVES, GROUPS
from tests import openssl
from tests.host.keyfile import asn1

PASSPHRASE = "correct hörse"
CURVE_NAMES = [curve.name for curve in CURVES]
KINDS = ["rsa-1024", "P-256", "B-233", "x25519", "ffdhe2048"]
SIGNING_KINDS = ["rsa-1024", "P-256", "B-233"]


def library_key(algorithm):
    return serialization.load_pem_private_key(openssl.private_key(algorithm), None)


@pytest.mark.parametrize("algorithm", ["rsa-1024", "rsa-pss-1024", "x25519", *CURVE_NAMES, *(g.name for g in GROUPS)])
def test_writing_what_was_read_gives_openssls_bytes(algorithm):
    key = openssl.private_key(algorithm)
    public = openssl.public_key(key)
    assert public_pem(parse_key(public)) == public
    assert private_pem(parse_key(key), parse_key(public)) == key


def test_rsa_numbers_are_in_their_places():
    known = library_key("rsa-1024").private_numbers()
    public = known.public_numbers
    assert parse_key(openssl.private_key("rsa-1024")) == RsaPrivate(
        n=public.n, e=public.e, d=known.d, p=known.p, q=known.q, dp=known.dmp1, dq=known.dmq1, qinv=known.iqmp
    )


def test_pss_limits_are_kept():
    options = ["rsa_keygen_bits:1024", "rsa_pss_keygen_md:sha384", "rsa_pss_keygen_mgf1_md:sha224"]
    options.append("rsa_pss_keygen_saltlen:24")
    key = openssl.run("genpkey", "-algorithm", "RSA-PSS", *(word for text in options for word in ("-pkeyopt", text)))
    assert parse_key(key).pss == PssOnly("sha384", "sha224", 24)
    assert public_pem(parse_key(openssl.public_key(key))) == openssl.public_key(key)


def test_written_encrypted_key_opens_in_openssl():
    key = openssl.private_key("K-163")
    locked = private_pem(parse_key(key), parse_key(openssl.public_key(key)), PASSPHRASE)
    assert b"ENCRYPTED" in locked
    assert openssl.run("pkey", "-in", locked, "-passin", f"pass:{PASSPHRASE}") == key


def test_secrets_stay_out_of_repr():
    assert str(parse_key(openssl.private_key("P-256")).scalar) not in repr(parse_key(openssl.private_key("P-256")))


RETYPINGS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16-be without a mark": lambda text: text.encode("utf-16-be"),
    "indented": lambda text: textwrap.indent(text, "\t  "),
    "quoted in a mail": lambda text: textwrap.indent(text, "> "),
    "latin-1 text around": lambda text: f"0 clé\n{text}\nbye".encode("latin-1"),
    "escaped": lambda text: "KEY=" + text.replace("\n", "\\n"),
    "inside JSON": lambda text: json.dumps({"private_key": text}).replace("/", "\\/"),
    "one line": lambda text: text.replace("\n", " "),
    "twice": lambda text: text + text,
    "bare base64": lambda text: "".join(text.splitlines()[1:-1]),
    "bare hex": lambda text: base64.b64decode("".join(text.splitlines()[1:-1])).hex(":"),
    "der": lambda text: base64.b64decode("".join(text.splitlines()[1:-1])),
    "der and a newline": lambda text: base64.b64decode("".join(text.splitlines()[1:-1])) + b"\n",
}


@pytest.mark.parametrize("retyping", RETYPINGS)
def test_retyped_key_is_the_same_key(retyping):
    for key in map(openssl.private_key, KINDS):
        assert parse_key(RETYPINGS[retyping](key.decode())) == parse_key(key)


@pytest.mark.parametrize("algorithm", SIGNING_KINDS)
def test_traditional_forms(algorithm):
    key = openssl.private_key(algorithm)
    for options in (["-traditional"], ["-traditional", "-text"], ["-outform", "DER"]):
        assert parse_key(openssl.run("pkey", "-in", key, *options)) == parse_key(key)


@pytest.mark.parametrize("curve", CURVES, ids=CURVE_NAMES)
def test_explicit_parameters_and_point_forms(curve):
    key = openssl.private_key(curve.name)
    for options in (["-no_public"], ["-param_enc", "explicit"], ["-param_enc", "explicit", "-conv_form", "compressed"]):
        assert parse_key(openssl.run("ec", "-in", key, *options)) == parse_key(key)
    public = parse_key(openssl.public_key(key))
    assert parse_key(openssl.run("ec", "-in", key, "-pubout", "-conv_form", "hybrid")) == public
    compressed = parse_key(openssl.run("ec", "-in", key, "-pubout", "-conv_form", "compressed"))
    if curve.field == "prime":
        assert compressed == public
    else:
        assert compressed.point[1:] == public.point[1 : 1 + curve.field_bytes]


@pytest.mark.parametrize("part", ["a", "b", "x", "order", "modulus"])
def test_explicit_parameters_must_match_in_full(part):
    der = openssl.run("ec", "-in", openssl.private_key("P-256"), "-param_enc", "explicit", "-outform", "DER")
    value = getattr(parse_key(der).curve, part)
    with pytest.raises(InputError, match="unsupported curve"):
        parse_key(der.replace(value.to_bytes(32), (value ^ 2).to_bytes(32)))


@pytest.mark.parametrize("algorithm", [*SIGNING_KINDS, "rsa-pss-1024"])
def test_certificates_and_requests(algorithm):
    key = openssl.private_key(algorithm)
    certificate = openssl.certificate(key)
    for form in (
        certificate,
        certificate + openssl.certificate(openssl.private_key("P-384")),
        openssl.run("x509", "-in", certificate, "-outform", "DER"),
        openssl.run("x509", "-in", certificate, "-addtrust", "serverAuth"),
        openssl.run("req", "-new", "-key", key, "-subj", "/CN=test"),
    ):
        assert parse_key(form) == parse_key(openssl.public_key(key))
    assert parse_key(certificate + key) == parse_key(key)


def test_pkcs1_public_key():
    key = openssl.private_key("rsa-1024")
    assert parse_key(openssl.run("rsa", "-in", key, "-RSAPublicKey_out")) == parse_key(openssl.public_key(key))


@pytest.mark.parametrize(
    "options",
    [["DHX", "-pkeyopt", "group:modp_2048"], ["DH", "-pkeyopt", "group:ffdhe2048", "-pkeyopt", "priv_len:300"]],
    ids=["x9.42", "private length"],
)
def test_diffie_hellman_key_keeps_its_type(device, options):
    key = openssl.run("genpkey", "-algorithm", *options)
    for source in (key, openssl.public_key(key)):
        with device.load_key(source) as loaded:
            assert loaded.public_key() == openssl.public_key(key)


def test_numbers_without_their_sign_byte_or_with_spare_zeros():
    key = parse_key(openssl.private_key("rsa-1024"))
    values = [key.n, key.e, key.d, key.p, key.q, key.dp, key.dq, key.qinv]
    for spare in (0, 3):
        fields = [asn1.tagged(2, value.to_bytes(spare + (value.bit_length() + 7) // 8)) for value in values]
        assert parse_key(asn1.sequence(*fields[:2])) == RsaPublic(key.n, key.e)
        assert parse_key(asn1.sequence(asn1.integer(0), *fields)) == key


@pytest.mark.parametrize("form", ["PEM", "DER"])
def test_certificate_bundle_stands_for_the_end_of_its_chain(form):
    root_key, key = openssl.private_key("P-384"), openssl.private_key("B-233")
    root = openssl.run("req", "-x509", "-new", "-key", root_key, "-subj", "/CN=root")
    request = openssl.run("req", "-new", "-key", key, "-subj", "/CN=leaf")
    identified = ("-extfile", b"subjectKeyIdentifier=hash")
    leaf = openssl.run("x509", "-req", "-in", request, "-CA", root, "-CAkey", root_key, "-set_serial", 1, *identified)
    signing = ("cms", "-sign", "-signer", leaf, "-inkey", key, "-certfile", root, "-in", b"text", "-outform", form)
    bundles = [openssl.run(*signing, *options) for options in ([], ["-keyid"], ["-stream", "-nodetach"])]
    for chain in (leaf, leaf + root, root + leaf):
        bundles.append(openssl.run("crl2pkcs7", "-nocrl", "-certfile", chain, "-outform", form))
        bundles.append(openssl.run("nseq", "-toseq", "-in", chain))
    assert set(map(parse_key, bundles)) == {parse_key(openssl.public_key(key))}
    with pytest.raises(InputError, match="not one chain"):
        parse_key(openssl.run("crl2pkcs7", "-nocrl", "-certfile", leaf + openssl.certificate(root_key)))
    with pytest.raises(InputError, match="no certificate"):
        parse_key(openssl.run("crl2pkcs7", "-nocrl"))


def test_microsofts_forms():
    key = openssl.private_key("rsa-1024")
    assert parse_key(openssl.run("rsa", "-in", key, "-outform", "MSBLOB")) == parse_key(key)
    assert parse_key(openssl.run("rsa", "-in", key, "-outform", "PVK", "-pvk-none")) == parse_key(key)
    public = openssl.run("rsa", "-in", key, "-outform", "MSBLOB", "-pubout")
    assert parse_key(base64.b64encode(public)) == parse_key(openssl.public_key(key))
    with pytest.raises(InputError, match="damaged"):
        parse_key(public[:-1])


@pytest.mark.parametrize("curve", CURVES, ids=CURVE_NAMES)
def test_bare_point_needs_its_curve(curve):
    key = openssl.private_key(curve.name)
    expected = parse_key(openssl.public_key(key))
    point = openssl.run("pkey", "-in", key, "-pubout", "-outform", "DER")[-1 - 2 * curve.field_bytes :]
    for form in (
        point,
        point.hex(),
        f"0x{point.hex().upper()}\r\n",
        base64.b64encode(point),
        point[1:],
        asn1.tagged(4, point),
    ):
        assert parse_key(form, curve=curve.name.lower()) == expected
    with pytest.raises(InputError, match=f"--curve .*{curve.name}"):
        parse_key(point.hex())
    compressed = openssl.run("ec", "-in", key, "-pubout", "-conv_form", "compressed", "-outform", "DER")
    assert parse_key(compressed[-1 - curve.field_bytes :], curve=curve.name) == parse_key(compressed)


@pytest.mark.parametrize("start", [b"\0{", b"\0[", b"\0 \0{", b"\1\0"])
def test_bare_point_may_start_like_text(start):
    x, y = start.ljust(30, b"\x95"), bytes([1]) * 30
    assert {parse_key(form, curve="K-233").point for form in (x + y, (x + y).hex())} == {b"\4" + x + y}


def test_bare_x25519_key_may_start_with_any_byte(device):
    for first in range(256):
        u = bytes([first]) + random.Random(first).randbytes(31)
        assert {parse_key(form, curve="X25519") for form in (u, u.hex(), base64.b64encode(u))} == {X25519Public(u)}


def test_named_curve_must_be_the_keys():
    public = openssl.public_key(openssl.private_key("P-256"))
    assert parse_key(public, curve="prime256v1") == parse_key(public)
    with pytest.raises(InputError, match="is on P-256, but --curve names secp256k1"):
        parse_key(public, curve="secp256k1")
    with pytest.raises(InputError, match=r"no P-384 point: .* P-256"):
        parse_key(parse_key(public).point, curve="P-384")


@pytest.mark.parametrize(
    ("algorithm", "reader"), [("rsa-1024", RSAAlgorithm), ("P-521", ECAlgorithm), ("secp256k1", ECAlgorithm)]
)
def test_written_json_web_key_is_read_by_pyjwt(algorithm, reader):
    public = library_key(algorithm).public_key()
    assert reader.from_jwk(write_public(parse_key(public), "jwk").decode()) == public


def test_written_x25519_json_web_key(device):
    written = json.loads(write_public(X25519Public(b"\xff" * 32), "JWK"))
    assert written == {"kty": "OKP", "crv": "X25519", "x": "_" * 42 + "8"}


@pytest.mark.parametrize(
    ("algorithm", "form"),
    [("B-233", "ssh"), ("x25519", "ssh"), ("rsa-pss-1024", "ssh"), ("P-192", "jwk"), ("ffdhe2048", "jwk")],
)
def test_format_without_a_form_for_the_key_says_so(algorithm, form):
    with pytest.raises(InputError, match="has no form for this key"):
        write_public(parse_key(openssl.public_key(openssl.private_key(algorithm))), form)


@pytest.mark.parametrize(("algorithm", "writer"), [("rsa-1024", RSAAlgorithm), ("P-521", ECAlgorithm)])
def test_json_web_keys(algorithm, writer):
    private = library_key(algorithm)
    for key in (private, private.public_key()):
        assert parse_key(writer.to_jwk(key)) == parse_key(key)
        assert parse_key(f"// mine\n```json\n{writer.to_jwk(key)}\n```") == parse_key(key)
        assert parse_key(json.dumps({"keys": [writer.to_jwk(key, as_dict=True)]}).encode("utf-16")) == parse_key(key)


def test_json_web_key_without_its_primes():
    key = library_key("rsa-1024")
    members = RSAAlgorithm.to_jwk(key, as_dict=True)
    parsed = parse_key(json.dumps({name: members[name] for name in ("kty", "n", "e", "d")}))
    assert {parsed.p, parsed.q} == {key.private_numbers().p, key.private_numbers().q}
    assert parsed.q * parsed.qinv % parsed.p == 1
    assert parse_key(json.dumps({name: members[name] for name in ("kty", "n", "e", "d", "p", "q")})) == parse_key(key)
    with pytest.raises(InputError, match="do not belong together"):
        parse_key(json.dumps({"kty": "RSA", "n": members["n"], "e": members["e"], "d": members["dp"]}))


def test_json_web_keys_numbers_as_encoders_write_them():
    public = parse_key(openssl.public_key(openssl.private_key("rsa-1024")))

    def with_modulus(n):
        return parse_key(json.dumps({"key": {"kty": "RSA-HSM", "e": "AQAB", "n": n}}))

    for encode in (base64.urlsafe_b64encode, base64.b64encode, base64.encodebytes):
        assert with_modulus(encode(public.n.to_bytes(128)).decode()) == public
        assert with_modulus(encode(public.n.to_bytes(129)).decode()) == public
    digits = base64.urlsafe_b64encode(public.n.to_bytes(129)).decode()
    for damaged in (f"{digits[:9]} {digits[10:]}", f"{digits[:9]}+_{digits[11:]}", digits + "=", digits + "AB"):
        with pytest.raises(InputError, match="not base64url"):
            with_modulus(damaged)


def test_x25519_json_web_key(device):
    key = library_key("x25519")
    members = {
        "kty": "OKP",
        "crv": "X25519",
        "x": base64.urlsafe_b64encode(key.public_key().public_bytes_raw()).decode(),
    }
    assert parse_key(json.dumps(members)) == parse_key(key.public_key())
    members["d"] = base64.urlsafe_b64encode(key.private_bytes_raw()).decode().rstrip("=")
    assert parse_key(json.dumps(members)) == parse_key(key)
    with device.load_key(json.dumps(members)) as loaded:
        assert loaded.public_numbers() == parse_key(key.public_key())
    with pytest.raises(InputError, match="do not agree"):
        device.load_key(json.dumps(members | {"d": members["x"]}), name="damaged", volatile=True)
    assert not device.keys()


@pytest.mark.parametrize("algorithm", ["rsa-1024", "P-256", "x25519"])
def test_cryptography_objects(algorithm):
    key = openssl.private_key(algorithm)
    assert parse_key(library_key(algorithm)) == parse_key(key)
    assert parse_key(library_key(algorithm).public_key()) == parse_key(openssl.public_key(key))


def test_cryptography_certificate():
    certificate = openssl.certificate(openssl.private_key("K-163"))
    assert parse_key(x509.load_pem_x509_certificate(certificate)) == parse_key(certificate)


def nested_der(depth):
    der = b""
    for _ in range(depth):
        der = b"\x30\x83" + len(der).to_bytes(3) + der
    return der


REFUSALS = {
    "is empty": lambda: b" \n",
    "cut short": lambda: openssl.private_key("rsa-1024")[:300],
    "no BEGIN line": lambda: openssl.private_key("rsa-1024")[300:],
    "not base64": lambda: openssl.private_key("P-256").replace(b"MIG", b"M?G"),
    "2 private keys": lambda: openssl.private_key("P-256") + openssl.private_key("rsa-1024"),
    "only parameters": lambda: openssl.run("ecparam", "-name", "prime256v1"),
    "only parameters, not": lambda: openssl.run("dhparam", "-in", dh_parameters(), "-outform", "DER"),
    "Ed448 keys are not supported": lambda: openssl.private_key("ed448"),
    "X448 keys are not supported": lambda: openssl.public_key(openssl.private_key("x448")),
    "unsupported curve 'secp160r1'": lambda: openssl.run("ecparam", "-name", "secp160r1", "-genkey"),
    "group of 6144 bits": lambda: openssl.run("genpkey", "-algorithm", "DH", "-pkeyopt", "group:ffdhe6144"),
    "more than two primes": lambda: openssl.run("genrsa", "-primes", 3, 1024),
    "not a key file": lambda: b"Dear reader, this is prose.",
    "limit is 1 MiB": lambda: openssl.private_key("P-256") + b" " * 2**20,
    "nested too deeply": lambda: b"[" * 500_000,
    "is damaged": lambda: nested_der(5000),
    "limit of 32 levels": lambda: b"\x30\x80" * 200_000,
    "set of 2 keys": lambda: '{"keys": [{"kty": "EC"}, {"kty": "EC"}]}',
    "several JSON": lambda: '{"kty": "EC"}\n{"kty": "EC"}',
    "\"kty\" is 'ec'": lambda: '{"kty": "ec"}',
    'no string "crv"': lambda: '{"kty": "EC"}',
    "32 bytes, not 3": lambda: '{"kty": "OKP", "crv": "X25519", "x": "AAAA"}',
    "not int": lambda: 5,
}


def dh_parameters():
    return openssl.run("genpkey", "-genparam", "-algorithm", "DH", "-pkeyopt", "group:ffdhe2048")


@pytest.mark.parametrize("cause", REFUSALS)
def test_refusal_names_its_cause(cause):
    with pytest.raises(InputError, match=cause):
        parse_key(REFUSALS[cause]())


def test_every_algorithms_numbers_are_found_in_one_module():
    from monpro.keyfile import numbers

    assert type(parse_key(library_key("x25519").public_key())) is numbers.X25519Public
    assert numbers.RsaPublic(3, 5, numbers.PssOnly()).pss.hash is None
    assert not hasattr(numbers, "Description")
