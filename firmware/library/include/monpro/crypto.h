/* MonPro's algorithms for an application, with the service's padding, blinding, fault checks and erasure.
 *
 * Any thread in supervisor mode may call any function; an interrupt handler gets MONPRO_FORBIDDEN. Calls take turns,
 * also with the service. They use no heap, and 512 bytes of the caller's stack. Their time depends on no secret.
 *
 * Inputs may lie anywhere, at any alignment, and may overlap the output. Integers in them are big-endian, but for those
 * of X25519 and Ed25519. After an error the output has a size of 0. Beside an algorithm's own errors there are:
 *   MONPRO_MESSAGE_TOO_LONG  the call needs more than CONFIG_MONPRO_CRYPTO_BUFFER_SIZE
 *   MONPRO_REPLY_TOO_LONG    the result needs more than the output's capacity
 *   MONPRO_STALE_HANDLE      the key is empty, or the operation has ended
 *   MONPRO_KEY_DAMAGED       the key's memory has changed. It is now erased
 *   MONPRO_NO_ALGORITHM      this SoC lacks the engine */
#pragma once

/* Generated: each algorithm's domains, key parts and parameters, and the size of its keys. */
#include <monpro_algorithms.h>

#ifdef __cplusplus
extern "C" {
#endif

#define MONPRO_KEY_ALIGNMENT 32

/* The memory holds the key as plain data with a checksum. It is the caller's to keep secret. */
struct monpro_key {
    void *memory;
    size_t capacity;
};

/* Defines an empty key with static memory, as in MONPRO_KEY_DEFINE(signing_key, EC). ANY holds every kind. */
#define MONPRO_KEY_DEFINE(name, ALGORITHM)                                                                             \
    static uint32_t name##_memory[MONPRO_KEY_SIZE_##ALGORITHM / 4] __attribute__((aligned(MONPRO_KEY_ALIGNMENT)));     \
    static const struct monpro_key name = {name##_memory, sizeof name##_memory}

/* A call fills `data` and sets `size`. */
struct monpro_output {
    void *data;
    size_t capacity;
    size_t size;
};

/* These replace what the key held, and leave it empty after an error. `domain` is a constant such as MONPRO_EC_P_256,
 * or the bits of a key to be made, or else 0. Memory that is too small or not aligned is MONPRO_UNSUPPORTED_SIZE.
 *
 * Loading checks the key. It is a public one if all secret parts are empty. A private key's public parts may be empty,
 * but for RSA's. A key of AES, 3DES or HMAC takes its size from its part. */
enum monpro_status monpro_key_load(const struct monpro_key *key, enum monpro_algorithm algorithm, uint32_t domain,
                                   const union monpro_key_parts *parts);
enum monpro_status monpro_key_generate(const struct monpro_key *key, enum monpro_algorithm algorithm, uint32_t domain);

/* Sets the public parts, which lie in `output`, and empties the others. So monpro_key_load() takes them. */
enum monpro_status monpro_key_public(const struct monpro_key *key, union monpro_key_parts *parts,
                                     struct monpro_output *output);

/* Erases the key, and all that the engines hold of it. End its operations first. */
enum monpro_status monpro_key_erase(const struct monpro_key *key);

/* `parameters` is NULL for an algorithm that has none. RSA and ECDSA take a digest as `input`, and Ed25519 the message.
 * Verifying gives MONPRO_OK or MONPRO_INVALID_SIGNATURE. */
enum monpro_status monpro_sign(const struct monpro_key *key, const union monpro_parameters *parameters,
                               struct monpro_bytes input, struct monpro_output *signature);
enum monpro_status monpro_verify(const struct monpro_key *key, const union monpro_parameters *parameters,
                                 struct monpro_bytes input, struct monpro_bytes signature);

/* Decrypting with RSA fills as many bytes as the key has, so that its time does not show the plaintext's size. */
enum monpro_status monpro_encrypt(const struct monpro_key *key, const union monpro_parameters *parameters,
                                  struct monpro_bytes plaintext, struct monpro_output *ciphertext);
enum monpro_status monpro_decrypt(const struct monpro_key *key, const union monpro_parameters *parameters,
                                  struct monpro_bytes ciphertext, struct monpro_output *plaintext);

/* Agrees on a secret with the peer's public value, which is checked. */
enum monpro_status monpro_derive(const struct monpro_key *key, struct monpro_bytes peer, struct monpro_output *secret);

/* A cipher, a MAC, or a message in pieces. Operations share each algorithm's places with the service's, and starting
 * one without a free place is MONPRO_OPERATIONS_FULL. Any error ends the operation, and so does a host's `wipe`. */
struct monpro_operation {
    uint32_t handle;
    const struct monpro_key *key; /* A signature needs it again at the end. */
};

/* `uses` is of `enum monpro_use`. `signature` is empty unless it is Ed25519's, and to be verified. */
enum monpro_status monpro_start(struct monpro_operation *operation, const struct monpro_key *key, uint32_t uses,
                                const union monpro_parameters *parameters, struct monpro_bytes signature);

/* Each takes up to 3,968 bytes. `output` may be NULL if there is none. Finishing ends the operation. The steps are:
 *   ECB, CBC, CTR   ENCRYPT or DECRYPT, of whole blocks
 *   CMAC, HMAC      ADD of whole blocks, and a LAST that gives the tag. To verify, the tag ends that piece
 *   GCM             ASSOCIATE, ENCRYPT of whole blocks, and a LAST that also gives the tag. Without an `iv` the nonce
 * is drawn, and ASSOCIATE gives it. With one, `uses` must have both directions to encrypt GCM, backwards  ASSOCIATE,
 * ADD of whole blocks, and an END_PASS that ends with the tag. Then the same ciphertext again, as DECRYPT and a LAST
 *   Ed25519         ADD of multiples of 128 bytes, and a finishing ADD. To sign, the message comes twice, and the first
 *                   time ends with an END_PASS */
enum monpro_status monpro_update(struct monpro_operation *operation, enum monpro_step step, struct monpro_bytes data,
                                 struct monpro_output *output);
enum monpro_status monpro_finish(struct monpro_operation *operation, enum monpro_step step, struct monpro_bytes data,
                                 struct monpro_output *output);
enum monpro_status monpro_abort(struct monpro_operation *operation);

/* The digest of a message of less than 512 MiB. */
enum monpro_status monpro_digest(enum monpro_hash hash, struct monpro_bytes message, struct monpro_output *digest);

/* Bytes from the service's generator. They are zeros after MONPRO_NO_ENTROPY. */
enum monpro_status monpro_random(void *data, size_t size);

#ifdef __cplusplus
}
#endif
