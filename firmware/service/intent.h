#pragma once

#include "service/request.h"

/* An operation on long data is authorised at both its ends, and counts as a use at the second. A secret key is
 * needed only at the start, which is then the one to count. */
enum stage { STAGE_WHOLE, STAGE_START, STAGE_FINISH, STAGE_ONLY_START };

/* Beside an `enum access`. The second is for the start of a signature, whose message is not known yet. */
enum { ACCESS_WITH_QUORUM = 0x80, ACCESS_APPROVED_LATER = 0x40, ACCESS_ROLES = 0x3F };

/* What a request asks for. A member that its command lacks is zero. */
struct intent {
    enum use use;
    uint8_t opcode, access, logging;
    uint8_t stage;
    uint32_t handle;
    const struct bytes *name; /* Stands for the key if there is no handle. */
    const struct bytes *parameters;
    const void *fields; /* The command's `struct NAME_fields`, for the log and for approvals. */
};
