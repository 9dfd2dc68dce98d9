#include "algorithms/aes/gcm.h"

#include "key_constants.h"
#include "port.h"
#include "random/random.h"

#include <string.h>

/* Any two differ in four bits. */
enum phase { ENDED = 0, ENCRYPTING = 0x0F, CHECKING = 0x33, AUTHENTIC = 0x55 };

/* Section 5.2.1.1. With a nonce of 12 bytes, the counter then never wraps around. */
static const uint64_t most_text_bytes = (1ULL << 36u) - 32;

/* The engine counts over all of the block, and GCM over its last word. */
static void run_counter(struct gcm *gcm, struct aes_job *job, const void *source, void *destination, size_t blocks)
{
    uint32_t counter[AES_BLOCK_WORDS];
    memcpy(counter, gcm->counter, sizeof counter);
    job->mode = AES_CTR;
    job->source = source;
    job->destination = destination;
    job->blocks = blocks;
    aes_run(&aes_engine, job, counter);
    gcm->counter[AES_BLOCK_WORDS - 1] = counter[AES_BLOCK_WORDS - 1];
}

/* A counter that comes from GHASH is secret, and so is where it wraps around. Its blocks go one at a time.
 * Only whole blocks go into the job's `hash`. */
static void add_key_stream(struct gcm *gcm, struct aes_job *job, struct bytes in, uint8_t *out)
{
    const size_t rest = in.size % AES_BLOCK_SIZE, whole = in.size - rest;
    const size_t stride = gcm->has_secret_counter ? AES_BLOCK_SIZE : whole;
    for (size_t at = 0; at != whole; at += stride) {
        run_counter(gcm, job, in.data + at, out + at, stride / AES_BLOCK_SIZE);
    }
    uint32_t last[AES_BLOCK_WORDS] = {0};
    job->hash = NULL;
    if (rest != 0) {
        memcpy(last, in.data + whole, rest);
        run_counter(gcm, job, last, last, 1);
    }
    port_invalidate_data_cache();
    memcpy(out + whole, last, rest);
}

static void hash_blocks(struct gcm *gcm, struct aes_job job, const void *source, size_t blocks)
{
    uint32_t unused[AES_BLOCK_WORDS] = {0};
    job.mode = AES_ONLY_HASH;
    job.source = source;
    job.blocks = blocks;
    job.hash = &gcm->hash;
    if (blocks != 0) {
        aes_run(&aes_engine, &job, unused);
    }
}

static void hash_padded(struct gcm *gcm, const struct aes_job *key, struct bytes data)
{
    const size_t rest = data.size % AES_BLOCK_SIZE, whole = data.size - rest;
    hash_blocks(gcm, *key, data.data, whole / AES_BLOCK_SIZE);
    uint32_t last[AES_BLOCK_WORDS] = {0};
    memcpy(last, data.data + whole, rest);
    hash_blocks(gcm, *key, last, rest != 0);
}

/* Ends a hash with the block of two lengths, in bits, and starts another. */
static void hash_sizes(struct gcm *gcm, const struct aes_job *key, uint64_t first, uint64_t second,
                       uint32_t out[AES_BLOCK_WORDS])
{
    const uint32_t sizes[] = {__builtin_bswap32((uint32_t)(first >> 29u)), __builtin_bswap32((uint32_t)first << 3u),
                              __builtin_bswap32((uint32_t)(second >> 29u)), __builtin_bswap32((uint32_t)second << 3u)};
    hash_blocks(gcm, *key, sizes, 1);
    memcpy(out, gcm->hash.sum, AES_BLOCK_SIZE);
    memset(gcm->hash.sum, 0, AES_BLOCK_SIZE);
}

enum status gcm_start(struct gcm *gcm, struct aes_job key, bool encrypts, struct bytes nonce, uint32_t tag_size)
{
    if (tag_size > AES_BLOCK_SIZE || ((AES_GCM_TAG_SIZES >> tag_size) & 1u) == 0) {
        return STATUS_UNSUPPORTED_SIZE;
    }
    gcm->tag_size = (uint8_t)tag_size;
    gcm->phase = encrypts ? ENCRYPTING : CHECKING;
    gcm->has_own_nonce = nonce.size == 0;

    /* With the counter still zero, its key stream is the hash's key. */
    uint8_t *hash_key = (uint8_t *)gcm->hash.key;
    add_key_stream(gcm, &key, (struct bytes){hash_key, AES_BLOCK_SIZE}, hash_key);

    enum status status = STATUS_OK;
    gcm->counter[AES_BLOCK_WORDS - 1] = __builtin_bswap32(1);
    if (nonce.size == 0) {
        status = random_fill(gcm->counter, AES_NONCE_BYTES);
    } else if (nonce.size == AES_NONCE_BYTES) {
        memcpy(gcm->counter, nonce.data, nonce.size);
    } else {
        gcm->has_secret_counter = true;
        hash_padded(gcm, &key, nonce);
        hash_sizes(gcm, &key, 0, nonce.size, gcm->counter);
    }
    uint8_t *mask = (uint8_t *)gcm->tag_mask;
    add_key_stream(gcm, &key, (struct bytes){mask, AES_BLOCK_SIZE}, mask);
    return status;
}

