"""The exported cores' printer against LiteX's own, on random statements, with Icarus as the judge of both texts."""

import operator
import random
import subprocess

from litex.gen.fhdl.verilog import convert
from migen import Case, Cat, ClockDomain, Constant, If, Module, Mux, Replicate, Signal

from monpro.soc.bare import bare_platform
from monpro.toolchain.export.widths import exact_widths
from monpro.toolchain.verilog import omit_hierarchy

INPUTS = [(1, False), (3, False), (8, False), (13, False), (1, True), (5, True), (11, True)]
BINARY = [getattr(operator, name) for name in ("add", "sub", "mul", "and_", "or_", "xor", "eq", "ne", "lt", "ge")]
OUTPUTS = 200
BENCH = """
module bench;
    reg [63:0] given;
    wire [{top}:0] plain_result, exact_result;
    plain plain(.given(given), .result(plain_result));
    exact exact(.given(given), .result(exact_result));
    initial begin
        repeat (100) begin
            given = {{$random, $random}};
            #1 if (plain_result !== exact_result || ^plain_result === 1'bx) $fatal;
        end
        $display("PASS");
    end
endmodule
"""


def expression(draw, inputs, depth):
    def deeper():
        return expression(draw, inputs, draw.randrange(depth))

    signal = draw.choice(inputs)
    if depth == 0:
        return draw.choice([signal, signal, signal[draw.randrange(len(signal)) :], Constant(draw.randrange(40))])
    makers = [
        *[lambda: draw.choice(BINARY)(deeper(), deeper())] * 4,
        lambda: ~deeper(),
        lambda: -signal,
        lambda: deeper() << draw.choice([2, inputs[1]]),
        lambda: deeper() >> draw.choice([2, inputs[1]]),
        lambda: Mux(deeper(), deeper(), deeper()),
        lambda: Cat(deeper(), deeper()),
        lambda: Replicate(deeper(), 2),
    ]
    return draw.choice(makers)()


def random_module(name):
    draw, module = random.Random(1), Module()
    module.clock_domains.cd_sys = ClockDomain()
    inputs = [Signal(shape) for shape in INPUTS]
    outputs = [Signal((draw.randrange(1, 24), draw.random() < 0.3)) for _ in range(OUTPUTS)]
    given, result = Signal(64, name_override="given"), Signal(len(Cat(outputs)), name_override="result")
    module.comb += [signal.eq(given[9 * index :]) for index, signal in enumerate(inputs)]
    for output in outputs:
        assignment, test = output.eq(expression(draw, inputs, 3)), expression(draw, inputs, 1)
        module.comb += draw.choice([assignment, assignment, If(test, assignment), Case(inputs[1], {2: assignment})])
    module.comb += result.eq(Cat(outputs))
    omit_hierarchy()
    converted = convert(module, ios={given, result}, name=name, platform=bare_platform(), regular_comb=False)
    return converted.main_source, len(result)


def test_both_texts_mean_the_same(tmp_path):
    plain, width = random_module("plain")
    with exact_widths() as printer:
        exact = printer.finish(random_module("exact")[0])
    assert exact.replace("exact", "plain") != plain
    (tmp_path / "all.v").write_text(plain + exact + BENCH.format(top=width - 1))
    subprocess.run(["iverilog", "-g2012", "-o", "bench", "all.v"], cwd=tmp_path, check=True)
    assert subprocess.run(["vvp", "bench"], cwd=tmp_path, capture_output=True, text=True).stdout == "PASS\n"
