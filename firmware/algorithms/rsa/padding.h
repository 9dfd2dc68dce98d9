/* The padded RSA schemes of PKCS #1 v2.2 (RFC 8017). */
#pragma once

#include "algorithms/rsa/rsa.h"
#include "hash/hash.h"

struct rsa_scheme {
    enum hash_id hash;
    bool pss;               /* Else PKCS #1 v1.5. */
    bool has_info;          /* PKCS #1 v1.5 only: the digest is a whole DigestInfo, and `hash` is ignored. */
    enum hash_id mask_hash; /* PSS only: MGF1's. */
    uint32_t salt_size;     /* PSS only. rsa_verify also takes RSA_ANY_SALT. */
};

/* A known hash's object identifier, in DER. */
struct bytes rsa_hash_identifier(enum hash_id hash);

/* Fills rsa_size() zero bytes, which are zero again on any error. */
enum status rsa_sign(struct rsa_key *key, const struct rsa_scheme *scheme, struct bytes digest, uint8_t *signature,
                     const struct rsa_witness *witness);

/* For that witness: whether `input` encodes the digest. `encoded` has the bytes that it was read from, and is lost. */
bool rsa_is_encoding(const struct rsa_key *key, const struct rsa_scheme *scheme, struct bytes digest,
                     const uint32_t *input, uint8_t *encoded);

/* Any signature that is not right, malformed ones too, gives STATUS_INVALID_SIGNATURE. */
enum status rsa_verify(const struct rsa_key *key, const struct rsa_scheme *scheme, struct bytes digest,
                       struct bytes signature);

struct rsa_oaep {
    enum hash_id hash;
    enum hash_id mask_hash;    /* MGF1's. */
    struct bytes label_digest; /* Without a label, the digest of the empty string. */
};

/* Writes rsa_size() bytes, which are zero on any error. */
enum status rsa_encrypt(const struct rsa_key *key, const struct rsa_oaep *oaep, struct bytes message,
                        uint8_t *ciphertext);

/* Both fields are secret until they are in the reply: do not branch on them. */
struct rsa_plaintext {
    uint32_t valid; /* 1 or 0. */
    uint32_t size;  /* 0 unless valid. */
};

/* Writes rsa_size() bytes to `message`: the plaintext, then zeros.
 * Every bad ciphertext gives STATUS_OK, `valid` 0 and all zeros. For one of the right length and below n, time and
 * addresses do not depend on what it decrypts to. */
enum status rsa_decrypt(struct rsa_key *key, const struct rsa_oaep *oaep, struct bytes ciphertext, uint8_t *message,
                        struct rsa_plaintext *plaintext);

/* RSAES-PKCS1-v1_5 with implicit rejection. Writes rsa_size() bytes to `message`: the plaintext, then zeros.
 * A wrong padding gives STATUS_OK and the substitute of substitute.h, in the same time and at the same addresses.
 * `size` is secret until it is in the reply. Only what anyone can see gives STATUS_INVALID_CIPHERTEXT: a ciphertext
 * that has the wrong length, or is not below n. */
enum status rsa_decrypt_pkcs1(struct rsa_key *key, struct bytes ciphertext, uint8_t *message, uint32_t *size);
