/* The inverter. It serves one caller at a time. Time depends only on the modulus's length. */
#pragma once

#include "number.h"

struct inverter {
    uintptr_t registers;
};

/* A result is not reduced, and has this many bits more than the modulus. */
enum { INVERTER_EXTRA_BITS = 12, INVERTER_MAX_BITS = 640 };

/* Bernstein and Yang's proven bound, when delta starts at one half. */
#define INVERTER_STEPS(bits) ((9437u * (bits) / 4096u) + 1u)

/* Starts on 1 / value, for an odd modulus and a smaller value that is zero or shares no factor with it. */
void inverter_start(const struct inverter *core, const uint32_t *value, struct natural modulus);

/* Waits for that. Zero gives a multiple of the modulus. Nothing stays in the core. */
void inverter_finish(const struct inverter *core, uint32_t *out, struct natural modulus);
