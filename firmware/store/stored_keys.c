#include "store/stored_keys.h"

#include <string.h>

#include "keys/table.h"
#include "port.h"
#include "random/random.h"
#include "store/charter.h"
#include "store/owners.h"
#include "store/volatile_keys.h"

enum { USUAL_CERTIFICATE_BYTES = 2048, LARGEST_USUAL_KEY_BYTES = 2240 };

_Static_assert((WIRE_STORED_KEYS & (WIRE_STORED_KEYS - 1)) == 0, "a handle's low bits are its slot");

/* In the flash, this bit of the policy says that the key is under its owner's key, and not under format 1's master key.
 */
#define SEALED_FOR_OWNER 0x80000000u

/* Holds a secret only within one call. `blob_size` leaves out the envelope. */
static struct key_blob blob;
static size_t blob_size;

/* All of it would take long. */
static size_t used_size;

static enum status erase_blob(enum status status)
{
    bytes_erase(&blob, used_size < sizeof blob ? used_size : sizeof blob);
    used_size = 0;
    return status;
}

uint32_t stored_policy_of_format_1(uint32_t policy)
{
    const uint32_t new_bans = POLICY_NO_ENCRYPT | POLICY_NO_WRAP | POLICY_NO_UNWRAP;
    policy &= UINT8_MAX;
    return policy | POLICY_FROM_FORMAT_1 | ((policy & POLICY_USES) != 0 ? new_bans : 0);
}

static uint32_t blob_policy(void)
{
    const uint32_t policy = blob.entry.policy;
    return (policy & SEALED_FOR_OWNER) != 0 ? policy & ~SEALED_FOR_OWNER : stored_policy_of_format_1(policy);
}

static enum status read_blob(unsigned slot)
{
    const enum status status = records_read(RECORD_KEYS + slot, &blob, sizeof blob, &blob_size);
    used_size = blob_size > used_size ? blob_size : used_size;
    blob_size -= ENVELOPE_OVERHEAD;
    return status == STATUS_OK && blob_is_sound(&blob, blob_size) && stored_slot(blob.entry.handle) == slot
               ? STATUS_OK
               : STATUS_RECORD_DAMAGED;
}

static uint32_t *blob_secret(void)
{
    return &blob.fields[blob.entry.public_size / 4];
}

static bool opens_with(const struct aead_key *key)
{
    const struct bytes public_part = blob_public_part(&blob);
    if (!envelope_is_key(key) || !envelope_open(key, public_part, blob_secret(), blob_size - public_part.size)) {
        return false;
    }
    blob.entry.policy = blob_policy();
    return true;
}

static enum status open_secret(void)
{
    struct owner_keys keys;
    const enum status status = owners_keys(blob.entry.owner, &keys);
    return status != STATUS_OK || opens_with(&keys.current) || opens_with(&keys.previous) ? status
                                                                                          : STATUS_RECORD_DAMAGED;
}

static enum status read_and_open(unsigned slot)
{
    const enum status status = read_blob(slot);
    return status != STATUS_OK ? status : open_secret();
}

static enum status write_under(const struct aead_key *key)
{
    const struct bytes public_part = blob_public_part(&blob);
    blob.entry.policy |= SEALED_FOR_OWNER;
    const enum status status = envelope_seal(key, public_part, blob_secret(), blob_size - public_part.size);
    return status != STATUS_OK
               ? status
               : records_write(RECORD_KEYS + stored_slot(blob.entry.handle), name_hash(name_text(&blob.entry.name)),
                               &blob, blob_size + ENVELOPE_OVERHEAD);
}

static enum status seal_and_write(void)
{
    struct owner_keys keys;
    const enum status status = owners_keys(blob.entry.owner, &keys);
    return status != STATUS_OK ? status : write_under(&keys.current);
}

unsigned stored_next(unsigned slot)
{
    while (slot < WIRE_STORED_KEYS && !records_have(RECORD_KEYS + slot)) {
        slot++;
    }
    return slot < WIRE_STORED_KEYS ? slot : WIRE_STORED_KEYS;
}

