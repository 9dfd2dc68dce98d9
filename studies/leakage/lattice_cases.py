"""The inputs of ML-KEM's and ML-DSA's traces, as in `cases.py`."""

import hashlib
from random import Random

from monpro.spec.algorithms import ml_dsa, ml_kem
from monpro.studies.leakage.rig import Case, Routine

_COEFFICIENTS = 256
_KEM_MODULUS, _KEM_RANK = 3329, 2
_DSA_ETA, _DSA_POLYNOMIALS = 2, 8
_MATRIX_SEED = bytes(range(32))
"""The same in every set of traces, as each matrix takes its own time to sample."""
_MOST_LONG_COEFFICIENTS = 20
"""An attempt has 1.4 on average."""


def decapsulation(secrets: Random, constants: Random, same_result: bool) -> Case:
    """The secret is s. The ciphertext is not valid, so the result is the same for all."""
    public = _polynomials(constants, _KEM_RANK, _KEM_MODULUS) + _MATRIX_SEED
    z, ciphertext = constants.randbytes(32), constants.randbytes(ml_kem.CIPHERTEXT_BYTES[512])
    return Case(
        Routine.DECAPSULATE,
        [512, public, ciphertext],
        [z + _polynomials(secrets, _KEM_RANK, _KEM_MODULUS)],
        lambda reply: reply == [hashlib.shake_256(z + ciphertext).digest(ml_kem.SECRET_BYTES)],
    )


def attempt(secrets: Random, constants: Random, same_result: bool) -> Case:
    """The secret is K, s1 and s2. The masks are random, so the result can only be checked to be likely."""
    total = _DSA_POLYNOMIALS * _COEFFICIENTS
    return Case(
        Routine.ATTEMPT,
        [44, _MATRIX_SEED.ljust(ml_dsa.PUBLIC_BYTES[44], b"\0"), constants.randbytes(ml_dsa.MU_BYTES)],
        [secrets.randbytes(32) + _polynomials(secrets, _DSA_POLYNOMIALS, 2 * _DSA_ETA + 1)],
        lambda reply: 0 <= total - int.from_bytes(reply[0], "little") <= _MOST_LONG_COEFFICIENTS,
    )


def _polynomials(draw: Random, count: int, bound: int) -> bytes:
    bits = bound.bit_length()
    packed = sum(draw.randrange(bound) << bits * index for index in range(count * _COEFFICIENTS))
    return packed.to_bytes(count * _COEFFICIENTS * bits // 8, "little")
