#include "service/store/rules.h"

#include "keys/table.h"
#include "link/exchange.h"
#include "service/store/quorum.h"
#include "store/logins.h"

enum {
    ENTRY_USES = USE_ERASE | USE_LOOK_UP | USE_ATTACH | USE_MANAGE | USE_AMEND,
    FLASH_USES = USE_ATTACH | USE_MANAGE | USE_AMEND, /* These write the key's records. */
    ADMINS_USES = USE_ERASE | USE_AMEND,              /* Of anyone's key. */
    KEY_USES = USE_SIGN | USE_VERIFY | USE_ENCRYPT | USE_DECRYPT | USE_WRAP | USE_UNWRAP,
};

/* 0 without a login, and no key has that owner. */
static uint32_t user_of(const struct request *request)
{
    return role_of(request) != 0 ? request->login->user_id : 0;
}

static enum status require_role(const struct request *request, bool suffices)
{
    if (store_state != STORE_READY) {
        return store_status();
    }
    if (role_of(request) == 0) {
        return STATUS_LOGIN_NEEDED;
    }
    return suffices || role_of(request) == ROLE_ADMIN ? STATUS_OK : STATUS_WRONG_ROLE;
}

static enum status check_access(const struct request *request, const struct intent *intent)
{
    const uint32_t role = role_of(request);
    switch ((enum access)(intent->access & ACCESS_ROLES)) {
    case ACCESS_ANYONE:
        return STATUS_OK;
    case ACCESS_USER_OR_BEFORE_INIT:
        return store_state == STORE_READY ? require_role(request, true) : STATUS_OK;
    case ACCESS_KEEPER_IF_NAMED:
        return names_stored_key(intent) ? require_role(request, role == ROLE_OPERATOR) : STATUS_OK;
    case ACCESS_KEEPER:
        return require_role(request, role == ROLE_OPERATOR);
    case ACCESS_LOG_READER:
        return require_role(request, role == ROLE_AUDITOR);
    case ACCESS_SELF_OR_ADMIN:
        return require_role(request, sender_has_name(request, *intent->name));
    case ACCESS_ADMIN_OR_UART:
        if (store_state == STORE_EMPTY) {
            return exchange_is_serving(CHANNEL_UART) ? STATUS_OK : STATUS_UART_ONLY;
        }
        break;
    case ACCESS_ADMIN:
        break;
    }
    return require_role(request, false);
}

/* Anyone can verify and encrypt with a key pair's public half, so only a secret key's policy forbids those. */
static uint32_t bans_on(enum use use)
{
    if (use == USE_SIGN) {
        return POLICY_NO_SIGN;
    }
    const bool is_secret = (use & USE_SECRET) != 0;
    return ((use & USE_SIGN) != 0 || (is_secret && (use & USE_VERIFY) != 0) ? POLICY_NO_SIGN : 0) |
           (is_secret && (use & USE_ENCRYPT) != 0 ? POLICY_NO_ENCRYPT : 0) |
           ((use & USE_DERIVE) != 0 ? POLICY_NO_DERIVE : 0) | ((use & USE_DECRYPT) != 0 ? POLICY_NO_DECRYPT : 0) |
           ((use & USE_WRAP) != 0 ? POLICY_NO_WRAP : 0) | ((use & USE_UNWRAP) != 0 ? POLICY_NO_UNWRAP : 0);
}

static enum status check_policy(const struct request *request, enum use use)
{
    const struct record *record = request->record;
    /* The cache may have brought the secret, whoever asks. Only USE_SECRET has its use checked and logged. */
    if ((use & KEY_USES) != 0 && (use & USE_SECRET) == 0 && algorithm_is_secret(request->algorithm)) {
        return role_of(request) == 0 ? STATUS_LOGIN_NEEDED : STATUS_WRONG_KEY_KIND;
    }
    if ((use & (USE_PRIVATE | USE_ATTACH | ADMINS_USES)) != 0) {
        if (role_of(request) == 0) {
            return STATUS_LOGIN_NEEDED;
        }
        if (record->owner != user_of(request) && !((use & ADMINS_USES) != 0 && role_of(request) == ROLE_ADMIN)) {
            return STATUS_NOT_OWNER;
        }
    }
    if (use == USE_ERASE && (record->policy & POLICY_PROTECTED) != 0) {
        return STATUS_PROTECTED;
    }
    if (use == USE_EXPORT && (record->policy & POLICY_EXPORTABLE) == 0) {
        return STATUS_NOT_EXPORTABLE;
    }
    return (record->policy & bans_on(use)) != 0 ? STATUS_FORBIDDEN : STATUS_OK;
}

/* A damaged record is nobody's, and can only be deleted. */
static enum status take_entry(struct request *request, const struct intent *intent)
{
    struct key_entry entry;
    const enum status status = stored_find(*intent->name, &entry);
    if (status != STATUS_OK && !(status == STATUS_RECORD_DAMAGED && intent->use == USE_ERASE)) {
        return status;
    }
    request->record->handle = entry.handle;
    request->record->owner = status == STATUS_OK ? entry.owner : 0;
    request->record->policy = status == STATUS_OK ? entry.policy : 0;
    if ((request->record->policy & POLICY_VOLATILE) != 0 && (intent->use & FLASH_USES) != 0) {
        return STATUS_NOT_STORED;
    }
    return check_policy(request, intent->use);
}

static enum status take_key(struct request *request, const struct intent *intent)
{
    struct key_entry entry = {.handle = intent->handle};
    enum status status = intent->name != NULL ? stored_find(*intent->name, &entry) : STATUS_OK;
    const bool is_volatile = keys_have(entry.handle);
    if (status == STATUS_OK && is_volatile) {
        status = keys_fetch(entry.handle, request->record);
    } else if (status == STATUS_OK) {
        const bool may_open = (intent->use & USE_PRIVATE) != 0 && role_of(request) != ROLE_AUDITOR;
        const uint32_t opener = may_open ? user_of(request) : 0;
        status = intent->use == USE_EXPORT ? stored_fetch_plain(entry.handle, opener, request->record)
                                           : stored_fetch(entry.handle, opener, request->record);
    }
    if (status != STATUS_OK) {
        request_drop_key(request);
        return status;
    }
    request->algorithm = algorithm_find(request->record->key.kind);
    request->renews_shares =
        !is_volatile && (intent->use & (USE_PRIVATE & ~USE_EXPORT)) != 0 && request->algorithm->share != NULL;
    return check_policy(request, intent->use == USE_ERASE ? USE_DESCRIBE : intent->use);
}

enum status rules_admit(struct request *request, const struct intent *intent)
{
    enum status status = check_access(request, intent);
    if (status == STATUS_OK && intent->use != USE_NONE) {
        status = store_status();
    }
    if (status != STATUS_OK || intent->use == USE_NONE) {
        return status;
    }
    return intent->name != NULL && (intent->use & ENTRY_USES) != 0 ? take_entry(request, intent)
                                                                   : take_key(request, intent);
}

__attribute__((noinline)) enum status rules_confirm(struct request *request, enum use use, uint32_t access,
                                                    const struct bytes *name)
{
    const struct intent intent = {.use = use, .access = (uint8_t)access, .name = name};
    enum status status = check_access(request, &intent);
    if (status == STATUS_OK && is_stored_handle(request->record->handle)) {
        status = name != NULL && (use & ENTRY_USES) != 0 ? take_entry(request, &intent)
                                                         : check_policy(request, use == USE_ERASE ? USE_DESCRIBE : use);
    }
    return status == STATUS_OK && quorum_may_govern(request, use, access) ? quorum_confirm(request, &intent) : status;
}
