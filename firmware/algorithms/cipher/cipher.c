#include "algorithms/cipher/cipher.h"

#include <string.h>

#include "aes/aes.h"
#include "des/des.h"
#include "port.h"
#include "registers.h"

/* Calls of a missing engine's driver are compiled away. */
#ifdef DES_REGISTERS
enum { HAS_DES = 1 };
_Static_assert(WIRE_CIPHER_CONTEXTS <= DES_CONTEXTS, "each context needs its keys in the engine");
_Static_assert(WIRE_BULK_BYTES / DES_BLOCK_SIZE <= DES_MAX_BLOCKS, "a request is one job");
#else
enum { HAS_DES = 0 };
#endif

#ifdef AES_REGISTERS
enum { HAS_AES = 1 };
_Static_assert(WIRE_CIPHER_CONTEXTS <= AES_CONTEXTS, "each context needs its key in the engine");
#else
enum { HAS_AES = 0 };
#endif

struct context {
    uint32_t owner; /* 0 while free. */
    uint32_t handle;
    uint16_t mode;
    uint16_t key_size;
    uint32_t ivs[2][(HAS_AES ? AES_BLOCK_SIZE : DES_BLOCK_SIZE) / 4]; /* For encrypting, and for decrypting. */
};

static struct context contexts[WIRE_CIPHER_CONTEXTS];
static uint32_t contexts_opened;

static bool is_aes(enum cipher_mode mode)
{
    return mode >= CIPHER_AES_CBC;
}

static size_t block_size(enum cipher_mode mode)
{
    return is_aes(mode) ? AES_BLOCK_SIZE : DES_BLOCK_SIZE;
}

static struct context *find(uint32_t owner, uint32_t handle)
{
    struct context *context = &contexts[handle % WIRE_CIPHER_CONTEXTS];
    return context->owner == owner && context->handle == handle ? context : NULL;
}

static void erase(unsigned index)
{
    if (HAS_DES) {
        des_erase_key(&des_engine, index);
    }
    if (HAS_AES) {
        aes_set_key(&aes_engine, index, NULL, 0);
    }
    bytes_erase(&contexts[index], sizeof contexts[index]);
}

static enum status check(enum cipher_mode mode, struct bytes key, struct bytes iv)
{
    if (mode < CIPHER_DES3_CBC || mode > CIPHER_AES_CTR) {
        return STATUS_OUT_OF_RANGE;
    }
    const bool has_iv = mode != CIPHER_DES3_ECB && mode != CIPHER_AES_ECB;
    const bool is_key_size = is_aes(mode) ? aes_is_key_size(key.size) : des_is_key_size(key.size);
    if (!is_key_size || iv.size != (has_iv ? block_size(mode) : 0)) {
        return STATUS_UNSUPPORTED_SIZE;
    }
    return (is_aes(mode) ? HAS_AES : HAS_DES) ? STATUS_OK : STATUS_NO_ENGINE;
}

enum status cipher_open(uint32_t owner, enum cipher_mode mode, struct bytes key, struct bytes iv, uint32_t *handle)
{
    const enum status status = check(mode, key, iv);
    if (status != STATUS_OK) {
        return status;
    }
    for (unsigned index = 0; index < WIRE_CIPHER_CONTEXTS; index++) {
        struct context *context = &contexts[index];
        if (context->owner == 0) {
            *handle = (++contexts_opened * WIRE_CIPHER_CONTEXTS) + index;
            *context = (struct context){owner, *handle, (uint16_t)mode, (uint16_t)key.size, {{0}}};
            memcpy(context->ivs[0], iv.data, iv.size);
            memcpy(context->ivs[1], iv.data, iv.size);
            if (HAS_AES && is_aes(mode)) {
                aes_set_key(&aes_engine, index, key.data, key.size);
            } else if (HAS_DES) {
                des_set_key(&des_engine, index, key.data, key.size);
            }
            return STATUS_OK;
        }
    }
    return STATUS_CIPHERS_FULL;
}

enum status cipher_run(uint32_t owner, uint32_t handle, bool decrypt, struct bytes in, uint8_t *out)
{
    struct context *context = find(owner, handle);
    if (context == NULL) {
        return STATUS_STALE_HANDLE;
    }
    const enum cipher_mode mode = (enum cipher_mode)context->mode;
    const unsigned index = handle % WIRE_CIPHER_CONTEXTS;
    if ((in.size & (block_size(mode) - 1)) != 0) {
        return STATUS_PARTIAL_BLOCK;
    }
    if (HAS_AES && is_aes(mode)) {
        const enum aes_mode chaining = mode == CIPHER_AES_CBC ? AES_CBC : AES_ECB;
        struct aes_job job = {
            index, context->key_size,       mode == CIPHER_AES_CTR ? AES_CTR : chaining, decrypt, in.data,
            NULL,  in.size / AES_BLOCK_SIZE};
        job.destination = out;
        aes_run(&aes_engine, &job, context->ivs[decrypt]);
    } else if (HAS_DES) {
        struct des_job job = {index, decrypt, mode == CIPHER_DES3_CBC, in.data, NULL, in.size / DES_BLOCK_SIZE};
        job.destination = out;
        des_run(&des_engine, &job, context->ivs[decrypt]);
    }
    return STATUS_OK;
}

enum status cipher_close(uint32_t owner, uint32_t handle)
{
    if (find(owner, handle) == NULL) {
        return STATUS_STALE_HANDLE;
    }
    erase(handle % WIRE_CIPHER_CONTEXTS);
    return STATUS_OK;
}

void cipher_release(uint32_t owner)
{
    for (unsigned index = 0; index < WIRE_CIPHER_CONTEXTS; index++) {
        if (contexts[index].owner == owner) {
            erase(index);
        }
    }
}

void cipher_wipe(void)
{
    for (unsigned index = 0; index < WIRE_CIPHER_CONTEXTS; index++) {
        erase(index);
    }
}
