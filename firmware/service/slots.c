#include "service/slots.h"

#include "commands.h"
#include "keys/table.h"
#include "link/exchange.h"

/* For this long, the newest key is safe: two hosts must not displace each other's before either is used. */
#define FIRST_USE_MS 1000u

static bool is_unnamed(const struct record *record)
{
    return record != NULL && record->name_size == 0;
}

static bool is_newest(uint32_t handle)
{
    for (unsigned slot = 0; slot < WIRE_KEY_SLOTS; slot++) {
        const struct record *record = keys_in_slot(slot);
        if (is_unnamed(record) && record->handle > handle) {
            return false;
        }
    }
    return true;
}

static bool may_give_way(const struct record *record)
{
    return !record->key.is_private &&
           (exchange_idle_milliseconds(record->owner) > FIRST_USE_MS || !is_newest(record->handle));
}

/* Gives STATUS_OK if it has erased a key, or found a damaged one gone. */
static enum status displace_one(const struct request *request)
{
    uint32_t oldest = UINT32_MAX;
    bool others_have_some = false;
    for (unsigned slot = 0; slot < WIRE_KEY_SLOTS && keys_are_full(); slot++) {
        const struct record *record = keys_in_slot(slot);
        if (is_unnamed(record) && record->owner != request->connection) {
            others_have_some = true;
            const uint32_t handle = record->handle;
            oldest = handle < oldest && may_give_way(record) ? handle : oldest;
        }
    }
    if (!keys_are_full()) {
        return STATUS_OK;
    }
    if (oldest == UINT32_MAX) {
        return others_have_some ? STATUS_SLOTS_BUSY : STATUS_SLOTS_FULL;
    }
    keys_erase(oldest);
    return STATUS_OK;
}

enum status slots_make_room(const struct request *request)
{
    enum status status = STATUS_OK;
    if (keys_are_full()) {
        exchange_reclaim();
    }
    while (status == STATUS_OK && keys_are_full()) {
        status = displace_one(request);
    }
    return status;
}

static bool is_listed(uint32_t handle, struct bytes handles)
{
    for (size_t at = 0; at + sizeof handle <= handles.size; at += sizeof handle) {
        if (bytes_equal(handles.data + at, &handle, sizeof handle)) {
            return true;
        }
    }
    return false;
}

enum status handle_keep_keys(struct request *request, const struct keep_keys_fields *fields)
{
    for (unsigned slot = 0; slot < WIRE_KEY_SLOTS; slot++) {
        const struct record *record = keys_in_slot(slot);
        if (is_unnamed(record) && record->owner == request->connection && !is_listed(record->handle, fields->handles)) {
            keys_erase(record->handle);
        }
    }
    return STATUS_OK;
}
