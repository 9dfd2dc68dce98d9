uint32_t transfer(bool is_write, uint32_t address, uint32_t value)
{
    core->s_cyc = core->s_stb = 1;
    core->s_we = is_write;
    core->s_sel = 0xf;
    core->s_adr = address / 4;
    core->s_dat_w = value;
    core->eval();
    while (!core->s_ack)
        tick();
    const uint32_t answer = core->s_dat_r;
    tick();
    core->s_cyc = core->s_stb = 0;
    return answer;
}
