/* A user or a key as a backup holds it: its kind and that member's bytes, in an envelope. */
#pragma once

#include "message.h"
#include "store/key_blob.h"
#include "store/users.h"

struct plain_item {
    uint32_t kind;
    union {
        /* Nothing here logs in. */
        struct {
            struct identity identity;
            struct pin pin;
            struct aead_key pad;
        } user;
        struct {
            struct identity identity;
            struct credential credential;
        } old_user;
        struct key_blob key;
    };
};

#define ITEM_KIND_BYTES offsetof(struct plain_item, key)

/* The envelope's associated data, for a format of backups. */
static inline struct bytes item_purpose(unsigned format)
{
    static const _Alignas(uint32_t) char purposes[][16] = {"MonPro backup 1", "MonPro backup 2"};
    return (struct bytes){(const uint8_t *)purposes[format - 1], sizeof *purposes - 1};
}

static inline const struct aead_key *item_key_in(struct bytes field)
{
    return field.size == sizeof(struct aead_key) ? (const struct aead_key *)field.data : NULL;
}

static inline void item_describe(struct writer *reply, enum item kind, const struct name *name, enum status outcome)
{
    write_number(reply, kind);
    write_string(reply, name_text(name));
    write_number(reply, outcome);
}
