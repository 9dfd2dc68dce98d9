// One CPU on a ROM and a RAM that answer after random waits. With EDITED the ROM answers every address in the next cycle.
// Prints each access to data, each result, and some events of the cache. A result is a store to 0x80000000, and the
// last one goes to the next word.
module bench;
  reg clk = 0, reset = 1;
  reg [3:0] chance = 0;
  reg [31:0] rom[0:65535], ram[0:2047], rom_word;
  wire fetching, accessing, writing;
  wire [3:0] bytes;
  wire [29:0] place, address;
  wire [31:0] data;
  wire [10:0] word = address[10:0];
  wire answered = accessing && chance[3:2] != 0;
  integer at;

  VexRiscv cpu (
    .clk(clk), .reset(reset), .externalResetVector(32'h20000000),
    .timerInterrupt(1'b0), .softwareInterrupt(1'b0), .externalInterruptArray(32'b0),
    .iBusWishbone_CYC(fetching), .iBusWishbone_ADR(place), .iBusWishbone_ERR(1'b0),
`ifdef EDITED
    .iBusWishbone_ACK(1'b0), .iBusWishbone_DAT_MISO(rom_word),
`else
    .iBusWishbone_ACK(fetching && chance[1:0] != 0), .iBusWishbone_DAT_MISO(rom[place[15:0]]),
`endif
    .dBusWishbone_CYC(accessing), .dBusWishbone_WE(writing), .dBusWishbone_SEL(bytes), .dBusWishbone_ADR(address),
    .dBusWishbone_DAT_MOSI(data), .dBusWishbone_ACK(answered), .dBusWishbone_DAT_MISO(ram[word]), .dBusWishbone_ERR(1'b0)
  );

  initial begin
    $readmemh("rom.hex", rom);
    for (at = 0; at < 2048; at = at + 1) ram[at] = 0;
    #600 reset = 0;
    #200000 $finish;
  end
  always #1 clk = !clk;

  always @(posedge clk) if (!reset) begin
    chance <= $random;
    rom_word <= rom[place[15:0]];
    if (cpu.IBusCachedPlugin_iBusRsp_redoFetch && cpu.IBusCachedPlugin_decompressor_bufferValid) $display("straddle");
    if (answered) $display("access %h %b %h %h", address, writing, bytes, writing ? data : 32'b0);
    if (answered && writing) begin
      if (address[29]) $display("result %0d", data);
      else for (at = 0; at < 4; at = at + 1) if (bytes[at]) ram[word][8*at+:8] <= data[8*at+:8];
      if (address[29] && address[0]) begin
        $display("cycles %0d", $time / 2);
        $finish;
      end
    end
  end

`ifdef EDITED
  // A block RAM gives anything for a word that is being written.
  `define CACHE cpu.IBusCachedPlugin_cache
  reg collided = 0;
  always @(posedge clk) if (!reset) begin
    if (!`CACHE.io_cpu_fetch_isStuck)
      collided <= `CACHE.write_word && `CACHE.write_address[11:2] == `CACHE.io_cpu_prefetch_pc[11:2];
    if (collided && `CACHE.io_cpu_fetch_isValid) $display("collision %s", `CACHE.is_hit ? "taken" : "lost");
  end
`endif
endmodule
