#include "algorithms/aes/key_wrap.h"

#include "bytes.h"
#include "mask.h"
#include "port.h"

#include <string.h>

enum { PASSES = 6 };

/* As words that lie in a block. */
static const uint32_t plain_mark = 0xA6A6A6A6u, padded_mark = 0xA65959A6u;

/* W of SP 800-38F, or its inverse, on the `units` that follow the first. A single unit is one block of ECB. */
static void run_passes(struct aes_job *job, uint32_t block[AES_BLOCK_WORDS], uint8_t *text, size_t units)
{
    uint32_t unused[AES_BLOCK_WORDS] = {0};
    job->mode = AES_ECB;
    job->source = job->destination = block;
    job->blocks = 1;
    const size_t steps = units == 1 ? 1 : PASSES * units;
    for (size_t done = 0; done != steps; done++) {
        const size_t step = job->decrypt ? steps - 1 - done : done;
        const uint32_t count = units == 1 ? 0 : __builtin_bswap32((uint32_t)step + 1);
        uint8_t *unit = text + (KEY_WRAP_UNIT * (1 + (step % units)));
        memcpy(&block[2], unit, KEY_WRAP_UNIT);
        block[1] ^= job->decrypt ? count : 0;
        aes_run(&aes_engine, job, unused);
        port_invalidate_data_cache();
        block[1] ^= job->decrypt ? 0 : count;
        memcpy(unit, &block[2], KEY_WRAP_UNIT);
        port_keep_alive();
    }
}

enum status key_wrap(struct aes_job key, bool is_padded, uint8_t *text, size_t *size)
{
    const size_t units = (*size + KEY_WRAP_UNIT - 1) / KEY_WRAP_UNIT;
    if (units < (is_padded ? 1 : 2)) {
        return STATUS_UNSUPPORTED_SIZE;
    }
    uint32_t block[AES_BLOCK_WORDS] = {plain_mark, plain_mark};
    if (is_padded) {
        block[0] = padded_mark;
        block[1] = __builtin_bswap32((uint32_t)*size);
    }
    key.decrypt = false;
    run_passes(&key, block, text, units);
    memcpy(text, block, KEY_WRAP_UNIT);
    *size = KEY_WRAP_UNIT * (1 + units);
    /* If the mark is still there, a fault has kept the text from being encrypted. */
    return ((block[0] ^ plain_mark) | (block[1] ^ plain_mark)) != 0 && (block[0] != padded_mark || block[1] << 16u != 0)
               ? STATUS_OK
               : STATUS_FAULT;
}

enum status key_unwrap(struct aes_job key, bool is_padded, uint8_t *text, size_t *size)
{
    if (*size % KEY_WRAP_UNIT != 0 || *size < KEY_WRAP_UNIT * (is_padded ? 2u : 3u)) {
        return STATUS_INVALID_CIPHERTEXT;
    }
    const size_t padded_size = *size - KEY_WRAP_UNIT;
    uint32_t block[AES_BLOCK_WORDS];
    memcpy(block, text, KEY_WRAP_UNIT);
    key.decrypt = true;
    run_passes(&key, block, text, padded_size / KEY_WRAP_UNIT);

    /* One verdict for the mark, the length and the padding (RFC 5649, section 3). */
    const uint32_t padding = is_padded ? (uint32_t)padded_size - __builtin_bswap32(block[1]) : 0;
    uint32_t wrong = is_padded ? block[0] ^ padded_mark : (block[0] ^ plain_mark) | (block[1] ^ plain_mark);
    wrong |= padding / KEY_WRAP_UNIT;
    for (uint32_t i = 0; i < KEY_WRAP_UNIT; i++) {
        wrong |= text[*size - 1 - i] & mask_from_bit(i < padding);
    }
    *size = padded_size - (padding % KEY_WRAP_UNIT);
    return wrong == 0 ? STATUS_OK : STATUS_INVALID_CIPHERTEXT;
}
