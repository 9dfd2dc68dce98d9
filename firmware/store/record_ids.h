/* The number of each record. */
#pragma once

#include "wire.h"

/* A key's attachments follow it at steps of WIRE_STORED_KEYS. See twins.h for the second copies. */
enum {
    RECORD_SETTINGS = 0,
    RECORD_TALLIES = 1,
    RECORD_USERS = 2,
    RECORD_KEYS = RECORD_USERS + WIRE_USERS,
    RECORD_ATTACHMENTS = RECORD_KEYS + WIRE_STORED_KEYS,
    ATTACHMENT_KINDS = 2,
    RECORD_CHARTER = RECORD_ATTACHMENTS + (ATTACHMENT_KINDS * WIRE_STORED_KEYS),
    RECORD_TWINS = RECORD_CHARTER + 1,
    RECORD_IDS = RECORD_TWINS + RECORD_KEYS + 1,
};

/* Of an id below RECORD_KEYS, or of the charter. */
static inline unsigned records_twin(unsigned id)
{
    return RECORD_TWINS + (id != RECORD_CHARTER ? id : RECORD_KEYS);
}

/* A record has a flipped bit, a deletion has made room for second copies, or a header has become unreadable. */
enum care { CARE_HEALING = 1, CARE_COPIES = 2, CARE_MOUNT = 4 };
