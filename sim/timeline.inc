// Where a waveform is in time. It follows the marks that the harness's probes do.
module timeline;
    wire clock = monpro.sys_clk;
    reg [63:0] cycle = 0;          // Since power-on.
    reg [31:0] request = 0;        // The first is 1.
    reg is_timed = 0;              // In the cycles that the device reports for a request.
    reg [31:0] request_cycle = 0;  // Those, so far.
    reg is_beginning = 0;

    always @(posedge monpro.sys_clk) begin
        cycle <= cycle + 1;
        if (is_timed) request_cycle <= request_cycle + 1;
        if (monpro.cycles_read || monpro.in_reset) {is_beginning, is_timed} <= {1'b0, is_beginning};
        if (monpro.request_begins) {request, request_cycle, is_beginning} <= {request + 32'd1, 32'd0, 1'b1};
    end
endmodule
