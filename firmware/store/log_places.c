#include "store/log_places.h"

#include "store/mending.h"

#define MAGIC 0x676C504Du /* "MPlg" */
#define AT(position, member) (places_address(position) + offsetof(struct log_entry, member))

enum { SIZE_BITS = 8, SIZE_MASK = (1u << SIZE_BITS) - 1, FIRST_OF_SECOND_PAGE = 2, MOST_SKIPPED = 4 };

_Static_assert(sizeof(struct log_entry) == LOG_ENTRY_BYTES, "entries fill a block");

struct log_label {
    uint32_t magic, sequence, check;
};

struct log_span log_span;

uint32_t places_address(uint32_t position)
{
    return block_address(&layout.log, position / LOG_PLACES) + (position % LOG_PLACES * LOG_ENTRY_BYTES);
}

bool places_have_whole(uint32_t position)
{
    return position % LOG_PLACES != 0 && is_marked(medium_word(AT(position, is_whole)));
}

static uint32_t *checked_words(struct log_entry *entry)
{
    return (uint32_t *)entry + 1;
}

static uint32_t crc_of(struct log_entry *entry)
{
    return crc_add(CRC_START, checked_words(entry), LOG_CHECKED_WORDS);
}

/* Where format 2 has its flags and its CRC, an entry of format 1 has zeros, but for one flipped bit. */
static bool is_of_format_1(const struct occurrence *it)
{
    return count_ones(it->flags) + count_ones(it->user.size >> SIZE_BITS) + count_ones(it->subject.size >> SIZE_BITS) <=
           1;
}

/* Leaves the block's sequence number in the user's size. */
static bool read_mended(uint32_t position, struct log_entry *entry)
{
    struct occurrence *it = &entry->occurrence;
    if (!places_have_whole(position)) {
        return false;
    }
    medium_read(places_address(position), entry, sizeof *entry);
    const bool has_crc = !is_of_format_1(it);
    const uint32_t crc = it->subject.size >> SIZE_BITS;
    it->subject.size &= SIZE_MASK;
    if (!has_crc) {
        it->flags = 0;
        return entry->sequence != 0 || it->count != 0;
    }
    const uint32_t difference = crc ^ crc_of(entry);
    if (count_ones(difference) <= 1) {
        return true;
    }
    const struct flaw flaw = crc_locate(difference, LOG_CHECKED_WORDS);
    checked_words(entry)[flaw.word] ^= flaw.mask;
    return flaw.mask != 0;
}

bool places_read(uint32_t position, struct log_entry *entry)
{
    if (!read_mended(position, entry)) {
        return false;
    }
    entry->occurrence.user.size &= SIZE_MASK;
    return true;
}

static bool is_at(uint32_t block, uint32_t sequence)
{
    return sequence % layout.log.blocks == block % layout.log.blocks;
}

static bool read_label(uint32_t block, uint32_t *sequence)
{
    for (unsigned copy = 0; copy < 2; copy++) {
        struct log_label label;
        medium_read(block_address(&layout.log, block) + (copy * sizeof label), &label, sizeof label);
        if (label.magic == MAGIC && label.check == check_word(&label, sizeof label)) {
            *sequence = label.sequence;
            return is_at(block, label.sequence);
        }
        if (label.magic == BLANK_WORD) {
            break;
        }
    }
    return false;
}

/* For a block whose first page is lost. Otherwise it would be taken for the oldest, and be erased. */
static bool ask_entries(uint32_t block, uint32_t *sequence)
{
    const uint32_t first = (block * LOG_PLACES) + FIRST_OF_SECOND_PAGE;
    const uint32_t end = medium_word(places_address(first)) != BLANK_WORD ? (block + 1) * LOG_PLACES : first;
    for (uint32_t position = first; position != end; position++) {
        struct log_entry entry;
        if (read_mended(position, &entry) && entry.occurrence.flags != 0) {
            *sequence = entry.occurrence.user.size >> SIZE_BITS;
            return is_at(block, *sequence);
        }
    }
    return false;
}

static uint32_t start_with_newest(uint32_t block)
{
    return block < layout.log.blocks ? 0 : (block + 1 - layout.log.blocks) * LOG_PLACES;
}

void places_mount(void)
{
    uint32_t end = 0;
    for (uint32_t block = 0, sequence = 0; block != layout.log.blocks; block++) {
        if ((read_label(block, &sequence) || ask_entries(block, &sequence)) && (sequence + 1) * LOG_PLACES > end) {
            end = (sequence + 1) * LOG_PLACES;
        }
    }
    uint32_t start = end != 0 ? start_with_newest((end / LOG_PLACES) - 1) : 0;
    while (end != 0 && (end - 1) % LOG_PLACES != 0 && medium_word(AT(end - 1, is_begun)) == BLANK_WORD) {
        end--;
    }
    uint32_t oldest = 0;
    if (end != 0 && end % LOG_PLACES == 0 &&
        !(read_label(start / LOG_PLACES, &oldest) && oldest == start / LOG_PLACES)) {
        start = start_with_newest(end / LOG_PLACES); /* The power went while the oldest block was being dropped. */
    }
    log_span = (struct log_span){start, end};
}

static void open_block(void)
{
    const uint32_t address = places_address(log_span.end);
    struct log_label copies[2] = {{MAGIC, log_span.end / LOG_PLACES, 0}};
    copies[0].check = check_word(&copies[0], sizeof *copies);
    copies[1] = copies[0];
    medium_zero(address, sizeof copies); /* Or an erase that is cut short could leave the old label. */
    medium_erase(address);
    medium_write(address, copies, sizeof copies);
    log_span.start = start_with_newest(log_span.end / LOG_PLACES);
    log_span.end++;
}

static bool is_blank(uint32_t position)
{
    uint32_t words[LOG_ENTRY_BYTES / 4];
    uint32_t all = BLANK_WORD;
    medium_read(places_address(position), words, sizeof words);
    for (size_t i = 0; i != sizeof words / sizeof *words; i++) {
        all &= words[i];
    }
    return all == BLANK_WORD;
}

uint32_t places_take(void)
{
    for (unsigned skipped = 0;; skipped++) {
        if (log_span.end % LOG_PLACES == 0) {
            open_block();
        }
        const uint32_t position = log_span.end++;
        if (skipped == MOST_SKIPPED || is_blank(position)) {
            return position;
        }
    }
}

void places_write(uint32_t position, struct log_entry entry)
{
    if (entry.occurrence.flags != 0) {
        entry.occurrence.user.size |= (position / LOG_PLACES) << SIZE_BITS;
        entry.occurrence.subject.size |= crc_of(&entry) << SIZE_BITS;
    }
    entry.is_begun = 0;
    medium_mark(AT(position, is_begun));
    medium_write(places_address(position), &entry, offsetof(struct log_entry, is_whole));
    medium_mark(AT(position, is_whole));
}
