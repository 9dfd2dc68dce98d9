#include "algorithms/rsa/padding.h"

#include <string.h>

#include "algorithms/rsa/substitute.h"
#include "mask.h"
#include "random/random.h"
#include "weaknesses.h"

enum { PSS_TRAILER = 0xBC, SEPARATOR = 0x01 };

static enum status check_hashes(enum hash_id hash, enum hash_id mask_hash, struct bytes digest)
{
    if (hash_size(hash) == 0 || hash_size(mask_hash) == 0) {
        return STATUS_UNSUPPORTED_HASH;
    }
    return digest.size == hash_size(hash) ? STATUS_OK : STATUS_OUT_OF_RANGE;
}

static enum status check_scheme(const struct rsa_scheme *scheme, struct bytes digest)
{
    return scheme->has_info ? STATUS_OK
                            : check_hashes(scheme->hash, scheme->pss ? scheme->mask_hash : scheme->hash, digest);
}

/* XORs MGF1(seed) into `data`, which must not overlap the seed. */
static void apply_mask(enum hash_id id, struct bytes seed, uint8_t *data, size_t size)
{
    _Alignas(uint32_t) uint8_t mask[HASH_MAX_SIZE];
    /* No key is long enough for the counter to outgrow its last byte. */
    _Alignas(uint32_t) uint8_t counter[4] = {0};
    struct hash hash;
    hash_choose(&hash, id);
    const size_t step = hash.digest_size;
    for (size_t done = 0; done < size; done += step, counter[3]++) {
        hash_start(&hash);
        hash_update(&hash, seed.data, seed.size);
        hash_update(&hash, counter, sizeof counter);
        hash_finish(&hash, mask);
        const size_t count = size - done < step ? size - done : step;
        for (size_t i = 0; i < count; i++) {
            data[done + i] ^= mask[i];
        }
    }
    bytes_erase(mask, sizeof mask);
}

/* The DER of a hash's object identifier. */
struct bytes rsa_hash_identifier(enum hash_id hash)
{
#define NIST_HASH(number)                                                                                              \
    {                                                                                                                  \
        0x06, 9, 0x60, 0x86, 0x48, 0x01, 0x65, 0x03, 0x04, 0x02, number                                                \
    }
    static const uint8_t identifiers[][11] = {
        [HASH_SHA1] = {0x06, 5, 0x2B, 0x0E, 0x03, 0x02, 0x1A},
        [HASH_SHA256] = NIST_HASH(1),
        [HASH_SHA384] = NIST_HASH(2),
        [HASH_SHA512] = NIST_HASH(3),
        [HASH_SHA224] = NIST_HASH(4),
        [HASH_SHA512_224] = NIST_HASH(5),
        [HASH_SHA512_256] = NIST_HASH(6),
    };
#undef NIST_HASH
    return (struct bytes){identifiers[hash], 2U + identifiers[hash][1]};
}

/* EMSA-PKCS1-v1_5: 00 01 FF..FF 00, then SEQUENCE { SEQUENCE { identifier, NULL }, OCTET STRING digest }. */
static enum status pkcs1_encode(const struct rsa_scheme *scheme, struct bytes digest, uint8_t *encoded, size_t size)
{
    const struct bytes identifier = scheme->has_info ? (struct bytes){NULL, 0} : rsa_hash_identifier(scheme->hash);
    const uint8_t after[] = {0x05, 0, 0x04, (uint8_t)digest.size};
    const uint8_t before[] = {0x30, (uint8_t)(6 + identifier.size + digest.size), 0x30, (uint8_t)(2 + identifier.size)};
    const size_t info_size = (scheme->has_info ? 0 : sizeof before + identifier.size + sizeof after) + digest.size;
    if (size < info_size + PKCS1_LEAST_PADDING) {
        return STATUS_KEY_TOO_SMALL;
    }
    uint8_t *info = encoded + size - info_size;
    memset(encoded, 0xFF, size - info_size);
    encoded[0] = 0;
    encoded[1] = 1;
    info[-1] = 0;
    if (!scheme->has_info) {
        memcpy(info, before, sizeof before);
        memcpy(info + sizeof before, identifier.data, identifier.size);
        memcpy(info + sizeof before + identifier.size, after, sizeof after);
    }
    memcpy(encoded + size - digest.size, digest.data, digest.size);
    return STATUS_OK;
}

