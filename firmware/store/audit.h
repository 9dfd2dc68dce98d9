/* The audit log: entries that are each chained to the one before by an HMAC.
 *
 * An entry is written before what it records, and settled in place afterwards. While nobody is logged in the log's key
 * is not there, so entries are chained under a key of zeros, and the next login's entry vouches for them. */
#pragma once

#include "store/log_places.h"

/* A count that reaches this is no longer exact. */
#define AUDIT_MOST_COUNT 0xFFFFFFu

/* What an entry says beyond its action. The meaning of the bytes depends on that; see spec/store.py. */
struct detail {
    uint32_t request; /* The number of the request for approval that it concerns, or 0. */
    uint32_t size;
    uint8_t bytes[WIRE_DETAIL_BYTES];
};

/* Returns whether there is a log. */
bool audit_mount(void);
bool audit_exists(void);
uint32_t audit_last_sequence(void);

/* Returns the entry's position, which is never 0. An `is_keyed` that is set asks for the log's key, if that is there.
 * `detail` may be NULL. Check medium_status(). */
uint32_t audit_append(struct occurrence occurrence, const struct detail *detail);

/* Once for each entry, with the keys that the vault had for audit_append(). */
void audit_settle(uint32_t position, uint32_t count, enum result result);

/* False once the entry has been dropped. */
bool audit_has(uint32_t position);

bool audit_has_subject(uint32_t position, struct bytes subject);

/* How many of the newest `places` have entries that anyone could have caused. */
unsigned audit_count_anonymous(uint32_t places);

/* Reading needs the log's key. A reader stands at an entry, or at 0 before the oldest. */
struct audit_reader {
    uint32_t position;
    uint32_t sequence;
    struct chain chain;
};

struct checked_occurrence {
    uint32_t position, sequence;
    struct occurrence occurrence;
    uint32_t count; /* As settled, like the result. */
    struct detail detail;
    uint32_t chain; /* Its first word. */
    bool is_exact;
    bool is_intact; /* It is as it was written, and follows the one before. */
};

struct audit_reader audit_reader_at(uint32_t position);

/* Before the first entry with a higher sequence number. */
struct audit_reader audit_reader_after(uint32_t sequence);

/* False at the end. A damaged entry is left out. */
bool audit_read_next(struct audit_reader *reader, struct checked_occurrence *checked);
