/* AES-256-CCM (SP 800-38C) on the AES engine, with a tag of 16 bytes and no associated data. The nonce is `counter`,
 * little-endian, and nine zeros. Time and addresses depend only on the size.
 *
 * Both work in place on `size` bytes of whole words, fewer than 64 KiB, which the tag follows. They borrow a context
 * of the engine, and give STATUS_OPERATIONS_FULL if there is none. The caller erases the stack. */
#pragma once

#include "sealing/aead.h"
#include "wire.h"

enum status ccm_seal(const struct aead_key *key, uint32_t counter, uint32_t *text, size_t size);

/* After a wrong tag, which is STATUS_INVALID_CIPHERTEXT, `text` is zeros. */
enum status ccm_open(const struct aead_key *key, uint32_t counter, uint32_t *text, size_t size);
