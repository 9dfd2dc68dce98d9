#include "algorithms/mac.h"

#include "mask.h"

#include <string.h>

enum status mac_start(struct mac *mac, enum use uses, uint32_t tag_size, size_t whole_size)
{
    *mac = (struct mac){(uint8_t)tag_size, (uses & USE_VERIFY) != 0};
    if (!mac_serves(uses)) {
        return STATUS_FORBIDDEN;
    }
    return tag_size >= MAC_LEAST_TAG_BYTES && tag_size <= whole_size ? STATUS_OK : STATUS_UNSUPPORTED_SIZE;
}

enum status mac_take_piece(const struct mac *mac, enum step step, size_t block_size, struct bytes *data)
{
    if (step == STEP_ADD) {
        return data->size % block_size == 0 ? STATUS_OK : STATUS_PARTIAL_BLOCK;
    }
    const size_t tag_size = mac->verifies ? mac->tag_size : 0;
    if (step != STEP_LAST || data->size < tag_size) {
        return STATUS_MALFORMED;
    }
    data->size -= tag_size;
    return STATUS_OK;
}

enum status mac_conclude(const struct mac *mac, const void *computed, struct bytes data, struct writer *reply)
{
    write_string(reply, (struct bytes){computed, mac->verifies ? 0 : mac->tag_size});
    /* Twice, so that one fault cannot pass a wrong tag. */
    for (volatile unsigned round = 0; round != 2; round++) {
        if (mac->verifies && !bytes_equal(computed, data.data + data.size, mac->tag_size)) {
            return STATUS_INVALID_SIGNATURE;
        }
    }
    return STATUS_OK;
}

/* Multiplies by x in the block's field (section 6.1). */
static void double_block(uint8_t *block, size_t size)
{
    uint32_t carry = mask_from_bit(block[0] >> 7u) & (size == 16 ? 0x87u : 0x1Bu);
    for (size_t i = size; i-- != 0;) {
        const uint32_t byte = block[i];
        block[i] = (uint8_t)((byte << 1u) ^ carry);
        carry = byte >> 7u;
    }
}

enum status cmac_update(struct cmac *cmac, cmac_cipher *cipher, unsigned place, size_t block_size, enum step step,
                        struct bytes data, struct writer *reply)
{
    const enum status status = mac_take_piece(&cmac->mac, step, block_size, &data);
    if (status != STATUS_OK || (data.size == 0 && cmac->has_blocks)) {
        return status != STATUS_OK ? status : STATUS_MALFORMED;
    }
    const size_t last_size = step == STEP_LAST && data.size != 0 ? 1 + ((data.size - 1) % block_size) : 0;
    cipher(place, cmac->chain, (uint8_t *)data.data, data.size - last_size);
    cmac->has_blocks = data.size != 0;
    if (step == STEP_ADD) {
        write_space(reply, 0);
        return STATUS_OK;
    }
    uint32_t zeros[4] = {0}, subkey[4] = {0};
    uint8_t *last = (uint8_t *)subkey;
    cipher(place, subkey, zeros, block_size);
    double_block(last, block_size);
    if (last_size != block_size) {
        double_block(last, block_size);
        last[last_size] ^= 0x80u;
    }
    for (size_t i = 0; i < last_size; i++) {
        last[i] ^= data.data[data.size - last_size + i];
    }
    cipher(place, cmac->chain, last, block_size);
    return mac_conclude(&cmac->mac, cmac->chain, data, reply);
}
