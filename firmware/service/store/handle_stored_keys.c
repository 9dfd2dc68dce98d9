/* Requests about stored keys' entries and attachments. */
#include "commands.h"

#include "keys/operations.h"
#include "keys/table.h"
#include "service/authorise.h"
#include "service/store/logging.h"
#include "service/store/pages.h"
#include "service/store/quorum.h"
#include "service/store/stored_names.h"
#include "store/charter.h"
#include "store/logins.h"
#include "store/store.h"
#include "store/stored_keys.h"
#include "store/volatile_keys.h"

/* The owner of the last row, since looking one up reads the flash. */
struct known_owner {
    uint32_t id;
    struct name name;
};

static void write_row(struct writer *reply, const struct key_entry *entry, struct known_owner *owner,
                      uint32_t attachments, bool is_sound)
{
    if (entry->owner != owner->id) {
        *owner = (struct known_owner){entry->owner, users_name(users_with_id(entry->owner))};
    }
    const uint32_t numbers[] = {entry->handle, entry->kind, entry->domain, (entry->policy & POLICY_PRIVATE) != 0,
                                key_note(entry->note, entry->policy)};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        write_number(reply, numbers[i]);
    }
    write_string(reply, name_text(&entry->name));
    write_string(reply, name_text(&owner->name));
    write_number(reply, entry->policy);
    write_number(reply, attachments);
    write_number(reply, !is_sound);
}

/* A bit for each kind that the key has. */
static uint32_t attachments_in(unsigned slot)
{
    uint32_t attachments = 0;
    for (unsigned kind = 0; kind != ATTACHMENT_KINDS; kind++) {
        attachments |= (uint32_t)records_have(stored_attachment(slot, (enum attachment)kind)) << kind;
    }
    return attachments;
}

enum status handle_list_stored_keys(struct request *request, const struct list_stored_keys_fields *fields)
{
    if (store_state != STORE_READY) {
        return store_status();
    }
    uint32_t *page = write_open(&request->reply);
    struct known_owner owner = {0, {0, {0}}};
    struct key_entry entry;
    for (unsigned slot = 0; slot != WIRE_KEY_SLOTS && fields->cursor == 0; slot++) {
        if (volatile_read_entry(slot, &entry)) {
            write_row(&request->reply, &entry, &owner, 0, true);
        }
    }
    unsigned slot = stored_next(fields->cursor);
    for (; slot != WIRE_STORED_KEYS && page_has_room(&request->reply, page); slot = stored_next(slot + 1)) {
        const bool is_sound = stored_read_entry(slot, &entry) == STATUS_OK;
        write_row(&request->reply, &entry, &owner, attachments_in(slot), is_sound);
    }
    page_end(&request->reply, page, slot % WIRE_STORED_KEYS);
    return STATUS_OK;
}

static enum status copy_to_store(struct request *request, const struct store_key_fields *fields)
{
    struct record *record = request->record;
    if (!record_may_have_name(fields->name)) {
        return STATUS_BAD_NAME;
    }
    enum status status =
        fields->second != 0 ? authorise_second(request, fields->second, STORE_KEY_SECOND_USE) : STATUS_OK;
    if (status == STATUS_OK) {
        status = record_start(record, fields->name, 0);
    }
    if (status == STATUS_OK) {
        status = stored_names_claim(request, fields->policy & ~(uint32_t)POLICY_VOLATILE);
    }
    return status != STATUS_OK ? status : stored_add(record);
}

enum status handle_store_key(struct request *request, const struct store_key_fields *fields)
{
    const enum status status = copy_to_store(request, fields);
    request_drop_key(request);
    return status;
}

enum status handle_set_policy(struct request *request, const struct set_policy_fields *fields)
{
    const struct record *record = request->record;
    const uint32_t changeable = POLICY_USES | POLICY_PROTECTED | POLICY_HEDGED | POLICY_APPROVALS;
    if ((fields->set & ~(changeable | POLICY_NO_BACKUP)) != 0 || (fields->clear & ~changeable) != 0) {
        return STATUS_OUT_OF_RANGE;
    }
    struct user owner = {.identity = {.id = record->owner, .role = ROLE_OPERATOR}};
    unsigned slot = NO_USER;
    const enum status status = fields->owner.size != 0 ? users_find(fields->owner, &slot, &owner) : STATUS_OK;
    if (status != STATUS_OK || owner.identity.role == ROLE_AUDITOR) {
        return status != STATUS_OK ? status : STATUS_WRONG_ROLE;
    }
    const uint32_t policy = (record->policy & ~fields->clear) | fields->set;
    if ((fields->set & POLICY_APPROVALS) != 0 && (charter.quorum < 2 || approvals_in(policy) > WIRE_MOST_APPROVALS)) {
        return charter.quorum < 2 ? STATUS_NO_QUORUM : STATUS_OUT_OF_RANGE;
    }
    const bool moves_approvals = (fields->set & POLICY_APPROVALS) != 0 || fields->owner.size != 0;
    if (moves_approvals && approvals_in(policy) > users_count_admins(users_with_id(owner.identity.id))) {
        return STATUS_TOO_FEW_ADMINS;
    }
    operations_end_of_key(record->handle);
    return stored_set_policy(stored_slot(record->handle), owner.identity.id, policy);
}

