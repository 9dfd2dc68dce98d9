#include "algorithms/x25519/x25519.h"

#include "algorithms/outcome.h"
#include "arithmetic/formula.h"
#include "domains.h"
#include "random/random.h"

#include <string.h>

enum { BITS = 255, WORDS = WORDS_FOR(BITS) };

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "strings are copied straight into words");

static const uint8_t base_point[X25519_BYTES] = {X25519_BASE_U};

static void read_field(uint32_t out[WORDS], const uint8_t string[X25519_BYTES])
{
    memcpy(out, string, X25519_BYTES);
    natural_truncate(out, BITS, WORDS);
}

void x25519_set_scalar(struct x25519_key *key, const uint8_t scalar[X25519_BYTES])
{
    key->is_shared = false;
    memmove(key->scalar, scalar, X25519_BYTES);
    const aliased_word *words = (const aliased_word *)key->scalar;
    uint32_t *swaps = key->swaps;
    uint32_t word = words[0] & ~7u;
    for (size_t i = 0; i < WORDS - 1; i++) {
        const uint32_t top = 1u << ((BITS - 1) % 32u);
        const uint32_t next = i != WORDS - 2 ? words[i + 1] : (words[i + 1] & (top - 1)) | top;
        swaps[i] = word ^ number_funnel(word, next, 1);
        word = next;
    }
    swaps[WORDS - 1] = word ^ (word >> 1u);
}

/* A word of the mask and the like word of the choices are independent, as the mask's bits are a place higher. */
static void mix_shares(uint32_t *words, const uint32_t *fresh, size_t width)
{
    uint32_t step[WORDS];
    read_field(step, (const uint8_t *)fresh);
    step[0] &= ~1u;
    for (size_t i = 0; i < width; i++) {
        words[i] ^= number_funnel(step[i], number_word((struct natural){step, BITS}, i + 1), 1);
        words[width + i] ^= step[i];
    }
}

static struct share_area share_area(struct x25519_key *key)
{
    return (struct share_area){SHARES_ARE_BUILT && key->is_shared ? key->shares : NULL, WORDS, 0, mix_shares};
}

enum status x25519_share(struct x25519_key *key)
{
    memcpy(key->shares, key->swaps, sizeof key->swaps);
    bytes_erase(key->swaps, sizeof key->swaps);
    key->is_shared = true;
    return shares_split(share_area(key));
}

/* The scalar is masked and not blinded: a multiple of the curve's order would be wrong for points of the twist. */
static enum status multiply(struct x25519_key *key, const uint8_t point[X25519_BYTES], uint8_t out[X25519_BYTES])
{
    uint32_t number[WORDS];
    enum status status = random_fill_early(number, sizeof number);
    if (status != STATUS_OK) {
        return status;
    }
    modular_enter(&x25519_prime);
    number[0] |= 1u;
    natural_truncate(number, BITS - 1, WORDS);
    modular_load_scaled(RESIDUE_B, (struct natural){number, BITS}); /* Any random residue will do. */
    read_field(number, point);
    modular_load_scaled(RESIDUE_A, (struct natural){number, BITS});
    modular_load_scaled(RESIDUE_C, (struct natural){&(const uint32_t){(X25519_A - 2) / 4}, 32});
    FORMULA_RUN(FORMULA_RESCALE(A), FORMULA_RESCALE(C));

    struct share_area area = share_area(key);
    const uint32_t *shares = area.words;
    if (shares != NULL) {
        bytes_erase(number, sizeof number); /* The result must not overwrite the peer's point. */
    }
    const struct background_task renewal = {shares_renew_beside, &area};
    modular_set_background_task(&renewal);
    modular_ladder((struct natural){shares != NULL ? shares : key->swaps, BITS},
                   shares != NULL ? &shares[WORDS] : NULL);
    modular_set_background_task(NULL);
    shares_renew_beside(&area);

    modular_store_quotient(number);
    status = modular_verdict(!natural_is_zero(number, WORDS), STATUS_ZERO_SECRET);
    if (status == STATUS_OK) {
        memcpy(out, number, X25519_BYTES);
    }
    return status;
}

enum status x25519_load(struct x25519_key *key, struct bytes scalar)
{
    enum status status = STATUS_BAD_KEY;
    if (scalar.size == X25519_BYTES) {
        x25519_set_scalar(key, scalar.data);
        status = multiply(key, base_point, key->point);
    }
    return erase_unless_ok(key, sizeof *key, status);
}

enum status x25519_generate(struct x25519_key *key)
{
    uint8_t again[X25519_BYTES];
    enum status status = random_fill(key->scalar, sizeof key->scalar);
    x25519_set_scalar(key, key->scalar);
    if (status == STATUS_OK) {
        status = multiply(key, base_point, key->point);
    }
    /* The pairwise test of SP 800-56A: the public key once more, under other random coordinates. */
    if (status == STATUS_OK) {
        status = multiply(key, base_point, again);
    }
    if (status == STATUS_OK && !bytes_equal(again, key->point, sizeof again)) {
        status = STATUS_FAULT;
    }
    return erase_unless_ok(key, sizeof *key, status);
}

enum status x25519_derive(struct x25519_key *key, struct bytes peer, uint8_t secret[X25519_BYTES])
{
    return peer.size == X25519_BYTES ? multiply(key, peer.data, secret) : STATUS_BAD_KEY;
}
