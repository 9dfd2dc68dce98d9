#include "library/call.h"

#include <string.h>

#include "hash/hash.h"
#include "library_table.h"
#include "port.h"
#include "random/random.h"

enum { LINE_WORDS = RECORD_UNIT / 4 };

enum monpro_status library_call(library_work *work, const void *arguments, struct monpro_output *output)
{
    if (output != NULL) {
        output->size = 0;
    }
    return (enum monpro_status)port_call_library(work, arguments);
}

enum status library_run(library_work *work, const void *arguments, struct library_memory memory)
{
    struct library_call call = {.inputs = {memory.words, memory.words, memory.words + (memory.size / 4), false}};
    random_maintain();
    const enum status status = work(&call, arguments);
    const uint32_t *used = call.reply.start == NULL ? call.inputs.next : call.reply.next;
    bytes_erase(memory.words, call.reply.failed ? memory.size : (size_t)(used - memory.words) * 4);
    return status;
}

void library_put_number(struct writer *inputs, uint32_t number)
{
    inputs->failed |= inputs->next == inputs->end;
    if (!inputs->failed) {
        write_number(inputs, number);
    }
}

struct bytes library_put_string(struct writer *inputs, struct monpro_bytes string)
{
    inputs->failed |= inputs->next == inputs->end || string.size > (size_t)(inputs->end - inputs->next - 1) * 4;
    if (inputs->failed) {
        return (struct bytes){(const uint8_t *)inputs->start, 0};
    }
    uint8_t *copy = write_space(inputs, string.size);
    if (string.size != 0) {
        memcpy(copy, string.data, string.size);
    }
    return (struct bytes){copy, string.size};
}

/* An engine may write the reply behind the data cache's back, so it starts a line of its own, and none is cached. */
enum status library_open_reply(struct library_call *call, size_t longest)
{
    const struct writer *inputs = &call->inputs;
    uint32_t *start = inputs->start + ((inputs->next - inputs->start + LINE_WORDS - 1) & -LINE_WORDS);
    if (inputs->failed || (size_t)(inputs->end - start) * 4 < 4 + longest) {
        return STATUS_MESSAGE_TOO_LONG;
    }
    call->reply = (struct writer){start, start, inputs->end, false};
    port_invalidate_data_cache();
    return STATUS_OK;
}

static bool key_is_intact(const struct monpro_key *key)
{
    const struct record *record = key->memory;
    const size_t size = record->size;
    return size <= key->capacity && record_may_have_size(size) && record_is_intact(record, size);
}

enum status library_give_reply(struct library_call *call, enum status status, struct monpro_output *output)
{
    if (call->key != NULL && !key_is_intact(call->key)) {
        library_erase_key(call->key);
        return STATUS_FAULT;
    }
    if (status != STATUS_OK || call->reply.failed) {
        return status != STATUS_OK ? status : STATUS_MESSAGE_TOO_LONG;
    }
    size_t size = 0;
    for (struct reader reader = {call->reply.start, call->reply.next, false}; reader.next != reader.end;) {
        size += read_string(&reader, SIZE_MAX).size;
    }
    if (size > (output != NULL ? output->capacity : 0)) {
        return STATUS_REPLY_TOO_LONG;
    }
    for (struct reader reader = {call->reply.start, call->reply.next, false}; size != 0 && reader.next != reader.end;) {
        const struct bytes string = read_string(&reader, SIZE_MAX);
        memcpy((uint8_t *)output->data + output->size, string.data, string.size);
        output->size += string.size;
    }
    return STATUS_OK;
}

void library_erase_key(const struct monpro_key *key)
{
    bytes_erase(key->memory, key->capacity);
    port_scrub_engines();
    hash_erase();
}

enum status library_take_key(struct library_call *call, const struct monpro_key *key, uint32_t uses, bool is_long)
{
    struct record *record = key->memory;
    if (key->capacity < LIBRARY_KEY_SIZE(0) || (uintptr_t)key->memory % RECORD_UNIT != 0) {
        return STATUS_UNSUPPORTED_SIZE;
    }
    if (record->size == 0 && record->key.kind == 0) {
        return STATUS_STALE_HANDLE;
    }
    call->algorithm = algorithm_find(record->key.kind);
    if (call->algorithm == NULL || !key_is_intact(key)) {
        library_erase_key(key);
        return STATUS_KEY_DAMAGED;
    }
    call->key = key;
    call->record = record;
    if ((uses & ~(uint32_t)(is_long ? call->algorithm->long_uses : call->algorithm->uses)) != 0) {
        return STATUS_WRONG_KEY_KIND;
    }
    return (uses & USE_PRIVATE) != 0 && !record->key.is_private ? STATUS_NOT_PRIVATE : STATUS_OK;
}

enum status library_take_parameters(struct library_call *call, uint32_t uses, const union monpro_parameters *given)
{
    static const union monpro_parameters none;
    const struct algorithm *algorithm = call->algorithm;
    const uint32_t *first = call->inputs.next;
    library_put_parameters(&call->inputs, call->record->key.kind, given != NULL ? given : &none);
    struct reader reader = reader_of(library_fields_since(&call->inputs, first));
    if (algorithm->read_parameters != NULL) {
        algorithm->read_parameters(&reader, &call->call.parameters);
    }
    if (call->inputs.failed || !read_all(&reader)) {
        return call->inputs.failed ? STATUS_MESSAGE_TOO_LONG : STATUS_OUT_OF_RANGE;
    }
    return algorithm->rules != NULL ? algorithm->rules(&call->record->key, (enum use)uses, &call->call.parameters)
                                    : STATUS_OK;
}
