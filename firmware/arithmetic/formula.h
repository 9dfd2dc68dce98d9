/* Formulas on the residues of modular.h, as lists of steps. An engine runs those faster than as many calls. */
#pragma once

#include "arithmetic/modular.h"
#include "registers.h"

/* The operations of software's steps. */
enum { FORMULA_NOTHING, FORMULA_MULTIPLY, FORMULA_ADD, FORMULA_SUBTRACT };

/* A step names residues by their letters. RESCALE multiplies by the factor that modular_load_scaled() leaves out: so
 * either that residue is rescaled once, or its partner in a product. */
#ifdef PRIME_REGISTERS
#include "prime/prime.h"
#define FORMULA_PLACE(letter) (PRIME_REGISTER_RESIDUES + RESIDUE_##letter)
#define FORMULA_STEP(operation, out, a, b) PRIME_##operation(FORMULA_PLACE(out), FORMULA_PLACE(a), FORMULA_PLACE(b))
#define FORMULA_RESCALE(letter) PRIME_MULTIPLY(FORMULA_PLACE(letter), FORMULA_PLACE(letter), PRIME_REGISTER_R_SQUARED)
#else
#define FORMULA_STEP(operation, out, a, b)                                                                             \
    (FORMULA_##operation << 24u | RESIDUE_##out << 16u | RESIDUE_##a << 8u | RESIDUE_##b)
#define FORMULA_RESCALE(letter) FORMULA_NOTHING
#endif

#define FORMULA_RUN(...)                                                                                               \
    do {                                                                                                               \
        static const uint32_t steps[] = {__VA_ARGS__};                                                                 \
        formula_run(steps, sizeof steps / sizeof *steps);                                                              \
    } while (0)

void formula_run(const uint32_t *steps, size_t count);
