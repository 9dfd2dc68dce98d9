/* The leakage image's service: runs one routine for each request, and answers with a status and the routine's fields.
 * It has neither the link nor the store, and serves only rig.py. */
#include "port.h"
#include "random/random.h"
#include "routine.h"

#include <string.h>

enum { FIELD_WORDS = 1024, CACHE_LINE = 32 };

/* In the order of `Routine` in rig.py. */
static const struct routine *const routines[] = {
    &routine_sign,         &routine_derive,      &routine_cipher,  &routine_hmac,  &routine_prime_point,
    &routine_binary_point, &routine_power,       &routine_toy,     &routine_comb,  &routine_windows,
    &routine_load,         &routine_decapsulate, &routine_attempt, &routine_share,
};

struct request {
    uint32_t routine;
    uint32_t given_words;
    uint32_t secret_words;
};

/* Apart, so that no line of the cache holds some of two. */
static _Alignas(CACHE_LINE) uint32_t given[FIELD_WORDS];
static _Alignas(CACHE_LINE) uint32_t secret[FIELD_WORDS];
static _Alignas(CACHE_LINE) uint32_t answer[FIELD_WORDS];

static void receive(void *data, size_t size)
{
    for (size_t done = 0; (done += port_uart_read((uint8_t *)data + done, size - done)) != size;) {
        port_idle(1000);
    }
}

static struct reader receive_fields(uint32_t *words, uint32_t count)
{
    receive(words, count * sizeof *words);
    return (struct reader){words, words + count, false};
}

__attribute__((noinline)) static enum status prepare(const struct request *request)
{
    /* The UART keeps the last byte that came. A stored key does not come that way, so it must not be of the secret. */
    struct reader secret_fields = receive_fields(secret, request->secret_words);
    struct reader given_fields = receive_fields(given, request->given_words);
    random_maintain();
    const enum status status = routines[request->routine]->prepare(&given_fields, &secret_fields);
    bytes_erase(secret, request->secret_words * sizeof *secret);
    return read_all(&given_fields) && read_all(&secret_fields) ? status : STATUS_MALFORMED;
}

/* The harness records between the two readings of the clock. */
static enum status trace(const struct routine *routine, struct writer *reply)
{
    port_erase_stale_data();
    port_begin_request();
    (void)port_cycles();
    const enum status status = routine->run(reply);
    (void)port_cycles();
    return status == STATUS_OK && routine->finish != NULL ? routine->finish(reply) : status;
}

void service_heartbeat(void)
{
}

_Noreturn void service_run(void)
{
    const uint32_t greeting[] = {STATUS_TRAP, 0}; /* In place of an answer, it shows that a routine reset the SoC. */
    port_uart_write((const uint8_t *)greeting, sizeof greeting);
    for (;;) {
        struct request request;
        receive(&request, sizeof request);
        if (request.routine >= sizeof routines / sizeof(void *) || request.given_words > FIELD_WORDS ||
            request.secret_words > FIELD_WORDS) {
            __builtin_trap();
        }
        struct writer reply = {answer, answer, answer + FIELD_WORDS, false};
        enum status status = prepare(&request);
        if (status == STATUS_OK) {
            status = trace(routines[request.routine], &reply);
        }
        const size_t size = (size_t)(reply.next - answer) * sizeof *answer;
        const uint32_t header[] = {status, size};
        port_uart_write((const uint8_t *)header, sizeof header);
        port_uart_write((const uint8_t *)answer, size);
        bytes_erase(answer, size);
    }
}
