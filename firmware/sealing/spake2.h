/* The verifier's side of SPAKE2+ (RFC 9383), with P-256, SHA-256, HKDF and HMAC. */
#pragma once

#include "sealing/p256.h"

enum { SPAKE2_SHARE_BYTES = 1 + P256_POINT_BYTES };

/* w0 and L. They check a password, and do not stand in for it. */
struct spake2_verifier {
    uint8_t w0[P256_BYTES];
    uint8_t point[P256_POINT_BYTES];
};

/* w0 M and w0 N, which are half of a login's work and follow from the verifier. */
struct spake2_masks {
    _Alignas(uint32_t) uint8_t of_prover[P256_POINT_BYTES];
    uint8_t own[P256_POINT_BYTES];
};

struct spake2_names {
    struct bytes context, prover, verifier;
};

/* K_shared counts only once the prover has sent its confirmation. */
struct spake2_keys {
    struct aead_key shared, provers_confirmation, own_confirmation;
};

/* From a stretched password. */
enum status spake2_enrol(const struct aead_key *secret, struct spake2_verifier *verifier);

enum status spake2_make_masks(const struct spake2_verifier *verifier, struct spake2_masks *masks);

/* Whether both are points of the curve. Damage all but never leaves them so. */
bool spake2_masks_are_sound(const struct spake2_masks *masks);

/* Answers the prover's share, with `y` as the random scalar. Neither the status nor the time tells whether the share
 * was made with the right password. The caller erases the stack and the engine. */
enum status spake2_respond(const struct spake2_verifier *verifier, const struct spake2_masks *masks,
                           const struct spake2_names *names, const struct p256_scalar *y, struct bytes share,
                           uint8_t own_share[SPAKE2_SHARE_BYTES], struct spake2_keys *keys);
