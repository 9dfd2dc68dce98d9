#include "algorithms/ed25519/ed25519.h"

#include "random/random.h"

#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "strings are copied straight into words");

enum { DIGEST_BITS = 8 * HASH_MAX_SIZE };

typedef uint32_t digest_words[WORDS_FOR(DIGEST_BITS)];

static void reduce(ed25519_string out, struct natural number)
{
    modular_enter(&edwards25519.order);
    modular_load(RESIDUE_A, number);
    modular_store(out, RESIDUE_A);
}

/* point = scalar * B. Follow with edwards_check(). */
static enum status multiply(struct edwards_point *point, struct natural scalar, struct curve_blinding *blinding)
{
    ed25519_string reduced;
    reduce(reduced, scalar);
    const enum status status = curve_blind(&edwards25519, (struct shares){reduced, NULL}, blinding);
    if (status == STATUS_OK) {
        modular_set_background_task(&random_settling);
        edwards_multiply(point, blinding);
        modular_set_background_task(NULL);
        random_settle();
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
    const enum status status = multiply(&key->point, (struct natural){key->scalar, EDWARDS_BITS}, &blinding);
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

void ed25519_start_signing(struct ed25519_signing *signing, const struct ed25519_key *key)
{
    memcpy(signing->encoded, key->encoded, sizeof key->encoded);
    memcpy(signing->prefix, key->prefix, sizeof key->prefix);
    pieces_start(&signing->nonce, signing->prefix, sizeof signing->prefix);
    signing->is_second_pass = false;
}

/* The nonce comes last, here and in ed25519_sign(), so that it also sees a piece that was damaged meanwhile. */
void ed25519_add_to_signing(struct ed25519_signing *signing, struct bytes piece)
{
    if (signing->is_second_pass) {
        pieces_add(&signing->challenges[0], piece);
        pieces_add(&signing->challenges[1], piece);
    }
    pieces_add(&signing->nonce, piece);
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

enum status ed25519_end_first_pass(struct ed25519_signing *signing, struct bytes last)
{
    digest_words digest;
    pieces_finish(&signing->nonce, last, digest);
    memcpy(signing->first_digest, digest, sizeof signing->first_digest);
    struct edwards_point commitment;
    struct curve_blinding blinding;
    const enum status status = multiply(&commitment, (struct natural){digest, DIGEST_BITS}, &blinding);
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
    pieces_start(&signing->nonce, signing->prefix, sizeof signing->prefix);
    signing->is_second_pass = true;
    return verdict(edwards_check(&commitment), edwards_has_taken(signing->blinded_nonce), STATUS_FAULT);
}

/* s = nonce + challenge * scalar. It enters the order itself, so that no fault in that is common to two calls. */
static void respond(ed25519_string s, const struct ed25519_key *key, struct natural nonce, const digest_words challenge)
{
    modular_enter(&edwards25519.order);
    modular_load(RESIDUE_A, (struct natural){key->scalar, EDWARDS_BITS});
    modular_load(RESIDUE_B, (struct natural){challenge, DIGEST_BITS});
    modular_multiply(RESIDUE_A, RESIDUE_A, RESIDUE_B);
    modular_load(RESIDUE_B, nonce);
    modular_add(RESIDUE_A, RESIDUE_A, RESIDUE_B);
    modular_store(s, RESIDUE_A);
}

enum status ed25519_sign(const struct ed25519_signing *signing, const struct ed25519_key *key, struct bytes last,
                         struct writer *reply)
{
    digest_words challenges[2];
    digest_words nonce;
    pieces_finish(&signing->challenges[0], last, challenges[0]);
    pieces_finish(&signing->challenges[1], last, challenges[1]);
    pieces_finish(&signing->nonce, last, nonce);
    hash_erase();
    if (!bytes_equal(nonce, signing->first_digest, sizeof signing->first_digest)) {
        return STATUS_MESSAGE_CHANGED;
    }

    /* Once from the very scalar that made R, and once from the nonce as hashed again. */
    ed25519_string s[2];
    respond(s[0], key, (struct natural){signing->blinded_nonce, 8 * sizeof signing->blinded_nonce}, challenges[0]);
    respond(s[1], key, (struct natural){nonce, DIGEST_BITS}, challenges[1]);
    const bool is_same_key = bytes_equal(signing->encoded, key->encoded, sizeof key->encoded) &&
                             bytes_equal(signing->prefix, key->prefix, sizeof key->prefix);
    uint8_t *signature = write_space(reply, ED25519_SIGNATURE_BYTES);
    memcpy(signature, signing->commitment, ED25519_BYTES);
    memcpy(signature + ED25519_BYTES, s[0], ED25519_BYTES);
    const uint32_t *written = (const uint32_t *)written_last(reply, ED25519_SIGNATURE_BYTES);
    const bool agree =
        bytes_equal(&written[EDWARDS_WORDS], s[1], sizeof s[1]) && sum_of(written) == signing->commitment_sum;
    return modular_verdict(is_same_key && agree, STATUS_FAULT);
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
