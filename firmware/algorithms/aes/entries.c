#include "entries.h"

#include "aes/aes.h"
#include "port.h"

#include <string.h>

#ifdef AES_REGISTERS
_Static_assert(AES_PLACES <= AES_CONTEXTS, "each operation needs its key in the engine");
#endif

static struct aes_chain {
    uint16_t mode; /* The engine's. */
    uint16_t key_size;
    uint32_t ivs[2][AES_BLOCK_WORDS]; /* For encrypting, and for decrypting. */
} chains[AES_PLACES];

size_t aes_on_size(const struct key *key)
{
    return sizeof key->material.aes;
}

enum status aes_on_load(struct key *key, const union key_parts *parts, bool has_name)
{
    (void)has_name;
    const struct bytes secret = parts->aes.key;
    key->material.aes.size = (uint32_t)secret.size;
    memcpy(key->material.aes.bytes, secret.data, secret.size);
    return aes_is_key_size(secret.size) ? STATUS_OK : STATUS_UNSUPPORTED_SIZE;
}

enum status aes_on_identity(const struct key *key, struct writer *reply)
{
    algorithm_write_fingerprint((struct bytes){key->material.aes.bytes, key->material.aes.size}, reply);
    return STATUS_OK;
}

enum status aes_on_start(unsigned place, const struct key *key, enum use uses, const struct call *call)
{
    (void)uses;
    const struct aes_parameters *given = &call->parameters.aes;
    if (given->mode < CIPHER_ECB || given->mode > CIPHER_CTR) {
        return STATUS_OUT_OF_RANGE;
    }
    if (given->iv.size != (given->mode == CIPHER_ECB ? 0 : AES_BLOCK_SIZE)) {
        return STATUS_UNSUPPORTED_SIZE;
    }
    static const uint8_t modes[] = {[CIPHER_ECB] = AES_ECB, [CIPHER_CBC] = AES_CBC, [CIPHER_CTR] = AES_CTR};
    struct aes_chain *chain = &chains[place];
    chain->mode = modes[given->mode];
    chain->key_size = (uint16_t)key->material.aes.size;
    memcpy(chain->ivs[0], given->iv.data, given->iv.size);
    memcpy(chain->ivs[1], given->iv.data, given->iv.size);
    aes_set_key(&aes_engine, place, key->material.aes.bytes, key->material.aes.size);
    return STATUS_OK;
}

/* The engine writes the reply behind the data cache's back. It has whole lines to itself, and none has been read since
 * the request began with a flush. */
enum status aes_on_update(unsigned place, enum step step, const struct bytes *data, struct writer *reply)
{
    if (step != STEP_ENCRYPT && step != STEP_DECRYPT) {
        return STATUS_MALFORMED;
    }
    if (data->size % AES_BLOCK_SIZE != 0) {
        return STATUS_PARTIAL_BLOCK;
    }
    struct aes_chain *chain = &chains[place];
    const struct aes_job job = {
        .context = place,
        .key_size = chain->key_size,
        .mode = (enum aes_mode)chain->mode,
        .decrypt = step == STEP_DECRYPT,
        .source = data->data,
        .destination = write_space(reply, data->size),
        .blocks = data->size / AES_BLOCK_SIZE,
    };
    aes_run(&aes_engine, &job, chain->ivs[job.decrypt]);
    return STATUS_OK;
}

void aes_on_erase(unsigned place)
{
    aes_set_key(&aes_engine, place, NULL, 0);
    bytes_erase(&chains[place], sizeof chains[place]);
}
