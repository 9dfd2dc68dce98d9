"""Keys in DER: PKCS #8, SubjectPublicKeyInfo, certificates and requests. Each algorithm reads what is inside."""

import re

from asn1crypto import core, keys

from monpro.errors import InputError
from monpro.keyfile import ber, numbers
from monpro.keyfile.certificates import certificates_of
from monpro.keyfile.contents import KeyFile
from monpro.keyfile.forms import PARAMETERS_ONLY, KeyFiles, each_form, unsupported
from monpro.keyfile.passphrase import Passphrases

_PKCS12_VERSION = core.Integer(3).dump()
# RFC 5958 states the public half under the tag [1].
_PUBLIC_KEY_TAGS = b"\x81\xa1"


def read_der(der: bytes, passphrases: Passphrases) -> KeyFile:
    """Tells the structures apart by the types of their fields, so a wrong PEM label does no harm."""
    fields = ber.members(der)
    match shape := ber.shape(fields):
        case "sb":
            return KeyFile(_public_key_info(der))
        case "ssb":
            return KeyFile(read_certificate(der), lambda: certificates_of(der))
        case "so":
            from monpro.keyfile.encryption import sealed_pkcs8

            return KeyFile(read_private(passphrases.unlock(sealed_pkcs8(der).open)))
        case "is" | "iss" if fields[0] == _PKCS12_VERSION:
            from monpro.keyfile.pkcs12 import read_pkcs12

            return read_pkcs12(der, passphrases)
        case "d0":
            from monpro.keyfile.chain import key_of_bundle

            return KeyFile(key_of_bundle(certificates_of(der)), lambda: certificates_of(der))
    public = next(filter(None, (files.read_own_public(der, shape) for files in each_form())), None)
    return KeyFile(public or read_private(der))


def read_private(der: bytes) -> numbers.PrivateKey:
    """Reads a private key that is not encrypted."""
    shape = ber.shape(ber.split(der))
    if shape.startswith("isso"):
        raise InputError(PARAMETERS_ONLY)
    if re.fullmatch(r"iso0?[1?]?", shape):
        return _private_key_info(der)
    if key := next(filter(None, (files.read_own_private(der, shape) for files in each_form())), None):
        return key
    if shape == "i" * 6:
        raise unsupported("DSA")
    raise ValueError("unknown structure")


def read_certificate(der: bytes) -> numbers.PublicKey:
    """Also reads a request."""
    for field in ber.split(ber.split(der)[0]):
        if ber.shape([field]) == "s" and ber.shape(ber.split(field)) == "sb":
            return _public_key_info(field)
    raise InputError("the key file is signed data without a public key, such as a revocation list")


def _public_key_info(der: bytes) -> numbers.PublicKey:
    identifier, field = ber.split(der)
    return _reader(identifier).read_public(identifier, ber.bits(field))


def _private_key_info(der: bytes) -> numbers.PrivateKey:
    _version, identifier, field, *rest = ber.split(der)
    stated = b"".join(ber.bits(field) for field in rest if field[0] in _PUBLIC_KEY_TAGS)
    return _reader(identifier).read_private(identifier, ber.octets(field), stated)


def _reader(identifier: bytes) -> KeyFiles:
    oid = ber.algorithm(identifier)[0]
    if files := next((files for files in each_form() if oid in files.oids), None):
        return files
    name = keys.PublicKeyAlgorithmId(oid).native
    raise unsupported("DSA" if name == "dsa" else name.capitalize())
