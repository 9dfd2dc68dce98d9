/* Two counts that outlast the power. */
#pragma once

#include "wire.h"

#include <stdint.h>

extern struct tallies {
    uint32_t revocations; /* How often `wipe` or tampering has ended all logins. */
    uint32_t losses;      /* Records that are gone, with no telling which they were. */
} tallies;

void tallies_mount(void);

/* Writes them as they now are in RAM. */
enum status tallies_write(void);