unsigned stored_count(void)
{
    return records_count(RECORD_KEYS, RECORD_ATTACHMENTS);
}

unsigned stored_capacity(void)
{
    const uint32_t capacity = stored_count() + records_room(LARGEST_USUAL_KEY_BYTES, USUAL_CERTIFICATE_BYTES);
    return capacity < WIRE_STORED_KEYS ? capacity : WIRE_STORED_KEYS;
}

enum status stored_read_entry(unsigned slot, struct key_entry *entry)
{
    const enum status status = read_blob(slot);
    *entry = blob.entry;
    entry->policy = blob_policy();
    if (status != STATUS_OK) {
        entry->handle = WIRE_STORED_HANDLE | slot;
    }
    return erase_blob(status);
}

enum status stored_find(struct bytes name, struct key_entry *entry)
{
    const uint32_t hash = name_hash(name);
    for (unsigned id = RECORD_KEYS; (id = records_find(id, RECORD_ATTACHMENTS, hash)) != RECORD_ATTACHMENTS; id++) {
        const enum status status = stored_read_entry(id - RECORD_KEYS, entry);
        if (status != STATUS_OK || name_is(&entry->name, name)) {
            return status;
        }
    }
    return volatile_find(name, entry) ? STATUS_OK : STATUS_UNKNOWN_NAME;
}

bool stored_has_handle(uint32_t handle)
{
    const unsigned slot = stored_slot(handle);
    struct key_entry entry;
    return records_have(RECORD_KEYS + slot) && stored_read_entry(slot, &entry) == STATUS_OK && entry.handle == handle;
}

bool stored_any_owned_by(uint32_t user_id)
{
    for (unsigned slot = stored_next(0); slot != WIRE_STORED_KEYS; slot = stored_next(slot + 1)) {
        struct key_entry entry;
        (void)stored_read_entry(slot, &entry);
        if (entry.owner == user_id) {
            return true;
        }
    }
    return volatile_any_owned_by(user_id);
}

bool stored_any_protected(void)
{
    for (unsigned slot = stored_next(0); slot != WIRE_STORED_KEYS; slot = stored_next(slot + 1)) {
        struct key_entry entry;
        if (stored_read_entry(slot, &entry) == STATUS_OK && (entry.policy & POLICY_PROTECTED) != 0) {
            return true;
        }
    }
    return false;
}

enum status stored_new_handle(struct bytes name, uint32_t *handle)
{
    struct key_entry entry;
    if (stored_find(name, &entry) != STATUS_UNKNOWN_NAME) {
        return STATUS_NAME_TAKEN;
    }
    if (!charter_is_settled()) {
        return STATUS_RENEWAL_PENDING;
    }
    unsigned slot = 0;
    while (slot != WIRE_STORED_KEYS && records_have(RECORD_KEYS + slot)) {
        slot++;
    }
    if (slot == WIRE_STORED_KEYS) {
        return STATUS_STORE_FULL;
    }
    enum status status = STATUS_OK;
    do {
        status = random_fill(handle, sizeof *handle);
        *handle = WIRE_STORED_HANDLE | (*handle & ~(WIRE_STORED_KEYS - 1)) | slot;
    } while (status == STATUS_OK && keys_have(*handle));
    return status;
}

enum status stored_add(const struct record *record)
{
    const enum status status = blob_pack(&blob, &blob_size, record);
    used_size = sizeof blob;
    if ((charter.facts.flags & STORE_FLAG_NO_BACKUP) != 0) {
        blob.entry.policy |= POLICY_NO_BACKUP;
    }
    return erase_blob(status != STATUS_OK ? status : seal_and_write());
}

static bool needs_opening(const struct record *record, uint32_t opener)
{
    return record->owner == opener && (record->policy & POLICY_PRIVATE) != 0 && !record->key.is_private;
}

