/* Numbered records in an append-only log. A record is replaced whole or not at all, and its old bytes are then zeroed.
 */
#pragma once

#include "store/medium.h"

/* A key's attachments follow it at steps of WIRE_STORED_KEYS. */
enum {
    RECORD_SETTINGS = 0,
    RECORD_TALLIES = 1,
    RECORD_USERS = 2,
    RECORD_KEYS = RECORD_USERS + WIRE_USERS,
    RECORD_ATTACHMENTS = RECORD_KEYS + WIRE_STORED_KEYS,
    ATTACHMENT_KINDS = 2,
    RECORD_IDS = RECORD_ATTACHMENTS + (ATTACHMENT_KINDS * WIRE_STORED_KEYS),
};

/* The most that a record other than an attachment may hold. Replacing one never fails for want of room. */
#define RECORD_SMALL_BYTES 2560u

struct record_place {
    uint32_t address; /* Of its bytes. */
    uint32_t size;
    uint32_t name_hash;
    uint32_t digest; /* Part of it. */
};

/* Reads the log, and mends what a power cut left if that gives STORE_READY. In any case it looks for the settings. */
enum store_state records_mount(void);

/* How many blocks have records that cannot even be identified. */
uint32_t records_lost(void);

/* Whether a block was erased for reuse since the last call. The next mount will not count what that one had lost. */
bool records_take_reuse(void);

bool records_have(unsigned id);
unsigned records_count(unsigned first, unsigned end);

/* The first id from `first` whose name may have this hash, or `end`. */
unsigned records_find(unsigned first, unsigned end, uint32_t name_hash);

/* These need a record that is there. Checking and reading give STATUS_RECORD_DAMAGED if its bytes have changed. */
struct record_place records_place(unsigned id);
enum status records_check(unsigned id);
enum status records_read(unsigned id, void *words, size_t capacity, size_t *size);

/* A user's record ends with a blank page, which is not checked and may be programmed at will. */
uint32_t records_last_page(unsigned id);

enum status records_write(unsigned id, uint32_t name_hash, const void *words, size_t size);

/* Writes a record in pieces, in order, each but the last of whole words. The first has `offset` 0, and the last
 * replaces the old record. Only one can be under way: any other gets STATUS_OVERTAKEN. */
enum status records_write_piece(unsigned id, uint32_t writer, size_t total, size_t offset, struct bytes piece);

/* With a key go its attachments. */
enum status records_delete(unsigned id);

/* How many more pairs of records of these sizes there is room for. */
uint32_t records_room(size_t first_size, size_t second_size);

/* Destroys all but the settings, and the audit log too. Mount again afterwards. */
enum status records_reset(bool is_mounted);
