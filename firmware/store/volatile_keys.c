#include "store/volatile_keys.h"

#include "keys/table.h"

bool volatile_read_entry(unsigned slot, struct key_entry *entry)
{
    const struct record *record = keys_in_slot(slot);
    if (record == NULL || (record->handle & WIRE_STORED_HANDLE) == 0) {
        return false;
    }
    *entry = blob_entry_of(record);
    return true;
}

bool volatile_find(struct bytes name, struct key_entry *entry)
{
    uint32_t handle = 0;
    return keys_find(name, &handle) == STATUS_OK && volatile_read_entry(handle % WIRE_KEY_SLOTS, entry);
}

bool volatile_any_owned_by(uint32_t user_id)
{
    for (unsigned slot = 0; slot != WIRE_KEY_SLOTS; slot++) {
        struct key_entry entry;
        if (volatile_read_entry(slot, &entry) && entry.owner == user_id) {
            return true;
        }
    }
    return false;
}

void volatile_erase_all(void)
{
    for (unsigned slot = 0; slot != WIRE_KEY_SLOTS; slot++) {
        struct key_entry entry;
        if (volatile_read_entry(slot, &entry)) {
            keys_erase(entry.handle);
        }
    }
}
