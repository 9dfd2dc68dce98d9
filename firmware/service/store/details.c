#include "service/store/details.h"

#include <string.h>

#include "fields.h"
#include "service/store/sender.h"

uint32_t details_action(const struct intent *intent)
{
    uint32_t attachment = 0;
    if (intent->opcode == OPCODE_WRITE_ATTACHMENT) {
        attachment = ((const struct write_attachment_fields *)intent->fields)->attachment;
    } else if (intent->opcode == OPCODE_RESTORE_ATTACHMENT) {
        attachment = ((const struct restore_attachment_fields *)intent->fields)->attachment;
    } else {
        return intent->opcode;
    }
    return attachment == ATTACHMENT_CERTIFICATES ? EVENT_CERTIFICATE : EVENT_ATTRIBUTES;
}

static void add(struct detail *detail, const void *bytes, size_t size)
{
    memcpy(detail->bytes + detail->size, bytes, size);
    detail->size += (uint32_t)size;
}

static void add_number(struct detail *detail, uint32_t number)
{
    add(detail, &number, sizeof number);
}

/* Without the key's history, which may change while a request waits. */
static void add_policy(struct detail *detail, const struct request *request, uint32_t set, uint32_t clear)
{
    const uint32_t before = request->record->policy & ~(uint32_t)(POLICY_BACKED_UP | POLICY_WRAPPED);
    add_number(detail, before);
    add_number(detail, (before & ~clear) | set);
}

struct detail details_of(const struct request *request, const struct intent *intent)
{
    struct detail detail = {0};
    switch (intent->opcode) {
    case OPCODE_ADD_USER:
        add_number(&detail, ((const struct add_user_fields *)intent->fields)->role);
        break;
    case OPCODE_CHANGE_PIN:
        if (((const struct change_pin_fields *)intent->fields)->is_same_pin &&
            sender_has_name(request, *intent->name)) {
            add(&detail, &(const uint8_t){REMARK_ENROLLED_ANEW}, 1);
        }
        break;
    case OPCODE_SET_POLICY: {
        const struct set_policy_fields *fields = intent->fields;
        add_policy(&detail, request, fields->set, fields->clear);
        add(&detail, fields->owner.data, fields->owner.size);
        break;
    }
    case OPCODE_NARROW_POLICY: {
        const struct narrow_policy_fields *fields = intent->fields;
        add_policy(&detail, request, fields->set, fields->clear);
        break;
    }
    case OPCODE_RENAME_KEY: {
        const struct rename_key_fields *fields = intent->fields;
        add(&detail, fields->new_name.data, fields->new_name.size);
        break;
    }
    case OPCODE_SET_QUORUM:
        add_number(&detail, ((const struct set_quorum_fields *)intent->fields)->quorum);
        break;
    case OPCODE_BEGIN_RESTORE: {
        const struct begin_restore_fields *fields = intent->fields;
        add_number(&detail, fields->users);
        add_number(&detail, fields->keys);
        add(&detail, fields->link.data, fields->link.size);
        break;
    }
    case OPCODE_CONFIGURE: {
        const struct configure_fields *fields = intent->fields;
        add_number(&detail, fields->ip);
        add_number(&detail, fields->link_key.size != 0);
        add(&detail, fields->mac.data, fields->mac.size);
        break;
    }
    default:
        break;
    }
    return detail;
}
