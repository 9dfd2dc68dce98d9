#include "prime/prime.h"

enum { TILES = PRIME_LANES / PRIME_TILE_LANES, TOP_BITS = PRIME_WORD_BITS - 64 };

_Static_assert(TOP_BITS == 4, "a word is moved as two 32-bit parts and four top bits");

static uint32_t divide_up(uint32_t value, uint32_t divisor)
{
    return (value + divisor - 1) / divisor;
}

static void write_layout(const struct prime *prime, uint32_t tiles, uint32_t folds, uint32_t groups)
{
    mmio_write(prime->engine->registers + PRIME_LAYOUT_OFFSET,
               (prime->digits << PRIME_LAYOUT_DIGITS_SHIFT) | ((prime->words - 1) << PRIME_LAYOUT_LAST_WORD_SHIFT) |
                   ((folds - 1) << PRIME_LAYOUT_LAST_SLOT_SHIFT) | ((tiles - 1) << PRIME_LAYOUT_LAST_TILE_SHIFT) |
                   ((groups - 1) << PRIME_LAYOUT_LAST_GROUP_SHIFT) |
                   (prime->register_shift << PRIME_LAYOUT_REGISTER_SHIFT_SHIFT));
}

static void lay_out_digits(struct prime *prime, uint32_t digits)
{
    const uint32_t needed = divide_up(digits, PRIME_TILE_LANES);
    const uint32_t folds = divide_up(needed, TILES);
    const uint32_t tiles = folds == 1 ? needed : divide_up(needed, folds);
    uint32_t groups = 1;
    while (folds == 1 && groups < PRIME_MAX_GROUPS && (groups + 1) * tiles <= TILES) {
        groups++;
    }
    prime->digits = digits;
    prime->words = tiles * folds;
    prime->parts = WORDS_FOR(prime->words * PRIME_WORD_BITS);
    prime->register_shift = 0;
    while (1u << prime->register_shift < prime->words) {
        prime->register_shift++;
    }
    write_layout(prime, tiles, folds, groups);
}

#ifdef PRIME_PAIR_WORDS
bool prime_pairs_pay(uint32_t digits)
{
    const uint32_t words = divide_up(digits, PRIME_TILE_LANES);
    const uint32_t folds = divide_up(words, TILES);
    const uint32_t pair_folds = divide_up(words, TILES / 2);
    return words <= PRIME_PAIR_WORDS && pair_folds < 2 * folds && words % folds == 0 && words % pair_folds == 0;
}

void prime_lay_out_pair(const struct prime *prime, uint32_t groups)
{
    const uint32_t folds = divide_up(prime->words, TILES / 2);
    write_layout(prime, prime->words / folds, folds, groups);
}
#endif

uint32_t prime_digits_for(uint32_t bits)
{
    const uint32_t digits = divide_up(bits + PRIME_HEADROOM_BITS, PRIME_LIMB_BITS);
    return digits < PRIME_MIN_DIGITS ? PRIME_MIN_DIGITS : digits;
}

void prime_lay_out(struct prime *prime, uint32_t bits)
{
    engine_await_idle(prime->engine);
    lay_out_digits(prime, prime_digits_for(bits));
}

static uintptr_t address_of(const struct prime *prime, uint32_t number)
{
    return prime->engine->memory + ((number << prime->register_shift) * PRIME_WORD_BYTES);
}

static void store_word(uintptr_t address, uint32_t low, uint32_t middle, uint32_t top)
{
    mmio_write(address, low);
    mmio_write(address + 4, middle);
    mmio_write(address + 8, top);
}

static void store_zero(uintptr_t address)
{
    mmio_write(address + 8, 0);
}

/* Returns the stream's port. */
static uintptr_t seek(const struct prime *prime, uint32_t number, uint32_t nibbles)
{
    const uintptr_t memory = prime->engine->memory;
    mmio_write(memory + PRIME_STREAM_SEEK, (number << prime->register_shift) | (nibbles << PRIME_STREAM_NIBBLES_SHIFT));
    return memory + PRIME_STREAM_PORT;
}

