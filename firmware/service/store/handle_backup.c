/* Requests that back users and keys up, one sealed item at a time, and restore them. */
#include "commands.h"

#include "store/logins.h"
#include "store/stored_keys.h"
#include "store/users.h"
#include "store/vault.h"

/* An item is its kind and that member's bytes, in an envelope. */
struct plain_item {
    uint32_t kind;
    union {
        struct {
            struct identity identity;
            struct aead_key unwrapping_key;
        } user;
        struct key_blob key;
    };
};

#define KIND_BYTES offsetof(struct plain_item, key)

static const _Alignas(uint32_t) uint8_t purpose[] = "MonPro backup 1";
static const struct bytes associated = {purpose, sizeof purpose - 1};

static const struct aead_key *key_in(struct bytes field)
{
    return field.size == sizeof(struct aead_key) ? (const struct aead_key *)field.data : NULL;
}

enum status handle_backup_tag(struct request *request, const struct backup_tag_fields *fields)
{
    if (key_in(fields->backup_key) == NULL) {
        return STATUS_MALFORMED;
    }
    struct aead_key for_tags;
    envelope_derive(key_in(fields->backup_key), BYTES_OF_TEXT("tag"), &for_tags);
    envelope_derive(&for_tags, fields->digest, (struct aead_key *)write_space(&request->reply, sizeof for_tags));
    return STATUS_OK;
}

static void write_description(struct writer *reply, enum item kind, const struct name *name, enum status outcome)
{
    write_number(reply, kind);
    write_string(reply, name_text(name));
    write_number(reply, outcome);
}

static enum status export_user(unsigned slot, struct plain_item *item, size_t *size)
{
    struct user user;
    enum status status = users_read(slot, &user);
    if (status == STATUS_OK) {
        const struct aead_key *secret = vault_secret((enum role)user.identity.role);
        status = users_unwrap(&user, user.unwrapping_key, secret, &item->user.unwrapping_key);
    }
    if (status == STATUS_OK) {
        item->user.identity = user.identity;
        *size = sizeof item->user;
    }
    return status;
}

/* The cursor is a record's id. */
enum status handle_export_item(struct request *request, const struct export_item_fields *fields)
{
    struct writer *reply = &request->reply;
    if (key_in(fields->backup_key) == NULL || (store_facts.flags & STORE_FLAG_NO_BACKUP) != 0) {
        return key_in(fields->backup_key) == NULL ? STATUS_MALFORMED : STATUS_NO_BACKUP;
    }
    unsigned id = fields->cursor > RECORD_USERS ? fields->cursor : RECORD_USERS;
    while (id < RECORD_ATTACHMENTS && !records_have(id)) {
        id++;
    }
    if (id >= RECORD_ATTACHMENTS) {
        return STATUS_UNKNOWN_NAME;
    }
    const enum item kind = id < RECORD_KEYS ? ITEM_USER : ITEM_KEY;
    struct key_entry entry = {.name = users_name(kind == ITEM_USER ? id - RECORD_USERS : NO_USER)};
    if (kind == ITEM_KEY) {
        (void)stored_read_entry(id - RECORD_KEYS, &entry);
    }
    write_description(reply, kind, &entry.name, STATUS_OK);

    /* The item is made where it will lie, after the outcome and its own size. */
    uint32_t *outcome = reply->next - 1;
    struct plain_item *item = (struct plain_item *)(reply->next + 1);
    size_t size = 0;
    *outcome = kind == ITEM_USER ? export_user(id - RECORD_USERS, item, &size)
                                 : stored_export(id - RECORD_KEYS, &item->key, &size);
    write_space(reply, *outcome == STATUS_OK ? KIND_BYTES + size + ENVELOPE_OVERHEAD : 0);
    enum status status = STATUS_OK;
    if (*outcome == STATUS_OK) {
        item->kind = kind;
        status = envelope_seal(key_in(fields->backup_key), associated, (uint32_t *)item, KIND_BYTES + size);
    }
    write_number(reply, records_count(id + 1, RECORD_ATTACHMENTS) != 0 ? id + 1 : 0);
    return status;
}

