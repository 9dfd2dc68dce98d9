/* The 3DES engine. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { DES_BLOCK_SIZE = 8, DES_KEY_SIZE = 8 };

struct des {
    uintptr_t registers;
    uintptr_t memory;
    /* Called repeatedly while a job runs. It may sleep until the engine's interrupt. */
    void (*wait)(const struct des *engine);
};

struct des_job {
    unsigned context;
    bool decrypt;
    bool cbc;
    /* Word-aligned, in memory that the engine's DMA reaches. They are equal or do not overlap. */
    const void *source;
    void *destination;
    size_t blocks; /* At most DES_MAX_BLOCKS. */
};

static inline bool des_is_key_size(size_t size)
{
    return size == 2 * DES_KEY_SIZE || size == 3 * DES_KEY_SIZE;
}

/* `key` is three DES keys, or two, of which the first is also the third. Parity bits are ignored. */
void des_set_key(const struct des *engine, unsigned context, const uint8_t *key, size_t size);

void des_erase_key(const struct des *engine, unsigned context);

/* Replaces `iv` with the one that continues the chain. The caller invalidates its data cache afterwards.
 * False, with nothing done, if the DMA cannot reach the data. That cannot be on a CPU of 32 bits. */
bool des_run(const struct des *engine, const struct des_job *job, uint32_t iv[2]);

/* For an interrupt handler. A needless call is harmless. */
void des_acknowledge(const struct des *engine);
