/* A key as the flash and backups hold it: its numbers alone, in a form that every build reads. */
#pragma once

#include "keys/record.h"
#include "store/envelope.h"
#include "store/name.h"
#include "store/records.h"

struct key_entry {
    uint32_t handle;
    uint32_t owner;
    uint32_t policy;
    uint32_t kind; /* 0 in an entry that has only attachments. */
    uint32_t domain;
    uint32_t note;
    struct name name;
    uint32_t public_size;
};

/* The fields are the public parts, with an empty one after a single one, and then those of the algorithm's `save`. */
struct key_blob {
    struct key_entry entry;
    uint32_t fields[(RECORD_SMALL_BYTES - sizeof(struct key_entry)) / 4];
};

/* The entry and the public fields. */
static inline struct bytes blob_public_part(const struct key_blob *blob)
{
    return (struct bytes){(const uint8_t *)blob, sizeof blob->entry + blob->entry.public_size};
}

/* Whether `size` bytes can be a blob. Only then may the other functions have it. */
bool blob_is_sound(const struct key_blob *blob, size_t size);

/* With a `public_size` of 0. */
struct key_entry blob_entry_of(const struct record *record);

/* Fills a zeroed blob, and leaves room for an envelope. */
enum status blob_pack(struct key_blob *blob, size_t *size, const struct record *record);

/* Fills a zeroed record with all but the key's material. */
void blob_describe(struct record *record, const struct key_blob *blob);

/* Then fills that. With only the public part's `size`, it makes a public key. */
enum status blob_unpack(struct record *record, const struct key_blob *blob, size_t size);
