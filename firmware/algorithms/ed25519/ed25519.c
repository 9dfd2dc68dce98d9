#include "algorithms/ed25519/ed25519.h"

#include "arithmetic/formula.h"
#include "random/random.h"

#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "strings are copied straight into words");

enum { DIGEST_BITS = 8 * HASH_MAX_SIZE };

/* The order is 2^252 and less than 2^125 more, so a nonce of this length is within 2^-127 of uniform. */
enum { HEDGED_NONCE_BITS = EDWARDS_ORDER_BITS - 1 };

typedef uint32_t digest_words[WORDS_FOR(DIGEST_BITS)];

static void reduce(ed25519_string out, struct natural number)
{
    modular_enter(&edwards25519.order);
    modular_load(RESIDUE_A, number);
    modular_store(out, RESIDUE_A);
}

/* point = scalar * B, for a scalar below the order. The task is to call random_settle(). Follow with edwards_check().
 */
static enum status multiply(struct edwards_point *point, const ed25519_string scalar, struct curve_blinding *blinding,
                            const struct background_task *task)
{
    const enum status status = curve_blind(&edwards25519, (struct shares){scalar, NULL}, blinding);
    if (status == STATUS_OK) {
        edwards_multiply(point, blinding, task);
        task->step(task->context);
    }
    return status;
}

/* Fills in all that follows from the seed. */
static enum status expand(struct ed25519_key *key)
{
    struct pieces hash;
    digest_words digest;
    pieces_start(&hash, key->seed, sizeof key->seed);
    pieces_finish(&hash, (struct bytes){0}, digest);
    memcpy(key->scalar, digest, sizeof key->scalar);
    memcpy(key->prefix, &digest[EDWARDS_WORDS], sizeof key->prefix);
    key->scalar[0] &= ~7u;
    natural_truncate(key->scalar, EDWARDS_BITS, EDWARDS_WORDS);
    key->scalar[EDWARDS_WORDS - 1] |= 1u << ((EDWARDS_BITS - 1) % 32u);

    struct curve_blinding blinding;
    reduce(digest, (struct natural){key->scalar, EDWARDS_BITS});
    const enum status status = multiply(&key->point, digest, &blinding, &random_settling);
    hash_erase();
    edwards_encode(key->encoded, &key->point);
    key->decodes = true;
    return status != STATUS_OK ? status : edwards_check(&key->point);
}

/* A signature under a wrong public key gives the private one away. So all is derived twice, under other blinding. */
static enum status expand_twice(struct ed25519_key *key)
{
    struct ed25519_key again = *key;
    enum status status = expand(key);
    if (status == STATUS_OK) {
        status = expand(&again);
    }
    return verdict(status, bytes_equal(key, &again, sizeof again), STATUS_FAULT);
}

enum status ed25519_load_private(struct ed25519_key *key, struct bytes seed, struct bytes stated)
{
    if (seed.size != ED25519_BYTES || (stated.size != 0 && stated.size != ED25519_BYTES)) {
        return STATUS_BAD_KEY;
    }
    memcpy(key->seed, seed.data, seed.size);
    const enum status status = expand_twice(key);
    return verdict(status, bytes_equal(key->encoded, stated.data, stated.size), STATUS_INCONSISTENT_KEY);
}

enum status ed25519_load_public(struct ed25519_key *key, struct bytes encoded)
{
    if (encoded.size != ED25519_BYTES) {
        return STATUS_BAD_KEY;
    }
    memcpy(key->encoded, encoded.data, encoded.size);
    const enum status status = edwards_decode(&key->point, key->encoded);
    key->decodes = status == STATUS_OK;
    return status == STATUS_BAD_POINT ? STATUS_OK : status;
}

enum status ed25519_generate(struct ed25519_key *key)
{
    const enum status status = random_fill(key->seed, sizeof key->seed);
    return status != STATUS_OK ? status : expand_twice(key);
}

