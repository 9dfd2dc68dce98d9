/* Arithmetic in GF(2^m) on the binary engine. Bit i of a number is the coefficient of x^i.
 *
 * Elements live in registers. The BINARY_FREE_REGISTERS from BINARY_FIRST_FREE on are the caller's, and a
 * result may replace an operand. Time and addresses depend only on the polynomial and on lengths. */
#pragma once

#include "background_task.h"
#include "mask.h"
#include "number.h"
#include "registers.h"

#include <stdbool.h>

#ifdef BINARY_REGISTERS
#include "engine/engine.h"
#else
/* Without the engine, software may define the functions from binary_load() to binary_has_multiplied_by(). */
enum { BINARY_REGISTER_X, BINARY_REGISTER_Y, BINARY_REGISTER_ROOT_B, BINARY_REGISTER_FACTOR, BINARY_FIRST_FREE };
enum { BINARY_FREE_REGISTERS = 3 };
#endif

#define BINARY_MAX_DEGREE 571u

/* One caller's use of an engine, in one field. */
struct binary {
    const struct engine *engine;
    uint32_t degree;
    uint32_t words;                                /* The engine's, in each register. */
    bool is_wired;                                 /* Otherwise the registers are in Montgomery form. */
    const struct background_task *background_task; /* The caller may set it. It runs beside point multiplications. */
};

/* For a polynomial of degree 2 to BINARY_MAX_DEGREE with a constant term, exactly polynomial.bits long.
 * Every register's value is lost. */
struct binary binary_enter(const struct engine *engine, struct natural polynomial);

/* Elements have WORDS_FOR(degree) words, and a lower degree than the polynomial. */
void binary_load(const struct binary *field, uint32_t target, const uint32_t *element);
void binary_store(const struct binary *field, uint32_t *element, uint32_t source);

void binary_copy(const struct binary *field, uint32_t target, uint32_t source);
void binary_add(const struct binary *field, uint32_t target, uint32_t left, uint32_t right);
void binary_multiply(const struct binary *field, uint32_t target, uint32_t left, uint32_t right);
void binary_square(const struct binary *field, uint32_t target, uint32_t source);

/* For an irreducible polynomial. Zero gives zero. */
void binary_invert(const struct binary *field, uint32_t target, uint32_t source);

/* For an odd degree: a z with z^2 + z = source, if there is one. */
void binary_half_trace(const struct binary *field, uint32_t target, uint32_t source);

/* Multiplies the point in BINARY_REGISTER_X and _Y on y^2 + xy = x^3 + ax^2 + b, in one command. Its x is not zero, and
 * neither scalar nor scalar + 1 takes it to infinity. BINARY_REGISTER_ROOT_B has the square root of b, unless b is one.
 * BINARY_REGISTER_FACTOR has any nonzero element, which scales the coordinates throughout and is lost.
 * The scalar has fewer than 32 (BINARY_SCALAR_WORDS - 1) bits, which is 992. */
void binary_point_multiply(const struct binary *field, struct natural scalar, bool b_is_one);

/* After that, false if the engine has taken another scalar, which only a fault brings about. */
bool binary_has_multiplied_by(const struct binary *field, struct natural scalar);

/* The ladder cannot recover y for the scalar order - 1, so that is replaced with 1. The mask that is returned says
 * to negate the result. */
static inline uint32_t binary_avoid_last_scalar(uint32_t *usable, const uint32_t *scalar, struct natural order)
{
    uint32_t difference = 0;
    for (uint32_t i = 0; i < WORDS_FOR(order.bits); i++) {
        difference |= scalar[i] ^ order.words[i] ^ (i == 0);
    }
    const uint32_t is_last = mask_if_zero(difference);
    for (uint32_t i = 0; i < WORDS_FOR(order.bits); i++) {
        usable[i] = mask_select(is_last, i == 0, scalar[i]);
    }
    return is_last;
}

/* Clears the memories and the pipeline, and any fault. */
void binary_scrub(const struct engine *engine);
