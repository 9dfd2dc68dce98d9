/* Stands in for the service, so that tests can call the hash, HMAC and random functions; see primitives.py. */
#include <string.h>

#include "algorithms/ec/nonce.h"
#include "hash/hmac.h"
#include "port.h"
#include "random/random.h"

enum { CAPACITY = 1024 };

struct call {
    uint32_t function;
    uint32_t hash;
    uint32_t skew; /* Of every buffer from a word's start. */
    uint32_t first_size;
    uint32_t second_size;
    uint32_t out_size;
};

static _Alignas(4) uint8_t buffers[3][CAPACITY + 4];
static struct drbg generator;

static void receive(void *data, size_t size)
{
    for (size_t done = 0; (done += port_uart_read((uint8_t *)data + done, size - done)) != size;)
        port_idle(1000);
}

static uint32_t run(const struct call *call, struct bytes first, struct bytes second, uint8_t *out)
{
    const enum hash_id hash = (enum hash_id)call->hash;
    struct nonce nonce;
    struct hash context;
    if (call->function == 'h' || call->function == 'm') {
        hash_choose(&context, hash);
    }
    switch (call->function) {
    case 'h':
        hash_start(&context);
        hash_update(&context, first.data, first.size);
        hash_update(&context, second.data, second.size);
        hash_finish(&context, out);
        return 0;
    case 's':
        return hash_size(hash);
    case 'm':
        hmac_set_key(&context, first);
        hmac_digest(&context, second, out);
        return 0;
    case 'i':
        drbg_instantiate(&generator, hash, first, second);
        return 0;
    case 'r':
        drbg_reseed(&generator, first);
        return 0;
    case 'g':
        drbg_generate(&generator, out, call->out_size);
        return 0;
    case 'n':
        nonce_start(&nonce, hash, first, second);
        for (size_t done = 0; done < call->out_size; done += first.size)
            nonce_next(&nonce, out + done, first.size);
        return 0;
    case 'M':
        random_maintain();
        return random_origin();
    case 'F':
        return random_fill(out, call->out_size);
    case 'W':
        random_wipe();
        return 0;
    case 'C':
        random_capture((uint32_t *)out, call->out_size / 4);
        return 0;
    default:
        __builtin_trap();
    }
}

void service_heartbeat(void)
{
}

_Noreturn void service_run(void)
{
    for (;;) {
        struct call call;
        receive(&call, sizeof call);
        uint8_t *first = buffers[0] + call.skew;
        uint8_t *second = buffers[1] + call.skew;
        uint8_t *out = buffers[2] + call.skew;
        receive(first, call.first_size);
        receive(second, call.second_size);
        memset(out, 0xEE, call.out_size);

        port_begin_request();
        const uint64_t start = port_cycles();
        const uint32_t result =
            run(&call, (struct bytes){first, call.first_size}, (struct bytes){second, call.second_size}, out);
        const uint32_t header[] = {result, (uint32_t)(port_cycles() - start)};
        port_uart_write((const uint8_t *)header, sizeof header);
        port_uart_write(out, call.out_size);
    }
}
