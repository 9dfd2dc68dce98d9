/* The record about the store as a whole. Only an admin's login can write it. */
#pragma once

#include "store/signer.h"
#include "store/users.h"
#include "store/vault.h"

/* Of the admins' scalar; see renewal.h. */
enum renewal { RENEWAL_DONE, RENEWAL_DUE, RENEWAL_SPREADING };

/* As the flash has it, until a login proves it. Where there is none, it has what the users' records tell. */
extern struct charter {
    struct store_facts facts;
    uint32_t serial;
    uint32_t quorum;
    uint32_t renewal;
    struct aead_key admins_point;
    uint8_t identity_point[P256_POINT_BYTES];
    uint8_t log_point[P256_POINT_BYTES];
    uint8_t log_point_signature[SIGNER_SIGNATURE_BYTES];
    /* Under the admins' scalar, with all before as associated data. */
    struct {
        struct aead_key previous_scalar, root;
    } secrets;
    uint8_t envelope[ENVELOPE_OVERHEAD];
    struct aead_key tag; /* Of all before, under the log's key. */
} charter;

/* After users_mount(). */
void charter_mount(void);
bool charter_is_there(void);

/* By the log's key in the vault. One that is not there passes. */
bool charter_is_authentic(void);

/* Whether no renewal is under way, so that what is sealed now is safe from every PIN that was given up. */
bool charter_is_settled(void);

/* Takes the scalar, and fills in the others. */
bool charter_open(struct admin_keys *keys);

/* These need the log's key, and put the admins' keys into the vault. Creating keeps the facts, the serial number and
 * the quorum that are in RAM. */
enum status charter_create(const struct admin_keys *keys);
enum status charter_write(struct charter changed, const struct admin_keys *keys);
