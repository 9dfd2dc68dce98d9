/* The search of the store. Terms are tried on the flash as it lies, unchecked; only what a row carries is checked. */
#include "commands.h"

#include <string.h>

#include "hash/hash.h"
#include "store/journal.h"
#include "store/store.h"
#include "store/stored_keys.h"
#include "store/users.h"
#include "store/volatile_keys.h"

enum { PIECE_BYTES = 256, SHAPE_WORDS = 10, MOST_EXAMPLES = 16, KIND_BITS = 32 };

/* A row's ten numbers, the sizes of its five strings, and two names. */
enum { BARE_ROW_BYTES = (15 * 4) + (2 * WIRE_NAME_BYTES) };

/* How a key's record starts. */
struct head {
    struct key_entry entry;
    uint32_t first_size; /* Of the first public part, which follows. */
};

struct search {
    const struct search_keys_fields *terms;
    struct writer *reply;
    const uint32_t *page;
    bool has_stored_row;
    uint32_t owner_id; /* Of the last key, since looking one up reads the flash. */
    struct name owner;
    uint32_t examples[MOST_EXAMPLES]; /* The shapes without a frame that this page has shown. */
    unsigned example_count;
};

static size_t padded(size_t size)
{
    return (size + 3) & ~(size_t)3;
}

static size_t smaller(size_t one, size_t other)
{
    return one < other ? one : other;
}

static struct bytes owner_named(struct search *search, uint32_t id)
{
    if (id != search->owner_id) {
        search->owner_id = id;
        search->owner = users_name(users_with_id(id));
    }
    return name_text(&search->owner);
}

static bool is_owners(struct search *search, uint32_t id)
{
    const struct bytes wanted = search->terms->owner;
    return wanted.size == 0 || (owner_named(search, id).size != 0 && name_is(&search->owner, wanted));
}

static bool starts_nearly_with(const uint8_t *text, struct bytes term)
{
    unsigned flipped = 0;
    for (size_t i = 0; i != term.size; i++) {
        const unsigned difference = text[i] ^ term.data[i];
        if (difference != 0 && ((difference & (difference - 1)) != 0 || flipped++ != 0)) {
            return false;
        }
    }
    return true;
}

/* An empty term is in none. */
static bool attachment_has(unsigned slot, enum attachment kind, struct bytes term)
{
    const unsigned id = stored_attachment(slot, kind);
    if (term.size == 0 || !records_have(id)) {
        return false;
    }
    const struct record_place place = records_place(id);
    _Alignas(uint32_t) uint8_t window[WIRE_TERM_BYTES + PIECE_BYTES]; /* The end of the last piece, and this one. */
    for (size_t done = 0; done < place.size; done += PIECE_BYTES) {
        const size_t end = WIRE_TERM_BYTES + smaller(PIECE_BYTES, place.size - done);
        medium_read(place.address + (uint32_t)done, window + WIRE_TERM_BYTES, padded(end - WIRE_TERM_BYTES));
        for (size_t at = done == 0 ? WIRE_TERM_BYTES : WIRE_TERM_BYTES + 1 - term.size; at + term.size <= end; at++) {
            if (starts_nearly_with(window + at, term)) {
                return true;
            }
        }
        memcpy(window, window + PIECE_BYTES, WIRE_TERM_BYTES);
    }
    return false;
}

/* Gives the address of the first public part. A size that is damaged reads as 0. */
static uint32_t read_head(unsigned slot, struct head *head)
{
    const struct record_place place = records_place(RECORD_KEYS + slot);
    medium_read(place.address, head, sizeof *head);
    if (head->entry.public_size > place.size || head->first_size >= head->entry.public_size) {
        head->entry.public_size = head->first_size = 0;
    }
    return place.address + sizeof *head;
}

static uint32_t shape_of(const struct head *head, uint32_t address)
{
    const struct key_entry *entry = &head->entry;
    uint32_t words[4 + SHAPE_WORDS] = {entry->kind, entry->domain, entry->note, entry->public_size};
    const size_t used = padded(head->first_size) + 4;
    const size_t rest = entry->public_size > used ? smaller((entry->public_size - used) / 4, SHAPE_WORDS) : 0;
    medium_read(address + (uint32_t)padded(head->first_size), &words[4], rest * 4);
    return name_hash((struct bytes){(const uint8_t *)words, (4 + rest) * 4});
}

static bool public_part_starts_with(const struct head *head, uint32_t address, struct bytes term)
{
    uint32_t start[WIRE_TERM_BYTES / 4];
    if (term.size == 0 || term.size > head->first_size) {
        return false;
    }
    medium_read(address, start, padded(term.size));
    return bytes_equal(start, term.data, term.size);
}

