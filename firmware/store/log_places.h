/* The audit log in the flash: a ring of blocks, each with a label and then places for entries. A position is a block's
 * sequence number times LOG_PLACES, plus a place in it. */
#pragma once

#include "store/medium.h"
#include "store/name.h"

enum { LOG_ENTRY_BYTES = 128, LOG_PLACES = FLASH_BLOCK_BYTES / LOG_ENTRY_BYTES };

/* Format 1 has none of these. */
enum {
    ENTRY_HAS_CRC = 1,
    ENTRY_IS_ANONYMOUS = 2, /* Nobody needed a PIN to cause it. */
    ENTRY_HAS_NOTE = 4,
    ENTRY_IS_NOTE = 8, /* It has the detail of the entry before, and the same sequence number. */
};

struct occurrence {
    uint32_t time;
    uint8_t action; /* An opcode, or an `enum event`. */
    uint8_t result;
    uint8_t is_final; /* It will not be settled. */
    uint8_t is_keyed;
    uint16_t count; /* Until it is settled: the most uses, or the least refusals. */
    uint16_t flags;
    /* In the flash, the upper 24 bits of the two sizes are the block's sequence number and the entry's CRC. */
    struct name user;
    struct name subject;
};

struct chain {
    uint32_t words[3];
};

struct settlement {
    uint16_t count;
    uint8_t result;
    uint8_t count_above; /* Bits 16 to 23. */
    uint32_t tag;
};

/* Its parts are written in this order. */
struct log_entry {
    uint32_t is_begun; /* A mark. */
    uint32_t sequence;
    struct occurrence occurrence;
    struct chain previous;
    struct chain chain;
    uint32_t is_whole; /* A mark. */
    struct settlement settlement;
};

/* The words from `sequence` up to `is_whole`. */
#define LOG_CHECKED_WORDS ((offsetof(struct log_entry, is_whole) - offsetof(struct log_entry, sequence)) / 4)

/* The positions in use. */
extern struct log_span {
    uint32_t start, end;
} log_span;

void places_mount(void);

uint32_t places_address(uint32_t position);
bool places_have_whole(uint32_t position);

/* False if no whole entry is there, or one with more than one flipped bit. The sizes come without their upper bits. */
bool places_read(uint32_t position, struct log_entry *entry);

/* The next position, for which the oldest block may be dropped. */
uint32_t places_take(void);

/* All but the settlement. */
void places_write(uint32_t position, struct log_entry entry);
