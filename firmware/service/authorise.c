#include "service/authorise.h"

#include "keys/table.h"
#include "service/store/rules.h"

enum { SIGNATURES = USE_SIGN | USE_VERIFY, OAEP = USE_ENCRYPT | USE_DECRYPT };

static bool is_any_or(uint32_t required, uint32_t asked)
{
    return required == 0 || required == asked;
}

/* An RSA-PSS key is only for PSS, and for its own hashes and salts if it names any. */
static bool keeps_to_pss(uint32_t flags, const struct intent *intent)
{
    if (!KEY_FLAG_PSS_ONLY(flags) || (intent->use & (SIGNATURES | OAEP)) == 0) {
        return true;
    }
    const uint32_t least_salt_plus_one = intent->use == USE_SIGN ? KEY_FLAG_PSS_SALT(flags) : 0;
    return intent->scheme == SCHEME_PSS && is_any_or(KEY_FLAG_PSS_HASH(flags), intent->hash) &&
           is_any_or(KEY_FLAG_PSS_MASK_HASH(flags), intent->mask_hash) &&
           (least_salt_plus_one == 0 || intent->salt_size >= least_salt_plus_one - 1);
}

static bool suits(const struct algorithm *algorithm, const struct intent *intent)
{
    const bool has_scheme = intent->scheme < 32 && ((algorithm->schemes >> intent->scheme) & 1) != 0;
    return (algorithm->uses & intent->use) != 0 && ((intent->use & SIGNATURES) == 0 || has_scheme);
}

static enum status apply_rules(const struct request *request, const struct intent *intent)
{
    const struct record *record = request->record;
    if (!keeps_to_pss(record->key.flags, intent)) {
        return STATUS_FORBIDDEN;
    }
    if ((intent->use & USE_PRIVATE) != 0 && !record->key.is_private) {
        return STATUS_NOT_PRIVATE;
    }
    return suits(request->algorithm, intent) ? STATUS_OK : STATUS_WRONG_KEY_KIND;
}

__attribute__((noinline)) static enum status authorise_key(struct request *request, const struct intent *intent)
{
    uint32_t handle = intent->handle;
    enum status status = intent->name != NULL ? keys_find(*intent->name, &handle) : STATUS_OK;
    if (status == STATUS_OK) {
        status = keys_fetch(handle, request->record);
    }
    if (status != STATUS_OK) {
        return status;
    }
    request->algorithm = algorithm_find(request->record->key.kind);
    if (request->algorithm == NULL) {
        request_drop_key(request);
        return STATUS_FAULT;
    }
    if (request->record->owner != request->connection && request->record->owner != 0) {
        return STATUS_STALE_HANDLE; /* Another connection's key is not even known to be there. */
    }
    return apply_rules(request, intent);
}

__attribute__((noinline)) static enum status authorise_with_store(struct request *request, const struct intent *intent)
{
    enum status status = rules_admit(request, intent);
    if (status == STATUS_OK && request->algorithm != NULL) {
        status = apply_rules(request, intent);
    }
    return rules_log(request, intent, status);
}

/* Inlined, so that it costs a command without a key or a role nothing. */
__attribute__((always_inline)) enum status authorise(struct request *request, const struct intent *intent)
{
    if (STORE_IS_BUILT && concerns_store(intent)) {
        return authorise_with_store(request, intent);
    }
    return intent->use == USE_NONE ? STATUS_OK : authorise_key(request, intent);
}

__attribute__((always_inline)) enum status authorise_again(struct request *request, enum use use, enum access access,
                                                           const struct bytes *name)
{
    const bool is_restricted = access != ACCESS_ANYONE || ((use & (USE_PRIVATE | USE_ERASE | USE_ATTACH)) != 0 &&
                                                           is_stored_handle(request->record->handle));
    return STORE_IS_BUILT && is_restricted ? rules_confirm(request, use, access, name) : STATUS_OK;
}
