#include "store/blocks.h"

#include <string.h>

enum { IS_RESET = 1, HAS_TRAILER = 2, TRAILER_OFFSET = TRAILER_PAGE * FLASH_PAGE_BYTES };

struct block_label {
    uint32_t magic, version, blocks, sequence, oldest, flags, check;
};

struct block_header {
    struct block_label copies[2];
    /* Marks, in the order in which they are set. */
    uint32_t is_clean; /* What this block's opening gave up is erased. */
    uint32_t has_taken_spare;
    uint32_t is_followed; /* So the loss of the newest block shows. */
    uint32_t is_forgiven;
};

#define MARK(member) offsetof(struct block_header, member)
#define ROLL_OFFSET (TRAILER_OFFSET + sizeof(struct block_header))

/* The label is all zeros if no copy of it is sound. */
struct finding {
    struct block_label label;
    unsigned copies_in_front, copies_in_trailer;
};

struct ring ring;

void roll_clear(struct roll *roll)
{
    memset(roll, 0xFF, sizeof *roll);
}

enum presence roll_get(const struct roll *roll, uint32_t page)
{
    return (enum presence)((roll->words[page / 8] >> (4 * (page % 8))) & PRESENCE_NONE);
}

static uint32_t with_presence(uint32_t word, uint32_t page, enum presence presence)
{
    return word & ~(((uint32_t)presence ^ PRESENCE_NONE) << (4 * (page % 8)));
}

void roll_set(struct roll *roll, uint32_t page, enum presence presence)
{
    roll->words[page / 8] = with_presence(roll->words[page / 8], page, presence);
}

static uint32_t address_of(uint32_t sequence)
{
    return block_address(&layout.records, sequence);
}

static unsigned read_copies(uint32_t address, struct block_label *label)
{
    unsigned sound = 0;
    for (unsigned index = 0; index != 2 && medium_word(address) != BLANK_WORD; index++) {
        struct block_label copy;
        medium_read(address + (index * sizeof copy), &copy, sizeof copy);
        if (copy.magic == WIRE_BLOCK_MAGIC && copy.check == check_word(&copy, sizeof copy)) {
            *label = copy;
            sound++;
        }
    }
    return sound;
}

static struct finding find_label(uint32_t sequence)
{
    struct finding found = {0};
    found.copies_in_front = read_copies(address_of(sequence), &found.label);
    if (found.copies_in_front == 0 || (found.label.flags & HAS_TRAILER) != 0) {
        found.copies_in_trailer = read_copies(address_of(sequence) + TRAILER_OFFSET, &found.label);
    }
    return found;
}

static uint32_t read_mark(uint32_t sequence, uint32_t mark)
{
    return medium_word(address_of(sequence) + mark + (find_label(sequence).copies_in_front != 0 ? 0 : TRAILER_OFFSET));
}

/* The trailer's comes first, so that it is set whenever the first page's is. */
static void set_mark(uint32_t sequence, uint32_t mark)
{
    const struct finding found = find_label(sequence);
    if (found.copies_in_trailer != 0) {
        medium_mark(address_of(sequence) + TRAILER_OFFSET + mark);
    }
    if (found.copies_in_front != 0 || found.copies_in_trailer == 0) {
        medium_mark(address_of(sequence) + mark);
    }
}

static bool has_records(uint32_t sequence)
{
    return medium_word(address_of(sequence) + FLASH_PAGE_BYTES) != BLANK_WORD;
}

/* Of a block without a label. The very first header may have lost the power, with nothing after it. */
static bool is_unused(uint32_t block)
{
    const uint32_t first = medium_word(address_of(block));
    return first == BLANK_WORD || (block == 0 && (first & WIRE_BLOCK_MAGIC) == WIRE_BLOCK_MAGIC && !has_records(0));
}

/* The newest label says which blocks are in use, so an older block can do without its own. */
static bool ring_is_whole(void)
{
    for (uint32_t sequence = ring.oldest; sequence != ring.end; sequence++) {
        const struct block_label label = find_label(sequence).label;
        if (label.magic != 0 ? label.sequence != sequence : !has_records(sequence)) {
            return false;
        }
    }
    return !is_marked(read_mark(ring.end - 1, MARK(is_followed)));
}

static void write_label(uint32_t address, const struct block_label *label)
{
    const struct block_label copies[] = {*label, *label};
    /* The magic word goes first: a page without it has nothing else in its header. */
    if (medium_word(address) != WIRE_BLOCK_MAGIC) {
        medium_write(address, copies, sizeof copies->magic);
    }
    medium_write(address, copies, sizeof copies);
}

static void finish_opening(const struct block_label *newest)
{
    if ((newest->flags & HAS_TRAILER) != 0) {
        write_label(address_of(newest->sequence), newest);
        write_label(address_of(newest->sequence) + TRAILER_OFFSET, newest);
    }
    blocks_clean();
}

