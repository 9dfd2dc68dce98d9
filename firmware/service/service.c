#include "service/service.h"

#include "keys/operations.h"
#include "keys/table.h"
#include "link/exchange.h"
#include "link/kept.h"
#include "link/links.h"
#include "port.h"
#include "random/random.h"
#include "service/request.h"
#include "service/store/parking.h"
#include "store/logins.h"
#include "store/store.h"

#define IDLE_MS 500u

struct reply_header {
    uint32_t status;
    uint32_t cycles_low;
    uint32_t cycles_high;
};

#define REPLY_HEADER_WORDS (sizeof(struct reply_header) / 4)

/* The memory that requests take in turn. */
static struct workspace workspace;
static struct record key_in_use;

/* For the heartbeat, which comes from below. NULL between requests. */
static struct request *running;

static void end_connection(uint32_t connection)
{
    keys_erase_owned(connection);
    operations_end_of_connection(connection);
    if (STORE_IS_BUILT) {
        logins_end_of_connection(connection);
    }
}

static enum status status_after(enum reset_cause cause)
{
    switch (cause) {
    case RESET_POWER:
    case RESET_REQUESTED:
        return STATUS_NO_CONNECTION;
    case RESET_TAMPER:
        return STATUS_TAMPERED;
    default:
        return STATUS_TRAP;
    }
}

static void run_request(void)
{
    /* A piece of long data fits either memory, and the reply before it is too long to copy. */
    if (workspace.request[0] != OPCODE_UPDATE) {
        kept_make_way(&workspace);
    }
    uint32_t *fields = workspace.reply + REPLY_HEADER_WORDS;
    struct request request = {
        .connection = workspace.connection,
        .record = &key_in_use,
        .workspace = &workspace,
        .reply = {fields, fields, workspace.reply + (workspace.reply_capacity / 4), false},
    };
    random_maintain();

    running = &request;
    port_begin_request();
    const uint64_t start = port_cycles();
    const enum status status = request_run(&request);
    const uint64_t cycles = port_cycles() - start;
    running = NULL;

    *(struct reply_header *)workspace.reply = (struct reply_header){status, (uint32_t)cycles, (uint32_t)(cycles >> 32)};
    if (STORE_IS_BUILT) {
        request_keep_refusal(&request, workspace.reply);
    }
    exchange_finish((size_t)(request.reply.next - workspace.reply) * 4);
}

/* Returns whether there was anything to do. Not inlined, so that no register keeps its secrets into a sleep. */
__attribute__((noinline)) static bool serve(void)
{
    const bool had_input = links_poll();
    if (STORE_IS_BUILT) {
        store_maintain();
    }
    if (!exchange_is_running()) {
        return had_input;
    }
    run_request();
    return true;
}

void service_prepare(bool was_tampered_with)
{
    port_override_link_key(NULL);
    if (STORE_IS_BUILT) {
        store_start(was_tampered_with);
    }
}

void service_run(void)
{
    exchange_start(&workspace, status_after(port_reset_cause()), end_connection);
    for (;;) {
        if (!serve()) {
            port_idle(IDLE_MS);
        }
    }
}

void service_heartbeat(void)
{
    if (running != NULL) {
        links_heartbeat(running->progress);
        /* Judged only now, when whatever the host has sent has been read. */
        running->abandoned = running->progress != 0 && exchange_is_abandoned();
    }
}

void service_wipe(void)
{
    links_end_others();
    operations_end_all();
    random_wipe();
    if (STORE_IS_BUILT) {
        parking_end_all();
    }
    keys_erase_all();
}
