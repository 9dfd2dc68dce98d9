"""The ROM's banks as Xilinx's parameterised macros, the only memories whose place Vivado records for `updatemem`."""

from operator import attrgetter
from typing import Any

from migen import ClockSignal, Instance, Memory
from migen.fhdl.decorators import ModuleTransformer

SOURCE_FILE = "macro_rom.v"
SOURCE = """\
// A ROM with two ports, each of which shows its word a cycle after it is enabled, and holds it.
module macro_rom #(parameter ADDRESS_BITS = 9, parameter FILE = "none") (
    input wire clk,
    input wire enable0, input wire [ADDRESS_BITS-1:0] address0, output wire [31:0] word0,
    input wire enable1, input wire [ADDRESS_BITS-1:0] address1, output wire [31:0] word1
);
`ifdef YOSYS
    reg [31:0] words[0:(1 << ADDRESS_BITS) - 1];
    reg [31:0] read0, read1;
    initial $readmemh(FILE, words);
    always @(posedge clk) if (enable0) read0 <= words[address0];
    always @(posedge clk) if (enable1) read1 <= words[address1];
    assign {word0, word1} = {read0, read1};
`else
    // Without optimisation, so that bits which are constant in this firmware still have a place.
    xpm_memory_dprom #(
        .MEMORY_SIZE(32 << ADDRESS_BITS), .MEMORY_PRIMITIVE("block"), .CLOCKING_MODE("common_clock"),
        .MEMORY_INIT_FILE(FILE), .MEMORY_INIT_PARAM(""), .MEMORY_OPTIMIZATION("false"),
        .ADDR_WIDTH_A(ADDRESS_BITS), .READ_DATA_WIDTH_A(32), .READ_LATENCY_A(1),
        .ADDR_WIDTH_B(ADDRESS_BITS), .READ_DATA_WIDTH_B(32), .READ_LATENCY_B(1)
    ) macro (
        .sleep(1'b0),
        .clka(clk), .rsta(1'b0), .ena(enable0), .regcea(1'b1), .addra(address0), .douta(word0),
        .clkb(clk), .rstb(1'b0), .enb(enable1), .regceb(1'b1), .addrb(address1), .doutb(word1),
        .injectsbiterra(1'b0), .injectdbiterra(1'b0), .injectsbiterrb(1'b0), .injectdbiterrb(1'b0)
    );
`endif
endmodule
"""


class MacroRom(ModuleTransformer):
    """Apply it after `PowerOfTwoBanks`. Once the SoC is finalised, `files` has all that its project then needs."""

    def __init__(self) -> None:
        self.files = {SOURCE_FILE: SOURCE}

    def transform_fragment(self, _module: Any, fragment: Any) -> None:
        memories = sorted((each for each in fragment.specials if isinstance(each, Memory)), key=attrgetter("duid"))
        for bank in (memory for memory in memories if memory.name_override.partition("_")[0] == "rom"):
            name = bank.name_override
            ports: dict[str, Any] = {}
            words = [*(bank.init or []), *[0] * bank.depth][: bank.depth]
            self.files[f"{name}.mem"] = "@0\n" + "".join(f"{word:08x}\n" for word in words)
            for index, port in enumerate(bank.ports):
                ports |= {f"i_enable{index}": port.re, f"i_address{index}": port.adr, f"o_word{index}": port.dat_r}
            size = {"p_ADDRESS_BITS": len(bank.ports[0].adr), "p_FILE": f"{name}.mem"}
            fragment.specials -= {bank, *bank.ports}
            fragment.specials.add(Instance("macro_rom", name=name, i_clk=ClockSignal(), **size, **ports))
