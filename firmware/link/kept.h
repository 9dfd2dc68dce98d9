/* The replies that the workspace's holder may not have yet, although its next request has begun.
 * Their sequence numbers are consecutive. Without a window there are never any. */
#pragma once

#include "bytes.h"
#include "link/workspace.h"

/* Takes the reply out of the workspace, which is left zeroed. Returns false, and does nothing, if there is no room. */
bool kept_add(struct workspace *workspace, uint32_t sequence, size_t size);

/* After that the workspace may have a smaller memory for its reply. This gives it its own back, by copying. */
void kept_make_way(struct workspace *workspace);

/* Its size is 0 if that reply is not kept. */
struct bytes kept_find(uint32_t sequence);

/* Erases those before `sequence`. */
void kept_release(uint32_t sequence);

/* Erases all. The workspace, whose reply must be zeroed, gets its own memory back. */
void kept_clear(struct workspace *workspace);
