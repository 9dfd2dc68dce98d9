/* AES key wrap, without padding (RFC 3394) and with (RFC 5649). Time and addresses depend only on sizes.
 * `key` has only the context and the size of a key that is in the engine. Both work in place, at any alignment. */
#pragma once

#include "aes/aes.h"
#include "wire.h"

enum { KEY_WRAP_UNIT = 8 };

/* `text` has a unit that is free, `*size` bytes of plaintext, and zeros up to a whole unit. `*size` becomes the
 * result's. */
enum status key_wrap(struct aes_job key, bool is_padded, uint8_t *text, size_t *size);

/* The plaintext then follows the first unit, and has `*size` bytes. The caller erases `text` after an error too. */
enum status key_unwrap(struct aes_job key, bool is_padded, uint8_t *text, size_t *size);
