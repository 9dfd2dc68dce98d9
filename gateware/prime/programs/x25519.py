"""The Montgomery ladder of RFC 7748."""

from monpro.gateware.engine.formula import Digit
from monpro.gateware.prime.element import INNER_LOOP_TRIES, PrimeAssembler, look_up, register, timing
from monpro.gateware.prime.programs.modulus import FIRST_TABLE, PRODUCT_BOUND

U, A24, X2, Z2, X3, Z3 = (register(FIRST_TABLE + index, PRODUCT_BOUND) for index in range(6))
SCRATCH = range(FIRST_TABLE + 6, FIRST_TABLE + 22)


def add_routines(program: PrimeAssembler) -> None:
    program.export(ladder_u=U, ladder_a24=A24, ladder_x2=X2, ladder_z2=Z2, ladder_x3=X3, ladder_z3=Z3)

    # Each of `count` rounds takes three bits. The sum is the same either way round, so the first only says which point
    # to double. The second swaps the results, and so masks the next round's first. The third, a zero, keeps those two
    # from following each other in the window.
    with program.routine("ladder", timing(digits=18, groups=3), SCRATCH), program.loop():
        choice, mask, gap = Digit(1), Digit(1), Digit(1)
        a, b, c, d = X2 + Z2, X2 - Z2, X3 + Z3, X3 - Z3
        da, cb = d * a, c * b
        aa, bb = look_up([a, c], choice).square(), look_up([b, d], choice).square()
        e = aa - bb
        xs, zs = [aa * bb, (da + cb).square()], [e * (aa + A24 * e), U * (da - cb).square()]
        results = {X2: xs, Z2: zs, X3: xs[::-1], Z3: zs[::-1]}
        program.assign({to: look_up(pair, mask) for to, pair in results.items()}, [choice, mask, gap], INNER_LOOP_TRIES)
