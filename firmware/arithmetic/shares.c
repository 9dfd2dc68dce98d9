#include "arithmetic/shares.h"

#include "arithmetic/verdict.h"

#include <string.h>

void shares_mix_sum(uint32_t *words, const uint32_t *fresh, size_t width)
{
    uint32_t *mask = &words[width];
    uint32_t step[width];
    memcpy(step, fresh, sizeof step);
    step[width - 1] >>= 1u; /* So the sum cannot overflow. */
    natural_subtract(step, step, mask, width);
    natural_add(mask, mask, step, width);
    natural_add(words, words, step, width);
}

__attribute__((noinline)) static void mix(const struct share_area *area, uint32_t *words, const uint32_t *fresh)
{
    area->mix(words, fresh, area->width);
    for (size_t i = 0; i < area->seed_words; i++) {
        words[shares_seed_index(area) + i] ^= fresh[area->width + i];
    }
}

static uint32_t add_up(uint32_t sum, const uint32_t *words, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        sum += ((const volatile uint32_t *)words)[i];
    }
    return sum;
}

/* Where the word is that keeps the sum. The end mark follows it. */
static size_t balance_index(const struct share_area *area)
{
    return shares_seed_index(area) + area->seed_words;
}

/* Mixing at a place or width that a fault has changed would make another secret with the same checksum. */
static uint32_t end_mark(const struct share_area *area)
{
    return ~((area->seed_words << 16u) | area->width);
}

/* Mixes twice over. In this order, a word that is upset at any time spoils either the comparison or the sum. */
static enum status renew(const struct share_area *area)
{
    const size_t count = balance_index(area);
    uint32_t *const words = area->words;
    if (words[count + 1] != end_mark(area)) {
        return STATUS_FAULT;
    }
    uint32_t fresh[area->width + area->seed_words];
    uint32_t twin[count];
    const enum status status = random_fill_early(fresh, sizeof fresh);
    memcpy(twin, words, sizeof twin);
    mix(area, words, fresh);
    words[count] = add_up(-add_up(-words[count], words, count), twin, count);
    mix(area, twin, fresh);
    const bool agree = natural_equal(words, twin, count);
    /* Every store reads the cache at its own index, so a copy left there could follow the other share's word. */
    bytes_erase(fresh, sizeof fresh);
    bytes_erase(twin, sizeof twin);
    random_settle();
    return verdict(status, agree, STATUS_FAULT);
}

enum status shares_split(struct share_area area)
{
    uint32_t *const balance = &area.words[balance_index(&area)];
    balance[1] = end_mark(&area);
    /* At random, or the sum that stays would be the secret's. */
    const enum status status = random_fill(balance, sizeof *balance);
    return status != STATUS_OK ? status : renew(&area);
}

__attribute__((noinline)) void shares_renew(struct share_area *area)
{
    if (SHARES_ARE_BUILT && area->words != NULL) {
        if (renew(area) != STATUS_OK) {
            area->words[0] += 3; /* No power of two, or the flipped bit that caused this could restore the sum. */
        }
        area->words = NULL;
    }
}

bool shares_renew_beside(void *area)
{
    shares_renew(area);
    random_settle();
    return false;
}

void shares_unmask(uint32_t *out, struct shares secret, size_t count, size_t further_count)
{
    natural_increase(&out[count], secret.sum[count], further_count);
    const uint32_t borrow = natural_subtract(out, out, secret.mask, count);
    natural_decrease(&out[count], secret.mask[count] + borrow, further_count);
}
