/* Requests for operations on long data. One that uses a stored key's secret takes pieces only under the login that
 * started it, and in their order. So whoever is on the line can neither change a piece nor leave one out. */
#include "commands.h"

#include "keys/operations.h"
#include "link/exchange.h"
#include "port.h"
#include "service/authorise.h"
#include "service/store/pleas.h"
#include "store/store.h"

/* Each piece of a cipher's data starts from a cold cache, so other cases are kept out of its lines. */
#define RARELY(condition) __builtin_expect(condition, false)

enum { LONG_USES = USE_SIGN | USE_VERIFY | USE_ENCRYPT | USE_DECRYPT | USE_SECRET };

/* The log has the operation as the command that would do it in one request, or if it goes both ways as a cipher. */
static struct intent intent_for(uint32_t handle, uint32_t uses, enum stage stage)
{
    const uint8_t decrypting = (uses & USE_ENCRYPT) != 0 ? OPCODE_START : OPCODE_DECRYPT;
    const uint8_t ciphering = (uses & USE_DECRYPT) != 0 ? decrypting : OPCODE_ENCRYPT;
    const uint8_t signing = (uses & USE_SIGN) != 0 ? OPCODE_SIGN : OPCODE_VERIFY;
    return (struct intent){
        .use = (enum use)uses,
        .opcode = (uses & (USE_SIGN | USE_VERIFY)) != 0 ? signing : ciphering,
        .stage = (uint8_t)stage,
        .handle = handle,
    };
}

static enum status take_key(struct request *request, const struct start_fields *fields)
{
    const enum stage stage = (fields->use & USE_SECRET) != 0 ? STAGE_ONLY_START : STAGE_START;
    struct intent intent = intent_for(fields->handle, fields->use, stage);
    intent.parameters = &fields->parameters;
    intent.fields = fields;
    if ((fields->use & ~(uint32_t)USE_SECRET) == 0 || (fields->use & ~(uint32_t)LONG_USES) != 0) {
        return STATUS_MALFORMED;
    }
    if (fields->handle != 0) {
        return ((fields->use & USE_SECRET) != 0 ? authorise_twice : authorise_start)(request, &intent);
    }
    const struct algorithm *algorithm = algorithm_find(fields->kind);
    if (algorithm == NULL || algorithm->start == NULL || algorithm->finish != NULL) {
        return algorithm == NULL ? STATUS_NO_ALGORITHM : STATUS_WRONG_KEY_KIND;
    }
    request->algorithm = algorithm;
    request->record->key.kind = fields->kind;
    const enum status status = algorithm_load_key(algorithm, &request->record->key, fields->parts, false);
    record_seal(request->record);
    return status != STATUS_OK ? status : authorise_with_own_key(request, &intent);
}

enum status handle_start(struct request *request, const struct start_fields *fields)
{
    enum status status = take_key(request, fields);
    if (status != STATUS_OK) {
        return status;
    }
    struct running running;
    if (!operations_begin(request->record->key.kind, request->connection, &running)) {
        exchange_reclaim();
        if (!operations_begin(request->record->key.kind, request->connection, &running)) {
            return STATUS_OPERATIONS_FULL;
        }
    }
    const struct algorithm *algorithm = running.algorithm;
    struct operation *operation = running.operation;
    operation->uses = (uint16_t)fields->use;
    if ((fields->use & USE_PRIVATE) != 0) {
        /* It ends with its key, unless that is a secret key without a name, whose slot it does not need. */
        operation->key_handle = algorithm->finish != NULL || request->record->name_size != 0 ? fields->handle : 0;
        operation->handle |= fields->handle & WIRE_STORED_HANDLE;
        operation->login_id = request->login_id;
    }
    if (STORE_IS_BUILT && fields->use == USE_SIGN && (request->record->policy & POLICY_APPROVALS) != 0) {
        pleas_watch(operation->handle);
    }
    write_number(&request->reply, operation->handle);
    request->call.signature = &fields->signature;
    status = fields->signature.size <= algorithm->signature_limit
                 ? algorithm->start(running.place, &request->record->key, (enum use)fields->use, &request->call)
                 : STATUS_INVALID_SIGNATURE;
    status = request_put_key_away(request, status);
    if (status != STATUS_OK) {
        operations_end(operation);
    }
    return status;
}

