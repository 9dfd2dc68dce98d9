"""Keys in DER: PKCS#1, SEC 1, PKCS#8, SubjectPublicKeyInfo, certificates and certificate requests."""

import re
from typing import Any

from asn1crypto import algos, core, keys

from monpro.errors import InputError
from monpro.keyfile import ber, numbers, points, schema
from monpro.keyfile.certificates import certificates_of
from monpro.keyfile.contents import KeyFile
from monpro.keyfile.names import find_curve, find_hash
from monpro.keyfile.passphrase import Passphrases
from monpro.spec.domains import CURVES, GROUPS, Curve, Group

PARAMETERS_ONLY = "the key file holds only parameters, not a key"

_PKCS12_VERSION = core.Integer(3).dump()
# RFC 5958 states the public half under the tag [1].
_PUBLIC_KEY_TAGS = b"\x81\xa1"


def read_der(der: bytes, passphrases: Passphrases) -> KeyFile:
    """Tells the structures apart by the types of their fields, so a wrong PEM label does no harm."""
    fields = ber.members(der)
    match ber.shape(fields):
        case "sb":
            return KeyFile(_public_key_info(der))
        case "ssb":
            return KeyFile(read_certificate(der), lambda: certificates_of(der))
        case "ii" | "iii":
            return KeyFile(_rsa_public(der, None))
        case "so":
            from monpro.keyfile.encryption import sealed_pkcs8

            return KeyFile(read_private(passphrases.unlock(sealed_pkcs8(der).open)))
        case "is" | "iss" if fields[0] == _PKCS12_VERSION:
            from monpro.keyfile.pkcs12 import read_pkcs12

            return read_pkcs12(der, passphrases)
        case "d0":
            from monpro.keyfile.chain import key_of_bundle

            return KeyFile(key_of_bundle(certificates_of(der)), lambda: certificates_of(der))
    return KeyFile(read_private(der))


def read_private(der: bytes) -> numbers.PrivateKey:
    """Reads a private key that is not encrypted."""
    shape = ber.shape(ber.split(der))
    if shape.startswith("isso"):
        raise InputError(PARAMETERS_ONLY)
    if re.fullmatch(r"iso0?[1?]?", shape):
        return _private_key_info(der)
    if shape.startswith("io"):
        return _ec_private(der, None)
    if shape.startswith("i" * 9):
        return _rsa_private(der, None)
    if shape == "i" * 6:
        raise unsupported("DSA")
    raise ValueError("unknown structure")


def read_certificate(der: bytes) -> numbers.PublicKey:
    """Also reads a request."""
    for field in ber.split(ber.split(der)[0]):
        if ber.shape([field]) == "s" and ber.shape(ber.split(field)) == "sb":
            return _public_key_info(field)
    raise InputError("the key file is signed data without a public key, such as a revocation list")


def is_x942(key: numbers.DhPublic | numbers.DhPrivate) -> bool:
    return bool(key.identifier) and ber.algorithm(key.identifier)[0] == schema.DH_X942


def unsupported(kind: str) -> InputError:
    return InputError(
        f"{kind:.80} keys are not supported: use RSA, an elliptic curve, {schema.RAW_TITLES} or Diffie-Hellman"
    )


def _public_key_info(der: bytes) -> numbers.PublicKey:
    identifier, field = ber.split(der)
    (oid, parameters), key = ber.algorithm(identifier), ber.bits(field)
    match oid:
        case schema.RSA | schema.RSA_X500 | schema.RSA_PSS:
            return _rsa_public(key, _pss(parameters) if oid == schema.RSA_PSS else None)
        case schema.EC:
            return points.from_encoding(_curve(parameters), key)
        case schema.DH | schema.DH_X942:
            return numbers.DhPublic(_group(oid, parameters), ber.unsigned(key), identifier)
    return _raw_kind(oid).public(key)


def _private_key_info(der: bytes) -> numbers.PrivateKey:
    _version, identifier, field, *rest = ber.split(der)
    (oid, parameters), key = ber.algorithm(identifier), ber.octets(field)
    match oid:
        case schema.RSA | schema.RSA_X500 | schema.RSA_PSS:
            return _rsa_private(key, _pss(parameters) if oid == schema.RSA_PSS else None)
        case schema.EC:
            return _ec_private(key, _curve(parameters) if parameters else None)
        case schema.DH | schema.DH_X942:
            return numbers.DhPrivate(_group(oid, parameters), ber.unsigned(key), identifier)
    stated = b"".join(ber.bits(field) for field in rest if field[0] in _PUBLIC_KEY_TAGS)
    return _raw_kind(oid).private(ber.octets(key), stated)


