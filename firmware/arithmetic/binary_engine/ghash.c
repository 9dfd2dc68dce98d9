/* ghash.h on the binary engine.
 *
 * Read as a big-endian number, a block is its polynomial backwards. The product of two such is a b / x^127 modulo
 * P = x^128 + x^127 + x^126 + x^121 + 1 (RFC 8452, appendix A). So the key is multiplied by x once, and each product is
 * divided by x^128, as Montgomery's is. The engine has no wiring for P, but its field of degree 283 holds a whole
 * product. It sums a group of blocks times the key's powers there, and the CPU reduces once for the group. */
#include "arithmetic/ghash.h"

#include "arithmetic/binary_field.h"
#include "port.h"

#include <string.h>

enum { GROUP = 16, PARTS = BINARY_WORD_BITS / 32, PRODUCT_WORDS = 2 * GHASH_WORDS };

/* Register n below GROUP has the key to the power of n + 1. */
enum { FACTOR = GROUP, PRODUCT, SUM };

_Static_assert(PARTS > GHASH_WORDS && PARTS < PRODUCT_WORDS, "an element takes one word, and a product two");

static const uint32_t wide_polynomial[] = {0x10A1, 0, 0, 0, 0, 0, 0, 0, 1u << 27u};

static inline __attribute__((always_inline)) uintptr_t address_of(uint32_t number)
{
    return BINARY_MEMORY + ((number << BINARY_REGISTER_SHIFT) * BINARY_WORD_BYTES);
}

/* The empty assembly keeps the work where it stands, beside the engine's. */
static inline __attribute__((always_inline)) uint32_t swapped(const aliased_word *place)
{
    uint32_t word = *(const volatile aliased_word *)place, mask = 0x00FF00FFu;
    __asm__("" : "+r"(mask));
    word = ((word & mask) << 8u) | ((word >> 8u) & mask);
    word = (word << 16u) | (word >> 16u);
    __asm__ volatile("" : "+r"(word));
    return word;
}

/* Writing a word's last part stores it. */
static inline __attribute__((always_inline)) void write_element(uint32_t number, const uint32_t element[GHASH_WORDS])
{
#pragma GCC unroll GHASH_WORDS
    for (uint32_t i = 0; i < GHASH_WORDS; i++) {
        mmio_write(address_of(number) + (4 * i), element[i]);
    }
    mmio_write(address_of(number) + (4 * (PARTS - 1)), 0);
}

static inline __attribute__((always_inline)) void issue(uint32_t instruction)
{
    mmio_write(BINARY_REGISTERS + BINARY_COMMAND_OFFSET, instruction);
}

static inline __attribute__((always_inline)) void await_engine(void)
{
    while ((mmio_read(BINARY_REGISTERS + BINARY_STATUS_OFFSET) & BINARY_STATUS_BUSY_MASK) != 0) {
    }
}

static inline __attribute__((always_inline)) uint32_t product_of(uint32_t target, uint32_t left, uint32_t right)
{
    return engine_instruction(BINARY_OPCODE_MULTIPLY, target, left, right, 0);
}

/* out = SUM / x^128 modulo P. Adding a word times P clears that word. */
__attribute__((noinline)) static void reduce_sum(uint32_t out[GHASH_WORDS])
{
    uint32_t words[PRODUCT_WORDS];
    await_engine();
#pragma GCC unroll PRODUCT_WORDS
    for (uint32_t i = 0; i < PRODUCT_WORDS; i++) {
        words[i] = mmio_read(address_of(SUM) + ((i / PARTS) * BINARY_WORD_BYTES) + (4 * (i % PARTS)));
    }
#pragma GCC unroll GHASH_WORDS
    for (uint32_t i = 0; i < GHASH_WORDS; i++) {
        const uint32_t word = words[i];
        words[i + 3] ^= (word << 25u) ^ (word << 30u) ^ (word << 31u);
        words[i + 4] ^= word ^ (word >> 7u) ^ (word >> 2u) ^ (word >> 1u);
    }
#pragma GCC unroll GHASH_WORDS
    for (uint32_t i = 0; i < GHASH_WORDS; i++) {
        out[i] = words[GHASH_WORDS + i];
    }
}

static void add_group(uint32_t sum[GHASH_WORDS], const aliased_word *block, uint32_t count)
{
    uint32_t element[GHASH_WORDS];
#pragma GCC unroll GHASH_WORDS
    for (uint32_t i = 0; i < GHASH_WORDS; i++) {
        element[i] = sum[i] ^ swapped(&block[GHASH_WORDS - 1 - i]);
    }
    write_element(FACTOR, element);
    issue(product_of(SUM, FACTOR, count - 1));
    /* Each round reads its block while the engine multiplies the one before, and adds that product to the sum. */
    for (uint32_t power = count - 1; power != 0; power--) {
        block += GHASH_WORDS;
        element[0] = swapped(&block[3]);
        element[1] = swapped(&block[2]);
        element[2] = swapped(&block[1]);
        await_engine();
        if (power != count - 1) {
            issue(engine_instruction(BINARY_OPCODE_LINEAR, SUM, SUM, PRODUCT, BINARY_LINEAR_ADD));
        }
        element[3] = swapped(&block[0]);
        await_engine();
        write_element(FACTOR, element);
        issue(product_of(PRODUCT, FACTOR, power - 1));
    }
    if (count != 1) {
        await_engine();
        issue(engine_instruction(BINARY_OPCODE_LINEAR, SUM, SUM, PRODUCT, BINARY_LINEAR_ADD));
    }
    reduce_sum(sum);
}

void ghash_start(struct ghash *ghash, const uint32_t key[GHASH_WORDS])
{
    uint32_t below = 0;
    for (size_t i = 0; i < GHASH_WORDS; i++) {
        const uint32_t word = __builtin_bswap32(key[GHASH_WORDS - 1 - i]);
        ghash->key[i] = number_funnel(below, word, 31);
        below = word;
    }
    const uint32_t overflows = mask_from_bit(below >> 31u);
    ghash->key[0] ^= overflows & 1u;
    ghash->key[GHASH_WORDS - 1] ^= overflows & 0xC2000000u;
}

enum status ghash_add(struct ghash *ghash, const aliased_word *blocks, size_t count)
{
    if (count == 0) {
        return STATUS_OK;
    }
    (void)binary_field_enter((struct natural){wide_polynomial, 284});
    uint32_t power[GHASH_WORDS];
    memcpy(power, ghash->key, sizeof power);
    for (uint32_t number = 0; number < GROUP && number < count; number++) {
        if (number != 0) {
            issue(product_of(SUM, number - 1, 0));
            reduce_sum(power);
        }
        write_element(number, power);
        mmio_write(address_of(number) + BINARY_WORD_BYTES + (4 * (PARTS - 1)), 0);
    }
    mmio_write(address_of(FACTOR) + BINARY_WORD_BYTES + (4 * (PARTS - 1)), 0);
    for (uint32_t size = 0; count != 0; count -= size, blocks += GHASH_WORDS * size) {
        size = count < GROUP ? count : GROUP;
        add_group(ghash->sum, blocks, size);
    }
    const enum status status = binary_field_finish();
    binary_field_erase();
    return status;
}

void ghash_take(struct ghash *ghash, uint32_t block[GHASH_WORDS])
{
    for (size_t i = 0; i < GHASH_WORDS; i++) {
        block[GHASH_WORDS - 1 - i] = __builtin_bswap32(ghash->sum[i]);
        ghash->sum[i] = 0;
    }
}
