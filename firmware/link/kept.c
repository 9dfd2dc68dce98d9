#include "link/kept.h"

#include <string.h>

#include "link/limits.h"

#define CAPACITY (LINK_WINDOW != 0 ? WIRE_SMALL_MESSAGE_BYTES : 4u)

static _Alignas(REPLY_ALIGNMENT) uint32_t spare[CAPACITY / 4];

/* The replies lie one after another from `start` to `end`, and all else is zero. */
static struct {
    uint8_t *memory; /* `spare`, or the workspace's own while that has `spare`. */
    size_t start;
    size_t end;
    uint32_t oldest;
    uint32_t count;
    uint16_t sizes[WIRE_WINDOW]; /* By sequence number. */
} kept;

static void give(struct workspace *workspace, uint32_t *memory)
{
    workspace->reply = memory;
    workspace->reply_capacity = memory == spare ? sizeof spare : sizeof workspace->reply_memory;
}

bool kept_add(struct workspace *workspace, uint32_t sequence, size_t size)
{
    const size_t used = kept.end - kept.start;
    if (LINK_WINDOW == 0 || kept.count == WIRE_WINDOW || used + size > CAPACITY) {
        return false;
    }
    if (kept.count == 0) {
        /* Trading the two memories saves copying a long reply. */
        kept.memory = (uint8_t *)workspace->reply;
        give(workspace, workspace->reply == spare ? workspace->reply_memory : spare);
        kept.start = kept.end = 0;
        kept.oldest = sequence;
    } else {
        if (kept.end + size > CAPACITY) {
            memmove(kept.memory, kept.memory + kept.start, used);
            bytes_erase(kept.memory + used, kept.end - used);
            kept.start = 0;
            kept.end = used;
        }
        memcpy(kept.memory + kept.end, workspace->reply, size);
        bytes_erase(workspace->reply, size);
    }
    kept.end += size;
    kept.sizes[sequence % WIRE_WINDOW] = (uint16_t)size;
    kept.count++;
    return true;
}

void kept_make_way(struct workspace *workspace)
{
    if (workspace->reply == spare) {
        memcpy((uint8_t *)spare + kept.start, kept.memory + kept.start, kept.end - kept.start);
        bytes_erase(kept.memory + kept.start, kept.end - kept.start);
        kept.memory = (uint8_t *)spare;
        give(workspace, workspace->reply_memory);
    }
}

struct bytes kept_find(uint32_t sequence)
{
    if (sequence - kept.oldest >= kept.count) {
        return (struct bytes){NULL, 0};
    }
    size_t start = kept.start;
    for (uint32_t earlier = kept.oldest; earlier != sequence; earlier++) {
        start += kept.sizes[earlier % WIRE_WINDOW];
    }
    return (struct bytes){kept.memory + start, kept.sizes[sequence % WIRE_WINDOW]};
}

static void erase_oldest(void)
{
    const size_t size = kept.sizes[kept.oldest++ % WIRE_WINDOW];
    bytes_erase(kept.memory + kept.start, size);
    kept.start += size;
    kept.count--;
}

void kept_release(uint32_t sequence)
{
    while (kept.count != 0 && kept.oldest < sequence) {
        erase_oldest();
    }
}

void kept_clear(struct workspace *workspace)
{
    while (kept.count != 0) {
        erase_oldest();
    }
    give(workspace, workspace->reply_memory);
}
