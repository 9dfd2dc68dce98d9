// A memory that takes an address in its second cycle, and answers in the third.
// The result drives its outputs after the clock's edge.
auto look_at_master()
{
    const bool writes = core->m_awvalid && core->m_wvalid && !core->m_bvalid && !core->m_awready && !core->rst;
    const bool reads = core->m_arvalid && !core->m_rvalid && !core->m_arready && !core->rst;
    const bool has_written = core->m_awready || (core->m_bvalid && !core->m_bready);
    const bool has_read = core->m_arready || (core->m_rvalid && !core->m_rready);
    uint32_t word = core->m_rdata;
    if (writes)
        std::memcpy(word_at(core->m_awaddr), &core->m_wdata, 4);
    if (reads)
        std::memcpy(&word, word_at(core->m_araddr), 4);
    return [=] {
        core->m_awready = core->m_wready = writes;
        core->m_arready = reads;
        core->m_bvalid = has_written;
        core->m_rvalid = has_read;
        core->m_rdata = word;
    };
}
