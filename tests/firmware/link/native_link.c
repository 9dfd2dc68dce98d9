/* The firmware's links and request parser as a native program, which native_link.py drives over its standard streams.
 *
 * Records go both ways: a letter, a 32-bit size, the data. The driver also computes hashes and X25519 for it. */
#include <assert.h>
#include <sanitizer/asan_interface.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "algorithms/x25519/x25519.h"
#include "hash/hmac.h"
#include "link/early.h"
#include "link/exchange.h"
#include "link/kept.h"
#include "link/links.h"
#include "port.h"
#include "random/random.h"
#include "sealing/aead.h"
#include "service/authorise.h"

void touch(struct bytes string, size_t limit);

#define RECORD_BYTES 16384
#define DIGEST_BYTES 32u
#define OPCODE_ECHO 0xEC40u

struct buffer {
    uint8_t data[RECORD_BYTES];
    size_t size;
};

static struct buffer uart_input, datagram, hashed, mac_key;
static uint32_t now, runs;
static struct workspace workspace;

static void append(struct buffer *buffer, const void *data, size_t size)
{
    assert(buffer->size + size <= RECORD_BYTES);
    memcpy(buffer->data + buffer->size, data, size);
    buffer->size += size;
}

static void put(char letter, const void *data, size_t size)
{
    uint32_t length = (uint32_t)size;
    putchar(letter);
    fwrite(&length, sizeof length, 1, stdout);
    for (size_t i = 0; i < size; i++) {
        putchar(((const uint8_t *)data)[i]);
    }
}

static int get(struct buffer *record)
{
    uint32_t length = 0;
    fflush(stdout);
    int letter = getchar();
    if (letter == EOF || fread(&length, sizeof length, 1, stdin) != 1 || length > RECORD_BYTES) {
        exit(0);
    }
    record->size = fread(record->data, 1, length, stdin);
    return letter;
}

static size_t ask(char letter, const void *question, size_t size, void *answer)
{
    static struct buffer record;
    put(letter, question, size);
    get(&record);
    memcpy(answer, record.data, record.size);
    return record.size;
}

size_t port_uart_read(uint8_t *data, size_t capacity)
{
    size_t size = uart_input.size < capacity ? uart_input.size : capacity;
    memcpy(data, uart_input.data, size);
    uart_input.size -= size;
    memmove(uart_input.data, uart_input.data + size, uart_input.size);
    return size;
}

void port_uart_write(const uint8_t *data, size_t size)
{
    put('U', data, size);
}

void port_uart_speed_up(void)
{
    put('F', "", 0);
}

/* In a record, a datagram follows one byte that names its peer. */
size_t port_packet_receive(uint8_t *data, size_t capacity, struct monpro_peer *sender)
{
    size_t size = datagram.size > 0 && datagram.size - 1 <= capacity ? datagram.size - 1 : 0;
    *sender = (struct monpro_peer){.port = datagram.data[0]};
    memcpy(data, datagram.data + 1, size);
    datagram.size = 0;
    return size;
}

void port_packet_send(const uint8_t *data, size_t size, struct monpro_peer receiver)
{
    static struct buffer record;
    record.data[0] = (uint8_t)receiver.port;
    record.size = 1;
    append(&record, data, size);
    put('D', record.data, record.size);
}

const uint8_t *port_link_key(void)
{
    static uint8_t key[WIRE_LINK_KEY_BYTES];
    return ask('k', "", 0, key) != 0 ? key : NULL;
}

uint32_t port_milliseconds(void)
{
    return now;
}

void port_erase_stale_data(void)
{
}

void port_scrub_engines(void)
{
}

void random_maintain(void)
{
}

void hash_erase(void)
{
    hashed.size = mac_key.size = 0;
}

void hash_choose(struct hash *hash, enum hash_id id)
{
    assert(id == HASH_SHA256);
    *hash = (struct hash){.digest_size = DIGEST_BYTES};
}

void hash_start(const struct hash *hash)
{
    assert(hash->digest_size == DIGEST_BYTES);
    hashed.size = 0;
}

void hash_update(const struct hash *hash, const void *data, size_t size)
{
    assert(hash->digest_size == DIGEST_BYTES);
    append(&hashed, data, size);
}

void hash_finish(const struct hash *hash, uint8_t *digest)
{
    assert(hash->digest_size == DIGEST_BYTES);
    ask('h', hashed.data, hashed.size, digest);
}

void hash_digest(const struct hash *hash, struct bytes message, uint8_t *digest)
{
    assert(hash->digest_size == DIGEST_BYTES);
    ask('h', message.data, message.size, digest);
}

void hmac_set_key(const struct hash *hash, struct bytes key)
{
    assert(hash->digest_size == DIGEST_BYTES && key.size == DIGEST_BYTES);
    mac_key.size = 0;
    append(&mac_key, key.data, key.size);
}

void hmac_start(const struct hash *hash)
{
    assert(hash->digest_size == DIGEST_BYTES);
    hashed = mac_key;
}

void hmac_finish(const struct hash *hash, uint8_t *mac)
{
    assert(hash->digest_size == DIGEST_BYTES);
    ask('m', hashed.data, hashed.size, mac);
}

void hmac_digest(const struct hash *hash, struct bytes message, uint8_t *mac)
{
    hmac_start(hash);
    hash_update(hash, message.data, message.size);
    hmac_finish(hash, mac);
}

enum status random_fill(void *out, size_t size)
{
    return ask('r', "", 0, out) == size ? STATUS_OK : STATUS_NO_ENTROPY;
}

