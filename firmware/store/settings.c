#include "store/settings.h"

#include <string.h>

#include "port.h"
#include "store/twins.h"

enum { REPLY_MILLISECONDS = 400 };

static struct settings {
    uint64_t station;
    uint32_t address;
    uint32_t has_link_key;
    uint8_t link_key[WIRE_LINK_KEY_BYTES];
} settings;

static bool is_lost;
static bool is_changing;
static uint32_t changed_at;

/* Lost settings are all zeros, and such a link key is none. */
static void apply_link_key(void)
{
    port_override_link_key(settings.has_link_key || is_lost ? settings.link_key : NULL);
}

void settings_mount(bool may_be_lost)
{
    size_t size = 0;
    const bool is_sound =
        twins_read(RECORD_SETTINGS, &settings, sizeof settings, &size) == STATUS_OK && size == sizeof settings;
    is_lost = !is_sound && (may_be_lost || twins_have(RECORD_SETTINGS));
    if (!is_sound) {
        settings = (struct settings){0};
    }
    port_override_addresses(settings.station, settings.address);
    apply_link_key();
}

bool settings_are_lost(void)
{
    return is_lost;
}

/* A record of one word says that they are lost. */
static size_t record_size(void)
{
    return is_lost ? sizeof(uint32_t) : sizeof settings;
}

struct bytes settings_record(void)
{
    const bool is_set = is_lost || settings.station != 0 || settings.address != 0 || settings.has_link_key;
    return (struct bytes){(const uint8_t *)&settings, is_set ? record_size() : 0};
}

enum status settings_establish(void)
{
    return twins_have(RECORD_SETTINGS) ? STATUS_OK : twins_write(RECORD_SETTINGS, 0, &settings, record_size());
}

enum status settings_change(uint32_t address, uint64_t station, struct bytes link_key)
{
    if (is_lost && link_key.size == 0) {
        return STATUS_SETTINGS_LOST;
    }
    struct settings changed = settings;
    changed.address = address != 0 ? address : settings.address;
    changed.station = station != 0 ? station : settings.station;
    changed.has_link_key |= link_key.size != 0;
    memcpy(changed.link_key, link_key.data, link_key.size);
    const enum status status = twins_write(RECORD_SETTINGS, 0, &changed, sizeof changed);
    if (status == STATUS_OK) {
        settings = changed;
        is_lost = false;
        apply_link_key();
        is_changing = true;
        changed_at = port_milliseconds();
    }
    return status;
}

void settings_maintain(void)
{
    if (is_changing && port_milliseconds() - changed_at >= REPLY_MILLISECONDS) {
        is_changing = false;
        port_override_addresses(settings.station, settings.address);
    }
}
