#include "nor_flash.h"

#include <algorithm>
#include <array>
#include <random>
#include <stdexcept>
#include <utility>

#include <sys/mman.h>
#include <unistd.h>

namespace
{
enum Opcode : uint8_t {
    program_page = 0x02,
    read_data = 0x03,
    disable_write = 0x04,
    read_status = 0x05,
    enable_write = 0x06,
    issi_leave_long_addresses = 0x29,
    spansion_clear_errors = 0x30,
    read_identity = 0x9F,
    erase_block = 0xD8,
    leave_long_addresses = 0xE9
};
enum Status : uint8_t {
    busy = 0x01,
    write_enabled = 0x02,
    all_protected = 0x1C,
    spansion_erase_error = 0x20,
    spansion_program_error = 0x40,
    issi_quad_enabled = 0x40
};

constexpr size_t page_bytes = 256;
constexpr size_t block_bytes = 65536;
constexpr size_t mebibyte = size_t{1} << 20U;
constexpr uint8_t undriven = 0xFF;
} // namespace

NorFlash::NorFlash(int file)
    : file(file), size(static_cast<size_t>(lseek(file, 0, SEEK_END))), has_long_addresses(size > 16 * mebibyte)
{
    void *mapped = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (mapped == MAP_FAILED)
        throw std::runtime_error("cannot map the flash file");
    cells = static_cast<uint8_t *>(mapped);
}

NorFlash::~NorFlash()
{
    msync(cells, size, MS_SYNC);
    munmap(cells, size);
}

void NorFlash::leave_file()
{
    if (mmap(cells, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_FIXED, file, 0) == MAP_FAILED)
        throw std::runtime_error("cannot copy the flash");
}

NorFlash::Maker NorFlash::maker() const
{
    if (size == 16 * mebibyte)
        return Maker::spansion;
    return size == 32 * mebibyte ? Maker::issi : Maker::winbond;
}

uint8_t NorFlash::status() const
{
    const uint8_t settings = (is_protected ? all_protected : 0) | (maker() == Maker::issi ? issi_quad_enabled : 0);
    return (is_busy() || errors != 0 ? busy : 0) | (may_write ? write_enabled : 0) | settings | errors;
}

// The opcode and an address.
size_t NorFlash::header_bytes() const
{
    return has_long_addresses ? 5 : 4;
}

size_t NorFlash::address() const
{
    size_t address = 0;
    for (size_t index = 1; index != header_bytes(); index++)
        address = address << 8U | command[index];
    return address % size;
}

uint8_t NorFlash::offer() const
{
    if (!has_power || command.empty())
        return undriven;
    if (command[0] == read_status)
        return status();
    if (is_busy() || errors != 0)
        return undriven;
    const std::array<uint8_t, 3> identity{static_cast<uint8_t>(maker()), 0x40,
                                          static_cast<uint8_t>(__builtin_ctzll(size))};
    if (command[0] == read_identity && command.size() <= identity.size())
        return identity[command.size() - 1];
    if (command[0] == read_data && command.size() >= header_bytes())
        return cells[(address() + command.size() - header_bytes()) % size];
    return undriven;
}

void NorFlash::take(uint8_t byte)
{
    command.push_back(byte);
}

void NorFlash::deselect(bool is_whole)
{
    if (is_whole && has_power && !is_busy() && !command.empty())
        obey();
    command.clear();
}

void NorFlash::obey()
{
    const uint8_t opcode = command[0];
    if (errors != 0) {
        if (opcode == spansion_clear_errors)
            errors = 0;
    } else if (opcode == enable_write || opcode == disable_write) {
        may_write = opcode == enable_write;
    } else if (opcode == (maker() == Maker::issi ? issi_leave_long_addresses : leave_long_addresses)) {
        has_long_addresses = false;
    } else if (may_write && opcode == erase_block && command.size() == header_bytes()) {
        if (is_protected)
            refuse(spansion_erase_error);
        else
            begin(address() / block_bytes * block_bytes, std::vector<uint8_t>(block_bytes, 0xFF), erase_cycles);
    } else if (may_write && opcode == program_page && command.size() > header_bytes()) {
        if (is_protected)
            refuse(spansion_program_error);
        else
            program();
    }
}

void NorFlash::program()
{
    const size_t first = address();
    const size_t start = first / page_bytes * page_bytes;
    std::vector<uint8_t> page(page_bytes, 0xFF);
    for (size_t index = header_bytes(); index != command.size(); index++)
        page[(first + index - header_bytes()) % page_bytes] = command[index];
    for (size_t index = 0; index != page_bytes; index++)
        page[index] &= cells[start + index];
    begin(start, page, program_cycles);
}

void NorFlash::refuse(uint8_t error)
{
    if (maker() == Maker::spansion)
        errors = error;
}

void NorFlash::begin(size_t start, std::vector<uint8_t> result, uint64_t cycles)
{
    target = start;
    outcome = std::move(result);
    remaining = cycles;
    if (operations++ == cut_at) {
        finish_partly();
        has_power = false;
    }
}

void NorFlash::pass(uint64_t cycles)
{
    if (!has_power || !is_busy())
        return;
    remaining -= std::min(remaining, cycles);
    if (remaining == 0) {
        std::copy(outcome.begin(), outcome.end(), cells + target);
        may_write = false;
    }
}

// The changing bytes are done up to some point. From there on none is, or each bit has its own chance.
void NorFlash::finish_partly()
{
    std::mt19937 random(operations + target);
    std::vector<size_t> changing;
    for (size_t index = 0; index != outcome.size(); index++)
        if (outcome[index] != cells[target + index])
            changing.push_back(index);
    const size_t whole = random() % (changing.size() + 1);
    const bool is_ragged = random() % 2 == 0;
    for (size_t count = 0; count != changing.size(); count++) {
        uint8_t &cell = cells[target + changing[count]];
        const auto done = static_cast<uint8_t>(count < whole ? 0xFF : is_ragged ? random() : 0);
        cell = (cell & ~done) | (outcome[changing[count]] & done);
    }
}
