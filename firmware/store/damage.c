#include "store/damage.h"

#include "store/batches.h"
#include "store/stored_keys.h"
#include "store/tallies.h"
#include "store/twins.h"
#include "store/users.h"

static uint32_t repairs;

enum part damage_describe(unsigned id, struct name *name)
{
    *name = (struct name){0, {0}};
    id = id >= RECORD_TWINS && id != records_twin(RECORD_CHARTER) ? id - RECORD_TWINS : id;
    if (id < RECORD_USERS || id >= RECORD_CHARTER) {
        return id == RECORD_SETTINGS ? PART_SETTINGS : PART_STORE;
    }
    if (id < RECORD_KEYS) {
        *name = users_name(id - RECORD_USERS);
        return PART_USER;
    }
    struct key_entry entry;
    (void)stored_read_entry((id - RECORD_KEYS) % WIRE_STORED_KEYS, &entry);
    *name = entry.name;
    _Static_assert(PART_KEY + 1 + ATTACHMENT_ATTRIBUTES == PART_ATTRIBUTES, "the parts follow the ids");
    return (enum part)(PART_KEY + ((id - RECORD_KEYS) / WIRE_STORED_KEYS));
}

void damage_note_repair(enum part part, struct bytes name)
{
    repairs++;
    if (audit_exists()) {
        batches_record_detail(&(struct deed){NULL, EVENT_REPAIR, name}, RESULT_OK, &(struct detail){0, 1, {part}});
    }
}

static void note_repair_of(unsigned id)
{
    struct name name;
    const enum part part = damage_describe(id, &name);
    damage_note_repair(part, name_text(&name));
}

static void heal(void)
{
    for (unsigned id = 0; (id = records_heal()) != RECORD_IDS;) {
        note_repair_of(id);
    }
}

static void mend_twins(unsigned id, bool was_lost)
{
    if (twins_mend(id, was_lost)) {
        note_repair_of(id);
    }
    heal();
}

/* The count comes first, so that a power cut cannot hide a loss. */
static void count_losses(uint32_t singles)
{
    tallies.losses += singles;
    if (singles != 0 && tallies_write() == STATUS_OK && audit_exists()) {
        batches_record(&(struct deed){NULL, EVENT_LOSS, BYTES_OF_TEXT("")}, RESULT_FAILED);
    }
    struct losses forgiven;
    if (medium_status() == STATUS_OK) {
        (void)records_mount(true, &forgiven);
    }
}

void damage_mend_mounted(const struct losses *losses)
{
    for (unsigned id = 0; id != RECORD_IDS; id = twins_next(id)) {
        mend_twins(id, losses->copies != 0);
    }
    if (losses->singles != 0 || losses->copies != 0) {
        count_losses(losses->singles);
    }
    if (losses->has_weak_label) {
        records_renew_block();
        if (medium_status() == STATUS_OK) {
            damage_note_repair(PART_STORE, BYTES_OF_TEXT(""));
        }
    }
}

void damage_mend_found(void)
{
    heal();
    for (unsigned id = 0; id != RECORD_IDS; id = twins_next(id)) {
        if (!records_have(records_twin(id))) {
            mend_twins(id, false);
        }
    }
}

bool damage_check(unsigned id)
{
    struct key_entry entry;
    if (id < RECORD_KEYS || id == RECORD_CHARTER) {
        mend_twins(id, false);
    }
    const bool is_key = id >= RECORD_KEYS && id < RECORD_ATTACHMENTS;
    const enum status status = is_key ? stored_read_entry(id - RECORD_KEYS, &entry) : records_check(id);
    heal();
    return status == STATUS_OK;
}

uint32_t damage_repairs(void)
{
    return repairs;
}
