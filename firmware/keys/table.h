/* The keys in RAM, each in as many bytes as it needs. None is used where it lies: a request works on a copy.
 * A key that is found damaged is erased. Time does not depend on which slot has a handle. */
#pragma once

#include "keys/record.h"

/* Whether there is no slot, or no room for the largest key. Only large keys use up the room first. */
bool keys_are_full(void);

/* The handle that the next key will get. It is never given out again. */
uint32_t keys_next_handle(void);

/* Keeps a sealed record with that handle, in a table that is not full. */
void keys_add(const struct record *record);

/* Fills the zeroed `copy`. On an error it is zeroed again. */
enum status keys_fetch(uint32_t handle, struct record *copy);

/* Sets bits of the policy of the key that has this handle. */
void keys_mark(uint32_t handle, uint32_t policy);

/* Whether a key has this handle. It checks nothing else. */
bool keys_have(uint32_t handle);

/* STATUS_UNKNOWN_NAME if no key has that name. */
enum status keys_find(struct bytes name, uint32_t *handle);

/* For slots below WIRE_KEY_SLOTS: NULL if it is free. The record lasts until a key is erased. */
const struct record *keys_in_slot(unsigned slot);

/* These also scrub what a key left in the engines, the hash core and the CPU. */
void keys_erase(uint32_t handle);
void keys_erase_owned(uint32_t connection); /* Those without a name. */
void keys_erase_all(void);

/* That scrub alone, after a key that was never added. */
void keys_scrub(void);

/* The room that the table does not need is a cache of stored keys, which gives way at once. This splits a restored key
 * into shares, seals its record and keeps it there. */
enum status keys_cache(struct record *record);
void keys_forget_cached(void);

/* Fills `copy` with the latest record that has this handle. After false, erase it. */
bool keys_fetch_cached(uint32_t handle, struct record *copy);

/* record_retire() for the copy of the record that was last cached or fetched, which takes the shares that a use has
 * renewed. */
bool keys_return_cached(struct record *copy);
