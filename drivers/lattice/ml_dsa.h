/* ML-DSA (FIPS 204) on the lattice engine. Each function scrubs the engine before it returns.
 *
 * Cycles and addresses depend on the public key, on how many attempts a signature takes and on its hints, and on
 * nothing that is secret. An output is zeroed unless the result is LATTICE_DONE. */
#pragma once

#include "lattice/lattice.h"

/* In bytes, and 0 for an unknown set. */
struct ml_dsa_sizes {
    size_t public_key, expanded, signature;
    size_t abridged; /* An expanded key without t0, which follows from the rest. */
    size_t secret;   /* What follows the public key in a private key's `words`. */
};

struct ml_dsa_sizes ml_dsa_sizes_of(uint32_t set);

/* With a seed, this is KeyGen_internal (algorithm 6). An expanded key may be abridged. All that follows from other
 * parts is derived again, and compared. */
enum lattice_result ml_dsa_load(const struct lattice *engine, struct monpro_ml_dsa_key *key,
                                const struct monpro_lattice_parts *parts);

/* Write a private key's encoding. */
void ml_dsa_write_abridged(const struct monpro_ml_dsa_key *key, void *abridged);
enum lattice_result ml_dsa_write_expanded(const struct lattice *engine, const struct monpro_ml_dsa_key *key,
                                          void *expanded);

/* The mu of pure ML-DSA (algorithm 2, line 10, and algorithm 7, line 6). The strings may lie anywhere. */
enum lattice_result ml_dsa_digest(const struct lattice *engine, const struct monpro_ml_dsa_key *key,
                                  struct monpro_string context, struct monpro_string message, void *mu);

/* `random` is 32 fresh bytes, or zeros for the deterministic variant. The signature is verified before this returns.
 * Its room is rounded up to whole words. */
enum lattice_result ml_dsa_sign(const struct lattice *engine, const struct monpro_ml_dsa_key *key, const void *mu,
                                const void *random, void *signature);

enum lattice_result ml_dsa_verify(const struct lattice *engine, const struct monpro_ml_dsa_key *key, const void *mu,
                                  struct monpro_string signature);
