#include "algorithms/ec/ec.h"

#include "algorithms/outcome.h"
#include "hash/hash.h"
#include "random/random.h"

#include <string.h>

enum { SEC1_COMPRESSED = 2, SEC1_UNCOMPRESSED = 4 };

enum status ec_decode_point(const struct curve *curve, struct bytes encoded, struct point *point)
{
    const size_t size = ec_field_size(curve);
    const bool is_whole = encoded.size == 1 + (2 * size) && encoded.data[0] == SEC1_UNCOMPRESSED;
    const bool is_compressed = encoded.size == 1 + size && (encoded.data[0] & ~1u) == SEC1_COMPRESSED;
    if (!is_whole && !(is_compressed && curve->arithmetic->decompress != NULL)) {
        return STATUS_BAD_POINT;
    }
    natural_from_bytes(point->x, CURVE_MAX_WORDS, (struct bytes){&encoded.data[1], size});
    natural_from_bytes(point->y, CURVE_MAX_WORDS, (struct bytes){&encoded.data[1 + size], is_whole ? size : 0});
    const enum status status = is_whole ? STATUS_OK : curve->arithmetic->decompress(curve, point, encoded.data[0] & 1u);
    return status != STATUS_OK ? status : curve->arithmetic->check(curve, point);
}

static enum status start(struct ec_key *key, uint32_t curve_code)
{
    memset(key, 0, sizeof *key);
    key->curve_code = (uint16_t)curve_code;
    return curve_find(curve_code) != NULL ? STATUS_OK : STATUS_UNSUPPORTED_CURVE;
}

static enum status compute_point(struct ec_key *key)
{
    return ec_curve(key)->arithmetic->multiply(ec_curve(key), key->scalar, NULL, &key->point);
}

enum status ec_load_public(struct ec_key *key, uint32_t curve_code, struct bytes point)
{
    enum status status = start(key, curve_code);
    if (status == STATUS_OK) {
        status = ec_decode_point(ec_curve(key), point, &key->point);
    }
    return erase_unless_ok(key, sizeof *key, status);
}

enum status ec_set_scalar(struct ec_key *key, struct bytes scalar)
{
    const struct natural order = ec_curve(key)->order.value;
    if (!natural_from_bytes(key->scalar, WORDS_FOR(order.bits), scalar) || !natural_in_range(key->scalar, order)) {
        return STATUS_BAD_KEY;
    }
    return STATUS_OK;
}

enum status ec_share(struct ec_key *key)
{
    const struct curve *curve = ec_curve(key);
    const struct natural order = curve->order.value;
    const size_t count = WORDS_FOR(order.bits);
    uint32_t plain[CURVE_MAX_WORDS];
    memcpy(plain, key->scalar, count * sizeof *plain);
    plain[0] ^= 1u;
    if (natural_equal(plain, order.words, count)) {
        return STATUS_OK;
    }
    const uint32_t is_even = plain[0] & 1u;
    plain[0] ^= 1u;
    natural_add_multiple(key->scalar, plain, order.words, count, &is_even, 1);
    key->is_shared = true;

    /* From the scalar, so that the nonces stay secret even if the random numbers are not. */
    const struct share_area area = ec_share_area(key, curve);
    struct hash hash;
    hash_choose(&hash, HASH_SHA256);
    hash_digest(&hash, (struct bytes){(const uint8_t *)plain, count * sizeof *plain},
                (uint8_t *)&key->scalar[shares_seed_index(&area)]);
    hash_erase();
    return shares_split(area);
}

static enum status compare_point(const struct ec_key *key, struct bytes encoded)
{
    struct point stated;
    const enum status status = ec_decode_point(ec_curve(key), encoded, &stated);
    return status != STATUS_OK || bytes_equal(&stated, &key->point, sizeof stated) ? status : STATUS_INCONSISTENT_KEY;
}

enum status ec_load_private(struct ec_key *key, uint32_t curve_code, struct bytes scalar, struct bytes point)
{
    enum status status = start(key, curve_code);
    if (status == STATUS_OK) {
        status = ec_set_scalar(key, scalar);
    }
    if (status == STATUS_OK) {
        status = compute_point(key);
    }
    if (status == STATUS_OK && point.size != 0) {
        status = compare_point(key, point);
    }
    return erase_unless_ok(key, sizeof *key, status);
}

/* By rejection, as in FIPS 186-5, A.2.2. */
static enum status draw_scalar(struct ec_key *key)
{
    const struct natural order = ec_curve(key)->order.value;
    enum status status = STATUS_OK;
    do {
        status = random_fill(key->scalar, WORDS_FOR(order.bits) * sizeof *key->scalar);
        natural_truncate(key->scalar, order.bits, WORDS_FOR(order.bits));
    } while (status == STATUS_OK && !natural_in_range(key->scalar, order));
    return status != STATUS_OK ? status : compute_point(key);
}

enum status ec_generate(struct ec_key *key, uint32_t curve_code)
{
    enum status status = start(key, curve_code);
    if (status == STATUS_OK) {
        status = draw_scalar(key);
    }
    return erase_unless_ok(key, sizeof *key, status);
}

size_t ec_export_public(const struct ec_key *key, uint8_t *out)
{
    const size_t size = ec_field_size(ec_curve(key));
    out[0] = SEC1_UNCOMPRESSED;
    natural_to_bytes(&out[1], size, key->point.x);
    natural_to_bytes(&out[1 + size], size, key->point.y);
    return 1 + (2 * size);
}

void ec_export_private(const struct ec_key *key, uint8_t *out)
{
    natural_to_bytes(out, ec_order_size(ec_curve(key)), key->scalar);
}
