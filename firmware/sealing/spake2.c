#include "sealing/spake2.h"

#include "algorithms/ec/ec.h"
#include "hash/hmac.h"
#include "mask.h"

enum { UNCOMPRESSED = 4, WORDS = P256_BYTES / 4 };

enum status spake2_enrol(const struct aead_key *secret, struct spake2_verifier *verifier)
{
    struct p256_scalar w0, w1;
    struct point point;
    enum status status = p256_derive_scalar(secret, BYTES_OF_TEXT(WIRE_PAKE_W0), &w0);
    status = status != STATUS_OK ? status : p256_derive_scalar(secret, BYTES_OF_TEXT(WIRE_PAKE_W1), &w1);
    status = status != STATUS_OK ? status : p256_multiply(&w1, NULL, &point);
    if (status == STATUS_OK) {
        natural_to_bytes(verifier->w0, P256_BYTES, w0.words);
        p256_write(verifier->point, &point);
    }
    return status;
}

static enum status make_mask(const struct spake2_verifier *verifier, const char *encoded, uint8_t *mask)
{
    struct p256_scalar w0;
    struct point point, product = {0};
    natural_from_bytes(w0.words, CURVE_MAX_WORDS, (struct bytes){verifier->w0, P256_BYTES});
    p256_read(&point, (const uint8_t *)encoded + 1);
    const enum status status = p256_multiply(&w0, &point, &product);
    p256_write(mask, &product);
    return status;
}

enum status spake2_make_masks(const struct spake2_verifier *verifier, struct spake2_masks *masks)
{
    const enum status status = make_mask(verifier, WIRE_PAKE_M, masks->of_prover);
    return status != STATUS_OK ? status : make_mask(verifier, WIRE_PAKE_N, masks->own);
}

bool spake2_masks_are_sound(const struct spake2_masks *masks)
{
    return p256_has_point(masks->of_prover) && p256_has_point(masks->own);
}

/* Y = y P + w0 N. */
static enum status make_share(const struct spake2_masks *masks, const struct p256_scalar *y, struct point *share)
{
    struct point mask;
    p256_read(&mask, masks->own);
    const enum status status = p256_multiply(y, NULL, share);
    return status != STATUS_OK ? status : p256_add(share, &mask, share);
}

/* X - w0 M. If X is w0 M or its negative, an error would confirm a guess at w0 that nobody has counted. So `other` is
 * then added instead, and the confirmation fails later. */
static enum status unmask(const struct spake2_masks *masks, const struct point *other, struct point *share)
{
    struct point mask;
    p256_read(&mask, masks->of_prover);
    p256_negate(&mask);
    uint32_t difference = 0;
    for (size_t i = 0; i != WORDS; i++) {
        difference |= mask.x[i] ^ share->x[i];
    }
    const uint32_t is_same = mask_if_zero(difference);
    for (size_t i = 0; i != WORDS; i++) {
        mask.x[i] = mask_select(is_same, other->x[i], mask.x[i]);
        mask.y[i] = mask_select(is_same, other->y[i], mask.y[i]);
    }
    return p256_add(share, &mask, share);
}

static void transcribe(const struct hash *hash, struct bytes part)
{
    const uint64_t size = part.size;
    hash_update(hash, &size, sizeof size);
    hash_update(hash, part.data, part.size);
}

static struct bytes encode(uint8_t encoded[SPAKE2_SHARE_BYTES], const struct point *point)
{
    encoded[0] = UNCOMPRESSED;
    p256_write(encoded + 1, point);
    return (struct bytes){encoded, SPAKE2_SHARE_BYTES};
}

static void set_key(const struct hash *hash, const struct aead_key *key)
{
    hmac_set_key(hash, (struct bytes){(const uint8_t *)key, sizeof *key});
}

/* Section 3.4. HKDF's salt is empty, and each text ends with the number of its block of output. */
static void derive_keys(const struct hash *hash, struct aead_key main_key, struct bytes share, struct bytes own_share,
                        struct spake2_keys *keys)
{
    static const char second_block[] = "ConfirmationKeys\2";
    struct aead_key provers_key, own_key;
    hmac_set_key(hash, BYTES_OF_TEXT(""));
    hmac_digest(hash, (struct bytes){(const uint8_t *)&main_key, sizeof main_key}, (uint8_t *)&main_key);
    set_key(hash, &main_key);
    hmac_digest(hash, BYTES_OF_TEXT("SharedKey\1"), (uint8_t *)&keys->shared);
    hmac_digest(hash, BYTES_OF_TEXT("ConfirmationKeys\1"), (uint8_t *)&provers_key);
    hmac_start(hash);
    hash_update(hash, &provers_key, sizeof provers_key);
    hash_update(hash, second_block, sizeof second_block - 1);
    hmac_finish(hash, (uint8_t *)&own_key);
    set_key(hash, &provers_key);
    hmac_digest(hash, own_share, (uint8_t *)&keys->provers_confirmation);
    set_key(hash, &own_key);
    hmac_digest(hash, share, (uint8_t *)&keys->own_confirmation);
    hash_erase();
}

/* Section 3.3: Z = y (X - w0 M), and V = y L. */
enum status spake2_respond(const struct spake2_verifier *verifier, const struct spake2_masks *masks,
                           const struct spake2_names *names, const struct p256_scalar *y, struct bytes share,
                           uint8_t own_share[SPAKE2_SHARE_BYTES], struct spake2_keys *keys)
{
    const struct bytes w0_bytes = {verifier->w0, P256_BYTES};
    struct point theirs, ours, l, z, v;
    p256_read(&l, verifier->point);
    enum status status = ec_decode_point(curve_find(P256_CODE), share, &theirs);
    status = status != STATUS_OK ? status : make_share(masks, y, &ours);
    status = status != STATUS_OK ? status : p256_multiply(y, &l, &v);
    status = status != STATUS_OK ? status : unmask(masks, &v, &theirs);
    status = status != STATUS_OK ? status : p256_multiply(y, &theirs, &z);
    if (status != STATUS_OK) {
        return status;
    }
    uint8_t z_bytes[SPAKE2_SHARE_BYTES], v_bytes[SPAKE2_SHARE_BYTES];
    const struct bytes sent = encode(own_share, &ours);
    const struct bytes parts[] = {
        names->context, names->prover, names->verifier,     BYTES_OF_TEXT(WIRE_PAKE_M), BYTES_OF_TEXT(WIRE_PAKE_N),
        share,          sent,          encode(z_bytes, &z), encode(v_bytes, &v),        w0_bytes,
    };
    struct hash hash;
    struct aead_key main_key;
    hash_choose(&hash, HASH_SHA256);
    hash_start(&hash);
    for (size_t i = 0; i != sizeof parts / sizeof *parts; i++) {
        transcribe(&hash, parts[i]);
    }
    hash_finish(&hash, (uint8_t *)&main_key);
    derive_keys(&hash, main_key, share, sent, keys);
    return STATUS_OK;
}
