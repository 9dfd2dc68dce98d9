#include "monpro_lattice.h"

static void keep_polling(const struct lattice *engine)
{
    (void)engine;
}

/* Makes the ML-KEM-512 key of a seed, and decapsulates a ciphertext with it. */
bool monpro_lattice_example(uintptr_t base, uint32_t secret[8], const uint32_t seed[16], const uint32_t ciphertext[192])
{
    static struct monpro_ml_kem_key key;
    const struct lattice engine = monpro_lattice_at(base, keep_polling);
    const struct monpro_lattice_parts parts = {.set = 512, .seed = {seed, 64}};

    const bool is_done =
        ml_kem_load(&engine, &key, &parts) == LATTICE_DONE &&
        ml_kem_decapsulate(&engine, &key, (struct monpro_string){ciphertext, 768}, secret) == LATTICE_DONE;
    lattice_erase_words(&key, sizeof key / 4);
    return is_done;
}
