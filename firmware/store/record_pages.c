#include "store/record_pages.h"

#include "hash/hash.h"
#include "store/blocks.h"

#define AT(member) (address + offsetof(struct record_header, member))
#define NO_FLAW ((struct flaw){0, 0})

/* Above the CRC, so that its word is neither blank nor 0. */
#define CRC_FLAG 0x7F000000u

bool pages_read_header(uint32_t address, struct record_header *header)
{
    medium_read(address, header, sizeof *header);
    for (unsigned copy = 0; copy < 2; copy++) {
        const struct record_label label = header->copies[copy];
        if (label.check == check_word(&label, sizeof label)) {
            header->copies[copy] = header->copies[0];
            header->copies[0] = label;
            return true;
        }
    }
    return false;
}

void pages_begin(uint32_t address, struct record_label label)
{
    label.check = check_word(&label, sizeof label);
    const struct record_label copies[] = {label, label};
    medium_mark(AT(is_begun));
    medium_write(AT(copies), copies, sizeof copies);
}

static size_t words_for(size_t size)
{
    return (size + 3) / 4;
}

static size_t next_piece(size_t size, size_t done)
{
    return size - done < FLASH_PAGE_BYTES ? size - done : FLASH_PAGE_BYTES;
}

void pages_read(uint32_t address, struct flaw flaw, size_t offset, uint32_t *words, size_t size)
{
    medium_read(address + sizeof(struct record_header) + (uint32_t)offset, words, 4 * words_for(size));
    if (flaw.word - (offset / 4) < words_for(size)) {
        words[flaw.word - (offset / 4)] ^= flaw.mask;
    }
}

static uint32_t crc_of(uint32_t address, size_t size)
{
    uint32_t crc = CRC_START;
    for (size_t done = 0; done < size; done += FLASH_PAGE_BYTES) {
        uint32_t piece[FLASH_PAGE_BYTES / 4];
        pages_read(address, NO_FLAW, done, piece, next_piece(size, done));
        crc = crc_add(crc, piece, words_for(next_piece(size, done)));
    }
    return crc;
}

/* A record's bytes: a copy of them, or for NULL those in the flash, without the flaw. */
struct reading {
    uint32_t address;
    const struct record_header *header;
    const uint32_t *words;
    struct flaw flaw;
};

static void digest_of(const struct reading *reading, size_t size, uint32_t digest[8])
{
    struct hash hash;
    hash_choose(&hash, HASH_SHA256);
    hash_start(&hash);
    if (reading->words != NULL) {
        hash_update(&hash, reading->words, size);
    }
    for (size_t done = 0; reading->words == NULL && done < size; done += FLASH_PAGE_BYTES) {
        uint32_t piece[FLASH_PAGE_BYTES / 4];
        pages_read(reading->address, reading->flaw, done, piece, next_piece(size, done));
        hash_update(&hash, piece, next_piece(size, done));
    }
    hash_finish(&hash, (uint8_t *)digest);
}

static unsigned distance(const uint32_t *digest, const struct record_header *header)
{
    return count_ones(digest[0] ^ header->digest[0]) + count_ones(digest[1] ^ header->digest[1]);
}

/* In how many bits the digest is wrong. */
static unsigned wrong_bits(const struct reading *reading)
{
    uint32_t digest[8];
    digest_of(reading, reading->header->copies[0].size, digest);
    return distance(digest, reading->header);
}

static bool matches(const void *reading)
{
    return wrong_bits(reading) == 0;
}

/* A word that has the CRC of other bytes is left alone. */
void pages_add_crc(uint32_t address, size_t size)
{
    const uint32_t word = CRC_FLAG | crc_of(address, size);
    const uint32_t present = medium_word(AT(crc));
    if (present != word && (present & word) == word) {
        medium_write(AT(crc), &word, sizeof word);
    }
}

void pages_finish(uint32_t address, size_t size, const struct record_header *original)
{
    uint32_t digest[8];
    digest_of(&(struct reading){address, NULL, NULL, NO_FLAW}, size, digest);
    if (original != NULL && distance(digest, original) > 1) {
        medium_fail();
    }
    if (ring.format == BLOCKS_FORMAT) {
        pages_add_crc(address, size);
    }
    medium_write(AT(digest), digest, AT(is_whole) - AT(digest));
    medium_mark(AT(is_whole));
}

bool pages_are_finished(uint32_t address, const struct record_header *header)
{
    return matches(&(struct reading){address, header, NULL, NO_FLAW});
}

enum health pages_check(uint32_t address, const struct record_header *header, uint32_t *words, struct flaw *flaw)
{
    const size_t size = header->copies[0].size;
    struct reading reading = {address, header, words, NO_FLAW};
    const unsigned wrong = wrong_bits(&reading);
    *flaw = NO_FLAW;
    if (wrong <= 1) {
        const bool has_both_labels = bytes_equal(&header->copies[0], &header->copies[1], sizeof *header->copies);
        return wrong == 0 && has_both_labels ? HEALTH_SOUND : HEALTH_MENDABLE;
    }
    if (header->crc == BLANK_WORD) {
        *flaw = words != NULL ? mend_by_trial(words, size / 4, matches, &reading) : NO_FLAW;
        return flaw->mask != 0 ? HEALTH_MENDABLE : HEALTH_DAMAGED;
    }
    reading.flaw = crc_locate((header->crc ^ crc_of(address, size)) & CRC_MASK, words_for(size));
    if (words != NULL) {
        words[reading.flaw.word] ^= reading.flaw.mask;
    }
    *flaw = reading.flaw.mask != 0 && matches(&reading) ? reading.flaw : NO_FLAW;
    return flaw->mask != 0 ? HEALTH_MENDABLE : HEALTH_DAMAGED;
}

void pages_kill(uint32_t address, uint32_t pages)
{
    medium_mark(AT(is_dead));
    medium_zero(address + sizeof(struct record_header), (pages * FLASH_PAGE_BYTES) - sizeof(struct record_header));
    medium_mark(AT(crc));
}

void pages_copy(uint32_t to, uint32_t from, uint32_t pages, struct flaw flaw)
{
    const size_t size = (pages * FLASH_PAGE_BYTES) - sizeof(struct record_header);
    for (size_t done = 0, part = size % FLASH_PAGE_BYTES; done != size; done += part, part = FLASH_PAGE_BYTES) {
        uint32_t piece[FLASH_PAGE_BYTES / 4];
        pages_read(from, flaw, done, piece, part);
        medium_write(to + sizeof(struct record_header) + (uint32_t)done, piece, part);
    }
}
