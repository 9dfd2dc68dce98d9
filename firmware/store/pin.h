/* What the store keeps of a PIN, and the keys of X25519 that come from it. docs/store-format.md has the whole scheme.
 */
#pragma once

#include "sealing/spake2.h"
#include "store/envelope.h"

/* The wire format's `credential`: a PIN, as a host has stretched it. */
struct credential {
    uint8_t stretching[WIRE_STRETCHING_BYTES];
    struct aead_key handshake_key;
    struct aead_key unwrapping_key;
};

/* Nothing in it logs in, or opens anything. */
struct pin {
    uint8_t stretching[WIRE_STRETCHING_BYTES];
    struct spake2_verifier verifier;
    struct aead_key point;
};

struct pin_secrets {
    struct aead_key scalar; /* The point's. */
    struct aead_key pad;    /* Hides the user's voucher. */
};

/* Whether format 1 had this PIN, so that its backups and copies of the flash give the credential away. */
static inline bool pin_is_old(const struct pin *pin)
{
    return pin->stretching[WIRE_STRETCHING_BYTES - 1] == FORM_AS_TYPED;
}

struct pin_secrets pin_secrets_of(const struct aead_key *unwrapping_key);
enum status pin_enrol(const struct credential *credential, struct pin *pin, struct pin_secrets *secrets);

/* The public half of a scalar. */
enum status pin_make_point(const struct aead_key *scalar, struct aead_key *point);

/* The HMAC of the shared secret, under the voucher. A key that is about to seal something `is_new`, and is then
 * computed twice: if a fault changed it, nobody could derive it again. */
enum status pin_agree(const struct aead_key *scalar, const struct aead_key *point, const struct aead_key *voucher,
                      bool is_new, struct aead_key *key);
