#include "store/store.h"

#include "flash/spi.h"
#include "keys/table.h"
#include "port.h"
#include "random/random.h"
#include "store/approvals.h"
#include "store/blocks.h"
#include "store/charter.h"
#include "store/clock.h"
#include "store/damage.h"
#include "store/rekeying.h"
#include "store/settings.h"
#include "store/tallies.h"
#include "store/volatile_keys.h"

_Static_assert(STORE_ABSENT == 0 && STORE_EMPTY < STORE_READY, "the states from STORE_READY up are in charge");

enum store_state store_state;

enum status store_status(void)
{
    static const uint8_t statuses[] = {
        [STORE_ABSENT] = STATUS_STORE_ABSENT,   [STORE_EMPTY] = STATUS_NO_STORE,    [STORE_READY] = STATUS_OK,
        [STORE_DAMAGED] = STATUS_STORE_DAMAGED, [STORE_NEWER] = STATUS_STORE_NEWER, [STORE_NO_FLASH] = STATUS_NO_FLASH,
    };
    return (enum status)statuses[store_state];
}

static enum store_state find_state(struct losses *losses)
{
    if (!medium_open()) {
        return STORE_NO_FLASH;
    }
    const enum store_state state = records_mount(false, losses);
    if (state != STORE_READY) {
        return state;
    }
    const bool has_log = audit_mount();
    if (users_exist()) {
        return STORE_READY;
    }
    const bool had_users = has_log || losses->singles != 0 || records_count(RECORD_KEYS, RECORD_CHARTER) != 0;
    return had_users ? STORE_DAMAGED : STORE_EMPTY;
}

static bool may_write(void)
{
    return store_state == STORE_READY || store_state == STORE_EMPTY;
}

static void mount(void)
{
    struct losses losses = {0};
    batches_forget();
    store_state = find_state(&losses);
    tallies_mount();
    if (may_write()) {
        damage_mend_mounted(&losses);
    }
    users_mount();
    charter_mount();
    settings_mount(store_state == STORE_NO_FLASH || store_state == STORE_DAMAGED || tallies.losses != 0 ||
                   charter_is_there());
    (void)medium_take_refusal();
    if (store_state != STORE_READY || (vault_log_key() != NULL && !charter_is_authentic())) {
        logins_end_all();
        store_follow_logins();
        approvals_forget_all();
    }
}

void store_start(bool was_tampered_with)
{
    if (!spi_is_fitted(&flash_chip)) {
        return;
    }
    port_begin_request(); /* Its heartbeats feed the watchdog. */
    mount();
    approvals_forget_all();
    if (was_tampered_with && store_state == STORE_READY) {
        if ((charter.facts.flags & STORE_FLAG_ERASE_ON_TAMPER) != 0) {
            (void)store_destroy();
        } else {
            (void)store_revoke_logins();
            batches_record(&(struct deed){NULL, EVENT_TAMPER, BYTES_OF_TEXT("")}, RESULT_FAILED);
        }
    }
    port_erase_stale_data();
}

void store_follow_logins(void)
{
    const uint32_t change = logins_take_change();
    if (change == 0) {
        return;
    }
    const bool has_admin = logins_have_role(ROLE_ADMIN), has_operator = logins_have_role(ROLE_OPERATOR);
    if ((change & LOGINS_USER_LEFT) != 0) {
        batches_settle_ended();
        keys_forget_cached();
        keys_scrub();
    }
    vault_keep(has_admin, logins_have_role(ROLE_AUDITOR), has_operator);
    port_erase_stale_data();
}

/* Its heartbeats feed the watchdog. */
__attribute__((cold, noinline)) static void take_care(uint32_t care, bool was_refused)
{
    port_begin_request();
    if (store_state == STORE_READY && !was_refused) {
        batches_settle_overdue();
        approvals_expire_overdue();
    }
    if (was_refused) {
        mount();
    } else if ((care & CARE_MOUNT) != 0) {
        (void)batches_settle_for_reading(0);
        mount();
    } else if (care != 0 && may_write()) {
        damage_mend_found();
    }
    port_erase_stale_data();
}

void store_maintain(void)
{
    if (store_state == STORE_ABSENT) {
        return;
    }
    store_follow_logins();
    settings_maintain();
    const uint32_t care = records_take_care(), now = clock_seconds();
    const bool is_overdue = batches_are_overdue(now) || approvals_are_overdue(now);
    const bool was_refused = medium_take_refusal();
    if (care != 0 || is_overdue || was_refused) {
        take_care(care, was_refused);
    }
}

/* The admin's record comes last, and makes it a store. */
static enum status found_store(const struct identity *admin, const struct credential *credential)
{
    struct admin_keys keys = {0};
    struct aead_key log_key;
    struct pin pin;
    struct pin_secrets own;
    enum status status = random_fill(&keys.scalar, sizeof keys.scalar);
    status = status != STATUS_OK ? status : random_fill(&keys.root, sizeof keys.root);
    status = status != STATUS_OK ? status : random_fill(&log_key, sizeof log_key);
    status = status != STATUS_OK ? status : pin_enrol(credential, &pin, &own);
    if (status != STATUS_OK || !vault_open_log(&log_key)) {
        return status != STATUS_OK ? status : STATUS_FAULT;
    }
    if (ring.format != BLOCKS_FORMAT) {
        records_renew_block();
    }
    status = settings_establish();
    status = status != STATUS_OK ? status : charter_create(&keys);
    return status != STATUS_OK ? status : rekeying_enrol(0, admin, &pin, &own.pad);
}

enum status store_init(const struct store_facts *facts, const struct credential *credential, uint32_t time)
{
    struct identity admin = {0, ROLE_ADMIN, name_from(BYTES_OF_TEXT(WIRE_FIRST_USER))};
    enum status status = users_new_id(&admin.id);
    charter = (struct charter){.facts = *facts, .serial = admin.id, .quorum = 1};
    status = status != STATUS_OK ? status : found_store(&admin, credential);
    if (status == STATUS_OK) {
        store_state = STORE_READY;
        const struct login as_admin = {.id = 1, .user_id = admin.id, .time_at_reset = time - clock_seconds()};
        batches_record(&(struct deed){&as_admin, OPCODE_INIT, BYTES_OF_TEXT("")}, RESULT_OK);
        status = medium_status();
    }
    vault_keep(false, false, false);
    return status;
}

enum status store_revoke_logins(void)
{
    logins_end_all();
    approvals_forget_all();
    tallies.revocations++;
    return tallies_write();
}

enum status store_destroy(void)
{
    batches_forget();
    logins_end_all();
    store_follow_logins();
    volatile_erase_all();
    const enum status status =
        store_state != STORE_NO_FLASH ? records_reset(store_state == STORE_READY, settings_record()) : store_status();
    mount();
    return status;
}
