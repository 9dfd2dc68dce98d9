/* Runs one of toys.S on many inputs, in one trace. */
#include "routine.h"

typedef void toy(uint32_t input, uint32_t random, uint32_t key);
toy toy_whiten, toy_whiten_masked, toy_convert_mask, toy_whiten_late;
void run_toy(toy *toy, const uint8_t *inputs, size_t count, const void *randoms, uint32_t key);

/* In the order of `TOYS` in toys.py. */
static toy *const toys[] = {toy_whiten, toy_whiten_masked, toy_convert_mask, toy_whiten_late};

static toy *chosen;
static uint32_t key;
static struct bytes inputs;
static struct bytes randoms; /* A word for each input. */

static enum status choose(struct reader *given, struct reader *secret)
{
    const uint32_t index = read_number(given);
    inputs = read_string(given, WIRE_BULK_BYTES);
    randoms = read_string(given, WIRE_BULK_BYTES);
    key = read_number(secret);
    if (index >= sizeof toys / sizeof *toys || randoms.size != inputs.size * sizeof(uint32_t)) {
        return STATUS_MALFORMED;
    }
    chosen = toys[index];
    return STATUS_OK;
}

static enum status run(struct writer *reply)
{
    (void)reply;
    run_toy(chosen, inputs.data, inputs.size, randoms.data, key);
    return STATUS_OK;
}

const struct routine routine_toy = {choose, run, NULL};
