"""The powers of the roots of unity, as the transforms take them."""

DSA_MODULUS, DSA_ROOT = 8380417, 1753
KEM_MODULUS, KEM_ROOT = 3329, 17
KEM_START = 256
PAIRS_START = 384


def _reversed(index: int, bits: int) -> int:
    return int(f"{index:0{bits}b}"[::-1], 2)


def roots() -> list[int]:
    """FIPS 204's zetas (appendix B), then FIPS 203's, and its gammas for products of pairs (appendix A)."""
    return [
        *(pow(DSA_ROOT, _reversed(index, 8), DSA_MODULUS) for index in range(256)),
        *(pow(KEM_ROOT, _reversed(index, 7), KEM_MODULUS) for index in range(128)),
        *(pow(KEM_ROOT, 2 * _reversed(index, 7) + 1, KEM_MODULUS) for index in range(128)),
    ]