enum status handle_narrow_policy(struct request *request, const struct narrow_policy_fields *fields)
{
    const struct record *record = request->record;
    if ((fields->set & ~(uint32_t)(POLICY_USES | POLICY_NO_BACKUP | POLICY_HEDGED)) != 0 ||
        (fields->clear & ~(uint32_t)POLICY_HEDGED) != 0) {
        return STATUS_OUT_OF_RANGE;
    }
    operations_end_of_key(record->handle);
    return stored_set_policy(stored_slot(record->handle), record->owner,
                             (record->policy & ~fields->clear) | fields->set);
}

enum status handle_rename_key(struct request *request, const struct rename_key_fields *fields)
{
    if (!record_may_have_name(fields->new_name)) {
        return STATUS_BAD_NAME;
    }
    struct key_entry other;
    if (stored_find(fields->new_name, &other) != STATUS_UNKNOWN_NAME) {
        return STATUS_NAME_TAKEN;
    }
    return stored_rename(stored_slot(request->record->handle), fields->new_name);
}

static unsigned attachment_of(const struct request *request, uint32_t attachment)
{
    return stored_attachment(stored_slot(request->record->handle), (enum attachment)attachment);
}

/* The first page checks all of it. */
enum status handle_read_attachment(struct request *request, const struct read_attachment_fields *fields)
{
    if (fields->attachment >= ATTACHMENT_KINDS) {
        return STATUS_OUT_OF_RANGE;
    }
    const unsigned id = attachment_of(request, fields->attachment);
    const bool is_there = (request->record->policy & POLICY_VOLATILE) == 0 && records_have(id);
    const struct record_place place = is_there ? records_place(id) : (struct record_place){0};
    if (fields->offset % 4 != 0) {
        return STATUS_OUT_OF_RANGE;
    }
    const size_t rest = fields->offset < place.size ? place.size - fields->offset : 0;
    const size_t size = rest < WIRE_BULK_BYTES ? rest : WIRE_BULK_BYTES;
    uint8_t *data = write_space(&request->reply, size);
    write_number(&request->reply, place.size);
    write_number(&request->reply, place.digest);
    return is_there ? records_read_part(id, fields->offset, data, size) : STATUS_OK;
}

/* It is the last page that changes the attachment, and enters the log. */
static enum status attach(struct request *request, const struct write_attachment_fields *fields, enum remark remark)
{
    const size_t end = fields->offset + fields->data.size;
    if (fields->attachment >= ATTACHMENT_KINDS || fields->total > WIRE_ATTACHMENT_BYTES ||
        fields->offset > fields->total || end > fields->total || (end != fields->total && end % 4 != 0)) {
        return STATUS_OUT_OF_RANGE;
    }
    const unsigned id = attachment_of(request, fields->attachment);
    const enum status status =
        end == fields->total ? logging_announce(request, fields->total == 0 ? REMARK_REMOVED : remark) : STATUS_OK;
    if (status != STATUS_OK || fields->total == 0) {
        return status != STATUS_OK ? status : records_delete(id);
    }
    return records_write_piece(id, request->login->id, fields->total, fields->offset, fields->data);
}

enum status handle_write_attachment(struct request *request, const struct write_attachment_fields *fields)
{
    return attach(request, fields, REMARK_NONE);
}

enum status handle_restore_attachment(struct request *request, const struct restore_attachment_fields *fields)
{
    if (fields->attachment < ATTACHMENT_KINDS) {
        const unsigned id = attachment_of(request, fields->attachment);
        if (records_have(id) && records_check(id) == STATUS_OK) {
            return STATUS_NAME_TAKEN;
        }
    }
    const struct write_attachment_fields same = {fields->name, fields->attachment, fields->total, fields->offset,
                                                 fields->data};
    return attach(request, &same, REMARK_RESTORED);
}
