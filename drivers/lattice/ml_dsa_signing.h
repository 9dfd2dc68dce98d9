/* ML-DSA's signing loop. */
#pragma once

#include "lattice/ml_dsa_steps.h"

/* FIPS 204's algorithm 7. It leaves the engine unscrubbed, and its faults unread. False after a fault that the engine
 * may not know of, and then `signature` may hold secrets. */
bool dsa_sign(const struct lattice *engine, const struct ml_dsa_set *set, const struct monpro_ml_dsa_key *key,
              const void *mu, const void *random, uint32_t *signature);
