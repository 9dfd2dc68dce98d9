#include "model.h"

#include "Vmonpro.h"
#include "signals.h"
#include "verilated_syms.h"
#if VM_TRACE_FST
#include "verilated_fst_c.h"

#include <stdexcept>

#include <sys/stat.h>
#elif VM_TRACE
#include "verilated_vcd_c.h"
#endif

struct Model::Parts {
    VerilatedContext context;
    Vmonpro soc{&context};
    const CData *retiring = in_cpu<CData>("lastStageIsFiring");
    const IData *address = in_cpu<IData>("lastStagePc");
    const CData *accesses_memory = in_cpu<CData>("memory_to_writeBack_MEMORY_ENABLE");
    const IData *data_address = in_cpu<IData>("memory_to_writeBack_REGFILE_WRITE_DATA");
#if VM_TRACE_FST
    VerilatedFstC waveform;
#elif VM_TRACE
    VerilatedVcdC waveform;
#endif
    bool is_dumping = true;
    uint64_t half_cycles = 0;
    uint64_t half_cycle_picoseconds = 5000;

    template <typename Data> const Data *in_cpu(const char *name) const
    {
        return static_cast<const Data *>(context.scopeFind("TOP.monpro.VexRiscv")->varFind(name)->datap());
    }

    void set_clock(bool level, SData gated_clocks = 0)
    {
        soc.gated_clocks = gated_clocks;
        soc.sys_clk = static_cast<CData>(level);
        soc.eval();
#if VM_TRACE
        if (is_dumping)
            waveform.dump(half_cycle_picoseconds * half_cycles);
        half_cycles++;
#endif
    }
};

Model::Model([[maybe_unused]] const Waveform &waveform) : parts(std::make_unique<Parts>())
{
#if VM_TRACE
    constexpr int all_levels = 99;
    parts->context.traceEverOn(true);
    parts->soc.trace(&parts->waveform, all_levels);
#endif
#if VM_TRACE_FST
    parts->is_dumping = false;
    parts->half_cycle_picoseconds = 500'000'000'000 / waveform.clock_hz;
    for (const std::string &scope : waveform.scopes)
        parts->waveform.dumpvars(all_levels, scope);
    umask(S_IRWXG | S_IRWXO); // The writer makes the file anew, and others beside it.
    parts->waveform.open(waveform.path.c_str());
    if (!parts->waveform.isOpen())
        throw std::runtime_error("cannot write the waveform");
#elif VM_TRACE
    parts->waveform.open(("/dev/fd/" + std::to_string(waveform.descriptor)).c_str());
#endif
    parts->set_clock(false);
}

Model::~Model()
{
    parts->soc.final();
}

void Model::tick(const Inputs &inputs, Outputs &outputs)
{
    Vmonpro &soc = parts->soc;
    soc.power_off = static_cast<CData>(inputs.power_off);
    soc.tamper = static_cast<CData>(inputs.tamper);
    soc.millisecond = static_cast<CData>(inputs.millisecond);
    soc.uart_in_valid = static_cast<CData>(inputs.uart_in_valid);
    soc.uart_in_data = inputs.uart_in_data;
    soc.uart_on_pins = static_cast<CData>(inputs.baud != 0);
    soc.uart_rx = static_cast<CData>(inputs.uart_rx);
    soc.frame_in_valid = static_cast<CData>(inputs.frame_in_valid);
    soc.frame_in_last = static_cast<CData>(inputs.frame_in_last);
    soc.frame_in_data = inputs.frame_in_data;
    soc.noise = inputs.noise;
    soc.noise_seeded = static_cast<CData>(inputs.noise_seeded);
    soc.flash_miso = static_cast<CData>(inputs.flash_miso);
    soc.flash_fitted = static_cast<CData>(inputs.flash_fitted);
    soc.flash_button = static_cast<CData>(inputs.flash_button);

    parts->set_clock(false);
    parts->set_clock(true, inputs.clock_everything ? UINT16_MAX : soc.clocks_wanted);

    outputs.idle = soc.idle != 0;
    outputs.sleeping = soc.sleeping != 0;
    outputs.cores_at_work = soc.clocks_wanted != 0;
    outputs.in_reset = soc.in_reset != 0;
    outputs.uart_in_ready = soc.uart_in_ready != 0;
    outputs.uart_out_valid = soc.uart_out_valid != 0;
    outputs.uart_out_data = soc.uart_out_data;
    outputs.uart_tx = soc.uart_tx != 0;
    outputs.frame_out_valid = soc.frame_out_valid != 0;
    outputs.frame_out_data = soc.frame_out_data;
    outputs.noise_taken = soc.noise_taken != 0;
    outputs.request_begins = soc.request_begins != 0;
    outputs.cycles_read = soc.cycles_read != 0;
    outputs.flash_clk = soc.flash_clk != 0;
    outputs.flash_cs_n = soc.flash_cs_n != 0;
    outputs.flash_mosi = soc.flash_mosi != 0;
#if VM_TRACE_FST
    parts->is_dumping = outputs.request_begins || (parts->is_dumping && !outputs.sleeping && !outputs.in_reset);
#endif
}

bool Model::retires(Retired &instruction) const
{
    instruction = {*parts->address, *parts->accesses_memory != 0 ? *parts->data_address : 0};
    return *parts->retiring != 0;
}

void Model::flush_trace()
{
#if VM_TRACE && !VM_TRACE_FST
    parts->waveform.flush();
#endif
}

std::map<std::string, Memory> Model::memories() const
{
    const std::string top = "TOP.monpro.";
    std::map<std::string, Memory> found;
    for (const auto &[scope_name, scope] : *parts->context.scopeNameMap()) {
        if (scope->varsp() == nullptr)
            continue;
        for (const auto &[name, variable] : *scope->varsp()) {
            const auto depth = static_cast<size_t>(variable.udims() == 1 ? variable.elements(1) : 1);
            const auto width = static_cast<size_t>(variable.dims() > variable.udims() ? variable.elements(0) : 1);
            const std::string path = std::string(scope_name) + "." + name;
            found[path.substr(top.size())] = {static_cast<uint8_t *>(variable.datap()), depth, width,
                                              variable.entSize()};
        }
    }
    return found;
}

std::map<std::string, Memory> Model::signals() const
{
    return signals_of(parts->soc);
}

void Model::settle() const
{
    settle_logic(parts->soc);
}
