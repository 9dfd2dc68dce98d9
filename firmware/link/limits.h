/* How much memory the links take. A small part serves fewer hosts, one request at a time. */
#pragma once

#include "registers.h"
#include "wire.h"

#if SOC_LARGE_LINKS
#define LINK_CONNECTIONS WIRE_CONNECTIONS
#define LINK_MESSAGE_BYTES WIRE_MESSAGE_BYTES
#define LINK_WINDOW WIRE_WINDOW
#define LINK_SPARE_SESSIONS 8u
#define LINK_WAITING_HANDSHAKES 16u
#else
#define LINK_CONNECTIONS WIRE_SMALL_CONNECTIONS
#define LINK_MESSAGE_BYTES WIRE_SMALL_MESSAGE_BYTES
#define LINK_WINDOW 0u
#define LINK_SPARE_SESSIONS 4u
#define LINK_WAITING_HANDSHAKES 1u
#endif
