#include "store/blocks.h"

struct block_label {
    uint32_t magic, version, blocks, sequence, oldest, is_reset, check;
};

struct block_header {
    struct block_label copies[2];
    /* Marks, in the order in which they are set. */
    uint32_t is_clean; /* What this block's opening gave up is erased. */
    uint32_t has_taken_spare;
    uint32_t is_followed; /* So the loss of the newest block shows. */
};

struct ring ring;

static uint32_t address_of(uint32_t sequence)
{
    return block_address(&layout.records, sequence);
}

#define IN_NEWEST(member) (address_of(ring.end - 1) + offsetof(struct block_header, member))

enum finding { BLANK, LABELLED, UNREADABLE };

static enum finding read_label(uint32_t block, struct block_label *label)
{
    if (medium_word(address_of(block)) == BLANK_WORD) {
        return BLANK;
    }
    for (unsigned copy = 0; copy < 2; copy++) {
        medium_read(address_of(block) + (copy * sizeof *label), label, sizeof *label);
        if (label->magic == WIRE_BLOCK_MAGIC && label->check == check_word(label, sizeof *label)) {
            return LABELLED;
        }
    }
    /* The very first header may have lost the power, with nothing after it. */
    const bool is_torn = block == 0 && (medium_word(address_of(0)) & WIRE_BLOCK_MAGIC) == WIRE_BLOCK_MAGIC &&
                         medium_word(address_of(0) + FLASH_PAGE_BYTES) == BLANK_WORD;
    return is_torn ? BLANK : UNREADABLE;
}

static bool ring_is_whole(void)
{
    for (uint32_t sequence = ring.oldest; sequence != ring.end; sequence++) {
        struct block_label label;
        if (read_label(sequence, &label) != LABELLED || label.sequence != sequence) {
            return false;
        }
    }
    return !is_marked(medium_word(IN_NEWEST(is_followed)));
}

enum store_state blocks_mount(void)
{
    struct block_label newest = {0};
    bool is_blank = true;
    for (uint32_t block = 0; block != layout.records.blocks; block++) {
        struct block_label label;
        const enum finding finding = read_label(block, &label);
        is_blank &= finding == BLANK;
        if (finding == LABELLED && label.sequence >= newest.sequence) {
            newest = label;
        }
    }
    if (newest.magic == 0) {
        ring = (struct ring){0, 0};
        return is_blank ? STORE_READY : STORE_DAMAGED;
    }
    const bool fits = newest.blocks == layout.records.blocks && newest.sequence - newest.oldest < newest.blocks - 1;
    ring = (struct ring){fits ? newest.oldest : newest.sequence, newest.sequence + 1};
    if (newest.version > BLOCKS_FORMAT) {
        return STORE_NEWER;
    }
    if (!fits || !ring_is_whole()) {
        return STORE_DAMAGED;
    }
    if (!is_marked(medium_word(IN_NEWEST(is_clean)))) {
        blocks_clean();
    } else if (medium_word(IN_NEWEST(has_taken_spare)) != BLANK_WORD) {
        medium_erase(address_of(ring.end));
    }
    return STORE_READY;
}

bool blocks_are_all_in_use(void)
{
    return ring.end - ring.oldest == layout.records.blocks - 1;
}

void blocks_take_spare(bool is_reset_of_unmounted)
{
    if (is_reset_of_unmounted || ring.end == ring.oldest) {
        medium_erase(address_of(ring.end));
    } else {
        medium_mark(IN_NEWEST(has_taken_spare));
    }
}

void blocks_commit_spare(bool is_reset)
{
    const uint32_t oldest = is_reset ? ring.end : ring.oldest + blocks_are_all_in_use();
    struct block_label copies[2] = {
        {WIRE_BLOCK_MAGIC, BLOCKS_FORMAT, layout.records.blocks, ring.end, oldest, is_reset, 0}};
    copies[0].check = check_word(&copies[0], sizeof *copies);
    copies[1] = copies[0];
    /* The magic word goes first: a block without it has nothing else in its header. */
    medium_write(address_of(ring.end), copies, sizeof copies->magic);
    medium_write(address_of(ring.end), copies, sizeof copies);
    if (ring.end != ring.oldest) {
        medium_mark(IN_NEWEST(is_followed));
    }
    if (medium_status() == STATUS_OK) {
        ring = (struct ring){oldest, ring.end + 1};
    }
}

void blocks_clean(void)
{
    struct block_label newest;
    const bool is_reset = read_label(ring.end - 1, &newest) == LABELLED && newest.is_reset;
    /* Backwards, so that the latest records go first. */
    for (uint32_t ahead = is_reset ? layout.records.blocks - 1 : 1; ahead != 0; ahead--) {
        medium_erase(address_of(ring.end - 1 + ahead));
    }
    for (uint32_t block = 0; is_reset && block != layout.log.blocks; block++) {
        medium_erase(block_address(&layout.log, block));
    }
    medium_mark(IN_NEWEST(is_clean));
}