static enum status load(uint32_t handle, uint32_t opener, struct record *record)
{
    enum status status =
        records_have(RECORD_KEYS + stored_slot(handle)) ? read_blob(stored_slot(handle)) : STATUS_STALE_HANDLE;
    if (status != STATUS_OK || blob.entry.handle != handle) {
        return status != STATUS_OK ? status : STATUS_STALE_HANDLE;
    }
    blob_describe(record, &blob);
    record->policy = blob_policy();
    const bool opens = needs_opening(record, opener);
    status = opens ? open_secret() : STATUS_OK;
    return status != STATUS_OK ? status : blob_unpack(record, &blob, opens ? blob_size : blob_public_part(&blob).size);
}

enum status stored_fetch(uint32_t handle, uint32_t opener, struct record *record)
{
    if (keys_fetch_cached(handle, record) && !needs_opening(record, opener)) {
        return STATUS_OK;
    }
    bytes_erase(record, sizeof *record);
    enum status status = erase_blob(load(handle, opener, record));
    status = status != STATUS_OK ? status : keys_cache(record);
    port_erase_stale_data(); /* The key has been plain, and a signature's own end leaves the cache as it is. */
    return status;
}

enum status stored_fetch_plain(uint32_t handle, uint32_t opener, struct record *record)
{
    const enum status status = erase_blob(load(handle, opener, record));
    if (status == STATUS_OK) {
        record_seal(record);
    }
    return status;
}

enum status stored_write_public(unsigned slot, struct key_entry *proved, struct writer *to)
{
    const enum status status = proved != NULL ? read_and_open(slot) : read_blob(slot);
    if (proved != NULL) {
        *proved = blob.entry;
    }
    if (status == STATUS_OK) {
        write_string(to, (struct bytes){(const uint8_t *)blob.fields, blob.entry.public_size});
    }
    return erase_blob(status);
}

enum status stored_set_policy(unsigned slot, uint32_t owner, uint32_t policy)
{
    keys_forget_cached();
    const enum status status = read_and_open(slot);
    blob.entry.owner = owner;
    blob.entry.policy = policy;
    return erase_blob(status != STATUS_OK ? status : seal_and_write());
}

enum status stored_rename(unsigned slot, struct bytes name)
{
    keys_forget_cached();
    const enum status status = read_and_open(slot);
    blob.entry.name = name_from(name);
    return erase_blob(status != STATUS_OK ? status : seal_and_write());
}

enum status stored_delete(unsigned slot)
{
    keys_forget_cached();
    keys_scrub();
    return records_delete(RECORD_KEYS + slot);
}

enum status stored_reseal(unsigned slot, const struct aead_key *from, const struct aead_key *to)
{
    return erase_blob(read_blob(slot) == STATUS_OK && opens_with(from) ? write_under(to) : STATUS_OK);
}

enum status stored_export(unsigned slot, struct key_blob *copy, size_t *size)
{
    enum status status = read_and_open(slot);
    if (status == STATUS_OK && (blob.entry.policy & POLICY_NO_BACKUP) != 0) {
        status = STATUS_NO_BACKUP;
    }
    if (status != STATUS_OK) {
        return erase_blob(status);
    }
    const bool is_first = (blob.entry.policy & POLICY_BACKED_UP) == 0;
    blob.entry.policy |= POLICY_BACKED_UP;
    memcpy(copy, &blob, blob_size);
    *size = blob_size;
    if (is_first) {
        keys_forget_cached();
        status = seal_and_write();
    }
    if (status != STATUS_OK) {
        bytes_erase(copy, *size);
    }
    return erase_blob(status);
}

enum status stored_compare(unsigned slot, const struct key_blob *other)
{
    const struct key_entry *entry = &blob.entry;
    const bool is_same = read_blob(slot) == STATUS_OK && entry->kind == other->entry.kind &&
                         entry->domain == other->entry.domain && entry->public_size == other->entry.public_size &&
                         ((entry->policy ^ other->entry.policy) & POLICY_PRIVATE) == 0 &&
                         bytes_equal(blob.fields, other->fields, entry->public_size);
    return erase_blob(is_same ? open_secret() : STATUS_NAME_TAKEN);
}
