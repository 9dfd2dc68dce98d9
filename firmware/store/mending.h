/* Finds one flipped bit in a row of words. */
#pragma once

#include "bytes.h"

/* A `mask` of 0 is no flaw. */
struct flaw {
    uint32_t word, mask;
};

#define CRC_START 0xB704CEu
#define CRC_MASK 0xFFFFFFu

/* A CRC of 24 bits. No two bits within a megabyte change it in the same way. */
uint32_t crc_add(uint32_t crc, const uint32_t *words, size_t count);

/* The bit of `count` words that changes their CRC by `difference`, if any does. */
struct flaw crc_locate(uint32_t difference, size_t count);

/* For words without a CRC: flips each bit in turn, and leaves the one flipped with which `is_right` holds. */
struct flaw mend_by_trial(uint32_t *words, size_t count, bool (*is_right)(const void *context), const void *context);

unsigned count_ones(uint32_t word);
