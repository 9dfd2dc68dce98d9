// Replaces the VexRiscv's instruction cache: 4 KiB, direct-mapped, with a valid bit for each word of a line.
//
// The CPU is never halted for a miss. It asks again until its word is there, four cycles later, and the rest of the line
// streams in ahead of it. While nothing is missed, the line after the one that runs is loaded.
// The ROM is no Wishbone slave here: it takes an address in any cycle, and its word arrives two cycles later.
module InstructionCache #(
  parameter TOP = 17  // The highest bit of an address that the ROM looks at.
) (
  input         clk,
  input         reset,
  input         io_flush,
  output        io_cpu_prefetch_haltIt,
  input  [31:0] io_cpu_prefetch_pc,
  input         io_cpu_fetch_isValid,
  input         io_cpu_fetch_isStuck,
  input  [31:0] io_cpu_fetch_pc,
  output reg [31:0] io_cpu_fetch_data,
  output        io_cpu_fetch_cacheMiss,
  output        io_cpu_fetch_error,
  output        io_cpu_fetch_mmuRefilling,
  output        io_cpu_fetch_mmuException,
  output        io_mem_cmd_valid,
  output [31:0] io_mem_cmd_payload_address,
  input  [31:0] io_mem_rsp_payload_data
);
  // A word is not valid in the cycle in which it is written, so a read that meets a write counts as a miss.
  (* ram_style = "block", no_rw_check *) reg [31:0] words[0:1023];
  (* ram_style = "distributed" *) reg [TOP-12:0] tags[0:127];
  (* ram_style = "distributed" *) reg [7:0] valid_words[0:127];
  (* ram_style = "distributed" *) reg [TOP-11:0] whole_tags[0:127];  // For looking ahead. The top bit says whole.

  // The stream asks for the words up to a line's end. One empty slot follows, which makes the last word valid.
  reg asking, closing, has_line;
  reg [TOP:5] line;
  reg [2:0] word, first_word;
  reg [31:24] region;  // For the SoC, which faults on a fetch far from the ROM.
  reg starting;
  reg read_word, read_slot, read_first, write_word, write_slot;
  reg [TOP:2] read_address, write_address;
  reg [7:0] written;
  reg [7:0] flushed;
  reg looking, is_wanted;
  reg [TOP:5] next_line, wanted_line;

  wire is_flushing = !flushed[7];
  wire [TOP:5] fetch_line = io_cpu_fetch_pc[TOP:5];
  wire [7:0] fetch_words = valid_words[fetch_line[11:5]];
  wire is_hit = tags[fetch_line[11:5]] == fetch_line[TOP:12] && fetch_words[io_cpu_fetch_pc[4:2]];
  wire is_coming = ((asking || closing) && fetch_line == line && io_cpu_fetch_pc[4:2] >= first_word) ||
                   (write_slot && fetch_line == write_address[TOP:5]);
  wire restarts = io_cpu_fetch_isValid && !is_hit && !is_coming;
  wire goes_ahead = is_wanted && !asking && !(has_line && wanted_line == line);
  wire [6:0] tag_index = is_flushing ? flushed[6:0] : write_address[11:5];

  assign io_cpu_prefetch_haltIt = is_flushing;
  assign io_cpu_fetch_cacheMiss = !is_hit;
  assign {io_cpu_fetch_error, io_cpu_fetch_mmuRefilling, io_cpu_fetch_mmuException} = 3'b0;
  assign io_mem_cmd_valid = asking;
  assign io_mem_cmd_payload_address = {region, {23 - TOP{1'b0}}, line, word, 2'b0};

  always @(posedge clk) begin
    if (!io_cpu_fetch_isStuck) io_cpu_fetch_data <= words[io_cpu_prefetch_pc[11:2]];
    if (write_word) words[write_address[11:2]] <= io_mem_rsp_payload_data;
    if (write_slot || is_flushing) begin
      tags[tag_index] <= is_flushing ? 0 : write_address[TOP:12];
      valid_words[tag_index] <= is_flushing ? 8'b0 : written;
      whole_tags[tag_index] <= is_flushing ? 0 : {written[0] && written[7], write_address[TOP:12]};
    end
  end

  always @(posedge clk) begin
    next_line <= fetch_line + 1'b1;
    looking <= io_cpu_fetch_isValid;
    wanted_line <= next_line;
    is_wanted <= looking && whole_tags[next_line[11:5]] != {1'b1, next_line[TOP:12]};

    starting <= restarts || goes_ahead;
    closing <= asking && word == 7 && !restarts;
    asking <= restarts || goes_ahead || (asking && word != 7);
    has_line <= has_line || asking;
    if (io_cpu_fetch_isValid) region <= io_cpu_fetch_pc[31:24];
    if (restarts) {line, word, first_word} <= {io_cpu_fetch_pc[TOP:2], io_cpu_fetch_pc[4:2]};
    else if (goes_ahead) {line, word, first_word} <= {wanted_line, 6'b0};
    else word <= word + asking;

    {read_word, read_slot, read_first, read_address} <= {asking, asking || closing, starting, line, word};
    {write_word, write_slot, write_address} <= {read_word, read_slot, read_address};
    written <= read_first ? 8'b0 : written | {7'b0, write_word} << write_address[4:2];

    flushed <= reset || io_flush ? 8'b0 : flushed + {7'b0, is_flushing};
    if (is_flushing) {asking, closing, has_line, looking, is_wanted} <= 0;
  end
endmodule
