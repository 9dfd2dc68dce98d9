/* The one signature of the papers' methods. They run only in the benchmark image, on operands that are no secret, and
 * most take a time that depends on them. studies/methods/table.py lists them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { METHOD_MAX_WORDS = 128, CACHE_BYTES = 4096 };

/* Numbers and polynomials are 32-bit words, least significant first. The host works all of this out. */
struct domain {
    uint32_t bits;           /* The modulus's length, or a polynomial's degree. */
    size_t count;            /* The words of an operand. */
    uint32_t inverse;        /* -1 / modulus, modulo 2^32 or x^32. */
    const uint32_t *modulus; /* In count + 1 words. */
    const void *constants;   /* Whatever else the method's problem provides. */
};

/* A method with one operand ignores `b`. */
typedef void method(uint32_t *out, const uint32_t *a, const uint32_t *b, const struct domain *domain);

/* Generated from the table of methods, and linked just before them. Both caches are direct-mapped, so this function and
 * its table each start at a cache's first line: the product's code can then grow without moving a method's misses. */
__attribute__((noinline, aligned(CACHE_BYTES))) method *method_at(uint32_t index);

/* Feeds the watchdog. A method that may run for more than 16 million cycles calls this in an outer loop. */
void keep_alive(void);

/* What the papers count. The host reads these names from here. */
enum counted {
    COUNT_WORD_PRODUCTS,
    COUNT_WORD_SUMS,
    COUNT_SHIFTS,
    COUNT_PRODUCTS,
    COUNT_SQUARES,
    COUNT_INVERSES,
    COUNT_REDUCTIONS,
    COUNT_POINT_SUMS,
    COUNT_DOUBLINGS,
    COUNT_SYSTEMS,
    COUNT_CHECKSUM, /* Of values on the way, to show that a randomised method takes different ways. */
    COUNTED_KINDS
};

extern uint32_t method_counts[COUNTED_KINDS];

/* Only the build for the host's own CPU counts, so counting costs no cycles. */
#ifdef COUNTING
#define COUNT(kind, amount) (method_counts[COUNT_##kind] += (uint32_t)(amount))
#else
#define COUNT(kind, amount) ((void)0)
#endif

#define INLINE __attribute__((always_inline)) static inline
#define UNROLLED _Pragma("clang loop unroll(full)")

static inline uint32_t bit_of(const uint32_t *words, uint32_t place)
{
    return words[place / 32u] >> (place % 32u) & 1u;
}

static inline uint32_t bit_length(const uint32_t *words, size_t count)
{
    while (count != 0 && words[count - 1] == 0) {
        count--;
    }
    uint32_t length = 32 * (uint32_t)count;
    while (length != 0 && bit_of(words, length - 1) == 0) {
        length--;
    }
    return length;
}

/* Keeps a function from sharing cache lines with natural.h's and the timing loop. For a method so short that those
 * misses would decide its rank. */
#define NEAR __attribute__((section(".text.near")))
