/* Ciphers, and messages in pieces. They are in the service's table of operations, under a connection of their own. */
#include "keys/operations.h"
#include "library/call.h"
#include "port.h"

#define CONNECTION UINT32_MAX /* The service counts its own up from 1. */

enum { LONG_USES = USE_SIGN | USE_VERIFY | USE_ENCRYPT | USE_DECRYPT };

struct starting {
    struct monpro_operation *operation;
    uint32_t uses;
    const union monpro_parameters *parameters;
    struct monpro_bytes signature;
};

static enum status start(struct library_call *call, const void *arguments)
{
    const struct starting *starting = arguments;
    uint32_t uses = starting->uses;
    if (uses == 0 || (uses & ~(uint32_t)LONG_USES) != 0) {
        return STATUS_OUT_OF_RANGE;
    }
    enum status status = library_take_key(call, starting->operation->key, uses, true);
    if (status == STATUS_OK) {
        uses |= algorithm_is_secret(call->algorithm) ? USE_SECRET : 0;
        status = library_take_parameters(call, uses, starting->parameters);
    }
    if (status != STATUS_OK || starting->signature.size > call->algorithm->signature_limit) {
        return status != STATUS_OK ? status : STATUS_INVALID_SIGNATURE;
    }
    if (starting->signature.size != 0 && (uses & USE_SECRET) != 0) { /* It would never be looked at. */
        return STATUS_MALFORMED;
    }
    const struct bytes signature = library_put_string(&call->inputs, starting->signature);
    call->call.signature = &signature;
    struct running running;
    if (call->inputs.failed || !operations_begin(call->record->key.kind, CONNECTION, &running)) {
        return call->inputs.failed ? STATUS_MESSAGE_TOO_LONG : STATUS_OPERATIONS_FULL;
    }
    running.operation->uses = (uint16_t)uses;
    status = running.algorithm->start(running.place, &call->record->key, (enum use)uses, &call->call);
    status = library_give_reply(call, status, NULL);
    if (status == STATUS_OK) {
        starting->operation->handle = running.operation->handle;
    } else {
        operations_end(running.operation);
    }
    return status;
}

enum monpro_status monpro_start(struct monpro_operation *operation, const struct monpro_key *key, uint32_t uses,
                                const union monpro_parameters *parameters, struct monpro_bytes signature)
{
    *operation = (struct monpro_operation){0, key};
    return library_call(start, &(const struct starting){operation, uses, parameters, signature}, NULL);
}

struct piece {
    const struct monpro_operation *operation;
    enum step step;
    struct monpro_bytes data;
    struct monpro_output *output;
    bool is_last;
};

static enum status take_piece(struct library_call *call, const struct running *running, const struct piece *piece)
{
    const struct algorithm *algorithm = running->algorithm;
    const uint32_t uses = running->operation->uses;
    const uint32_t use =
        (piece->step == STEP_ENCRYPT ? USE_ENCRYPT : 0) | (piece->step == STEP_DECRYPT ? USE_DECRYPT : 0);
    if ((use & ~uses) != 0 || piece->data.size > WIRE_PIECE_BYTES) {
        return (use & ~uses) != 0 ? STATUS_FORBIDDEN : STATUS_OUT_OF_RANGE;
    }
    /* A MAC that finished with another step would be MONPRO_OK, with no tag compared. */
    const bool is_mac = (uses & USE_SECRET) != 0 && (uses & (USE_SIGN | USE_VERIFY)) != 0;
    if (piece->is_last ? is_mac && piece->step != STEP_LAST : piece->step == STEP_LAST) {
        return STATUS_MALFORMED;
    }
    const struct bytes data = library_put_string(&call->inputs, piece->data);
    const bool is_secret = algorithm_is_secret(algorithm);
    enum status status =
        library_open_reply(call, is_secret ? data.size + LIBRARY_MOST_GROWTH : algorithm->signature_limit);
    if (status != STATUS_OK || is_secret || !piece->is_last) {
        return status != STATUS_OK ? status : algorithm->update(running->place, piece->step, &data, &call->reply);
    }
    if ((uses & USE_PRIVATE) == 0) {
        return algorithm->finish(running->place, NULL, &data, &call->reply);
    }
    status = library_take_key(call, piece->operation->key, uses, true);
    if (status != STATUS_OK || call->algorithm != algorithm) {
        return status != STATUS_OK ? status : STATUS_WRONG_KEY_KIND;
    }
    return algorithm->finish(running->place, &call->record->key, &data, &call->reply);
}

static enum status go_on(struct library_call *call, const void *arguments)
{
    const struct piece *piece = arguments;
    struct running running;
    if (!operations_find(CONNECTION, piece->operation->handle, &running)) {
        return STATUS_STALE_HANDLE;
    }
    running.operation->touched = port_milliseconds();
    const enum status status = library_give_reply(call, take_piece(call, &running, piece), piece->output);
    if (status != STATUS_OK || piece->is_last) {
        operations_end(running.operation);
    }
    return status;
}

enum monpro_status monpro_update(struct monpro_operation *operation, enum monpro_step step, struct monpro_bytes data,
                                 struct monpro_output *output)
{
    return library_call(go_on, &(const struct piece){operation, (enum step)step, data, output, false}, output);
}

enum monpro_status monpro_finish(struct monpro_operation *operation, enum monpro_step step, struct monpro_bytes data,
                                 struct monpro_output *output)
{
    return library_call(go_on, &(const struct piece){operation, (enum step)step, data, output, true}, output);
}

static enum status end(struct library_call *call, const void *arguments)
{
    (void)call;
    const struct monpro_operation *operation = arguments;
    struct running running;
    if (!operations_find(CONNECTION, operation->handle, &running)) {
        return STATUS_STALE_HANDLE;
    }
    operations_end(running.operation);
    return STATUS_OK;
}

enum monpro_status monpro_abort(struct monpro_operation *operation)
{
    return library_call(end, operation, NULL);
}
