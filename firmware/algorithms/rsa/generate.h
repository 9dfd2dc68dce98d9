#pragma once

#include "algorithms/rsa/prime_search.h"
#include "algorithms/rsa/rsa.h"
#include "arithmetic/modular.h"

/* The numbers of a new key, as rsa_load_private() takes them. `parts` points into `storage`. */
struct rsa_new_key {
    struct rsa_parts parts;
    uint8_t storage[(2 * RSA_MAX_BYTES) + (5 * (RSA_MAX_BYTES / 2)) + 4];
};

/* Makes a key with e = 65537 and an even number of bits, under the conditions of FIPS 186-5, and loads it.
 * The caller erases `made`. On any error both are left zeroed. */
enum status rsa_generate(struct rsa_key *key, struct rsa_new_key *made, uint32_t bits, const struct progress *progress);

/* A division that leaves no remainder, as a product with an inverse modulo the power of two that is current. It loses
 * RESIDUE_C and RESIDUE_D. */
void rsa_divide_exactly(enum residue value, struct natural odd_divisor);