static struct share_area share_area(struct ed25519_key *key)
{
    return (struct share_area){key->is_shared ? key->shares : NULL, EDWARDS_WORDS + 1, NONCE_SEED_WORDS,
                               shares_mix_sum};
}

enum { NONCE_SEED = 2 * (EDWARDS_WORDS + 1) };

/* The seed of nonces starts from the prefix, so that they stay secret even if the random numbers are not. */
enum status ed25519_share(struct ed25519_key *key, bool is_hedged)
{
    bytes_erase(key->seed, sizeof key->seed);
    memcpy(&key->shares[NONCE_SEED], key->prefix, sizeof key->prefix);
    key->is_shared = true;
    const enum status status = shares_split(share_area(key));
    if (is_hedged) {
        memcpy(key->prefix, &key->shares[NONCE_SEED], sizeof key->prefix);
    }
    return status;
}

static void start_message(struct ed25519_signing *signing)
{
    pieces_start(&signing->message, signing->secret, signing->is_hedged ? 0 : sizeof signing->secret);
}

static enum status start_signing(struct ed25519_signing *signing, const struct ed25519_key *key, bool is_hedged)
{
    memcpy(signing->encoded, key->encoded, sizeof key->encoded);
    memcpy(signing->secret, is_hedged && key->is_shared ? &key->shares[NONCE_SEED] : key->prefix, sizeof key->prefix);
    signing->is_hedged = is_hedged;
    signing->is_last_pass = false;
    start_message(signing);
    return is_hedged ? nonce_draw_hedge(&signing->hedge, 0) : STATUS_OK;
}

enum status ed25519_start_signing(struct ed25519_signing *signing, const struct ed25519_key *key, bool is_hedged)
{
    const enum status status = start_signing(signing, key, is_hedged);
    random_settle();
    hash_erase();
    return status;
}

/* The nonce's hash comes last, here and in the last piece, so that it also sees a piece that was damaged meanwhile. */
void ed25519_add_to_signing(struct ed25519_signing *signing, struct bytes piece)
{
    if (signing->is_last_pass) {
        pieces_add(&signing->challenges[0], piece);
        pieces_add(&signing->challenges[1], piece);
    }
    pieces_add(&signing->message, piece);
    hash_erase();
}

static void start_challenge(struct pieces *challenge, const ed25519_string commitment, const ed25519_string encoded)
{
    ed25519_string lead[2];
    memcpy(lead[0], commitment, sizeof lead[0]);
    memcpy(lead[1], encoded, sizeof lead[1]);
    pieces_start(challenge, lead, sizeof lead);
}

static uint32_t sum_of(const uint32_t *string)
{
    uint32_t sum = 0;
    for (size_t i = 0; i < EDWARDS_WORDS; i++) {
        sum += string[i];
    }
    return sum;
}

/* Turns the digest of a pass into the nonce, in place. RFC 8032's is that digest, and not yet reduced. */
static struct natural find_nonce(const struct ed25519_signing *signing, digest_words digest)
{
    if (!signing->is_hedged) {
        return (struct natural){digest, DIGEST_BITS};
    }
    nonce_hedged(digest, HEDGED_NONCE_BITS, signing->secret, &signing->hedge,
                 (struct bytes){(const uint8_t *)digest, HASH_MAX_SIZE});
    return (struct natural){digest, HEDGED_NONCE_BITS};
}

/* Finds R, and starts the challenges. */
static enum status commit(struct ed25519_signing *signing, digest_words digest, const struct background_task *task)
{
    memcpy(signing->first_digest, digest, sizeof signing->first_digest);
    const struct natural nonce = find_nonce(signing, digest);
    if (nonce.bits > HEDGED_NONCE_BITS) {
        reduce(digest, nonce);
    }
    start_message(signing);
    struct edwards_point commitment;
    struct curve_blinding blinding;
    const enum status status = multiply(&commitment, digest, &blinding, task);
    hash_erase();
    if (status != STATUS_OK) {
        return status;
    }
    memcpy(signing->blinded_nonce, blinding.scalar, sizeof signing->blinded_nonce);
    for (size_t copy = 0; copy < 2; copy++) {
        edwards_encode(signing->commitment, &commitment);
        start_challenge(&signing->challenges[copy], signing->commitment, signing->encoded);
    }
    signing->commitment_sum = sum_of(signing->challenges[0].waiting);
    signing->is_last_pass = true;
    return verdict(edwards_check(&commitment), edwards_has_taken(signing->blinded_nonce), STATUS_FAULT);
}

