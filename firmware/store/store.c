#include "store/store.h"

#include "flash/spi.h"
#include "port.h"
#include "random/random.h"
#include "store/audit.h"
#include "store/batches.h"
#include "store/clock.h"
#include "store/records.h"
#include "store/settings.h"
#include "store/vault.h"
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

/* The record may end after the first. */
struct tallies {
    uint32_t revocations;
    uint32_t losses;
};

static struct tallies read_tallies(void)
{
    struct tallies tallies = {0, 0};
    if (records_have(RECORD_TALLIES)) {
        const struct record_place place = records_place(RECORD_TALLIES);
        medium_read(place.address, &tallies,
                    place.size == sizeof tallies ? sizeof tallies : sizeof tallies.revocations);
    }
    return tallies;
}

static enum status write_tallies(uint32_t revocations, uint32_t losses)
{
    const struct tallies tallies = {revocations, losses};
    return records_write(RECORD_TALLIES, 0, &tallies, sizeof tallies);
}

static enum store_state find_state(void)
{
    if (!medium_open()) {
        return STORE_NO_FLASH;
    }
    const enum store_state state = records_mount();
    settings_mount();
    users_mount();
    if (state != STORE_READY) {
        return state;
    }
    const bool has_log = audit_mount();
    if (records_count(RECORD_USERS, RECORD_KEYS) != 0) {
        return STORE_READY;
    }
    return has_log || records_lost() != 0 || records_count(RECORD_KEYS, RECORD_IDS) != 0 ? STORE_DAMAGED : STORE_EMPTY;
}

static void mount(void)
{
    batches_forget();
    store_state = find_state();
    (void)medium_take_refusal();
    if (store_state != STORE_READY) {
        logins_end_all();
        vault_close();
    }
}

void store_start(bool was_tampered_with)
{
    if (!spi_is_fitted(&flash_chip)) {
        return;
    }
    port_begin_request(); /* Its heartbeats feed the watchdog. */
    mount();
    if (was_tampered_with && store_state == STORE_READY) {
        if ((store_facts.flags & STORE_FLAG_ERASE_ON_TAMPER) != 0) {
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
    if (!logins_take_change()) {
        return;
    }
    batches_settle_ended();
    if (!logins_have_role(ROLE_ADMIN) && !logins_have_role(ROLE_OPERATOR)) {
        vault_close_master();
        if (!logins_have_role(ROLE_AUDITOR)) {
            vault_close();
        }
    }
    port_erase_stale_data();
}

void store_maintain(void)
{
    if (store_state == STORE_ABSENT) {
        return;
    }
    (void)clock_seconds();
    store_follow_logins();
    settings_maintain();
    if (records_take_reuse() && store_state == STORE_READY && records_lost() > read_tallies().losses) {
        port_begin_request();
        (void)write_tallies(store_revocations(), records_lost());
    }
    if (medium_take_refusal()) {
        port_begin_request();
        mount();
    }
}

enum status store_init(const struct store_facts *facts, const struct credential *credential, uint32_t time)
{
    struct identity admin = {0, ROLE_ADMIN, name_from(BYTES_OF_TEXT(WIRE_FIRST_USER)), credential->pin};
    struct aead_key master;
    enum status status = random_fill(&master, sizeof master);
    if (status == STATUS_OK) {
        status = users_new_id(&admin.id);
    }
    if (status == STATUS_OK) {
        (void)vault_open(ROLE_ADMIN, &master);
        store_facts = *facts;
        status = users_enrol(0, &admin, &credential->unwrapping_key);
    }
    if (status == STATUS_OK) {
        store_state = STORE_READY;
        const struct login as_admin = {.id = 1, .user_id = admin.id, .time_at_reset = time - clock_seconds()};
        batches_record(&(struct deed){&as_admin, OPCODE_INIT, BYTES_OF_TEXT("")}, RESULT_OK);
        status = medium_status();
    }
    vault_close();
    return status;
}

uint32_t store_revocations(void)
{
    return read_tallies().revocations;
}

uint32_t store_losses(void)
{
    const uint32_t remembered = store_state == STORE_READY ? read_tallies().losses : 0;
    return records_lost() > remembered ? records_lost() : remembered;
}

enum status store_revoke_logins(void)
{
    logins_end_all();
    return write_tallies(store_revocations() + 1, store_losses());
}

enum status store_destroy(void)
{
    logins_end_all();
    vault_close();
    volatile_erase_all();
    const enum status status =
        store_state != STORE_NO_FLASH ? records_reset(store_state == STORE_READY) : store_status();
    mount();
    return status;
}
