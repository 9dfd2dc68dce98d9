/* Named keys that are only in RAM, on a device that has a store. They have owners and policies like stored keys, share
 * their names, and have handles of the same form. Their records are in keys/table.h. */
#pragma once

#include "store/key_blob.h"

/* For slots below WIRE_KEY_SLOTS. It gives false, and leaves `entry`, if no such key is there. */
bool volatile_read_entry(unsigned slot, struct key_entry *entry);

/* Gives false, with any `entry`, if none has the name. */
bool volatile_find(struct bytes name, struct key_entry *entry);

bool volatile_any_owned_by(uint32_t user_id);
void volatile_erase_all(void);
