"""The gateware's problem in Pornin and Stern's search. A size is the equations of one guess."""

from random import Random

from monpro.studies.cores.job import CYCLES, Job, Trace, exactly
from monpro.studies.methods import a5
from monpro.studies.methods.guesses import SIZES
from monpro.studies.study import Problem

# Both are as on one of the paper's chips.
LANES, TESTED_BITS = 12, 32
MOST_DIMENSIONS = 22
"""A larger space has more states than a simulated job has time for."""


def _whole(trace: Trace) -> dict[str, float]:
    return {CYCLES: trace.given[-1] + 1 - trace.taken[0]}


def sweeping(space: a5.Space, output: int) -> Job:
    """It is timed with the loading of the space."""
    origin, *basis = space
    last = {"vector": origin, "is_origin": 1, "output": output % (1 << TESTED_BITS)}
    expected = [*a5.matches(space, output, TESTED_BITS), 1 << len(basis)]
    return exactly([*({"vector": vector} for vector in basis), last], expected, _whole)


def _pose(bits: int, draw: Random) -> Job:
    """The space of a drawn state's own guess. Its equations are independent, so that it has the paper's size."""
    while True:
        state = draw.randrange(1 << a5.STATE_BITS)
        output = a5.output_of(state, TESTED_BITS)
        space = a5.solutions(a5.moves_of(state, bits // a5.EQUATIONS_A_STEP), output)
        if len(space) - 1 == a5.STATE_BITS - bits:
            return sweeping(space, output)


SWEEP = Problem("sweep of one guess's states of A5/1", _pose, SIZES, (54,), (54,), samples=1)
