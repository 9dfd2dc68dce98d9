"""The one table of cores. A new core is a file under studies/cores/ and a row here."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from monpro.studies.cores import arithmetic, ciphers, sweeps
from monpro.studies.cores.arithmetic import TRINOMIALS, goodman_design, kato_design, savas_design
from monpro.studies.cores.design import Design
from monpro.studies.cores.engines import BINARY_PRODUCT, BINARY_SQUARE, PRIME_POWERS, PRIME_PRODUCT, TRIPLE_DES, Engine
from monpro.studies.cores.job import Job
from monpro.studies.study import Counts, Problem, Study


@dataclass(frozen=True)
class Core(Study[Job]):
    """`design` gives the gateware for a size."""

    design: Callable[[int], Design]
    engine: Engine | None = None


def _fixed(maker: str, *parameters: int) -> Callable[[int], Design]:
    return lambda _bits: Design(maker, parameters)


def _trinomial(maker: str) -> Callable[[int], Design]:
    return lambda m: Design(maker, (m, TRINOMIALS[m]))


def _latency(published: int) -> Callable[[int], Counts]:
    return lambda _bits: {"latency": published}


def _finalist(name: str, problem: Problem[Job], key_cycles: int) -> Core:
    design = _fixed(f"dandalis.{name}:{name.title()}")
    return Core(f"dandalis-{name}", problem, design, counts=lambda bits: {"key cycles": {128: key_cycles}.get(bits)})


CORES = (
    Core("savas-prime", arithmetic.savas(is_binary=False), savas_design, PRIME_PRODUCT),
    Core("savas-binary", arithmetic.savas(is_binary=True), savas_design, BINARY_PRODUCT),
    Core("goodman-prime", arithmetic.goodman("prime"), goodman_design, PRIME_PRODUCT),
    Core("goodman-binary", arithmetic.goodman("binary"), goodman_design, BINARY_PRODUCT),
    Core("goodman-divide", arithmetic.goodman("divide"), goodman_design),
    Core(
        "grossschaedl-barrett",
        arithmetic.BARRETT,
        lambda bits: Design("grossschaedl:BarrettMultiplier", (bits,)),
        PRIME_PRODUCT,
    ),
    Core(
        "wu-multiply",
        arithmetic.trinomial(is_square=False),
        _trinomial("wu:TrinomialMultiplier"),
        BINARY_PRODUCT,
        counts=lambda m: {"AND gates": m * m, "XOR gates": m * m - (m // 2 if 2 * TRINOMIALS[m] == m else 1)},
    ),
    Core(
        "wu-square",
        arithmetic.trinomial(is_square=True),
        _trinomial("wu:TrinomialSquarer"),
        BINARY_SQUARE,
        counts=lambda m: {"XOR gates": m // 2},
    ),
    Core(
        "kato-four-units",
        arithmetic.TWO_POWERS,
        partial(kato_design, 4),
        PRIME_POWERS,
        counts=lambda _: {"rounds": None},
    ),
    Core(
        "kato-three-units",
        arithmetic.TWO_POWERS,
        partial(kato_design, 3),
        PRIME_POWERS,
        baseline="kato-four-units",
        counts=lambda _: {"rounds": None},
    ),
    Core("trimberger-des", ciphers.DES, _fixed("trimberger:PipelinedDes", 1), TRIPLE_DES, counts=_latency(16)),
    Core("trimberger-deep-des", ciphers.DES, _fixed("trimberger:PipelinedDes", 3), TRIPLE_DES, counts=_latency(48)),
    Core(
        "patterson-serpent",
        ciphers.KEYED_SERPENT,
        _fixed("patterson:KeyedSerpent", ciphers.BUILT_IN_KEY),
        counts=_latency(34),
    ),
    _finalist("mars", ciphers.finalist("MARS"), 50),
    _finalist("rc6", ciphers.finalist("RC6"), 3),
    _finalist("rijndael", ciphers.AES, 2),
    _finalist("serpent", ciphers.finalist("Serpent"), 3),
    _finalist("twofish", ciphers.finalist("Twofish"), 4),
    Core(
        "pornin-sweep", sweeps.SWEEP, _fixed("pornin:Sweep", sweeps.LANES, sweeps.MOST_DIMENSIONS, sweeps.TESTED_BITS)
    ),
)
