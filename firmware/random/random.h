/* Random bytes: an SP 800-90A generator, seeded from the entropy source. */
#pragma once

#include "background_task.h"
#include "bytes.h"
#include "wire.h"

/* Fills `out`, in a time that depends only on `size` and alignment.
 * With a failed or unseeded source it gives STATUS_NO_ENTROPY and zeroes `out`. */
enum status random_fill(void *out, size_t size);

/* Seeds the generator if it has no seed, and reseeds it when that is due. Call it before each request, outside what is
 * timed; it mostly returns at once. */
void random_maintain(void);

/* Erases the generator's state and the hash core. The next random_maintain() seeds it anew. */
void random_wipe(void);

/* A source that has failed stays failed until reset. */
enum entropy_origin random_origin(void);

/* Fills `samples` with consecutive raw one-bit samples, the first in the lowest bit, for assessing the source. They are
 * made for this call and never reach the generator. This works on a failed source too. */
void random_capture(uint32_t *samples, size_t words);

/* All that a stored key of 256 bits takes for a signature and the next one's nonce, so that one call of the generator
 * replaces it. */
enum { RANDOM_RESERVE_SIZE = 180 };

/* random_fill() of whole, aligned words, from that many bytes, which were drawn ahead. The caller ends with
 * random_settle(), which draws as many again, so every request does its own share of the work. `random_settling` does
 * that while an engine works. */
enum status random_fill_early(void *out, size_t size);
void random_settle(void);
extern const struct background_task random_settling;
