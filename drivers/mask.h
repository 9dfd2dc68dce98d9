/* Decisions on secrets without branches. A mask is all ones for true and zero for false. */
#pragma once

#include <stdint.h>

/* The empty assembly hides that the result is a mask: this CPU has no conditional move, so the compiler would turn
 * any selection that it recognised into a branch. */
static inline uint32_t mask_from_bit(uint32_t bit)
{
    __asm__("" : "+r"(bit));
    return 0U - bit;
}

static inline uint32_t mask_if_zero(uint32_t value)
{
    return mask_from_bit(value == 0);
}

static inline uint32_t mask_select(uint32_t mask, uint32_t if_true, uint32_t if_false)
{
    return if_false ^ (mask & (if_true ^ if_false));
}
