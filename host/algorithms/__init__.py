"""The host's side of each algorithm, in a package of its name. `base.py` has the contract."""

import importlib
from functools import cache

from monpro.algorithms.base import HostAlgorithm
from monpro.keyfile.numbers import ParsedKey
from monpro.spec.algorithms import ALGORITHMS


@cache
def algorithm_for(kind: int) -> HostAlgorithm:
    algorithm: HostAlgorithm = importlib.import_module(f"{__name__}.{ALGORITHMS[kind].name}").ALGORITHM
    return algorithm


def each_algorithm() -> list[HostAlgorithm]:
    return list(map(algorithm_for, ALGORITHMS))


def algorithm_of(key: ParsedKey) -> HostAlgorithm:
    return next(algorithm for algorithm in each_algorithm() if isinstance(key, algorithm.classes))
