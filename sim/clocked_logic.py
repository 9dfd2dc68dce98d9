"""Rewrites a module that LiteX printed, so that its clock edge computes the wires that it needs.

Verilator computes a wire after one edge and stores it for the next. A variable of the clocked block stays in the
processor's registers, and is not computed where no branch reads it. The wires remain, for ports and waveforms.
"""

import re
from graphlib import TopologicalSorter

_CLOCKED = re.compile(r"(?ms)^always @\(posedge sys_clk\) begin\n(.*?)^end\n")
_COMBINATIONAL = re.compile(r"(?ms)^assign ([^\n]*\n)|^always @\(\*\) begin\n(.*?)^end\n")
_ASSIGNMENT = re.compile(r"(?m)^(\s*)(\w+)(\[[\d:]+\])? <?= ")
_DECLARATION = re.compile(r"\b(?:wire|reg) +((?:signed +)?(?:\[\d+:0\] +)?)(\w+)")


def with_wires_at_the_edge(module: str) -> str:
    """`module` has one clock, `sys_clk`, and one statement or block for each wire (`regular_comb=False`)."""
    definitions = {}
    for assigned, block in _COMBINATIONAL.findall(module):
        (wire,) = {target for _, target, _ in _ASSIGNMENT.findall(assigned or block)}
        definitions[wire] = assigned or block

    def wires_read(statements: str) -> list[str]:
        return sorted(definitions.keys() & re.findall(r"\w+", _ASSIGNMENT.sub("", statements)))

    clocked = "".join(_CLOCKED.findall(module))
    sources: dict[str, list[str]] = {}
    pending = wires_read(clocked)
    while pending:
        if (wire := pending.pop()) not in sources:
            sources[wire] = wires_read(definitions[wire])
            pending += sources[wire]

    order = list(TopologicalSorter(sources).static_order())
    shapes = {name: shape for shape, name in _DECLARATION.findall(module)}
    edge = [
        "always @(posedge sys_clk) begin : at_edge\n/*verilator tracing_off*/\n",
        *(f"reg {shapes[wire]}{wire};\n" for wire in order),
        *(_ASSIGNMENT.sub(r"\1\2\3 = ", definitions[wire]) for wire in order),
        f"{clocked}/*verilator tracing_on*/\nend\n",
    ]
    return _CLOCKED.sub("", module).replace("\nendmodule", f"\n{''.join(edge)}endmodule")
