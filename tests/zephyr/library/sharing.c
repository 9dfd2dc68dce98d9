/* The library among other threads, interrupts and the drivers. */
#include <monpro/core.h>
#include <monpro/crypto.h>
#include <monpro/prime.h>
#include <zephyr/drivers/entropy.h>
#include <zephyr/irq_offload.h>
#include <zephyr/linker/linker-defs.h>
#include <zephyr/ztest.h>

#define ENGINE DT_NODELABEL(prime_engine)
#define RAM DT_CHOSEN(zephyr_sram)

enum { STACK_SIZE = 2048, LOW_PRIORITY = 5, ROUNDS = 3, OPERAND_WORDS = 8192, PROMISED_STACK = 512 };

MONPRO_KEY_DEFINE(key, EC);
MONPRO_KEY_DEFINE(peer_key, EC);

static const struct device *const engine = DEVICE_DT_GET(ENGINE);
static const union monpro_parameters with_sha256 = {.ec = {.hash = MONPRO_HASH_SHA256}};
static const struct monpro_bytes digest = {"any 32 bytes serve as the digest", 32};

static K_THREAD_STACK_ARRAY_DEFINE(stacks, 2, STACK_SIZE);
static struct k_thread threads[2];
static uint8_t signature[64];
static struct monpro_output signed_output = {signature, sizeof signature, 0};
static volatile unsigned count;

static void start(unsigned index, k_thread_entry_t entry)
{
    k_thread_create(&threads[index], stacks[index], STACK_SIZE, entry, NULL, NULL, NULL, LOW_PRIORITY, 0, K_NO_WAIT);
}

static enum monpro_status sign(void)
{
    return monpro_sign(&key, &with_sha256, digest, &signed_output);
}

static void make_key(void *fixture)
{
    count = 0;
    zassert_ok(monpro_key_generate(&key, MONPRO_EC, MONPRO_EC_P_256));
}

/* By Fermat, x^p = x. */
static bool driver_is_right(void)
{
    static const uint32_t prime[8] = {0xffffffed, ~0u, ~0u, ~0u, ~0u, ~0u, ~0u, 0x7fffffff};
    static const uint32_t base[8] = {3, 1, 4, 1, 5, 9, 2, 6};
    uint32_t r_squared[8];
    uint32_t result[8];
    const struct monpro_modulus modulus = {{prime, 255}, r_squared};
    return monpro_prime_prepare(engine, &modulus) == 0 &&
           monpro_prime_power(engine, result, base, modulus.value, &modulus) == 0 && memcmp(result, base, 32) == 0;
}

static void use_drivers(void *first, void *second, void *third)
{
    uint8_t bytes[8];
    for (unsigned round = 0; round != ROUNDS; round++) {
        count += driver_is_right() && entropy_get_entropy(DEVICE_DT_GET(DT_CHOSEN(zephyr_entropy)), bytes, 8) == 0;
    }
}

ZTEST(sharing, test_drivers_and_library_take_turns)
{
    start(0, use_drivers);
    while (k_thread_join(&threads[0], K_TICKS(1)) != 0) {
        zassert_ok(sign());
        zassert_ok(monpro_verify(&key, &with_sha256, digest, (struct monpro_bytes){signature, 64}));
    }
    zassert_equal(count, ROUNDS);
}

static bool engine_is_blank(void)
{
    uint32_t any = 0;
    for (unsigned word = 0; word != OPERAND_WORDS; word++) {
        any |= sys_read32(DT_REG_ADDR_BY_NAME(ENGINE, memory) + (4 * word));
    }
    return any == 0;
}

static void claim_engine(void *first, void *second, void *third)
{
    monpro_claim(engine);
    count += engine_is_blank();
    monpro_release(engine);
}

static void draw_random(void *first, void *second, void *third)
{
    uint8_t byte;
    count += monpro_random(&byte, 1) == MONPRO_OK && engine_is_blank();
}

static void assert_blank_for(k_thread_entry_t next_user)
{
    count = 0;
    zassert_false(engine_is_blank());
    start(0, next_user);
    k_thread_join(&threads[0], K_FOREVER);
    zassert_equal(count, 1);
}

ZTEST(sharing, test_next_thread_finds_the_engine_blank)
{
    zassert_ok(sign());
    assert_blank_for(claim_engine);
    zassert_ok(sign());
    assert_blank_for(draw_random);
    zassert_ok(monpro_prime_prepare(engine, &(const struct monpro_modulus){{&(uint32_t){1009}, 10}, &(uint32_t){0}}));
    assert_blank_for(claim_engine);
}

