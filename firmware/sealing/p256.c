#include "sealing/p256.h"

#include "arithmetic/weierstrass.h"
#include "hash/hmac.h"

#include <string.h>

enum { WORDS = P256_BYTES / 4 };

static const struct weierstrass *field(void)
{
    return curve_find(P256_CODE)->field;
}

enum status p256_derive_scalar(const struct aead_key *secret, struct bytes purpose, struct p256_scalar *scalar)
{
    uint8_t wide[HASH_MAX_SIZE];
    struct hash hash;
    hash_choose(&hash, HASH_SHA512);
    hmac_set_key(&hash, (struct bytes){(const uint8_t *)secret, sizeof *secret});
    hmac_digest(&hash, purpose, wide);
    hash_erase();
    natural_from_bytes(scalar->words, CURVE_MAX_WORDS, (struct bytes){wide, sizeof wide});
    modular_enter(&curve_find(P256_CODE)->order);
    modular_load(RESIDUE_A, (struct natural){scalar->words, 8 * sizeof wide});
    memset(scalar, 0, sizeof *scalar);
    modular_store(scalar->words, RESIDUE_A);
    return modular_finish();
}

enum status p256_multiply(const struct p256_scalar *scalar, const struct point *point, struct point *result)
{
    const struct curve *curve = curve_find(P256_CODE);
    return curve->arithmetic->multiply(curve, scalar->words, point, result);
}

static void load_difference(enum residue out, const uint32_t *minuend, const uint32_t *subtrahend)
{
    weierstrass_load(out, field(), minuend);
    weierstrass_load(RESIDUE_D, field(), subtrahend);
    modular_subtract(out, out, RESIDUE_D);
}

/* With the slope m = (y2 - y1) / (x2 - x1): x = m^2 - x1 - x2, and y = m (x1 - x) - y1. */
enum status p256_add(const struct point *first, const struct point *second, struct point *sum)
{
    struct point result = {0};
    modular_enter(&field()->prime);
    load_difference(RESIDUE_A, second->x, first->x);
    modular_invert(RESIDUE_C, RESIDUE_A);
    load_difference(RESIDUE_A, second->y, first->y);
    modular_multiply(RESIDUE_C, RESIDUE_C, RESIDUE_A);

    modular_multiply(RESIDUE_A, RESIDUE_C, RESIDUE_C);
    weierstrass_load(RESIDUE_D, field(), first->x);
    modular_subtract(RESIDUE_A, RESIDUE_A, RESIDUE_D);
    weierstrass_load(RESIDUE_D, field(), second->x);
    modular_subtract(RESIDUE_A, RESIDUE_A, RESIDUE_D);
    modular_store(result.x, RESIDUE_A);

    load_difference(RESIDUE_A, first->x, result.x);
    modular_multiply(RESIDUE_A, RESIDUE_A, RESIDUE_C);
    weierstrass_load(RESIDUE_D, field(), first->y);
    modular_subtract(RESIDUE_A, RESIDUE_A, RESIDUE_D);
    modular_store(result.y, RESIDUE_A);
    *sum = result;
    return modular_verdict(weierstrass_contains(field(), sum), STATUS_FAULT);
}

void p256_negate(struct point *point)
{
    (void)natural_subtract(point->y, field()->prime.value.words, point->y, WORDS);
}

bool p256_has_point(const uint8_t bytes[P256_POINT_BYTES])
{
    struct point point;
    p256_read(&point, bytes);
    modular_enter(&field()->prime);
    return modular_verdict(weierstrass_contains(field(), &point), STATUS_BAD_POINT) == STATUS_OK;
}

void p256_read(struct point *point, const uint8_t bytes[P256_POINT_BYTES])
{
    natural_from_bytes(point->x, CURVE_MAX_WORDS, (struct bytes){bytes, P256_BYTES});
    natural_from_bytes(point->y, CURVE_MAX_WORDS, (struct bytes){bytes + P256_BYTES, P256_BYTES});
}

void p256_write(uint8_t bytes[P256_POINT_BYTES], const struct point *point)
{
    natural_to_bytes(bytes, P256_BYTES, point->x);
    natural_to_bytes(bytes + P256_BYTES, P256_BYTES, point->y);
}