static enum status restore_user(const struct plain_item *item, bool check_only, bool *is_missing)
{
    const struct identity *identity = &item->user.identity;
    const struct bytes name = name_text(&identity->name);
    if (!record_may_have_name(name) || identity->name.size != name.size || identity->id == 0 ||
        identity->role < ROLE_OPERATOR || identity->role > ROLE_ADMIN) {
        return STATUS_BAD_BACKUP;
    }
    unsigned slot = NO_USER;
    struct user present;
    const enum status status = users_find(name, &slot, &present);
    if (status == STATUS_OK) {
        const bool is_same = present.identity.id == identity->id;
        return is_same || name_is(&identity->name, BYTES_OF_TEXT(WIRE_FIRST_USER)) ? STATUS_OK : STATUS_USER_TAKEN;
    }
    const unsigned same_id = users_with_id(identity->id);
    if (same_id != NO_USER && same_id != slot) {
        return STATUS_USER_TAKEN;
    }
    *is_missing = true;
    return check_only ? STATUS_OK
                      : users_enrol(slot != NO_USER ? slot : users_free_slot(), identity, &item->user.unwrapping_key);
}

/* The keys of an owner who is not here go to the first user, or else to whoever restores them. */
static uint32_t heir_of(const struct request *request, uint32_t owner)
{
    unsigned slot = users_with_id(owner);
    struct user user;
    const enum status status =
        slot != NO_USER ? users_read(slot, &user) : users_find(BYTES_OF_TEXT(WIRE_FIRST_USER), &slot, &user);
    return status == STATUS_OK && user.identity.role != ROLE_AUDITOR ? user.identity.id : request->login->user_id;
}

static enum status restore_key(struct request *request, const struct key_blob *blob, size_t size, bool check_only,
                               bool *is_missing)
{
    const struct bytes name = name_text(&blob->entry.name);
    if (!blob_is_sound(blob, size) || !record_may_have_name(name)) {
        return STATUS_BAD_BACKUP;
    }
    struct key_entry present;
    enum status status = stored_find(name, &present);
    if (status == STATUS_OK) {
        const bool is_stored = (present.policy & POLICY_VOLATILE) == 0;
        return is_stored && stored_is_same(stored_slot(present.handle), blob) ? STATUS_OK : STATUS_NAME_TAKEN;
    }
    *is_missing = true;
    if (check_only) {
        return STATUS_OK;
    }
    struct record *record = request->record;
    blob_describe(record, blob);
    record->owner = heir_of(request, record->owner);
    record->policy &= ~(uint32_t)POLICY_VOLATILE;
    status = status == STATUS_RECORD_DAMAGED ? stored_delete(stored_slot(present.handle)) : STATUS_OK;
    if (status == STATUS_OK && record->key.kind != 0) {
        status = blob_unpack(record, blob, size);
    }
    if (status == STATUS_OK) {
        status = stored_new_handle(name, &record->handle);
    }
    status = status != STATUS_OK ? status : stored_add(record);
    request_drop_key(request);
    return status;
}

enum status handle_restore_item(struct request *request, const struct restore_item_fields *fields)
{
    struct plain_item *item = (struct plain_item *)fields->item.data; /* The request's own memory, opened in place. */
    const size_t least = KIND_BYTES + sizeof(struct key_entry) + ENVELOPE_OVERHEAD;
    if (key_in(fields->backup_key) == NULL || fields->item.size < least || fields->item.size % 4 != 0) {
        return STATUS_MALFORMED;
    }
    const size_t size = fields->item.size - ENVELOPE_OVERHEAD - KIND_BYTES;
    if (!envelope_open(key_in(fields->backup_key), associated, (uint32_t *)item, KIND_BYTES + size)) {
        return STATUS_BAD_BACKUP;
    }
    bool is_missing = false;
    if (item->kind == ITEM_USER && size == sizeof item->user) {
        const enum status outcome = restore_user(item, fields->check_only, &is_missing);
        write_description(&request->reply, ITEM_USER, &item->user.identity.name, outcome);
        write_number(&request->reply, item->user.identity.id);
    } else if (item->kind == ITEM_KEY) {
        const enum status outcome = restore_key(request, &item->key, size, fields->check_only, &is_missing);
        write_description(&request->reply, ITEM_KEY, &item->key.entry.name, outcome);
        write_number(&request->reply, item->key.entry.owner);
    } else {
        return STATUS_BAD_BACKUP;
    }
    write_number(&request->reply, is_missing);
    return medium_status();
}
