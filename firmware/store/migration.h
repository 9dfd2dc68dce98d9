/* Takes a store of format 1 to format 2, where it lies. No record grows, so a full store fits.
 *
 * Format 1's master key becomes the admins' scalar, until the first admin's PIN is enrolled anew. The users are
 * converted one at a time, and an operator who does it comes last. So whoever logs in again after a power cut finishes
 * it. */
#pragma once

#include "store/users.h"

/* For a user whose record has format 1: opens the vault, and unless they are an auditor migrates the store. */
enum status migration_log_in(unsigned slot, const struct user *user, const struct aead_key *unwrapping_key);

/* Converts whoever is left, with the admins' keys. */
enum status migration_finish(void);
