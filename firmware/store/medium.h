/* The flash as the store sees it: every write is read back, and the first that fails ends all writing.
 *
 * So a sequence of writes needs one check, at its end, and a failure leaves the flash as a power cut would.
 * Addresses and sizes are multiples of a word. docs/store-format.md has the layout. */
#pragma once

#include "bytes.h"
#include "flash/flash.h"
#include "wire.h"

#define BLANK_WORD 0xFFFFFFFFu
#define PAGES_IN_BLOCK (FLASH_BLOCK_BYTES / FLASH_PAGE_BYTES)

struct region {
    uint32_t start;
    uint32_t blocks;
};

/* Set by medium_open(). */
extern struct layout {
    uint32_t flash_bytes;
    struct region records;
    struct region log;
} layout;

/* Allows writing again. False if no flash with room for a store answers. */
bool medium_open(void);

/* A region is a ring: the block of any sequence number. */
static inline uint32_t block_address(const struct region *region, uint32_t sequence)
{
    return region->start + (sequence % region->blocks * FLASH_BLOCK_BYTES);
}

void medium_read(uint32_t address, void *words, size_t size);
uint32_t medium_word(uint32_t address);

void medium_write(uint32_t address, const void *words, size_t size);
void medium_zero(uint32_t address, size_t size);
void medium_erase(uint32_t address);

/* A mark is a word that is set by clearing it. A few flipped bits do not change its meaning. */
void medium_mark(uint32_t address);
bool is_marked(uint32_t word);

/* Ends all writing, as a write that failed does. */
void medium_fail(void);

/* STATUS_WRITE_FAILED once a write has. */
enum status medium_status(void);

/* Whether a write was not done since the last call. What RAM knows of the flash may then be wrong. */
bool medium_take_refusal(void);

/* For a few words whose last is to be their check. A write that was cut short cannot pass it. */
uint32_t check_word(const void *words, size_t size);
