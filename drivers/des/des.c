#include "des/des.h"

#include <string.h>

#include "mmio.h"
#include "registers.h"

#ifdef DES_REGISTERS

enum { KEYS_SIZE = 3 * DES_KEY_SIZE };

static uintptr_t keys_of(const struct des *engine, unsigned context)
{
    return engine->memory + ((uintptr_t)context * DES_CONTEXT_SIZE);
}

void des_set_key(const struct des *engine, unsigned context, const uint8_t *key, size_t size)
{
    for (size_t at = 0; at < KEYS_SIZE; at += sizeof(uint32_t)) {
        uint32_t word;
        memcpy(&word, key + (at < size ? at : at - size), sizeof word);
        mmio_write(keys_of(engine, context) + at, word);
    }
}

void des_erase_key(const struct des *engine, unsigned context)
{
    for (size_t at = 0; at < KEYS_SIZE; at += sizeof(uint32_t)) {
        mmio_write(keys_of(engine, context) + at, 0);
    }
}

static bool is_busy(const struct des *engine)
{
    return (mmio_read(engine->registers + DES_STATUS_OFFSET) & DES_STATUS_BUSY_MASK) != 0;
}

void des_acknowledge(const struct des *engine)
{
    mmio_write(engine->registers + DES_EV_PENDING_OFFSET, DES_EV_PENDING_DONE_MASK);
}

bool des_run(const struct des *engine, const struct des_job *job, uint32_t iv[2])
{
    const size_t size = job->blocks * DES_BLOCK_SIZE;
    uint32_t source = 0;
    uint32_t destination = 0;
    if (!mmio_locate(job->source, size, &source) || !mmio_locate(job->destination, size, &destination)) {
        return false;
    }
    const uintptr_t registers = engine->registers;
    mmio_write(registers + DES_SOURCE_OFFSET, source);
    mmio_write(registers + DES_DESTINATION_OFFSET, destination);
    mmio_write(registers + DES_BLOCKS_OFFSET, (uint32_t)job->blocks);
    mmio_write(registers + DES_IV_FIRST_OFFSET, iv[0]);
    mmio_write(registers + DES_IV_LAST_OFFSET, iv[1]);
    mmio_write(registers + DES_EV_ENABLE_OFFSET, DES_EV_ENABLE_DONE_MASK);

    /* The compiler cannot see that the engine reads and writes memory. */
    __asm__ volatile("" : : : "memory");
    mmio_write(registers + DES_CONTROL_OFFSET, DES_CONTROL_START_MASK | (job->decrypt ? DES_CONTROL_DECRYPT_MASK : 0) |
                                                   (job->cbc ? DES_CONTROL_CBC_MASK : 0) |
                                                   (job->context << DES_CONTROL_CONTEXT_SHIFT));
    while (is_busy(engine)) {
        engine->wait(engine);
    }
    __asm__ volatile("" : : : "memory");

    des_acknowledge(engine);
    iv[0] = mmio_read(registers + DES_IV_FIRST_OFFSET);
    iv[1] = mmio_read(registers + DES_IV_LAST_OFFSET);
    return true;
}

#endif
