#include "monpro_aes.h"

static void keep_polling(const struct aes *engine)
{
    (void)engine;
}

/* Encrypts blocks of 16 bytes in place, with AES-128 in CBC mode. The core's master must reach them, past any cache. */
bool monpro_aes_example(uintptr_t base, const uint8_t key[16], uint32_t iv[4], uint32_t *data, size_t blocks)
{
    const struct aes engine = monpro_aes_at(base, keep_polling);
    const struct aes_job job = {.key_size = 16, .mode = AES_CBC, .source = data, .destination = data, .blocks = blocks};

    aes_set_key(&engine, 0, key, 16);
    const bool is_done = aes_run(&engine, &job, iv);
    aes_set_key(&engine, 0, NULL, 0);
    return is_done;
}
