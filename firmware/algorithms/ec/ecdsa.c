#include "algorithms/ec/ecdsa.h"

#include "algorithms/algorithm.h"
#include "algorithms/ec/nonce.h"
#include "arithmetic/formula.h"
#include "arithmetic/masked_inverse.h"
#include "random/random.h"

#include <string.h>

_Static_assert((int)EC_SEED_WORDS == NONCE_SEED_WORDS, "the seed is the nonces'");

/* A number modulo the curve's order. */
typedef uint32_t scalar[CURVE_MAX_WORDS];

/* The leftmost bits of a string, as many as the order has. */
static void read_leftmost(const struct curve *curve, scalar out, struct bytes string)
{
    const uint32_t bits = curve->order.value.bits;
    const size_t size = string.size < BYTES_FOR(bits) ? string.size : BYTES_FOR(bits);
    natural_from_bytes(out, WORDS_FOR(bits), (struct bytes){string.data, size});
    if (8 * size > bits) {
        natural_shift_right(out, out, (uint32_t)(8 * size) - bits, WORDS_FOR(bits));
    }
}

static void load(enum residue out, const struct curve *curve, const scalar value)
{
    modular_load(out, (struct natural){value, curve->order.value.bits});
}

static void read_digest(const struct curve *curve, scalar out, const volatile struct bytes *digest)
{
    read_leftmost(curve, out, (struct bytes){digest->data, digest->size});
}

struct signing {
    /* For the check alone, which so shares no pointer with what it checks. */
    const struct ec_key *volatile key_again;
    const struct bytes *volatile digest_again;

    const struct curve *curve;
    struct writer *reply;
    uint8_t *signature;
    struct shares d;
    struct share_area area;
    struct lookahead *ahead; /* NULL unless the next member's nonce is still to be found. */
    uint32_t k[NONCE_WORDS(CURVE_MAX_BITS)];
    scalar z;
    /* Of one attempt. */
    struct curve_blinding blinding;
    struct masked_inverse inverse;
    scalar z_again;
    enum status inversion;
    uint32_t steps_beside;
    bool is_blinding_right;
};

_Static_assert(NONCE_WORDS(CURVE_MAX_BITS) <= LOOKAHEAD_WORDS, "the room is too small");

static void hedge_nonce(const struct signing *signing, uint32_t *k, const struct hedge *hedge, const scalar z)
{
    const uint32_t bits = signing->curve->order.value.bits;
    nonce_hedged(k, bits, &signing->d.sum[shares_seed_index(&signing->area)], hedge,
                 (struct bytes){(const uint8_t *)z, WORDS_FOR(bits) * sizeof *z});
}

/* In a batch it also finds the next member's nonce, from the new seed. */
static void renew_and_look_ahead(struct signing *signing)
{
    struct lookahead *ahead = signing->ahead;
    struct hedge hedge;
    const bool looks = ahead != NULL && ahead->input.data != NULL && nonce_draw_hedge(&hedge, 0) == STATUS_OK;
    shares_renew_beside(&signing->area);
    if (looks) {
        scalar z;
        read_digest(signing->curve, z, &ahead->input);
        hedge_nonce(signing, ahead->state, &hedge, z);
        ahead->begun = ahead->input.data;
    }
    signing->ahead = NULL;
}

/* What the CPU does while the engine multiplies, and then while the inverter works on the point. The blinding is
 * checked last, so it is of the k that was inverted. */
static bool work_beside(void *context)
{
    struct signing *signing = context;
    const struct curve *curve = signing->curve;
    if (signing->steps_beside == 0) {
        signing->inversion = masked_inverse_start(&signing->inverse, signing->k, curve->order.value);
        renew_and_look_ahead(signing);
        masked_inverse_finish(&signing->inverse, curve->order.value);
    } else if (signing->steps_beside == 1) {
        read_digest(curve, signing->z_again, signing->digest_again);
        signing->is_blinding_right = curve_is_blinding_of(curve, signing->k, &signing->blinding);
    }
    return ++signing->steps_beside == 1;
}

/* RESIDUE_A = c z + (c r) d, with c in RESIDUE_C, which is rescaled once more than it needs. As c is secret, no value
 * on the way follows from d and public ones. The shares take different ports, so neither follows the other. */
