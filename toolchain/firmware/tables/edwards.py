"""Ed25519's constants, for the prime engine."""

from monpro.spec.algorithms.ed25519 import ORDER as ORDER
from monpro.spec.algorithms.ed25519 import D
from monpro.spec.domains import X25519_PRIME as PRIME
from monpro.toolchain.firmware.tables import prime_engine
from monpro.toolchain.firmware.tables.source import Source, braces


def curve(source: Source, scalar_bits: int) -> str:
    """The initializer of a `struct curve`, whose comb takes scalars of `scalar_bits`."""
    bits = PRIME.bit_length()
    field = source.constant(
        "edwards",
        d=source.number(D, bits),
        two_d=source.array(prime_engine.packed([2 * D], PRIME)),
        root_of_minus_one=source.number(pow(2, (PRIME - 1) // 4, PRIME), bits),
        root_exponent=source.number((PRIME + 3) // 8, bits),
        comb=f"&(const struct prime_comb){prime_engine.resident_comb(source, 'EDWARDS_COMB', scalar_bits)}",
    )
    return braces(field_bits=bits, order=prime_engine.modulus(source, ORDER, is_prepared=True), field=field)
