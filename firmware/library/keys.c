/* Loading, making, showing and erasing keys. */
#include "library/call.h"
#include "library_table.h"
#include "port.h"

struct making {
    const struct monpro_key *key;
    uint32_t kind;
    uint32_t domain;
    const union monpro_key_parts *parts; /* NULL to generate. */
};

static enum status load(struct library_call *call, struct key *key, const union monpro_key_parts *parts)
{
    const struct algorithm *algorithm = call->algorithm;
    unsigned count = algorithm->public_parts + algorithm->secret_parts;
    size_t secret_bytes = 0;
    for (unsigned part = algorithm->public_parts; part != count; part++) {
        secret_bytes |= parts->all[part].size;
    }
    count = secret_bytes != 0 ? count : algorithm->public_parts;
    if (algorithm_is_secret(algorithm)) {
        key->domain &= ~((1u << SECRET_SIZE_BITS) - 1);
    }
    if (count == 0) {
        return STATUS_BAD_KEY;
    }
    for (unsigned part = 0; part != count; part++) {
        library_put_string(&call->inputs, parts->all[part]);
    }
    const struct bytes fields = library_fields_since(&call->inputs, call->inputs.start);
    return call->inputs.failed ? STATUS_MESSAGE_TOO_LONG : algorithm_load_key(algorithm, key, fields, false);
}

static enum status go_on(void *context, uint32_t count)
{
    (void)context;
    (void)count;
    return STATUS_OK;
}

static enum status generate(const struct algorithm *algorithm, struct key *key)
{
    key->is_private = true;
    return algorithm->generate != NULL ? algorithm->generate(key, &(const struct progress){go_on, NULL}, NULL)
                                       : STATUS_WRONG_KEY_KIND;
}

static enum status make_key(struct library_call *call, const void *arguments)
{
    const struct making *making = arguments;
    const struct monpro_key *key = making->key;
    struct record *record = key->memory;
    library_erase_key(key);
    call->algorithm = algorithm_find(making->kind);
    if (call->algorithm == NULL) {
        return STATUS_NO_ALGORITHM;
    }
    if (key->capacity < LIBRARY_KEY_SIZE(library_material_size(making->kind)) ||
        (uintptr_t)key->memory % RECORD_UNIT != 0) {
        return STATUS_UNSUPPORTED_SIZE;
    }
    record->key.kind = making->kind;
    record->key.domain = making->domain;
    const enum status status =
        making->parts != NULL ? load(call, &record->key, making->parts) : generate(call->algorithm, &record->key);
    if (status == STATUS_OK) {
        record_seal(record);
    } else {
        library_erase_key(key);
    }
    return status;
}

enum monpro_status monpro_key_load(const struct monpro_key *key, enum monpro_algorithm algorithm, uint32_t domain,
                                   const union monpro_key_parts *parts)
{
    return parts != NULL ? library_call(make_key, &(const struct making){key, algorithm, domain, parts}, NULL)
                         : MONPRO_BAD_KEY;
}

enum monpro_status monpro_key_generate(const struct monpro_key *key, enum monpro_algorithm algorithm, uint32_t domain)
{
    return library_call(make_key, &(const struct making){key, algorithm, domain, NULL}, NULL);
}

struct showing {
    const struct monpro_key *key;
    union monpro_key_parts *parts;
    struct monpro_output *output;
};

static enum status show_key(struct library_call *call, const void *arguments)
{
    const struct showing *showing = arguments;
    enum status status = library_take_key(call, showing->key, USE_DESCRIBE, false);
    if (status != STATUS_OK || algorithm_is_secret(call->algorithm)) {
        return status != STATUS_OK ? status : STATUS_WRONG_KEY_KIND;
    }
    const struct algorithm *algorithm = call->algorithm;
    size_t longest = 0;
    for (unsigned part = 0; part != algorithm->public_parts; part++) {
        longest = algorithm->part_limits[part] > longest ? algorithm->part_limits[part] : longest;
    }
    status = library_open_reply(call, longest);
    status = status != STATUS_OK ? status : algorithm->identity(&call->record->key, &call->reply);
    status = library_give_reply(call, status, showing->output);

    struct reader reader = {call->reply.start, call->reply.next, false};
    const uint8_t *place = showing->output->data;
    for (unsigned part = 0; status == STATUS_OK && part != algorithm->public_parts; part++) {
        showing->parts->all[part] = (struct monpro_bytes){place, read_string(&reader, SIZE_MAX).size};
        place += showing->parts->all[part].size;
    }
    return status;
}

enum monpro_status monpro_key_public(const struct monpro_key *key, union monpro_key_parts *parts,
                                     struct monpro_output *output)
{
    *parts = (union monpro_key_parts){0};
    return library_call(show_key, &(const struct showing){key, parts, output}, output);
}

static enum status erase_key(struct library_call *call, const void *key)
{
    (void)call;
    library_erase_key(key);
    return STATUS_OK;
}

enum monpro_status monpro_key_erase(const struct monpro_key *key)
{
    return library_call(erase_key, key, NULL);
}
