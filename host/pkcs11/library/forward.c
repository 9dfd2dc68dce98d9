#include "forward.h"

#include <string.h>

#include "connection.h"

enum { TEMPLATE_LIMIT = 4096, VALUE_LIMIT = 1 << 20, PARAMETER_LIMIT = 256 };
enum { GCM_BYTES = sizeof(struct ck_gcm_start) + sizeof(struct ck_gcm_end) };

static void refuse(struct message *request, ck_rv status)
{
    request->status = request->status == CKR_OK ? status : request->status;
}

static void put_bytes(struct message *request, const void *data, ck_ulong size)
{
    if (data == NULL && size != 0) {
        refuse(request, CKR_ARGUMENTS_BAD);
    } else {
        message_put_string(request, data, size);
    }
}

/* What cannot be read goes as missing, so that the daemon can first say whether it knows the mechanism. */
static bool put_if_readable(struct message *request, const void *data, ck_ulong size, ck_ulong limit)
{
    const bool is_readable = (data != NULL || size == 0) && size <= limit;
    if (is_readable) {
        message_put_string(request, data, size);
    } else {
        message_put_number(request, CK_UNAVAILABLE_INFORMATION);
    }
    return is_readable;
}

/* Both go into one string, which is missing if either is. */
static void put_two(struct message *request, const void *one, ck_ulong one_size, const void *other, ck_ulong other_size)
{
    struct message both = {0};
    if (put_if_readable(&both, one, one_size, VALUE_LIMIT) &&
        put_if_readable(&both, other, other_size, MESSAGE_LIMIT / 2) && both.status == CKR_OK) {
        message_put_string(request, both.data, both.size);
    } else {
        message_put_number(request, CK_UNAVAILABLE_INFORMATION);
    }
    message_free(&both);
}

static void put_gcm(struct message *request, const struct ck_mechanism *mechanism)
{
    struct ck_gcm_start start;
    struct ck_gcm_end end;
    memcpy(&start, mechanism->parameter, sizeof start);
    memcpy(&end, (const char *)mechanism->parameter + mechanism->size - sizeof end, sizeof end);
    put_two(request, start.iv, start.iv_size, end.aad, end.aad_size);
}

static void put_rsa_aes(struct message *request, const struct ck_mechanism *mechanism)
{
    struct ck_rsa_aes_parameters wrapping;
    memcpy(&wrapping, mechanism->parameter, sizeof wrapping);
    const struct ck_oaep_parameters *oaep = wrapping.oaep;
    put_two(request, oaep, sizeof *oaep, oaep != NULL ? oaep->label : NULL, oaep != NULL ? oaep->label_size : 0);
}

/* The type, the parameter as it lies in memory, and the string that it points to. */
static void put_mechanism(struct message *request, const struct ck_mechanism *mechanism)
{
    if (mechanism == NULL) {
        message_put_number(request, CK_UNAVAILABLE_INFORMATION);
        return;
    }
    struct ck_oaep_parameters oaep;
    struct ck_ecdh_parameters ecdh;
    struct ck_sign_context signing;
    message_put_number(request, mechanism->type == CK_UNAVAILABLE_INFORMATION ? mechanism->type - 1 : mechanism->type);
    const bool is_readable = put_if_readable(request, mechanism->parameter, mechanism->size, PARAMETER_LIMIT);
    if (is_readable && mechanism->type == CKM_RSA_PKCS_OAEP && mechanism->size == sizeof oaep) {
        memcpy(&oaep, mechanism->parameter, sizeof oaep);
        put_if_readable(request, oaep.label, oaep.label_size, VALUE_LIMIT);
    } else if (is_readable && mechanism->type == CKM_ECDH1_DERIVE && mechanism->size == sizeof ecdh) {
        memcpy(&ecdh, mechanism->parameter, sizeof ecdh);
        put_if_readable(request, ecdh.peer, ecdh.peer_size, VALUE_LIMIT);
    } else if (is_readable && mechanism->type == CKM_ML_DSA && mechanism->size == sizeof signing) {
        memcpy(&signing, mechanism->parameter, sizeof signing);
        put_if_readable(request, signing.context, signing.context_size, VALUE_LIMIT);
    } else if (is_readable && mechanism->type == CKM_AES_GCM &&
               (mechanism->size == GCM_BYTES || mechanism->size == GCM_BYTES + sizeof(ck_ulong))) {
        put_gcm(request, mechanism);
    } else if (is_readable && mechanism->type == CKM_RSA_AES_KEY_WRAP &&
               mechanism->size == sizeof(struct ck_rsa_aes_parameters)) {
        put_rsa_aes(request, mechanism);
    } else {
        message_put_number(request, 0);
    }
}

