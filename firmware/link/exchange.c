#include "link/exchange.h"

#include <string.h>

#include "link/early.h"
#include "link/kept.h"
#include "port.h"

#define FROM_DEVICE 0x80u

struct connection {
    uint32_t number; /* 0 while closed. */
    uint32_t id;     /* The host's random choice. */
    uint32_t sequence;
    bool spent;              /* Request `sequence` has run or was given up, and must not run now. */
    uint32_t queue_position; /* For the workspace, or 0. */
    uint32_t heard;
    uint32_t served;      /* When its last request ended. */
    uint32_t short_lease; /* What it offered, in milliseconds. */
    packet_sender send;
};

/* The data of the answer to OPEN. */
struct terms {
    uint32_t window;
    uint32_t window_bytes;
    uint32_t fast_baud_rate;
    uint32_t message_bytes;
};

enum phase { RECEIVING, RUNNING, REPLYING };

static struct workspace *workspace;
static struct connection connections[LINK_CONNECTIONS];
static unsigned channels_used; /* None from here up has ever been open, so searches stop early. */
static bool is_crowded;        /* A host was turned away since the leases were last looked at. */
static uint32_t last_number;
static uint32_t last_queue_position;
static enum status lost_status;
static void (*erase_owned)(uint32_t connection);

/* The request and the reply that hold the workspace. */
static struct transfer {
    struct connection *holder;
    enum phase phase;
    size_t total;  /* Of the request while receiving, and of the reply while replying. */
    size_t wanted; /* The most that the reply's first fragment may hold. */
    uint32_t touched;
    bool given_up;
    bool overlaps; /* With another request of its connection. */
    bool streams;  /* The whole reply follows unasked. */
} transfer;

static const struct bytes no_data = {(const uint8_t *)"", 0};

static uint32_t since(uint32_t milliseconds)
{
    return port_milliseconds() - milliseconds;
}

static unsigned channel_of(const struct connection *connection)
{
    return (unsigned)(connection - connections);
}

/* `header` gives the kind and what depends on it. */
static void send_to(const struct connection *connection, struct packet header, struct bytes data)
{
    header.version = WIRE_VERSION;
    header.connection = connection->id;
    header.sequence = connection->sequence;
    connection->send(channel_of(connection), &header, data);
}

static void answer(unsigned channel, packet_sender send, const struct packet *to, uint8_t kind, uint16_t detail)
{
    struct packet header = {WIRE_VERSION, kind, detail, to->connection, to->sequence, 0, 0};
    send(channel, &header, no_data);
}

static void send_continue(void)
{
    send_to(transfer.holder, (struct packet){.kind = PACKET_CONTINUE, .offset = (uint16_t)workspace->request_size},
            no_data);
}

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static struct bytes current_reply(void)
{
    return (struct bytes){(const uint8_t *)workspace->reply, transfer.total};
}

static void send_reply(const struct connection *connection, uint32_t sequence, struct bytes reply, size_t offset,
                       size_t most)
{
    offset = smaller(offset, reply.size);
    const size_t size = smaller(smaller(most, WIRE_FRAGMENT_BYTES), reply.size - offset);
    const struct packet header = {
        WIRE_VERSION, PACKET_REPLY, 0, connection->id, sequence, (uint16_t)offset, (uint16_t)reply.size,
    };
    connection->send(channel_of(connection), &header, (struct bytes){reply.data + offset, size});
}

static void stream_reply(const struct connection *connection, uint32_t sequence, struct bytes reply)
{
    for (size_t offset = 0; offset < reply.size; offset += WIRE_FRAGMENT_BYTES) {
        send_reply(connection, sequence, reply, offset, WIRE_FRAGMENT_BYTES);
    }
}

/* Answers a packet about a request that has run. */
static void repeat_reply(const struct connection *connection, const struct packet *to, struct bytes reply)
{
    if (to->kind != PACKET_STREAM) {
        send_reply(connection, to->sequence, reply, to->kind == PACKET_FETCH ? to->offset : 0, to->detail);
    } else if (to->offset == 0) {
        stream_reply(connection, to->sequence, reply);
    }
}

static void erase_request(void)
{
    bytes_erase(workspace->request, workspace->request_size);
    workspace->request_size = 0;
}

