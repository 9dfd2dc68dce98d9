"""What the gateware's source says of its signals, and Migen does not keep: names in tuples, and the names of states."""

import ast
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum
from functools import cache
from itertools import islice
from pathlib import Path
from types import FrameType
from typing import Any
from unittest.mock import patch

from migen import Signal
from migen.fhdl.structure import DUID, _Operator


class SourceNames:
    def __init__(self) -> None:
        self._variables: dict[int, str] = {}
        self._states: defaultdict[int, dict[int, str]] = defaultdict(dict)
        self._generated: Counter[FrameType] = Counter()

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Notes all that is built meanwhile, and changes none of it."""
        original = DUID.__init__

        def note(value: Any) -> None:
            original(value)
            if isinstance(value, Signal):
                self._note_variable(value, sys._getframe(1))
            elif isinstance(value, _Operator):
                arguments = sys._getframe(1).f_locals
                self._note_comparison(arguments["op"], arguments["operands"])

        with patch.object(DUID, "__init__", note):
            yield

    def variable(self, signal: Signal) -> str:
        return str(signal.name_override or self._variables.get(signal.duid) or signal.backtrace[-1][0])

    def states(self, signal: Signal) -> dict[int, str]:
        """By value: those of an FSM, or of each enumeration that the signal is compared with."""
        of_fsm = {value: str(name).rpartition(":")[2] for value, name in getattr(signal, "_enumeration", {}).items()}
        named = of_fsm or self._states.get(signal.duid, {})
        return {value: name for value, name in named.items() if 0 <= value < 1 << len(signal)}

    def _note_comparison(self, op: str, operands: list[Any]) -> None:
        if op in ("==", "!=") and isinstance(operands[0], Signal) and isinstance(operands[1], IntEnum):
            self._states[operands[0].duid] |= {member.value: member.name for member in type(operands[1])}

    def _note_variable(self, signal: Signal, frame: FrameType) -> None:
        while frame.f_back and frame.f_globals["__name__"].startswith("migen."):
            frame = frame.f_back
        ordinal = None
        if frame.f_back and frame.f_code.co_name in ("<genexpr>", "<listcomp>"):
            ordinal = self._generated[frame]
            self._generated[frame] += 1
        if frame.f_globals["__name__"].startswith("monpro."):
            line, _, column, _ = next(islice(frame.f_code.co_positions(), frame.f_lasti // 2, None))
            names = _unpacked_names(frame.f_code.co_filename).get((line or 0, column or 0), [])
            if (ordinal or 0) < len(names):
                self._variables[signal.duid] = names[ordinal or 0]


@cache
def _unpacked_names(file: str) -> dict[tuple[int, int], list[str]]:
    """The variables that get the results of a call, by the line and column where it starts."""
    found: dict[tuple[int, int], list[str]] = {}
    for node in ast.walk(ast.parse(Path(file).read_text())):
        if isinstance(node, ast.Assign) and isinstance(target := node.targets[0], ast.Tuple):
            names = [ast.unparse(each).rpartition(".")[2].strip("*_") for each in target.elts]
            if isinstance(node.value, ast.Tuple):
                values = zip(node.value.elts, names, strict=False)
                found |= {(value.lineno, value.col_offset): [name] for value, name in values if name.isidentifier()}
            elif isinstance(node.value, ast.GeneratorExp | ast.ListComp) and all(map(str.isidentifier, names)):
                found[node.value.elt.lineno, node.value.elt.col_offset] = names
    return found
