#include "des/operations.h"

#include "registers.h"

#include <string.h>

enum operation_result operate_des(const struct des *engine, void *data, size_t size,
                                  const struct monpro_des_cipher *cipher)
{
    if (!des_is_key_size(cipher->key_size) || size % DES_BLOCK_SIZE != 0 || (uintptr_t)data % sizeof(uint32_t) != 0) {
        return OPERATION_REFUSED;
    }
    uint32_t iv[2] = {0};
    uint8_t *const chain = cipher->iv;
    struct des_job job = {.decrypt = cipher->decrypt, .cbc = chain != NULL};
    if (chain != NULL) {
        memcpy(iv, chain, sizeof iv);
    }
    des_set_key(engine, job.context, cipher->key, cipher->key_size);
    bool is_reached = true;
    for (size_t done = 0; is_reached && done < size; done += job.blocks * DES_BLOCK_SIZE) {
        const size_t left = (size - done) / DES_BLOCK_SIZE;
        job.source = job.destination = (uint8_t *)data + done;
        job.blocks = left < DES_MAX_BLOCKS ? left : DES_MAX_BLOCKS;
        is_reached = des_run(engine, &job, iv);
    }
    des_erase_key(engine, job.context);
    if (chain != NULL) {
        memcpy(chain, iv, sizeof iv);
    }
    return is_reached ? OPERATION_DONE : OPERATION_REFUSED;
}
