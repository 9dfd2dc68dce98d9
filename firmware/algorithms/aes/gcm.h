/* GCM (SP 800-38D). Time and addresses depend only on sizes.
 *
 * Associated data comes first, as STEP_ASSOCIATE, whose output is the nonce if the device drew it. To encrypt, the text
 * follows as STEP_ENCRYPT and a STEP_LAST, whose output ends with the tag. To decrypt, the ciphertext comes twice: as
 * STEP_ADD and a STEP_END_PASS that ends with the tag, and only if that is right as STEP_DECRYPT and a STEP_LAST.
 * All but the last piece of each of those is whole blocks. */
#pragma once

#include "aes/aes.h"
#include "message.h"
#include "wire.h"

struct gcm {
    struct aes_hash hash;
    uint32_t counter[AES_BLOCK_WORDS];
    uint32_t tag_mask[AES_BLOCK_WORDS];
    uint64_t associated_size;
    uint64_t text_size; /* In the second pass, what is left of it. */
    uint8_t phase, tag_size;
    bool has_own_nonce, has_secret_counter;
};

/* Fills a zeroed `gcm`. `key` has only the context and the size of a key that is in the engine. Without a `nonce` it
 * draws one. */
enum status gcm_start(struct gcm *gcm, struct aes_job key, bool encrypts, struct bytes nonce, uint32_t tag_size);

enum status gcm_update(struct gcm *gcm, struct aes_job key, enum step step, struct bytes data, struct writer *reply);
