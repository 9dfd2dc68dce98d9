/* Keys of ML-DSA (FIPS 204) and ML-KEM (FIPS 203), as the lattice engine's driver keeps them.
 * Keys, seeds, signatures and ciphertexts have the standards' encodings, and lie at multiples of four bytes. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* The sizes that do not depend on the parameter set, and the largest of those that do. */
enum {
    MONPRO_ML_DSA_SEED_BYTES = 32,
    MONPRO_ML_DSA_RANDOM_BYTES = 32,
    MONPRO_ML_DSA_MU_BYTES = 64,
    MONPRO_ML_DSA_MAX_CONTEXT_BYTES = 255,
    MONPRO_ML_DSA_MAX_PUBLIC_BYTES = 2592,
    MONPRO_ML_DSA_MAX_SIGNATURE_BYTES = 4627,
    MONPRO_ML_KEM_SEED_BYTES = 64,
    MONPRO_ML_KEM_SECRET_BYTES = 32,
    MONPRO_ML_KEM_MAX_PUBLIC_BYTES = 1568,
    MONPRO_ML_KEM_MAX_EXPANDED_BYTES = 3168,
    MONPRO_ML_KEM_MAX_CIPHERTEXT_BYTES = 1568,
};

struct monpro_string {
    const void *data;
    size_t size;
};

/* What is known of a key. A part of size 0 is absent, and those that are there must agree. */
struct monpro_lattice_parts {
    uint32_t set; /* 44, 65 or 87 for ML-DSA; 512, 768 or 1024 for ML-KEM. */
    struct monpro_string public_key, seed, expanded;
};

/* These two are plain data. `words` starts with the public key, and the rest of it is secret. */
struct monpro_ml_dsa_key {
    uint32_t set;
    uint32_t is_private;
    uint32_t hash[16];
    uint32_t words[(MONPRO_ML_DSA_MAX_PUBLIC_BYTES + 32 + 1440) / 4]; /* Then K, s1 and s2. */
};

struct monpro_ml_kem_key {
    uint32_t set;
    uint32_t is_private;
    uint32_t hash[8];
    uint32_t words[(MONPRO_ML_KEM_MAX_PUBLIC_BYTES + 32 + 1536) / 4]; /* Then z and s. */
};
