#include "keys/table.h"

#include <string.h>

#include "hash/hash.h"
#include "keys/operations.h"
#include "port.h"
#include "weaknesses.h"

#define ALL_SLOTS ((1u << WIRE_KEY_SLOTS) - 1)

/* The records, with no gaps between them, then zeros, and at the end the cached ones. */
static _Alignas(
    struct record) uint8_t key_store[((WIRE_KEY_SLOTS - 1) * RECORD_MAX_USUAL_SIZE) + RECORD_MAX_PLAIN_SIZE];

/* In one line of the cache, so that every slot is as quick to look up. A free slot has size 0. */
static _Alignas(RECORD_UNIT) struct place {
    uint16_t start;
    uint16_t size;
} places[WIRE_KEY_SLOTS];

_Static_assert(sizeof places <= RECORD_UNIT && sizeof key_store <= UINT16_MAX, "the places are too small");
_Static_assert((WIRE_KEY_SLOTS & (WIRE_KEY_SLOTS - 1)) == 0, "a handle's low bits are its slot");

static uint32_t used_slots; /* One bit each. */
static uint32_t used_bytes;
static uint32_t cached_bytes;
static uint32_t keys_made;
static struct place last_cached; /* The record that was last kept or fetched, unless its size is 0. */

static const struct record *record_at(struct place place)
{
    return (const struct record *)&key_store[place.start];
}

static bool is_sound(struct place place)
{
    return place.start % RECORD_UNIT == 0 && record_may_have_size(place.size) &&
           place.start + place.size <= used_bytes && used_bytes <= sizeof key_store;
}

void keys_scrub(void)
{
    port_scrub_engines();
    hash_erase();
    port_erase_stale_data();
}

void keys_erase_all(void)
{
    bytes_erase(key_store, sizeof key_store);
    bytes_erase(places, sizeof places);
    used_slots = used_bytes = cached_bytes = 0;
    last_cached.size = 0;
    keys_scrub();
}

/* With a damaged place there is no telling where the key lies, so all go. */
static void erase_slot(unsigned slot)
{
    const struct place gone = places[slot];
    if (!is_sound(gone)) {
        keys_erase_all();
        return;
    }
    used_bytes -= gone.size;
    memmove(&key_store[gone.start], &key_store[gone.start + gone.size], used_bytes - gone.start);
    bytes_erase(&key_store[used_bytes], gone.size);
    for (struct place *place = places; place != places + WIRE_KEY_SLOTS; place++) {
        place->start -= place->start > gone.start ? gone.size : 0;
    }
    places[slot] = (struct place){0, 0};
    used_slots &= ~(1u << slot);
    keys_scrub();
}

static bool is_used(unsigned slot)
{
    return ((used_slots >> slot) & 1) != 0;
}

bool keys_are_full(void)
{
    return used_slots == ALL_SLOTS || used_bytes + RECORD_MAX_PLAIN_SIZE > sizeof key_store;
}

/* The first free slot is found without a branch on which that is. */
uint32_t keys_next_handle(void)
{
    const uint32_t below = used_slots & ~(used_slots + 1);
    uint32_t slot = 0;
    for (unsigned bit = 0; bit < WIRE_KEY_SLOTS; bit++) {
        slot += (below >> bit) & 1;
    }
    return (((keys_made + 1) * WIRE_KEY_SLOTS) & INT32_MAX) + slot; /* The top bit is for stored keys. */
}

void keys_forget_cached(void)
{
    const size_t size = cached_bytes < sizeof key_store ? cached_bytes : sizeof key_store;
    bytes_erase(&key_store[sizeof key_store - size], size);
    cached_bytes = 0;
    last_cached.size = 0;
}

static bool make_room(size_t size)
{
    if (used_bytes + size + cached_bytes > sizeof key_store) {
        keys_forget_cached();
    }
    return used_bytes + size <= sizeof key_store;
}

void keys_add(const struct record *record)
{
    (void)make_room(record->size);
    const unsigned slot = record->handle % WIRE_KEY_SLOTS;
    (void)record_copy((struct record *)&key_store[used_bytes], record, record->size);
    places[slot] = (struct place){(uint16_t)used_bytes, (uint16_t)record->size};
    used_bytes += record->size;
    used_slots |= 1u << slot;
    keys_made++;
}

