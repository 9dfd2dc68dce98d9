"""The CPU's problem in Pornin and Stern's search; see pornin/eliminate.c. A size is the equations of one guess."""

from collections.abc import Iterator, Sequence
from itertools import islice, product
from random import Random

from monpro.studies.methods import a5
from monpro.studies.methods.case import Case, pack
from monpro.studies.study import Problem

GUESSED_STEPS = 3  # As in pornin/eliminate.c.
GUESSES = len(a5.MOVES) ** GUESSED_STEPS
SIZES = range(45, 61, a5.EQUATIONS_A_STEP)


def slice_around(state: int, bits: int) -> Case:
    """The CPU is told the state's output, and its moves but for the last `GUESSED_STEPS`."""
    steps = bits // a5.EQUATIONS_A_STEP
    told, output = a5.moves_of(state, steps - GUESSED_STEPS), a5.output_of(state, steps)
    guesses = product(range(len(a5.MOVES)), repeat=GUESSED_STEPS)
    spaces = [number for guess in guesses for number in _numbers(a5.solutions([*told, *guess], output))]
    constants = pack(1, output >> len(told))
    for register, shifts in zip(a5.REGISTERS, a5.shifts_after(told), strict=True):
        constants += b"".join(pack(2, *a5.forms(register, shifts + more)) for more in range(GUESSED_STEPS + 1))
    return Case(bits, 0, 0, _numbers(a5.solutions(told, output)), [], [len(spaces), *spaces], constants, words=2)


def _numbers(space: a5.Space) -> list[int]:
    return [len(space) - 1, *space] if space else []


def spaces_in(results: Sequence[int]) -> Iterator[a5.Space]:
    numbers = iter(results[1:])
    for dimensions in numbers:
        yield list(islice(numbers, 1 + dimensions))


def _pose(bits: int, draw: Random) -> Case:
    return slice_around(draw.randrange(1 << a5.STATE_BITS), bits)


ELIMINATION = Problem(f"{GUESSES} guesses at A5/1's moves, solved", _pose, SIZES, (54,), (60,))
