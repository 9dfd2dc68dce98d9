/* Requests that check the items of a backup, and add them to the store. */
#include "commands.h"

#include "service/store/backup_items.h"
#include "service/store/logging.h"
#include "service/store/quorum.h"
#include "store/batches.h"
#include "store/rekeying.h"
#include "store/stored_keys.h"
#include "store/tallies.h"

/* Whoever has a backup's passphrase can write any policy into it, so a key's origin and history are not taken over. */
#define RESTORED_POLICY                                                                                                \
    (POLICY_USES | POLICY_NO_BACKUP | POLICY_PROTECTED | POLICY_EXPORTABLE | POLICY_HEDGED | POLICY_WRAPPED |          \
     POLICY_APPROVALS)

struct opened_item {
    const struct plain_item *plain;
    size_t size; /* Of its user or key. */
    bool is_old;
    const struct name *name;
    uint32_t user_id; /* The user's, or the key's owner's. */
    bool is_missing;
    unsigned damaged_slot; /* Of the damaged record that it replaces, or NOWHERE. */
};

enum { NOWHERE = WIRE_STORED_KEYS };

/* The item is the request's own memory, and is opened in place. */
static enum status open_item(struct bytes backup_key, struct bytes sealed, struct opened_item *it)
{
    struct plain_item *plain = (struct plain_item *)sealed.data;
    const struct aead_key *key = item_key_in(backup_key);
    const size_t least = ITEM_KIND_BYTES + sizeof(struct key_entry) + ENVELOPE_OVERHEAD;
    if (key == NULL || sealed.size < least || sealed.size % 4 != 0) {
        return STATUS_MALFORMED;
    }
    const size_t size = sealed.size - ENVELOPE_OVERHEAD;
    const bool is_old = !envelope_open(key, item_purpose(2), (uint32_t *)plain, size);
    if (is_old && !envelope_open(key, item_purpose(1), (uint32_t *)plain, size)) {
        return STATUS_BAD_BACKUP;
    }
    const bool is_user = plain->kind == ITEM_USER;
    *it = (struct opened_item){
        .plain = plain,
        .size = size - ITEM_KIND_BYTES,
        .is_old = is_old,
        .name = is_user ? &plain->user.identity.name : &plain->key.entry.name,
        .user_id = is_user ? plain->user.identity.id : plain->key.entry.owner,
        .damaged_slot = NOWHERE,
    };
    const size_t user_size = is_old ? sizeof plain->old_user : sizeof plain->user;
    return (is_user ? it->size == user_size : plain->kind == ITEM_KEY) ? STATUS_OK : STATUS_BAD_BACKUP;
}

static enum status look_for_user(struct opened_item *it)
{
    const struct identity *identity = &it->plain->user.identity;
    if (identity->id == 0 || identity->role < ROLE_OPERATOR || identity->role > ROLE_ADMIN) {
        return STATUS_BAD_BACKUP;
    }
    unsigned slot = NO_USER;
    struct user present;
    if (users_find(name_text(it->name), &slot, &present) == STATUS_OK) {
        const bool is_same = present.identity.id == identity->id;
        return is_same || name_is(it->name, BYTES_OF_TEXT(WIRE_FIRST_USER)) ? STATUS_OK : STATUS_USER_TAKEN;
    }
    const unsigned same_id = users_with_id(identity->id);
    if (same_id != NO_USER && same_id != slot) {
        return STATUS_USER_TAKEN;
    }
    it->is_missing = true;
    it->damaged_slot = slot != NO_USER ? slot : NOWHERE;
    return STATUS_OK;
}

static enum status look_for_key(struct opened_item *it)
{
    if (!blob_is_sound(&it->plain->key, it->size)) {
        return STATUS_BAD_BACKUP;
    }
    struct key_entry present;
    enum status status = stored_find(name_text(it->name), &present);
    if (status == STATUS_OK) {
        const bool is_stored = (present.policy & POLICY_VOLATILE) == 0;
        status = is_stored ? stored_compare(stored_slot(present.handle), &it->plain->key) : STATUS_NAME_TAKEN;
    }
    it->is_missing = status == STATUS_UNKNOWN_NAME || status == STATUS_RECORD_DAMAGED;
    it->damaged_slot = status == STATUS_RECORD_DAMAGED ? stored_slot(present.handle) : NOWHERE;
    return it->is_missing ? STATUS_OK : status;
}

