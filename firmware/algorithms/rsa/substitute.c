#include "algorithms/rsa/substitute.h"

#include <string.h>

#include "hash/hmac.h"
#include "mask.h"

enum { PIECE_SIZE = 32, LENGTH_CANDIDATES_SIZE = 2 * 128 };

/* Sets the HMAC key to HMAC(SHA-256(p + q), ciphertext), where p + q is written as long as n. */
static void enter_derivation_key(const struct hash *hash, const struct rsa_key *key, const uint8_t *ciphertext)
{
    const size_t count = WORDS_FOR(key->bits);
    uint32_t sum[count];
    memset(sum, 0, sizeof sum);
    for (enum rsa_secret which = RSA_P; which <= RSA_Q; which++) {
        const struct natural prime = rsa_secret(key, which);
        const size_t used = WORDS_FOR(prime.bits); /* Less than `count`, as the other prime has words too. */
        natural_increase(&sum[used], natural_add(sum, sum, prime.words, used), count - used);
    }
    uint32_t written[count];
    uint8_t *const secret = (uint8_t *)written;
    natural_to_bytes(secret, rsa_size(key), sum);
    hash_digest(hash, (struct bytes){secret, rsa_size(key)}, secret);
    hmac_set_key(hash, (struct bytes){secret, PIECE_SIZE});
    hmac_digest(hash, (struct bytes){ciphertext, rsa_size(key)}, secret);
    hmac_set_key(hash, (struct bytes){secret, PIECE_SIZE});
}

/* Of the `total` pseudorandom bytes that belong to `label`, writes the piece that starts at `offset`. */
static void derive_piece(const struct hash *hash, struct bytes label, size_t total, size_t offset,
                         uint8_t piece[PIECE_SIZE])
{
    const uint8_t counter[] = {0, (uint8_t)(offset / PIECE_SIZE)};
    const uint8_t bits[] = {(uint8_t)((8 * total) >> 8), (uint8_t)(8 * total)};
    hmac_start(hash);
    hash_update(hash, counter, sizeof counter);
    hash_update(hash, label.data, label.size);
    hash_update(hash, bits, sizeof bits);
    hmac_finish(hash, piece);
}

/* The last of the candidates that is at most `longest`, after each is cut to the bits that `longest` + 1 has. */
static uint32_t derive_size(const struct hash *hash, uint32_t longest)
{
    static const uint8_t label[] = {'l', 'e', 'n', 'g', 't', 'h'};
    uint32_t used_bits = 1;
    while (used_bits <= longest) {
        used_bits = (2 * used_bits) + 1;
    }
    uint32_t size = 0;
    for (size_t offset = 0; offset < LENGTH_CANDIDATES_SIZE; offset += PIECE_SIZE) {
        _Alignas(uint32_t) uint8_t piece[PIECE_SIZE];
        derive_piece(hash, (struct bytes){label, sizeof label}, LENGTH_CANDIDATES_SIZE, offset, piece);
        for (size_t i = 0; i < PIECE_SIZE; i += 2) {
            const uint32_t candidate = (((uint32_t)piece[i] << 8) | piece[i + 1]) & used_bits;
            const uint32_t is_too_long = mask_from_bit((longest - candidate) >> 31);
            size = mask_select(is_too_long, size, candidate);
        }
    }
    return size;
}

void rsa_substitute_unless(uint32_t valid, const struct rsa_key *key, const uint8_t *ciphertext, uint8_t *block,
                           uint32_t *size)
{
    static const uint8_t label[] = {'m', 'e', 's', 's', 'a', 'g', 'e'};
    const size_t total = rsa_size(key);
    struct hash hash;
    hash_choose(&hash, HASH_SHA256);
    enter_derivation_key(&hash, key, ciphertext);
    *size = mask_select(valid, *size, derive_size(&hash, total - PKCS1_LEAST_PADDING));
    _Alignas(uint32_t) uint8_t piece[PIECE_SIZE];
    for (size_t i = 0; i < total; i++) {
        if (i % PIECE_SIZE == 0) {
            derive_piece(&hash, (struct bytes){label, sizeof label}, total, i, piece);
        }
        block[i] = (uint8_t)mask_select(valid, block[i], piece[i % PIECE_SIZE]);
    }
    hash_erase();
}
