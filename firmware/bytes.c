#include "bytes.h"

#include "number.h"

#include <string.h>

bool bytes_equal(const void *a, const void *b, size_t size)
{
    const volatile uint8_t *left = a;
    const volatile uint8_t *right = b;
    uint32_t difference = 0;
    size_t i = 0;
    if (((uintptr_t)a | (uintptr_t)b) % 4 == 0) {
        const volatile aliased_word *other = b;
        for (const volatile aliased_word *word = a, *end = word + (size / 4); word != end; word++, other++) {
            difference |= *word ^ *other;
        }
        i = size & ~3u;
    }
    for (; i < size; i++) {
        difference |= left[i] ^ right[i];
    }
    return difference == 0;
}

void bytes_erase(void *secret, size_t size)
{
    memset(secret, 0, size);
    __asm__ volatile("" : : "r"(secret) : "memory");
}

void bytes_prefetch(const void *data, size_t size)
{
    enum { CACHE_LINE = 32 };
    for (size_t at = 0; at < size; at += CACHE_LINE) {
        (void)((const volatile uint8_t *)data)[at];
    }
}
