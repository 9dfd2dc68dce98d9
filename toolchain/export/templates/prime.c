#include "monpro_prime.h"

static void keep_polling(const struct engine *engine)
{
    (void)engine;
}

/* result = 3^65537 modulo 2^255 - 19. Words are least significant first. */
bool monpro_prime_example(uintptr_t base, uint32_t result[8])
{
    static const uint32_t prime[] = {0xffffffed, ~0U, ~0U, ~0U, ~0U, ~0U, ~0U, 0x7fffffff};
    static const uint32_t three[8] = {3};
    static const uint32_t exponent[] = {65537};
    uint32_t r_squared[8];
    const struct monpro_modulus modulus = {{prime, 255}, r_squared};
    const struct engine engine = monpro_prime_at(base, keep_polling);

    return operate_prime_prepare(&engine, &modulus) == OPERATION_DONE &&
           operate_prime_power(&engine, result, three, (struct monpro_number){exponent, 17}, &modulus) ==
               OPERATION_DONE;
}