enum status ed25519_end_first_pass(struct ed25519_signing *signing, struct bytes last)
{
    digest_words digest;
    pieces_finish(&signing->message, last, digest);
    return commit(signing, digest, &random_settling);
}

enum status ed25519_take_digest(struct ed25519_signing *signing, const uint32_t digest[HASH_MAX_SIZE / 4])
{
    digest_words copy;
    memcpy(copy, digest, sizeof copy);
    return commit(signing, copy, &random_settling);
}

/* s = nonce + challenge * scalar. It enters the order itself, so that no fault in that is common to two calls.
 * The shares take different ports, and another product comes between theirs, so nothing of one follows the other. */
__attribute__((noinline)) static void respond(ed25519_string s, const struct ed25519_key *key, struct natural nonce,
                                              const digest_words challenge)
{
    const struct shares scalar = shares_at(key->shares, EDWARDS_WORDS, key->is_shared);
    const uint32_t bits = scalar.mask != NULL ? 32u * (EDWARDS_WORDS + 1) : EDWARDS_BITS;
    modular_enter(&edwards25519.order);
    modular_load_scaled(RESIDUE_A, (struct natural){scalar.sum, bits});
    modular_load_scaled(RESIDUE_C, (struct natural){challenge, DIGEST_BITS});
    modular_load_scaled(RESIDUE_D, nonce);
    modular_load_scaled(RESIDUE_B, (struct natural){scalar.mask, scalar.mask != NULL ? bits : 0});
    FORMULA_RUN(FORMULA_RESCALE(C), FORMULA_RESCALE(C), FORMULA_STEP(MULTIPLY, E, A, C), FORMULA_RESCALE(D),
                FORMULA_STEP(MULTIPLY, F, C, B), FORMULA_STEP(ADD, E, E, D), FORMULA_STEP(SUBTRACT, A, E, F));
    modular_store(s, RESIDUE_A);
}

/* The end of the last pass. It has two copies of where the last piece is, so that no one fault changes both hashes. */
struct ending {
    const struct ed25519_signing *signing;
    struct share_area area;
    struct bytes last;
    volatile struct bytes last_again;
    digest_words digest;
    struct natural nonce; /* Of no bits until it has been found again. */
    bool is_same_message;
};

static void start_ending(struct ending *ending, const struct ed25519_signing *signing, struct ed25519_key *key,
                         const volatile struct bytes *last)
{
    ending->last_again = *last;
    ending->last = *last;
    ending->signing = signing;
    ending->area = share_area(key);
    ending->nonce.bits = 0;
}

static void find_nonce_again(struct ending *ending)
{
    const struct ed25519_signing *signing = ending->signing;
    if (ending->nonce.bits == 0) {
        pieces_finish(&signing->message, ending->last_again, ending->digest);
        ending->is_same_message = bytes_equal(ending->digest, signing->first_digest, sizeof signing->first_digest);
        ending->nonce = find_nonce(signing, ending->digest);
    }
}

static enum status conclude(struct ending *ending, const struct ed25519_key *key, struct writer *reply)
{
    const struct ed25519_signing *signing = ending->signing;
    digest_words challenges[2];
    pieces_finish(&signing->challenges[0], ending->last, challenges[0]);
    pieces_finish(&signing->challenges[1], ending->last_again, challenges[1]);
    find_nonce_again(ending);
    hash_erase();
    if (!ending->is_same_message) {
        return STATUS_MESSAGE_CHANGED;
    }

