"""The DER form of ECDSA signatures."""

from cryptography.hazmat.primitives.asymmetric.utils import decode_dss_signature


def decode_der(signature: bytes) -> tuple[int, int] | None:
    """Gives r and s, or None for anything but the one strict encoding of two non-negative integers."""
    try:
        return decode_dss_signature(bytes(signature))
    except ValueError:
        return None