static bool has_digest(const struct head *head, uint32_t address, const struct bytes frame[2], struct bytes term)
{
    uint32_t piece[PIECE_BYTES / 4];
    struct hash hash;
    hash_choose(&hash, HASH_SHA256);
    hash_start(&hash);
    hash_update(&hash, frame[0].data, frame[0].size);
    for (size_t done = 0; done < head->first_size; done += PIECE_BYTES) {
        const size_t size = smaller(PIECE_BYTES, head->first_size - done);
        medium_read(address + (uint32_t)done, piece, padded(size));
        hash_update(&hash, piece, size);
    }
    hash_update(&hash, frame[1].data, frame[1].size);
    hash_finish(&hash, (uint8_t *)piece);
    return term.size <= hash.digest_size && bytes_equal(piece, term.data, term.size);
}

static bool find_frame(struct bytes frames, uint32_t shape, struct bytes frame[2])
{
    for (struct reader reader = reader_of(frames); !reader.failed && reader.next != reader.end;) {
        const bool is_wanted = read_number(&reader) == shape;
        frame[0] = read_string(&reader, frames.size);
        frame[1] = read_string(&reader, frames.size);
        if (is_wanted) {
            return true;
        }
    }
    return false;
}

static bool has_example(const struct search *search, uint32_t shape)
{
    for (unsigned i = 0; i != search->example_count; i++) {
        if (search->examples[i] == shape) {
            return true;
        }
    }
    return false;
}

/* The terms that read the key's own record. */
static bool key_meets_terms(struct search *search, unsigned slot, uint32_t *found)
{
    const struct search_keys_fields *terms = search->terms;
    struct head head;
    const uint32_t address = read_head(slot, &head);
    if (!is_owners(search, head.entry.owner)) {
        return false;
    }
    const bool is_of_kind = ((terms->kinds >> smaller(head.entry.kind, KIND_BITS - 1)) & 1) != 0;
    if ((is_of_kind && !attachment_has(slot, ATTACHMENT_ATTRIBUTES, terms->unless)) ||
        public_part_starts_with(&head, address, terms->public)) {
        return true;
    }
    if (terms->digest.size == 0 || head.first_size == 0) {
        return false;
    }
    const uint32_t shape = shape_of(&head, address);
    struct bytes frame[2];
    if (find_frame(terms->frames, shape, frame)) {
        return has_digest(&head, address, frame, terms->digest);
    }
    *found |= FOUND_UNFRAMED;
    return !has_example(search, shape);
}

static bool meets_terms(struct search *search, unsigned slot, uint32_t *found)
{
    const struct search_keys_fields *terms = search->terms;
    const unsigned id = RECORD_KEYS + slot;
    return (terms->named.size != 0 && records_find(id, id + 1, name_hash(terms->named)) == id) ||
           attachment_has(slot, ATTACHMENT_ATTRIBUTES, terms->in_attributes) ||
           attachment_has(slot, ATTACHMENT_CERTIFICATES, terms->in_certificates) ||
           ((terms->kinds != 0 || terms->public.size != 0 || terms->digest.size != 0) &&
            key_meets_terms(search, slot, found));
}

/* All of a row up to its three long strings. Gives where its `found` lies. */
static uint32_t *start_row(struct search *search, const struct key_entry *entry, uint32_t attachments, bool is_sound)
{
    struct writer *reply = search->reply;
    const uint32_t numbers[] = {entry->handle, entry->kind, entry->domain, (entry->policy & POLICY_PRIVATE) != 0,
                                key_note(entry->note, entry->policy)};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        write_number(reply, numbers[i]);
    }
    write_string(reply, name_text(&entry->name));
    write_string(reply, owner_named(search, entry->owner));
    write_number(reply, entry->policy);
    write_number(reply, attachments);
    write_number(reply, !is_sound);
    return write_open(reply);
}

static size_t room_left(const struct search *search)
{
    return WIRE_PARTS_BYTES - written_since(search->reply, search->page);
}

/* False if the page is full. */
static bool write_bare_row(struct search *search, const struct key_entry *entry, bool is_sound, uint32_t found)
{
    if (room_left(search) < BARE_ROW_BYTES) {
        return false;
    }
    *start_row(search, entry, 0, is_sound) = found;
    for (unsigned empty = 0; empty != 2 + ATTACHMENT_KINDS; empty++) {
        write_number(search->reply, 0);
    }
    return true;
}

