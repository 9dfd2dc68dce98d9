"""Keys and certificates as attributes."""

import hashlib

from asn1crypto import x509

from monpro.errors import InputError
from monpro.keyfile import numbers
from monpro.keyfile.read import parse_key
from monpro.keyfile.write import public_der
from monpro.pkcs11.attributes import Attributes
from monpro.pkcs11.catalogue import keys_like
from monpro.pkcs11.constants import CKA, CKR
from monpro.pkcs11.refusals import Refusal

_ID_BYTES = 20


def describe_key(key: numbers.PublicKey) -> Attributes:
    """What both halves of a pair show."""
    keys, info = keys_like(key), public_der(key)
    return {CKA.KEY_TYPE: keys.key_type, CKA.PUBLIC_KEY_INFO: info, CKA.ID: _id_of(info), **keys.describe(key)}


def describe_certificate(der: bytes) -> Attributes:
    try:
        certificate = x509.Certificate.load(der, strict=True)
        body = certificate["tbs_certificate"]
        info, name = body["subject_public_key_info"].dump(), certificate.subject.native.get("common_name")
        return {
            CKA.VALUE: der,
            CKA.SUBJECT: body["subject"].dump(),
            CKA.ISSUER: body["issuer"].dump(),
            CKA.SERIAL_NUMBER: body["serial_number"].dump(),
            CKA.PUBLIC_KEY_INFO: info,
            CKA.CHECK_VALUE: hashlib.sha1(der).digest()[:3],
            CKA.ID: _id_of(info),
            CKA.LABEL: name.encode() if isinstance(name, str) else b"",
        }
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
        raise Refusal(CKR.ATTRIBUTE_VALUE_INVALID) from None


def certified_key(der: bytes) -> numbers.ParsedKey | None:
    try:
        return parse_key(der)
    except InputError:
        return None


def _id_of(public_key_info: bytes) -> bytes:
    return hashlib.sha256(public_key_info).digest()[:_ID_BYTES]
