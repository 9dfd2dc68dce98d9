#include "store/records.h"

#include <string.h>

#include "store/blocks.h"
#include "store/journal.h"
#include "store/record_pages.h"

#define PAGES_FOR(size) ((sizeof(struct record_header) + (size) + FLASH_PAGE_BYTES - 1) / FLASH_PAGE_BYTES)

/* Kept free in each block: for replacing a small record, and for the settings and the tallies. */
enum { USABLE_PAGES = PAGES_IN_BLOCK - 1, RESERVED_PAGES = PAGES_FOR(RECORD_SMALL_BYTES) + 2 };

static uint16_t first_pages[RECORD_IDS]; /* In the whole flash; 0 where there is no record. */
static uint8_t name_hints[RECORD_ATTACHMENTS];
static uint32_t live_pages;
static uint32_t next_page; /* In the newest block. */
static uint32_t lost_records;
static bool has_reused_block;

static struct upload {
    uint32_t address, id, writer, total, offset;
} upload;

static uint32_t pages_for(unsigned id, size_t size)
{
    return (uint32_t)PAGES_FOR(size) + (id >= RECORD_USERS && id < RECORD_KEYS);
}

static uint32_t address_of(unsigned id)
{
    return first_pages[id] * FLASH_PAGE_BYTES;
}

/* A label that was damaged since mounting reads as that of an empty record, which no digest matches. */
static struct record_header header_of(unsigned id)
{
    struct record_header header;
    if (!pages_read_header(address_of(id), &header)) {
        header = (struct record_header){0};
    }
    return header;
}

static uint32_t pages_of(unsigned id)
{
    return pages_for(id, header_of(id).copies[0].size);
}

static void forget(unsigned id, bool may_write)
{
    if (records_have(id)) {
        const uint32_t pages = pages_of(id);
        if (may_write) {
            pages_kill(address_of(id), pages);
        }
        live_pages -= pages;
        first_pages[id] = 0;
    }
}

static void note_change(unsigned id)
{
    if (id >= RECORD_KEYS) {
        journal_note((id - RECORD_KEYS) % WIRE_STORED_KEYS);
    }
}

static void adopt(uint32_t address, struct record_label label, bool may_write)
{
    forget(label.id, may_write);
    note_change(label.id);
    first_pages[label.id] = (uint16_t)(address / FLASH_PAGE_BYTES);
    live_pages += pages_for(label.id, label.size);
    if (label.id < RECORD_ATTACHMENTS) {
        name_hints[label.id] = (uint8_t)label.name_hash;
    }
}

static void mount_record(uint32_t address, const struct record_header *header, bool may_write)
{
    const struct record_label label = header->copies[0];
    const bool is_dead = is_marked(header->is_dead);
    if (!is_dead && (is_marked(header->is_whole) || pages_match(address, header, NULL))) {
        adopt(address, label, may_write);
    } else if (may_write && !(is_dead && is_marked(header->is_zeroed))) {
        pages_kill(address, pages_for(label.id, label.size));
    }
}

/* Returns the first page that may still be written. */
static uint32_t mount_block(uint32_t start, bool may_write)
{
    bool has_lost = false;
    uint32_t end = 1;
    for (uint32_t page = 1; page < PAGES_IN_BLOCK; page = page < end ? end : page + 1) {
        const uint32_t address = start + (page * FLASH_PAGE_BYTES);
        if (medium_word(address) == BLANK_WORD) {
            continue;
        }
        struct record_header header;
        const struct record_label *label = &header.copies[0];
        if (pages_read_header(address, &header) && label->id < RECORD_IDS &&
            page + pages_for(label->id, label->size) <= PAGES_IN_BLOCK) {
            has_lost |= page != end;
            mount_record(address, &header, may_write);
            end = page + pages_for(label->id, label->size);
        } else {
            has_lost |= header.is_whole != BLANK_WORD; /* Or else its label lost the power, and nothing follows it. */
            end = page + 1;
        }
    }
    lost_records += has_lost;
    return has_lost ? PAGES_IN_BLOCK : end;
}

static void forget_attachments(unsigned key)
{
    for (unsigned id = key + WIRE_STORED_KEYS; id < RECORD_IDS; id += WIRE_STORED_KEYS) {
        forget(id, true);
    }
    upload = (struct upload){0};
}

enum store_state records_mount(void)
{
    memset(first_pages, 0, sizeof first_pages);
    journal_restart();
    live_pages = lost_records = 0;
    upload = (struct upload){0};
    next_page = PAGES_IN_BLOCK;
    const enum store_state state = blocks_mount();
    for (uint32_t sequence = ring.oldest; sequence != ring.end; sequence++) {
        next_page = mount_block(block_address(&layout.records, sequence), state == STORE_READY);
    }
    for (unsigned key = RECORD_KEYS; key != RECORD_ATTACHMENTS && state == STORE_READY; key++) {
        if (!records_have(key)) {
            forget_attachments(key);
        }
    }
    return state;
}

uint32_t records_lost(void)
{
    return lost_records;
}

bool records_take_reuse(void)
{
    const bool has_reused = has_reused_block;
    has_reused_block = false;
    return has_reused;
}

bool records_have(unsigned id)
{
    return first_pages[id] != 0;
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
    while (id < end &&
           !(records_have(id) && name_hints[id] == (uint8_t)name_hash && records_place(id).name_hash == name_hash)) {
        id++;
    }
    return id;
}

struct record_place records_place(unsigned id)
{
    const struct record_header header = header_of(id);
    const struct record_label label = header.copies[0];
    return (struct record_place){address_of(id) + sizeof header, label.size, label.name_hash, header.digest[0]};
}

