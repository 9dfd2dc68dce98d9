#include "hash/pieces.h"

#include <string.h>

static void resume(struct hash *hash, const struct pieces *pieces, struct bytes more)
{
    hash_choose(hash, HASH_SHA512);
    resumable_resume(hash, &pieces->blocks);
    hash_update(hash, pieces->waiting, pieces->waiting_size);
    hash_update(hash, more.data, more.size);
}

void pieces_start(struct pieces *pieces, const void *lead, size_t size)
{
    pieces_start_in_place(pieces, size);
    memcpy(pieces->waiting, lead, size);
}

void pieces_add(struct pieces *pieces, struct bytes piece)
{
    const size_t hashed = piece.size - pieces->waiting_size;
    struct hash hash;
    resume(&hash, pieces, (struct bytes){piece.data, hashed});
    resumable_suspend(&hash, &pieces->blocks, piece.size);
    memcpy(pieces->waiting, piece.data + hashed, pieces->waiting_size);
}

void pieces_close(const struct pieces *pieces, struct bytes last)
{
    struct hash hash;
    resume(&hash, pieces, last);
    resumable_close(&hash, &pieces->blocks, pieces->waiting_size + last.size);
}

void pieces_read(uint32_t digest[HASH_MAX_SIZE / 4])
{
    struct hash hash;
    hash_choose(&hash, HASH_SHA512);
    resumable_read(&hash, (uint8_t *)digest);
}

void pieces_finish(const struct pieces *pieces, struct bytes last, uint32_t digest[HASH_MAX_SIZE / 4])
{
    pieces_close(pieces, last);
    pieces_read(digest);
}