    /* Once from the very scalar that made R, and once from the nonce as hashed again. */
    uint32_t *signature = (uint32_t *)write_space(reply, ED25519_SIGNATURE_BYTES);
    memcpy(signature, signing->commitment, ED25519_BYTES);
    const struct natural blinded = {signing->blinded_nonce, 8 * sizeof signing->blinded_nonce};
    ed25519_string again;
    respond(&signature[EDWARDS_WORDS], key, blinded, challenges[0]);
    respond(again, key, ending->nonce, challenges[1]);
    const uint32_t *written = (const uint32_t *)written_last(reply, ED25519_SIGNATURE_BYTES);
    const bool agree =
        natural_equal(&written[EDWARDS_WORDS], again, EDWARDS_WORDS) && sum_of(written) == signing->commitment_sum;
    const bool is_same_key = natural_equal(signing->encoded, key->encoded, EDWARDS_WORDS) &&
                             (signing->is_hedged || natural_equal(signing->secret, key->prefix, EDWARDS_WORDS));
    return modular_verdict(is_same_key && agree, STATUS_FAULT);
}

enum status ed25519_end_last_pass(const struct ed25519_signing *signing, struct ed25519_key *key,
                                  const struct bytes *last, struct writer *reply)
{
    struct ending ending;
    start_ending(&ending, signing, key, last);
    shares_renew(&ending.area);
    return conclude(&ending, key, reply);
}

/* RFC 8032's nonce must wait until after the challenges: it is the same for a message that is damaged before those.
 * A hedged one is then still the only one of its kind. */
static bool work_beside(void *context)
{
    struct ending *ending = context;
    shares_renew_beside(&ending->area);
    if (ending->signing->is_hedged) {
        find_nonce_again(ending);
    }
    return false;
}

enum status ed25519_sign(struct ed25519_key *key, bool is_hedged, const struct bytes *message, struct writer *reply)
{
    struct ed25519_signing signing;
    struct ending ending;
    enum status status = start_signing(&signing, key, is_hedged);
    start_ending(&ending, &signing, key, message);
    if (status == STATUS_OK) {
        digest_words digest;
        pieces_finish(&signing.message, ending.last, digest);
        status = commit(&signing, digest, &(const struct background_task){work_beside, &ending});
    }
    status = status != STATUS_OK ? status : conclude(&ending, key, reply);
    return status == STATUS_MESSAGE_CHANGED ? STATUS_FAULT : status;
}

enum status ed25519_start_verifying(struct ed25519_verifying *verifying, const struct ed25519_key *key,
                                    struct bytes signature)
{
    if (signature.size != ED25519_SIGNATURE_BYTES || !key->decodes) {
        return STATUS_INVALID_SIGNATURE;
    }
    verifying->point = key->point;
    memcpy(verifying->commitment, signature.data, ED25519_BYTES);
    memcpy(verifying->s, signature.data + ED25519_BYTES, ED25519_BYTES);
    start_challenge(&verifying->challenge, verifying->commitment, key->encoded);
    const bool is_reduced = natural_less(verifying->s, edwards25519.order.value.words, EDWARDS_WORDS);
    return is_reduced ? STATUS_OK : STATUS_INVALID_SIGNATURE;
}

enum status ed25519_verify(const struct ed25519_verifying *verifying, struct bytes last)
{
    digest_words digest;
    ed25519_string challenge;
    pieces_finish(&verifying->challenge, last, digest);
    reduce(challenge, (struct natural){digest, DIGEST_BITS});

    struct edwards_point expected;
    ed25519_string encoded;
    edwards_combine(&expected, verifying->s, challenge, &verifying->point);
    edwards_encode(encoded, &expected);
    const bool matches = bytes_equal(encoded, verifying->commitment, sizeof encoded);
    return verdict(edwards_check(&expected), matches, STATUS_INVALID_SIGNATURE);
}