enum status records_check(unsigned id)
{
    const struct record_header header = header_of(id);
    return pages_match(address_of(id), &header, NULL) ? STATUS_OK : STATUS_RECORD_DAMAGED;
}

enum status records_read(unsigned id, void *words, size_t capacity, size_t *size)
{
    const struct record_header header = header_of(id);
    *size = header.copies[0].size;
    if (*size > capacity || *size % 4 != 0) {
        return STATUS_RECORD_DAMAGED;
    }
    medium_read(address_of(id) + sizeof header, words, *size);
    return pages_match(address_of(id), &header, words) ? STATUS_OK : STATUS_RECORD_DAMAGED;
}

uint32_t records_last_page(unsigned id)
{
    return address_of(id) + ((pages_of(id) - 1) * FLASH_PAGE_BYTES);
}

static uint32_t take_pages(uint32_t block, uint32_t pages)
{
    next_page += pages;
    return block_address(&layout.records, block) + ((next_page - pages) * FLASH_PAGE_BYTES);
}

static void move_to_spare(unsigned id)
{
    const uint32_t pages = pages_of(id);
    const uint32_t address = take_pages(ring.end, pages);
    pages_copy(address, address_of(id), pages);
    if (medium_status() == STATUS_OK) {
        first_pages[id] = (uint16_t)(address / FLASH_PAGE_BYTES);
    }
}

static void open_next_block(void)
{
    blocks_take_spare(false);
    next_page = 1;
    if (blocks_are_all_in_use()) {
        has_reused_block = true;
        const uint32_t oldest = block_address(&layout.records, ring.oldest);
        for (unsigned id = 0; id != RECORD_IDS; id++) {
            if (address_of(id) - oldest < FLASH_BLOCK_BYTES) {
                move_to_spare(id);
            }
        }
        if (upload.address - oldest < FLASH_BLOCK_BYTES) {
            upload = (struct upload){0};
        }
    }
    blocks_commit_spare(false);
    blocks_clean();
}

/* If the blocks in use have this many free pages on average, then going round the ring once frees that many in one. */
static uint32_t most_live_pages(uint32_t free_in_each)
{
    return (layout.records.blocks - 1) *
           (USABLE_PAGES - (free_in_each > RESERVED_PAGES ? free_in_each : RESERVED_PAGES));
}

static enum status begin(struct record_label label, uint32_t *address)
{
    const uint32_t pages = pages_for(label.id, label.size);
    const bool is_growth = label.id >= RECORD_ATTACHMENTS || (label.id >= RECORD_USERS && !records_have(label.id));
    if (is_growth && live_pages + pages > most_live_pages(pages)) {
        return STATUS_STORE_FULL;
    }
    for (uint32_t opened = 0; next_page + pages > PAGES_IN_BLOCK && medium_status() == STATUS_OK; opened++) {
        if (opened > layout.records.blocks) {
            return STATUS_STORE_FULL;
        }
        open_next_block();
    }
    *address = take_pages(ring.end - 1, pages);
    pages_begin(*address, label);
    return medium_status();
}

static enum status finish(uint32_t address, struct record_label label)
{
    pages_finish(address, label.size);
    if (medium_status() == STATUS_OK) {
        adopt(address, label, true);
    }
    return medium_status();
}

enum status records_write(unsigned id, uint32_t name_hash, const void *words, size_t size)
{
    const struct record_label label = {(uint16_t)id, (uint16_t)size, name_hash, 0};
    uint32_t address = 0;
    const enum status status = begin(label, &address);
    if (status != STATUS_OK) {
        return status;
    }
    medium_write(address + sizeof(struct record_header), words, size);
    return finish(address, label);
}

enum status records_write_piece(unsigned id, uint32_t writer, size_t total, size_t offset, struct bytes piece)
{
    const struct record_label label = {(uint16_t)id, (uint16_t)total, 0, 0};
    if (offset == 0) {
        uint32_t address = 0;
        const enum status status = begin(label, &address);
        if (status != STATUS_OK) {
            return status;
        }
        upload = (struct upload){address, id, writer, (uint32_t)total, 0};
    }
    if (upload.id != id || upload.writer != writer || upload.total != total || upload.offset != offset) {
        return STATUS_OVERTAKEN;
    }
    medium_write(upload.address + sizeof(struct record_header) + upload.offset, piece.data, (piece.size + 3) & ~3u);
    upload.offset += (uint32_t)piece.size;
    if (upload.offset != total) {
        return medium_status();
    }
    const uint32_t address = upload.address;
    upload = (struct upload){0};
    return finish(address, label);
}

enum status records_delete(unsigned id)
{
    note_change(id);
    forget(id, true);
    if (id >= RECORD_KEYS && id < RECORD_ATTACHMENTS) {
        forget_attachments(id);
    }
    return medium_status();
}

uint32_t records_room(size_t first_size, size_t second_size)
{
    const uint32_t most = most_live_pages(0);
    return most > live_pages ? (most - live_pages) / (uint32_t)(PAGES_FOR(first_size) + PAGES_FOR(second_size)) : 0;
}

enum status records_reset(bool is_mounted)
{
    blocks_take_spare(!is_mounted);
    next_page = 1;
    if (records_have(RECORD_SETTINGS)) {
        move_to_spare(RECORD_SETTINGS);
    }
    blocks_commit_spare(true);
    /* Erasing may take minutes. Without the users' records no key opens. */
    for (unsigned id = RECORD_USERS; id != RECORD_KEYS && is_mounted; id++) {
        forget(id, true);
    }
    blocks_clean();
    return medium_status();
}
