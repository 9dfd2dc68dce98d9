/* The keys in the flash. A key's secret is sealed under its owner's key, with all else in its record as associated
 * data. Functions that write one, or read a secret, need a login of the owner or of an admin. */
#pragma once

#include "store/key_blob.h"

/* Below its top bit, such a handle has random bits and then the key's slot. */
static inline bool is_stored_handle(uint32_t handle)
{
    return (handle & WIRE_STORED_HANDLE) != 0;
}

static inline unsigned stored_slot(uint32_t handle)
{
    return handle % WIRE_STORED_KEYS;
}

static inline unsigned stored_attachment(unsigned slot, enum attachment attachment)
{
    return RECORD_ATTACHMENTS + ((unsigned)attachment * WIRE_STORED_KEYS) + slot;
}

/* The first slot from `slot` that has a key, or WIRE_STORED_KEYS. */
unsigned stored_next(unsigned slot);

unsigned stored_count(void);

/* That count, and as many more of the largest keys, each with a certificate of 2 KiB, as there is room for. */
unsigned stored_capacity(void);

/* After STATUS_RECORD_DAMAGED these give the entry as it now reads, but with a handle that has the right slot. */
enum status stored_read_entry(unsigned slot, struct key_entry *entry);
enum status stored_find(struct bytes name, struct key_entry *entry); /* Volatile keys too. */

bool stored_has_handle(uint32_t handle);
bool stored_any_owned_by(uint32_t user_id);
bool stored_any_protected(void);

/* Refuses a name that is taken, a full store, and one that an admin's login has yet to settle. */
enum status stored_new_handle(struct bytes name, uint32_t *handle);

/* Writes a record that has such a handle, a name, an owner and a policy. */
enum status stored_add(const struct record *record);

/* Fills the zeroed `record` and seals it. The key is private only if `opener` owns it. On an error, erase it. */
enum status stored_fetch(uint32_t handle, uint32_t opener, struct record *record);

/* The same, but the key is neither split into shares nor cached. */
enum status stored_fetch_plain(uint32_t handle, uint32_t opener, struct record *record);

/* Writes the key's public fields as one string. With `proved`, its secret must open, and that gets the entry for which
 * the envelope has vouched. */
enum status stored_write_public(unsigned slot, struct key_entry *proved, struct writer *to);

enum status stored_set_policy(unsigned slot, uint32_t owner, uint32_t policy);
enum status stored_rename(unsigned slot, struct bytes name); /* To a name that is free. */
enum status stored_delete(unsigned slot);

/* Leaves a key alone that does not open with `from`. */
enum status stored_reseal(unsigned slot, const struct aead_key *from, const struct aead_key *to);

/* Records that the key has been in a backup, and copies its blob, with its secret open, to room for the largest. */
enum status stored_export(unsigned slot, struct key_blob *copy, size_t *size);

/* STATUS_NAME_TAKEN unless the key in `slot` has the same public key as `other`, and otherwise whether it opens. */
enum status stored_compare(unsigned slot, const struct key_blob *other);

/* A key that was limited to some uses does not gain those that format 1 lacked. */
uint32_t stored_policy_of_format_1(uint32_t policy);
