/* ML-KEM (FIPS 203) on the lattice engine. Each function scrubs the engine before it returns.
 *
 * Cycles and addresses depend only on the public key. An output is zeroed unless the result is LATTICE_DONE. */
#pragma once

#include "lattice/lattice.h"

/* In bytes, and 0 for an unknown set. */
struct ml_kem_sizes {
    size_t public_key, expanded, ciphertext;
    size_t secret; /* What follows the public key in a private key's `words`. */
};

struct ml_kem_sizes ml_kem_sizes_of(uint32_t set);

/* With a seed, which is d and then z, this is KeyGen_internal (algorithm 16). Any other key passes the checks of
 * sections 7.2 and 7.3, and an expanded one must also decapsulate what its own public key encapsulates. */
enum lattice_result ml_kem_load(const struct lattice *engine, struct monpro_ml_kem_key *key,
                                const struct monpro_lattice_parts *parts);

/* For a private key. */
void ml_kem_write_expanded(const struct monpro_ml_kem_key *key, void *expanded);

/* Algorithm 17. `random` is 32 fresh bytes. */
enum lattice_result ml_kem_encapsulate(const struct lattice *engine, const struct monpro_ml_kem_key *key,
                                       const void *random, void *secret, void *ciphertext);

/* Algorithm 18. A ciphertext of the wrong size is refused. Any other that is not valid gives a secret that nobody else
 * knows, in the same time. */
enum lattice_result ml_kem_decapsulate(const struct lattice *engine, const struct monpro_ml_kem_key *key,
                                       struct monpro_string ciphertext, void *secret);
