/* Replies that list rows, as many as fit. */
#pragma once

#include "message.h"
#include "wire.h"

/* The longest row. */
#define ROW_BYTES 192u

/* A page begins with write_open(). */
static inline bool page_has_room(const struct writer *reply, const uint32_t *page)
{
    return written_since(reply, page) + ROW_BYTES <= WIRE_BULK_BYTES;
}

static inline void page_end(struct writer *reply, uint32_t *page, uint32_t cursor)
{
    write_close(reply, page);
    write_number(reply, cursor);
}
