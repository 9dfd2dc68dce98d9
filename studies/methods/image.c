/* The benchmark image's service: runs one method on the operands that arrive, and answers with cycles, result and
 * counts. It has neither key slots nor the link, and serves only image.py. */
#include "method.h"
#include "port.h"

#include <string.h>

enum part { MODULUS, FIRST, SECOND, CONSTANTS, RESULT, PARTS };
enum { POOL_WORDS = 4096, WATCHED_STACK_WORDS = 1024 };

struct request {
    uint32_t method;
    uint32_t runs;           /* Only the last is timed, so a second one finds the caches warm. */
    uint32_t measures_stack; /* If so, the answer has the bytes of stack in place of the cycles. */
    uint32_t bits;
    uint32_t inverse;
    uint32_t words[PARTS];
};

uint32_t method_counts[COUNTED_KINDS];

void keep_alive(void)
{
    port_keep_alive();
}

static void receive(void *data, size_t size)
{
    for (size_t done = 0; (done += port_uart_read((uint8_t *)data + done, size - done)) != size;) {
        port_idle(1000);
    }
}

/* The two readings of the clock cost the same around any method, and are taken off by timing this one. */
NEAR static void do_nothing(uint32_t *out, const uint32_t *a, const uint32_t *b, const struct domain *domain)
{
    (void)a, (void)b, (void)domain;
    *out = 0;
}

/* Flattened, so that reading the clock takes no cache line elsewhere. */
NEAR __attribute__((noinline, flatten)) static uint32_t
time_last(uint32_t runs, method *run, uint32_t *const parts[PARTS], const struct domain *domain)
{
    uint32_t cycles = 0;
    while (runs-- != 0) {
        const uint32_t start = (uint32_t)port_cycles();
        run(parts[RESULT], parts[FIRST], parts[SECOND], domain);
        cycles = (uint32_t)port_cycles() - start;
    }
    return cycles;
}

__attribute__((noinline)) static volatile uint32_t *callers_stack_pointer(void)
{
    return __builtin_frame_address(0);
}

/* In bytes. Paints the free stack, and finds the lowest word that the method changed. */
__attribute__((noinline)) static uint32_t stack_taken(method *run, uint32_t *const parts[PARTS],
                                                      const struct domain *domain)
{
    const uint32_t paint = 0xA5C3E187;
    volatile uint32_t *const watched = callers_stack_pointer() - WATCHED_STACK_WORDS;
    for (size_t i = 0; i < WATCHED_STACK_WORDS; i++) {
        watched[i] = paint;
    }
    run(parts[RESULT], parts[FIRST], parts[SECOND], domain);
    uint32_t untouched = 0;
    while (untouched < WATCHED_STACK_WORDS && watched[untouched] == paint) {
        untouched++;
    }
    if (untouched < WATCHED_STACK_WORDS / 2) { /* It may have gone past the paint. */
        __builtin_trap();
    }
    return (WATCHED_STACK_WORDS - untouched) * (uint32_t)sizeof paint;
}

__attribute__((noinline)) static void serve(const struct request *request, uint32_t pool[POOL_WORDS])
{
    uint32_t *parts[PARTS];
    uint32_t *next = pool;
    for (size_t part = 0; part < PARTS; part++) {
        if (request->words[part] > (size_t)(&pool[POOL_WORDS] - next)) {
            __builtin_trap();
        }
        parts[part] = next;
        next += request->words[part];
    }
    receive(pool, (size_t)(parts[RESULT] - pool) * sizeof *pool);
    const struct domain domain = {request->bits, request->words[MODULUS] - 1, request->inverse, parts[MODULUS],
                                  parts[CONSTANTS]};
    memset(method_counts, 0, sizeof method_counts);
    method *const run = method_at(request->method);
    port_begin_request();
    const uint32_t overhead = time_last(2, do_nothing, parts, &domain);
    const uint32_t cost = request->measures_stack ? stack_taken(run, parts, &domain)
                                                  : time_last(request->runs, run, parts, &domain) - overhead;
    port_uart_write((const uint8_t *)&cost, sizeof cost);
    port_uart_write((const uint8_t *)parts[RESULT], request->words[RESULT] * sizeof *pool);
    port_uart_write((const uint8_t *)method_counts, sizeof method_counts);
}

void service_heartbeat(void)
{
}

_Noreturn void service_run(void)
{
    const uint32_t greeting = UINT32_MAX; /* In place of a count of cycles, it shows that a method reset the SoC. */
    port_uart_write((const uint8_t *)&greeting, sizeof greeting);
    /* On the stack, just above a method's own words, so that the direct-mapped cache can hold both. */
    _Alignas(CACHE_BYTES) uint32_t pool[POOL_WORDS];
    for (;;) {
        struct request request;
        receive(&request, sizeof request);
        serve(&request, pool);
    }
}
