// A memory that answers in an access's second cycle. The result drives its outputs after the clock's edge.
auto look_at_master()
{
    const bool is_asked = core->m_cyc && core->m_stb && !core->m_ack && !core->rst;
    uint32_t word = 0;
    if (is_asked && core->m_we)
        std::memcpy(word_at(4 * core->m_adr), &core->m_dat_w, 4);
    else if (is_asked)
        std::memcpy(&word, word_at(4 * core->m_adr), 4);
    return [=] {
        core->m_ack = is_asked;
        core->m_dat_r = word;
    };
}