/* Finds out whether the store lacks the item, and gives the status for which it cannot have it. */
static enum status look_for(struct opened_item *it)
{
    if (!record_may_have_name(name_text(it->name)) || it->name->size > WIRE_NAME_BYTES) {
        return STATUS_BAD_BACKUP;
    }
    return it->plain->kind == ITEM_USER ? look_for_user(it) : look_for_key(it);
}

static enum status add_user(const struct opened_item *it)
{
    const struct identity identity = {it->user_id, it->plain->user.identity.role, name_from(name_text(it->name))};
    const unsigned slot = it->damaged_slot != NOWHERE ? it->damaged_slot : users_free_slot();
    if (!it->is_old) {
        return rekeying_enrol(slot, &identity, &it->plain->user.pin, &it->plain->user.pad);
    }
    struct pin pin;
    struct pin_secrets own;
    const enum status status = pin_enrol(&it->plain->old_user.credential, &pin, &own);
    return status != STATUS_OK ? status : rekeying_enrol(slot, &identity, &pin, &own.pad);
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

static enum status add_key(struct request *request, const struct opened_item *it)
{
    struct record *record = request->record;
    blob_describe(record, &it->plain->key);
    const uint32_t policy = it->is_old ? stored_policy_of_format_1(record->policy) : record->policy;
    record->policy = (policy & RESTORED_POLICY) | POLICY_RESTORED | POLICY_BACKED_UP;
    record->owner = heir_of(request, record->owner);
    enum status status = record->key.kind != 0 ? blob_unpack(record, &it->plain->key, it->size) : STATUS_OK;
    if (status == STATUS_OK && it->damaged_slot != NOWHERE) {
        status = stored_delete(it->damaged_slot);
    }
    status = status != STATUS_OK ? status : stored_new_handle(name_text(it->name), &record->handle);
    status = status != STATUS_OK ? status : stored_add(record);
    request_drop_key(request);
    return status;
}

static enum status reply_about(struct request *request, const struct opened_item *it, enum status outcome)
{
    item_describe(&request->reply, (enum item)it->plain->kind, it->name, outcome);
    write_number(&request->reply, it->user_id);
    write_number(&request->reply, it->is_missing);
    write_number(&request->reply, it->plain->kind == ITEM_USER ? it->plain->user.identity.role : 0);
    return medium_status();
}

enum status handle_check_item(struct request *request, const struct check_item_fields *fields)
{
    struct opened_item it;
    const enum status status = open_item(fields->backup_key, fields->item, &it);
    if (status != STATUS_OK) {
        return status;
    }
    if (fields->is_logged) {
        batches_count(&(struct deed){request->login, OPCODE_CHECK_ITEM, BYTES_OF_TEXT("")}, 0, RESULT_OK);
    }
    const enum status outcome = look_for(&it);
    return reply_about(request, &it, outcome);
}

/* All is done by the time it has been authorised. */
enum status handle_begin_restore(struct request *request, const struct begin_restore_fields *fields)
{
    (void)request;
    (void)fields;
    return STATUS_OK;
}

enum status handle_restore_item(struct request *request, const struct restore_item_fields *fields)
{
    struct opened_item it;
    enum status status = open_item(fields->backup_key, fields->item, &it);
    status = status != STATUS_OK ? status : quorum_count_item(request, (enum item)it.plain->kind);
    if (status != STATUS_OK) {
        return status;
    }
    enum status outcome = look_for(&it);
    if (!fields->is_wanted) {
        return reply_about(request, &it, outcome);
    }
    const bool is_user = it.plain->kind == ITEM_USER;
    request->logged.action = is_user ? EVENT_USER_RESTORE : OPCODE_RESTORE_ITEM;
    request->logged.subject = name_from(name_text(it.name));
    status = logging_announce(request, outcome == STATUS_OK && !it.is_missing ? REMARK_ALREADY_THERE : REMARK_NONE);
    if (status != STATUS_OK) {
        return status;
    }
    if (outcome == STATUS_OK && it.is_missing) {
        outcome = is_user ? add_user(&it) : add_key(request, &it);
    }
    return reply_about(request, &it, logging_conclude(request, outcome));
}

enum status handle_finish_restore(struct request *request, const struct finish_restore_fields *fields)
{
    quorum_close(request);
    if (!fields->is_whole || tallies.losses == 0) {
        return STATUS_OK;
    }
    const enum status status = logging_announce(request, REMARK_LOSSES_MADE_GOOD);
    if (status != STATUS_OK) {
        return status;
    }
    tallies.losses = 0;
    return tallies_write();
}
