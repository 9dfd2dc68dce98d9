#include "entries.h"

#include "algorithms/mac.h"
#include "des/des.h"
#include "port.h"

#include <string.h>

#ifdef DES_REGISTERS
_Static_assert(DES3_PLACES <= DES_CONTEXTS, "each operation needs its key in the engine");
_Static_assert(WIRE_BULK_BYTES / DES_BLOCK_SIZE <= DES_MAX_BLOCKS, "a request is one job");
#endif

static struct des3_chain {
    bool is_cbc, is_cmac;
    uint32_t ivs[2][DES_BLOCK_SIZE / 4]; /* For encrypting, and for decrypting. */
} chains[DES3_PLACES];

static struct cmac cmacs[DES3_PLACES];

/* Other programs want odd parity in a key that they unwrap. */
bool des3_on_vet(struct key *key, bool is_new)
{
    for (size_t i = 0; SECRET_MODES_ARE_BUILT && is_new && i < secret_size(key->domain); i++) {
        uint32_t parity = key->material.secret.bytes[i];
        parity ^= parity >> 4u;
        parity ^= parity >> 2u;
        key->material.secret.bytes[i] ^= ~(parity ^ (parity >> 1u)) & 1u;
    }
    return des_is_key_size(key->domain);
}

enum status des3_on_rules(const struct key *key, enum use use, const union parameters *parameters)
{
    (void)key;
    if (parameters->des3.mode != CIPHER_CMAC) {
        return (use & (USE_SIGN | USE_VERIFY)) == 0 ? STATUS_OK : STATUS_FORBIDDEN;
    }
    if (!SECRET_MODES_ARE_BUILT) {
        return STATUS_NO_ALGORITHM;
    }
    return mac_serves(use) ? STATUS_OK : STATUS_FORBIDDEN;
}

enum status des3_on_start(unsigned place, const struct key *key, enum use uses, const struct call *call)
{
    const struct des3_parameters *given = &call->parameters.des3;
    struct des3_chain *chain = &chains[place];
    des_set_key(&des_engine, place, key_secret(key).data, key_secret(key).size);
    if (SECRET_MODES_ARE_BUILT && given->mode == CIPHER_CMAC) {
        chain->is_cmac = true;
        return mac_start(&cmacs[place].mac, uses, given->tag_size, DES_BLOCK_SIZE);
    }
    if (given->mode != CIPHER_ECB && given->mode != CIPHER_CBC) {
        return STATUS_OUT_OF_RANGE;
    }
    if (given->iv.size != (given->mode == CIPHER_ECB ? 0 : DES_BLOCK_SIZE)) {
        return STATUS_UNSUPPORTED_SIZE;
    }
    chain->is_cbc = given->mode == CIPHER_CBC;
    memcpy(chain->ivs[0], given->iv.data, given->iv.size);
    memcpy(chain->ivs[1], given->iv.data, given->iv.size);
    return STATUS_OK;
}

static void encrypt_chained(unsigned place, uint32_t *chain, void *blocks, size_t size)
{
    des_run(&des_engine, &(const struct des_job){place, false, true, blocks, blocks, size / DES_BLOCK_SIZE}, chain);
}

__attribute__((cold, noinline)) static enum status authenticate(unsigned place, enum step step,
                                                                const struct bytes *data, struct writer *reply)
{
    return cmac_update(&cmacs[place], encrypt_chained, place, DES_BLOCK_SIZE, step, *data, reply);
}

/* The engine writes the reply behind the data cache's back. It has whole lines to itself, and none has been read since
 * the request began with a flush. Each call would cost a piece more lines of the cold cache, so all are inlined. */
__attribute__((flatten)) enum status des3_on_update(unsigned place, enum step step, const struct bytes *data,
                                                    struct writer *reply)
{
    struct des3_chain *chain = &chains[place];
    if (SECRET_MODES_ARE_BUILT && chain->is_cmac) {
        return authenticate(place, step, data, reply);
    }
    if (step != STEP_ENCRYPT && step != STEP_DECRYPT) {
        return STATUS_MALFORMED;
    }
    if (data->size % DES_BLOCK_SIZE != 0) {
        return STATUS_PARTIAL_BLOCK;
    }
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
    if (SECRET_MODES_ARE_BUILT) {
        bytes_erase(&cmacs[place], sizeof cmacs[place]);
    }
}
