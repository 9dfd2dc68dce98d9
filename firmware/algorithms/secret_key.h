/* A key that is one string of bytes. secret_key.c has the entries that make, describe and keep all such keys. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "key_constants.h"
#include "registers.h"

/* GCM, the MACs and key wrapping are only in a build with a store, and in the library for another SoC. */
#if defined(FLASH_REGISTERS) || defined(SOC_IS_FOREIGN)
#define SECRET_MODES_ARE_BUILT true
#else
#define SECRET_MODES_ARE_BUILT false
#endif

enum { SECRET_IDENTITY_BYTES = 16, SECRET_MAX_BYTES = 128 };

struct secret_key {
    /* Public, and random. Anything computed from the key would let whoever can list keys test guesses at it. */
    uint8_t identity[SECRET_IDENTITY_BYTES];
    uint8_t bytes[SECRET_MAX_BYTES];
};

static inline size_t secret_size(uint32_t domain)
{
    return domain % (1u << SECRET_SIZE_BITS);
}
