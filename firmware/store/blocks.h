/* The ring of blocks that holds the records. The one after the newest is kept erased, as the spare. */
#pragma once

#include "store/medium.h"

/* The version of the flash's format, which each block's label has. */
#define BLOCKS_FORMAT 2u

/* The last page of a block, from format 2 on. It repeats the first page, and has the roll. */
#define TRAILER_PAGE (PAGES_IN_BLOCK - 1)

extern struct ring {
    uint32_t oldest;
    uint32_t end;    /* The sequence number of the spare. No block is in use if it is `oldest`. */
    uint32_t format; /* Of the newest block, and of all that is written. */
} ring;

/* Four bits for each page of a block say what starts there, so that the loss of that page shows. */
struct roll {
    uint32_t words[PAGES_IN_BLOCK / 8];
};

/* No one flipped bit makes one of these another. */
enum presence { PRESENCE_GONE = 0, PRESENCE_TWINNED = 3, PRESENCE_SINGLE = 0xC, PRESENCE_NONE = 0xF };

void roll_clear(struct roll *roll);
enum presence roll_get(const struct roll *roll, uint32_t page);
void roll_set(struct roll *roll, uint32_t page, enum presence presence);

struct block_view {
    uint32_t pages; /* Records end before this one. */
    bool has_roll;
    bool is_forgiven;
    bool is_weak; /* A copy of its label is damaged or missing. */
};

/* Finds the ring, and finishes a factory reset or a change of blocks that lost the power. STORE_READY is also a flash
 * with no block in use. After any other state nothing was written, and `ring` has what could be found. */
enum store_state blocks_mount(void);

/* The roll is empty for a block without one. */
struct block_view blocks_view(uint32_t sequence, struct roll *roll);

/* Enters the page at `address` into its block's roll, if that has one. */
void blocks_note(uint32_t address, enum presence presence);

/* Marks that the losses of a block without a roll have been counted. */
void blocks_forgive(uint32_t sequence);

/* Whether opening the spare leaves no other, so that the oldest block's records have to move into it. */
bool blocks_are_all_in_use(void);

/* Fill the spare between these two. One write then makes it the newest block, and gives up the oldest if it must.
 * With `is_reset` it gives up all others, whatever they hold. Without a roll it gets no trailer. Follow with
 * blocks_clean(). */
void blocks_take_spare(bool is_reset_of_unmounted);
void blocks_commit_spare(bool is_reset, const struct roll *roll);

/* Erases what the last change gave up: after a reset, the log too. */
void blocks_clean(void);
