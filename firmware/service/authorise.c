#include "service/authorise.h"

#include "keys/table.h"
#include "service/store/logging.h"
#include "service/store/quorum.h"
#include "service/store/rules.h"

static enum status take_parameters(struct request *request, const struct intent *intent)
{
    const struct algorithm *algorithm = request->algorithm;
    struct reader reader = reader_of(*intent->parameters);
    if (algorithm->read_parameters != NULL) {
        algorithm->read_parameters(&reader, &request->call.parameters);
    }
    if (!read_all(&reader)) {
        return STATUS_MALFORMED;
    }
    request->call.is_stored =
        is_stored_handle(request->record->handle) && (request->record->policy & POLICY_VOLATILE) == 0;
    return algorithm->rules != NULL ? algorithm->rules(&request->record->key, intent->use, &request->call.parameters)
                                    : STATUS_OK;
}

enum status authorise_with_own_key(struct request *request, const struct intent *intent)
{
    if ((intent->use & USE_PRIVATE) != 0 && !request->record->key.is_private) {
        return STATUS_NOT_PRIVATE;
    }
    const uint32_t uses = intent->stage == STAGE_WHOLE ? request->algorithm->uses : request->algorithm->long_uses;
    if ((intent->use & ~uses) != 0) {
        return STATUS_WRONG_KEY_KIND;
    }
    return intent->parameters != NULL ? take_parameters(request, intent) : STATUS_OK;
}

__attribute__((noinline)) static enum status authorise_key(struct request *request, const struct intent *intent)
{
    uint32_t handle = intent->handle;
    enum status status = intent->name != NULL ? keys_find(*intent->name, &handle) : STATUS_OK;
    if (status == STATUS_OK) {
        status = keys_fetch(handle, request->record);
    }
    if (status != STATUS_OK) {
        return status;
    }
    request->algorithm = algorithm_find(request->record->key.kind);
    if (request->algorithm == NULL) {
        request_drop_key(request);
        return STATUS_FAULT;
    }
    if (request->record->owner != request->connection && request->record->owner != 0) {
        return STATUS_STALE_HANDLE; /* Another connection's key is not even known to be there. */
    }
    return authorise_with_own_key(request, intent);
}

__attribute__((noinline)) static enum status authorise_with_store(struct request *request, const struct intent *intent)
{
    enum status status = rules_admit(request, intent);
    if (status == STATUS_OK && request->algorithm != NULL) {
        status = authorise_with_own_key(request, intent);
    }
    if (quorum_may_govern(request, intent->use, intent->access) && status == STATUS_OK) {
        status = quorum_admit(request, intent);
    }
    return logging_decision(request, intent, status);
}

/* Inlined, so that it costs a command without a key or a role nothing. */
__attribute__((always_inline)) enum status authorise(struct request *request, const struct intent *intent)
{
    if (STORE_IS_BUILT && concerns_store(intent)) {
        return authorise_with_store(request, intent);
    }
    return intent->use == USE_NONE ? STATUS_OK : authorise_key(request, intent);
}

__attribute__((always_inline)) enum status authorise_again(struct request *request, enum use use, uint32_t access,
                                                           const struct bytes *name)
{
    const bool is_restricted = access != ACCESS_ANYONE || ((use & (USE_PRIVATE | USE_ERASE | USE_ATTACH)) != 0 &&
                                                           is_stored_handle(request->record->handle));
    return STORE_IS_BUILT && is_restricted ? rules_confirm(request, use, access, name) : STATUS_OK;
}

enum status authorise_next_member(struct request *request)
{
    if ((request->record->policy & POLICY_APPROVALS) != 0) {
        return STATUS_FAULT;
    }
    return STORE_IS_BUILT && request->logged.is_counted ? logging_count_again(request) : STATUS_OK;
}

static inline enum status decide_twice(struct request *request, const struct intent *intent, uint32_t access)
{
    const enum status status = authorise(request, intent);
    const bool is_restricted = STORE_IS_BUILT && status == STATUS_OK && is_stored_handle(request->record->handle);
    return is_restricted ? rules_confirm(request, intent->use, access, NULL) : status;
}

__attribute__((noinline)) enum status authorise_twice(struct request *request, const struct intent *intent)
{
    return decide_twice(request, intent, ACCESS_ANYONE);
}

__attribute__((noinline)) enum status authorise_start(struct request *request, const struct intent *intent)
{
    return decide_twice(request, intent, ACCESS_APPROVED_LATER);
}

enum status authorise_second(struct request *request, uint32_t handle, enum use use)
{
    const enum status status = request_put_key_away(request, STATUS_OK);
    if (status != STATUS_OK || is_stored_handle(handle)) {
        return status != STATUS_OK ? status : STATUS_STALE_HANDLE;
    }
    return authorise_key(request, &(const struct intent){.use = use, .handle = handle});
}