static void spin(void *first, void *second, void *third)
{
    for (;;) {
        count++;
    }
}

ZTEST(sharing, test_caller_sleeps_during_a_long_routine)
{
    start(0, spin);
    zassert_ok(monpro_key_generate(&peer_key, MONPRO_EC, MONPRO_EC_P_521));
    k_thread_abort(&threads[0]);
    zassert_true(count > 1000);
}

static void sign_and_verify(void *first, void *second, void *third)
{
    count += monpro_key_generate(&peer_key, MONPRO_EC, MONPRO_EC_P_521) == MONPRO_OK && sign() == MONPRO_OK &&
             monpro_verify(&key, &with_sha256, digest, (struct monpro_bytes){signature, 64}) == MONPRO_OK;
}

ZTEST(sharing, test_callers_stack_is_hardly_used)
{
    size_t unused = 0;
    start(1, sign_and_verify);
    k_thread_join(&threads[1], K_FOREVER);
    zassert_equal(count, 1);
    zassert_ok(k_thread_stack_space_get(&threads[1], &unused));
    TC_PRINT("a caller's stack: %zu bytes\n", STACK_SIZE - unused);
    zassert_true(STACK_SIZE - unused <= PROMISED_STACK);
}

static void sign_in_handler(const void *status)
{
    *(enum monpro_status *)status = sign();
}

ZTEST(sharing, test_interrupt_handler_is_refused)
{
    enum monpro_status status = MONPRO_OK;
    irq_offload(sign_in_handler, &status);
    zassert_equal(status, MONPRO_FORBIDDEN);
}

/* The words are kept inverted, so that the search does not find itself. */
static unsigned times_in_ram(const uint32_t *inverted, size_t words)
{
    const volatile uint32_t *ram = (const uint32_t *)DT_REG_ADDR(RAM);
    unsigned found = 0;
    for (; ram < (const uint32_t *)_image_ram_end; ram++) {
        const uint32_t word = ~*ram;
        for (size_t index = 0; word != UINT32_MAX && index != words; index++) {
            found += word == inverted[index];
        }
    }
    return found;
}

ZTEST(sharing, test_agreed_secret_is_only_in_the_output)
{
    enum { WORDS = 8 };
    static uint32_t secret[WORDS];
    static uint32_t inverted[2 * WORDS];
    uint8_t point[65];
    union monpro_key_parts peer;
    zassert_ok(monpro_key_generate(&peer_key, MONPRO_EC, MONPRO_EC_P_256));
    zassert_ok(monpro_key_public(&peer_key, &peer, &(struct monpro_output){point, sizeof point, 0}));
    zassert_ok(monpro_derive(&key, peer.ec.point, &(struct monpro_output){secret, sizeof secret, 0}));

    const unsigned lock = irq_lock(); /* Else this test's own registers would be saved. */
    for (unsigned index = 0; index != WORDS; index++) {
        inverted[index] = ~secret[index];
        inverted[WORDS + index] = __builtin_bswap32(inverted[index]);
    }
    const unsigned found = times_in_ram(inverted, 2 * WORDS);
    irq_unlock(lock);
    zassert_equal(found, WORDS);
}

ZTEST(sharing, test_cycles_do_not_depend_on_the_key)
{
    static const char *const scalars[] = {
        "\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\1",
        "\x80\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0",
        "a scalar that is like any other.",
    };
    uint32_t cycles[ARRAY_SIZE(scalars)];
    for (unsigned index = 0; index != ARRAY_SIZE(scalars); index++) {
        const union monpro_key_parts parts = {.ec = {.scalar = {scalars[index], 32}}};
        zassert_ok(monpro_key_load(&key, MONPRO_EC, MONPRO_EC_P_256, &parts));
        /* The first round fills the caches, and one of the others may reseed the generator. */
        const unsigned lock = irq_lock();
        cycles[index] = UINT32_MAX;
        for (unsigned round = 0; round != ROUNDS; round++) {
            const uint32_t before = k_cycle_get_32();
            count += sign() == MONPRO_OK;
            const uint32_t taken = k_cycle_get_32() - before;
            cycles[index] = round != 0 ? MIN(cycles[index], taken) : UINT32_MAX;
        }
        irq_unlock(lock);
        zassert_equal(cycles[index], cycles[0], "%u cycles against %u", cycles[index], cycles[0]);
    }
    TC_PRINT("a P-256 signature: %u cycles\n", cycles[0]);
    zassert_equal(count, ROUNDS * ARRAY_SIZE(scalars));
}

ZTEST_SUITE(sharing, NULL, NULL, make_key, NULL, NULL);
