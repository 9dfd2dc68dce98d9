#include "service/store/quorum.h"

#include <string.h>

#include "fields.h"
#include "service/store/pleas.h"
#include "service/store/sender.h"
#include "store/charter.h"
#include "store/store.h"
#include "store/stored_keys.h"

/* A volatile key ends with the power anyway, and an entry may have only attachments. */
static bool deletes_stored_key(const struct request *request, const struct intent *intent)
{
    struct key_entry entry;
    return intent->use == USE_ERASE && intent->name != NULL && (request->record->policy & POLICY_VOLATILE) == 0 &&
           (stored_read_entry(stored_slot(request->record->handle), &entry) != STATUS_OK || entry.kind != 0);
}

static bool needs_quorum(const struct request *request, const struct intent *intent)
{
    if ((intent->access & ACCESS_ROLES) == ACCESS_SELF_OR_ADMIN && sender_has_name(request, *intent->name)) {
        return false;
    }
    return (intent->access & ACCESS_WITH_QUORUM) != 0 ||
           (is_stored_handle(request->record->handle) &&
            (intent->use == USE_EXPORT || deletes_stored_key(request, intent)));
}

/* How many admins besides the sender must agree. */
__attribute__((noinline)) static uint32_t count_needed(const struct request *request, const struct intent *intent)
{
    const uint32_t for_key = (intent->use & USE_PRIVATE) != 0 ? approvals_in(request->record->policy) : 0;
    const bool is_governed = store_state == STORE_READY && charter.quorum > 1 && needs_quorum(request, intent);
    const uint32_t for_store = is_governed ? charter.quorum - (role_of(request) == ROLE_ADMIN) : 0;
    return for_key > for_store ? for_key : for_store;
}

/* The plea is made twice, so that one fault cannot pass other arguments for those that were approved. */
static enum status take_permit(struct request *request, const struct intent *intent, uint32_t needed)
{
    struct plea plea;
    struct petition *taken = NULL;
    enum status status = pleas_make(request, intent, &plea);
    status = status != STATUS_OK ? status : approvals_ask(request->login, &plea, needed, &taken);
    status = status != STATUS_OK ? status : pleas_make(request, intent, &plea);
    if (status == STATUS_OK && taken != NULL && bytes_equal(&plea, &taken->plea, sizeof plea)) {
        request->logged.permit = taken;
    }
    return status;
}

/* What the following requests must match is then the permit's binding. */
static enum status open_permit(struct request *request, const struct intent *intent, uint32_t needed,
                               const void *binding)
{
    const enum status status = take_permit(request, intent, needed);
    struct petition *permit = request->logged.permit;
    if (permit == NULL) {
        return status;
    }
    permit->plea.detail.request = permit->id;
    batches_record_detail(&(struct deed){request->login, intent->opcode, BYTES_OF_TEXT("")}, RESULT_OK,
                          &permit->plea.detail);
    memcpy(&permit->plea.binding, binding, sizeof permit->plea.binding);
    approvals_open(permit);
    return medium_status();
}

/* One backup is what is sealed under one key. */
static enum status admit_to_backup(struct request *request, const struct intent *intent, uint32_t needed)
{
    const struct export_item_fields *fields = intent->fields;
    const struct aead_key binding = pleas_hash(BYTES_OF_TEXT(""), fields->backup_key);
    struct petition *permit = approvals_find_open(request->login->user_id, OPCODE_EXPORT_ITEM);
    if (permit == NULL || !bytes_equal(&binding, &permit->plea.binding, sizeof binding)) {
        return open_permit(request, intent, needed, &binding);
    }
    const struct aead_key again = pleas_hash(BYTES_OF_TEXT(""), fields->backup_key);
    request->logged.permit = bytes_equal(&permit->plea.binding, &again, sizeof again) ? permit : NULL;
    return STATUS_OK;
}

__attribute__((noinline)) static bool is_next_item(const struct petition *permit,
                                                   const struct restore_item_fields *fields)
{
    const struct aead_key link = pleas_hash(fields->link, fields->item);
    return fields->link.size == sizeof link && bytes_equal(&link, &permit->plea.binding, sizeof link);
}

static enum status admit_to_restore(struct request *request, const struct intent *intent)
{
    struct petition *permit = approvals_find_open(request->login->user_id, OPCODE_BEGIN_RESTORE);
    const struct restore_item_fields *fields = intent->fields;
    if (permit == NULL || (intent->opcode == OPCODE_RESTORE_ITEM && !is_next_item(permit, fields))) {
        return STATUS_NOT_APPROVED;
    }
    if (intent->opcode == OPCODE_RESTORE_ITEM) {
        if (!is_next_item(permit, fields)) {
            return STATUS_FAULT;
        }
        memcpy(&permit->plea.binding, fields->link.data, sizeof permit->plea.binding);
    }
    request->logged.permit = permit;
    return STATUS_OK;
}

__attribute__((cold, noinline)) enum status quorum_admit(struct request *request, const struct intent *intent)
{
    const uint32_t needed = intent->stage != STAGE_START ? count_needed(request, intent) : 0;
    if (needed == 0 || role_of(request) == 0) {
        return needed == 0 ? STATUS_OK : STATUS_LOGIN_NEEDED;
    }
    request->has_secrets = true; /* Writing to the log leaves its key on the stack. */
    switch (intent->opcode) {
    case OPCODE_EXPORT_ITEM:
        return admit_to_backup(request, intent, needed);
    case OPCODE_BEGIN_RESTORE: {
        const struct bytes link = ((const struct begin_restore_fields *)intent->fields)->link;
        return link.size == sizeof(struct aead_key) ? open_permit(request, intent, needed, link.data)
                                                    : STATUS_MALFORMED;
    }
    case OPCODE_RESTORE_ITEM:
    case OPCODE_RESTORE_ATTACHMENT:
    case OPCODE_FINISH_RESTORE:
        return admit_to_restore(request, intent);
    default:
        return take_permit(request, intent, needed);
    }
}

__attribute__((cold, noinline)) enum status quorum_confirm(const struct request *request, const struct intent *intent)
{
    const struct petition *permit = request->logged.permit;
    const uint32_t needed = intent->access != ACCESS_APPROVED_LATER ? count_needed(request, intent) : 0;
    if (needed == 0) {
        return STATUS_OK;
    }
    const bool is_approved = permit != NULL && permit->standing >= STANDING_TAKEN && permit->count >= needed &&
                             role_of(request) != 0 && permit->plea.user_id == request->login->user_id;
    return is_approved ? STATUS_OK : STATUS_NOT_APPROVED;
}

/* The permit's detail starts with the numbers of users and of keys that are left. */
enum status quorum_count_item(const struct request *request, enum item kind)
{
    if (request->logged.permit == NULL) {
        return STATUS_OK;
    }
    uint32_t *left = (uint32_t *)request->logged.permit->plea.detail.bytes + (kind != ITEM_USER);
    if (*left == 0) {
        return STATUS_NOT_APPROVED;
    }
    --*left;
    return STATUS_OK;
}

void quorum_close(const struct request *request)
{
    if (request->logged.permit != NULL) {
        request->logged.permit->standing = STANDING_TAKEN;
    }
}

__attribute__((cold, noinline)) void quorum_conclude(const struct request *request, enum status status)
{
    struct petition *permit = request->logged.permit;
    if (permit->standing == STANDING_TAKEN && quorum_defers(status)) {
        permit->standing = STANDING_WAITING;
    } else if (permit->standing == STANDING_TAKEN) {
        approvals_end(permit);
    }
}
