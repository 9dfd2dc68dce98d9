#include "store/key_blob.h"

#include <string.h>

bool blob_is_sound(const struct key_blob *blob, size_t size)
{
    const struct key_entry *entry = &blob->entry;
    return size >= sizeof *entry && size <= sizeof *blob - ENVELOPE_OVERHEAD && size % 4 == 0 &&
           entry->public_size % 4 == 0 && entry->public_size <= size - sizeof *entry &&
           entry->name.size <= WIRE_NAME_BYTES;
}

struct key_entry blob_entry_of(const struct record *record)
{
    const struct key *key = &record->key;
    return (struct key_entry){
        .handle = record->handle,
        .owner = record->owner,
        .policy = (record->policy & ~(uint32_t)POLICY_PRIVATE) | (key->is_private ? POLICY_PRIVATE : 0),
        .kind = key->kind,
        .domain = key->domain,
        .note = key->note,
        .name = name_from(record_name(record)),
    };
}

enum status blob_pack(struct key_blob *blob, size_t *size, const struct record *record)
{
    const struct key *key = &record->key;
    const struct algorithm *algorithm = algorithm_find(key->kind);
    uint32_t *end = blob->fields + ((sizeof blob->fields - ENVELOPE_OVERHEAD) / 4);
    struct writer fields = {blob->fields, blob->fields, end, false};
    const enum status status = algorithm != NULL ? algorithm->identity(key, &fields) : STATUS_OK;
    if (algorithm != NULL && algorithm->public_parts == 1) {
        write_space(&fields, 0);
    }
    blob->entry = blob_entry_of(record);
    blob->entry.public_size = (uint32_t)(fields.next - fields.start) * 4;
    if (algorithm != NULL && key->is_private) {
        algorithm->save(key, &fields);
    }
    *size = sizeof blob->entry + ((size_t)(fields.next - fields.start) * 4);
    return fields.failed ? STATUS_UNSUPPORTED_SIZE : status;
}

void blob_describe(struct record *record, const struct key_blob *blob)
{
    const struct key_entry *entry = &blob->entry;
    record->handle = entry->handle;
    record->owner = entry->owner;
    record->policy = entry->policy;
    record->name_size = entry->name.size;
    memcpy(record->name, entry->name.text, entry->name.size);
    record->key.kind = entry->kind;
    record->key.domain = entry->domain;
    record->key.note = entry->note;
}

enum status blob_unpack(struct record *record, const struct key_blob *blob, size_t size)
{
    const struct algorithm *algorithm = algorithm_find(record->key.kind);
    if (algorithm == NULL || algorithm->restore == NULL) {
        return record->key.kind != 0 ? STATUS_NO_ALGORITHM : STATUS_WRONG_KEY_KIND;
    }
    struct reader fields = {blob->fields, blob->fields + ((size - sizeof blob->entry) / 4), false};
    union key_parts parts;
    algorithm_read_parts(algorithm, &fields, 0, algorithm->public_parts, &parts);
    if (algorithm->public_parts == 1) {
        (void)read_string(&fields, 0);
    }
    record->key.is_private = size != blob_public_part(blob).size;
    const enum status status = algorithm->restore(&record->key, &parts, &fields);
    return status == STATUS_OK && !read_all(&fields) ? STATUS_BAD_KEY : status;
}