static bool is_template(ck_ulong type)
{
    return type >= CKA_WRAP_TEMPLATE && type <= CKA_DERIVE_TEMPLATE;
}

static void put_value(struct message *request, const struct ck_attribute *attribute)
{
    if (attribute->size > VALUE_LIMIT) {
        refuse(request, CKR_ATTRIBUTE_VALUE_INVALID);
    }
    put_bytes(request, attribute->value, attribute->size);
}

/* An attribute whose value is a template goes as one string, of that template's types and strings. */
static void put_inner_template(struct message *request, const struct ck_attribute *outer)
{
    const struct ck_attribute *attributes = outer->value;
    const ck_ulong count = outer->size / sizeof *attributes;
    struct message inner = {0};
    if ((attributes == NULL && count != 0) || count > TEMPLATE_LIMIT || outer->size % sizeof *attributes != 0) {
        refuse(request, CKR_ATTRIBUTE_VALUE_INVALID);
        return;
    }
    for (ck_ulong i = 0; i < count; i++) {
        message_put_number(&inner, attributes[i].type);
        put_value(&inner, &attributes[i]);
    }
    refuse(request, inner.status);
    message_put_string(request, inner.data, inner.size);
    message_free(&inner);
}

static void put_attributes(struct message *request, const struct argument *argument)
{
    const struct ck_attribute *attributes = argument->in;
    if ((attributes == NULL && argument->count != 0) || argument->count > TEMPLATE_LIMIT) {
        refuse(request, CKR_ARGUMENTS_BAD);
        return;
    }
    message_put_number(request, argument->count);
    for (ck_ulong i = 0; i < argument->count; i++) {
        message_put_number(request, attributes[i].type);
        if (argument->kind == ARGUMENT_TEMPLATE) {
            (is_template(attributes[i].type) ? put_inner_template : put_value)(request, &attributes[i]);
        }
    }
}

static void put_argument(struct message *request, const struct argument *argument)
{
    switch (argument->kind) {
    case ARGUMENT_SLOT:
        break;
    case ARGUMENT_NUMBER:
        message_put_number(request, argument->count);
        break;
    case ARGUMENT_BYTES:
        put_bytes(request, argument->in, argument->count);
        break;
    case ARGUMENT_MECHANISM:
        put_mechanism(request, argument->in);
        break;
    case ARGUMENT_TEMPLATE:
    case ARGUMENT_QUERY:
        put_attributes(request, argument);
        break;
    case ARGUMENT_FIXED:
    case ARGUMENT_AT_MOST:
        if ((argument->out == NULL && argument->count != 0) ||
            (argument->kind == ARGUMENT_AT_MOST && argument->length == NULL)) {
            refuse(request, CKR_ARGUMENTS_BAD);
        }
        break;
    case ARGUMENT_SIZED:
        if (argument->length == NULL) {
            refuse(request, CKR_ARGUMENTS_BAD);
        } else {
            message_put_number(request, argument->out != NULL);
            message_put_number(request, argument->out != NULL ? *argument->length : 0);
        }
        break;
    }
}

static ck_rv give_value(struct ck_attribute *attribute, const void *value, ck_ulong size)
{
    const bool is_short = attribute->value != NULL && size > attribute->size;
    if (attribute->value != NULL && !is_short) {
        memcpy(attribute->value, value, size);
    }
    attribute->size = is_short ? CK_UNAVAILABLE_INFORMATION : size;
    return is_short ? CKR_BUFFER_TOO_SMALL : CKR_OK;
}

