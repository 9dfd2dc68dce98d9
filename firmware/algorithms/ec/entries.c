#include "entries.h"

#include "algorithms/ec/ecdh.h"
#include "algorithms/ec/ecdsa.h"

size_t ec_on_size(const struct key *key)
{
    const uint32_t count = key->is_private ? WORDS_FOR(curve_find(key->domain)->order.value.bits) : 0;
    const size_t words = key->material.ec.is_shared ? SHARE_AREA_WORDS(count + 1, EC_SEED_WORDS) : count;
    return offsetof(struct ec_key, scalar) + (words * sizeof(uint32_t));
}

enum status ec_on_load(struct key *key, const union key_parts *parts, bool has_name)
{
    struct ec_key *ec = &key->material.ec;
    const enum status status = key->is_private ? ec_load_private(ec, key->domain, parts->ec.scalar, parts->ec.point)
                                               : ec_load_public(ec, key->domain, parts->ec.point);
    ec->is_hedged = has_name;
    return status;
}

static enum status test_pair(struct ec_key *key)
{
    static const uint8_t any_digest[32] = "MonPro's pairwise test of a key";
    const struct bytes digest = {any_digest, sizeof any_digest};
    uint32_t field[1 + (2 * CURVE_MAX_WORDS)];
    struct writer signature = {field, field, field + (sizeof field / sizeof *field), false};
    enum status status = ecdsa_sign(key, key, HASH_SHA256, &digest, NULL, &signature);
    if (status == STATUS_OK) {
        status = ecdsa_verify(key, digest, (struct bytes){(const uint8_t *)&field[1], field[0]});
    }
    return status == STATUS_INVALID_SIGNATURE ? STATUS_FAULT : status;
}

enum status ec_on_generate(struct key *key, const struct progress *progress, struct writer *secret)
{
    (void)progress;
    struct ec_key *ec = &key->material.ec;
    enum status status = ec_generate(ec, key->domain);
    if (status == STATUS_OK) {
        status = test_pair(ec);
    }
    ec->is_hedged = true;
    if (status == STATUS_OK && secret != NULL) {
        ec_on_save(key, secret);
    }
    return status;
}

enum status ec_on_identity(const struct key *key, struct writer *reply)
{
    const struct ec_key *ec = &key->material.ec;
    ec_export_public(ec, write_space(reply, 1 + (2 * ec_field_size(ec_curve(ec)))));
    return STATUS_OK;
}

enum status ec_on_sign(struct key *key, const struct call *call, struct writer *reply)
{
    const struct key *const volatile again = key;
    return ecdsa_sign(&key->material.ec, &again->material.ec, (enum hash_id)call->parameters.ec.hash, call->input,
                      call->ahead, reply);
}

enum status ec_on_verify(struct key *key, const struct call *call, struct writer *reply)
{
    (void)reply;
    const enum status status = algorithm_check_digest(call->parameters.ec.hash, *call->input);
    return status != STATUS_OK ? status : ecdsa_verify(&key->material.ec, *call->input, *call->signature);
}

enum status ec_on_derive(struct key *key, const struct call *call, struct writer *reply)
{
    struct ec_key *ec = &key->material.ec;
    return ecdh_derive(ec, *call->input, write_space(reply, ec_field_size(ec_curve(ec))));
}

void ec_on_save(const struct key *key, struct writer *secret)
{
    const struct ec_key *ec = &key->material.ec;
    ec_export_private(ec, write_space(secret, ec_order_size(ec_curve(ec))));
}

enum status ec_on_restore(struct key *key, const union key_parts *parts, struct reader *secret)
{
    struct ec_key *ec = &key->material.ec;
    const enum status status = ec_load_public(ec, key->domain, parts->ec.point);
    ec->is_hedged = true;
    return status != STATUS_OK || !key->is_private ? status : ec_set_scalar(ec, read_string(secret, CURVE_MAX_BYTES));
}

enum status ec_on_share(struct key *key)
{
    return ec_share(&key->material.ec);
}
