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

/* A piece is one or more times PIECES_BLOCK_SIZE bytes. */
void pieces_add(struct pieces *pieces, struct bytes piece);

/* The last piece may have any length. */
void pieces_finish(const struct pieces *pieces, struct bytes last, uint32_t digest[HASH_MAX_SIZE / 4]);