/* Where EMSA-PSS puts its parts in rsa_size() bytes. It has one bit less than n, which may be one byte less. */
struct pss_layout {
    uint8_t *block; /* Zeros, the separator and the salt. */
    size_t block_size;
    uint8_t top_mask; /* The bits of the block's first byte that are in use. */
    uint8_t *seal;    /* The hash of the digest and the salt. The trailer follows it. */
};

static struct pss_layout pss_layout(const struct rsa_key *key, size_t digest_size, uint8_t *encoded)
{
    _Static_assert(RSA_MIN_BITS / 8 > HASH_MAX_SIZE + 2, "the block is never empty");
    const size_t bits = key->bits - 1;
    const size_t size = BYTES_FOR(bits);
    return (struct pss_layout){
        .block = encoded + rsa_size(key) - size,
        .block_size = size - digest_size - 1,
        .top_mask = (uint8_t)(0xFFU >> ((8 * size) - bits)),
        .seal = encoded + rsa_size(key) - digest_size - 1,
    };
}

static void pss_seal(enum hash_id id, struct bytes digest, struct bytes salt, uint8_t *seal)
{
    static const uint32_t zeros[2] = {0};
    struct hash hash;
    hash_choose(&hash, id);
    hash_start(&hash);
    hash_update(&hash, zeros, sizeof zeros);
    hash_update(&hash, digest.data, digest.size);
    hash_update(&hash, salt.data, salt.size);
    hash_finish(&hash, seal);
}

/* `encoded` starts out zero. */
static enum status pss_encode(const struct rsa_key *key, const struct rsa_scheme *scheme, struct bytes digest,
                              uint8_t *encoded)
{
    const struct pss_layout layout = pss_layout(key, digest.size, encoded);
    if (scheme->salt_size >= layout.block_size) {
        return STATUS_KEY_TOO_SMALL;
    }
    uint8_t *salt = layout.seal - scheme->salt_size;
    const enum status status = random_fill(salt, scheme->salt_size);
    if (status != STATUS_OK) {
        return status;
    }
    salt[-1] = SEPARATOR;
    pss_seal(scheme->hash, digest, (struct bytes){salt, scheme->salt_size}, layout.seal);
    layout.seal[digest.size] = PSS_TRAILER;
    apply_mask(scheme->mask_hash, (struct bytes){layout.seal, digest.size}, layout.block, layout.block_size);
    layout.block[0] &= layout.top_mask;
    return STATUS_OK;
}

/* Unmasks `encoded` in place. */
static bool pss_matches(const struct rsa_key *key, const struct rsa_scheme *scheme, struct bytes digest,
                        uint8_t *encoded)
{
    const struct pss_layout layout = pss_layout(key, digest.size, encoded);
    if ((layout.block != encoded && encoded[0] != 0) || layout.block[0] > layout.top_mask ||
        layout.seal[digest.size] != PSS_TRAILER) {
        return false;
    }
    apply_mask(scheme->mask_hash, (struct bytes){layout.seal, digest.size}, layout.block, layout.block_size);
    layout.block[0] &= layout.top_mask;

    const uint8_t *separator = layout.block;
    while (separator < layout.seal - 1 && *separator == 0) {
        separator++;
    }
    const struct bytes salt = {separator + 1, (size_t)(layout.seal - separator - 1)};
    if (*separator != SEPARATOR || (scheme->salt_size != RSA_ANY_SALT && scheme->salt_size != salt.size)) {
        return false;
    }
    _Alignas(uint32_t) uint8_t seal[HASH_MAX_SIZE];
    pss_seal(scheme->hash, digest, salt, seal);
    return bytes_equal(seal, layout.seal, digest.size);
}

enum status rsa_sign(struct rsa_key *key, const struct rsa_scheme *scheme, struct bytes digest, uint8_t *signature,
                     const struct rsa_witness *witness)
{
    enum status status = check_scheme(scheme, digest);
    if (status == STATUS_OK) {
        status = scheme->pss ? pss_encode(key, scheme, digest, signature)
                             : pkcs1_encode(scheme, digest, signature, rsa_size(key));
    }
    if (status == STATUS_OK) {
        status = rsa_private_witnessed(key, signature, witness);
    }
    if (status != STATUS_OK) {
        bytes_erase(signature, rsa_size(key));
    }
    return status;
}

bool rsa_is_encoding(const struct rsa_key *key, const struct rsa_scheme *scheme, struct bytes digest,
                     const uint32_t *input, uint8_t *encoded)
{
    const struct bytes number = {encoded, rsa_size(key)};
    return scheme->pss
               ? natural_has_bytes(input, number) && pss_matches(key, scheme, digest, encoded)
               : pkcs1_encode(scheme, digest, encoded, number.size) == STATUS_OK && natural_has_bytes(input, number);
}