/* Checks the whole record. If that is damaged, it writes an empty string and gives false. */
static bool write_part(struct writer *reply, unsigned id, uint32_t offset, size_t size)
{
    const bool is_sound = size == 0 || records_check(id) == STATUS_OK;
    uint8_t *part = write_space(reply, is_sound ? size : 0);
    if (is_sound && size != 0) {
        (void)records_read_part(id, offset, part, size);
    }
    return is_sound;
}

/* False if the page is full. What does not fit even beside the volatile keys is left out. */
static bool write_row(struct search *search, unsigned slot, const struct key_entry *entry, uint32_t found)
{
    uint32_t attachments = 0;
    size_t sizes[ATTACHMENT_KINDS] = {0};
    size_t total = BARE_ROW_BYTES + entry->public_size;
    const bool has_all = (found & FOUND_CHANGED) != 0 || search->terms->with_certificates != 0;
    for (unsigned kind = ATTACHMENT_KINDS; kind-- != 0;) {
        const unsigned id = stored_attachment(slot, (enum attachment)kind);
        attachments |= (uint32_t)records_have(id) << kind;
        const size_t size = records_have(id) && (has_all || kind == ATTACHMENT_ATTRIBUTES) ? records_place(id).size : 0;
        sizes[kind] = search->has_stored_row || total + padded(size) <= room_left(search) ? size : 0;
        total += padded(sizes[kind]);
    }
    if (total > room_left(search)) {
        return false;
    }
    struct head head;
    const uint32_t address = read_head(slot, &head);
    const uint32_t shape = shape_of(&head, address);
    uint32_t *bits = start_row(search, entry, attachments, true);
    write_number(search->reply, shape);
    (void)write_part(search->reply, RECORD_KEYS + slot, sizeof *entry, entry->public_size);
    for (unsigned kind = 0; kind != ATTACHMENT_KINDS; kind++) {
        const bool is_sound = write_part(search->reply, stored_attachment(slot, (enum attachment)kind), 0, sizes[kind]);
        found |= is_sound && sizes[kind] != 0 ? 0 : attachments & (1u << kind);
    }
    *bits = found;
    if ((found & FOUND_UNFRAMED) != 0 && search->example_count != MOST_EXAMPLES) {
        search->examples[search->example_count++] = shape;
    }
    search->has_stored_row = true;
    return true;
}

_Static_assert(FOUND_WITHOUT_CERTIFICATES == 1 << ATTACHMENT_CERTIFICATES &&
                   FOUND_WITHOUT_ATTRIBUTES == 1 << ATTACHMENT_ATTRIBUTES,
               "a bit for each kind of attachment");

/* False if the page is full. */
static bool visit(struct search *search, unsigned slot, bool has_changed)
{
    uint32_t found = has_changed ? FOUND_CHANGED : 0;
    if (!records_have(RECORD_KEYS + slot)) {
        return !has_changed ||
               write_bare_row(search, &(struct key_entry){.handle = WIRE_STORED_HANDLE | slot}, true, FOUND_GONE);
    }
    if (!has_changed && !meets_terms(search, slot, &found)) {
        return true;
    }
    struct key_entry entry;
    if (stored_read_entry(slot, &entry) != STATUS_OK) {
        return write_bare_row(search, &entry, false, found & FOUND_CHANGED);
    }
    return !(has_changed || is_owners(search, entry.owner)) || write_row(search, slot, &entry, found);
}

enum status handle_search_keys(struct request *request, const struct search_keys_fields *fields)
{
    if (store_state != STORE_READY) {
        return store_status();
    }
    const struct moment now = journal_now();
    const struct moment since = {fields->era, fields->changes};
    const bool is_in_step = journal_reaches(since);
    uint32_t *page = write_open(&request->reply);
    struct search search = {.terms = fields, .reply = &request->reply, .page = page};
    struct key_entry entry;
    for (unsigned slot = 0; slot != WIRE_KEY_SLOTS && fields->cursor == 0; slot++) {
        if (volatile_read_entry(slot, &entry)) {
            (void)write_bare_row(&search, &entry, true, 0);
        }
    }
    uint32_t slot = fields->cursor;
    while (slot < WIRE_STORED_KEYS && visit(&search, slot, is_in_step && journal_has(since, slot))) {
        slot++;
    }
    write_close(&request->reply, page);
    const uint32_t numbers[] = {slot < WIRE_STORED_KEYS ? slot : 0, now.era, now.changes, is_in_step, stored_count()};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        write_number(&request->reply, numbers[i]);
    }
    return STATUS_OK;
}
