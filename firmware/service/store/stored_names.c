#include "service/store/stored_names.h"

#include <string.h>

#include "keys/table.h"
#include "random/random.h"
#include "service/slots.h"
#include "store/logins.h"
#include "store/store.h"
#include "store/stored_keys.h"
#include "store/volatile_keys.h"

/* For a table that has room. */
static enum status volatile_new_handle(uint32_t *handle)
{
    enum status status = STATUS_OK;
    do {
        status = random_fill(handle, sizeof *handle);
        *handle = WIRE_STORED_HANDLE | (*handle & ~(WIRE_KEY_SLOTS - 1)) | (keys_next_handle() % WIRE_KEY_SLOTS);
    } while (status == STATUS_OK && stored_has_handle(*handle));
    return status;
}

enum status stored_names_claim(struct request *request, uint32_t policy)
{
    struct record *record = request->record;
    /* A copy is exportable if its source is. That may be wrapped unseen, so nothing then vouches for the copy. */
    const uint32_t inherited =
        record->policy & POLICY_EXPORTABLE ? POLICY_EXPORTABLE : record->policy & POLICY_GENERATED;
    const uint32_t choices =
        POLICY_USES | POLICY_NO_BACKUP | POLICY_HEDGED | (record->handle == 0 ? POLICY_EXPORTABLE : 0);
    record->owner = request->login->user_id;
    record->policy = inherited | (policy & choices);
    if ((policy & POLICY_VOLATILE) == 0) {
        return stored_new_handle(record_name(record), &record->handle);
    }
    record->policy |= POLICY_VOLATILE | POLICY_NO_BACKUP;
    struct key_entry other;
    const enum status status =
        stored_find(record_name(record), &other) == STATUS_UNKNOWN_NAME ? slots_make_room(request) : STATUS_NAME_TAKEN;
    return status != STATUS_OK ? status : volatile_new_handle(&record->handle);
}

enum status stored_names_list(struct writer *reply)
{
    if (store_state != STORE_READY) {
        return store_status();
    }
    /* Filled first and claimed afterwards, since the size is not known before. */
    uint8_t *names = (uint8_t *)(reply->next + 1);
    size_t size = 0;
    enum status status = STATUS_OK;
    for (unsigned slot = 0; slot != WIRE_STORED_KEYS + WIRE_KEY_SLOTS; slot++) {
        struct key_entry entry;
        const bool is_there = slot < WIRE_STORED_KEYS
                                  ? records_have(RECORD_KEYS + slot) && stored_read_entry(slot, &entry) == STATUS_OK
                                  : volatile_read_entry(slot - WIRE_STORED_KEYS, &entry);
        if (!is_there || entry.kind == 0) {
            continue;
        }
        if (size + entry.name.size + 1 > WIRE_BULK_BYTES) {
            status = STATUS_REPLY_TOO_LONG;
            break;
        }
        memcpy(names + size, entry.name.text, entry.name.size);
        size += entry.name.size;
        names[size++] = ' ';
    }
    write_space(reply, size);
    return status;
}
