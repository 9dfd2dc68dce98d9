/* A resumable SHA-512 of a message whose pieces follow a short lead, and so do not end with its blocks. */
#pragma once

#include "hash/resumable.h"

enum { PIECES_BLOCK_SIZE = 128, PIECES_MAX_LEAD = 64 };

/* Plain data, and as secret as what it has been given. */
struct pieces {
    struct resumable blocks;
    size_t waiting_size;
    uint32_t waiting[PIECES_MAX_LEAD / 4]; /* What follows the last whole block. */
};

/* `lead` is the start of the message, of at most PIECES_MAX_LEAD bytes. */
void pieces_start(struct pieces *pieces, const void *lead, size_t size);

/* The same for one that the caller has put into `waiting`. */
static inline void pieces_start_in_place(struct pieces *pieces, size_t size)
{
    pieces->blocks.size = 0;
    pieces->waiting_size = size;
}

/* A piece is one or more times PIECES_BLOCK_SIZE bytes. */
void pieces_add(struct pieces *pieces, struct bytes piece);

/* The last piece may have any length. */
void pieces_finish(const struct pieces *pieces, struct bytes last, uint32_t digest[HASH_MAX_SIZE / 4]);

/* The same in two steps, between which the CPU can do anything but hash. */
void pieces_close(const struct pieces *pieces, struct bytes last);
void pieces_read(uint32_t digest[HASH_MAX_SIZE / 4]);
