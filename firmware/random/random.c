#include "random/random.h"

#include "entropy/entropy.h"
#include "number.h"
#include "port.h"
#include "random/drbg.h"
#include "registers.h"
#include "weaknesses.h"

enum {
    /* 256 bits of entropy input and as much again as the nonce. */
    SEED_WORDS = 512 * ENTROPY_SAMPLES_PER_BIT / 32,
    FILLS_PER_SEED = 256,
    LONGEST_GENERATION = 65536,
};

static struct drbg generator;
static bool seeded;
static uint32_t fills;

/* Drawn ahead, but for its first `taken` bytes, which are zero. */
static _Alignas(uint32_t) uint8_t reserve[RANDOM_RESERVE_SIZE];
static size_t taken = sizeof reserve;

static void seed_generator(void)
{
    uint32_t seed[SEED_WORDS];
    /* The samples on either side of a seed are dropped, so no capture holds a neighbour of one. */
    (void)entropy_read(&entropy_core);
    for (size_t i = 0; i < SEED_WORDS; i++) {
        seed[i] = entropy_read(&entropy_core);
    }
    entropy_complete_tests(&entropy_core);

    const struct bytes material = {(const uint8_t *)seed, sizeof seed};
    if (seeded) {
        drbg_reseed(&generator, material);
    } else {
        drbg_instantiate(&generator, HASH_SHA256, material, (struct bytes){0});
    }
    bytes_erase(seed, sizeof seed);
    seeded = true;
    fills = 0;
}

void random_settle(void)
{
    if (taken != 0 && random_fill(reserve, taken) == STATUS_OK) {
        taken = 0;
    }
}

static bool settle_in_background(void *context)
{
    (void)context;
    random_settle();
    return false;
}

const struct background_task random_settling = {settle_in_background, NULL};

__attribute__((noinline)) enum status random_fill_early(void *out, size_t size)
{
    if (size > sizeof reserve - taken && size <= sizeof reserve) {
        random_settle();
    }
    if (size > sizeof reserve - taken) {
        return random_fill(out, size);
    }
    volatile aliased_word *word = (aliased_word *)&reserve[taken];
    taken += size;
    for (aliased_word *to = out, *const end = to + (size / 4); to != end; to++, word++) {
        const uint32_t drawn = *word;
        *word = 0;
        *to = drawn;
    }
    return STATUS_OK;
}

void random_maintain(void)
{
    if ((!seeded || fills >= FILLS_PER_SEED) && !entropy_status(&entropy_core).failed) {
        seed_generator();
        random_settle();
        port_erase_stale_data();
    }
    if (seeded && entropy_status(&entropy_core).failed) {
        random_wipe();
    }
    entropy_discard(&entropy_core);
}

enum status random_fill(void *out, size_t size)
{
    if (!seeded || WEAKENED(NO_RANDOMNESS)) {
        bytes_erase(out, size);
        return seeded ? STATUS_OK : STATUS_NO_ENTROPY;
    }
    for (size_t done = 0; done < size; done += LONGEST_GENERATION) {
        const size_t left = size - done;
        drbg_generate(&generator, (uint8_t *)out + done, left < LONGEST_GENERATION ? left : LONGEST_GENERATION);
        fills++;
    }
    return STATUS_OK;
}

void random_wipe(void)
{
    hash_erase();
    bytes_erase(&generator, sizeof generator);
    bytes_erase(reserve, sizeof reserve);
    taken = sizeof reserve;
    seeded = false;
}

enum entropy_origin random_origin(void)
{
    const struct entropy_status status = entropy_status(&entropy_core);
    if (status.failed) {
        return ENTROPY_FAILED;
    }
    if (!status.simulated) {
        return ENTROPY_RING_OSCILLATORS;
    }
    return status.seeded ? ENTROPY_SEEDED : ENTROPY_OPERATING_SYSTEM;
}

void random_capture(uint32_t *samples, size_t words)
{
    /* The word that was waiting is old, and so not consecutive with the rest. */
    (void)entropy_read(&entropy_core);
    for (size_t i = 0; i < words; i++) {
        samples[i] = entropy_read(&entropy_core);
        port_keep_alive();
    }
}
