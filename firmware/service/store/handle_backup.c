/* Requests that back users and keys up, one sealed item at a time. */
#include "commands.h"

#include "service/store/backup_items.h"
#include "service/store/logging.h"
#include "service/store/quorum.h"
#include "store/charter.h"
#include "store/owners.h"
#include "store/stored_keys.h"

enum status handle_backup_tag(struct request *request, const struct backup_tag_fields *fields)
{
    if (item_key_in(fields->backup_key) == NULL) {
        return STATUS_MALFORMED;
    }
    struct aead_key for_tags;
    envelope_derive(item_key_in(fields->backup_key), BYTES_OF_TEXT("tag"), &for_tags);
    envelope_derive(&for_tags, fields->digest, (struct aead_key *)write_space(&request->reply, sizeof for_tags));
    return STATUS_OK;
}

static enum status export_user(unsigned slot, struct plain_item *item, size_t *size)
{
    struct opened_user it;
    const enum status status = owners_open(slot, &it);
    if (status == STATUS_OK) {
        item->user.identity = it.user.identity;
        item->user.pin = it.user.pin;
        item->user.pad = envelope_pad(it.user.padded_voucher, &it.voucher);
        *size = sizeof item->user;
    }
    return status;
}

/* A key that is kept out of backups gets no entry in the log. */
static enum status export_record(struct request *request, unsigned id, struct plain_item *item, size_t *size,
                                 const struct key_entry *entry)
{
    if ((entry->policy & POLICY_NO_BACKUP) != 0) {
        return STATUS_NO_BACKUP;
    }
    request->logged.action = id < RECORD_KEYS ? EVENT_USER_BACKUP : OPCODE_EXPORT_ITEM;
    request->logged.subject = entry->name;
    enum status status = logging_announce(request, REMARK_NONE);
    if (status == STATUS_OK) {
        status = id < RECORD_KEYS ? export_user(id - RECORD_USERS, item, size)
                                  : stored_export(id - RECORD_KEYS, &item->key, size);
    }
    return logging_conclude(request, status);
}

/* The cursor is a record's id. */
enum status handle_export_item(struct request *request, const struct export_item_fields *fields)
{
    struct writer *reply = &request->reply;
    const struct aead_key *key = item_key_in(fields->backup_key);
    if (key == NULL || (charter.facts.flags & STORE_FLAG_NO_BACKUP) != 0) {
        return key == NULL ? STATUS_MALFORMED : STATUS_NO_BACKUP;
    }
    unsigned id = fields->cursor > RECORD_USERS ? fields->cursor : RECORD_USERS;
    while (id < RECORD_ATTACHMENTS && !records_have(id)) {
        id++;
    }
    const bool has_more = id < RECORD_ATTACHMENTS && records_count(id + 1, RECORD_ATTACHMENTS) != 0;
    if (!has_more) {
        quorum_close(request);
    }
    if (id >= RECORD_ATTACHMENTS) {
        return STATUS_UNKNOWN_NAME;
    }
    const enum item kind = id < RECORD_KEYS ? ITEM_USER : ITEM_KEY;
    struct key_entry entry = {.name = users_name(kind == ITEM_USER ? id - RECORD_USERS : NO_USER)};
    if (kind == ITEM_KEY && stored_read_entry(id - RECORD_KEYS, &entry) != STATUS_OK) {
        entry.policy = 0;
    }
    item_describe(reply, kind, &entry.name, STATUS_OK);

    /* The item is made where it will lie, after the outcome and its own size. */
    uint32_t *outcome = reply->next - 1;
    struct plain_item *item = (struct plain_item *)(reply->next + 1);
    size_t size = 0;
    *outcome = export_record(request, id, item, &size, &entry);
    write_space(reply, *outcome == STATUS_OK ? ITEM_KIND_BYTES + size + ENVELOPE_OVERHEAD : 0);
    enum status status = STATUS_OK;
    if (*outcome == STATUS_OK) {
        item->kind = kind;
        status = envelope_seal(key, item_purpose(2), (uint32_t *)item, ITEM_KIND_BYTES + size);
    }
    write_number(reply, has_more ? id + 1 : 0);
    return status != STATUS_OK ? status : medium_status();
}
