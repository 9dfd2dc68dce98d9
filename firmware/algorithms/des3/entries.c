#include "entries.h"

#include "des/des.h"
#include "port.h"

#include <string.h>

#ifdef DES_REGISTERS
_Static_assert(DES3_PLACES <= DES_CONTEXTS, "each operation needs its key in the engine");
_Static_assert(WIRE_BULK_BYTES / DES_BLOCK_SIZE <= DES_MAX_BLOCKS, "a request is one job");
#endif

static struct des3_chain {
    bool is_cbc;
    uint32_t ivs[2][DES_BLOCK_SIZE / 4]; /* For encrypting, and for decrypting. */
} chains[DES3_PLACES];

size_t des3_on_size(const struct key *key)
{
    return sizeof key->material.des3;
}

enum status des3_on_load(struct key *key, const union key_parts *parts, bool has_name)
{
    (void)has_name;
    const struct bytes secret = parts->des3.key;
    key->material.des3.size = (uint32_t)secret.size;
    memcpy(key->material.des3.bytes, secret.data, secret.size);
    return des_is_key_size(secret.size) ? STATUS_OK : STATUS_UNSUPPORTED_SIZE;
}

enum status des3_on_identity(const struct key *key, struct writer *reply)
{
    algorithm_write_fingerprint((struct bytes){key->material.des3.bytes, key->material.des3.size}, reply);
    return STATUS_OK;
}

enum status des3_on_start(unsigned place, const struct key *key, enum use uses, const struct call *call)
{
    (void)uses;
    const struct des3_parameters *given = &call->parameters.des3;
    if (given->mode != CIPHER_ECB && given->mode != CIPHER_CBC) {
        return STATUS_OUT_OF_RANGE;
    }
    if (given->iv.size != (given->mode == CIPHER_ECB ? 0 : DES_BLOCK_SIZE)) {
        return STATUS_UNSUPPORTED_SIZE;
    }
    struct des3_chain *chain = &chains[place];
    chain->is_cbc = given->mode == CIPHER_CBC;
    memcpy(chain->ivs[0], given->iv.data, given->iv.size);
    memcpy(chain->ivs[1], given->iv.data, given->iv.size);
    des_set_key(&des_engine, place, key->material.des3.bytes, key->material.des3.size);
    return STATUS_OK;
}

/* The engine writes the reply behind the data cache's back. It has whole lines to itself, and none has been read since
 * the request began with a flush. */
enum status des3_on_update(unsigned place, enum step step, const struct bytes *data, struct writer *reply)
{
    if (step != STEP_ENCRYPT && step != STEP_DECRYPT) {
        return STATUS_MALFORMED;
    }
    if (data->size % DES_BLOCK_SIZE != 0) {
        return STATUS_PARTIAL_BLOCK;
    }
    struct des3_chain *chain = &chains[place];
    const struct des_job job = {
        .context = place,
        .cbc = chain->is_cbc,
        .decrypt = step == STEP_DECRYPT,
        .source = data->data,
        .destination = write_space(reply, data->size),
        .blocks = data->size / DES_BLOCK_SIZE,
    };
    des_run(&des_engine, &job, chain->ivs[job.decrypt]);
    return STATUS_OK;
}

void des3_on_erase(unsigned place)
{
    des_erase_key(&des_engine, place);
    bytes_erase(&chains[place], sizeof chains[place]);
}