static void combine(struct natural r, struct natural z, struct shares d)
{
    const uint32_t bits = d.mask != NULL ? 32u * (WORDS_FOR(z.bits) + 1) : z.bits;
    modular_load_scaled(RESIDUE_F, (struct natural){d.sum, bits});
    modular_load_scaled(RESIDUE_D, r);
    modular_load_scaled(RESIDUE_E, z);
    modular_load_scaled(RESIDUE_G, (struct natural){d.mask, d.mask != NULL ? bits : 0});
    FORMULA_RUN(FORMULA_STEP(MULTIPLY, D, D, C), FORMULA_STEP(MULTIPLY, E, E, C), FORMULA_RESCALE(D),
                FORMULA_STEP(MULTIPLY, A, F, D), FORMULA_STEP(MULTIPLY, B, D, G), FORMULA_STEP(ADD, A, A, E),
                FORMULA_STEP(SUBTRACT, A, A, B));
}

static void write_half(const struct signing *signing, size_t half, const scalar number)
{
    const size_t size = ec_order_size(signing->curve);
    natural_to_bytes(&signing->signature[half * size], size, number);
}

/* From where the host will find it. It is a call of its own, so that skipping one leaves the other. */
static void read_back(const struct signing *signing, size_t half, scalar number)
{
    const size_t size = ec_order_size(signing->curve);
    const struct bytes written = {written_last(signing->reply, 2 * size) + (half * size), size};
    natural_from_bytes(number, WORDS_FOR(signing->curve->order.value.bits), written);
}

/* With c = 1 / k, s = c z + c r d. It counts only if (c k) s is the same sum, with every input taken a second time and
 * s from the reply. That also shows c k = 1, since nothing else has checked the inverse. */
static enum status sign_with_nonce(struct signing *signing, bool *has_zero)
{
    const struct curve *curve = signing->curve;
    const struct natural order = curve->order.value;
    signing->steps_beside = 0;
    scalar r, x, s;
    enum status status = curve_blind(curve, (struct shares){signing->k, NULL}, &signing->blinding);
    if (status == STATUS_OK) {
        status =
            curve->arithmetic->commit(curve, &signing->blinding, r, x, &(struct background_task){work_beside, signing});
        while (signing->steps_beside < 2) {
            work_beside(signing);
        }
        status = verdict(status, curve->arithmetic->has_committed(curve, &signing->blinding), STATUS_FAULT);
    }
    if (status != STATUS_OK || signing->inversion != STATUS_OK) {
        return status != STATUS_OK ? status : signing->inversion;
    }
    curve_reduce_x(curve, r);
    write_half(signing, 0, r);
    read_back(signing, 0, r);
    modular_enter(&curve->order);
    modular_load_scaled(RESIDUE_C, (struct natural){signing->inverse.result, order.bits + 1});
    FORMULA_RUN(FORMULA_RESCALE(C), FORMULA_RESCALE(C));
    combine((struct natural){r, order.bits}, (struct natural){signing->z, order.bits}, signing->d);
    modular_store(s, RESIDUE_A);
    write_half(signing, 1, s);
    read_back(signing, 1, s);

    combine((struct natural){x, curve->field_bits}, (struct natural){signing->z_again, order.bits},
            ec_scalar(signing->key_again, curve));
    modular_load_scaled(RESIDUE_D, (struct natural){signing->k, order.bits});
    modular_load_scaled(RESIDUE_E, (struct natural){s, order.bits});
    FORMULA_RUN(FORMULA_STEP(MULTIPLY, D, D, C), FORMULA_RESCALE(E), FORMULA_STEP(MULTIPLY, D, D, E),
                FORMULA_STEP(SUBTRACT, A, A, D));
    modular_store(x, RESIDUE_A);
    const size_t count = WORDS_FOR(order.bits);
    *has_zero = natural_is_zero(r, count) || natural_is_zero(s, count);
    return modular_verdict(natural_is_zero(x, count) && signing->is_blinding_right, STATUS_FAULT);
}

/* RFC 6979's nonces, for a key that is not in shares. A hedged one adds random bytes, as its section 3.6 allows: with a
 * repeated nonce, one wrong signature beside the right one reveals the key. */
