/* The prime engine's registers and single instructions. Time depends only on lengths. */
#pragma once

#include "engine/engine.h"

/* One caller's use of an engine. Set `engine`, and `background_task` at will; the driver keeps the rest. */
struct prime {
    const struct engine *engine;
    const struct background_task *background_task; /* Runs beside the longer routines. */
    uint32_t digits;                               /* R is 2^(17 digits). */
    uint32_t words;                                /* In each register. */
    uint32_t parts;                                /* Of 32 bits, that fill those. */
    uint32_t register_shift;                       /* Register r starts at word r << register_shift. */
    uint32_t modulus_bits;
    uint32_t divisor_shift; /* How far the modulus is shifted up in PRIME_REGISTER_DIVISOR. */
};

static inline uint32_t prime_r_bits(const struct prime *prime)
{
    return prime->digits * PRIME_LIMB_BITS;
}

/* Sizes the registers for a scaled modulus of `bits` bits, and splits the lanes into as many groups as fit.
 * Every register's value is lost. */
void prime_lay_out(struct prime *prime, uint32_t bits);

/* The digits that prime_lay_out() chooses. */
uint32_t prime_digits_for(uint32_t bits);

#ifdef PRIME_PAIR_WORDS
/* Whether two groups, on half the lanes each, keep the registers' length and are quicker than one after the other. */
bool prime_pairs_pay(uint32_t digits);

/* Then this splits the lanes so, and uses both groups or only the first. The registers keep their values. */
void prime_lay_out_pair(const struct prime *prime, uint32_t groups);
#endif

void prime_write_whole(const struct prime *prime, uint32_t target, struct natural number);
void prime_write_shifted(const struct prime *prime, uint32_t target, struct natural number, uint32_t shift);

/* register = number << shift, cut to the register's length. */
static inline __attribute__((always_inline)) void prime_write(const struct prime *prime, uint32_t target,
                                                              struct natural number, uint32_t shift)
{
    if (shift != 0) {
        prime_write_shifted(prime, target, number, shift);
    } else {
        prime_write_whole(prime, target, number);
    }
}

/* register = 2^exponent, which it must have room for. */
void prime_write_power_of_two(const struct prime *prime, uint32_t target, uint32_t exponent);

/* Writes `count` registers in a row, faster, from numbers of `bits` bits that the build has packed. Each number is one
 * word with the top four bits of up to eight engine words, lowest first, and then the low 64 bits of each.
 * It traps if a fault has moved one of its pointers. */
void prime_write_packed(const struct prime *prime, uint32_t first, uint32_t count, const uint32_t *packed,
                        uint32_t bits);

/* out = (register >> shift) mod 2^bits. */
void prime_read(const struct prime *prime, uint32_t *out, uint32_t bits, uint32_t source, uint32_t shift);

/* Instructions as constants, for a list that PRIME_EXECUTE runs with less code and time than as many calls. */
#define PRIME_STEP(opcode, target, left, right, immediate)                                                             \
    ((uint32_t)PRIME_OPCODE_##opcode << PRIME_OPCODE_SHIFT | (uint32_t)(target) << PRIME_TARGET_SHIFT |                \
     (uint32_t)(left) << PRIME_LEFT_SHIFT | (uint32_t)(right) << PRIME_RIGHT_SHIFT |                                   \
     (immediate) << PRIME_IMMEDIATE_SHIFT)
#define PRIME_MULTIPLY(target, left, right) PRIME_STEP(MULTIPLY, target, left, right, 0)
#define PRIME_ADD(target, left, right) PRIME_STEP(SUM, target, left, right, PRIME_SUM_ADD)
#define PRIME_SUBTRACT(target, left, right) PRIME_STEP(SUM, target, left, right, PRIME_SUM_SUBTRACT)
#define PRIME_COPY(target, source) PRIME_STEP(SUM, target, source, source, PRIME_SUM_COPY)
#define PRIME_ZERO(target) PRIME_STEP(SUM, target, target, target, PRIME_SUM_ZERO)
#define PRIME_EXECUTE(prime, ...)                                                                                      \
    do {                                                                                                               \
        static const uint32_t steps[] = {__VA_ARGS__};                                                                 \
        engine_execute_all((prime)->engine, steps, sizeof steps / sizeof *steps);                                      \
    } while (0)

void prime_copy(const struct prime *prime, uint32_t target, uint32_t source);
void prime_zero(const struct prime *prime, uint32_t target);
void prime_add(const struct prime *prime, uint32_t target, uint32_t left, uint32_t right);
void prime_subtract(const struct prime *prime, uint32_t target, uint32_t left, uint32_t right);

/* Montgomery's product, left * right / R, not completely reduced. */
void prime_multiply(const struct prime *prime, uint32_t target, uint32_t left, uint32_t right);

/* Gives the lanes the M of the scaled modulus M 2^34 - 1. */
void prime_set_lane_modulus(const struct prime *prime, uint32_t source);

/* Clears the memories and the lanes, and any fault. */
void prime_scrub(struct prime *prime);
