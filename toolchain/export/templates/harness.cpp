// Runs the C driver against %stem.v in Verilator, through the driver's hooks for the bus: make -f %stem.mk.
// The first call comes in the cycle after reset. Put your own calls into `is_right`.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>

#include "V%stem.h"
#include "%stem.h"

namespace {

constexpr uint64_t most_cycles = 100'000'000;
std::unique_ptr<V%stem> core;
uint64_t cycles;

[[noreturn]] void fail(const char *reason)
{
    std::printf("FAIL: %%s\n", reason);
    std::exit(1);
}

// The core's master has 32 bits of address. Each buffer that the driver names gets a window there, in turn.
constexpr uint32_t window_size = 1U << 28, window_count = 16;
struct {
    uint8_t *data;
    size_t size;
} windows[window_count];

[[maybe_unused]] uint8_t *word_at(uint32_t address)
{
    const auto &window = windows[address / window_size];
    if (address %% window_size + 4 > window.size)
        fail("the core's master is outside its buffers");
    return window.data + address %% window_size;
}

%master_model
// One rising edge. Afterwards the outputs show the next cycle.
void tick()
{
    if (++cycles == most_cycles)
        fail("the core does not finish");
    const auto answer_master = look_at_master();
    core->clk = 1;
    core->eval();
    answer_master();
    core->clk = 0;
    core->eval();
}

%slave_model
void reset()
{
    core->rst = 1;
    core->eval();
    tick();
    core->rst = 0;
}

template <typename Work> void show_cycles(const char *name, Work work)
{
    const uint64_t start = cycles;
    work();
    std::printf("%%s: %%llu cycles\n", name, static_cast<unsigned long long>(cycles - start));
}

%values

%check
void check()
{
    if (!is_right())
        fail("the result is wrong");
}

} // namespace

uint32_t monpro_bus_read(uintptr_t address)
{
    return transfer(false, address, 0);
}

void monpro_bus_write(uintptr_t address, uint32_t value)
{
    transfer(true, address, value);
}

bool monpro_bus_locate(const void *data, size_t size, uint32_t *address)
{
    static uint32_t next;
    windows[next] = {static_cast<uint8_t *>(const_cast<void *>(data)), size};
    *address = next * window_size;
    next = (next + 1) %% window_count;
    return size <= window_size;
}

int main(int count, char **arguments)
{
    Verilated::commandArgs(count, arguments);
    core = std::make_unique<V%stem>();
    reset();
    show_cycles("first call after reset", check);
    show_cycles("second call", check);
    show_cycles("read of a register", [] { monpro_bus_read(%{NAME}_STATUS_OFFSET); });
    show_cycles("read of the memory", [] { monpro_bus_read(%{NAME}_MEMORY); });
    show_cycles("write to the memory", [] { monpro_bus_write(%{NAME}_MEMORY, 0); });
    reset();
    show_cycles("busy after reset", [] {
        while (monpro_bus_read(%{NAME}_STATUS_OFFSET) & %{NAME}_STATUS_BUSY_MASK) {
        }
    });
    core->final();
    core.reset();
    std::puts("PASS");
}
