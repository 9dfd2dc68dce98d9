/* The store as a whole: its state, and its life from `init` to a factory reset. */
#pragma once

#include "registers.h"
#include "store/users.h"

/* Code that uses the store stands under this condition, so that a build without one leaves it out. */
#ifdef FLASH_REGISTERS
#define STORE_IS_BUILT true
#else
#define STORE_IS_BUILT false
#endif

extern enum store_state store_state;

/* Whether named keys belong in the store. One that does not mount is never taken for none. */
static inline bool store_is_in_charge(void)
{
    return STORE_IS_BUILT && store_state >= STORE_READY;
}

/* STATUS_OK if it is ready, and otherwise why not. */
enum status store_status(void);

/* After a reset. */
void store_start(bool was_tampered_with);

/* Between requests. */
void store_maintain(void);

/* Settles the log and erases the secrets that no login needs any more. */
void store_follow_logins(void);

/* The admin has not logged in by this. */
enum status store_init(const struct store_facts *facts, const struct credential *credential, uint32_t time);

/* Ends every login, and counts that, so that no host logs in again unasked. */
enum status store_revoke_logins(void);

enum status store_destroy(void);
