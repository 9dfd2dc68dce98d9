"""PKCS #1 v1.5 decryption with implicit rejection in Python's integers, and blocks that are wrong in just one way."""

import hashlib
import hmac
import re
import struct


def size_of(private):
    return (private.n.bit_length() + 7) // 8


def encrypt_block(private, block):
    return pow(int.from_bytes(block), private.e, private.n).to_bytes(size_of(private))


def decrypt(private, ciphertext, secret=None):
    """OpenSSL's `secret` is d, and MonPro's p + q."""
    size = size_of(private)
    block = pow(int.from_bytes(ciphertext), private.d, private.n).to_bytes(size)
    if padding := re.match(rb"\x00\x02[^\x00]{8,}\x00", block):
        return block[padding.end() :]
    secret = private.p + private.q if secret is None else secret
    key = hmac.digest(hashlib.sha256(secret.to_bytes(size)).digest(), ciphertext, "sha256")

    def stream(label, count):
        pieces = (hmac.digest(key, i.to_bytes(2) + label + (8 * count).to_bytes(2), "sha256") for i in range(16))
        return b"".join(pieces)[:count]

    lengths = [each % (1 << (size - 10).bit_length()) for each in struct.unpack(">128H", stream(b"length", 256))]
    return stream(b"message", size)[size - [each for each in lengths if each < size - 10][-1] :]


def blocks(size):
    """Each block, and the message in it or None."""

    def padded(message, head=b"\0\2"):
        return head + (b"\0" + message).rjust(size - len(head), b"\x80")

    longest = bytes(i % 255 + 1 for i in range(size - 11))
    good = {"empty": b"", "longest": longest, "zeros in the message": b"\0\2\0"}
    wrong = {
        "first byte": padded(b"secret", b"\1\2"),
        "a signature's type": padded(b"secret", b"\0\1"),
        "no padding": padded(b"secret", b"\0\2\0"),
        "seven bytes of padding": padded(longest + b"!"),
        "zero": bytes(size),
        "no separator": b"\0\2".ljust(size, b"\1"),
    }
    return {name: (padded(message), message) for name, message in good.items()} | {
        name: (block, None) for name, block in wrong.items()
    }
