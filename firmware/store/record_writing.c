/* Writing and deleting records, and making room for them. */
#include "store/catalogue.h"
#include "store/records.h"

/* Pages of each block that keys, attachments and new users leave free. In a ring with several blocks in use, that is
 * enough for replacing a usual key without going round. Users' second copies may take two of them. */
enum { USABLE_PAGES = TRAILER_PAGE - 1, FREE_IN_ONE_BLOCK = 6, FREE_IN_EACH_BLOCK = 13, LENT_TO_TWINS = 2 };

/* A record to write: from `words`, or for NULL from its present bytes without the flaw. */
struct content {
    struct record_label label;
    const void *words;
    struct flaw flaw;
};

static uint32_t pages_in(struct record_label label)
{
    return catalogue_pages_for(label.id, label.size);
}

static uint32_t take_pages(uint32_t block, uint32_t pages)
{
    catalogue.next_page += pages;
    return block_address(&layout.records, block) + ((catalogue.next_page - pages) * FLASH_PAGE_BYTES);
}

static void put(uint32_t address, const struct content *content)
{
    const struct record_label label = content->label;
    pages_begin(address, label);
    if (content->words != NULL) {
        medium_write(address + sizeof(struct record_header), content->words, label.size);
        pages_finish(address, label.size, NULL);
    } else {
        const struct record_header original = catalogue_header(label.id);
        pages_copy(address, catalogue_address(label.id), pages_in(label), content->flaw);
        pages_finish(address, label.size, &original);
    }
}

static void put_in_spare(const struct content *content, struct roll *roll)
{
    roll_set(roll, catalogue.next_page, catalogue_presence(content->label.id));
    const uint32_t address = take_pages(ring.end, pages_in(content->label));
    put(address, content);
    if (medium_status() == STATUS_OK) {
        catalogue_adopt(address, content->label, false);
    }
}

/* As it is, damaged or not. */
static void move_to_spare(unsigned id, struct roll *roll)
{
    const uint32_t pages = catalogue_pages(id);
    const struct record_header header = catalogue_header(id);
    roll_set(roll, catalogue.next_page, catalogue_presence(id));
    const uint32_t address = take_pages(ring.end, pages);
    medium_write(address, &header, sizeof header);
    pages_copy(address, catalogue_address(id), pages, (struct flaw){0, 0});
    if (medium_status() == STATUS_OK) {
        catalogue.first_pages[id] = (uint16_t)(address / FLASH_PAGE_BYTES);
    }
}

/* A record that has to move anyway is replaced on the way, which takes no room. Returns whether `content` was. */
static bool open_next_block(const struct content *content)
{
    bool is_written = false;
    struct roll roll;
    roll_clear(&roll);
    blocks_take_spare(false);
    catalogue.next_page = 1;
    if (blocks_are_all_in_use()) {
        const uint32_t oldest = block_address(&layout.records, ring.oldest);
        for (unsigned id = 0; id != RECORD_IDS; id++) {
            if (catalogue_address(id) - oldest >= FLASH_BLOCK_BYTES) {
                continue;
            }
            if (content != NULL && content->label.id == id && pages_in(content->label) <= catalogue_pages(id)) {
                put_in_spare(content, &roll);
                is_written = true;
            } else {
                move_to_spare(id, &roll);
            }
        }
        if (catalogue.upload.address - oldest < FLASH_BLOCK_BYTES) {
            catalogue.upload = (struct upload){0};
        }
    }
    /* The records of a block of format 1 may need the trailer's page. */
    const bool has_trailer = ring.format == BLOCKS_FORMAT && catalogue.next_page <= TRAILER_PAGE;
    catalogue.end_page = has_trailer ? TRAILER_PAGE : PAGES_IN_BLOCK;
    blocks_commit_spare(false, has_trailer ? &roll : NULL);
    blocks_clean();
    return is_written;
}

void records_renew_block(void)
{
    ring.format = BLOCKS_FORMAT;
    (void)open_next_block(NULL);
}

/* If the blocks in use have this many free pages on average, then going round the ring once frees that many in one. */
static uint32_t most_live_pages(uint32_t free_in_each)
{
    const uint32_t blocks = layout.records.blocks - 1;
    if (blocks == 1) {
        return USABLE_PAGES - FREE_IN_ONE_BLOCK;
    }
    return blocks * (USABLE_PAGES - (free_in_each > FREE_IN_EACH_BLOCK ? free_in_each : FREE_IN_EACH_BLOCK));
}

/* A new user's room is seen to by users.c, since a lost record must come back from its second copy in any case. */
static bool may_add(struct record_label label)
{
    const uint32_t wanted = catalogue.live_pages + pages_in(label);
    if (label.id >= records_twin(RECORD_USERS) && label.id != records_twin(RECORD_CHARTER)) {
        return records_have(label.id) || wanted <= most_live_pages(0) + ((layout.records.blocks - 1) * LENT_TO_TWINS);
    }
    const bool is_growth = label.id >= RECORD_ATTACHMENTS || !records_have(label.id);
    return catalogue_presence(label.id) != PRESENCE_SINGLE || !is_growth || wanted <= most_live_pages(pages_in(label));
}

