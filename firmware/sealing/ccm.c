#include "sealing/ccm.h"

#include "aes/aes.h"
#include "algorithms/aes/aes.h"
#include "port.h"

#include <string.h>

/* The first byte of a block (appendix A.2.1 and A.3), where lengths have two bytes. */
enum { COUNTER_FLAGS = 0x01, MAC_FLAGS = 0x39 };

enum { CHUNK_BLOCKS = 64 };

static size_t blocks_in(size_t size)
{
    return (size + AES_BLOCK_SIZE - 1) / AES_BLOCK_SIZE;
}

static void format_block(uint32_t block[AES_BLOCK_WORDS], uint32_t flags, uint32_t counter, uint32_t last)
{
    block[0] = flags | (counter << 8u);
    block[1] = counter >> 24u;
    block[2] = 0;
    block[3] = ((last & 0xFFu) << 24u) | ((last >> 8u) << 16u);
}

static void run(struct aes_job *job, const void *source, void *destination, size_t blocks, uint32_t *chain)
{
    job->source = source;
    job->destination = destination;
    job->blocks = blocks;
    aes_run(&aes_engine, job, chain);
}

/* Zeros fill the last block, in the tag's place. The engine must write CBC's blocks somewhere, so they go to `spill`.
 * The CPU writes its lowest words too, which is how the erasure of the stack learns of it. */
static void compute_mac(struct aes_job *job, uint32_t counter, uint32_t *text, size_t size, uint32_t *mac)
{
    uint32_t spill[CHUNK_BLOCKS * AES_BLOCK_WORDS];
    memset(&text[size / 4], 0, AEAD_TAG_BYTES);
    memset(mac, 0, AES_BLOCK_SIZE);
    format_block(spill, MAC_FLAGS, counter, (uint32_t)size);
    job->mode = AES_CBC;
    run(job, spill, spill, 1, mac);
    for (size_t left = blocks_in(size), blocks = 0; left != 0; left -= blocks, text += blocks * AES_BLOCK_WORDS) {
        blocks = left < CHUNK_BLOCKS ? left : CHUNK_BLOCKS;
        run(job, text, spill, blocks, mac);
    }
}

static void add_key_stream(struct aes_job *job, uint32_t counter, uint32_t *text, size_t size, uint32_t *tag)
{
    uint32_t block[AES_BLOCK_WORDS];
    format_block(block, COUNTER_FLAGS, counter, 0);
    job->mode = AES_CTR;
    run(job, tag, tag, 1, block);
    run(job, text, text, blocks_in(size), block);
    port_invalidate_data_cache();
}

static bool borrow_context(struct aes_job *job, const struct aead_key *key)
{
    *job = (struct aes_job){.key_size = sizeof key->words};
    if (!AES_IS_BUILT || !aes_find_spare_context(&job->context)) {
        return false;
    }
    aes_set_key(&aes_engine, job->context, (const uint8_t *)key->words, job->key_size);
    return true;
}

enum status ccm_seal(const struct aead_key *key, uint32_t counter, uint32_t *text, size_t size)
{
    struct aes_job job;
    uint32_t tag[AES_BLOCK_WORDS];
    if (!borrow_context(&job, key)) {
        return STATUS_OPERATIONS_FULL;
    }
    compute_mac(&job, counter, text, size, tag);
    add_key_stream(&job, counter, text, size, tag);
    aes_set_key(&aes_engine, job.context, NULL, 0);
    memcpy(&text[size / 4], tag, sizeof tag);
    return STATUS_OK;
}

enum status ccm_open(const struct aead_key *key, uint32_t counter, uint32_t *text, size_t size)
{
    struct aes_job job;
    uint32_t tag[AES_BLOCK_WORDS], mac[AES_BLOCK_WORDS];
    if (!borrow_context(&job, key)) {
        return STATUS_OPERATIONS_FULL;
    }
    memcpy(tag, &text[size / 4], sizeof tag);
    add_key_stream(&job, counter, text, size, tag);
    compute_mac(&job, counter, text, size, mac);
    aes_set_key(&aes_engine, job.context, NULL, 0);
    if (!bytes_equal(tag, mac, sizeof tag)) {
        bytes_erase(text, size);
        return STATUS_INVALID_CIPHERTEXT;
    }
    return STATUS_OK;
}
