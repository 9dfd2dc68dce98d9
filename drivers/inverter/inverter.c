#include "inverter/inverter.h"

#include "mask.h"
#include "mmio.h"
#include "registers.h"

#ifdef INVERTER_REGISTERS

/* A step adds at most half the modulus to the result's size, so adding 2^OFFSET_BITS moduli leaves it positive. */
enum { OFFSET_BITS = INVERTER_EXTRA_BITS - 2 };

#define PASSES(bits) ((INVERTER_STEPS(bits) + INVERTER_STEPS_PER_PASS - 1u) / INVERTER_STEPS_PER_PASS)

_Static_assert(PASSES(INVERTER_MAX_BITS) <= INVERTER_MAX_PASSES, "the core cannot count so far");
_Static_assert((PASSES(INVERTER_MAX_BITS) * INVERTER_STEPS_PER_PASS / 2) + 1 < 1 << OFFSET_BITS, "it could overflow");
_Static_assert(WORDS_FOR(INVERTER_MAX_BITS + INVERTER_EXTRA_BITS) <= INVERTER_MAX_WORDS, "the core is too small");

/* Returns the status. */
static uint32_t wait(uintptr_t registers)
{
    uint32_t status = 0;
    do {
        status = mmio_read(registers + INVERTER_STATUS_OFFSET);
    } while ((status & INVERTER_STATUS_BUSY_MASK) != 0);
    return status;
}

void inverter_start(const struct inverter *core, const uint32_t *value, struct natural modulus)
{
    const uintptr_t registers = core->registers;
    const uint32_t count = WORDS_FOR(modulus.bits + INVERTER_EXTRA_BITS);
    wait(registers);
    for (uint32_t i = 0; i < count; i++) {
        mmio_write(registers + INVERTER_VALUE_OFFSET, number_word((struct natural){value, modulus.bits}, i));
        mmio_write(registers + INVERTER_MODULUS_OFFSET, number_word(modulus, i));
    }
    mmio_write(registers + INVERTER_CONTROL_OFFSET, INVERTER_CONTROL_START_MASK |
                                                        ((count - 1) << INVERTER_CONTROL_LAST_WORD_SHIFT) |
                                                        (PASSES(modulus.bits) << INVERTER_CONTROL_PASSES_SHIFT));
}

void inverter_finish(const struct inverter *core, uint32_t *out, struct natural modulus)
{
    const uintptr_t registers = core->registers;
    const uint32_t count = WORDS_FOR(modulus.bits + INVERTER_EXTRA_BITS);
    const uint32_t negative = (wait(registers) >> INVERTER_STATUS_NEGATIVE_SHIFT) & 1u;
    const uint32_t flip = mask_from_bit(negative);
    uint64_t sum = negative;
    for (uint32_t i = 0; i < count; i++, sum >>= 32u) {
        sum += (uint64_t)number_word(modulus, i) << OFFSET_BITS;
        sum += mmio_read(registers + INVERTER_RESULT_OFFSET) ^ flip;
        out[i] = (uint32_t)sum;
    }
    mmio_write(registers + INVERTER_CONTROL_OFFSET, INVERTER_CONTROL_ERASE_MASK);
}

#endif