static void begin_transfer(struct connection *connection)
{
    connection->queue_position = 0;
    transfer = (struct transfer){.holder = connection, .touched = port_milliseconds()};
}

static struct connection *first_in_queue(void)
{
    struct connection *first = NULL;
    for (struct connection *next = connections; next != connections + channels_used; next++) {
        bool waits = next->queue_position != 0 && since(next->heard) <= WIRE_PATIENCE_MS;
        if (waits && (first == NULL || next->queue_position < first->queue_position)) {
            first = next;
        }
    }
    return first;
}

static void end_transfer(void)
{
    erase_request();
    if (transfer.phase == REPLYING) {
        bytes_erase(workspace->reply, transfer.total);
    }
    kept_clear(workspace);
    early_clear();
    if (transfer.overlaps) {
        port_erase_stale_data(); /* Each request's flush has put the cache's copies of the others out of reach. */
    }
    transfer = (struct transfer){0};
    struct connection *next = first_in_queue();
    if (next != NULL) {
        begin_transfer(next);
        send_continue();
    }
}

static void withdraw(struct connection *connection)
{
    connection->queue_position = 0;
    if (transfer.holder == connection) {
        end_transfer();
    }
}

static void end_connection(struct connection *connection)
{
    if (connection->number != 0) {
        withdraw(connection);
        erase_owned(connection->number);
        *connection = (struct connection){0};
        lost_status = STATUS_NO_CONNECTION;
    }
}

static void take_fragment(const struct packet *header, struct bytes data)
{
    size_t received = workspace->request_size;
    bool fits = data.size != 0 && header->total <= LINK_MESSAGE_BYTES && received + data.size <= header->total;
    if (fits && header->offset == received && (received == 0 || header->total == transfer.total)) {
        memcpy((uint8_t *)workspace->request + received, data.data, data.size);
        workspace->request_size += data.size;
        transfer.total = header->total;
        if (workspace->request_size == transfer.total) {
            transfer.phase = RUNNING;
            transfer.holder->spent = true;
            workspace->connection = transfer.holder->number;
            transfer.wanted = header->detail;
            transfer.streams = header->kind == PACKET_STREAM;
            return;
        }
    }
    /* A stream is answered only if it ends with something missing. */
    if (header->kind != PACKET_STREAM || header->offset + data.size >= header->total) {
        send_continue();
    }
}

/* Answers REQUEST, STREAM and FETCH with where the connection's current request stands. */
static void advance(struct connection *connection, const struct packet *header, struct bytes data)
{
    if (transfer.holder == NULL && !connection->spent) {
        begin_transfer(connection);
    }
    if (transfer.holder == connection) {
        transfer.touched = connection->heard;
        if (transfer.phase == RECEIVING) {
            take_fragment(header, header->kind != PACKET_FETCH ? data : no_data);
        } else if (transfer.phase == RUNNING) {
            send_to(connection, (struct packet){.kind = PACKET_BUSY, .detail = BUSY_RUNNING}, no_data);
        } else {
            repeat_reply(connection, header, current_reply());
        }
    } else if (connection->spent) {
        send_to(connection, (struct packet){.kind = PACKET_REFUSED, .detail = STATUS_REPLY_LOST}, no_data);
    } else {
        if (connection->queue_position == 0) {
            connection->queue_position = ++last_queue_position;
        }
        send_to(connection, (struct packet){.kind = PACKET_BUSY, .detail = BUSY_WAITING}, no_data);
    }
}

/* A request that was sent before the last one's reply had arrived begins only straight after that one, and only while
 * nobody else waits. Returns whether it has begun. */
static bool follow_on(struct connection *connection, const struct packet *header, struct bytes data)
{
    if (transfer.holder != connection) {
        return false;
    }
    if (transfer.phase == RUNNING) {
        transfer.overlaps = true;
        early_add((struct bytes){data.data - sizeof *header, sizeof *header + data.size});
        return false;
    }
    if (transfer.phase != REPLYING || header->sequence != connection->sequence + 1 || header->offset != 0) {
        return false;
    }
    kept_release(header->sequence - smaller(header->detail, header->sequence));
    if (first_in_queue() != NULL || !kept_add(workspace, connection->sequence, transfer.total)) {
        answer(channel_of(connection), connection->send, header, PACKET_BUSY, BUSY_WAITING);
        return false;
    }
    begin_transfer(connection);
    transfer.overlaps = true;
    connection->sequence++;
    connection->spent = false;
    return true;
}

