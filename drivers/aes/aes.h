/* The AES engine. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { AES_BLOCK_SIZE = 16, AES_BLOCK_WORDS = AES_BLOCK_SIZE / 4, AES_MAX_KEY_SIZE = 32 };

/* CTR counts over the whole IV, as a big-endian number. AES_ONLY_HASH hashes its input, and writes nothing. */
enum aes_mode { AES_ECB, AES_CBC, AES_CTR, AES_ONLY_HASH };

struct aes {
    uintptr_t registers;
    uintptr_t memory;
    /* Called repeatedly while a job runs. It may sleep until the engine's interrupt. */
    void (*wait)(const struct aes *engine);
};

/* GCM's hash (SP 800-38D, 6.4): two blocks, as they would lie in a message. Both are secret. */
struct aes_hash {
    uint32_t key[AES_BLOCK_WORDS];
    uint32_t sum[AES_BLOCK_WORDS];
};

struct aes_job {
    unsigned context;
    size_t key_size;
    enum aes_mode mode;
    bool decrypt;
    /* Word-aligned, in memory that the engine's DMA reaches. They are equal or do not overlap. */
    const void *source;
    void *destination;
    size_t blocks;         /* At most AES_MAX_BLOCKS. */
    struct aes_hash *hash; /* Unless NULL, the output is added to it. Nothing of it stays in the engine. */
};

static inline bool aes_is_key_size(size_t size)
{
    return size == 16 || size == 24 || size == 32;
}

/* With a `size` of 0, this erases the context's key. */
void aes_set_key(const struct aes *engine, unsigned context, const uint8_t *key, size_t size);

/* Replaces `iv` with the one that continues the chain. The caller invalidates its data cache afterwards.
 * False, with nothing done, if the DMA cannot reach the data. That cannot be on a CPU of 32 bits. */
bool aes_run(const struct aes *engine, const struct aes_job *job, uint32_t iv[AES_BLOCK_WORDS]);

/* For an interrupt handler. A needless call is harmless. */
void aes_acknowledge(const struct aes *engine);