/* Gives the address for the record, or 0 if `content` has been written on the way. */
static enum status make_room(struct record_label label, const struct content *content, uint32_t *address)
{
    *address = 0;
    for (uint32_t opened = 0; catalogue.next_page + pages_in(label) > catalogue.end_page; opened++) {
        if (opened > layout.records.blocks) {
            return STATUS_STORE_FULL;
        }
        if (open_next_block(content) || medium_status() != STATUS_OK) {
            return medium_status();
        }
    }
    *address = take_pages(ring.end - 1, pages_in(label));
    return medium_status();
}

static enum status adopt(uint32_t address, struct record_label label)
{
    blocks_note(address, catalogue_presence(label.id));
    if (medium_status() == STATUS_OK) {
        catalogue_adopt(address, label, true);
    }
    return medium_status();
}

static enum status write_content(const struct content *content)
{
    uint32_t address = 0;
    const enum status status = make_room(content->label, content, &address);
    if (status != STATUS_OK || address == 0) {
        return status;
    }
    put(address, content);
    return adopt(address, content->label);
}

enum status records_write(unsigned id, uint32_t name_hash, const void *words, size_t size)
{
    const struct content content = {{(uint16_t)id, (uint16_t)size, name_hash, 0}, words, {0, 0}};
    return may_add(content.label) ? write_content(&content) : STATUS_STORE_FULL;
}

enum status records_rewrite(unsigned id, struct flaw flaw)
{
    const struct record_label label = catalogue_header(id).copies[0];
    return label.id == id && label.size != 0 ? write_content(&(struct content){label, NULL, flaw})
                                             : STATUS_RECORD_DAMAGED;
}

enum status records_write_piece(unsigned id, uint32_t writer, size_t total, size_t offset, struct bytes piece)
{
    struct upload *upload = &catalogue.upload;
    const struct record_label label = {(uint16_t)id, (uint16_t)total, 0, 0};
    if (offset == 0) {
        uint32_t address = 0;
        const enum status status = may_add(label) ? make_room(label, NULL, &address) : STATUS_STORE_FULL;
        if (status != STATUS_OK) {
            return status;
        }
        pages_begin(address, label);
        *upload = (struct upload){address, id, writer, (uint32_t)total, 0};
    }
    if (upload->id != id || upload->writer != writer || upload->total != total || upload->offset != offset) {
        return STATUS_OVERTAKEN;
    }
    const uint32_t address = upload->address;
    medium_write(address + sizeof(struct record_header) + upload->offset, piece.data, (piece.size + 3) & ~3u);
    upload->offset += (uint32_t)piece.size;
    if (upload->offset != total) {
        return medium_status();
    }
    *upload = (struct upload){0};
    pages_finish(address, total, NULL);
    return adopt(address, label);
}

void records_add_crc(unsigned id)
{
    pages_add_crc(catalogue_address(id), records_place(id).size);
}

enum status records_delete(unsigned id)
{
    catalogue_forget(id, true);
    if (id >= RECORD_KEYS && id < RECORD_ATTACHMENTS) {
        catalogue_forget_attachments(id);
        catalogue.upload = (struct upload){0};
    }
    catalogue.care |= CARE_COPIES;
    return medium_status();
}

uint32_t records_room(size_t first_size, size_t second_size)
{
    const uint32_t most = most_live_pages(0);
    const uint32_t pair = (uint32_t)(PAGES_FOR(first_size) + PAGES_FOR(second_size));
    return most > catalogue.live_pages ? (most - catalogue.live_pages) / pair : 0;
}

enum status records_reset(bool is_mounted, struct bytes settings)
{
    struct roll roll;
    roll_clear(&roll);
    blocks_take_spare(!is_mounted);
    ring.format = BLOCKS_FORMAT;
    catalogue.next_page = 1;
    for (unsigned copy = 0; copy != 2 && settings.size != 0; copy++) {
        const uint16_t id = (uint16_t)(copy == 0 ? RECORD_SETTINGS : records_twin(RECORD_SETTINGS));
        put_in_spare(&(struct content){{id, (uint16_t)settings.size, 0, 0}, settings.data, {0, 0}}, &roll);
    }
    blocks_commit_spare(true, &roll);
    /* Erasing may take minutes. Without the users' records no key opens. */
    for (unsigned id = RECORD_USERS; id != RECORD_KEYS && is_mounted; id++) {
        catalogue_forget(records_twin(id), true);
        catalogue_forget(id, true);
    }
    blocks_clean();
    return medium_status();
}
