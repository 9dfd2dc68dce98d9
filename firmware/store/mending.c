#include "store/mending.h"

#include "port.h"

/* OpenPGP's polynomial, reflected. */
static uint32_t shift(uint32_t crc)
{
    return (crc >> 1) ^ (0xDF3261u & (0 - (crc & 1)));
}

uint32_t crc_add(uint32_t crc, const uint32_t *words, size_t count)
{
    for (size_t i = 0; i != count; i++) {
        crc ^= words[i];
        for (unsigned bit = 0; bit != 32; bit++) {
            crc = shift(crc);
        }
    }
    return crc;
}

/* A CRC is linear, and a bit adds to it what a 1 becomes in the shifts that follow that bit. */
struct flaw crc_locate(uint32_t difference, size_t count)
{
    uint32_t effect = 1;
    for (uint32_t bit = 32 * (uint32_t)count; bit-- != 0;) {
        effect = shift(effect);
        if (effect == difference) {
            return (struct flaw){bit / 32, 1u << (bit % 32)};
        }
    }
    return (struct flaw){0, 0};
}

struct flaw mend_by_trial(uint32_t *words, size_t count, bool (*is_right)(const void *context), const void *context)
{
    for (uint32_t bit = 0; bit != 32 * count; bit++) {
        const struct flaw flaw = {bit / 32, 1u << (bit % 32)};
        words[flaw.word] ^= flaw.mask;
        if (is_right(context)) {
            return flaw;
        }
        words[flaw.word] ^= flaw.mask;
        port_keep_alive();
    }
    return (struct flaw){0, 0};
}

unsigned count_ones(uint32_t word)
{
    unsigned ones = 0;
    for (; word != 0; word &= word - 1) {
        ones++;
    }
    return ones;
}
