/* What the log, and a request for approval, say of a request beyond its command and its subject. */
#pragma once

#include "service/intent.h"
#include "store/audit.h"

/* The opcode, or an `enum event` where that says more. */
uint32_t details_action(const struct intent *intent);

/* For a request that has been admitted. */
struct detail details_of(const struct request *request, const struct intent *intent);
