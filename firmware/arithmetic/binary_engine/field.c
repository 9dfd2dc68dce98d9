/* binary_field.h on the binary engine. */
#include "arithmetic/binary_field.h"
#include "arithmetic/curve.h"
#include "arithmetic/engine_status.h"
#include "port.h"
#include "registers.h"

_Static_assert(CURVE_BLINDED_BITS(CURVE_MAX_BITS) < 32 * (BINARY_SCALAR_WORDS - 1), "a blinded scalar must fit");

struct binary binary_field_enter(struct natural polynomial)
{
    return binary_enter(&binary_engine, polynomial);
}

enum status binary_field_finish(void)
{
    const enum status status = engine_status(&binary_engine);
    if (status != STATUS_OK) {
        binary_field_erase();
    }
    return status;
}

uint32_t binary_field_last_cycles(void)
{
    return engine_cycles(&binary_engine);
}

void binary_field_erase(void)
{
    binary_scrub(&binary_engine);
}
