/* The ring of blocks that holds the records. The one after the newest is kept erased, as the spare. */
#pragma once

#include "store/medium.h"

/* The version of the flash's format, which each block's label has. */
#define BLOCKS_FORMAT 1u

extern struct ring {
    uint32_t oldest;
    uint32_t end; /* The sequence number of the spare. No block is in use if it is `oldest`. */
} ring;

/* Finds the ring, and finishes a factory reset or a change of blocks that lost the power. STORE_READY is also a flash
 * with no block in use. After any other state nothing was written, and `ring` has what could be found. */
enum store_state blocks_mount(void);

/* Whether opening the spare leaves no other, so that the oldest block's records have to move into it. */
bool blocks_are_all_in_use(void);

/* Fill the spare between these two. One write then makes it the newest block, and gives up the oldest if it must.
 * With `is_reset` it gives up all others, whatever they hold. Follow with blocks_clean(). */
void blocks_take_spare(bool is_reset_of_unmounted);
void blocks_commit_spare(bool is_reset);

/* Erases what the last change gave up: after a reset, the log too. */
void blocks_clean(void);
