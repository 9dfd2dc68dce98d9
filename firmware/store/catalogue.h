/* Where each record lies. Only the files that implement records.h use this. */
#pragma once

#include "store/blocks.h"
#include "store/record_ids.h"
#include "store/record_pages.h"

#define PAGES_FOR(size) ((sizeof(struct record_header) + (size) + FLASH_PAGE_BYTES - 1) / FLASH_PAGE_BYTES)

extern struct catalogue {
    uint32_t live_pages;
    uint32_t next_page, end_page; /* The room that is left in the newest block. */
    uint32_t care;                /* Of `enum care`. */
    struct upload {
        uint32_t address, id, writer, total, offset;
    } upload;
    uint16_t first_pages[RECORD_IDS]; /* In the whole flash; 0 where there is no record. */
    uint8_t name_hints[RECORD_ATTACHMENTS];
    uint8_t damaged[(RECORD_IDS + 7) / 8];
} catalogue;

static inline uint32_t catalogue_address(unsigned id)
{
    return catalogue.first_pages[id] * FLASH_PAGE_BYTES;
}

uint32_t catalogue_pages_for(unsigned id, size_t size);
enum presence catalogue_presence(unsigned id);

/* A header that was damaged since mounting reads as that of an empty record, which no digest matches. */
struct record_header catalogue_header(unsigned id);
uint32_t catalogue_pages(unsigned id);

void catalogue_note_damage(unsigned id, bool is_damaged);

/* If they may write, these zero the record that had the id. */
void catalogue_forget(unsigned id, bool may_write);
void catalogue_adopt(uint32_t address, struct record_label label, bool may_write);

void catalogue_forget_attachments(unsigned key);

/* Writes a record anew from its own bytes, without the flaw. It is in record_writing.c. */
enum status records_rewrite(unsigned id, struct flaw flaw);
