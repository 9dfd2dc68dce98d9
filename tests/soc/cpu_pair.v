// The original CPU and the edited one on the same ROM and RAM, which answer after random waits. Prints each result, each
// cache miss in the middle of an instruction, and the first cycle in which their buses differ. A result is a store to
// 0x80000000, and the last one goes to the next word.
`define CPU(name, pins) name name (.clk(clk), .reset(reset), .externalResetVector(32'h20000000), \
    .timerInterrupt(1'b0), .softwareInterrupt(1'b0), .externalInterruptArray(32'b0), \
    .iBusWishbone_CYC(pins[0]), .iBusWishbone_ADR(pins[30:1]), \
    .iBusWishbone_ACK(fetched), .iBusWishbone_DAT_MISO(rom[line]), .iBusWishbone_ERR(1'b0), \
    .dBusWishbone_CYC(pins[31]), .dBusWishbone_WE(pins[32]), .dBusWishbone_SEL(pins[36:33]), \
    .dBusWishbone_ADR(pins[66:37]), .dBusWishbone_DAT_MOSI(pins[98:67]), \
    .dBusWishbone_ACK(answered), .dBusWishbone_DAT_MISO(ram[word]), .dBusWishbone_ERR(1'b0))

module pair;
  reg clk = 0, reset = 1;
  reg [3:0] chance = 0;
  reg [31:0] rom[0:65535], ram[0:2047];
  wire [98:0] expected, seen;
  wire [15:0] line = expected[16:1];
  wire [10:0] word = expected[47:37];
  wire fetched = expected[0] && chance[1:0] != 0, answered = expected[31] && chance[3:2] != 0;
  integer at;

  `CPU(original, expected);
  `CPU(edited, seen);

  initial begin
    $readmemh("rom.hex", rom);
    for (at = 0; at < 2048; at = at + 1) ram[at] = 0;
    #600 reset = 0;
    #200000 $finish;
  end
  always #1 clk = !clk;

  always @(posedge clk) if (!reset) begin
    chance <= $random;
    if (seen[0] !== expected[0] || seen[31] !== expected[31] || (expected[0] && seen[30:1] !== expected[30:1]) ||
        (expected[31] && seen[66:32] !== expected[66:32]) || (expected[31] && expected[32] && seen !== expected)) begin
      $display("differ %0d", $time);
      $finish;
    end
    if (edited.IBusCachedPlugin_iBusRsp_redoFetch && edited.IBusCachedPlugin_decompressor_bufferValid)
      $display("straddle");
    if (answered && expected[32]) begin
      if (expected[66]) $display("result %0d", expected[98:67]);
      else for (at = 0; at < 4; at = at + 1) if (expected[33+at]) ram[word][8*at+:8] <= expected[67+8*at+:8];
      if (expected[66] && expected[37]) $finish;
    end
  end
endmodule
