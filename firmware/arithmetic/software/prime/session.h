/* The current modulus and its residues, which modular.c keeps. */
#pragma once

#include "arithmetic/curve.h"
#include "arithmetic/software/prime/montgomery.h"

/* Under an odd modulus residues are in Montgomery form. Under a power of two `ring.modulus` is NULL, and they are
 * plain numbers with anything above `bits`. */
struct session {
    struct montgomery ring;
    uint32_t bits;
    uint32_t product_cycles;
    uint32_t modulus[NATURAL_MAX_WORDS];
    uint32_t r_squared[NATURAL_MAX_WORDS];
    uint32_t residues[RESIDUE_D + 1][NATURAL_MAX_WORDS];
    uint32_t short_residues[RESIDUE_G - RESIDUE_D][CURVE_MAX_WORDS];
};

extern struct session session;

/* These take either kind of modulus. A result may replace an operand. */
void session_set_one(uint32_t *out);
void session_multiply(uint32_t *out, const uint32_t *a, const uint32_t *b);

static inline void session_copy(uint32_t *out, const uint32_t *in)
{
    for (size_t i = 0; i < session.ring.count; i++) {
        out[i] = in[i];
    }
}
