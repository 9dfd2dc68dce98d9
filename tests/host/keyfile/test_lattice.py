"""Key files of ML-DSA and ML-KEM, as OpenSSL writes them."""

import pytest
from asn1crypto import core

from monpro.errors import InputError
from monpro.keyfile import ber
from monpro.keyfile.read import parse_key
from monpro.keyfile.write import private_pem, public_pem
from tests import lattice_vectors
from tests.system import post_quantum as openssl
from tests.system.post_quantum import ENCAPSULATING, FORMS, SIGNING

ML_DSA_44 = "2.16.840.1.101.3.4.3.17"


@pytest.mark.parametrize("name", [*SIGNING, *ENCAPSULATING])
def test_each_form_is_read_and_written_back(name):
    private = openssl.private_key(name)
    public = parse_key(openssl.public_key(private))
    assert public_pem(public) == openssl.public_key(private)
    for form in FORMS:
        key = parse_key(file := openssl.in_form(private, form))
        assert (bool(key.seed), bool(key.expanded)) == (form != "priv-only", form != "seed-only")
        assert private_pem(key, public) == file


@pytest.mark.parametrize("name", ["ml-dsa-65", "ml-kem-768"])
@pytest.mark.parametrize("form", ["bare-seed", "bare-priv", "oqskeypair"])
def test_forms_from_before_the_standard_are_read(name, form):
    whole, key = (parse_key(openssl.in_form(openssl.private_key(name), each)) for each in ("seed-priv", form))
    assert (key.seed, key.expanded) == ((whole.seed, b"") if form == "bare-seed" else (b"", whole.expanded))


def test_encrypted_key_and_certificate_are_read():
    private = openssl.private_key("ml-dsa-87")
    locked = openssl.run("pkey", "-in", private, "-aes256", "-passout", "pass:secret")
    assert parse_key(locked, b"secret") == parse_key(private)
    certificate = openssl.run("req", "-x509", "-new", "-key", private, "-subj", "/CN=test")
    assert parse_key(certificate) == parse_key(openssl.public_key(private))


def test_wrong_lengths_and_parameters_are_refused():
    case = lattice_vectors.ml_dsa(44)[0]

    def octets(content):
        return core.OctetString(content).dump()

    def private(content, *parameters):
        return ber.sequence(0, ber.sequence(ML_DSA_44, *parameters), octets(content))

    for der, text in (
        (private(b"\x80\x1f" + case.xi[1:]), "seed has 32 bytes, not 31"),
        (private(octets(case.sk[1:])), "expanded key has 2560 bytes, not 2559"),
        (private(ber.sequence(octets(b""), octets(case.sk))), "seed has 32 bytes, not 0"),
        (private(b"\x80\x20" + case.xi, b"\5\0"), "takes no parameters"),
        (private(b""), "damaged"),
        (
            ber.sequence(ber.sequence(ML_DSA_44), core.OctetBitString(case.pk + b"\0").dump()),
            "has 1312 bytes, not 1313",
        ),
    ):
        with pytest.raises(InputError, match=text):
            parse_key(der)
