#include "algorithms/ed25519/ed25519.h"

#include "algorithms/algorithm.h"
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
    const enum status status = curve_blind(&edwards25519, (struct shares){digest, NULL}, &blinding);
    if (status == STATUS_OK) {
        edwards_multiply(&key->point, &blinding, &random_settling);
    }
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
    const struct ed25519_origin *origin = &signing->origin;
    pieces_start(&signing->message, origin->secret, origin->is_hedged ? 0 : sizeof origin->secret);
}

static enum status draw_origin(struct ed25519_origin *origin, const struct ed25519_key *key, bool is_hedged)
{
    memcpy(origin->secret, is_hedged && key->is_shared ? &key->shares[NONCE_SEED] : key->prefix, sizeof key->prefix);
    origin->is_hedged = is_hedged;
    return is_hedged ? nonce_draw_hedge(&origin->hedge, 0) : STATUS_OK;
}

/* For a `signing` that has its origin. */
static void start_signing(struct ed25519_signing *signing, const struct ed25519_key *key)
{
    memcpy(signing->encoded, key->encoded, sizeof key->encoded);
    signing->is_last_pass = false;
    start_message(signing);
}

enum status ed25519_start_signing(struct ed25519_signing *signing, const struct ed25519_key *key, bool is_hedged)
{
    const enum status status = draw_origin(&signing->origin, key, is_hedged);
    start_signing(signing, key);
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

/* The caller puts R at the start of its lead. */
static void start_challenge(struct pieces *challenge, const ed25519_string encoded)
{
    memcpy(&challenge->waiting[EDWARDS_WORDS], encoded, ED25519_BYTES);
    pieces_start_in_place(challenge, 2 * ED25519_BYTES);
}

static uint32_t sum_of(const ed25519_string words)
{
    return words[0] + words[1] + words[2] + words[3] + words[4] + words[5] + words[6] + words[7];
}

/* Turns the digest of a pass into the nonce, in place. RFC 8032's is that digest, and not yet reduced. */
static struct natural find_nonce(const struct ed25519_origin *origin, digest_words digest)
{
    if (!origin->is_hedged) {
        return (struct natural){digest, DIGEST_BITS};
    }
    nonce_hedged(digest, HEDGED_NONCE_BITS, origin->secret, &origin->hedge,
                 (struct bytes){(const uint8_t *)digest, HASH_MAX_SIZE});
    return (struct natural){digest, HEDGED_NONCE_BITS};
}

/* From the first pass's digest, which it overwrites. A hedged nonce needs no engine. */
static enum status blind_nonce(struct ed25519_origin *origin, digest_words digest, struct curve_blinding *blinding)
{
    memcpy(origin->first_digest, digest, sizeof origin->first_digest);
    const struct natural nonce = find_nonce(origin, digest);
    if (nonce.bits > HEDGED_NONCE_BITS) {
        reduce(digest, nonce);
    }
    return curve_blind(&edwards25519, (struct shares){digest, NULL}, blinding);
}

struct committing {
    struct ed25519_signing *signing;
    const struct curve_blinding *blinding;
    const struct background_task *task;
};

static bool start_challenges_beside(void *context)
{
    const struct committing *committing = context;
    struct ed25519_signing *signing = committing->signing;
    memcpy(signing->blinded_nonce, committing->blinding->scalar, sizeof signing->blinded_nonce);
    committing->task->step(committing->task->context);
    for (size_t copy = 0; copy < 2; copy++) {
        start_challenge(&signing->challenges[copy], signing->encoded);
    }
    return false;
}

/* Finds R, and starts the challenges. The task's one step is to call random_settle(), and may overwrite `blinding`. */
static enum status commit(struct ed25519_signing *signing, const struct curve_blinding *blinding,
                          const struct background_task *task)
{
    struct committing committing = {signing, blinding, task};
    struct edwards_point commitment;
    edwards_multiply(&commitment, blinding, &(const struct background_task){start_challenges_beside, &committing});
    hash_erase();
    /* No loop, whose count one fault could end before both. */
    edwards_encode(signing->challenges[0].waiting, &commitment);
    edwards_encode(signing->challenges[1].waiting, &commitment);
    memcpy(signing->commitment, signing->challenges[1].waiting, sizeof signing->commitment);
    signing->commitment_sum = sum_of(signing->challenges[0].waiting);
    signing->is_last_pass = true;
    /* One pointer has put the key into both challenges. */
    const bool has_key = sum_of(&signing->challenges[1].waiting[EDWARDS_WORDS]) == sum_of(signing->encoded);
    return verdict(edwards_check(&commitment), has_key && edwards_has_taken(signing->blinded_nonce), STATUS_FAULT);
}

enum status ed25519_take_digest(struct ed25519_signing *signing, const uint32_t digest[HASH_MAX_SIZE / 4])
{
    digest_words copy;
    struct curve_blinding blinding;
    memcpy(copy, digest, sizeof copy);
    const enum status status = blind_nonce(&signing->origin, copy, &blinding);
    hash_erase();
    start_message(signing);
    return status != STATUS_OK ? status : commit(signing, &blinding, &random_settling);
}

enum status ed25519_end_first_pass(struct ed25519_signing *signing, struct bytes last)
{
    digest_words digest;
    pieces_finish(&signing->message, last, digest);
    return ed25519_take_digest(signing, digest);
}

/* Each S enters the order itself, so that no fault in that is common to both. The nonce comes between the shares. */
__attribute__((noinline)) static void load_secrets(const struct ed25519_key *key, struct natural nonce)
{
    const struct shares scalar = shares_at(key->shares, EDWARDS_WORDS, key->is_shared);
    const uint32_t bits = scalar.mask != NULL ? 32u * (EDWARDS_WORDS + 1) : EDWARDS_BITS;
    modular_enter(&edwards25519.order);
    modular_load_scaled(RESIDUE_A, (struct natural){scalar.sum, bits});
    modular_load_scaled(RESIDUE_D, nonce);
    modular_load_scaled(RESIDUE_B, (struct natural){scalar.mask, scalar.mask != NULL ? bits : 0});
}

/* After that, s = nonce + challenge * scalar.
 * The shares take different ports, and another product comes between theirs, so nothing of one follows the other. */
__attribute__((noinline)) static void respond(ed25519_string s, const digest_words challenge)
{
    modular_load_scaled(RESIDUE_C, (struct natural){challenge, DIGEST_BITS});
    FORMULA_RUN(FORMULA_RESCALE(C), FORMULA_RESCALE(C), FORMULA_STEP(MULTIPLY, E, A, C), FORMULA_RESCALE(D),
                FORMULA_STEP(MULTIPLY, F, C, B), FORMULA_STEP(ADD, E, E, D), FORMULA_STEP(SUBTRACT, A, E, F));
    modular_store(s, RESIDUE_A);
}

/* The end of the last pass. It has two copies of each place, so that no one fault misleads the check too. */
struct ending {
    const struct ed25519_signing *signing;
    struct ed25519_key *key;
    const struct ed25519_key *volatile key_again;
    const struct writer *volatile reply_again;
    struct writer *reply;
    uint32_t *signature;
    struct share_area area;
    struct bytes last;
    volatile struct bytes last_again;
    digest_words digest;
    struct natural nonce; /* Of no bits until it has been found again. */
    bool is_same_message;
    const uint8_t *volatile checked; /* The last piece, once its signature has been. */
};

static void start_ending(struct ending *ending, const struct ed25519_places *places, const struct ed25519_places *again)
{
    ending->last_again = *(const volatile struct bytes *)again->message;
    ending->key_again = again->key;
    ending->reply_again = again->reply;
    ending->last = *(const volatile struct bytes *)places->message;
    ending->key = places->key;
    ending->reply = places->reply;
    ending->area = share_area(places->key);
    ending->signature = NULL;
    ending->nonce.bits = 0;
}

static void make_room(struct ending *ending)
{
    ending->signature = (uint32_t *)write_space(ending->reply, ED25519_SIGNATURE_BYTES);
}

static void find_nonce_again(struct ending *ending)
{
    const struct ed25519_origin *origin = &ending->signing->origin;
    if (ending->nonce.bits == 0) {
        pieces_finish(&ending->signing->message, ending->last_again, ending->digest);
        ending->is_same_message = bytes_equal(ending->digest, origin->first_digest, sizeof origin->first_digest);
        ending->nonce = find_nonce(origin, ending->digest);
    }
}

/* S comes once from the very scalar that made R, and once from the nonce as hashed again. Each challenge is hashed
 * beside the work on the first. */
static enum status conclude(struct ending *ending)
{
    const struct ed25519_signing *signing = ending->signing;
    digest_words challenges[2];
    pieces_close(&signing->challenges[0], ending->last);
    memcpy(ending->signature, signing->commitment, ED25519_BYTES);
    load_secrets(ending->key, (struct natural){signing->blinded_nonce, 8 * sizeof signing->blinded_nonce});
    pieces_read(challenges[0]);
    pieces_close(&signing->challenges[1], ending->last_again);
    respond(&ending->signature[EDWARDS_WORDS], challenges[0]);
    pieces_read(challenges[1]);
    find_nonce_again(ending);
    hash_erase();
    if (!ending->is_same_message) {
        return STATUS_MESSAGE_CHANGED;
    }

