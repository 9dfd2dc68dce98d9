#include "store/attempts.h"

#include "store/clock.h"
#include "store/records.h"

/* The last page of a user's record has a word for each attempt: blank, COUNTED, or a mark once it is taken back. */
#define COUNTED 0xFFFFFF00u

enum { FIRST_WAIT_SECONDS = 15, MOST_DOUBLINGS = 2 };

static uint32_t last_attempt[WIRE_USERS]; /* In clock_seconds(). */

struct tally {
    uint32_t failures;
    uint32_t used_words;
};

/* Also while it is being written or taken back. The noise of a lost page seldom looks so, and locks nobody out. */
static bool is_failure(uint32_t word)
{
    return !is_marked(word) && ((word & COUNTED) == COUNTED || (word & ~COUNTED) == 0);
}

static struct tally read_tally(unsigned slot, const struct user *user)
{
    uint32_t words[FLASH_PAGE_BYTES / 4];
    medium_read(records_last_page(RECORD_USERS + slot), words, users_attempt_words(user) * sizeof *words);
    struct tally tally = {user->is_old ? user->old.earlier_failures : user->earlier_failures, 0};
    for (uint32_t i = 0; i != users_attempt_words(user); i++) {
        if (words[i] != BLANK_WORD) {
            tally.failures += is_failure(words[i]);
            tally.used_words = i + 1;
        }
    }
    return tally;
}

static uint32_t wait_after(unsigned slot, uint32_t failures)
{
    if (failures < WIRE_WRONG_PINS) {
        return 0;
    }
    const uint32_t doublings = failures - WIRE_WRONG_PINS;
    const uint32_t wait = FIRST_WAIT_SECONDS << (doublings < MOST_DOUBLINGS ? doublings : MOST_DOUBLINGS);
    const uint32_t waited = clock_seconds() - last_attempt[slot];
    return waited < wait ? wait - waited : 0;
}

uint32_t attempts_failures(unsigned slot, const struct user *user)
{
    return read_tally(slot, user).failures;
}

bool attempts_have_locked(unsigned slot, const struct user *user)
{
    return user->identity.role != ROLE_ADMIN && attempts_failures(slot, user) >= WIRE_WRONG_PINS;
}

uint32_t attempts_wait_seconds(unsigned slot, const struct user *user)
{
    return user->identity.role == ROLE_ADMIN ? wait_after(slot, read_tally(slot, user).failures) : 0;
}

static void set_earlier_failures(struct user *user, uint32_t failures)
{
    *(user->is_old ? &user->old.earlier_failures : &user->earlier_failures) = failures;
}

void attempts_carry_over(unsigned slot, struct user *user)
{
    set_earlier_failures(user, attempts_failures(slot, user));
}

static enum status start_tally(unsigned slot, struct user *user, uint32_t failures)
{
    set_earlier_failures(user, failures);
    return users_write(slot, user);
}

static enum status allow(unsigned slot, const struct user *user, uint32_t failures)
{
    if (failures >= WIRE_WRONG_PINS && user->identity.role != ROLE_ADMIN) {
        return STATUS_USER_LOCKED;
    }
    return wait_after(slot, failures) != 0 ? STATUS_MUST_WAIT : STATUS_OK;
}

enum status attempts_allow(unsigned slot, const struct user *user)
{
    return allow(slot, user, attempts_failures(slot, user));
}

enum status attempts_count(unsigned slot, struct user *user, uint32_t *attempt)
{
    const struct tally tally = read_tally(slot, user);
    const enum status refusal = allow(slot, user, tally.failures);
    if (refusal != STATUS_OK) {
        return refusal;
    }
    const bool is_full = tally.used_words == users_attempt_words(user);
    const enum status status = is_full ? start_tally(slot, user, tally.failures) : STATUS_OK;
    if (status != STATUS_OK) {
        return status;
    }
    *attempt = records_last_page(RECORD_USERS + slot) + (is_full ? 0 : 4 * tally.used_words);
    medium_write(*attempt, &(const uint32_t){COUNTED}, sizeof(uint32_t));
    last_attempt[slot] = clock_seconds();
    return medium_status();
}

enum status attempts_take_back(uint32_t attempt)
{
    medium_mark(attempt);
    return medium_status();
}

enum status attempts_forget(unsigned slot, struct user *user)
{
    return read_tally(slot, user).failures != 0 ? start_tally(slot, user, 0) : STATUS_OK;
}