/* Fills the caller's array of attributes, with the types and then as any query. */
static ck_rv give_inner_template(struct ck_attribute *outer, const void *value, ck_ulong size)
{
    struct message inner = {.data = (unsigned char *)value, .size = size};
    struct ck_attribute *attributes = outer->value;
    ck_ulong count = 0;
    ck_rv result = CKR_OK;
    for (; inner.position != inner.size; count++) {
        const ck_ulong type = message_take_number(&inner), part_size = message_take_number(&inner);
        const void *part = message_take(&inner, part_size);
        if (part == NULL) {
            return CKR_DEVICE_ERROR;
        }
        if (attributes != NULL && count < outer->size / sizeof *attributes) {
            attributes[count].type = type;
            result = give_value(&attributes[count], part, part_size) == CKR_OK ? result : CKR_BUFFER_TOO_SMALL;
        }
    }
    const bool is_short = attributes != NULL && count > outer->size / sizeof *attributes;
    outer->size = is_short ? CK_UNAVAILABLE_INFORMATION : count * sizeof *attributes;
    return is_short ? CKR_BUFFER_TOO_SMALL : result;
}

/* Goes on after an attribute that it cannot give. */
static ck_rv take_attributes(struct message *reply, struct ck_attribute *attributes, ck_ulong count)
{
    ck_rv result = CKR_OK;
    for (struct ck_attribute *attribute = attributes; count != 0; attribute++, count--) {
        ck_rv status = message_take_number(reply);
        const ck_ulong size = message_take_number(reply);
        const void *value = message_take(reply, size);
        if (value == NULL) {
            return CKR_DEVICE_ERROR;
        }
        if (status == CKR_OK) {
            status = (is_template(attribute->type) ? give_inner_template : give_value)(attribute, value, size);
        } else {
            attribute->size = CK_UNAVAILABLE_INFORMATION;
        }
        result = result == CKR_OK ? status : result;
    }
    return result;
}

static ck_rv take_items(struct message *reply, void *buffer, ck_ulong count, ck_ulong room, ck_ulong item_size)
{
    const void *items = count <= room && count <= MESSAGE_LIMIT ? message_take(reply, count * item_size) : NULL;
    if (items != NULL && count != 0) {
        memcpy(buffer, items, count * item_size);
    }
    return items != NULL ? CKR_OK : CKR_DEVICE_ERROR;
}

static ck_rv take_result(struct message *reply, const struct argument *argument, ck_rv status)
{
    if (argument->kind == ARGUMENT_SIZED && (status == CKR_OK || status == CKR_BUFFER_TOO_SMALL)) {
        const ck_ulong count = message_take_number(reply);
        if (status == CKR_OK && argument->out != NULL) {
            status = take_items(reply, argument->out, count, *argument->length, argument->item_size);
        }
        *argument->length = count;
        return status;
    }
    if (status != CKR_OK) {
        return status;
    }
    switch (argument->kind) {
    case ARGUMENT_QUERY:
        return take_attributes(reply, argument->out, argument->count);
    case ARGUMENT_FIXED:
        return take_items(reply, argument->out, argument->count, argument->count, 1);
    case ARGUMENT_AT_MOST:
        *argument->length = message_take_number(reply);
        return take_items(reply, argument->out, *argument->length, argument->count, argument->item_size);
    default:
        return CKR_OK;
    }
}

static void begin(struct message *request, const char *function, ck_rv refusal)
{
    message_put_string(request, function, strlen(function));
    message_put_number(request, refusal);
}

ck_rv forward(const char *function, const struct argument *arguments, unsigned count)
{
    const bool about_slot = arguments[0].kind == ARGUMENT_SLOT;
    if (!connection_is_started()) {
        return CKR_CRYPTOKI_NOT_INITIALIZED;
    }
    if (about_slot && arguments[0].count != 0) {
        return CKR_SLOT_ID_INVALID;
    }
    struct message request = {0}, reply = {0};
    begin(&request, function, CKR_OK);
    for (unsigned i = 0; i < count; i++) {
        put_argument(&request, &arguments[i]);
    }
    const ck_rv refusal = request.status;
    if (refusal != CKR_OK) {
        /* The daemon hears of it all the same, since it ends the session's operation. */
        message_free(&request);
        begin(&request, function, refusal);
        put_argument(&request, &arguments[0]);
    }
    ck_rv status = request.status;
    if (status == CKR_OK) {
        status = about_slot && refusal != CKR_OK ? refusal : connection_exchange(&request, &reply, about_slot);
    }
    if (status == CKR_OK) {
        status = message_take_number(&reply);
        for (unsigned i = 0; i < count && refusal == CKR_OK; i++) {
            status = take_result(&reply, &arguments[i], status);
        }
        status = reply.status != CKR_OK ? reply.status : status;
    }
    message_free(&request);
    message_free(&reply);
    return status == CKR_OK ? refusal : status;
}