/* `data` directly follows a copy of `header`. */
static void follow_request(struct connection *connection, const struct packet *header, struct bytes data)
{
    const bool is_release = header->kind == PACKET_RELEASE;
    if (header->sequence < connection->sequence) {
        const struct bytes reply = kept_find(header->sequence);
        if (transfer.holder == connection && !is_release && reply.size != 0) {
            transfer.touched = connection->heard;
            repeat_reply(connection, header, reply);
        }
        return;
    }
    if (header->kind == PACKET_STREAM && header->detail != 0 && header->sequence > connection->sequence &&
        !follow_on(connection, header, data)) {
        return;
    }
    if (is_release || header->sequence > connection->sequence) {
        if (transfer.holder == connection && transfer.phase == RUNNING) {
            transfer.given_up = true;
            return;
        }
        withdraw(connection);
        connection->sequence = header->sequence;
        connection->spent = is_release;
    }
    if (!is_release) {
        advance(connection, header, data);
    }
}

static void begin_connection(struct connection *connection, packet_sender send, uint32_t id, uint32_t short_lease)
{
    *connection = (struct connection){
        .number = ++last_number,
        .id = id,
        .spent = true,
        .heard = port_milliseconds(),
        .served = port_milliseconds(),
        .short_lease = short_lease,
        .send = send,
    };
    if (channel_of(connection) >= channels_used) {
        channels_used = channel_of(connection) + 1;
    }
}

static void open_or_close(struct connection *connection, packet_sender send, const struct packet *header,
                          struct bytes data, bool known)
{
    const unsigned channel = channel_of(connection);
    const bool opens = header->kind == PACKET_OPEN;
    uint32_t short_lease = 0;
    if (opens && data.size != sizeof short_lease) {
        answer(channel, send, header, PACKET_REFUSED, STATUS_MALFORMED);
        return;
    }
    memcpy(&short_lease, data.data, opens ? sizeof short_lease : 0);
    if (opens != known) {
        if (exchange_is_running() && connection->number != 0) {
            transfer.given_up |= transfer.holder == connection;
            answer(channel, send, header, PACKET_BUSY, 0);
            return;
        }
        end_connection(connection);
        if (opens) {
            begin_connection(connection, send, header->connection, short_lease);
        }
    }
    const struct terms terms = {LINK_WINDOW, WIRE_WINDOW_BYTES, channel == CHANNEL_UART ? WIRE_FAST_BAUD_RATE : 0,
                                LINK_MESSAGE_BYTES};
    const struct packet done = {WIRE_VERSION, PACKET_DONE, 0, header->connection, header->sequence, 0, 0};
    send(channel, &done, (struct bytes){(const uint8_t *)&terms, opens ? sizeof terms : 0});
}

static void speed_up(unsigned channel, packet_sender send, const struct packet *header, bool known)
{
    if (!known || channel != CHANNEL_UART) {
        answer(channel, send, header, PACKET_REFUSED, known ? STATUS_MALFORMED : (uint16_t)lost_status);
        return;
    }
    answer(channel, send, header, PACKET_DONE, 0);
    port_uart_speed_up();
}

void exchange_start(struct workspace *memory, enum status lost, void (*on_end)(uint32_t connection))
{
    workspace = memory;
    kept_clear(workspace);
    lost_status = lost;
    erase_owned = on_end;
}

void exchange_receive(unsigned channel, packet_sender send, struct bytes packet)
{
    struct packet header;
    if (packet.size < sizeof header) {
        return;
    }
    memcpy(&header, __builtin_assume_aligned(packet.data, 4), sizeof header);
    if ((header.kind & FROM_DEVICE) != 0) {
        return; /* An echo. Answering it would never end. */
    }
    if (header.version != WIRE_VERSION) {
        answer(channel, send, &header, PACKET_REFUSED, STATUS_WRONG_VERSION);
        return;
    }

    const struct bytes data = {packet.data + sizeof header, packet.size - sizeof header};
    struct connection *connection = &connections[channel];
    bool known = connection->number != 0 && connection->id == header.connection;
    if (known) {
        connection->heard = port_milliseconds();
    }
    switch (header.kind) {
    case PACKET_OPEN:
    case PACKET_CLOSE:
        open_or_close(connection, send, &header, data, known);
        break;
    case PACKET_FASTER:
        speed_up(channel, send, &header, known);
        break;
    case PACKET_REQUEST:
    case PACKET_FETCH:
    case PACKET_RELEASE:
    case PACKET_STREAM:
        if (known) {
            follow_request(connection, &header, data);
        } else if (header.kind != PACKET_RELEASE) {
            answer(channel, send, &header, PACKET_REFUSED, (uint16_t)lost_status);
        }
        break;
    default:
        answer(channel, send, &header, PACKET_REFUSED, STATUS_MALFORMED);
    }
}

