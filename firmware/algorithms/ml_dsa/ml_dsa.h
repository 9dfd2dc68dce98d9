/* ML-DSA's keys. The lattice engine's driver has the algorithm. */
#pragma once

#include "lattice/include/monpro/lattice_keys.h"
#include "registers.h"

#ifdef LATTICE_REGISTERS
enum { ML_DSA_IS_BUILT = 1 };

struct ml_dsa_key {
    uint32_t seed_size; /* 0 for a key that came without its seed. */
    uint32_t seed[MONPRO_ML_DSA_SEED_BYTES / 4];
    struct monpro_ml_dsa_key prepared;
};
#else
enum { ML_DSA_IS_BUILT = 0 };

struct ml_dsa_key {
    uint32_t unused;
};
#endif
