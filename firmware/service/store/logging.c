#include "service/store/logging.h"

#include <string.h>

#include "service/store/rules.h"
#include "store/batches.h"

static bool is_refusal(enum status status)
{
    return status == STATUS_LOGIN_NEEDED || status == STATUS_WRONG_ROLE || status == STATUS_NOT_OWNER ||
           status == STATUS_FORBIDDEN || status == STATUS_PROTECTED;
}

static struct deed deed_of(const struct request *request)
{
    const struct login *login = role_of(request) != 0 ? request->login : NULL;
    return (struct deed){login, request->logged.action, name_text(&request->logged.subject)};
}

static enum status conclude(struct request *request, enum status status)
{
    if (request->logged.position != 0) {
        batches_conclude(request->logged.position, status == STATUS_OK ? RESULT_OK : RESULT_FAILED);
    } else if (request->logged.is_counted && status != STATUS_OK) {
        const struct deed deed = deed_of(request);
        batches_take_back();
        batches_count(&deed, RESULT_FAILED);
    }
    memset(&request->logged, 0, sizeof request->logged);
    bytes_erase(request->record, offsetof(struct record, key));
    return status;
}

enum status logging_decision(struct request *request, const struct intent *intent, enum status decision)
{
    request->is_refused = decision != STATUS_OK;
    request->logged.conclude = conclude;
    request->logged.action = intent->opcode;
    if (store_state != STORE_READY || (intent->access == ACCESS_KEEPER_IF_NAMED && !names_stored_key(intent))) {
        return decision;
    }
    request->logged.subject = name_from(intent->name != NULL ? *intent->name : record_name(request->record));
    const struct deed deed = deed_of(request);
    const bool is_use =
        intent->logging == LOGGING_BATCHED || ((intent->use & USE_PRIVATE) != 0 && intent->logging != LOGGING_EACH);
    if (decision != STATUS_OK) {
        if (is_refusal(decision) || (deed.login != NULL && (is_use || intent->logging == LOGGING_EACH))) {
            batches_count(&deed, is_refusal(decision) ? RESULT_DENIED : RESULT_FAILED);
        }
        return decision;
    }
    if (is_use && intent->stage != STAGE_START) {
        batches_count(&deed, RESULT_OK);
        request->logged.is_counted = true;
    } else if (intent->logging == LOGGING_EACH) {
        request->logged.position = batches_announce(&deed);
    } else {
        return STATUS_OK;
    }
    /* Nothing may keep a user from wiping. */
    return intent->opcode == OPCODE_WIPE ? STATUS_OK : medium_status();
}
