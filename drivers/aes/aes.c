#include "aes/aes.h"

#include "mmio.h"
#include "registers.h"

#ifdef AES_REGISTERS

void aes_set_key(const struct aes *engine, unsigned context, const uint8_t *key, size_t size)
{
    for (size_t at = 0; at < AES_MAX_KEY_SIZE; at += sizeof(uint32_t)) {
        uint32_t word = 0;
        if (at < size) {
            word = key[at] | ((uint32_t)key[at + 1] << 8u) | ((uint32_t)key[at + 2] << 16u) |
                   ((uint32_t)key[at + 3] << 24u);
        }
        mmio_write(engine->memory + ((uintptr_t)context * AES_CONTEXT_SIZE) + at, word);
    }
}

static bool is_busy(const struct aes *engine)
{
    return (mmio_read(engine->registers + AES_STATUS_OFFSET) & AES_STATUS_BUSY_MASK) != 0;
}

void aes_acknowledge(const struct aes *engine)
{
    mmio_write(engine->registers + AES_EV_PENDING_OFFSET, AES_EV_PENDING_DONE_MASK);
}

static uint32_t control_for(const struct aes_job *job)
{
    const uint32_t direction = job->decrypt ? AES_CONTROL_DECRYPT_MASK : 0;
    const uint32_t chaining = job->mode == AES_CBC ? AES_CONTROL_CBC_MASK : 0;
    return (job->mode >= AES_CTR ? AES_CONTROL_CTR_MASK : direction | chaining) |
           (job->mode == AES_ONLY_HASH ? AES_CONTROL_ONLY_HASH_MASK : 0) |
           (job->hash != NULL ? AES_CONTROL_HASH_MASK : 0) | (job->context << AES_CONTROL_CONTEXT_SHIFT) |
           ((uint32_t)((job->key_size / 8) - 2) << AES_CONTROL_KEY_SIZE_SHIFT);
}

/* Swaps `sum` with the engine's, which is zero between jobs. */
__attribute__((noinline)) static void exchange_hash(uintptr_t registers, const uint32_t *key, uint32_t *sum)
{
    for (size_t i = 0; i < AES_BLOCK_WORDS; i++) {
        mmio_write(registers + AES_HASH_KEY_OFFSET, key != NULL ? key[i] : 0);
    }
    for (uint8_t *byte = (uint8_t *)&sum[AES_BLOCK_WORDS]; byte != (uint8_t *)sum;) {
        const uint32_t given = *--byte;
        *byte = (uint8_t)mmio_read(registers + AES_HASH_SUM_OFFSET);
        mmio_write(registers + AES_HASH_SUM_OFFSET, given);
    }
}

bool aes_run(const struct aes *engine, const struct aes_job *job, uint32_t iv[AES_BLOCK_WORDS])
{
    const size_t size = job->blocks * AES_BLOCK_SIZE;
    uint32_t source = 0;
    uint32_t destination = 0;
    if (!mmio_locate(job->source, size, &source) || !mmio_locate(job->destination, size, &destination)) {
        return false;
    }
    const uintptr_t registers = engine->registers;
    /* For 60 cycles after reset, longer than a key waits, the engine drops a job. No interrupt ends that time. */
    while (is_busy(engine)) {
    }
    mmio_write(registers + AES_SOURCE_OFFSET, source);
    mmio_write(registers + AES_DESTINATION_OFFSET, destination);
    mmio_write(registers + AES_BLOCKS_OFFSET, (uint32_t)job->blocks);
    for (size_t i = 0; i < AES_BLOCK_WORDS; i++) {
        mmio_write(registers + AES_IV0_OFFSET + (4 * i), iv[i]);
    }
    if (job->hash != NULL) {
        exchange_hash(registers, job->hash->key, job->hash->sum);
    }
    mmio_write(registers + AES_EV_ENABLE_OFFSET, AES_EV_ENABLE_DONE_MASK);

    /* The compiler cannot see that the engine reads and writes memory. */
    __asm__ volatile("" : : : "memory");
    mmio_write(registers + AES_CONTROL_OFFSET, AES_CONTROL_START_MASK | control_for(job));
    while (is_busy(engine)) {
        engine->wait(engine);
    }
    __asm__ volatile("" : : : "memory");

    aes_acknowledge(engine);
    if (job->hash != NULL) {
        exchange_hash(registers, NULL, job->hash->sum);
    }
    for (size_t i = 0; i < AES_BLOCK_WORDS; i++) {
        iv[i] = mmio_read(registers + AES_IV0_OFFSET + (4 * i));
    }
    return true;
}

#endif