def _raw_kind(oid: str) -> schema.RawKind:
    for kind in schema.RAW_KINDS:
        if kind.oid == oid:
            return kind
    name = keys.PublicKeyAlgorithmId(oid).native
    raise unsupported("DSA" if name == "dsa" else name.capitalize())


def _rsa_public(der: bytes, pss: numbers.PssOnly | None) -> numbers.RsaPublic:
    n, e, *rest = map(ber.unsigned, ber.members(der))
    # Diffie-Hellman and DSA parameters are a short list of integers too.
    if rest or any(n == group.prime for group in GROUPS):
        raise InputError(PARAMETERS_ONLY)
    return numbers.RsaPublic(n, e, pss)


def _rsa_private(der: bytes, pss: numbers.PssOnly | None) -> numbers.RsaPrivate:
    if len(ber.split(der)) > 9:
        raise InputError("RSA keys with more than two primes are not supported")
    _version, n, e, d, p, q, dp, dq, qinv = map(ber.unsigned, ber.members(der))
    return numbers.RsaPrivate(n, e, d, p, q, dp, dq, qinv, pss)


def _pss(parameters: bytes) -> numbers.PssOnly:
    if not parameters.startswith(ber.SEQUENCE):
        return numbers.PssOnly()
    limits = algos.RSASSAPSSParams.load(parameters).native
    return numbers.PssOnly(
        find_hash(limits["hash_algorithm"]["algorithm"]),
        find_hash(limits["mask_gen_algorithm"]["parameters"]["algorithm"]),
        limits["salt_length"],
    )


def _ec_private(der: bytes, curve: Curve | None) -> numbers.EcPrivate:
    fields = ber.members(der)
    if not re.fullmatch("io0?1?", shape := ber.shape(fields)):
        raise ValueError("unknown structure")
    if "0" in shape:
        inner = _curve(*ber.split(fields[2]))
        if curve not in (None, inner):
            raise InputError("the key names two different curves")
        curve = inner
    if curve is None:
        raise InputError("the key does not name its curve")
    point = ber.bits(fields[-1]) if "1" in shape else b""
    scalar = int.from_bytes(ber.octets(fields[1]))
    return numbers.EcPrivate(curve, scalar, points.from_encoding(curve, point).point if point else b"")


def _curve(field: bytes) -> Curve:
    parameters = keys.ECDomainParameters.load(field)
    if parameters.name == "named":
        by_oid = {curve.oid: curve for curve in CURVES}
        return by_oid.get(parameters.chosen.dotted) or find_curve(parameters.chosen.native)
    if parameters.name == "specified":
        for curve in CURVES:
            if _spells_out(parameters.chosen, curve):
                return curve
    raise InputError("unsupported curve: its explicit parameters match none of the named curves")


def _spells_out(domain: Any, curve: Curve) -> bool:
    coefficients = [int.from_bytes(domain["curve"][name].native) for name in "ab"]
    if coefficients != [curve.a, curve.b] or domain["order"].native != curve.order:
        return False
    if domain["cofactor"].native not in (None, curve.cofactor) or _field(domain) != (curve.field, curve.modulus):
        return False
    base = points.from_encoding(curve, domain["base"].native).point
    expected = points.from_coordinates(curve, curve.x, curve.y).point
    # A binary curve's base may still be compressed. Its x fixes it up to a sign, which no private result depends on.
    return base[1:] == expected[1 : len(base)]


def _field(domain: Any) -> tuple[str, int]:
    parameters = domain["field_id"]["parameters"]
    if domain["field_id"]["field_type"].native == "prime_field":
        return "prime", parameters.native
    degree, _basis, middle = ber.split(parameters.dump())
    terms = ber.split(middle) if middle.startswith(ber.SEQUENCE) else [middle]
    exponents = [0, *map(ber.unsigned, (degree, *terms))]
    longest = max(curve.field_bits for curve in CURVES)
    return "binary", sum(1 << exponent for exponent in exponents) if max(exponents) <= longest else 0


def _group(oid: str, parameters: bytes) -> Group:
    prime, generator, *rest = ber.members(parameters)
    groups = {(group.prime, group.generator): group for group in GROUPS}
    group = groups.get((ber.unsigned(prime), ber.unsigned(generator)))
    if group is None:
        size, known = ber.unsigned(prime).bit_length(), ", ".join(group.name for group in GROUPS)
        raise InputError(f"unsupported Diffie-Hellman group of {size} bits: use one of {known}")
    if oid == schema.DH_X942 and ber.unsigned(rest[0]) != group.prime // 2:
        raise InputError(f"the key file is damaged: the order that it states is not that of {group.name}")
    return group
