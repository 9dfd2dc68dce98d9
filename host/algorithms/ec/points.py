"""Curve points in the forms of SEC 1."""

from monpro.algorithms.ec import EcPublic
from monpro.errors import InputError
from monpro.spec.domains import Curve

_COMPRESSED = (b"\x02", b"\x03")
_UNCOMPRESSED = b"\x04"
_HYBRID = (b"\x06", b"\x07")


def from_coordinates(curve: Curve, x: int, y: int) -> EcPublic:
    if max(x, y).bit_length() > 8 * curve.field_bytes:
        raise InputError(f"the point is too long for {curve.name}")
    return EcPublic(curve, _UNCOMPRESSED + x.to_bytes(curve.field_bytes) + y.to_bytes(curve.field_bytes))


def from_encoding(curve: Curve, point: bytes) -> EcPublic:
    form, coordinates = point[:1], point[1:]
    if form in (_UNCOMPRESSED, *_HYBRID) and len(coordinates) == 2 * curve.field_bytes:
        if form in _HYBRID and curve.field == "prime" and (form[0] ^ coordinates[-1]) & 1:
            raise InputError("the public key is damaged: its first byte contradicts its y")
        return EcPublic(curve, _UNCOMPRESSED + coordinates)
    if form in _COMPRESSED and len(coordinates) == curve.field_bytes:
        return EcPublic(curve, point) if curve.field == "binary" else _decompress(curve, point)
    if point == b"\x00":
        raise InputError("the public key is the point at infinity")
    raise InputError(f"the public key is not an encoding of a {curve.name} point")


def _decompress(curve: Curve, point: bytes) -> EcPublic:
    from cryptography.hazmat.primitives.asymmetric.ec import EllipticCurvePublicKey

    from monpro.keyfile.objects import curve_object

    try:
        numbers = EllipticCurvePublicKey.from_encoded_point(curve_object(curve), point).public_numbers()
    except ValueError:
        raise InputError(f"the point is not on the curve {curve.name}") from None
    return from_coordinates(curve, numbers.x, numbers.y)
