/* The lattice engine, `monpro,lattice`: ML-DSA and ML-KEM. Each call erases the engine, and nothing is masked.
 * Keys, seeds, random bytes, signatures, ciphertexts and secrets must lie at multiples of four bytes.
 * Beside the results of <monpro/core.h>, -EBADMSG is a signature that is not valid or a key whose parts disagree. */
#pragma once

#include <monpro/core.h>
#include <monpro/lattice_keys.h>

/* To make a key, give fresh random bytes as its seed. The key's `words` then start with its public half. */
int monpro_ml_dsa_load(const struct device *dev, struct monpro_ml_dsa_key *key,
                       const struct monpro_lattice_parts *parts);
int monpro_ml_kem_load(const struct device *dev, struct monpro_ml_kem_key *key,
                       const struct monpro_lattice_parts *parts);

/* `random` is 32 fresh bytes, or zeros for the deterministic variant. `signature` needs the set's size, rounded up to
 * whole words. It is verified before this returns. */
int monpro_ml_dsa_sign(const struct device *dev, const struct monpro_ml_dsa_key *key, struct monpro_string context,
                       struct monpro_string message, const void *random, void *signature);
int monpro_ml_dsa_verify(const struct device *dev, const struct monpro_ml_dsa_key *key, struct monpro_string context,
                         struct monpro_string message, struct monpro_string signature);

/* `random` is 32 fresh bytes, and `secret` has as many. */
int monpro_ml_kem_encapsulate(const struct device *dev, const struct monpro_ml_kem_key *key, const void *random,
                              void *secret, void *ciphertext);

/* A ciphertext of the right size always gives a secret. If it was altered, nobody else knows that one. */
int monpro_ml_kem_decapsulate(const struct device *dev, const struct monpro_ml_kem_key *key,
                              struct monpro_string ciphertext, void *secret);
