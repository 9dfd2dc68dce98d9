#include "store/catalogue.h"

#include "store/journal.h"

struct catalogue catalogue;

uint32_t catalogue_pages_for(unsigned id, size_t size)
{
    return (uint32_t)PAGES_FOR(size) + (id >= RECORD_USERS && id < RECORD_KEYS);
}

enum presence catalogue_presence(unsigned id)
{
    return id >= RECORD_KEYS && id < RECORD_CHARTER ? PRESENCE_SINGLE : PRESENCE_TWINNED;
}

struct record_header catalogue_header(unsigned id)
{
    struct record_header header;
    if (!pages_read_header(catalogue_address(id), &header)) {
        header = (struct record_header){0};
        catalogue.care |= CARE_MOUNT;
    }
    return header;
}

uint32_t catalogue_pages(unsigned id)
{
    return catalogue_pages_for(id, catalogue_header(id).copies[0].size);
}

void catalogue_note_damage(unsigned id, bool is_damaged)
{
    const unsigned bit = 1u << (id % 8);
    catalogue.damaged[id / 8] = (uint8_t)((catalogue.damaged[id / 8] & ~bit) | (is_damaged ? bit : 0));
}

void catalogue_forget(unsigned id, bool may_write)
{
    if (catalogue_presence(id) == PRESENCE_SINGLE) {
        journal_note((id - RECORD_KEYS) % WIRE_STORED_KEYS);
    }
    if (catalogue_address(id) != 0) {
        const uint32_t pages = catalogue_pages(id);
        if (may_write) {
            pages_kill(catalogue_address(id), pages);
            blocks_note(catalogue_address(id), PRESENCE_GONE);
        }
        catalogue.live_pages -= pages;
        catalogue.first_pages[id] = 0;
        catalogue_note_damage(id, false);
    }
}

void catalogue_adopt(uint32_t address, struct record_label label, bool may_write)
{
    catalogue_forget(label.id, may_write);
    catalogue.first_pages[label.id] = (uint16_t)(address / FLASH_PAGE_BYTES);
    catalogue.live_pages += catalogue_pages_for(label.id, label.size);
    if (label.id < RECORD_ATTACHMENTS) {
        catalogue.name_hints[label.id] = (uint8_t)label.name_hash;
    }
}

void catalogue_forget_attachments(unsigned key)
{
    for (unsigned id = key + WIRE_STORED_KEYS; id < RECORD_CHARTER; id += WIRE_STORED_KEYS) {
        if (catalogue_address(id) != 0) {
            catalogue_forget(id, true);
        }
    }
}
