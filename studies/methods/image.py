"""Runs methods on the benchmark image; see image.c."""

import re
import socket
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from statistics import mean

from monpro.spec.errors import DeviceError
from monpro.studies.methods.case import WORD_BYTES, Case, pack
from monpro.studies.methods.counts import RAM_BYTES, ROM_BYTES
from monpro.studies.methods.table import Method

_GREETING = 0xFFFFFFFF
_COUNTED = re.findall(r"(?m)^    COUNT_(\w+),", Path(__file__).with_name("method.h").read_text())
LONG_CYCLES = 250_000
"""A run that takes more is made once, since neither cold caches nor the operands then matter much."""


@dataclass(frozen=True)
class Run:
    cycles: int
    counts: dict[str, int]
    results: list[int]


class Image:
    """The other end of a stream that leads to an image with those `functions`.

    On the SoC, `code_bytes` gives the size of all of them together.
    """

    def __init__(
        self, stream: socket.socket, functions: Sequence[str], code_bytes: Callable[[], int] | None = None
    ) -> None:
        stream.settimeout(None)  # A method that hangs is ended by the SoC's watchdog.
        self._stream, self._functions, self._code_bytes = stream, functions, code_bytes
        self._receive(1, "starting")

    def run(self, method: Method, case: Case, runs: int = 1) -> Run:
        """Checks the result. The cycles are those of the last run."""
        return Run(*self._request(method, case, runs, measures_stack=False))

    def _request(
        self, method: Method, case: Case, runs: int, *, measures_stack: bool
    ) -> tuple[int, dict[str, int], list[int]]:
        count, index = case.count, self._functions.index(method.function)
        parts = [pack(count + 1, case.modulus), pack(count, *case.a), pack(count, *case.b), case.constants]
        sizes = [*(len(part) // WORD_BYTES for part in parts), count * len(case.expected)]
        self._stream.sendall(pack(1, index, runs, measures_stack, case.bits, case.inverse, *sizes) + b"".join(parts))
        cost = self._receive(1, method.name)
        if cost == _GREETING:
            raise DeviceError(f"{method.name} reset the SoC at {case.bits} bits: by a fault, or without keep_alive")
        results = [self._receive(count, method.name) for _ in case.expected]
        counts = {name.lower().replace("_", " "): self._receive(1, method.name) for name in _COUNTED}
        if not case.accepts(results):
            raise DeviceError(f"{method.name} gave a wrong result at {case.bits} bits")
        return cost, counts, results

    def time(self, method: Method, bits: int) -> int:
        cases = _cases(method, bits)
        first = self.run(method, cases[0]).cycles
        return first if first > LONG_CYCLES else round(mean(self.run(method, case, 2).cycles for case in cases))

    def count(self, method: Method, bits: int) -> dict[str, float]:
        runs = [self.run(method, case) for case in _cases(method, bits)]
        return {name: mean(run.counts[name] for run in runs) for name in method.counts(bits)}

    def footprint(self, method: Method, bits: int) -> dict[str, float]:
        """The method's stack, and the code of its whole build with the `key_bytes`."""
        assert self._code_bytes is not None
        assert method.key_bytes is not None
        stack, _, _ = self._request(method, _cases(method, bits)[0], 1, measures_stack=True)
        return {RAM_BYTES: stack, ROM_BYTES: self._code_bytes() + method.key_bytes}

    def _receive(self, words: int, activity: str) -> int:
        data = self._stream.recv(words * WORD_BYTES, socket.MSG_WAITALL)
        if len(data) != words * WORD_BYTES:
            raise DeviceError(f"the benchmark image did not finish {activity}")
        return int.from_bytes(data, "little")


def _cases(method: Method, bits: int) -> list[Case]:
    """Every method of one size draws the same numbers."""
    draw = Random(bits)
    return [method.problem.pose(bits, draw) for _ in range(method.problem.samples)]
