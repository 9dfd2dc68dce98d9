"""RSA keys of chosen shapes, from seeded primes."""

import functools
import hashlib
import math
import random

from monpro.algorithms.rsa import RsaPrivate, RsaPublic
from monpro.keyfile.write import private_pem

_SMALL_PRIMES = math.prod(n for n in range(2, 2000) if all(n % divisor for divisor in range(2, math.isqrt(n) + 1)))


def from_primes(p, q, e=65537):
    d = pow(e, -1, math.lcm(p - 1, q - 1))
    return RsaPrivate(p * q, e, d, p, q, d % (p - 1), d % (q - 1), pow(q, -1, p))


def pem(key):
    return private_pem(key, RsaPublic(key.n, key.e))


@functools.cache
def prime(bits, seed=0, e=65537):
    """Its top two bits are set, so a product of two has the sum of their lengths."""
    return next_prime(random.Random(f"{bits} {seed}").getrandbits(bits) | 3 << bits - 2, e)


def next_prime(start, e=65537, step=2):
    candidate = start | 1
    while not (math.gcd(candidate - 1, e) == 1 and is_prime(candidate)):
        candidate += step
    return candidate


def is_prime(n):
    """Fermat's test, which is enough for numbers that nobody chose to fool it."""
    return math.gcd(n, _SMALL_PRIMES) == 1 and all(pow(base, n - 1, n) == 1 for base in (2, 3))


def oaep_block(message, size, seed, *, first=0, label=b"", separator=b"\1"):
    """EME-OAEP with SHA-256, whose parts can be made wrong."""

    def masked(value, source):
        mask = b"".join(hashlib.sha256(source + counter.to_bytes(4)).digest() for counter in range(16))
        return bytes(a ^ b for a, b in zip(value, mask, strict=False))

    body = masked(hashlib.sha256(label).digest() + (separator + message).rjust(size - 65, b"\0"), seed.to_bytes(32))
    return int.from_bytes(bytes([first]) + masked(seed.to_bytes(32), body) + body)
