#pragma once

#include <stddef.h>
#include <stdint.h>

/* Reads the log's key, and then pieces of damage, each an address, a size and the bytes. For each it starts from the
 * sound flash, and prints what the store then has. */
int inside_sweep(uint8_t *cells, size_t size);

/* Reads w0, L, y, X and a context, and prints the verifier's share and keys of SPAKE2+. */
int inside_respond(void);
