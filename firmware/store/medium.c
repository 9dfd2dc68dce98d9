#include "store/medium.h"

#include "number.h"
#include "port.h"
#include "store/mending.h"

enum { LEAST_BLOCKS = 2, LOG_SHARE = 4, CHECKED_AFTER_ERASE = 8 };

struct layout layout;
static bool has_failed, has_refused;

bool medium_open(void)
{
    has_failed = false;
    layout.flash_bytes = flash_probe(&flash_chip);
    if (layout.flash_bytes < WIRE_FLASH_DATA_START + (2 * LEAST_BLOCKS * FLASH_BLOCK_BYTES)) {
        return false;
    }
    const uint32_t blocks = (layout.flash_bytes - WIRE_FLASH_DATA_START) / FLASH_BLOCK_BYTES;
    const uint32_t log_blocks = blocks / LOG_SHARE > LEAST_BLOCKS ? blocks / LOG_SHARE : LEAST_BLOCKS;
    layout.records = (struct region){WIRE_FLASH_DATA_START, blocks - log_blocks};
    layout.log = (struct region){layout.flash_bytes - (log_blocks * FLASH_BLOCK_BYTES), log_blocks};
    return true;
}

void medium_read(uint32_t address, void *words, size_t size)
{
    flash_read(&flash_chip, address, words, size);
}

uint32_t medium_word(uint32_t address)
{
    uint32_t word = 0;
    medium_read(address, &word, sizeof word);
    return word;
}

static size_t rest_of_page(uint32_t address, size_t most)
{
    const size_t rest = FLASH_PAGE_BYTES - (address % FLASH_PAGE_BYTES);
    return rest < most ? rest : most;
}

static bool program_and_compare(uint32_t address, const void *words, size_t size)
{
    uint32_t found[FLASH_PAGE_BYTES / 4];
    if (!flash_program(&flash_chip, address, words, size)) {
        return false;
    }
    medium_read(address, found, size);
    return bytes_equal(found, words, size);
}

void medium_write(uint32_t address, const void *words, size_t size)
{
    for (size_t done = 0, part = 0; done != size && !has_failed; done += part) {
        part = rest_of_page(address + (uint32_t)done, size - done);
        has_failed = !program_and_compare(address + (uint32_t)done, (const uint8_t *)words + done, part);
    }
    has_refused |= has_failed;
}

void medium_zero(uint32_t address, size_t size)
{
    static const uint32_t zeros[FLASH_PAGE_BYTES / 4] = {0};
    for (size_t done = 0, part = 0; done != size; done += part) {
        part = rest_of_page(address + (uint32_t)done, size - done);
        medium_write(address + (uint32_t)done, zeros, part);
    }
}

/* Reading all of the block would take longer than erasing it. A cell that stayed low fails the write to it. */
void medium_erase(uint32_t address)
{
    has_failed = has_failed || !flash_erase(&flash_chip, address);
    for (uint32_t offset = 0; offset != CHECKED_AFTER_ERASE && !has_failed; offset += 4) {
        has_failed = medium_word(address + offset) != BLANK_WORD;
    }
    has_refused |= has_failed;
}

void medium_mark(uint32_t address)
{
    medium_zero(address, sizeof(uint32_t));
}

bool is_marked(uint32_t word)
{
    return count_ones(word) < 16;
}

void medium_fail(void)
{
    has_failed = has_refused = true;
}

enum status medium_status(void)
{
    return has_failed ? STATUS_WRITE_FAILED : STATUS_OK;
}

bool medium_take_refusal(void)
{
    const bool had_refused = has_refused;
    has_refused = false;
    return had_refused;
}

/* Bits that stayed high lower the count of zeros, and can only raise the stored count. The sum catches damage. */
uint32_t check_word(const void *words, size_t size)
{
    uint32_t sum = 0;
    uint32_t zeros = 0;
    for (size_t i = 0; i + 1 < size / 4; i++) {
        const uint32_t word = ((const aliased_word *)words)[i];
        sum = (sum + word + 1) * 0x9E3779B1u;
        zeros += count_ones(~word);
    }
    return (sum & ~0xFFu) | zeros;
}
