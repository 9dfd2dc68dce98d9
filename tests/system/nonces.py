"""Which signatures need a second nonce, and so more cycles."""

import hmac


def first_nonce_is_accepted(curve, scalar, digest):
    """Follows RFC 6979, section 3.2, with SHA-256."""
    bits, size = curve.order.bit_length(), curve.order_bytes

    def leftmost(string):
        return int.from_bytes(string) >> max(0, 8 * len(string) - bits)

    key, value, stream = bytes(32), b"\1" * 32, b""
    for half in (b"\0", b"\1"):
        material = scalar.to_bytes(size) + (leftmost(digest) % curve.order).to_bytes(size)
        key = hmac.digest(key, value + half + material, "sha256")
        value = hmac.digest(key, value, "sha256")
    while len(stream) < size:
        value = hmac.digest(key, value, "sha256")
        stream += value
    return 0 < leftmost(stream) < curve.order
