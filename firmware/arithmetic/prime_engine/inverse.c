#include "arithmetic/inverse.h"

#include "port.h"

_Static_assert(CURVE_MAX_BITS <= INVERTER_MAX_BITS, "the inverter is too small");

void inverse_start(const uint32_t *value, struct natural modulus)
{
    inverter_start(&inverter_core, value, modulus);
}

struct natural inverse_finish(uint32_t value[INVERSE_MAX_WORDS], struct natural modulus)
{
    inverter_finish(&inverter_core, value, modulus);
    return (struct natural){value, modulus.bits + INVERTER_EXTRA_BITS};
}
