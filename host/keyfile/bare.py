"""Public keys with nothing around them, as smart cards, PKCS #11 and wallets give them out."""

from monpro.errors import InputError
from monpro.keyfile import numbers, points
from monpro.keyfile.names import find_curve
from monpro.keyfile.schema import RAW_KINDS
from monpro.spec.domains import CURVES, Curve

_OCTET_STRING = b"\x04"


def read_bare_point(data: bytes, curve_name: str) -> numbers.PublicKey | None:
    """None unless `data` has the form of a point of that curve."""
    for kind in RAW_KINDS:
        if kind.name == curve_name:
            return kind.public(data) if len(data) == kind.size else None
    curve = find_curve(curve_name)
    encoding = _sec1(data, curve)
    return points.from_encoding(curve, encoding) if encoding else None


def refuse_bare_point(data: bytes, curve_name: str | None) -> None:
    """Raises if `data` could be a point, of a curve that is not `curve_name`."""
    fitting = [curve.name for curve in CURVES if _sec1(data, curve)]
    fitting += [kind.name for kind in RAW_KINDS if len(data) == kind.size]
    if fitting and curve_name:
        raise InputError(f"{len(data)} bare bytes are no {curve_name} point: --curve could be {' or '.join(fitting)}")
    if fitting:
        advice = f"if they are a public key, name its curve with --curve ({' or '.join(fitting)})"
        raise InputError(f"the key file holds {len(data)} bare bytes: {advice}")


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