static enum status associate(struct gcm *gcm, const struct aes_job *key, struct bytes data, struct writer *reply)
{
    if (gcm->text_size != 0 || gcm->associated_size % AES_BLOCK_SIZE != 0) {
        return STATUS_MALFORMED;
    }
    gcm->associated_size += data.size;
    write_string(reply, (struct bytes){(const uint8_t *)gcm->counter, gcm->has_own_nonce ? AES_NONCE_BYTES : 0});
    hash_padded(gcm, key, data);
    return STATUS_OK;
}

static bool count_text(struct gcm *gcm, size_t size)
{
    gcm->text_size += size;
    return gcm->text_size <= most_text_bytes;
}

/* No other step can follow. Two tags under one nonce give the hash's key away. */
static void find_tag(struct gcm *gcm, const struct aes_job *key, uint32_t tag[AES_BLOCK_WORDS])
{
    gcm->phase = ENDED;
    hash_sizes(gcm, key, gcm->associated_size, gcm->text_size, tag);
    for (size_t i = 0; i < AES_BLOCK_WORDS; i++) {
        tag[i] ^= gcm->tag_mask[i];
    }
}

static enum status encrypt(struct gcm *gcm, struct aes_job *key, struct bytes data, bool is_last, struct writer *reply)
{
    if (!count_text(gcm, data.size)) {
        return STATUS_MESSAGE_TOO_LONG;
    }
    uint8_t *out = write_space(reply, data.size + (is_last ? gcm->tag_size : 0));
    key->hash = &gcm->hash;
    add_key_stream(gcm, key, data, out);
    if (is_last) {
        uint32_t tag[AES_BLOCK_WORDS];
        const size_t rest = data.size % AES_BLOCK_SIZE;
        hash_padded(gcm, key, (struct bytes){out + data.size - rest, rest});
        find_tag(gcm, key, tag);
        memcpy(out + data.size, tag, gcm->tag_size);
    }
    return STATUS_OK;
}

static enum status check(struct gcm *gcm, const struct aes_job *key, struct bytes data, bool is_last,
                         struct writer *reply)
{
    uint32_t tag[AES_BLOCK_WORDS] = {0};
    const size_t tag_size = is_last ? gcm->tag_size : 0;
    if (data.size < tag_size) {
        return STATUS_INVALID_CIPHERTEXT;
    }
    data.size -= tag_size;
    write_space(reply, 0);
    if (!count_text(gcm, data.size)) {
        return STATUS_MESSAGE_TOO_LONG;
    }
    hash_padded(gcm, key, data);
    if (!is_last) {
        return STATUS_OK;
    }
    find_tag(gcm, key, tag);
    /* The phase and the status each come from a comparison of their own, so that one fault opens nothing. */
    gcm->phase = bytes_equal(tag, data.data + data.size, tag_size) ? AUTHENTIC : ENDED;
    return bytes_equal(tag, data.data + data.size, tag_size) ? STATUS_OK : STATUS_INVALID_CIPHERTEXT;
}

static enum status decrypt(struct gcm *gcm, struct aes_job *key, struct bytes data, bool is_last, struct writer *reply)
{
    if (is_last ? data.size != gcm->text_size : data.size > gcm->text_size) {
        return STATUS_MALFORMED;
    }
    gcm->text_size -= data.size;
    add_key_stream(gcm, key, data, write_space(reply, data.size));
    return gcm->phase == AUTHENTIC ? STATUS_OK : STATUS_FAULT;
}

enum status gcm_update(struct gcm *gcm, struct aes_job key, enum step step, struct bytes data, struct writer *reply)
{
    if (step == STEP_ASSOCIATE && (gcm->phase == ENCRYPTING || gcm->phase == CHECKING)) {
        return associate(gcm, &key, data, reply);
    }
    const bool is_last = step == (gcm->phase == CHECKING ? STEP_END_PASS : STEP_LAST);
    if (!is_last && data.size % AES_BLOCK_SIZE != 0) {
        return STATUS_PARTIAL_BLOCK;
    }
    if (gcm->phase == ENCRYPTING && (is_last || step == STEP_ENCRYPT)) {
        return encrypt(gcm, &key, data, is_last, reply);
    }
    if (gcm->phase == CHECKING && (is_last || step == STEP_ADD)) {
        return check(gcm, &key, data, is_last, reply);
    }
    if (gcm->phase == AUTHENTIC && (is_last || step == STEP_DECRYPT)) {
        return decrypt(gcm, &key, data, is_last, reply);
    }
    return STATUS_MALFORMED;
}
