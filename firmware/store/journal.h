/* Which stored keys have changed lately, so that a host need not read the whole store again. It is only in RAM. */
#pragma once

#include "bytes.h"
#include "wire.h"

/* A moment in the store's life. An `era` of 0 is none. */
struct moment {
    uint32_t era;
    uint32_t changes;
};

/* Whenever a key or one of its attachments is written or deleted. */
void journal_note(unsigned slot);

/* After a mount, which may find any store. */
void journal_restart(void);

/* It may draw random bytes, and gives none if there are none. */
struct moment journal_now(void);

bool journal_reaches(struct moment since);

/* For a moment that it reaches. */
bool journal_has(struct moment since, unsigned slot);
