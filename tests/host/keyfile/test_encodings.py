import base64

import pytest

from monpro.algorithms.ec.signatures import decode_der
from monpro.errors import InputError
from monpro.keyfile.names import find_curve, find_group, find_hash
from monpro.keyfile.text import decode_hex, decode_printable


def test_der_signature_has_minimal_signed_integers():
    der = bytes.fromhex("3007 020105 02020080")
    assert decode_der(der) == (5, 128)


@pytest.mark.parametrize(
    "malformed",
    [
        "",
        "3006 020105 020106 00",
        "3007 020105 020106 00",
        "3007 02020005 020106",
        "308106 020105 020106",
        "3007 02810105 020106",
        "3080 020105 020106 0000",
        "3006 020185 020106",
        "3005 0200 020106",
        "3003 020105",
        "3009 020105 020106 020107",
        "3106 020105 020106",
        "3006 020105 0201",
    ],
)
def test_malformed_der_signature_is_rejected(malformed):
    assert decode_der(bytes.fromhex(malformed)) is None


def test_signature_may_be_binary_hex_or_base64():
    value = bytes(range(190, 254))
    for form in (
        value,
        value.hex().encode(),
        value.hex(":").upper().encode("utf-16"),
        f"RSA-SHA2-256(a file)= {value.hex()}\n".encode(),
        value.hex("-").upper().encode(),
        ", ".join(f"0x{byte:02x}" for byte in value).encode(),
        b"\\x" + value.hex().encode(),
        b'"%b"\n' % base64.b64encode(value).replace(b"/", b"\\/"),
        b"-----BEGIN SIGNATURE-----\n%b-----END SIGNATURE-----\n" % base64.encodebytes(value),
        base64.encodebytes(value),
        base64.urlsafe_b64encode(value).rstrip(b"="),
    ):
        assert decode_printable(form) == value


@pytest.mark.parametrize("text", ["1:2:3:4", "11,22,33", "0x1, 0x2"])
def test_hex_is_not_made_of_half_bytes_or_decimal_lists(text):
    assert decode_hex(text) is None


def test_usual_spellings():
    assert {find_hash(name) for name in ("sha256", "SHA-256", "SHA2-256", "sha_256")} == {"sha256"}
    assert {find_hash(name) for name in ("SHA-512/224", "sha512-224", "SHA2-512/224")} == {"sha512_224"}
    assert find_hash("SHA-224") == "sha224"
    assert {find_curve(name).name for name in ("p256", "prime256v1", "SECP256R1", "NIST P-256", "nistp256")} == {
        "P-256"
    }
    assert find_curve("sect233r1").name == "B-233"
    assert find_group("MODP-2048").name == "modp_2048"


@pytest.mark.parametrize("find", [find_hash, find_curve, find_group])
def test_unknown_name_lists_the_known_ones(find):
    with pytest.raises(InputError, match="'sha3-256': use one of"):
        find("sha3-256")
