/* Calls the firmware's functions directly, where requests would be too slow or could not choose the numbers.
 * Both jobs read standard input, and answer with lines. */
#include "inside.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "hash/hash.h"
#include "store/attempts.h"
#include "store/audit.h"
#include "store/damage.h"
#include "store/settings.h"
#include "store/store.h"
#include "store/tallies.h"
#include "store/twins.h"
#include "store/vault.h"

static bool take(void *into, size_t size)
{
    return fread(into, size, 1, stdin) == 1;
}

static void print_hex(const void *bytes, size_t size)
{
    for (size_t i = 0; i != size; i++) {
        printf("%02x", ((const uint8_t *)bytes)[i]);
    }
}

static void print_digest(const void *bytes, size_t size)
{
    uint8_t digest[HASH_MAX_SIZE];
    struct hash hash;
    hash_choose(&hash, HASH_SHA256);
    hash_digest(&hash, (struct bytes){bytes, size}, digest);
    print_hex(digest, 8);
}

/* What a reset and then `info` do. Returns how many repairs that made. */
static uint32_t start_and_check(void)
{
    const uint32_t before = damage_repairs();
    store_start(false);
    for (unsigned id = 0; id != RECORD_TWINS && store_state == STORE_READY; id++) {
        if (records_have(id)) {
            (void)damage_check(id);
        }
    }
    store_maintain();
    return damage_repairs() - before;
}

static void print_records(void)
{
    static uint32_t content[WIRE_ATTACHMENT_BYTES / 4];
    for (unsigned id = 0; id != RECORD_IDS; id++) {
        if (records_have(id)) {
            const size_t size = records_place(id).size;
            printf(" record:%u:", id);
            if (records_read_part(id, 0, content, size) == STATUS_OK) {
                print_digest(content, size);
            }
        }
    }
    for (unsigned slot = 0; slot != WIRE_USERS; slot++) {
        struct user user;
        if (users_have(slot) && users_read(slot, &user) == STATUS_OK) {
            printf(" failures:%u:%u", slot, attempts_failures(slot, &user));
        }
    }
}

static void print_log(const struct aead_key *log_key)
{
    struct checked_occurrence it;
    (void)vault_open_log(log_key);
    for (struct audit_reader reader = audit_reader_after(0); audit_read_next(&reader, &it);) {
        printf(" entry:%u:%u/%u/%u/%u/%d/%d/", it.sequence, it.occurrence.action, it.occurrence.result, it.count,
               it.occurrence.time, it.is_exact, it.is_intact);
        print_digest(&it.occurrence.user, 2 * sizeof it.occurrence.user);
        print_hex(it.detail.bytes, it.detail.size);
    }
    vault_keep(false, false, false);
}

int inside_sweep(uint8_t *cells, size_t size)
{
    uint8_t *sound = malloc(size - WIRE_FLASH_DATA_START);
    struct aead_key log_key;
    struct {
        uint32_t address, size;
    } damage;
    memcpy(sound, cells + WIRE_FLASH_DATA_START, size - WIRE_FLASH_DATA_START);
    for (bool has_key = take(&log_key, sizeof log_key); has_key && take(&damage, sizeof damage);) {
        memcpy(cells + WIRE_FLASH_DATA_START, sound, size - WIRE_FLASH_DATA_START);
        (void)take(cells + damage.address, damage.size);
        const uint32_t repairs = start_and_check();
        printf("repairs:0:%u repairs:1:%u", repairs, repairs != 0 ? start_and_check() : 0);
        printf(" state:0:%d losses:0:%u settings:0:%d", store_state, tallies.losses, !settings_are_lost());
        print_records();
        print_log(&log_key);
        putchar('\n');
    }
    free(sound);
    return 0;
}

int inside_respond(void)
{
    struct {
        struct spake2_verifier verifier;
        uint8_t y[P256_BYTES], share[SPAKE2_SHARE_BYTES];
    } given;
    char context[128] = {0};
    if (!take(&given, sizeof given) || fgets(context, sizeof context, stdin) == NULL) {
        return 1;
    }
    const struct spake2_names names = {
        {(const uint8_t *)context, strlen(context)}, BYTES_OF_TEXT("client"), BYTES_OF_TEXT("server")};
    struct p256_scalar y;
    struct spake2_keys keys;
    uint8_t own_share[SPAKE2_SHARE_BYTES];
    natural_from_bytes(y.words, CURVE_MAX_WORDS, (struct bytes){given.y, sizeof given.y});
    struct spake2_masks masks;
    enum status status = spake2_make_masks(&given.verifier, &masks);
    status = status != STATUS_OK ? status
                                 : spake2_respond(&given.verifier, &masks, &names, &y,
                                                  (struct bytes){given.share, sizeof given.share}, own_share, &keys);
    if (status == STATUS_OK) {
        print_hex(own_share, sizeof own_share);
        print_hex(&keys, sizeof keys);
    }
    return 0;
}
