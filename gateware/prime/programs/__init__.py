"""The prime engine's microprograms."""

from functools import cache

from monpro.gateware.prime.element import PrimeAssembler
from monpro.gateware.prime.programs import edwards, modulus, pair, power, resident, weierstrass, x25519


@cache
def assemble(ed25519: bool = False, pairs: bool = False) -> PrimeAssembler:
    program = PrimeAssembler()
    modulus.add_routines(program)
    power.add_routines(program)
    weierstrass.add_routines(program, is_large=ed25519)
    for family in x25519, *[edwards, resident] * ed25519, *[pair] * pairs:
        family.add_routines(program)
    return program
