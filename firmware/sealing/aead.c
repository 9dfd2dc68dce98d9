#include "sealing/aead.h"

#include <string.h>

#define CHACHA_WORDS 16u
#define POLY_BLOCK_BYTES 16u
#define LIMB_BITS 26
#define LIMB_MASK ((1u << LIMB_BITS) - 1)
#define LIMBS 5

static uint32_t rotate(uint32_t word, unsigned bits)
{
    return (word << bits) | (word >> (32 - bits));
}

/* Inlined, so that the state stays in registers. */
__attribute__((always_inline)) static inline void quarter_round(uint32_t *x, int a, int b, int c, int d)
{
    x[a] += x[b];
    x[d] = rotate(x[d] ^ x[a], 16);
    x[c] += x[d];
    x[b] = rotate(x[b] ^ x[c], 12);
    x[a] += x[b];
    x[d] = rotate(x[d] ^ x[a], 8);
    x[c] += x[d];
    x[b] = rotate(x[b] ^ x[c], 7);
}

static void chacha_block(const struct aead_key *key, uint64_t nonce, uint32_t counter, uint32_t out[CHACHA_WORDS])
{
    static const uint32_t constant[] = {0x61707865, 0x3320646E, 0x79622D32, 0x6B206574};
    uint32_t start[CHACHA_WORDS];
    memcpy(start, constant, sizeof constant);
    memcpy(&start[4], key->words, sizeof key->words);
    start[12] = counter;
    start[13] = 0;
    start[14] = (uint32_t)nonce;
    start[15] = (uint32_t)(nonce >> 32);
    memcpy(out, start, sizeof start);
    for (int round = 0; round < 20; round += 2) {
        quarter_round(out, 0, 4, 8, 12);
        quarter_round(out, 1, 5, 9, 13);
        quarter_round(out, 2, 6, 10, 14);
        quarter_round(out, 3, 7, 11, 15);
        quarter_round(out, 0, 5, 10, 15);
        quarter_round(out, 1, 6, 11, 12);
        quarter_round(out, 2, 7, 8, 13);
        quarter_round(out, 3, 4, 9, 14);
    }
    for (unsigned i = 0; i < CHACHA_WORDS; i++) {
        out[i] += start[i];
    }
}

static void chacha_xor(const struct aead_key *key, uint64_t nonce, uint32_t *text, size_t size)
{
    uint32_t stream[CHACHA_WORDS];
    for (uint32_t counter = 1; size != 0; counter++, text += CHACHA_WORDS) {
        size_t length = size < sizeof stream ? size : sizeof stream;
        chacha_block(key, nonce, counter, stream);
        for (size_t i = 0; i < length / 4; i++) {
            text[i] ^= stream[i];
        }
        for (size_t i = length & ~(size_t)3; i < length; i++) {
            ((uint8_t *)text)[i] ^= ((const uint8_t *)stream)[i];
        }
        size -= length;
    }
}

/* Numbers modulo 2^130 - 5, in 26-bit limbs. */
struct poly {
    uint32_t r[LIMBS];
    uint32_t h[LIMBS];
};

static void add_words(uint32_t limbs[LIMBS], const uint32_t words[4])
{
    limbs[0] += words[0] & LIMB_MASK;
    limbs[1] += ((words[0] >> 26) | (words[1] << 6)) & LIMB_MASK;
    limbs[2] += ((words[1] >> 20) | (words[2] << 12)) & LIMB_MASK;
    limbs[3] += ((words[2] >> 14) | (words[3] << 18)) & LIMB_MASK;
    limbs[4] += words[3] >> 8;
}

