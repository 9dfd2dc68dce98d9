"""Prints Migen's statements as Verilog in which every operand has the width of its place, so that linters pass it.

LiteX leaves extending and cutting to Verilog's rules (IEEE 1364-2005, 5.4 and 5.5). This applies those rules to what
LiteX would print, and writes their result out, so both texts mean the same.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any
from unittest.mock import patch

from litex.gen.fhdl import verilog
from litex.gen.fhdl.expression import _generate_expression
from migen.fhdl.structure import Case, Cat, Constant, If, Replicate, Signal, _Assign, _Slice
from migen.fhdl.tools import is_variable, list_targets

_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
_SHIFTS = ("<<<", ">>>")
_INDENT = "    "


@dataclass(frozen=True)
class _Term:
    """An expression, with the width and sign that Verilog gives it where it stands alone."""

    kind: str
    """An operator, `m` for a choice, `number`, `bits` of a signal, or `cat` with the lowest operand first."""
    width: int
    is_signed: bool = False
    operands: Sequence["_Term"] = ()
    name: str = ""
    """Of the signal."""
    value: int = 0
    """The number, or the signal's lowest bit."""
    signal_width: int = 0


def _cat(operands: Sequence[_Term], is_signed: bool = False) -> _Term:
    return _Term("cat", sum(each.width for each in operands), is_signed, operands)


def _as_signed(term: _Term) -> _Term:
    return _cat([term, _Term("number", 1)], True)


def _read(names: Any, node: Any) -> tuple[_Term, bool]:
    """Also whether LiteX takes it for signed, which makes LiteX convert the other operand."""
    if isinstance(node, Constant):
        return _Term("number", node.nbits, value=node.value), node.signed
    if isinstance(node, Signal | _Slice):
        signal, first = (node, 0) if isinstance(node, Signal) else (node.value, node.start)
        is_signed = signal.signed and (signal is node or len(signal) == 1)
        return _Term("bits", len(node), is_signed, (), names.get_name(signal), first, len(signal)), signal.signed
    if isinstance(node, Cat | Replicate):
        return _cat([_read(names, each)[0] for each in (node.l if isinstance(node, Cat) else [node.v] * node.n)]), False
    read = [_read(names, each) for each in node.operands]
    if node.op in _SHIFTS:
        (left, left_sign), (right, right_sign) = read
        return _Term(node.op, left.width, left.is_signed, (left, right)), left_sign or right_sign
    condition = [read.pop(0)[0]] if node.op == "m" else []
    has_sign = any(sign for _, sign in read) or (node.op == "-" and len(read) == 1)
    terms = [_as_signed(term) if has_sign and not sign else term for term, sign in read]
    if node.op in _COMPARISONS:
        return _Term(node.op, 1, False, terms), has_sign
    width, is_signed = max(term.width for term in terms), all(term.is_signed for term in terms)
    return _Term(node.op, width, is_signed, [*condition, *terms]), has_sign


