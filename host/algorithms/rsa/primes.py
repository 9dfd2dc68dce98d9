"""Completes RSA keys whose files leave out the numbers of the Chinese remainder theorem, or the primes too."""

import math

from monpro.algorithms.rsa import RsaPrivate
from monpro.errors import InputError
from monpro.spec.wire import INTEGER_BYTES

# Each splits a true modulus at least every other time.
_BASES = (2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53, 59, 61, 67, 71, 73, 79, 83, 89)
_MAX_E_BITS = 256
_MISFIT = "the RSA key's numbers do not belong together"


def complete(n: int, e: int, d: int, primes: tuple[int, int] | None = None) -> RsaPrivate:
    if max(n, d, *primes or ()).bit_length() > 8 * INTEGER_BYTES or e.bit_length() > _MAX_E_BITS:
        raise InputError(f"the RSA key is longer than {8 * INTEGER_BYTES} bits, or its e than {_MAX_E_BITS}")
    p, q = primes or _factor(n, e * d - 1)
    if p * q != n or min(p, q) < 2 or math.gcd(p, q) != 1:
        raise InputError(_MISFIT)
    return RsaPrivate(n, e, d, p, q, d % (p - 1), d % (q - 1), pow(q, -1, p))


def _factor(n: int, order: int) -> tuple[int, int]:
    """SP 800-56B, appendix C.1, at one exponentiation a base. `cryptography`'s version has no useful bound."""
    if order < 1 or n < _BASES[-1]:
        raise InputError(_MISFIT)
    if pow(2, n - 1, n) == 1:
        raise InputError("the RSA key's modulus is a prime, not a product of two")
    if 1 < (p := math.gcd(n, order)) < n:  # A power of a prime, which no base would split.
        return p, n // p
    squarings = (order & -order).bit_length() - 1
    for base in _BASES:
        root = pow(base, order >> squarings, n)
        for _ in range(squarings):
            if (square := root * root % n) == 1:
                break
            root = square
        else:
            break
        if 1 < (p := math.gcd(root - 1, n)) < n:
            return max(p, n // p), min(p, n // p)
    raise InputError(_MISFIT)
