#include "algorithms/dh/dh.h"

#include "algorithms/outcome.h"
#include "domains.h"
#include "mask.h"

#include <string.h>

enum { MIN_EXPONENT_BITS = 256, EXPONENT_STEP_BITS = 64, BLINDING_WORDS = 2 };

static const struct group *group_of(const struct dh_key *key)
{
    return &groups[key->group_code];
}

/* Reads a number, and says whether it is below p - 1 and at least `least_bits` long. */
static bool read_in_range(const struct group *group, uint32_t *out, struct bytes number, uint32_t least_bits)
{
    const size_t count = WORDS_FOR(group->prime.value.bits);
    uint32_t limit[NATURAL_MAX_WORDS];
    memcpy(limit, group->prime.value.words, count * sizeof *limit);
    limit[0] &= ~1u;
    return natural_from_bytes(out, count, number) && natural_less(out, limit, count) &&
           natural_bit_length(out, count) >= least_bits;
}

static enum status start(struct dh_key *key, uint32_t group_code)
{
    memset(key, 0, sizeof *key);
    if (group_code >= GROUP_CODES || groups[group_code].generator == 0) {
        return STATUS_UNSUPPORTED_GROUP;
    }
    key->group_code = (uint16_t)group_code;
    return STATUS_OK;
}

size_t dh_size(const struct dh_key *key)
{
    return BYTES_FOR(group_of(key)->prime.value.bits);
}

enum status dh_load_public(struct dh_key *key, uint32_t group_code, struct bytes value)
{
    const enum status status = start(key, group_code);
    if (status == STATUS_OK) {
        key->bits = 8 * (uint32_t)value.size;
        memcpy(key->public_value, value.data, value.size);
    }
    return status;
}

enum status dh_load(struct dh_key *key, uint32_t group_code, struct bytes exponent)
{
    const enum status status = start(key, group_code);
    if (status != STATUS_OK) {
        return status;
    }
    const bool in_range = read_in_range(group_of(key), key->exponent, exponent, 1);
    const uint32_t bits = natural_bit_length(key->exponent, NATURAL_MAX_WORDS);
    const uint32_t rounded = (bits + EXPONENT_STEP_BITS - 1) / EXPONENT_STEP_BITS * EXPONENT_STEP_BITS;
    key->bits = mask_select(mask_from_bit(rounded < MIN_EXPONENT_BITS), MIN_EXPONENT_BITS, rounded);
    return erase_unless_ok(key, sizeof *key, in_range ? STATUS_OK : STATUS_BAD_KEY);
}

static struct share_area share_area(struct dh_key *key)
{
    return (struct share_area){key->is_shared ? key->shares : NULL, WORDS_FOR(key->bits) + 1, 0, shares_mix_sum};
}

enum status dh_share(struct dh_key *key)
{
    key->is_shared = true;
    return shares_split(share_area(key));
}

/* Raises RESIDUE_A to sum + r (p - 1) - mask, formed in that order. */
static enum status raise_to_shares(const struct dh_key *key, const struct background_task *task)
{
    const struct natural prime = group_of(key)->prime.value;
    const size_t count = WORDS_FOR(prime.bits), width = WORDS_FOR(key->bits) + 1;
    uint32_t factor[BLINDING_WORDS];
    const enum status status = random_fill_early(factor, sizeof factor);
    if (status != STATUS_OK) {
        return status;
    }
    uint32_t exponent[NATURAL_MAX_WORDS + BLINDING_WORDS] = {0};
    for (size_t i = 0; i < BLINDING_WORDS; i++) {
        exponent[count + i] = natural_add_product(&exponent[i], prime.words, factor[i], count);
    }
    const size_t rest = count + BLINDING_WORDS - width;
    natural_decrease(&exponent[BLINDING_WORDS], natural_subtract(exponent, exponent, factor, BLINDING_WORDS), count);
    natural_increase(&exponent[width], natural_add(exponent, exponent, key->shares, width), rest);
    natural_decrease(&exponent[width], natural_subtract(exponent, exponent, &key->shares[width], width), rest);
    modular_set_background_task(task);
    modular_power(RESIDUE_A, RESIDUE_A, (struct natural){exponent, prime.bits + (32u * BLINDING_WORDS)});
    modular_set_background_task(NULL);
    task->step(task->context);
    return STATUS_OK;
}

/* A result of 1 can only come from an exponent that is the subgroup's order. The task is for a key in shares. */
static enum status exponentiate(const struct dh_key *key, struct natural base, uint8_t *out,
                                const struct background_task *task)
{
    uint32_t result[NATURAL_MAX_WORDS];
    modular_enter(&group_of(key)->prime);
    modular_load(RESIDUE_A, base);
    if (SHARES_ARE_BUILT && key->is_shared) {
        const enum status status = raise_to_shares(key, task);
        if (status != STATUS_OK) {
            return status;
        }
    } else {
        modular_power(RESIDUE_A, RESIDUE_A, (struct natural){key->exponent, key->bits});
    }
    modular_store(result, RESIDUE_A);
    const bool above_one = natural_bit_length(result, WORDS_FOR(group_of(key)->prime.value.bits)) > 1;
    return write_if_ok(out, dh_size(key), result, modular_verdict(above_one, STATUS_BAD_KEY));
}

enum status dh_export_public(const struct dh_key *key, uint8_t *out)
{
    if (SHARES_ARE_BUILT && key->has_own_value) {
        memcpy(out, key->own_value, dh_size(key));
        return STATUS_OK;
    }
    return exponentiate(key, (struct natural){&group_of(key)->generator, 32}, out, &random_settling);
}

enum status dh_derive(struct dh_key *key, struct bytes peer, uint8_t *secret)
{
    uint32_t value[NATURAL_MAX_WORDS];
    if (!read_in_range(group_of(key), value, peer, 2)) {
        return STATUS_BAD_PEER;
    }
    struct share_area area = share_area(key);
    const struct background_task renewal = {shares_renew_beside, &area};
    return exponentiate(key, (struct natural){value, group_of(key)->prime.value.bits}, secret,
                        SHARES_ARE_BUILT ? &renewal : NULL);
}