struct signed_digest {
    const struct rsa_scheme *scheme;
    struct bytes digest;
    size_t size;
};

static bool encode_expected(const void *context, uint8_t *encoded)
{
    const struct signed_digest *expected = context;
    return pkcs1_encode(expected->scheme, expected->digest, encoded, expected->size) == STATUS_OK;
}

enum status rsa_verify(const struct rsa_key *key, const struct rsa_scheme *scheme, struct bytes digest,
                       struct bytes signature)
{
    enum status status = check_scheme(scheme, digest);
    if (status != STATUS_OK) {
        return status;
    }
    if (signature.size != rsa_size(key)) {
        return STATUS_INVALID_SIGNATURE;
    }
    if (!scheme->pss) {
        /* Comparing whole encodings leaves a forger no slack in a parser. */
        const struct signed_digest expected = {scheme, digest, signature.size};
        return rsa_public_matches(key, signature.data, &(const struct rsa_encoder){encode_expected, &expected});
    }
    _Alignas(uint32_t) uint8_t recovered[RSA_MAX_BYTES];
    status = rsa_public(key, signature.data, recovered);
    if (status != STATUS_OK) {
        return status == STATUS_OUT_OF_RANGE ? STATUS_INVALID_SIGNATURE : status;
    }
    return pss_matches(key, scheme, digest, recovered) ? STATUS_OK : STATUS_INVALID_SIGNATURE;
}

/* EME-OAEP is 00, a seed, and a block of the label's digest, zeros, the separator and the message. */
struct oaep_layout {
    uint8_t *seed;
    size_t seed_size;
    uint8_t *block;
    size_t block_size;
    size_t longest_message;
};

static enum status oaep_layout(const struct rsa_key *key, const struct rsa_oaep *oaep, uint8_t *encoded,
                               struct oaep_layout *layout)
{
    const enum status status = check_hashes(oaep->hash, oaep->mask_hash, oaep->label_digest);
    if (status != STATUS_OK) {
        return status;
    }
    const size_t digest_size = oaep->label_digest.size;
    if (rsa_size(key) < (2 * digest_size) + 2) {
        return STATUS_KEY_TOO_SMALL;
    }
    uint8_t *seed = encoded + 1;
    *layout = (struct oaep_layout){
        .seed = seed,
        .seed_size = digest_size,
        .block = seed + digest_size,
        .block_size = rsa_size(key) - digest_size - 1,
        .longest_message = rsa_size(key) - (2 * digest_size) - 2,
    };
    return STATUS_OK;
}

static void oaep_mask_block(enum hash_id hash, const struct oaep_layout *layout)
{
    apply_mask(hash, (struct bytes){layout->seed, layout->seed_size}, layout->block, layout->block_size);
}

static void oaep_mask_seed(enum hash_id hash, const struct oaep_layout *layout)
{
    apply_mask(hash, (struct bytes){layout->block, layout->block_size}, layout->seed, layout->seed_size);
}

enum status rsa_encrypt(const struct rsa_key *key, const struct rsa_oaep *oaep, struct bytes message,
                        uint8_t *ciphertext)
{
    memset(ciphertext, 0, rsa_size(key));
    struct oaep_layout layout;
    enum status status = oaep_layout(key, oaep, ciphertext, &layout);
    if (status != STATUS_OK) {
        return status;
    }
    if (message.size > layout.longest_message) {
        return STATUS_MESSAGE_TOO_LONG;
    }
    status = random_fill(layout.seed, layout.seed_size);
    if (status != STATUS_OK) {
        return status;
    }
    uint8_t *tail = layout.block + layout.block_size - message.size;
    memcpy(layout.block, oaep->label_digest.data, oaep->label_digest.size);
    tail[-1] = SEPARATOR;
    memcpy(tail, message.data, message.size);
    oaep_mask_block(oaep->mask_hash, &layout);
    oaep_mask_seed(oaep->mask_hash, &layout);
    hash_erase();
    status = rsa_public(key, ciphertext, ciphertext);
    if (status != STATUS_OK) {
        bytes_erase(ciphertext, rsa_size(key));
    }
    return status;
}

