/* Addresses and the link key, which override the bitstream's and outlast a factory reset. */
#pragma once

#include "bytes.h"
#include "wire.h"

/* Applies them at once. If they are damaged, or absent and `may_be_lost`, Ethernet stays off until a new link key is
 * set: the bitstream's may be one that was replaced. */
void settings_mount(bool may_be_lost);
bool settings_are_lost(void);

/* The bytes of their record, which are none if nothing was ever set. */
struct bytes settings_record(void);

/* Gives them a record if they have none, so that its absence later means a loss. */
enum status settings_establish(void);

/* What is 0 or empty stays. A link key counts at once, and addresses once the reply has had time to leave. */
enum status settings_change(uint32_t address, uint64_t station, struct bytes link_key);

void settings_maintain(void);
