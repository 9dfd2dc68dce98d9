/* Byte strings, as requests carry them. Integers in them are big-endian. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct bytes {
    const uint8_t *data;
    size_t size;
};

#define BYTES_OF_TEXT(literal) ((struct bytes){(const uint8_t *)(literal), sizeof(literal) - 1})

/* Time depends only on `size`. */
bool bytes_equal(const void *a, const void *b, size_t size);

/* Zeroes a secret, even if nothing reads it again. */
void bytes_erase(void *secret, size_t size);

/* Brings them into the data cache, which a write does not do. It is for a time when the CPU would only wait. */
void bytes_prefetch(const void *data, size_t size);
