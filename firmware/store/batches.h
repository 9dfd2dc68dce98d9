/* What goes into the audit log. Uses and refusals that repeat share an entry, which is written before the first. Such a
 * batch is closed by the next administrative entry, and after WIRE_BATCH_SECONDS. */
#pragma once

#include "store/audit.h"
#include "store/logins.h"

/* `login` may be NULL or unfinished. `subject` is a key's or a user's name. */
struct deed {
    const struct login *login;
    uint32_t action;
    struct bytes subject;
};

/* Writes an administrative entry, which batches_conclude() settles. Returns its position. `detail` may be NULL. */
uint32_t batches_announce(const struct deed *deed, const struct detail *detail);
void batches_conclude(uint32_t position, enum result result);

/* An entry of its own, for what is done. It closes no batch. */
void batches_record(const struct deed *deed, enum result result);
void batches_record_detail(const struct deed *deed, enum result result, const struct detail *detail);

/* A key's handle tells batches apart more quickly than its name. It is 0 if there is none. */
void batches_count(const struct deed *deed, uint32_t handle, enum result result);

/* Repeats the last batches_count() of a use, unless that needs a new entry. */
bool batches_count_again(void);

/* Takes back the last batches_count(), for a use that failed. */
void batches_take_back(void);

/* For a reader: settles the batches that have been open for `seconds` or more, and returns the position of the first
 * that stays open, or UINT32_MAX. */
uint32_t batches_settle_for_reading(uint32_t seconds);

/* Of users who have no login left, and of nobody. */
void batches_settle_ended(void);

bool batches_are_overdue(uint32_t now);
void batches_settle_overdue(void);

/* When the log is to be mounted anew. */
void batches_forget(void);