static uint32_t smaller(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

static inline __attribute__((always_inline)) void put_zeros(uintptr_t port, uint32_t count)
{
    for (; count >= 4; count -= 4) {
#pragma GCC unroll 4
        for (uint32_t i = 0; i < 4; i++) {
            mmio_write(port, 0);
        }
    }
    if ((count & 2u) != 0) {
        mmio_write(port, 0);
        mmio_write(port, 0);
    }
    if ((count & 1u) != 0) {
        mmio_write(port, 0);
    }
}

/* All loads first: the CPU stalls on a value that it has only just loaded. */
static inline __attribute__((always_inline)) void put_four(uintptr_t port, const volatile uint32_t *part)
{
    const uint32_t first = part[0], second = part[1], third = part[2], fourth = part[3];
    mmio_write(port, first);
    mmio_write(port, second);
    mmio_write(port, third);
    mmio_write(port, fourth);
}

static inline __attribute__((always_inline)) void put_parts(uintptr_t port, const uint32_t *part, uint32_t count)
{
    const uint32_t *const end = part + count;
    for (const uint32_t *const whole_end = end - (count % 8); part != whole_end; part += 8) {
        put_four(port, part);
        put_four(port, part + 4);
    }
    while (part != end) {
        mmio_write(port, *part++);
    }
}

/* The stream shifts only by whole nibbles. */
void prime_write_shifted(const struct prime *prime, uint32_t target, struct natural number, uint32_t shift)
{
    const uint32_t skipped = shift & 28u, rest = shift % 4u;
    const uintptr_t port = seek(prime, target, skipped / 4u);
    uint32_t left = WORDS_FOR((prime->words * PRIME_WORD_BITS) - skipped);
    const uint32_t zeros = smaller(shift / 32u, left);
    put_zeros(port, zeros);
    left -= zeros;
    const uint32_t count = smaller(WORDS_FOR(number.bits) + (rest != 0), left);
    if (rest == 0) {
        put_parts(port, number.words, count);
    } else {
        for (uint32_t i = 0; i < count; i++) {
            mmio_write(port, (number_word(number, i) << rest) | number_spill(number_word(number, i - 1), rest));
        }
    }
    put_zeros(port, left - count);
}

void prime_write_whole(const struct prime *prime, uint32_t target, struct natural number)
{
    const uintptr_t port = seek(prime, target, 0);
    const uint32_t count = smaller(WORDS_FOR(number.bits), prime->parts), zeros = prime->parts - count;
    put_parts(port, number.words, count);
    put_zeros(port, zeros);
}

void prime_write_power_of_two(const struct prime *prime, uint32_t target, uint32_t exponent)
{
    const uint32_t word = exponent / PRIME_WORD_BITS, bit = exponent - (word * PRIME_WORD_BITS);
    const uintptr_t address = address_of(prime, target) + (word * PRIME_WORD_BYTES);
    prime_zero(prime, target);
    mmio_write(address + (4u * (bit / 32u)), 1u << (bit % 32u));
    if (bit < 64) {
        store_zero(address);
    }
}

/* All loads first: the CPU stalls on a value that it has only just loaded. */
static inline __attribute__((always_inline)) void store_four(uintptr_t address, const uint32_t *packed, uint32_t tops)
{
    const uint32_t parts[] = {packed[0], packed[1], packed[2], packed[3], packed[4], packed[5], packed[6], packed[7]};
#pragma GCC unroll 4
    for (uint32_t i = 0; i < 8; i += 2, address += PRIME_WORD_BYTES, tops >>= TOP_BITS) {
        store_word(address, parts[i], parts[i + 1], tops);
    }
}

/* The compiler must keep the value that this returns, and cannot work it out from another. */
static inline uintptr_t opaque(uintptr_t value)
{
    __asm__ volatile("" : "+r"(value));
    return value;
}

void prime_write_packed(const struct prime *prime, uint32_t first, uint32_t count, const uint32_t *packed,
                        uint32_t bits)
{
    const uint32_t filled_bytes = divide_up(bits, PRIME_WORD_BITS) * PRIME_WORD_BYTES;
    const uint32_t register_bytes = prime->words * PRIME_WORD_BYTES;
    const uint32_t stride = (uint32_t)PRIME_WORD_BYTES << prime->register_shift;
    uintptr_t start = address_of(prime, first);
    const uintptr_t end = opaque(start + (count * stride));
    const uintptr_t packed_end = opaque((uintptr_t)(packed + (count * (1 + (2 * filled_bytes / PRIME_WORD_BYTES)))));
    /* Curves of 256 bits sign the most. Their numbers have four words or five. */
    if (filled_bytes >= 4 * PRIME_WORD_BYTES && register_bytes <= 5 * PRIME_WORD_BYTES) {
        const uint32_t last = register_bytes - PRIME_WORD_BYTES;
        const bool has_fifth = filled_bytes != 4 * PRIME_WORD_BYTES;
        for (; start != end; start = opaque(start + stride)) {
            const uint32_t tops = packed[0], *const low = packed + 1;
            packed = low + 8;
            if (has_fifth) {
                const uint32_t first = packed[0], second = packed[1];
                packed += 2;
                store_word(start + last, first, second, tops >> (4 * TOP_BITS));
            } else {
                store_zero(start + last);
            }
            store_four(start, low, tops);
        }
    }
    for (; start != end; start = opaque(start + stride)) {
        uint32_t tops = *packed++;
        uintptr_t address = start;
        for (; address + (4 * PRIME_WORD_BYTES) <= start + filled_bytes; address += 4 * PRIME_WORD_BYTES) {
            store_four(address, packed, tops);
            packed += 8;
            tops >>= 4 * TOP_BITS;
        }
        for (; address != start + filled_bytes; address += PRIME_WORD_BYTES, packed += 2, tops >>= TOP_BITS) {
            store_word(address, packed[0], packed[1], tops);
        }
        for (; address != start + register_bytes; address += PRIME_WORD_BYTES) {
            store_zero(address);
        }
    }
    /* A pointer that a fault has moved leaves a table of other points of the curve, which no later check would see. */
    if ((uintptr_t)packed != packed_end) {
        __builtin_trap();
    }
}

void prime_read(const struct prime *prime, uint32_t *out, uint32_t bits, uint32_t source, uint32_t shift)
{
    const uintptr_t port = seek(prime, source, PRIME_STREAM_LEAD + (shift % 32u / 4u));
    for (uint32_t skipped = shift / 32u; skipped != 0; skipped--) {
        (void)mmio_read(port);
    }
    uint32_t *const end = out + WORDS_FOR(bits);
    if (shift % 4u == 0) {
        for (; end - out >= 4; out += 4) {
            const uint32_t first = mmio_read(port), second = mmio_read(port);
            const uint32_t third = mmio_read(port), fourth = mmio_read(port);
            out[0] = first;
            out[1] = second;
            out[2] = third;
            out[3] = fourth;
        }
        while (out != end) {
            *out++ = mmio_read(port);
        }
    } else {
        for (uint32_t low = mmio_read(port); out != end; out++) {
            const uint32_t high = mmio_read(port);
            *out = number_funnel(low, high, shift % 4u);
            low = high;
        }
    }
    end[-1] &= UINT32_MAX >> (-bits % 32u);
}

static void sum(const struct prime *prime, uint32_t form, uint32_t target, uint32_t left, uint32_t right)
{
    engine_execute(prime->engine, engine_instruction(PRIME_OPCODE_SUM, target, left, right, form));
}

void prime_copy(const struct prime *prime, uint32_t target, uint32_t source)
{
    sum(prime, PRIME_SUM_COPY, target, source, source);
}

void prime_zero(const struct prime *prime, uint32_t target)
{
    sum(prime, PRIME_SUM_ZERO, target, target, target);
}

void prime_add(const struct prime *prime, uint32_t target, uint32_t left, uint32_t right)
{
    sum(prime, PRIME_SUM_ADD, target, left, right);
}

void prime_subtract(const struct prime *prime, uint32_t target, uint32_t left, uint32_t right)
{
    sum(prime, PRIME_SUM_SUBTRACT, target, left, right);
}

void prime_multiply(const struct prime *prime, uint32_t target, uint32_t left, uint32_t right)
{
    engine_execute(prime->engine, engine_instruction(PRIME_OPCODE_MULTIPLY, target, left, right, 0));
}

void prime_set_lane_modulus(const struct prime *prime, uint32_t source)
{
    engine_execute(prime->engine, engine_instruction(PRIME_OPCODE_SET_MODULUS, 0, source, source, 0));
}

void prime_scrub(struct prime *prime)
{
    engine_scrub(prime->engine);
    /* Products of zeros reach every slot of every lane, and then each group's digits at their longest. */
    for (uint32_t groups = 1; groups <= PRIME_MAX_GROUPS; groups++) {
        const uint32_t digits =
            groups == 1 ? (PRIME_MAX_WORDS * PRIME_TILE_LANES) - 3 : TILES / groups * PRIME_TILE_LANES;
        lay_out_digits(prime, digits);
        prime_set_lane_modulus(prime, 0);
        engine_run(prime->engine, PRIME_RUN_FLUSH, 1);
    }
#ifdef PRIME_PAIR_WORDS
    lay_out_digits(prime, PRIME_PAIR_WORDS * PRIME_TILE_LANES);
    prime_lay_out_pair(prime, 2);
    engine_run(prime->engine, PRIME_RUN_FLUSH, 1);
#endif
}
