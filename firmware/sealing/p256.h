/* What logins and the store's own signatures need of P-256. A point's bytes are x and then y. */
#pragma once

#include "arithmetic/curve.h"
#include "sealing/aead.h"

enum { P256_CODE = 3, P256_BYTES = 32, P256_POINT_BYTES = 2 * P256_BYTES };

struct p256_scalar {
    uint32_t words[CURVE_MAX_WORDS];
};

/* HMAC-SHA-512 of `purpose`, modulo the order. */
enum status p256_derive_scalar(const struct aead_key *secret, struct bytes purpose, struct p256_scalar *scalar);

/* scalar * point, or the base point if NULL. */
enum status p256_multiply(const struct p256_scalar *scalar, const struct point *point, struct point *result);

/* For points with different x. `sum` may be either. */
enum status p256_add(const struct point *first, const struct point *second, struct point *sum);
void p256_negate(struct point *point);

bool p256_has_point(const uint8_t bytes[P256_POINT_BYTES]);

/* Reading checks nothing. */
void p256_read(struct point *point, const uint8_t bytes[P256_POINT_BYTES]);
void p256_write(uint8_t bytes[P256_POINT_BYTES], const struct point *point);
