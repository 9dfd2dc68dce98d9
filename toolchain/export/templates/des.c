#include "monpro_des.h"

static void keep_polling(const struct des *engine)
{
    (void)engine;
}

/* Encrypts blocks of 8 bytes in place, in CBC mode. The core's master must reach them, past any cache. */
bool monpro_des_example(uintptr_t base, const uint8_t key[24], uint32_t iv[2], uint32_t *data, size_t blocks)
{
    const struct des engine = monpro_des_at(base, keep_polling);
    const struct des_job job = {.cbc = true, .source = data, .destination = data, .blocks = blocks};

    des_set_key(&engine, 0, key, 24);
    const bool is_done = des_run(&engine, &job, iv);
    des_erase_key(&engine, 0);
    return is_done;
}
