#include "entries.h"

#include "aes/aes.h"
#include "algorithms/aes/gcm.h"
#include "algorithms/mac.h"
#include "port.h"

#include <string.h>

#ifdef AES_REGISTERS
_Static_assert(AES_PLACES <= AES_CONTEXTS, "each operation needs its key in the engine");
#endif

/* Beside the engine's own modes. */
enum { MODE_GCM = AES_ONLY_HASH + 1, MODE_CMAC };

static struct aes_chain {
    uint8_t mode;
    uint8_t key_size;                 /* 0 while the place is free. */
    bool keeps_key;                   /* Whether its key has a handle, and so is in RAM anyway. */
    uint32_t ivs[2][AES_BLOCK_WORDS]; /* For encrypting, and for decrypting. */
} chains[AES_PLACES];

/* The rest of an operation that keeps its key. */
static struct {
    uint8_t key[AES_MAX_KEY_SIZE];
    union {
        struct gcm gcm;
        struct cmac cmac;
    };
} keepers[AES_PLACES];

bool aes_find_spare_context(unsigned *context)
{
    for (*context = 0; *context != AES_PLACES; ++*context) {
        if (chains[*context].key_size == 0 || chains[*context].keeps_key) {
            return true;
        }
    }
    return false;
}

bool aes_on_vet(struct key *key, bool is_new)
{
    (void)is_new;
    return aes_is_key_size(key->domain);
}

/* The uses must be all that the mode gives, since the key's policy is asked for those alone. Whoever chooses a counter
 * has its key stream, which works in both directions. */
__attribute__((noinline)) enum status aes_on_rules(const struct key *key, enum use use,
                                                   const union parameters *parameters)
{
    (void)key;
    const uint32_t both = USE_ENCRYPT | USE_DECRYPT;
    const struct aes_parameters *given = &parameters->aes;
    bool suits = (use & ~(both | USE_SECRET)) == 0;
    if (given->mode == CIPHER_CTR) {
        suits = suits && (use & both) == both;
    } else if (SECRET_MODES_ARE_BUILT && given->mode == CIPHER_GCM) {
        suits = given->iv.size == 0 ? use == (USE_SECRET | USE_ENCRYPT)
                                    : (use & ~(uint32_t)USE_ENCRYPT) == (USE_SECRET | USE_DECRYPT);
    } else if (SECRET_MODES_ARE_BUILT && given->mode == CIPHER_CMAC) {
        suits = mac_serves(use);
    } else if (given->mode == CIPHER_GCM || given->mode == CIPHER_CMAC) {
        return STATUS_NO_ALGORITHM;
    }
    return suits ? STATUS_OK : STATUS_FORBIDDEN;
}

static struct aes_job job_for(unsigned place)
{
    return (struct aes_job){.context = place, .key_size = chains[place].key_size};
}

enum status aes_on_start(unsigned place, const struct key *key, enum use uses, const struct call *call)
{
    const struct aes_parameters *given = &call->parameters.aes;
    const enum status status = aes_on_rules(key, uses, &call->parameters); /* Again, against a fault. */
    if (status != STATUS_OK || given->mode < CIPHER_ECB || given->mode > CIPHER_CMAC) {
        return status != STATUS_OK ? status : STATUS_OUT_OF_RANGE;
    }
    static const uint8_t modes[] = {[CIPHER_ECB] = AES_ECB,
                                    [CIPHER_CBC] = AES_CBC,
                                    [CIPHER_CTR] = AES_CTR,
                                    [CIPHER_GCM] = MODE_GCM,
                                    [CIPHER_CMAC] = MODE_CMAC};
    struct aes_chain *chain = &chains[place];
    const struct bytes secret = key_secret(key);
    chain->mode = modes[given->mode];
    chain->key_size = (uint8_t)secret.size;
    aes_set_key(&aes_engine, place, secret.data, secret.size);
    if (SECRET_MODES_ARE_BUILT && (uses & USE_SECRET) != 0) {
        chain->keeps_key = true;
        memcpy(keepers[place].key, secret.data, secret.size);
    }
    if (SECRET_MODES_ARE_BUILT && given->mode == CIPHER_GCM) {
        return gcm_start(&keepers[place].gcm, job_for(place), (uses & USE_ENCRYPT) != 0, given->iv, given->tag_size);
    }
    if (SECRET_MODES_ARE_BUILT && given->mode == CIPHER_CMAC) {
        return mac_start(&keepers[place].cmac.mac, uses, given->tag_size, AES_BLOCK_SIZE);
    }
    if (given->iv.size != (given->mode == CIPHER_ECB ? 0 : AES_BLOCK_SIZE)) {
        return STATUS_UNSUPPORTED_SIZE;
    }
    memcpy(chain->ivs[0], given->iv.data, given->iv.size);
    memcpy(chain->ivs[1], given->iv.data, given->iv.size);
    return STATUS_OK;
}

static void encrypt_chained(unsigned place, uint32_t *chain, void *blocks, size_t size)
{
    struct aes_job job = job_for(place);
    job.mode = AES_CBC;
    job.source = job.destination = blocks;
    job.blocks = size / AES_BLOCK_SIZE;
    aes_run(&aes_engine, &job, chain);
}

__attribute__((cold, noinline)) static void set_kept_key(unsigned place)
{
    aes_set_key(&aes_engine, place, keepers[place].key, chains[place].key_size);
}

__attribute__((cold, noinline)) static enum status authenticate(unsigned place, enum step step,
                                                                const struct bytes *data, struct writer *reply)
{
    return chains[place].mode == MODE_GCM
               ? gcm_update(&keepers[place].gcm, job_for(place), step, *data, reply)
               : cmac_update(&keepers[place].cmac, encrypt_chained, place, AES_BLOCK_SIZE, step, *data, reply);
}

/* The engine writes the reply behind the data cache's back. It has whole lines to itself, and none has been read since
 * the cache was last flushed. Each call would cost a piece more lines of the cold cache, so all are inlined. */
__attribute__((flatten)) enum status aes_on_update(unsigned place, enum step step, const struct bytes *data,
                                                   struct writer *reply)
{
    struct aes_chain *chain = &chains[place];
    if (SECRET_MODES_ARE_BUILT && chain->keeps_key) {
        set_kept_key(place);
        if (chain->mode >= MODE_GCM) {
            return authenticate(place, step, data, reply);
        }
    }
    if (step != STEP_ENCRYPT && step != STEP_DECRYPT) {
        return STATUS_MALFORMED;
    }
    if (data->size % AES_BLOCK_SIZE != 0) {
        return STATUS_PARTIAL_BLOCK;
    }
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
    if (SECRET_MODES_ARE_BUILT) {
        bytes_erase(&keepers[place], sizeof keepers[place]);
    }
}
