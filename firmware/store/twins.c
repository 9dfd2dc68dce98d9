#include "store/twins.h"

#include "store/blocks.h"

static enum status read_copy(unsigned id, void *words, size_t capacity, size_t *size)
{
    return records_have(id) ? records_read(id, words, capacity, size) : STATUS_RECORD_DAMAGED;
}

bool twins_have(unsigned id)
{
    return records_have(id) || records_have(records_twin(id));
}

enum status twins_read(unsigned id, void *words, size_t capacity, size_t *size)
{
    const enum status status = read_copy(id, words, capacity, size);
    return status == STATUS_OK ? status : read_copy(records_twin(id), words, capacity, size);
}

enum status twins_write(unsigned id, uint32_t name_hash, const void *words, size_t size)
{
    const enum status status = records_write(id, name_hash, words, size);
    if (status != STATUS_OK || ring.format != BLOCKS_FORMAT) {
        return status;
    }
    (void)records_write(records_twin(id), name_hash, words, size);
    return medium_status();
}

/* The second copy goes first, or it would bring the other back. */
enum status twins_delete(unsigned id)
{
    (void)records_delete(records_twin(id));
    return records_delete(id);
}

unsigned twins_next(unsigned id)
{
    if (id == RECORD_CHARTER) {
        return RECORD_IDS;
    }
    return id + 1 != RECORD_KEYS ? id + 1 : RECORD_CHARTER;
}

static bool copy(unsigned to, unsigned from, const void *words, size_t size)
{
    return records_write(to, records_place(from).name_hash, words, size) == STATUS_OK;
}

bool twins_mend(unsigned id, bool was_lost)
{
    const unsigned twin = records_twin(id);
    uint32_t first[TWIN_BYTES / 4], second[TWIN_BYTES / 4];
    size_t first_size = 0, second_size = 0;
    const bool has_first = read_copy(id, first, sizeof first, &first_size) == STATUS_OK;
    const bool has_second = read_copy(twin, second, sizeof second, &second_size) == STATUS_OK;
    if (!has_first || ring.format != BLOCKS_FORMAT) {
        return has_second && copy(id, twin, second, second_size);
    }
    if (has_second && first_size == second_size && bytes_equal(first, second, first_size)) {
        return false;
    }
    const bool was_damaged = records_have(twin) ? !has_second : was_lost;
    return copy(twin, id, first, first_size) && was_damaged;
}

unsigned twins_count_missing(void)
{
    unsigned count = 0;
    for (unsigned id = 0; id != RECORD_IDS && ring.format == BLOCKS_FORMAT; id = twins_next(id)) {
        count += records_have(id) && !records_have(records_twin(id));
    }
    return count;
}
