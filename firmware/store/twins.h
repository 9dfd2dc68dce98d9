/* The records that more than one key depends on: settings, tallies, users and the charter. From format 2 on, each has a
 * second copy on other pages, unless a store that was full before has no room for it. */
#pragma once

#include "store/records.h"

/* What fits two pages. */
#define TWIN_BYTES 464u

bool twins_have(unsigned id);

/* From whichever copy is sound. STATUS_RECORD_DAMAGED also if there is none. */
enum status twins_read(unsigned id, void *words, size_t capacity, size_t *size);

enum status twins_write(unsigned id, uint32_t name_hash, const void *words, size_t size);
enum status twins_delete(unsigned id);

/* The id that follows among them, or RECORD_IDS. The first is 0. */
unsigned twins_next(unsigned id);

/* Makes both copies the same again. Returns whether that repaired damage. A second copy that is missing or old is what
 * a power cut leaves, unless one `was_lost`. */
bool twins_mend(unsigned id, bool was_lost);

unsigned twins_count_missing(void);
