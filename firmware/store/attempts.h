/* Wrong PINs. An attempt is counted in the flash before its PIN is looked at, so cutting the power gives no free guess.
 */
#pragma once

#include "store/users.h"

/* Since the last login. */
uint32_t attempts_failures(unsigned slot, const struct user *user);
bool attempts_have_locked(unsigned slot, const struct user *user);

/* How long an admin still has to wait. A reset starts that anew. */
uint32_t attempts_wait_seconds(unsigned slot, const struct user *user);

/* Both refuse a user who is locked or has to wait. The second counts a failure, which `attempt` can take back. */
enum status attempts_allow(unsigned slot, const struct user *user);
enum status attempts_count(unsigned slot, struct user *user, uint32_t *attempt);

/* For a right confirmation. Earlier failures stay counted until the login is finished. */
enum status attempts_take_back(uint32_t attempt);

enum status attempts_forget(unsigned slot, struct user *user);

/* Puts the count into a record that is about to be written anew, without its page of attempts. */
void attempts_carry_over(unsigned slot, struct user *user);
