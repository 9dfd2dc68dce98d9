/* The seam between the protocols and the binary engine: these functions, and the operations of binary.h from
 * binary_load() to binary_has_multiplied_by(). One field is current at a time. */
#pragma once

#include "arithmetic/natural.h"
#include "arithmetic/verdict.h"
#include "binary/binary.h"

/* As binary_enter(). */
struct binary binary_field_enter(struct natural polynomial);

/* Returns STATUS_OK if the engine has shown no fault since the last call. No result counts before that. */
enum status binary_field_finish(void);

static inline enum status binary_field_verdict(bool passed, enum status otherwise)
{
    return verdict(binary_field_finish(), passed, otherwise);
}

/* How long the last binary_point_multiply() took, if nothing but binary_store() has been called since. */
uint32_t binary_field_last_cycles(void);

/* Leaves nothing of earlier work in the registers. */
void binary_field_erase(void);

/* Whether a number of WORDS_FOR(BINARY_MAX_DEGREE) words has no term from x^degree up. Only `degree` affects time. */
static inline bool binary_field_contains(uint32_t degree, const uint32_t *words)
{
    uint32_t excess = words[degree / 32u] >> (degree % 32u);
    for (uint32_t i = (degree / 32u) + 1; i < WORDS_FOR(BINARY_MAX_DEGREE); i++) {
        excess |= words[i];
    }
    return excess == 0;
}
