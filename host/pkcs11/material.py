"""Keys and certificates as attributes."""

import hashlib
from contextlib import suppress

from asn1crypto import parser, x509

from monpro.errors import InputError
from monpro.keyfile import ber, numbers
from monpro.keyfile.read import parse_key
from monpro.keyfile.write import public_der
from monpro.pkcs11.attributes import Attributes
from monpro.pkcs11.catalogue import keys_like
from monpro.pkcs11.constants import CKA, CKR
from monpro.pkcs11.key_types import CHECK_VALUE_BYTES
from monpro.pkcs11.refusals import require

ID_BYTES = 20
_MOST_FIELDS = 10
_VERSION, _INTEGER = b"\xa0", b"\x02"


def describe_key(key: numbers.PublicKey) -> Attributes:
    """What both halves of a pair show."""
    keys, info = keys_like(key), public_der(key)
    return {CKA.KEY_TYPE: keys.key_type, CKA.PUBLIC_KEY_INFO: info, CKA.ID: id_of(info), **keys.describe(key)}


def describe_certificate(der: bytes) -> Attributes:
    """It only finds where the fields lie. What is in them is for the program that reads the certificate to judge."""
    signed = _fields(der)
    body = _fields(signed[0]) if len(signed) == 3 else []
    serial, *rest = (body[1:] if body and body[0].startswith(_VERSION) else body) or [b""]
    is_sound = serial.startswith(_INTEGER) and [field[:1] for field in rest[:5]] == [ber.SEQUENCE] * 5
    require(is_sound, CKR.ATTRIBUTE_VALUE_INVALID)
    _algorithm, issuer, _validity, subject, info = rest[:5]
    return {
        CKA.VALUE: der,
        CKA.SUBJECT: subject,
        CKA.ISSUER: issuer,
        CKA.SERIAL_NUMBER: serial,
        CKA.PUBLIC_KEY_INFO: info,
        CKA.CHECK_VALUE: hashlib.sha1(der).digest()[:CHECK_VALUE_BYTES],
    }


def first_defaults(der: bytes) -> Attributes:
    """The label and the ID that release 0.1.0 showed for a lone certificate."""
    fields, name = describe_certificate(der), None
    with suppress(ValueError, TypeError, LookupError, AttributeError, RecursionError):
        name = x509.Name.load(fields[CKA.SUBJECT]).native.get("common_name")
    return {CKA.ID: id_of(_info_of(der)), CKA.LABEL: name.encode() if isinstance(name, str) else b""}


def certified_key(der: bytes) -> numbers.PublicKey | None:
    """None for a type that MonPro lacks."""
    try:
        key = parse_key(_info_of(der))
    except InputError:
        return None
    return key if isinstance(key, numbers.PublicKey) else None


def fits_a_chain(der: bytes) -> bool:
    """Whether the list of certificates beside a key would give these very bytes back."""
    try:
        return ber.values(der) == [der]
    except InputError:
        return False


def id_of(public_key_info: bytes) -> bytes:
    return hashlib.sha256(public_key_info).digest()[:ID_BYTES]


def _info_of(der: bytes) -> bytes:
    info = describe_certificate(der)[CKA.PUBLIC_KEY_INFO]
    assert isinstance(info, bytes)
    return info


def _fields(value: bytes) -> list[bytes]:
    """Of the SEQUENCE that `value` starts with, or none."""
    fields: list[bytes] = []
    with suppress(ValueError, RecursionError):
        content = parser.parse(value)[4] if value.startswith(ber.SEQUENCE) else b""
        while content and len(fields) < _MOST_FIELDS:
            fields.append(content[: parser.peek(content)])
            content = content[len(fields[-1]) :]
        return fields
    return []