class Printer:
    """Verilog cannot cut or widen an operator's result in place, so it collects functions that do."""

    def __init__(self) -> None:
        self.functions: dict[str, str] = {}

    def statements(self, names: Any, kind: int, level: int, node: Any, target: Any = None) -> str:
        """Takes the place of LiteX's `_generate_node`."""
        indent = _INDENT * level

        def inner(statements: Any, depth: int = 1) -> str:
            return self.statements(names, kind, level + depth, statements, target)

        if target is not None and target not in list_targets(node):
            return ""
        if isinstance(node, _Assign):
            is_deferred = kind == verilog.AssignType.SIGNAL and not is_variable(node.l)
            term, width = _read(names, node.r)[0], len(node.l)
            value = self._low(term, width, max(width, term.width), term.is_signed)
            return f"{indent}{_generate_expression(names, node.l)[0]} {'<=' if is_deferred else '='} {value};\n"
        if isinstance(node, If):
            otherwise = f"{indent}end else begin\n{inner(node.f)}" if node.f else ""
            return (
                f"{indent}if ({self._truth(_read(names, node.cond)[0])}) begin\n{inner(node.t)}{otherwise}{indent}end\n"
            )
        if isinstance(node, Case):
            test = _read(names, node.test)[0]
            choices = sorted((key for key in node.cases if isinstance(key, Constant)), key=lambda key: key.value)
            width = max([test.width, *map(len, choices)])
            arms = [(f"{width}'d{key.value % (1 << width)}", node.cases[key]) for key in choices]
            arms.append(("default", node.cases.get("default", [])))
            body = "".join(f"{indent}{_INDENT}{key}: begin\n{inner(arm, 2)}{indent}{_INDENT}end\n" for key, arm in arms)
            return f"{indent}case ({self._low(test, width, width, False)})\n{body}{indent}endcase\n"
        return "".join(inner(each, 0) for each in node)

    def finish(self, text: str) -> str:
        """Adds the functions, and mends the first line of each combinational block, which LiteX prints itself."""
        text = re.sub(r"(?m)^(always @\(\*\) begin\n +\w+) <=", r"\1 =", text)
        ports, end, body = text.partition("\n);\n")
        return "\n".join([ports + end, *self.functions.values()]) + body

    def _alone(self, term: _Term, count: int | None = None) -> str:
        return self._low(term, count or term.width, term.width, term.is_signed)

    def _truth(self, term: _Term) -> str:
        return self._alone(term) if term.width == 1 else f"(|{self._alone(term)})"

    def _low(self, term: _Term, count: int, width: int, is_signed: bool) -> str:
        """The low `count` bits of what the term gives in an expression of that width and sign."""

        def low(operand: _Term) -> str:
            return self._low(operand, count, width, is_signed)

        if term.kind == "number":
            return f"{count}'d{term.value % (1 << count)}"
        if term.kind in ("bits", "cat", *_COMPARISONS):
            if count <= term.width:
                return self._operand(term, count)
            fill = count - term.width
            top = _sign_of(term) if is_signed else None
            return f"{{{f'{{{fill}{{{top}}}}}' if top else self._alone(_Term('number', fill))}, {self._alone(term)}}}"
        if term.kind == "m":
            return f"({self._truth(term.operands[0])} ? {low(term.operands[1])} : {low(term.operands[2])})"
        if len(term.operands) == 1:
            return f"({term.kind}{low(term.operands[0])})"
        left, right = term.operands
        if term.kind == "<<<":
            return f"({low(left)} << {self._alone(right)})"
        if term.kind == ">>>":
            whole, amount = self._low(left, width, width, is_signed), self._alone(right)
            shifted = f"$unsigned($signed({whole}) >>> {amount})" if is_signed else f"({whole} >> {amount})"
            if count == width:
                return shifted
            return self._call(f"low_{count}_of_{width}", count, [f"[{width - 1}:0] a"], f"a[{count - 1}:0]", shifted)
        if term.kind == "*" and is_signed and all(each.kind in ("bits", "cat") for each in term.operands):
            # With their signs written out, synthesis might take the factors for wider ones.
            first, second = (min(each.width, count) for each in term.operands)
            inputs = [f"signed [{first - 1}:0] a", f"signed [{second - 1}:0] b"]
            factors = self._alone(left, first), self._alone(right, second)
            return self._call(f"product_{count}_of_{first}_by_{second}", count, inputs, "a * b", *factors)
        return f"({low(left)} {term.kind} {low(right)})"

    def _operand(self, term: _Term, count: int) -> str:
        """The low bits of a term that its surroundings do not change."""
        if term.kind == "bits":
            return _slice(term, term.value, count)
        if term.kind == "cat":
            parts = []
            for each in term.operands:
                parts += [self._alone(each, min(each.width, count))] if count > 0 and each.width else []
                count -= each.width
            if len(parts) > 1 and len(set(parts)) == 1:
                return f"{{{len(parts)}{{{parts[0]}}}}}"
            return f"{{{', '.join(reversed(parts))}}}"
        width, is_signed = max(each.width for each in term.operands), all(each.is_signed for each in term.operands)
        sides = [self._low(each, width, width, is_signed) for each in term.operands]
        if is_signed:
            sides = [f"$signed({side})" for side in sides]
        return f"({sides[0]} {term.kind} {sides[1]})"

    def _call(self, name: str, width: int, inputs: Sequence[str], value: str, *arguments: str) -> str:
        declared = ", ".join(f"input {each}" for each in inputs)
        self.functions[name] = (
            f"function [{width - 1}:0] {name}({declared});\n{_INDENT}{name} = {value};\nendfunction\n"
        )
        return f"{name}({', '.join(arguments)})"


def _slice(term: _Term, first: int, count: int) -> str:
    if count == term.signal_width:
        return term.name
    return f"{term.name}[{first}]" if count == 1 else f"{term.name}[{first + count - 1}:{first}]"


def _sign_of(term: _Term) -> str | None:
    """None for a converted term, which is never negative."""
    return _slice(term, term.width - 1, 1) if term.kind == "bits" else None


@contextmanager
def exact_widths() -> Iterator[Printer]:
    """Within this, LiteX's `convert` uses the printer. Give its text to `finish`."""
    printer = Printer()
    with patch.object(verilog, "_generate_node", printer.statements):
        yield printer