void exchange_resume(void)
{
    for (struct bytes packet; !exchange_is_running() && (packet = early_first()).size != 0; early_drop_first()) {
        const struct packet *header = (const struct packet *)packet.data;
        follow_request(transfer.holder, header,
                       (struct bytes){packet.data + sizeof *header, packet.size - sizeof *header});
    }
    if (is_crowded && !exchange_is_running()) {
        exchange_make_room();
    }
}

bool exchange_is_running(void)
{
    return transfer.phase == RUNNING;
}

void exchange_send_busy(uint32_t progress)
{
    struct packet header = {.version = WIRE_VERSION, .kind = PACKET_BUSY, .detail = BUSY_RUNNING};
    if (progress != 0) {
        send_to(transfer.holder, header, (struct bytes){(const uint8_t *)&progress, sizeof progress});
    } else {
        /* Always the same bytes, because framing other ones would take other cycles. */
        transfer.holder->send(channel_of(transfer.holder), &header, no_data);
    }
}

bool exchange_is_serving(unsigned channel)
{
    return transfer.holder == &connections[channel];
}

bool exchange_is_abandoned(void)
{
    return transfer.given_up || since(transfer.holder->heard) > WIRE_PATIENCE_MS;
}

void exchange_finish(size_t reply_size)
{
    erase_request();
    transfer.phase = REPLYING;
    transfer.total = reply_size;
    transfer.holder->served = port_milliseconds();
    if (transfer.given_up) {
        end_transfer();
        return;
    }
    /* A host that hears heartbeats has had no reason to speak. */
    transfer.touched = transfer.holder->heard = port_milliseconds();
    if (transfer.streams) {
        stream_reply(transfer.holder, transfer.holder->sequence, current_reply());
    } else {
        send_reply(transfer.holder, transfer.holder->sequence, current_reply(), 0, transfer.wanted);
    }
}

void exchange_expire(void)
{
    if (transfer.holder != NULL &&
        since(transfer.touched) > (first_in_queue() != NULL ? WIRE_PATIENCE_MS : WIRE_LEASE_MS)) {
        end_transfer();
    }
    for (unsigned channel = CHANNEL_UART + 1; channel < channels_used; channel++) {
        if (connections[channel].number != 0 && since(connections[channel].heard) > WIRE_LEASE_MS) {
            end_connection(&connections[channel]);
        }
    }
}

static void end_if_lapsed(struct connection *connection)
{
    const uint32_t lease = smaller(connection->short_lease, WIRE_LEASE_MS);
    const bool is_running = transfer.holder == connection && exchange_is_running();
    if (!is_running && since(connection->heard) > lease) {
        end_connection(connection);
    }
}

void exchange_make_room(void)
{
    is_crowded = exchange_is_running();
    for (unsigned channel = CHANNEL_UART + 1; channel < channels_used && !is_crowded; channel++) {
        end_if_lapsed(&connections[channel]);
    }
}

void exchange_reclaim(void)
{
    for (unsigned channel = 0; channel < channels_used; channel++) {
        end_if_lapsed(&connections[channel]);
    }
}

uint32_t exchange_idle_milliseconds(uint32_t number)
{
    for (const struct connection *each = connections; each != connections + channels_used; each++) {
        if (each->number == number) {
            return since(each->served);
        }
    }
    return 0;
}

void exchange_end_others(void)
{
    for (struct connection *other = connections; other != connections + channels_used; other++) {
        if (other != transfer.holder) {
            end_connection(other);
        }
    }
}

bool exchange_is_open(unsigned channel)
{
    return connections[channel].number != 0;
}
