uint32_t transfer(bool is_write, uint32_t address, uint32_t value)
{
    core->s_awvalid = core->s_wvalid = is_write;
    core->s_arvalid = !is_write;
    core->s_awaddr = core->s_araddr = address;
    core->s_wdata = value;
    core->s_wstrb = 0xf;
    core->s_bready = core->s_rready = 1;
    for (;;) {
        core->eval();
        const bool takes_address = is_write ? core->s_awready : core->s_arready;
        const bool takes_data = core->s_wready;
        const bool is_answered = core->s_bvalid || core->s_rvalid;
        const uint32_t answer = core->s_rdata;
        tick();
        if (takes_address)
            core->s_awvalid = core->s_arvalid = 0;
        if (takes_data)
            core->s_wvalid = 0;
        if (is_answered)
            return answer;
    }
}
