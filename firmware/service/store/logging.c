#include "service/store/logging.h"

#include <string.h>

#include "service/store/details.h"
#include "service/store/pleas.h"
#include "service/store/quorum.h"
#include "service/store/rules.h"
#include "store/approvals.h"

static bool is_refusal(enum status status)
{
    return status == STATUS_LOGIN_NEEDED || status == STATUS_WRONG_ROLE || status == STATUS_NOT_OWNER ||
           status == STATUS_FORBIDDEN || status == STATUS_PROTECTED || status == STATUS_NOT_EXPORTABLE ||
           status == STATUS_NOT_APPROVED;
}

static struct deed deed_of(const struct request *request)
{
    const struct login *login = role_of(request) != 0 ? request->login : NULL;
    return (struct deed){login, request->logged.action, name_text(&request->logged.subject)};
}

enum status logging_announce(struct request *request, enum remark remark)
{
    const struct deed deed = deed_of(request);
    request->logged.position = batches_announce(&deed, &(struct detail){0, remark != REMARK_NONE, {remark}});
    return medium_status();
}

enum status logging_conclude(struct request *request, enum status status)
{
    batches_conclude(request->logged.position, status == STATUS_OK ? RESULT_OK : RESULT_FAILED);
    request->logged.position = 0;
    return status;
}

__attribute__((cold, noinline)) static void announce(struct request *request, const struct intent *intent)
{
    const struct petition *permit = request->logged.permit;
    struct deed deed = deed_of(request);
    struct detail detail = permit != NULL ? permit->plea.detail : details_of(request, intent);
    if (permit != NULL) {
        deed.action = permit->plea.action;
        detail.request = permit->id;
    } else if (intent->opcode == OPCODE_WRAP && deed.login != NULL) {
        /* It tells where the key goes, as it would to those who approve. */
        struct plea plea;
        (void)pleas_make(request, intent, &plea);
        detail = plea.detail;
    }
    request->logged.position = batches_announce(&deed, &detail);
}

static enum status conclude(struct request *request, enum status status)
{
    if (request->logged.position != 0) {
        (void)logging_conclude(request, status);
    } else if (request->logged.is_counted && status != STATUS_OK) {
        const struct deed deed = deed_of(request);
        batches_take_back();
        batches_count(&deed, 0, RESULT_FAILED);
    }
    if (request->logged.permit != NULL) {
        quorum_conclude(request, status);
    }
    memset(&request->logged, 0, sizeof request->logged);
    bytes_erase(request->record, offsetof(struct record, key));
    return status;
}

enum status logging_decision(struct request *request, const struct intent *intent, enum status decision)
{
    request->is_refused = decision != STATUS_OK;
    request->logged.conclude = conclude;
    request->logged.action = details_action(intent);
    if (store_state != STORE_READY || (intent->access == ACCESS_KEEPER_IF_NAMED && !names_stored_key(intent))) {
        return decision;
    }
    request->logged.subject = name_from(intent->name != NULL ? *intent->name : record_name(request->record));
    const struct deed deed = deed_of(request);
    const bool is_use =
        intent->logging == LOGGING_BATCHED || ((intent->use & USE_PRIVATE) != 0 && intent->logging != LOGGING_EACH);
    if (decision != STATUS_OK) {
        const bool is_failure = deed.login != NULL && (is_use || intent->logging == LOGGING_EACH);
        if (is_refusal(decision) || (is_failure && !quorum_defers(decision))) {
            batches_count(&deed, 0, is_refusal(decision) ? RESULT_DENIED : RESULT_FAILED);
        }
        return decision;
    }
    const bool is_approved = request->logged.permit != NULL && request->logged.permit->standing == STANDING_TAKEN;
    if (is_use && intent->stage != STAGE_START && !is_approved) {
        batches_count(&deed, request->record->handle, RESULT_OK);
        request->logged.is_counted = true;
    } else if (intent->logging == LOGGING_EACH || is_approved) {
        announce(request, intent);
    } else {
        return STATUS_OK;
    }
    /* Nothing may keep a user from wiping. */
    return intent->opcode == OPCODE_WIPE ? STATUS_OK : medium_status();
}

enum status logging_count_again(struct request *request)
{
    if (batches_count_again()) {
        return STATUS_OK;
    }
    const struct deed deed = deed_of(request);
    batches_count(&deed, request->record->handle, RESULT_OK);
    return medium_status();
}
