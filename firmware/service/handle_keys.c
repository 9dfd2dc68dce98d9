/* Requests that make, find and erase keys. */
#include "commands.h"

#include <string.h>

#include "keys/operations.h"
#include "keys/table.h"
#include "random/random.h"
#include "service/new_key.h"
#include "service/slots.h"
#include "service/store/stored_names.h"
#include "store/store.h"
#include "store/stored_keys.h"

void describe_key(struct request *request)
{
    const struct record *record = request->record;
    write_number(&request->reply, record->handle);
    write_number(&request->reply, record->key.kind);
    write_number(&request->reply, record->key.domain);
    write_number(&request->reply, record->key.is_private || (record->policy & POLICY_PRIVATE) != 0);
    write_number(&request->reply, key_note(record->key.note, record->policy));
}

static enum status claim_slot(const struct request *request, uint32_t policy)
{
    struct record *record = request->record;
    if (record->name_size != 0 && (policy & POLICY_VOLATILE) == 0) {
        return STATUS_NOT_LASTING;
    }
    record->policy = (record->name_size != 0 ? POLICY_VOLATILE : 0) |
                     (policy & (POLICY_HEDGED | (STORE_IS_BUILT ? POLICY_EXPORTABLE : 0)));
    if (policy != record->policy) {
        return STORE_IS_BUILT && store_state == STORE_EMPTY ? STATUS_NO_STORE : STATUS_STORE_ABSENT;
    }
    if (keys_find(record_name(record), &record->handle) == STATUS_OK) {
        return STATUS_NAME_TAKEN;
    }
    const enum status room = slots_make_room(request);
    record->handle = keys_next_handle();
    return room;
}

enum status new_key_start(struct request *request, struct bytes name, uint32_t policy, uint32_t kind, uint32_t domain)
{
    struct record *record = request->record;
    request->algorithm = algorithm_find(kind);
    if (request->algorithm == NULL) {
        return STATUS_NO_ALGORITHM;
    }
    if (STORE_IS_BUILT && (policy & POLICY_EXPORTABLE) != 0 && (request->algorithm->uses & USE_EXPORT) == 0) {
        return STATUS_WRONG_KEY_KIND;
    }
    record->key.kind = kind;
    record->key.domain = domain;
    const enum status status = record_start(record, name, request->connection);
    if (status != STATUS_OK) {
        return status;
    }
    return store_is_in_charge() && name.size != 0 ? stored_names_claim(request, policy) : claim_slot(request, policy);
}

static bool is_in_flash(const struct record *record)
{
    return store_is_in_charge() && is_stored_handle(record->handle) && (record->policy & POLICY_VOLATILE) == 0;
}

enum status new_key_keep(struct request *request, enum status status)
{
    const bool is_for_store = is_in_flash(request->record);
    if (status == STATUS_OK && algorithm_is_secret(request->algorithm)) {
        status = random_fill(request->record->key.material.secret.identity, SECRET_IDENTITY_BYTES);
    }
    if (status == STATUS_OK && is_for_store) {
        status = stored_add(request->record);
    }
    if (status != STATUS_OK || is_for_store) {
        request_drop_key(request);
        keys_scrub();
        return status;
    }
    record_seal(request->record);
    keys_add(request->record);
    /* The table checks it at each use. */
    bytes_erase(request->record, request->record->size);
    request->algorithm = NULL;
    return STATUS_OK;
}

enum status handle_load_key(struct request *request, const struct load_key_fields *fields)
{
    enum status status = new_key_start(request, fields->name, fields->policy, fields->kind, fields->domain);
    if (status == STATUS_OK) {
        request->record->key.note = fields->note & ~WIRE_VOLATILE_NOTE;
        status = algorithm_load_key(request->algorithm, &request->record->key, fields->parts, fields->name.size != 0);
        describe_key(request);
    }
    return new_key_keep(request, status);
}

enum status handle_generate(struct request *request, const struct generate_fields *fields)
{
    const bool exported = fields->exported != 0;
    if (exported && fields->name.size != 0) {
        return STATUS_MALFORMED;
    }
    enum status status = new_key_start(request, fields->name, fields->policy, fields->kind, fields->domain);
    if (status == STATUS_OK && request->algorithm->generate == NULL) {
        status = STATUS_WRONG_KEY_KIND;
    }
    if (status == STATUS_OK) {
        const struct progress progress = request_progress(request);
        request->record->key.is_private = true;
        request->record->policy |= exported ? 0 : POLICY_GENERATED;
        describe_key(request);
        uint32_t *secret = write_open(&request->reply);
        status = request->algorithm->generate(&request->record->key, &progress, exported ? &request->reply : NULL);
        write_close(&request->reply, secret);
    }
    return new_key_keep(request, status);
}

static enum status erase_key(struct request *request)
{
    const uint32_t handle = request->record->handle;
    const bool is_stored = is_in_flash(request->record);
    request_drop_key(request);
    if (is_stored) {
        operations_end_of_key(handle);
        return stored_delete(stored_slot(handle));
    }
    keys_erase(handle);
    return STATUS_OK;
}

enum status handle_close_key(struct request *request, const struct close_key_fields *fields)
{
    (void)fields;
    return request->record->name_size == 0 ? erase_key(request) : STATUS_OK;
}

enum status handle_delete_key(struct request *request, const struct delete_key_fields *fields)
{
    (void)fields;
    return erase_key(request);
}

enum status handle_find_key(struct request *request, const struct find_key_fields *fields)
{
    (void)fields;
    describe_key(request);
    return STATUS_OK;
}

enum status handle_list_keys(struct request *request)
{
    if (store_is_in_charge()) {
        return stored_names_list(&request->reply);
    }
    uint8_t names[WIRE_KEY_SLOTS * (WIRE_NAME_BYTES + 1)];
    size_t size = 0;
    for (unsigned slot = 0; slot < WIRE_KEY_SLOTS; slot++) {
        const struct record *record = keys_in_slot(slot);
        if (record != NULL && record->name_size != 0) {
            memcpy(names + size, record->name, record->name_size);
            size += record->name_size;
            names[size++] = ' ';
        }
    }
    write_string(&request->reply, (struct bytes){names, size});
    return STATUS_OK;
}
