#include "store/users.h"

#include "random/random.h"
#include "store/twins.h"

#define USER_BYTES offsetof(struct user, is_old)
#define OLD_USER_BYTES (sizeof(struct identity) + sizeof(struct old_user))

_Static_assert(USER_BYTES <= TWIN_BYTES, "a full store of format 1 has no room for larger users");

static uint32_t ids[WIRE_USERS];
static bool may_be_old;

/* A login needs its record six times. */
static struct {
    bool is_valid;
    unsigned slot;
    struct user user;
} last_read;

bool users_have(unsigned slot)
{
    return slot < NO_USER && twins_have(RECORD_USERS + slot);
}

void users_mount(void)
{
    last_read.is_valid = may_be_old = false;
    for (unsigned slot = 0; slot != WIRE_USERS; slot++) {
        if (users_have(slot)) {
            struct user user;
            (void)users_read(slot, &user);
            ids[slot] = user.identity.id;
            may_be_old |= user.is_old;
        }
    }
}

bool users_may_be_old(void)
{
    return may_be_old;
}

bool users_exist(void)
{
    return records_count(RECORD_USERS, RECORD_KEYS) != 0 ||
           records_count(records_twin(RECORD_USERS), records_twin(RECORD_CHARTER)) != 0;
}

unsigned users_with_id(uint32_t id)
{
    unsigned slot = 0;
    while (slot != NO_USER && !(ids[slot] == id && users_have(slot))) {
        slot++;
    }
    return slot;
}

unsigned users_free_slot(void)
{
    unsigned slot = 0;
    while (users_have(slot)) {
        slot++;
    }
    return records_room(USER_BYTES + FLASH_PAGE_BYTES, USER_BYTES) != 0 ? slot : NO_USER;
}

uint32_t users_id(unsigned slot)
{
    return ids[slot];
}

enum status users_new_id(uint32_t *id)
{
    enum status status = STATUS_OK;
    do {
        status = random_fill(id, sizeof *id);
    } while (status == STATUS_OK && (*id == 0 || users_with_id(*id) != NO_USER));
    return status;
}

struct name users_name(unsigned slot)
{
    struct user user;
    (void)users_read(slot, &user);
    return user.identity.name;
}

enum status users_read(unsigned slot, struct user *user)
{
    size_t size = 0;
    *user = (struct user){0};
    if (slot == NO_USER) {
        return STATUS_UNKNOWN_USER;
    }
    if (last_read.is_valid && last_read.slot == slot) {
        *user = last_read.user;
        return STATUS_OK;
    }
    const enum status status = twins_read(RECORD_USERS + slot, user, USER_BYTES, &size);
    user->is_old = size == OLD_USER_BYTES;
    const bool is_sound = user->is_old ? user->old.facts.label_size <= WIRE_LABEL_BYTES : size == USER_BYTES;
    last_read.is_valid = status == STATUS_OK && is_sound;
    last_read.slot = slot;
    last_read.user = *user;
    return last_read.is_valid ? STATUS_OK : STATUS_RECORD_DAMAGED;
}

enum status users_find(struct bytes name, unsigned *slot, struct user *user)
{
    const uint32_t hash = name_hash(name);
    for (unsigned id = RECORD_USERS; (id = records_find(id, RECORD_KEYS, hash)) != RECORD_KEYS; id++) {
        *slot = id - RECORD_USERS;
        const enum status status = users_read(*slot, user);
        if (status != STATUS_OK || name_is(&user->identity.name, name)) {
            return status;
        }
    }
    *slot = NO_USER;
    return STATUS_UNKNOWN_USER;
}

unsigned users_count_admins(unsigned excluded)
{
    unsigned count = 0;
    for (unsigned slot = 0; slot != WIRE_USERS; slot++) {
        struct user user;
        count += slot != excluded && users_have(slot) && users_read(slot, &user) == STATUS_OK &&
                 user.identity.role == ROLE_ADMIN;
    }
    return count;
}

static uint32_t masks_address(unsigned slot)
{
    return records_last_page(RECORD_USERS + slot) + FLASH_PAGE_BYTES - sizeof(struct spake2_masks);
}

enum status users_read_masks(unsigned slot, const struct spake2_verifier *verifier, struct spake2_masks *masks)
{
    medium_read(masks_address(slot), masks, sizeof *masks);
    return spake2_masks_are_sound(masks) ? STATUS_OK : spake2_make_masks(verifier, masks);
}

enum status users_write(unsigned slot, const struct user *user)
{
    struct spake2_masks masks;
    ids[slot] = user->identity.id;
    last_read.is_valid = false;
    const enum status status = twins_write(RECORD_USERS + slot, name_hash(name_text(&user->identity.name)), user,
                                           user->is_old ? OLD_USER_BYTES : USER_BYTES);
    if (status == STATUS_OK && !user->is_old && spake2_make_masks(&user->pin.verifier, &masks) == STATUS_OK) {
        medium_write(masks_address(slot), &masks, sizeof masks);
    }
    return status != STATUS_OK ? status : medium_status();
}

enum status users_delete(unsigned slot)
{
    last_read.is_valid = false;
    return twins_delete(RECORD_USERS + slot);
}