/* Which lines of the cache the copying displaces depends on where the key lies. The flush makes that not matter. */
static bool copy_out(struct place place, struct record *copy)
{
    const bool is_intact = record_copy(copy, record_at(place), place.size);
    port_invalidate_data_cache();
    return is_intact;
}

enum status keys_fetch(uint32_t handle, struct record *copy)
{
    const unsigned slot = handle % WIRE_KEY_SLOTS;
    if (!is_used(slot)) {
        return STATUS_STALE_HANDLE;
    }
    const struct place place = places[slot];
    const bool is_intact = is_sound(place) && copy_out(place, copy);
    if (is_intact && copy->handle == handle) {
        return STATUS_OK;
    }
    bytes_erase(copy, sizeof *copy);
    if (is_intact) {
        return STATUS_STALE_HANDLE;
    }
    erase_slot(slot);
    return STATUS_KEY_DAMAGED;
}

bool keys_have(uint32_t handle)
{
    const struct place place = places[handle % WIRE_KEY_SLOTS];
    return is_sound(place) && record_at(place)->handle == handle;
}

/* The checksum moves with it, so that damage elsewhere in the record still shows. */
void keys_mark(uint32_t handle, uint32_t policy)
{
    if (keys_have(handle)) {
        struct record *record = (struct record *)&key_store[places[handle % WIRE_KEY_SLOTS].start];
        record->checksum -= policy & ~record->policy;
        record->policy |= policy;
    }
}

enum status keys_cache(struct record *record)
{
    record_apply_policy(record);
    algorithm_share *const share = record->key.is_private ? algorithm_find(record->key.kind)->share : NULL;
    const enum status status = share != NULL && !WEAKENED(NO_SHARES) ? share(&record->key) : STATUS_OK;
    last_cached.size = 0;
    if (status != STATUS_OK) {
        return status;
    }
    record_seal(record);
    if (make_room(record->size)) {
        cached_bytes += record->size;
        last_cached = (struct place){(uint16_t)(sizeof key_store - cached_bytes), (uint16_t)record->size};
        (void)record_copy((struct record *)&key_store[last_cached.start], record, record->size);
    }
    return STATUS_OK;
}

/* It only stores, so its time does not depend on the place. A damaged copy spoils a record that can be loaded anew. */
bool keys_return_cached(struct record *copy)
{
    return last_cached.size != 0 ? record_move((struct record *)&key_store[last_cached.start], copy, last_cached.size)
                                 : record_retire(copy);
}

bool keys_fetch_cached(uint32_t handle, struct record *copy)
{
    for (size_t rest = cached_bytes; rest != 0 && rest <= sizeof key_store;) {
        const struct record *record = (const struct record *)&key_store[sizeof key_store - rest];
        const size_t size = record->size;
        if (!record_may_have_size(size) || size > rest) {
            break;
        }
        if (record->handle == handle) {
            last_cached = (struct place){(uint16_t)(sizeof key_store - rest), (uint16_t)size};
            return copy_out(last_cached, copy);
        }
        rest -= size;
    }
    return false;
}

const struct record *keys_in_slot(unsigned slot)
{
    const struct place place = places[slot];
    if (!is_used(slot)) {
        return NULL;
    }
    if (!is_sound(place) || !record_is_intact(record_at(place), place.size)) {
        erase_slot(slot);
        return NULL;
    }
    return record_at(place);
}

enum status keys_find(struct bytes name, uint32_t *handle)
{
    for (unsigned slot = 0; slot < WIRE_KEY_SLOTS && name.size != 0; slot++) {
        const struct record *record = is_sound(places[slot]) ? record_at(places[slot]) : NULL;
        if (record != NULL && record->name_size == name.size && bytes_equal(record->name, name.data, name.size)) {
            *handle = record->handle;
            return keys_in_slot(slot) != NULL ? STATUS_OK : STATUS_KEY_DAMAGED;
        }
    }
    return STATUS_UNKNOWN_NAME;
}

void keys_erase(uint32_t handle)
{
    operations_end_of_key(handle);
    erase_slot(handle % WIRE_KEY_SLOTS);
}

void keys_erase_owned(uint32_t connection)
{
    for (unsigned slot = 0; slot < WIRE_KEY_SLOTS; slot++) {
        const struct record *record = keys_in_slot(slot);
        if (record != NULL && record->name_size == 0 && record->owner == connection) {
            erase_slot(slot);
        }
    }
}
