/* Finding the records after a reset. */
#include <string.h>

#include "store/catalogue.h"
#include "store/journal.h"
#include "store/records.h"

/* Returns what the roll should say of it. */
static enum presence mount_record(uint32_t address, const struct record_header *header, bool may_write)
{
    const struct record_label label = header->copies[0];
    const bool is_dead = is_marked(header->is_dead);
    if (!is_dead && (is_marked(header->is_whole) || pages_are_finished(address, header))) {
        catalogue_adopt(address, label, may_write);
        return catalogue_presence(label.id);
    }
    if (may_write && !(is_dead && header->crc == 0)) {
        pages_kill(address, catalogue_pages_for(label.id, label.size));
    }
    return PRESENCE_GONE;
}

/* Nothing more is written to a block that has a page which no record explains. */
static void mount_block(uint32_t sequence, bool may_write, bool forgives, struct losses *losses)
{
    struct roll roll;
    const struct block_view view = blocks_view(sequence, &roll);
    bool has_gap = false;
    uint32_t end = 1;
    for (uint32_t page = 1; page < view.pages; page = page < end ? end : page + 1) {
        const uint32_t address = block_address(&layout.records, sequence) + (page * FLASH_PAGE_BYTES);
        const enum presence listed = roll_get(&roll, page);
        if (listed == PRESENCE_NONE && medium_word(address) == BLANK_WORD) {
            continue;
        }
        struct record_header header;
        const struct record_label *label = &header.copies[0];
        enum presence found = forgives ? PRESENCE_GONE : listed;
        if (pages_read_header(address, &header) && label->id < RECORD_IDS &&
            page + catalogue_pages_for(label->id, label->size) <= view.pages) {
            has_gap |= page != end;
            found = mount_record(address, &header, may_write);
            end = page + catalogue_pages_for(label->id, label->size);
        } else {
            /* Or else its label lost the power, and nothing follows it. */
            has_gap |= header.is_whole != BLANK_WORD || listed != PRESENCE_NONE;
            losses->singles += listed == PRESENCE_SINGLE;
            losses->copies += listed == PRESENCE_TWINNED;
            end = page + 1;
        }
        if (may_write && view.has_roll && (listed & ~found) != 0) {
            blocks_note(address, found);
        }
    }
    if (has_gap && !view.has_roll && !view.is_forgiven) {
        losses->singles++;
        if (may_write && forgives) {
            blocks_forgive(sequence);
        }
    }
    losses->has_weak_label = view.is_weak && view.pages == TRAILER_PAGE;
    catalogue.next_page = has_gap ? view.pages : end;
    catalogue.end_page = view.pages;
}

enum store_state records_mount(bool forgives, struct losses *losses)
{
    memset(&catalogue, 0, sizeof catalogue);
    *losses = (struct losses){0};
    const enum store_state state = blocks_mount();
    for (uint32_t sequence = ring.oldest; sequence != ring.end; sequence++) {
        mount_block(sequence, state == STORE_READY, forgives, losses);
    }
    for (unsigned key = RECORD_KEYS; key != RECORD_ATTACHMENTS && state == STORE_READY; key++) {
        if (!records_have(key)) {
            catalogue_forget_attachments(key);
        }
    }
    journal_restart();
    return state;
}
