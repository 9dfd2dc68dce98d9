#include <string.h>

#include <stdint.h>

typedef uint32_t __attribute__((may_alias)) word;

/* A jump and not a call, so that the way of whole words needs no frame. */
#if __has_attribute(musttail)
#define JUMP __attribute__((musttail))
#else
#define JUMP
#endif

enum { WORD_SIZE = sizeof(word) };

static size_t misalignment(const void *pointer)
{
    return (uintptr_t)pointer % WORD_SIZE;
}

/* Fills `count` words from a source that is `skew` bytes past a word's start, reading whole words. */
static void copy_skewed(word *to, const word *from, size_t skew, size_t count)
{
    const unsigned shift = 8 * skew;
    uint32_t low = *from++;
    for (const word *end = to + count; to != end;) {
        const uint32_t high = *from++;
        *to++ = low >> shift | high << (32 - shift);
        low = high;
    }
}

static inline __attribute__((always_inline)) void copy_aligned(word *to, const word *from, size_t count)
{
    for (const word *end = to + (count & ~3U); to != end; to += 4, from += 4) {
        /* All loads first: the CPU stalls on a value that it has only just loaded. */
        const word first = from[0], second = from[1], third = from[2], fourth = from[3];
        to[0] = first;
        to[1] = second;
        to[2] = third;
        to[3] = fourth;
    }
    for (const word *end = to + count % 4; to != end;)
        *to++ = *from++;
}

/* Safe also where the destination starts below an overlapping source. */
__attribute__((noinline)) static void *copy_unaligned(void *destination, const void *source, size_t size)
{
    uint8_t *to = destination;
    const uint8_t *from = source;
    const uint8_t *end = to + size;
    if (size >= 2 * WORD_SIZE) {
        while (misalignment(to) != 0)
            *to++ = *from++;
        const size_t count = (size_t)(end - to) / WORD_SIZE;
        const size_t skew = misalignment(from);
        if (skew == 0)
            copy_aligned((word *)to, (const word *)from, count);
        else
            copy_skewed((word *)to, (const word *)(from - skew), skew, count);
        to += count * WORD_SIZE;
        from += count * WORD_SIZE;
    }
    while (to != end)
        *to++ = *from++;
    return destination;
}

/* Most calls are short and find the instruction cache cold, so whole words take a way of few lines. */
__attribute__((noinline)) static void *copy_upwards(void *destination, const void *source, size_t size)
{
    if (((uintptr_t)destination | (uintptr_t)source | size) % WORD_SIZE != 0)
        JUMP return copy_unaligned(destination, source, size);
    copy_aligned(destination, source, size / WORD_SIZE);
    return destination;
}

void *memcpy(void *restrict destination, const void *restrict source, size_t size)
{
    return copy_upwards(destination, source, size);
}

void *memmove(void *destination, const void *source, size_t size)
{
    uint8_t *to = destination;
    const uint8_t *from = source;
    if ((uintptr_t)to - (uintptr_t)from >= size)
        return copy_upwards(to, from, size);
    while (size-- != 0)
        to[size] = from[size];
    return destination;
}

static inline __attribute__((always_inline)) void fill_words(word *to, uint32_t pattern, size_t count)
{
    for (const word *end = to + (count & ~3U); to != end; to += 4)
        to[0] = to[1] = to[2] = to[3] = pattern;
    for (const word *end = to + count % 4; to != end;)
        *to++ = pattern;
}

__attribute__((noinline)) static void *fill_any(void *destination, int value, size_t size)
{
    const uint32_t pattern = (uint8_t)value * 0x01010101U;
    uint8_t *to = destination;
    uint8_t *end = to + size;
    while (to != end && misalignment(to) != 0)
        *to++ = (uint8_t)pattern;
    while (to != end && misalignment(end) != 0)
        *--end = (uint8_t)pattern;
    fill_words((word *)to, pattern, (size_t)(end - to) / WORD_SIZE);
    return destination;
}

void *memset(void *destination, int value, size_t size)
{
    if (((uintptr_t)destination | size) % WORD_SIZE != 0 || value != 0)
        JUMP return fill_any(destination, value, size);
    word *to = destination;
    for (const word *end = to + (size / WORD_SIZE & ~15U); to != end; to += 16) {
#pragma GCC unroll 16
        for (unsigned index = 0; index != 16; index++)
            to[index] = 0;
    }
    fill_words(to, 0, size / WORD_SIZE % 16);
    return destination;
}

int memcmp(const void *left, const void *right, size_t size)
{
    const uint8_t *left_bytes = left;
    const uint8_t *right_bytes = right;
    for (size_t index = 0; index != size; index++)
        if (left_bytes[index] != right_bytes[index])
            return left_bytes[index] - right_bytes[index];
    return 0;
}

size_t strlen(const char *text)
{
    size_t length = 0;
    while (text[length] != '\0')
        length++;
    return length;
}
