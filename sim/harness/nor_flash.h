// An SPI NOR flash chip, byte by byte. Programming only clears bits and wraps within its page, an erase sets 64 KiB,
// both take time, and losing the power leaves either half done.
//
// Its size chooses whose habits it has. With 16 MiB it is Spansion's, as on an Arty: a refused write keeps it busy
// until the error is cleared. With 32 MiB it is ISSI's, as on an ECPIX-5, and starts with 4-byte addresses, as another
// design may have left it. Any other is Winbond's.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

class NorFlash
{
  public:
    // Its cells are the file's bytes, so they outlast the process. The size is a power of two.
    explicit NorFlash(int file);
    ~NorFlash();
    NorFlash(const NorFlash &) = delete;
    NorFlash &operator=(const NorFlash &) = delete;

    // While it is selected: what it sends during the next byte, and then that byte.
    uint8_t offer() const;
    void take(uint8_t byte);
    // It ignores a command that did not end with a whole byte.
    void deselect(bool is_whole = true);

    bool is_busy() const
    {
        return remaining != 0;
    }

    void pass(uint64_t cycles);

    std::string contents() const
    {
        return {cells, cells + size};
    }

    // From now on the file does not change.
    void leave_file();

    // Far shorter than a real chip's, which would take a minute to simulate.
    uint64_t program_cycles = 600;
    uint64_t erase_cycles = 20000;
    bool is_protected = false;
    // A chip without power, or a missing one, never drives its output.
    bool has_power = true;
    // Programs and erases so far. The one of this number loses the power.
    uint64_t operations = 0;
    uint64_t cut_at = UINT64_MAX;

  private:
    enum class Maker : uint8_t { spansion = 0x01, issi = 0x9D, winbond = 0xEF };

    Maker maker() const;
    uint8_t status() const;
    size_t header_bytes() const;
    size_t address() const;
    void obey();
    void program();
    void refuse(uint8_t error);
    void begin(size_t start, std::vector<uint8_t> result, uint64_t cycles);
    void finish_partly();

    int file;
    uint8_t *cells;
    size_t size;
    std::vector<uint8_t> command;
    bool may_write = false;
    bool has_long_addresses;
    // Spansion's bits of the status.
    uint8_t errors = 0;
    uint64_t remaining = 0;
    // What the running operation will leave, and where.
    size_t target = 0;
    std::vector<uint8_t> outcome;
};
