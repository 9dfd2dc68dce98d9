/* Users' records. owners.h opens them. */
#pragma once

#include "flash/flash.h"
#include "store/name.h"
#include "store/pin.h"

#define NO_USER WIRE_USERS

struct identity {
    uint32_t id; /* Random, not 0, and kept by a backup. */
    uint32_t role;
    struct name name;
};

struct store_facts {
    uint32_t flags;
    uint32_t label_size;
    uint8_t label[WIRE_LABEL_BYTES];
};

struct user_secrets {
    struct aead_key log_key;
    struct aead_key previous_key; /* Until all the user's keys have been sealed anew. */
    struct aead_key role_key;     /* The admins' scalar, or for an auditor the seed that signs the log. */
    struct aead_key root;         /* For any but an admin, their own voucher. */
};

struct wrapped_key {
    struct aead_key key;
    uint8_t envelope[ENVELOPE_OVERHEAD];
};

/* What follows the identity in format 1. All before the wrapped keys is their associated data. */
struct old_user {
    uint8_t stretching[WIRE_STRETCHING_BYTES];
    struct aead_key handshake_key;
    struct store_facts facts;
    struct wrapped_key secret;         /* The master key, or for an auditor the log's. */
    struct wrapped_key unwrapping_key; /* Under that secret. */
    uint32_t earlier_failures;
};

struct user {
    struct identity identity;
    union {
        /* All before the secrets is their associated data. */
        struct {
            struct pin pin;
            struct aead_key padded_voucher;
            struct aead_key admins_point; /* With which the user's key is agreed. */
            struct user_secrets secrets;
            uint8_t envelope[ENVELOPE_OVERHEAD];
            struct aead_key offer;     /* To an admin: the next scalar of the admins, under a pad. */
            uint32_t earlier_failures; /* See attempts.h. */
        };
        struct old_user old;
    };
    bool is_old; /* Not in the flash, where the record's size tells. */
};

void users_mount(void);
bool users_exist(void);

/* False if no record had format 1 when they were mounted. */
bool users_may_be_old(void);

/* Users are known by their slot. These give NO_USER for none. */
unsigned users_with_id(uint32_t id);
unsigned users_free_slot(void);

bool users_have(unsigned slot);
uint32_t users_id(unsigned slot);
enum status users_new_id(uint32_t *id);

/* As a damaged record now reads, and empty for NO_USER. */
struct name users_name(unsigned slot);

/* With STATUS_RECORD_DAMAGED, `slot` is set too. */
enum status users_find(struct bytes name, unsigned *slot, struct user *user);
enum status users_read(unsigned slot, struct user *user);

/* Those with a sound record, but for the one in `excluded`. */
unsigned users_count_admins(unsigned excluded);

/* A record's last page has this many words for attempts, and from format 2 on then the masks. It is not checked. */
static inline uint32_t users_attempt_words(const struct user *user)
{
    return (FLASH_PAGE_BYTES - (user->is_old ? 0 : sizeof(struct spake2_masks))) / 4;
}

/* Of the user's verifier. They are computed if that page lacks them. */
enum status users_read_masks(unsigned slot, const struct spake2_verifier *verifier, struct spake2_masks *masks);

/* The new record has no attempts. */
enum status users_write(unsigned slot, const struct user *user);
enum status users_delete(unsigned slot);