static enum status start_plain_nonces(struct nonce *nonce, struct signing *signing, enum hash_id hash, bool is_hedged)
{
    enum { HEDGE_BYTES = 32 };
    const size_t size = ec_order_size(signing->curve);
    _Alignas(uint32_t) uint8_t key_octets[CURVE_MAX_BYTES];
    _Alignas(uint32_t) uint8_t digest_octets[CURVE_MAX_BYTES + HEDGE_BYTES];
    natural_reduce_once(signing->z, signing->curve->order.value);
    natural_to_bytes(key_octets, size, signing->d.sum);
    natural_to_bytes(digest_octets, size, signing->z);
    const enum status status = is_hedged ? random_fill(&digest_octets[size], HEDGE_BYTES) : STATUS_OK;
    const struct bytes digest_and_hedge = {digest_octets, is_hedged ? size + HEDGE_BYTES : size};
    nonce_start(nonce, hash, (struct bytes){key_octets, size}, digest_and_hedge);
    return status;
}

enum status ecdsa_sign(struct ec_key *key, const struct ec_key *key_again, enum hash_id hash,
                       const struct bytes *digest, struct lookahead *ahead, struct writer *reply)
{
    struct signing signing;
    signing.key_again = key_again;
    signing.digest_again = digest;
    enum status status = algorithm_check_digest(hash, *signing.digest_again);
    if (status != STATUS_OK) {
        return status;
    }
    const struct curve *curve = ec_curve(signing.key_again);
    const struct natural order = curve->order.value;
    const size_t size = ec_order_size(curve);
    signing.curve = curve;
    signing.reply = reply;
    signing.signature = write_space(reply, 2 * size);
    signing.d = ec_scalar(key, curve);
    signing.area = ec_share_area(key, curve);
    signing.is_blinding_right = false;
    read_digest(curve, signing.z, digest);

    struct nonce nonce;
    const bool is_shared = SHARES_ARE_BUILT && signing.d.mask != NULL;
    status = is_shared ? STATUS_OK : start_plain_nonces(&nonce, &signing, hash, key->is_hedged);
    signing.ahead = is_shared ? ahead : NULL;
    const size_t nonce_size = NONCE_WORDS(order.bits) * sizeof *signing.k;
    /* Or a fault that skips finding the nonce would sign with what the stack held, such as the last member's. */
    bytes_erase(signing.k, nonce_size);
    bool must_retry = true;
    for (uint32_t attempt = 0; status == STATUS_OK && must_retry; attempt++) {
        if (signing.ahead != NULL && ahead->begun == digest->data) {
            ahead->begun = NULL;
            memcpy(signing.k, ahead->state, nonce_size);
            bytes_erase(ahead->state, nonce_size);
        } else if (is_shared) {
            struct hedge hedge;
            status = nonce_draw_hedge(&hedge, attempt);
            hedge_nonce(&signing, signing.k, &hedge, signing.z);
        } else {
            _Alignas(uint32_t) uint8_t octets[CURVE_MAX_BYTES];
            nonce_next(&nonce, octets, size);
            read_leftmost(curve, signing.k, (struct bytes){octets, size});
        }
        if (status == STATUS_OK && natural_in_range(signing.k, order)) {
            status = sign_with_nonce(&signing, &must_retry);
        }
    }
    hash_erase();
    /* Only an attempt sets that, and a fault may have skipped them all. */
    return verdict(status, signing.is_blinding_right, STATUS_FAULT);
}

static bool read_half(const struct curve *curve, scalar out, const uint8_t *half)
{
    natural_from_bytes(out, CURVE_MAX_WORDS, (struct bytes){half, ec_order_size(curve)});
    return natural_in_range(out, curve->order.value);
}

/* out = value / s, with 1 / s in RESIDUE_B. */
static void divide(const struct curve *curve, scalar out, const scalar value)
{
    load(RESIDUE_A, curve, value);
    modular_multiply(RESIDUE_A, RESIDUE_A, RESIDUE_B);
    modular_store(out, RESIDUE_A);
}

enum status ecdsa_verify(const struct ec_key *key, struct bytes digest, struct bytes signature)
{
    const struct curve *curve = ec_curve(key);
    const size_t size = ec_order_size(curve);
    scalar r;
    scalar s;
    if (signature.size != 2 * size || !read_half(curve, r, signature.data) ||
        !read_half(curve, s, &signature.data[size])) {
        return STATUS_INVALID_SIGNATURE;
    }

    scalar u1;
    scalar u2;
    modular_enter(&curve->order);
    load(RESIDUE_A, curve, s);
    modular_invert(RESIDUE_B, RESIDUE_A);
    read_leftmost(curve, u1, digest);
    divide(curve, u1, u1);
    divide(curve, u2, r);
    const enum status status = modular_finish();
    return status != STATUS_OK ? status : curve->arithmetic->verify(curve, u1, u2, &key->point, r);
}