    const struct ed25519_key *key = ending->key_again;
    ed25519_string again;
    load_secrets(key, ending->nonce);
    respond(again, challenges[1]);
    const uint32_t *written = (const uint32_t *)written_last(ending->reply_again, ED25519_SIGNATURE_BYTES);
    const bool agree =
        natural_equal(&written[EDWARDS_WORDS], again, EDWARDS_WORDS) && sum_of(written) == signing->commitment_sum;
    const struct ed25519_origin *origin = &signing->origin;
    const bool is_same_key = natural_equal(signing->encoded, key->encoded, EDWARDS_WORDS) &&
                             (origin->is_hedged || natural_equal(origin->secret, key->prefix, EDWARDS_WORDS));
    ending->checked = ending->last_again.data;
    return modular_verdict(is_same_key && agree, STATUS_FAULT);
}

enum status ed25519_end_last_pass(const struct ed25519_signing *signing, struct ed25519_key *key,
                                  const struct bytes *last, struct writer *reply)
{
    struct ending ending;
    const struct ed25519_places places = {key, last, reply};
    start_ending(&ending, &places, &places); /* The first pass is the other source. */
    ending.signing = signing;
    shares_renew(&ending.area);
    make_room(&ending);
    return conclude(&ending);
}

/* All of a signature that comes before the engine. Whichever message it was made for, the second nonce is of the one
 * that is signed, so a fault that takes it twice releases nothing. */
struct opening {
    struct ed25519_origin origin;
    struct curve_blinding blinding;
};

_Static_assert(sizeof(struct opening) <= sizeof(uint32_t) * LOOKAHEAD_WORDS, "the room is too small");

static enum status open_signature(struct opening *opening, const struct ed25519_key *key, bool is_hedged,
                                  struct bytes message)
{
    struct pieces hash;
    digest_words digest;
    const enum status status = draw_origin(&opening->origin, key, is_hedged);
    pieces_start(&hash, opening->origin.secret, is_hedged ? 0 : sizeof opening->origin.secret);
    pieces_finish(&hash, message, digest);
    return status != STATUS_OK ? status : blind_nonce(&opening->origin, digest, &opening->blinding);
}

/* A signature of a message that is there whole. */
struct at_once {
    struct ed25519_signing signing;
    struct ending ending;
    const struct opening *opening;
    struct lookahead *ahead;
};

/* RFC 8032's nonce must wait until after the challenges: it is the same for a message that is damaged before those.
 * A hedged one is then still the only one of its kind. The next signature settles what its opening draws. */
static bool work_beside(void *context)
{
    struct at_once *work = context;
    struct ending *ending = &work->ending;
    struct lookahead *ahead = work->ahead;
    work->signing.origin = work->opening->origin;
    start_signing(&work->signing, ending->key);
    make_room(ending);
    shares_renew_beside(&ending->area);
    if (ending->signing->origin.is_hedged) {
        find_nonce_again(ending);
        if (ahead != NULL && ahead->input.data != NULL &&
            open_signature((struct opening *)ahead->state, ending->key, true, ahead->input) == STATUS_OK) {
            ahead->begun = ahead->input.data;
        }
    }
    return false;
}

enum status ed25519_sign(const struct ed25519_places *places, const struct ed25519_places *again, bool is_hedged,
                         struct lookahead *ahead)
{
    struct at_once work;
    struct ending *ending = &work.ending;
    start_ending(ending, places, again);
    ending->signing = &work.signing;
    ending->checked = NULL;
    work.ahead = ahead;

    struct opening own;
    enum status status = STATUS_OK;
    if (ahead != NULL && ahead->begun == ending->last.data) {
        ahead->begun = NULL;
        work.opening = (struct opening *)ahead->state;
    } else {
        work.opening = &own;
        status = open_signature(&own, ending->key, is_hedged, ending->last);
    }
    if (status != STATUS_OK) {
        hash_erase();
        return status;
    }
    status = commit(&work.signing, &work.opening->blinding, &(const struct background_task){work_beside, &work});
    status = status != STATUS_OK ? status : conclude(ending);
    /* A fault may have left the last signature's `ending` in place, or returned past the check. */
    return ending->checked == again->message->data ? status : STATUS_FAULT;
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
    memcpy(verifying->challenge.waiting, signature.data, ED25519_BYTES);
    start_challenge(&verifying->challenge, key->encoded);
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
