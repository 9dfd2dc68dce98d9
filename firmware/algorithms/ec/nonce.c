#include "algorithms/ec/nonce.h"

#include "arithmetic/curve.h"
#include "hash/hmac.h"
#include "random/random.h"

/* RFC 6979's steps b to g are HMAC_DRBG's instantiation, and step h is its generation (section 3.3 there). */

void nonce_start(struct nonce *nonce, enum hash_id hash, struct bytes secret, struct bytes reduced_digest)
{
    drbg_instantiate(&nonce->generator, hash, secret, reduced_digest);
    nonce->has_drawn = false;
}

void nonce_next(struct nonce *nonce, uint8_t *out, size_t size)
{
    if (nonce->has_drawn) {
        drbg_end_generating(&nonce->generator);
    }
    drbg_begin_generating(&nonce->generator, out, size);
    nonce->has_drawn = true;
}

enum status nonce_draw_hedge(struct hedge *hedge, uint32_t attempt)
{
    hedge->counter = attempt * NONCE_WORDS(CURVE_MAX_BITS);
    return random_fill_early(hedge->fresh, sizeof hedge->fresh);
}

void nonce_hedged(uint32_t *out, uint32_t bits, const uint32_t seed[NONCE_SEED_WORDS], const struct hedge *hedge,
                  struct bytes digest)
{
    struct hedge lead = *hedge;
    struct hash hash;
    hash_choose(&hash, HASH_SHA256);
    hmac_set_key(&hash, (struct bytes){(const uint8_t *)seed, NONCE_SEED_WORDS * sizeof *seed});
    for (uint32_t done = 0; done < WORDS_FOR(bits); done += NONCE_WORDS(1), lead.counter++) {
        hmac_start(&hash);
        hash_update(&hash, &lead, sizeof lead);
        hash_update(&hash, digest.data, digest.size);
        hmac_finish(&hash, (uint8_t *)&out[done]);
    }
    natural_truncate(out, bits, WORDS_FOR(bits));
}
