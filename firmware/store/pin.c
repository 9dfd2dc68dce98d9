#include "store/pin.h"

#include <string.h>

#include "algorithms/x25519/x25519.h"
#include "domains.h"
#include "port.h"

struct pin_secrets pin_secrets_of(const struct aead_key *unwrapping_key)
{
    struct pin_secrets secrets;
    envelope_derive(unwrapping_key, BYTES_OF_TEXT("scalar"), &secrets.scalar);
    envelope_derive(unwrapping_key, BYTES_OF_TEXT("pad"), &secrets.pad);
    return secrets;
}

static enum status multiply(const struct aead_key *scalar, const struct aead_key *point, bool is_checked,
                            struct aead_key *product)
{
    const struct bytes peer = {(const uint8_t *)point, sizeof *point};
    struct x25519_key key = {0};
    struct aead_key again;
    x25519_set_scalar(&key, (const uint8_t *)scalar->words);
    enum status status = x25519_derive(&key, peer, (uint8_t *)product);
    if (status == STATUS_OK && is_checked) {
        status = x25519_derive(&key, peer, (uint8_t *)&again);
        status = status != STATUS_OK || bytes_equal(&again, product, sizeof again) ? status : STATUS_FAULT;
    }
    port_scrub_engines();
    return status != STATUS_ZERO_SECRET ? status : STATUS_RECORD_DAMAGED;
}

enum status pin_make_point(const struct aead_key *scalar, struct aead_key *point)
{
    return multiply(scalar, &(const struct aead_key){{X25519_BASE_U}}, true, point);
}

enum status pin_enrol(const struct credential *credential, struct pin *pin, struct pin_secrets *secrets)
{
    *secrets = pin_secrets_of(&credential->unwrapping_key);
    memcpy(pin->stretching, credential->stretching, sizeof pin->stretching);
    const enum status status = spake2_enrol(&credential->handshake_key, &pin->verifier);
    return status != STATUS_OK ? status : pin_make_point(&secrets->scalar, &pin->point);
}

enum status pin_agree(const struct aead_key *scalar, const struct aead_key *point, const struct aead_key *voucher,
                      bool is_new, struct aead_key *key)
{
    struct aead_key shared = {{0}};
    const enum status status = multiply(scalar, point, is_new, &shared);
    envelope_derive(voucher, (struct bytes){(const uint8_t *)&shared, sizeof shared}, key);
    return status;
}