enum status x25519_load(struct x25519_key *key, struct bytes scalar)
{
    assert(!exchange_is_running());
    ask('g', scalar.data, scalar.size, key->point);
    return STATUS_OK;
}

enum status x25519_derive(struct x25519_key *key, struct bytes peer, uint8_t secret[X25519_BYTES])
{
    (void)key;
    return ask('x', peer.data, peer.size, secret) != 0 ? STATUS_OK : STATUS_ZERO_SECRET;
}

enum status request_parse(const struct reader *reader, const struct request_layout *layout, void *fields)
{
    const bool is_sound = read_fields(reader, layout, fields);
    assert(!is_sound || fields_match(reader, layout, fields));
    return is_sound ? STATUS_OK : STATUS_MALFORMED;
}

bool request_has_used(const struct request *request, uint32_t handle, const struct bytes *parameters,
                      const struct bytes *input)
{
    (void)request, (void)handle, (void)parameters, (void)input;
    return true;
}

enum status request_run_batch(struct request *request, batch_member *run, const void *fields,
                              const struct bytes *members)
{
    (void)request, (void)run, (void)fields;
    touch(*members, WIRE_PARTS_BYTES);
    return STATUS_OK;
}

enum status authorise_again(struct request *request, enum use use, enum access access, const struct bytes *name)
{
    (void)request, (void)use, (void)access, (void)name;
    return STATUS_OK;
}

enum status authorise_next_member(struct request *request)
{
    (void)request;
    return STATUS_OK;
}

enum status authorise(struct request *request, const struct intent *intent)
{
    (void)request;
    (void)intent;
    return STATUS_OK;
}

/* The generated stand-ins for the handlers call this on each string. */
void touch(struct bytes string, size_t limit)
{
    assert(string.size <= limit && (uintptr_t)string.data % 4 == 0);
    assert(__asan_region_is_poisoned((void *)string.data, string.size) == NULL);
}

static void end_client(uint32_t client)
{
    put('E', &client, sizeof client);
}

static bool is_zero(const uint32_t *words, size_t from, size_t end)
{
    static const uint8_t zeros[LINK_MESSAGE_BYTES];
    return memcmp((const uint8_t *)words + from, zeros, end - from) == 0;
}

/* In place of cycles, the reply has the count of requests run, and the client. */
static void run_request(void)
{
    size_t size = workspace.request_size;
    if (workspace.request[0] != OPCODE_ECHO || runs % 3 == 0) { /* The service does that for most commands. */
        kept_make_way(&workspace);
    }
    assert(is_zero(workspace.request, size, sizeof workspace.request));
    assert(is_zero(workspace.reply, 0, workspace.reply_capacity));
    ASAN_POISON_MEMORY_REGION((uint8_t *)workspace.request + size, sizeof workspace.request - size);
    struct reader fields = {workspace.request, workspace.request + (size / 4), false};
    uint32_t *first = workspace.reply + 3;
    struct request request = {.reply = {first, first, workspace.reply + (workspace.reply_capacity / 4), false}};
    uint32_t opcode = read_number(&fields);
    struct command command = command_find(opcode);
    if (opcode == OPCODE_ECHO) {
        write_string(&request.reply, read_string(&fields, WIRE_BULK_BYTES));
    } else {
        workspace.reply[0] = command.run != NULL ? command.run(&request, &fields) : STATUS_UNKNOWN_COMMAND;
    }
    workspace.reply[1] = ++runs;
    workspace.reply[2] = workspace.connection;
    ASAN_UNPOISON_MEMORY_REGION(workspace.request, sizeof workspace.request);
    assert(!request.reply.failed);
    exchange_finish((size_t)(request.reply.next - workspace.reply) * 4);
}

/* The record is a key, a nonce, 32 bytes to authenticate and the text. */
static void seal(const struct buffer *record)
{
    static struct {
        struct aead_key key;
        uint64_t nonce;
        uint8_t associated[32];
        uint32_t text[RECORD_BYTES / 4];
    } job;
    memcpy(&job, record->data, record->size);
    size_t size = record->size - (size_t)((uint8_t *)job.text - (uint8_t *)&job);
    aead_seal(&job.key, job.nonce, (struct bytes){job.associated, sizeof job.associated}, job.text, size);
    put('S', job.text, size + AEAD_TAG_BYTES);
}

static void obey(int letter, const struct buffer *record)
{
    uint32_t number = 0;
    memcpy(&number, record->data, sizeof number);
    if (letter == 'U') {
        append(&uart_input, record->data, record->size);
    } else if (letter == 'D') {
        datagram = *record;
    } else if (letter == 'T') {
        now += number;
    } else if (letter == 'S') {
        seal(record);
    } else if (letter == 'H' && exchange_is_running()) {
        links_heartbeat(number);
    } else if (letter == 'W' && exchange_is_running()) {
        links_end_others();
    } else if (letter == 'R' && exchange_is_running()) {
        run_request();
    }
    while (!exchange_is_running() && links_poll()) {
    }
}

int main(void)
{
    static struct buffer record;
    now = 0 - (2 * WIRE_PATIENCE_MS); /* The clock soon wraps. */
    exchange_start(&workspace, STATUS_NO_CONNECTION, end_client);
    for (;;) {
        int letter = get(&record);
        obey(letter, &record);
        bool running = exchange_is_running();
        const bool state[] = {running, running && exchange_is_abandoned(),
                              is_zero(workspace.request, 0, sizeof workspace.request) &&
                                  is_zero(workspace.reply, 0, workspace.reply_capacity) &&
                                  is_zero(workspace.reply_memory, 0, sizeof workspace.reply_memory) &&
                                  early_first().size == 0};
        put('.', state, sizeof state);
    }
}
