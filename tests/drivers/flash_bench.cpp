// The flash driver's SPI master, wired to the simulator's chip. test_flash.py calls the driver.
#include <optional>

#include "nor_flash.h"

namespace
{
std::optional<NorFlash> chip;
bool chip_listens;
constexpr uint64_t cycles_of_command = 200;
} // namespace

extern "C" {
#include "flash/spi.h"

extern const struct flash bench_flash = {0, [] {}};
unsigned bench_commands;

void bench_power_on(int file)
{
    chip.emplace(file);
}

void bench_set(bool is_protected, bool has_power)
{
    chip->is_protected = is_protected;
    chip->has_power = has_power;
}

void spi_select(const struct flash *, bool is_selected)
{
    chip_listens = is_selected;
    if (!is_selected) {
        chip->deselect();
        chip->pass(cycles_of_command);
        bench_commands++;
    }
}

uint32_t spi_transfer(const struct flash *, uint32_t word, unsigned bits)
{
    uint32_t answer = 0;
    for (; bits != 0 && chip_listens; bits -= 8, word <<= 8U) {
        answer = answer << 8U | chip->offer();
        chip->take(static_cast<uint8_t>(word >> 24U));
    }
    return answer;
}
}
