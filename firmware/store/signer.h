/* The store's own two keys of P-256: its identity, and the one that signs the log. They sign only what the device has
 * composed, with ECDSA and SHA-512. */
#pragma once

#include "message.h"
#include "sealing/p256.h"

enum { SIGNER_SIGNATURE_BYTES = 2 * P256_BYTES, SIGNER_INFO_BYTES = sizeof WIRE_POINT_INFO + P256_POINT_BYTES };

/* A key comes from a seed: the root for the identity, and the vault's signing seed for the log. */
enum status signer_make_point(const struct aead_key *seed, uint8_t point[P256_POINT_BYTES]);
enum status signer_sign_digest(const struct aead_key *seed, const uint32_t *digest, uint8_t *signature);
enum status signer_sign(const struct aead_key *seed, struct bytes message, uint8_t *signature);

/* One of the WIRE_*_TITLEs, without a size before it. */
void signer_write_title(struct writer *text, const char *title);

/* A SubjectPublicKeyInfo, of SIGNER_INFO_BYTES. */
void signer_write_info(uint8_t *info, const uint8_t point[P256_POINT_BYTES]);

/* What the identity key signs to vouch for the log's key. */
struct log_key_text {
    uint8_t title[sizeof WIRE_LOG_KEY_TITLE - 1];
    uint8_t info[SIGNER_INFO_BYTES];
};

struct log_key_text signer_log_key_text(const uint8_t point[P256_POINT_BYTES]);
