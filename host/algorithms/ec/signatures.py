"""The DER form of ECDSA signatures."""

from cryptography.hazmat.primitives.asymmetric.utils import decode_dss_signature, encode_dss_signature


def decode_der(signature: bytes) -> tuple[int, int] | None:
    """Gives r and s, or None for anything but the one strict encoding of two non-negative integers."""
    try:
        return decode_dss_signature(bytes(signature))
    except ValueError:
        return None


def to_der(fixed_width: bytes) -> bytes:
    half = len(fixed_width) // 2
    return encode_dss_signature(int.from_bytes(fixed_width[:half]), int.from_bytes(fixed_width[half:]))


def to_fixed_width(order_bytes: int, der: bytes) -> bytes:
    """Empty if `der` is malformed."""
    try:
        return b"".join(half.to_bytes(order_bytes) for half in decode_der(der) or ())
    except OverflowError:
        return b""
