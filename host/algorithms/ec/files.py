"""Elliptic-curve keys in SEC 1, PKCS #8, JSON Web Keys, and as bare points."""

import re
from typing import Any

from asn1crypto import keys

from monpro.algorithms.ec import SSH_HASHES, EcPrivate, EcPublic, points
from monpro.errors import InputError
from monpro.keyfile import ber
from monpro.keyfile.forms import KeyFiles
from monpro.keyfile.names import find_curve
from monpro.keyfile.web_key import WebKey
from monpro.spec.domains import CURVES, Curve

_EC = "1.2.840.10045.2.1"
_OCTET_STRING = b"\x04"


class _EcFiles(KeyFiles):
    title = "an elliptic curve"
    oids = (_EC,)
    ssh_kinds = tuple(SSH_HASHES)
    web_key_type, web_kinds = "EC", ("P-256", "P-384", "P-521", "secp256k1")

    def __init__(self) -> None:
        self.curves = {curve.name: curve.aliases for curve in CURVES}

    def read_public(self, identifier: bytes, content: bytes) -> EcPublic:
        return points.from_encoding(_curve(ber.algorithm(identifier)[1]), content)

    def read_private(self, identifier: bytes, content: bytes, stated_public: bytes) -> EcPrivate:
        parameters = ber.algorithm(identifier)[1]
        return _private(content, _curve(parameters) if parameters else None)

    def read_own_private(self, der: bytes, shape: str) -> EcPrivate | None:
        return _private(der, None) if shape.startswith("io") else None

    def read_web_key(self, key: WebKey) -> EcPublic | EcPrivate:
        curve = find_curve(key.text("crv"))
        public = points.from_coordinates(curve, key.integer("x"), key.integer("y"))
        return EcPrivate(curve, key.integer("d"), public.point) if "d" in key else public

    def curve_of(self, key: EcPublic | EcPrivate) -> str:
        return key.curve.name

    def may_be_point(self, data: bytes, curve: str) -> bool:
        return _sec1(data, find_curve(curve)) is not None

    def read_point(self, data: bytes, curve: str) -> EcPublic:
        return points.from_encoding(find_curve(curve), _sec1(data, find_curve(curve)) or b"")

    def identifier(self, key: EcPublic) -> bytes:
        return ber.sequence(_EC, key.curve.oid)

    def public_content(self, key: EcPublic) -> bytes:
        return key.point

    def private_content(self, key: EcPrivate) -> bytes:
        fields = keys.ECPrivateKey({"version": 1, "private_key": key.scalar, "public_key": key.point})
        fields.set_key_size(key.curve.order_bytes)
        return bytes(fields.dump(force=True))


FILES = _EcFiles()


def _private(der: bytes, curve: Curve | None) -> EcPrivate:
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
    return EcPrivate(curve, scalar, points.from_encoding(curve, point).point if point else b"")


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


def _sec1(data: bytes, curve: Curve) -> bytes | None:
    """Also takes x and y without the leading byte, and a point inside an OCTET STRING."""
    size = curve.field_bytes
    if len(data) == 2 * size:
        return b"\x04" + data
    for forms, length in ((b"\x02\x03", 1 + size), (b"\x04\x06\x07", 1 + 2 * size)):
        header = _OCTET_STRING + (b"\x81" if length > 127 else b"") + bytes([length])
        for point in (data, data.removeprefix(header)):
            if len(point) == length and point[0] in forms:
                return point
    return None
