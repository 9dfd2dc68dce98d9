/* Numbered records in an append-only log. A record is replaced whole or not at all, and its old bytes are then zeroed.
 * Replacing one by another of its size never fails for want of room. */
#pragma once

#include "store/medium.h"
#include "store/record_ids.h"

/* The most that a record other than an attachment may hold. */
#define RECORD_SMALL_BYTES WIRE_RECORD_BYTES

struct record_place {
    uint32_t address; /* Of its bytes, for a search that may miss a flipped bit. */
    uint32_t size;
    uint32_t name_hash;
    uint32_t digest; /* Part of it. */
};

/* What a mount found to be gone, with no telling which records they were. */
struct losses {
    uint32_t singles; /* Keys and attachments, or in a block of format 1 anything. */
    uint32_t copies;  /* Of twinned records. */
    bool has_weak_label;
};

/* Reads the log, and mends what a power cut left if that gives STORE_READY. In any case it looks for the settings.
 * With `forgives`, no later mount will find the same losses. */
enum store_state records_mount(bool forgives, struct losses *losses);

/* Goes on in a new block, of today's format. */
void records_renew_block(void);

bool records_have(unsigned id);
unsigned records_count(unsigned first, unsigned end);

/* The first id from `first` whose name may have this hash, or `end`. */
unsigned records_find(unsigned first, unsigned end, uint32_t name_hash);

/* These need a record that is there. They read a flipped bit as it was written, and give STATUS_RECORD_DAMAGED if more
 * has changed. A part starts at a whole word, and fills whole words. */
struct record_place records_place(unsigned id);
enum status records_check(unsigned id);
enum status records_read(unsigned id, void *words, size_t capacity, size_t *size);
enum status records_read_part(unsigned id, size_t offset, void *words, size_t size);

/* How many records, second copies aside, have been found damaged since the mount. */
unsigned records_count_damaged(void);

/* Writes a record anew in which a flipped bit was found. Returns its id, or RECORD_IDS if there is none. */
unsigned records_heal(void);

/* The `enum care` that has become due since the last call. */
uint32_t records_take_care(void);

/* For a record of format 1. */
void records_add_crc(unsigned id);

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

/* Destroys all records, and the audit log too, and writes these settings unless they are empty. Mount again
 * afterwards. */
enum status records_reset(bool is_mounted, struct bytes settings);
