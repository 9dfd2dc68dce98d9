/* Repairs what can be repaired, and logs each repair. */
#pragma once

#include "store/name.h"
#include "store/records.h"

/* After a mount that may write. It repairs what the whole store depends on, and counts what is lost for good. */
void damage_mend_mounted(const struct losses *losses);

/* Heals the records in which a request has met a flipped bit, and adds second copies that now fit. */
void damage_mend_found(void);

/* Reads a record that is there, and repairs it. False if it stays damaged. */
bool damage_check(unsigned id);

/* What a record or its second copy holds, and the name of its key or user as far as that can be read. */
enum part damage_describe(unsigned id, struct name *name);

/* Since reset. */
uint32_t damage_repairs(void);

/* Counts and logs one that was made elsewhere. */
void damage_note_repair(enum part part, struct bytes name);