static inline __attribute__((always_inline)) enum status
admit_piece(const struct request *request, struct operation *operation, uint32_t index, uint32_t step)
{
    if (RARELY((operation->handle & WIRE_STORED_HANDLE) != 0) &&
        (request->login == NULL || request->login_id != operation->login_id)) {
        return request->login == NULL ? STATUS_LOGIN_NEEDED : STATUS_STALE_HANDLE;
    }
    if (RARELY(index != operation->updates++)) {
        return STATUS_OUT_OF_ORDER;
    }
    const uint32_t use = (step == STEP_ENCRYPT ? USE_ENCRYPT : 0) | (step == STEP_DECRYPT ? USE_DECRYPT : 0);
    return RARELY((use & ~(uint32_t)operation->uses) != 0) ? STATUS_FORBIDDEN : STATUS_OK;
}

/* Decides again on a piece under a secret key, whose output is already in the reply, and with no instruction of
 * admit_piece(). So one fault lends the key to nobody else, and to no other use. */
__attribute__((cold, noinline)) static enum status
confirm_piece(struct request *request, const volatile struct operation *operation, uint32_t step, enum status status)
{
    request->has_secrets = true;
    const bool is_others = (operation->handle & WIRE_STORED_HANDLE) != 0 && request->login_id != operation->login_id;
    const bool is_other_use = (step == STEP_ENCRYPT && (operation->uses & USE_ENCRYPT) == 0) ||
                              (step == STEP_DECRYPT && (operation->uses & USE_DECRYPT) == 0);
    return status == STATUS_OK && (is_others || is_other_use) ? STATUS_FAULT : status;
}

enum status handle_update(struct request *request, const struct update_fields *fields)
{
    struct running running;
    if (!operations_find(request->connection, fields->operation, &running)) {
        return STATUS_STALE_HANDLE;
    }
    struct operation *operation = running.operation;
    enum status status = admit_piece(request, operation, fields->index, fields->step);
    if (status == STATUS_OK) {
        status = running.algorithm->update(running.place, (enum step)fields->step, &fields->data, &request->reply);
    }
    /* A secret key's operation never stalls, and the pieces of a cipher that brought its key leave nothing behind. */
    if (RARELY(running.algorithm->finish != NULL)) {
        request->has_secrets |= operation->key_handle != 0;
        operation->touched = port_milliseconds();
        if (STORE_IS_BUILT && status == STATUS_OK) {
            pleas_see_piece(fields);
        }
    } else if ((operation->uses & USE_SECRET) != 0) {
        status = confirm_piece(request, operation, fields->step, fields->step == STEP_LAST ? STATUS_MALFORMED : status);
    }
    if (RARELY(status != STATUS_OK)) {
        operations_end(operation);
    }
    return status;
}

static enum status finish(struct request *request, const struct running *running, const struct finish_fields *fields)
{
    const struct algorithm *algorithm = running->algorithm;
    const struct operation *operation = running->operation;
    if (algorithm->finish == NULL) {
        const enum step step = (enum step)fields->step;
        return confirm_piece(request, operation, step,
                             algorithm->update(running->place, step, &fields->data, &request->reply));
    }
    if (operation->key_handle == 0) {
        return algorithm->finish(running->place, NULL, &fields->data, &request->reply);
    }
    struct intent intent = intent_for(operation->key_handle, operation->uses, STAGE_FINISH);
    intent.fields = fields;
    const enum status status = authorise_twice(request, &intent);
    if (status != STATUS_OK || request->algorithm != algorithm) {
        return status != STATUS_OK ? status : STATUS_FAULT;
    }
    return algorithm->finish(running->place, &request->record->key, &fields->data, &request->reply);
}

enum status handle_finish(struct request *request, const struct finish_fields *fields)
{
    struct running running;
    if (!operations_find(request->connection, fields->operation, &running)) {
        return STATUS_STALE_HANDLE;
    }
    struct operation *operation = running.operation;
    enum status status = admit_piece(request, operation, fields->index, fields->step);
    status = status != STATUS_OK ? status : finish(request, &running, fields);
    operations_end(operation);
    return status;
}

enum status handle_update_sealed(struct request *request, const struct update_sealed_fields *fields)
{
    return handle_update(request,
                         &(struct update_fields){fields->operation, fields->index, fields->step, fields->data});
}

enum status handle_update_by_ccm(struct request *request, const struct update_by_ccm_fields *fields)
{
    return handle_update(request,
                         &(struct update_fields){fields->operation, fields->index, fields->step, fields->data});
}

enum status handle_finish_sealed(struct request *request, const struct finish_sealed_fields *fields)
{
    return handle_finish(request,
                         &(struct finish_fields){fields->operation, fields->index, fields->step, fields->data});
}

enum status handle_abort(struct request *request, const struct abort_fields *fields)
{
    struct running running;
    if (!operations_find(request->connection, fields->operation, &running)) {
        return STATUS_STALE_HANDLE;
    }
    operations_end(running.operation);
    return STATUS_OK;
}
