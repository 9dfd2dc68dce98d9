#include "link/early.h"

#include <string.h>

#include "link/limits.h"

/* A window of signatures under a login, or one whole fragment. */
#define CAPACITY_WORDS (LINK_WINDOW != 0 ? 640u : 1u)

/* From `start` to `end`, each packet's size and then its bytes. All else is zero. */
static uint32_t words[CAPACITY_WORDS];
static size_t start;
static size_t end;

static size_t words_for(size_t size)
{
    return 1 + ((size + 3) / 4);
}

void early_add(struct bytes packet)
{
    const size_t needed = words_for(packet.size);
    if (end + needed > CAPACITY_WORDS && start != 0) {
        memmove(words, &words[start], 4 * (end - start));
        bytes_erase(&words[end - start], 4 * start);
        end -= start;
        start = 0;
    }
    if (end + needed <= CAPACITY_WORDS) {
        words[end] = (uint32_t)packet.size;
        memcpy(&words[end + 1], packet.data, packet.size);
        end += needed;
    }
}

struct bytes early_first(void)
{
    return start != end ? (struct bytes){(const uint8_t *)&words[start + 1], words[start]} : (struct bytes){NULL, 0};
}

void early_drop_first(void)
{
    if (start != end) {
        const size_t used = words_for(words[start]);
        bytes_erase(&words[start], 4 * used);
        start += used;
    }
    if (start == end) {
        start = end = 0;
    }
}

void early_clear(void)
{
    while (start != end) {
        early_drop_first();
    }
}