enum store_state blocks_mount(void)
{
    struct block_label newest = {0};
    bool is_blank = true;
    for (uint32_t block = 0; block != layout.records.blocks; block++) {
        const struct block_label label = find_label(block).label;
        is_blank &= is_unused(block);
        if (label.magic != 0 && label.sequence >= newest.sequence) {
            newest = label;
        }
    }
    if (newest.magic == 0) {
        ring = (struct ring){0, 0, BLOCKS_FORMAT};
        return is_blank ? STORE_READY : STORE_DAMAGED;
    }
    const bool fits = newest.blocks == layout.records.blocks && newest.sequence - newest.oldest < newest.blocks - 1;
    ring = (struct ring){fits ? newest.oldest : newest.sequence, newest.sequence + 1, newest.version};
    if (newest.version > BLOCKS_FORMAT) {
        return STORE_NEWER;
    }
    if (!fits || !ring_is_whole()) {
        return STORE_DAMAGED;
    }
    if (!is_marked(read_mark(newest.sequence, MARK(is_clean)))) {
        finish_opening(&newest);
    } else if (read_mark(newest.sequence, MARK(has_taken_spare)) != BLANK_WORD) {
        medium_erase(address_of(ring.end));
    }
    return STORE_READY;
}

struct block_view blocks_view(uint32_t sequence, struct roll *roll)
{
    const struct finding found = find_label(sequence);
    const bool has_roll = found.copies_in_trailer != 0;
    roll_clear(roll);
    if (has_roll) {
        medium_read(address_of(sequence) + ROLL_OFFSET, roll, sizeof *roll);
    }
    return (struct block_view){
        .pages = (found.label.flags & HAS_TRAILER) != 0 ? TRAILER_PAGE : PAGES_IN_BLOCK,
        .has_roll = has_roll,
        .is_forgiven = !has_roll && medium_word(address_of(sequence) + MARK(is_forgiven)) == 0,
        .is_weak = found.copies_in_front + found.copies_in_trailer != 4,
    };
}

void blocks_note(uint32_t address, enum presence presence)
{
    const uint32_t block = (address - layout.records.start) / FLASH_BLOCK_BYTES;
    const uint32_t page = address / FLASH_PAGE_BYTES % PAGES_IN_BLOCK;
    if (find_label(block).copies_in_trailer != 0) {
        const uint32_t place = address_of(block) + ROLL_OFFSET + (page / 8 * 4);
        medium_write(place, &(const uint32_t){with_presence(medium_word(place), page, presence)}, sizeof(uint32_t));
    }
}

void blocks_forgive(uint32_t sequence)
{
    medium_mark(address_of(sequence) + MARK(is_forgiven));
}

bool blocks_are_all_in_use(void)
{
    return ring.end - ring.oldest == layout.records.blocks - 1;
}

static bool is_erased(uint32_t sequence)
{
    return medium_word(address_of(sequence)) == BLANK_WORD && !has_records(sequence) &&
           medium_word(address_of(sequence) + TRAILER_OFFSET) == BLANK_WORD;
}

void blocks_take_spare(bool is_reset_of_unmounted)
{
    if (is_reset_of_unmounted || ring.end == ring.oldest) {
        medium_erase(address_of(ring.end));
        return;
    }
    set_mark(ring.end - 1, MARK(has_taken_spare));
    if (!is_erased(ring.end)) {
        medium_erase(address_of(ring.end));
    }
}

void blocks_commit_spare(bool is_reset, const struct roll *roll)
{
    const uint32_t oldest = is_reset ? ring.end : ring.oldest + blocks_are_all_in_use();
    const uint32_t flags = (is_reset ? IS_RESET : 0) | (roll != NULL ? HAS_TRAILER : 0);
    struct block_label label = {WIRE_BLOCK_MAGIC, ring.format, layout.records.blocks, ring.end, oldest, flags, 0};
    label.check = check_word(&label, sizeof label);
    if (roll != NULL) {
        medium_write(address_of(ring.end) + ROLL_OFFSET, roll, sizeof *roll);
    }
    write_label(address_of(ring.end), &label);
    if (roll != NULL) {
        write_label(address_of(ring.end) + TRAILER_OFFSET, &label);
    }
    if (ring.end != ring.oldest) {
        set_mark(ring.end - 1, MARK(is_followed));
    }
    if (medium_status() == STATUS_OK) {
        ring.oldest = oldest;
        ring.end++;
    }
}

void blocks_clean(void)
{
    const bool is_reset = (find_label(ring.end - 1).label.flags & IS_RESET) != 0;
    /* Backwards, so that the latest records go first. */
    for (uint32_t ahead = is_reset ? layout.records.blocks - 1 : 1; ahead != 0; ahead--) {
        medium_erase(address_of(ring.end - 1 + ahead));
    }
    for (uint32_t block = 0; is_reset && block != layout.log.blocks; block++) {
        medium_erase(block_address(&layout.log, block));
    }
    set_mark(ring.end - 1, MARK(is_clean));
}
