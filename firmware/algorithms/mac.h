/* What the message authentication codes share. Their data comes in pieces of whole blocks, as STEP_ADD, and then a
 * STEP_LAST of any size. To verify, the tag follows the data in that last piece. */
#pragma once

#include "message.h"
#include "wire.h"

enum { MAC_LEAST_TAG_BYTES = 4 };

struct mac {
    uint8_t tag_size;
    bool verifies;
};

static inline bool mac_serves(enum use uses)
{
    return uses == (USE_SECRET | USE_SIGN) || uses == (USE_SECRET | USE_VERIFY);
}

enum status mac_start(struct mac *mac, enum use uses, uint32_t tag_size, size_t whole_size);

/* Checks the step and the size, and takes a tag off the end of `data`. */
enum status mac_take_piece(const struct mac *mac, enum step step, size_t block_size, struct bytes *data);

/* Writes the tag, or no bytes if it is the one that follows `data`. */
enum status mac_conclude(const struct mac *mac, const void *computed, struct bytes data, struct writer *reply);

/* CBC-encrypts whole blocks in place, behind the data cache's back, and leaves the last one in `chain`. */
typedef void cmac_cipher(unsigned place, uint32_t *chain, void *blocks, size_t size);

/* CMAC (SP 800-38B), over blocks of 8 or 16 bytes. It starts from zeros, and mac_start(). */
struct cmac {
    struct mac mac;
    bool has_blocks;
    uint32_t chain[4];
};

/* `data` is the request's own memory, and is lost. The last piece has the message's last block. */
enum status cmac_update(struct cmac *cmac, cmac_cipher *cipher, unsigned place, size_t block_size, enum step step,
                        struct bytes data, struct writer *reply);
