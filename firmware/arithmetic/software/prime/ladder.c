/* The ladder of modular.h, in the names of RFC 7748. */
#include "arithmetic/software/prime/field.h"
#include "arithmetic/software/select.h"

static void swap_where(const uint32_t *bits, uint32_t bit, uint32_t *x2, uint32_t *z2, uint32_t *x3, uint32_t *z3)
{
    const uint32_t swap = mask_from_bit(bits[bit / 32u] >> (bit % 32u) & 1u);
    select_swap(swap, x2, x3, session.ring.count);
    select_swap(swap, z2, z3, session.ring.count);
}

void modular_ladder(struct natural choices, const uint32_t *mask)
{
    uint32_t *x2 = session.residues[RESIDUE_A];
    uint32_t *z2 = session.residues[RESIDUE_B];
    const uint32_t *a24 = session.residues[RESIDUE_C];
    element u, x3, z3, a, b, c, d;
    session_copy(u, x2);
    multiply(x3, u, z2);
    session_copy(z3, z2);
    session_copy(x2, z2);
    subtract(z2, z2, z2);

    for (uint32_t bit = choices.bits; bit-- != 0;) {
        swap_where(choices.words, bit, x2, z2, x3, z3);
        add(a, x2, z2);
        subtract(b, x2, z2);
        add(c, x3, z3);
        subtract(d, x3, z3);

        multiply(d, d, a);
        multiply(c, c, b);
        add(x3, d, c);
        square(x3, x3);
        subtract(z3, d, c);
        square(z3, z3);
        multiply(z3, z3, u);

        square(a, a);
        square(b, b);
        multiply(x2, a, b);
        subtract(b, a, b);
        multiply(z2, a24, b);
        add(z2, z2, a);
        multiply(z2, z2, b);
        if (mask != NULL) {
            swap_where(mask, bit, x2, z2, x3, z3);
        }
    }
}

void modular_store_quotient(uint32_t *out)
{
    modular_invert(RESIDUE_C, RESIDUE_B);
    modular_multiply(RESIDUE_A, RESIDUE_A, RESIDUE_C);
    modular_store(out, RESIDUE_A);
}
