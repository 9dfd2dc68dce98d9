#include "monpro_binary.h"

static void keep_polling(const struct engine *engine)
{
    (void)engine;
}

/* product = left * right modulo x^163 + x^7 + x^6 + x^3 + 1. Bit i is the coefficient of x^i. */
bool monpro_binary_example(uintptr_t base, uint32_t product[6], const uint32_t left[6], const uint32_t right[6])
{
    static const uint32_t polynomial[] = {0xc9, 0, 0, 0, 0, 0x8};
    const struct engine engine = monpro_binary_at(base, keep_polling);

    return operate_binary_multiply(&engine, product, left, right, (struct monpro_number){polynomial, 164}) ==
           OPERATION_DONE;
}
