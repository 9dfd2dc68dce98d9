/* Finding and reading records. */
#include "store/records.h"

#include "store/catalogue.h"

/* Records in which a flipped bit was found. One that does not fit here is found again by its next reading. */
static struct sore {
    uint32_t address; /* 0 while free. A record that has moved is no longer this one. */
    uint32_t id;
    struct flaw flaw;
} sores[4];

enum { SORES = sizeof sores / sizeof *sores };

bool records_have(unsigned id)
{
    return catalogue.first_pages[id] != 0;
}

unsigned records_count(unsigned first, unsigned end)
{
    unsigned count = 0;
    for (unsigned id = first; id != end; id++) {
        count += records_have(id);
    }
    return count;
}

unsigned records_find(unsigned first, unsigned end, uint32_t name_hash)
{
    unsigned id = first;
    while (id < end && !(records_have(id) && catalogue.name_hints[id] == (uint8_t)name_hash &&
                         records_place(id).name_hash == name_hash)) {
        id++;
    }
    return id;
}

struct record_place records_place(unsigned id)
{
    const struct record_header header = catalogue_header(id);
    const struct record_label label = header.copies[0];
    return (struct record_place){catalogue_address(id) + sizeof header, label.size, label.name_hash, header.digest[0]};
}

static enum status check(unsigned id, const struct record_header *header, uint32_t *words, struct flaw *flaw)
{
    const enum health health = pages_check(catalogue_address(id), header, words, flaw);
    catalogue_note_damage(id, health == HEALTH_DAMAGED);
    if (health == HEALTH_MENDABLE) {
        struct sore *sore = sores;
        while (sore != sores + SORES - 1 && sore->address != 0 && sore->id != id) {
            sore++;
        }
        *sore = (struct sore){catalogue_address(id), id, *flaw};
        catalogue.care |= CARE_HEALING;
    }
    return health != HEALTH_DAMAGED ? STATUS_OK : STATUS_RECORD_DAMAGED;
}

enum status records_check(unsigned id)
{
    const struct record_header header = catalogue_header(id);
    struct flaw flaw;
    return check(id, &header, NULL, &flaw);
}

enum status records_read(unsigned id, void *words, size_t capacity, size_t *size)
{
    const struct record_header header = catalogue_header(id);
    struct flaw flaw = {0, 0};
    *size = header.copies[0].size;
    if (*size > capacity || *size % 4 != 0) {
        return STATUS_RECORD_DAMAGED;
    }
    pages_read(catalogue_address(id), flaw, 0, words, *size);
    return check(id, &header, words, &flaw);
}

enum status records_read_part(unsigned id, size_t offset, void *words, size_t size)
{
    const struct record_header header = catalogue_header(id);
    struct flaw flaw;
    const enum status status = check(id, &header, NULL, &flaw);
    pages_read(catalogue_address(id), flaw, offset, words, size);
    return status;
}

unsigned records_count_damaged(void)
{
    unsigned count = 0;
    for (unsigned index = 0; index != RECORD_TWINS / 8; index++) {
        count += count_ones(catalogue.damaged[index]);
    }
    return count + count_ones(catalogue.damaged[RECORD_TWINS / 8] & ((1u << (RECORD_TWINS % 8)) - 1));
}

unsigned records_heal(void)
{
    for (struct sore *each = sores; each != sores + SORES; each++) {
        if (each->address != 0) {
            const struct sore sore = *each;
            each->address = 0;
            if (catalogue_address(sore.id) == sore.address && records_rewrite(sore.id, sore.flaw) == STATUS_OK) {
                return sore.id;
            }
        }
    }
    return RECORD_IDS;
}

uint32_t records_take_care(void)
{
    const uint32_t care = catalogue.care;
    catalogue.care = 0;
    return care;
}

uint32_t records_last_page(unsigned id)
{
    return catalogue_address(id) + ((catalogue_pages(id) - 1) * FLASH_PAGE_BYTES);
}
