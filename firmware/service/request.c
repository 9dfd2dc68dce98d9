#include "service/request.h"

#include "keys/table.h"
#include "port.h"
#include "weaknesses.h"

static enum status report(void *context, uint32_t count)
{
    struct request *request = context;
    request->progress = count != 0 ? count : 1;
    port_keep_alive();
    return request->abandoned ? STATUS_CANCELLED : STATUS_OK;
}

struct progress request_progress(struct request *request)
{
    return (struct progress){report, request};
}

void request_drop_key(struct request *request)
{
    bytes_erase(request->record, sizeof *request->record);
    request->algorithm = NULL;
}

enum status request_put_key_away(struct request *request, enum status status)
{
    if (request->algorithm == NULL) {
        return status;
    }
    if (!(SHARES_ARE_BUILT && request->renews_shares ? keys_return_cached : record_retire)(request->record)) {
        request_drop_key(request);
        status = STATUS_FAULT;
    }
    request->algorithm = NULL;
    request->renews_shares = false;
    return status;
}

static inline __attribute__((always_inline)) enum status conclude(struct request *request, enum status status)
{
    status = request->algorithm != NULL ? request_put_key_away(request, status) : status;
    return request->logged.conclude != NULL ? request->logged.conclude(request, status) : status;
}

static inline __attribute__((always_inline)) enum status dispatch(struct request *request, struct reader *reader)
{
    const struct command command = command_find(read_number(reader));
    if (command.run == NULL) {
        return STATUS_UNKNOWN_COMMAND;
    }
    request->has_secrets |= command.secret;
    return conclude(request, command.run(request, reader));
}

__attribute__((noinline)) enum status request_parse(const struct reader *reader, const struct request_layout *layout,
                                                    void *fields)
{
    if (!read_fields(reader, layout, fields)) {
        return STATUS_MALFORMED;
    }
    return fields_match(reader, layout, fields) ? STATUS_OK : STATUS_FAULT;
}

__attribute__((noinline)) bool request_has_used(const struct request *request, uint32_t handle,
                                                const struct bytes *parameters, const struct bytes *input)
{
    if (parameters->size != 0) {
        struct reader reader = reader_of(*parameters);
        union parameters again = request->call.parameters;
        request->algorithm->read_parameters(&reader, &again);
        if (!bytes_equal(&again, &request->call.parameters, sizeof again)) {
            return false;
        }
    }
    return request->record->handle == handle && request->call.input == input;
}

static bool is_sound_batch(struct bytes members)
{
    struct reader reader = reader_of(members);
    for (unsigned count = 0; count != WIRE_BATCH_INPUTS && reader.next != reader.end; count++) {
        read_string(&reader, members.size);
    }
    return read_all(&reader);
}

static __attribute__((noinline)) uint32_t sum_of_members(struct bytes members)
{
    const volatile uint32_t *word = (const uint32_t *)members.data;
    uint32_t sum = 0;
    for (size_t left = members.size / 4 % 4; left != 0; left--) {
        sum += *word++;
    }
    for (const uint32_t *end = (const uint32_t *)(members.data + members.size); word != end; word += 4) {
        sum += word[0] + word[1] + word[2] + word[3];
    }
    return sum;
}

static struct bytes input_after(const struct batch_run *batch)
{
    const uint32_t *next = after_string(batch->place);
    return next < batch->members.end ? (struct bytes){(const uint8_t *)(next + 1), *next} : (struct bytes){0};
}

static enum status run_members(struct request *request, batch_member *run, const void *fields,
                               const struct bytes *members)
{
    struct batch_run batch = {fields, reader_of(*members), NULL, false};
    batch.place = (const uint32_t *)((const volatile struct bytes *)members)->data;
    struct writer *reply = &request->reply;
    /* In no register, where a fault could make it the place of a secret. */
    uint32_t *const volatile replies = write_open(reply);
    /* A fault in one member may write over the input of a later one, whose two readings would then agree. */
    const uint32_t sum = sum_of_members(*members);
    bool has_dropped_key = false;
    for (; batch.members.next != batch.members.end && !reply->failed; batch.place = after_string(batch.place)) {
        uint32_t *const start = reply->next;
        request->call.ahead->input = input_after(&batch);
        const enum status status = run(request, &batch);
        if (!batch.has_begun) {
            return status != STATUS_OK ? status : STATUS_FAULT;
        }
        if (status == STATUS_OK && (request->record->policy & POLICY_APPROVALS) == 0) {
            continue;
        }
        /* Earlier members have used this copy of the key too, so nothing leaves if it has changed. */
        if (request_put_key_away(request, STATUS_OK) != STATUS_OK) {
            return STATUS_FAULT;
        }
        has_dropped_key = true;
        (void)conclude(request, status);
        if (status != STATUS_OK) {
            bytes_erase(start, (size_t)(reply->next - start) * 4);
            reply->next = start;
            write_space(reply, 0);
            write_number(reply, status);
        }
    }
    write_close(reply, replies);
    request->is_refused = false; /* No fault makes a member's empty string read as success. */
    request->has_only_used_key &= !has_dropped_key;
    return sum_of_members(*members) == sum ? STATUS_OK : STATUS_FAULT;
}

enum status request_run_batch(struct request *request, batch_member *run, const void *fields,
                              const struct bytes *members)
{
    struct lookahead ahead = {0};
    request->call.ahead = &ahead;
    const enum status status = is_sound_batch(*members) ? run_members(request, run, fields, members) : STATUS_MALFORMED;
    request->call.ahead = NULL;
    return status;
}

static inline __attribute__((always_inline)) enum status finish_reply(struct writer *reply, enum status status)
{
    if (status == STATUS_OK && !reply->failed) {
        return STATUS_OK;
    }
    bytes_erase(reply->start, (size_t)((reply->failed ? reply->end : reply->next) - reply->start) * 4);
    reply->next = reply->start;
    return status != STATUS_OK ? status : STATUS_REPLY_TOO_LONG;
}

enum status request_run(struct request *request)
{
    const struct workspace *workspace = request->workspace;
    if (workspace->request_size % 4 != 0) {
        return STATUS_MALFORMED;
    }
    struct reader reader = {workspace->request, workspace->request + (workspace->request_size / 4), false};
    const enum status status = dispatch(request, &reader);
    if (request->has_secrets && !WEAKENED(NO_ERASURE)) {
        /* The cache may then keep stale copies of a login's keys, but the login's end erases those. */
        (request->has_only_used_key && status == STATUS_OK ? port_erase_stack : port_erase_stale_data)();
    }
    return finish_reply(&request->reply, status);
}

enum status request_run_inner(struct request *request, struct reader *reader)
{
    const enum status status = dispatch(request, reader);
    request->has_only_used_key &= status == STATUS_OK;
    return finish_reply(&request->reply, status);
}
