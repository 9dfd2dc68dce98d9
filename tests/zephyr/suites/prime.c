/* The expected values follow from Fermat: modulo a prime p, x^p = x. */
#include <monpro/prime.h>
#include <zephyr/ztest.h>

enum { BITS = 255, WORDS = MONPRO_WORDS(BITS), ROUNDS = 3, STACK_SIZE = 2048, HELPER_PRIORITY = 5 };

static const struct device *const engine = DEVICE_DT_GET_ONE(monpro_prime);

struct caller {
    uint32_t prime[WORDS];
    uint32_t r_squared[WORDS];
    uint32_t base[WORDS];
    unsigned right_results;
};

/* 2^255 - 19 and 2^255 - 31. */
static struct caller callers[2] = {
    {.prime = {0xffffffed, ~0u, ~0u, ~0u, ~0u, ~0u, ~0u, 0x7fffffff}, .base = {3, 1, 4, 1, 5, 9, 2, 6}},
    {.prime = {0xffffffe1, ~0u, ~0u, ~0u, ~0u, ~0u, ~0u, 0x7fffffff}, .base = {2, 7, 1, 8, 2, 8, 1, 8}},
};

static K_THREAD_STACK_ARRAY_DEFINE(stacks, 2, STACK_SIZE);
static struct k_thread threads[2];
static const struct caller *last_served;
static unsigned changes_of_caller;
static volatile uint32_t spins;

static bool power_is_right(struct caller *caller)
{
    const struct monpro_modulus modulus = {{caller->prime, BITS}, caller->r_squared};
    uint32_t result[WORDS];
    return monpro_prime_prepare(engine, &modulus) == 0 &&
           monpro_prime_power(engine, result, caller->base, modulus.value, &modulus) == 0 &&
           memcmp(result, caller->base, sizeof result) == 0;
}

static void compute(void *argument, void *second, void *third)
{
    ARG_UNUSED(second);
    ARG_UNUSED(third);
    struct caller *caller = argument;
    for (unsigned round = 0; round < ROUNDS; round++) {
        caller->right_results += power_is_right(caller);
        changes_of_caller += last_served != caller;
        last_served = caller;
    }
}

static void spin(void *first, void *second, void *third)
{
    ARG_UNUSED(first);
    ARG_UNUSED(second);
    ARG_UNUSED(third);
    for (;;) {
        spins++;
    }
}

static void start(unsigned index, k_thread_entry_t entry)
{
    k_thread_create(&threads[index], stacks[index], STACK_SIZE, entry, &callers[index], NULL, NULL, HELPER_PRIORITY, 0,
                    K_NO_WAIT);
}

ZTEST(prime, test_two_threads_share_one_engine)
{
    start(0, compute);
    start(1, compute);
    for (unsigned index = 0; index < 2; index++) {
        zassert_ok(k_thread_join(&threads[index], K_FOREVER));
        zassert_equal(callers[index].right_results, ROUNDS);
    }
    zassert_true(changes_of_caller > ROUNDS, "the threads did not overlap");
}

/* The other thread has a lower priority, so it runs only while this one sleeps. */
ZTEST(prime, test_caller_sleeps_until_the_interrupt)
{
    start(0, spin);
    k_busy_wait(100);
    zassert_equal(spins, 0);
    zassert_true(power_is_right(&callers[1]));
    zassert_true(spins > 100, "only %u spins", spins);
    k_thread_abort(&threads[0]);
}

ZTEST(prime, test_even_modulus_is_refused)
{
    const uint32_t even = 10;
    uint32_t r_squared;
    zassert_equal(monpro_prime_prepare(engine, &(struct monpro_modulus){{&even, 4}, &r_squared}), -EINVAL);
}

ZTEST(prime, test_modulus_that_was_not_prepared_is_refused)
{
    const uint32_t eleven = 11, three = 3;
    uint32_t r_squared = 0, product = 0;
    const struct monpro_modulus modulus = {{&eleven, 4}, &r_squared};
    zassert_equal(monpro_prime_multiply(engine, &product, &three, &three, &modulus), -EINVAL);
    zassert_equal(monpro_prime_prepare(engine, &(struct monpro_modulus){modulus.value, NULL}), -EINVAL);
    zassert_ok(monpro_prime_prepare(engine, &modulus));
    zassert_ok(monpro_prime_multiply(engine, &product, &three, &three, &modulus));
    zassert_equal(product, 9);
}

/* Every other device of the SoC: the other cores, the UART and the entropy source. */
ZTEST(prime, test_other_devices_are_refused)
{
    const uint32_t eleven = 11;
    uint32_t r_squared = 0;
    const struct monpro_modulus modulus = {{&eleven, 4}, &r_squared};
    unsigned refused = 0;
    STRUCT_SECTION_FOREACH(device, other)
    {
        if (other != engine) {
            zassert_equal(monpro_prime_prepare(other, &modulus), -ENODEV, "%s", other->name);
            refused++;
        }
    }
    zassert_true(refused >= 5);
    zassert_equal(monpro_prime_prepare(NULL, &modulus), -ENODEV);
}

ZTEST_SUITE(prime, NULL, NULL, NULL, NULL, NULL);
