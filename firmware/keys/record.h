/* A key with what the device knows about it. Plain data, like the key: only its first `size` bytes count. */
#pragma once

#include "algorithms/algorithm.h"

/* Sizes are multiples of this, a line of the data cache. */
#define RECORD_UNIT 32u

struct record {
    _Alignas(RECORD_UNIT) uint32_t checksum; /* Makes the sum of the words zero. */
    uint32_t size;
    uint32_t handle;
    uint32_t owner; /* A connection, or a named key's user. Without a store that is 0, which is everyone. */
    uint32_t policy;
    uint32_t name_size;
    uint8_t name[WIRE_NAME_BYTES];
    struct key key;
};

#define RECORD_SIZE_FOR(content)                                                                                       \
    ((offsetof(struct record, key.material) + sizeof(content) + RECORD_UNIT - 1) & -RECORD_UNIT)

/* The most that one takes whose key is not in shares, and the same without the algorithms of large keys. */
#define RECORD_MAX_PLAIN_SIZE RECORD_SIZE_FOR(union plain_key_material)
#define RECORD_MAX_USUAL_SIZE RECORD_SIZE_FOR(union usual_key_material)

static inline bool record_may_have_size(size_t size)
{
    return size != 0 && size <= sizeof(struct record) && size % RECORD_UNIT == 0;
}

static inline struct bytes record_name(const struct record *record)
{
    return (struct bytes){record->name, record->name_size};
}

/* As a reply gives it. */
static inline uint32_t key_note(uint32_t note, uint32_t policy)
{
    return note | ((policy & POLICY_VOLATILE) != 0 ? WIRE_VOLATILE_NOTE : 0);
}

/* Users' names follow the same rule. */
bool record_may_have_name(struct bytes name);

/* Names a record that has no name. An empty name is none. */
enum status record_start(struct record *record, struct bytes name, uint32_t connection);

/* Tells the key what its algorithm must know of the policy. Sealing does this too. */
static inline void record_apply_policy(struct record *record)
{
    record->key.is_hedged = (record->policy & POLICY_HEDGED) != 0;
}

/* Sets the size and the checksum, once all else is filled in. */
void record_seal(struct record *record);

/* Whether the record has `size` bytes, and no word of them has changed since it was sealed. */
bool record_is_intact(const struct record *record, size_t size);

/* Copies `size` bytes, and tells the same of what it has read. It reads no other memory. */
bool record_copy(struct record *to, const struct record *from, size_t size);

/* The same, and erases those bytes of `from`. */
bool record_move(struct record *to, struct record *from, size_t size);

/* Erases the bytes in use, and tells whether they were intact. If not, any byte may be left. */
bool record_retire(struct record *record);
