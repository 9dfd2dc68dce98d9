/* Connections, and their queue for the one workspace.
 *
 * A connection holds the workspace from the first fragment of its request until it releases the reply. A request runs
 * at most once, however often its packets are repeated. While nobody else waits, the holder may go straight on to its
 * next request: the replies that it has not confirmed are kept. */
#pragma once

#include "link/limits.h"
#include "link/packet.h"
#include "link/workspace.h"

/* `lost` is what a host hears that still counts on a connection from before this start.
 * `on_end` erases what a connection owned. It is never called from a heartbeat. */
void exchange_start(struct workspace *memory, enum status lost, void (*on_end)(uint32_t connection));

/* Takes a packet, word-aligned, whose frame was intact. Answers go through `send`. */
void exchange_receive(unsigned channel, packet_sender send, struct bytes packet);

/* Takes up what had to wait for the last request's end. Call it before any further input. */
void exchange_resume(void);

/* Whether a whole request is in the workspace and not yet answered. */
bool exchange_is_running(void);

/* Tells the host that its request still runs. `progress` is 0 unless the request can be stopped. */
void exchange_send_busy(uint32_t progress);

/* Whether the running request came over `channel`. */
bool exchange_is_serving(unsigned channel);

/* Whether the running request's host has given it up, or has been silent for WIRE_PATIENCE_MS. */
bool exchange_is_abandoned(void);

/* Erases the request and starts sending the reply. */
void exchange_finish(size_t reply_size);

/* Ends the requests and the connections of silent hosts. Call it between requests, with the links' input drained. */
void exchange_expire(void);

/* For a host that finds no channel: ends the network's connections that have outlived their short leases, at once or
 * after the running request. */
void exchange_make_room(void);

/* For a request that finds no slot: ends every connection that has outlived its shortest lease. Only this ends the
 * UART's, so that a suspended program keeps its keys. */
void exchange_reclaim(void);

/* The time since the last request of the connection with this number. */
uint32_t exchange_idle_milliseconds(uint32_t number);

/* Ends every connection but the one whose request runs. */
void exchange_end_others(void);

bool exchange_is_open(unsigned channel);
