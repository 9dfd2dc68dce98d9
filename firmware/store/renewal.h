/* Replaces the admins' scalar, and so every user's key, once an admin's PIN has been given up.
 *
 * Each admin is offered the next scalar before the charter names it. So after a power cut any admin's login can go on.
 * Until then no new key is stored. */
#pragma once

#include "wire.h"

/* Both need the admins' keys. Call the first before the PIN is changed or its user is deleted. */
enum status renewal_make_due(void);
enum status renewal_finish(void);
