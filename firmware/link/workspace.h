#pragma once

#include <stddef.h>
#include <stdint.h>

#include "link/limits.h"

/* An engine writes replies behind the data cache's back, so they share no line with anything else. */
#define REPLY_ALIGNMENT 32u

_Static_assert(LINK_MESSAGE_BYTES % REPLY_ALIGNMENT == 0, "a reply's memory ends with a line");

/* Word-aligned, and all zero outside the request and the reply in hand. */
struct workspace {
    uint32_t request[LINK_MESSAGE_BYTES / 4];
    _Alignas(REPLY_ALIGNMENT) uint32_t reply_memory[LINK_MESSAGE_BYTES / 4];
    uint32_t *reply; /* That, or WIRE_SMALL_MESSAGE_BYTES elsewhere while it holds the reply before. */
    size_t reply_capacity;
    size_t request_size;
    uint32_t connection; /* The number of the one that sent the request: not 0, and not used again. */
};
