#include "algorithms/ec/ecdh.h"

#include "algorithms/outcome.h"

enum status ecdh_derive(struct ec_key *key, struct bytes peer, uint8_t *secret)
{
    const struct curve *curve = ec_curve(key);
    struct point point;
    uint32_t x[CURVE_MAX_WORDS];
    enum status status = ec_decode_point(curve, peer, &point);
    if (status == STATUS_OK) {
        struct share_area area = ec_share_area(key, curve);
        const struct background_task renewal = {shares_renew_beside, &area};
        status = curve->arithmetic->agree(curve, ec_scalar(key, curve), &point, x, &renewal);
        shares_renew(&area);
    }
    return write_if_ok(secret, ec_field_size(curve), x, status);
}
