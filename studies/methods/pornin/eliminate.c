/* The CPU's share of Pornin and Stern's search, for one slice: guesses A5/1's next moves by backtracking, and gives
 * each guess's solutions for the gateware to sweep. The paper keeps triangular equations and solves them at each leaf.
 * Here each equation is eliminated from the solutions themselves, so a leaf is already solved. */
#include "method.h"

enum { STATE_BITS = 64, REGISTERS = 3, GUESSED_STEPS = 3 };

/* A state, or a linear form in its bits. */
struct vector {
    uint32_t low, high;
};

/* In operands and results, it ends with its last vector. */
struct space {
    uint32_t dimensions, padding;
    struct vector origin, basis[STATE_BITS];
};

/* A domain's `constants`. */
struct slice {
    uint32_t output; /* Of the guessed steps, with the first lowest. */
    struct forms {
        struct vector clocking, top;
    } forms[REGISTERS][GUESSED_STEPS + 1]; /* After so many more shifts. */
};

static inline struct vector sum(struct vector a, struct vector b)
{
    return (struct vector){a.low ^ b.low, a.high ^ b.high};
}

static inline uint32_t value_at(struct vector form, struct vector state)
{
    uint32_t bits = (form.low & state.low) ^ (form.high & state.high);
    bits ^= bits >> 16u;
    bits ^= bits >> 8u;
    bits ^= bits >> 4u;
    return 0x6996u >> (bits & 15u) & 1u; /* The parities of 0 to 15. */
}

/* Writes the part of a space in which the form has this value, and gives whether there is any. `out` may be `space`. */
__attribute__((noinline)) static bool narrow(struct space *out, const struct space *space, struct vector form,
                                             uint32_t value)
{
    const uint32_t dimensions = space->dimensions;
    const bool origin_fits = value_at(form, space->origin) == value;
    size_t at = 0;
    for (; at < dimensions && value_at(form, space->basis[at]) == 0; at++) {
        out->basis[at] = space->basis[at];
    }
    if (at == dimensions) { /* The equation follows from the earlier ones, or contradicts them. */
        out->dimensions = dimensions;
        out->origin = space->origin;
        return origin_fits;
    }
    const struct vector pivot = space->basis[at];
    out->dimensions = dimensions - 1;
    out->origin = origin_fits ? space->origin : sum(space->origin, pivot);
    for (at++; at < dimensions; at++) {
        out->basis[at - 1] = value_at(form, space->basis[at]) != 0 ? sum(space->basis[at], pivot) : space->basis[at];
    }
    return true;
}

/* Gives the end of the copy. */
static inline uint32_t *append(uint32_t *out, const struct space *space)
{
    COUNT(SYSTEMS, 1);
    *out++ = space->dimensions;
    *out++ = 0;
    *out++ = space->origin.low;
    *out++ = space->origin.high;
    for (size_t at = 0; at < space->dimensions; at++) {
        *out++ = space->basis[at].low;
        *out++ = space->basis[at].high;
    }
    return out;
}

/* Appends the spaces of all guesses at so many more steps, and gives their end. */
static uint32_t *guess(uint32_t *out, const struct space *space, uint32_t steps, const struct forms *first,
                       const struct forms *second, const struct forms *third, uint32_t output)
{
    struct space halved, moved;
    for (uint32_t second_differs = 0; second_differs < 2; second_differs++) {
        if (!narrow(&halved, space, sum(first->clocking, second->clocking), second_differs)) {
            continue;
        }
        for (uint32_t third_differs = 0; third_differs < 2; third_differs++) {
            /* The register whose clocking bit is in the minority stays. */
            const struct forms *a = first + !(second_differs && third_differs);
            const struct forms *b = second + !(second_differs && !third_differs);
            const struct forms *c = third + !(third_differs && !second_differs);
            if (narrow(&moved, &halved, sum(first->clocking, third->clocking), third_differs) &&
                narrow(&moved, &moved, sum(sum(a->top, b->top), c->top), output & 1u)) {
                out = steps == 1 ? append(out, &moved) : guess(out, &moved, steps - 1, a, b, c, output >> 1u);
            }
        }
    }
    return out;
}

/* `a` is the space that the told moves leave. The result is the length of the spaces, in vectors, and then those. */
void pornin_eliminate(uint32_t *out, const uint32_t *a, const uint32_t *b, const struct domain *domain)
{
    (void)b;
    const struct slice *slice = domain->constants;
    const uint32_t *end = guess(&out[2], (const struct space *)a, GUESSED_STEPS, slice->forms[0], slice->forms[1],
                                slice->forms[2], slice->output);
    out[0] = (uint32_t)(end - &out[2]) / 2;
    out[1] = 0;
}
