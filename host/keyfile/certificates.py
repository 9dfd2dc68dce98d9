"""Certificates, kept whole: alone, in a row, or in a bundle of PKCS #7, CMS or Netscape."""

import re

from asn1crypto import pem

from monpro.errors import InputError
from monpro.keyfile import ber
from monpro.keyfile.contents import refusing
from monpro.keyfile.pem import Block, find_blocks
from monpro.keyfile.text import decode_base64, decode_text

_SIGNED_DATA = "1.2.840.113549.1.7.2"
_NETSCAPE_SEQUENCE = "2.16.840.1.113730.2.5"
# The types of the fields, in the letters of `ber.shape`.
_SIGNED = "ssb"
_CERTIFIED = re.compile("0?isssss.*")
_REQUESTED = re.compile("iss0?")
_TRUST_SETTINGS = re.compile(r"s?0?\??o?1?")


def read_certificates(data: bytes) -> list[bytes]:
    """The DER of each certificate in PEM, DER, bare base64 or a PKCS #7 bundle. Other PEM blocks are passed over."""
    text = decode_text(data)
    with refusing("not a certificate, or a damaged one: expected PEM, DER or PKCS #7"):
        blocks = find_blocks(text)
        found = certificates_among(blocks) if blocks else certificates_of(decode_base64(text) or data)
    if not found:
        raise InputError("the file has no certificate")
    return list(dict.fromkeys(found))


def certificates_among(blocks: list[Block]) -> list[bytes]:
    bodies = [block.body for block in blocks if block.label.endswith(("CERTIFICATE", "PKCS7", "CMS", "DATA"))]
    return [certificate for body in bodies for certificate in certificates_of(body)]


def certificates_of(der: bytes) -> list[bytes]:
    """Passes over requests, and what OpenSSL adds to a trusted certificate. Anything else is damage."""
    found = []
    for value in ber.values(der):
        shape = ber.shape(ber.members(value))
        if shape == "d0":
            found += _unbundled(value)
        elif not (_TRUST_SETTINGS.fullmatch(shape) or _signs(value, _REQUESTED)):
            found.append(value)
    if not all(_signs(value, _CERTIFIED) for value in found):
        raise ValueError("not a certificate")
    return found


def certificate_pem(der: bytes) -> bytes:
    return bytes(pem.armor("CERTIFICATE", der))


def _unbundled(der: bytes) -> list[bytes]:
    kind, content = ber.typed_content(der)
    if kind == _NETSCAPE_SEQUENCE:
        return ber.split(content)
    lists = [field for field in ber.split(content) if ber.shape([field]) == "0"] if kind == _SIGNED_DATA else []
    # The other choices are attribute certificates, which hold no key.
    return [choice for field in lists for choice in ber.split(field) if choice.startswith(ber.SEQUENCE)]


def _signs(der: bytes, content: re.Pattern[str]) -> bool:
    fields = ber.members(der)
    return ber.shape(fields) == _SIGNED and bool(content.fullmatch(ber.shape(ber.split(fields[0]))))
