/* An SPI NOR flash, of any maker, with one data line, 3-byte addresses and blocks of 64 KiB. */
#pragma once

#include <stddef.h>

#include "flash/spi.h"

#define FLASH_PAGE_BYTES 256u
#define FLASH_BLOCK_BYTES 65536u

/* Wakes the chip, and returns the bytes that can be addressed: 0 if none answers. Call it first. */
uint32_t flash_probe(const struct flash *flash);

/* `words` and `size` are multiples of a word. */
void flash_read(const struct flash *flash, uint32_t address, void *words, size_t size);

/* These return once the chip is done: false if it never is, or reports a failure. Most report none, and ignore them
 * when protected, so read back.
 * Programming clears the bits that are 0 in `words`, within one page. */
bool flash_program(const struct flash *flash, uint32_t address, const void *words, size_t size);
bool flash_erase(const struct flash *flash, uint32_t address);