/* Between blocks, h's limbs are below 2^26, but for a few bits more in h[1]. */
static void poly_block(struct poly *poly, const uint32_t block[4])
{
    uint32_t *h = poly->h;
    add_words(h, block);
    h[4] += 1u << 24;

    /* Limb i of the product is the sum of h[j] * factors[4 + i - j], where 2^130 = 5 folds the upper half in.
     * Each term is below 2^28 * 2^29, so five of them and a carry fit in 64 bits. */
    const uint32_t *r = poly->r;
    const uint32_t factors[] = {5 * r[1], 5 * r[2], 5 * r[3], 5 * r[4], r[0], r[1], r[2], r[3], r[4]};
    const uint64_t h0 = h[0], h1 = h[1], h2 = h[2], h3 = h[3], h4 = h[4];
    uint64_t sum = 0;
    for (int i = 0; i < LIMBS; i++) {
        const uint32_t *factor = &factors[i];
        sum += (h0 * factor[4]) + (h1 * factor[3]) + (h2 * factor[2]) + (h3 * factor[1]) + (h4 * factor[0]);
        h[i] = (uint32_t)sum & LIMB_MASK;
        sum >>= LIMB_BITS;
    }
    /* The top limb's terms have no factor 5, so this carry is below 2^30. */
    sum = h[0] + (5 * sum);
    h[0] = (uint32_t)sum & LIMB_MASK;
    h[1] += (uint32_t)(sum >> LIMB_BITS);
}

static void poly_padded(struct poly *poly, const uint32_t *data, size_t size)
{
    for (; size >= POLY_BLOCK_BYTES; size -= POLY_BLOCK_BYTES, data += 4) {
        poly_block(poly, data);
    }
    if (size != 0) {
        uint32_t last[4] = {0};
        memcpy(last, data, size);
        poly_block(poly, last);
    }
}

static void poly_finish(const struct poly *poly, const uint32_t s[4], uint32_t tag[4])
{
    /* h < 2p, and h >= p just when h + 5 reaches 2^130. Modulo 2^128, subtracting p is adding 5. */
    const uint32_t *h = poly->h;
    uint32_t reaches = 5;
    for (int i = 0; i < LIMBS; i++) {
        reaches = (reaches + h[i]) >> LIMB_BITS;
    }
    uint64_t sum = h[0] + (5 * reaches);
    for (int i = 0; i < 4; i++) {
        sum += ((uint64_t)h[i + 1] * (1u << (LIMB_BITS - (6 * i)))) + s[i];
        tag[i] = (uint32_t)sum;
        sum >>= 32;
    }
}

static void authenticate(const struct aead_key *key, uint64_t nonce, struct bytes associated, const uint32_t *text,
                         size_t size, uint32_t tag[4])
{
    uint32_t once[CHACHA_WORDS];
    chacha_block(key, nonce, 0, once);
    const uint32_t clamped[4] = {once[0] & 0x0FFFFFFF, once[1] & 0x0FFFFFFC, once[2] & 0x0FFFFFFC,
                                 once[3] & 0x0FFFFFFC};
    const uint32_t sizes[4] = {(uint32_t)associated.size, 0, (uint32_t)size, 0};
    struct poly poly = {{0}, {0}};
    add_words(poly.r, clamped);
    poly_padded(&poly, (const uint32_t *)associated.data, associated.size);
    poly_padded(&poly, text, size);
    poly_block(&poly, sizes);
    poly_finish(&poly, &once[4], tag);
}

void aead_seal(const struct aead_key *key, uint64_t nonce, struct bytes associated, uint32_t *text, size_t size)
{
    uint32_t tag[4];
    chacha_xor(key, nonce, text, size);
    authenticate(key, nonce, associated, text, size, tag);
    memcpy((uint8_t *)text + size, tag, sizeof tag);
}

bool aead_open(const struct aead_key *key, uint64_t nonce, struct bytes associated, uint32_t *text, size_t size)
{
    uint32_t tag[4];
    authenticate(key, nonce, associated, text, size, tag);
    if (!bytes_equal(tag, (const uint8_t *)text + size, sizeof tag)) {
        return false;
    }
    chacha_xor(key, nonce, text, size);
    return true;
}
