"""The binary engine's microprograms.

Each is assembled twice: for the wired fields and, with `option` set, in Montgomery form for any other polynomial.
"""

from collections.abc import Callable, Sequence
from functools import cache, partial

from monpro.gateware.binary.element import POLYNOMIAL, POLYNOMIAL_INVERSE, Element, MontgomeryElement, timing
from monpro.gateware.binary.geometry import FIELDS, MAX_WORDS, REGISTERS, WORD_BITS
from monpro.gateware.binary.isa import Opcode
from monpro.gateware.engine.assembler import Assembler, Label
from monpro.gateware.engine.formula import Digit
from monpro.gateware.engine.isa import Control, Instruction, When

LADDER_TERMS = range(14, 19)
FIRST_FREE = LADDER_TERMS.stop
SCRATCH = range(24, REGISTERS)
SEED_SQUARINGS = 6


class Registers:
    """The registers that routines name, as one kind of element. Those from FIRST_FREE to SCRATCH are the caller's."""

    def __init__(self, kind: type[Element]) -> None:
        self.is_wired = kind is Element
        self.r_squared, self.argument, self.result, self.spare = (kind(register=number) for number in range(2, 6))
        self.x, self.y, self.root_b, self.factor = (kind(register=number) for number in range(6, 10))
        self.x1, self.z1, self.x2, self.z2 = (kind(register=number) for number in range(10, 14))
        self.ladder_terms = [kind(register=number) for number in LADDER_TERMS]


@cache
def assemble(digit_size: int) -> Assembler:
    program = Assembler()
    tuning = timing(digits=-(-FIELDS[0].degree // digit_size))
    wired, general = Registers(Element), Registers(MontgomeryElement)
    shared = ("r_squared", "argument", "result", "x", "y", "root_b", "factor")
    program.export(polynomial=POLYNOMIAL, **{name: getattr(wired, name) for name in shared})
    program.export(first_free=FIRST_FREE, free_registers=SCRATCH.start - FIRST_FREE, seed_squarings=SEED_SQUARINGS)

    def for_both(name: str, body: Callable[[Assembler, Registers], None], scratch: Sequence[int] = SCRATCH) -> None:
        with program.routine(name, tuning, scratch):
            with program.unless(When.OPTION):
                body(program, wired)
                program.leave()
            body(program, general)

    with program.routine("prepare", tuning, SCRATCH):
        _prepare(program, general)
    for_both("multiply", _multiply)
    for_both("half_trace", _half_trace)
    for_both("invert", _invert)
    for_both("recover", _recover, [*SCRATCH, *LADDER_TERMS])
    for_both("ladder", partial(_ladder, b_is_one=False))
    for_both("koblitz_ladder", partial(_ladder, b_is_one=True))
    return program


def _prepare(program: Assembler, r: Registers) -> None:
    """Finds Montgomery's constants from POLYNOMIAL, with R in `r_squared` and x R in `argument`, neither reduced.

    R is x to the power of `count` << SEED_SQUARINGS.
    """
    # f is its own inverse modulo x, and Newton's step g^2 f doubles the good bits.
    inverse = Element(register=POLYNOMIAL.register)
    for _ in range((MAX_WORDS * WORD_BITS).bit_length()):
        inverse = inverse.low_product(inverse).low_product(POLYNOMIAL)
    program.assign({POLYNOMIAL_INVERSE: inverse})
    for _ in range(SEED_SQUARINGS):
        program.assign({r.argument: r.argument.square()})
    with program.loop():
        program.assign({r.r_squared: r.r_squared * r.argument})


def _multiply(program: Assembler, r: Registers) -> None:
    program.assign({r.result: r.result * r.argument})


def _half_trace(program: Assembler, r: Registers) -> None:
    """result = the sum of argument^(4^i) for i up to `count`, which is (m - 1) / 2."""
    program.assign({r.result: r.argument + r.argument})
    with program.loop():
        program.assign({r.result: (r.result + r.argument).square().square()})
    program.assign({r.result: r.result + r.argument})


def _invert(program: Assembler, r: Registers) -> None:
    """result = argument^(2^m - 2), after Itoh and Tsujii. Throughout, result is argument^(2^run - 1).

    The scalar spells out the public m - 1: for each bit after its first, a one and then that bit; at the end, a zero.
    """
    program.assign({r.result: r.argument.copy()})
    program.emit(Instruction(Opcode.START_RUN))
    next_bit = program.place(Label())
    program.assign({}, [Digit(1)])
    with program.unless(When.WINDOW_ZERO):
        if r.is_wired:
            program.assign({r.spare: r.result.square_run_times()})
        else:
            program.assign({r.spare: r.result.copy()})
            program.emit(Instruction(Control.COUNT))
            with program.loop():
                program.assign({r.spare: r.spare.square()})
        program.assign({r.result: r.result * r.spare}, [Digit(1)])
        program.emit(Instruction(Opcode.EXTEND_RUN))
        program.jump(next_bit, When.WINDOW_ZERO)
        program.assign({r.result: r.result.square() * r.argument})
        program.jump(next_bit)
    program.assign({r.result: r.result.square()})


def _ladder(program: Assembler, r: Registers, *, b_is_one: bool) -> None:
    """(x, y) = k (x, y), after Lopez and Dahab, for a k of `count` bits. `factor` scales the coordinates, and is not 0.

    The scalar is k ^ (k << 1) from the top, where a one says to swap, and then what `invert` takes. The sum is the same
    either way, so only the doubling looks.
    """
    cross, other_cross, xx, zz, scaled_zz = r.ladder_terms
    # Between rounds the sum's x is still x2 + spare.
    program.assign({r.x2: r.x * r.factor, r.spare: r.x + r.x, r.z2: r.factor.copy()})
    program.assign({r.x1: r.factor.copy(), r.z1: r.x + r.x})
    with program.loop():
        # One assignment at a time: this order also hides latency across rounds, where the scheduler does not look.
        swap = Digit(1)
        program.assign({r.x2: r.x2 + r.spare})
        program.assign({cross: r.x1 * r.z2})
        program.assign({zz: r.z1.unless(swap, r.z2).square()}, [swap])
        program.assign({other_cross: r.x2 * r.z1})
        program.assign({xx: r.x1.unless(swap, r.x2).square()})
        if not b_is_one:
            program.assign({scaled_zz: r.root_b * zz})
        program.assign({r.z2: (cross + other_cross).square()})
        program.assign({r.spare: cross * other_cross})
        program.assign({r.x1: (xx + (zz if b_is_one else scaled_zz)).square()})
        program.assign({r.x2: r.x * r.z2})
        program.assign({r.z1: xx * zz})
    program.assign({r.x2: r.x2 + r.spare})
    program.call("recover")


def _recover(program: Assembler, r: Registers) -> None:
    """Gives the affine k P from the ladder's k P and (k + 1) P. If either is infinity, both coordinates become 0.

    Only the last two products are free of the random factor, so P and k P never meet.
    """
    swap = Digit(1)
    x1, x2 = r.x1.unless(swap, r.x2), r.x2.unless(swap, r.x1)
    z1, z2 = r.z1.unless(swap, r.z2), r.z2.unless(swap, r.z1)
    scaled, cross = r.x * z1, x1 * z2
    gap = x1 + scaled
    y = gap.square() * x2 + cross * (r.x * gap + r.y * z1)
    program.assign({r.argument: scaled * (r.z1 * r.z2), r.factor: scaled * cross, r.x2: y}, [swap])
    program.call("invert")
    program.assign({r.x: r.factor * r.result, r.y: r.x2 * r.result})