/* Counts the leading zeros of `padded`, and returns the mask of whether the separator follows them. */
static uint32_t find_separator(struct bytes padded, uint32_t *zeros)
{
    uint32_t searching = UINT32_MAX;
    uint32_t found = 0;
    *zeros = 0;
    for (size_t i = 0; i < padded.size && !(WEAKENED(OAEP_EARLY_EXIT) && searching == 0); i++) {
        found |= searching & mask_if_zero(padded.data[i] ^ (uint32_t)SEPARATOR);
        searching &= mask_if_zero(padded.data[i]);
        *zeros += searching & 1U;
    }
    return found;
}

/* Moves `data` down by a secret `distance` of at most `size`, filling in zeros: one pass for each bit of it. */
static void shift_down(uint8_t *data, size_t size, uint32_t distance)
{
    if (WEAKENED(OAEP_SECRET_INDEX)) {
        (void)*(volatile uint8_t *)&data[distance % 4];
    }
    for (size_t step = 1; step <= size; step *= 2, distance >>= 1) {
        const uint32_t move = mask_from_bit(distance & 1U);
        for (size_t i = 0; i < size - step; i++) {
            data[i] = (uint8_t)mask_select(move, data[i + step], data[i]);
        }
        for (size_t i = size - step; i < size; i++) {
            data[i] &= (uint8_t)~move;
        }
    }
}

enum status rsa_decrypt(struct rsa_key *key, const struct rsa_oaep *oaep, struct bytes ciphertext, uint8_t *message,
                        struct rsa_plaintext *plaintext)
{
    *plaintext = (struct rsa_plaintext){0};
    memset(message, 0, rsa_size(key));
    struct oaep_layout layout;
    enum status status = oaep_layout(key, oaep, message, &layout);
    if (status != STATUS_OK || ciphertext.size != rsa_size(key)) {
        return status;
    }
    status = rsa_private(key, ciphertext.data, message);
    if (status != STATUS_OK) {
        return status == STATUS_OUT_OF_RANGE ? STATUS_OK : status;
    }
    oaep_mask_seed(oaep->mask_hash, &layout);
    oaep_mask_block(oaep->mask_hash, &layout);
    hash_erase();

    uint32_t wrong_bits = message[0];
    for (size_t i = 0; i < oaep->label_digest.size; i++) {
        wrong_bits |= (uint32_t)layout.block[i] ^ oaep->label_digest.data[i];
    }
    const struct bytes padded = {layout.block + oaep->label_digest.size, layout.longest_message + 1};
    uint32_t zeros;
    const uint32_t valid = mask_if_zero(wrong_bits) & find_separator(padded, &zeros);

    for (size_t i = 0; i < layout.longest_message; i++) {
        message[i] = padded.data[i + 1] & (uint8_t)valid;
    }
    bytes_erase(message + layout.longest_message, rsa_size(key) - layout.longest_message);
    shift_down(message, layout.longest_message, zeros & valid);
    plaintext->valid = valid & 1U;
    plaintext->size = (layout.longest_message - zeros) & valid;
    return STATUS_OK;
}

/* EME-PKCS1-v1_5 (RFC 8017, 7.2.2) is 00 02, eight or more bytes that are not zero, 00 and the message.
 * Returns the mask of whether `encoded` is that. If so, `size` is the message's. */
static uint32_t find_pkcs1_message(struct bytes encoded, uint32_t *size)
{
    uint32_t wrong_bits = encoded.data[0] | (encoded.data[1] ^ 2U);
    size_t i = 2;
    for (; i < PKCS1_LEAST_PADDING - 1; i++) {
        wrong_bits |= mask_if_zero(encoded.data[i]);
    }
    uint32_t found = 0;
    *size = 0;
    for (; i < encoded.size; i++) {
        *size += found & 1U;
        found |= mask_if_zero(encoded.data[i]);
    }
    return mask_if_zero(wrong_bits) & found;
}

enum status rsa_decrypt_pkcs1(struct rsa_key *key, struct bytes ciphertext, uint8_t *message, uint32_t *size)
{
    const enum status status =
        ciphertext.size == rsa_size(key) ? rsa_private(key, ciphertext.data, message) : STATUS_OUT_OF_RANGE;
    if (status != STATUS_OK) {
        return status == STATUS_OUT_OF_RANGE ? STATUS_INVALID_CIPHERTEXT : status;
    }
    const uint32_t valid = find_pkcs1_message((struct bytes){message, ciphertext.size}, size);
    rsa_substitute_unless(valid, key, ciphertext.data, message, size);
    shift_down(message, ciphertext.size, ciphertext.size - *size);
    return STATUS_OK;
}
