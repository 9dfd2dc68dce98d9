/* ML-DSA's signing loop. */
#pragma once

#include "lattice/ml_dsa_steps.h"

/* FIPS 204's algorithm 7. It leaves the engine unscrubbed, and its faults unread. False after a fault that the engine
 * may not know of, and then `signature` may hold secrets. */
bool dsa_sign(const struct lattice *engine, const struct ml_dsa_set *set, const struct monpro_ml_dsa_key *key,
              const void *mu, const void *random, uint32_t *signature);

/* Its steps whose time depends on no secret: lines 1 to 7, and an attempt's lines 11 to 23. The second tells whether z
 * and r0 are short enough. */
void dsa_start_signing(const struct lattice *engine, const struct ml_dsa_set *set, const struct monpro_ml_dsa_key *key,
                       const void *mu, const void *random);
bool dsa_try_masks(const struct lattice *engine, const struct ml_dsa_set *set, uint32_t kappa);
