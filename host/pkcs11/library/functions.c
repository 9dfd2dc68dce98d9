/* The functions of PKCS #11. Those about the library and the slot are answered here, and the others by the daemon. */
#include <string.h>

#include "connection.h"
#include "forward.h"

#define EXPORTED __attribute__((visibility("default")))

EXPORTED ck_rv C_GetFunctionList(const void **list);
EXPORTED ck_rv C_GetInterfaceList(struct ck_interface *list, ck_ulong *count);
EXPORTED ck_rv C_GetInterface(const char *name, const struct ck_version *version, const struct ck_interface **interface,
                              ck_ulong flags);

static void pad(char *field, size_t size, const char *text)
{
    for (size_t i = 0; i < size; i++) {
        field[i] = (char)(*text != '\0' ? *text++ : ' ');
    }
}

static ck_rv require(bool are_arguments_good)
{
    if (!connection_is_started()) {
        return CKR_CRYPTOKI_NOT_INITIALIZED;
    }
    return are_arguments_good ? CKR_OK : CKR_ARGUMENTS_BAD;
}

/* The system's locks serve every caller. One that offers only its own runs on the system's threads all the same. */
static ck_rv C_Initialize(const struct ck_initialize_arguments *options)
{
    unsigned given = 0;
    for (unsigned i = 0; options != NULL && i < 4; i++) {
        given += options->mutex_functions[i] != NULL;
    }
    return given % 4 != 0 || (options != NULL && options->reserved != NULL) ? CKR_ARGUMENTS_BAD : connection_start();
}

static ck_rv C_Finalize(const void *reserved)
{
    return reserved != NULL ? CKR_ARGUMENTS_BAD : connection_stop();
}

static ck_rv describe_library(struct ck_info *info, struct ck_version version)
{
    const ck_rv status = require(info != NULL);
    if (status == CKR_OK) {
        *info = (struct ck_info){.cryptoki_version = version, .library_version = {1, 0}};
        pad(info->manufacturer, sizeof info->manufacturer, "MonPro");
        pad(info->description, sizeof info->description, "MonPro PKCS #11 library");
    }
    return status;
}

static ck_rv get_info_2(struct ck_info *info)
{
    return describe_library(info, (struct ck_version){2, 40});
}

static ck_rv get_info_3(struct ck_info *info)
{
    return describe_library(info, (struct ck_version){3, 0});
}

static ck_rv get_info_3_2(struct ck_info *info)
{
    return describe_library(info, (struct ck_version){3, 2});
}

static ck_rv C_GetTokenInfo(ck_ulong slot, struct ck_token_info *info)
{
    FORWARD(SLOT(slot), RESULT(info));
}

static ck_rv C_GetMechanismList(ck_ulong slot, ck_ulong *types, ck_ulong *count)
{
    FORWARD(SLOT(slot), SIZED(types, count));
}

static ck_rv C_GetMechanismInfo(ck_ulong slot, ck_ulong type, struct ck_mechanism_info *info)
{
    FORWARD(SLOT(slot), NUMBER(type), RESULT(info));
}

static ck_rv C_SetPIN(ck_ulong session, const unsigned char *old_pin, ck_ulong old_pin_size,
                      const unsigned char *new_pin, ck_ulong new_pin_size)
{
    FORWARD(NUMBER(session), BYTES(old_pin, old_pin_size), BYTES(new_pin, new_pin_size));
}

static ck_rv C_OpenSession(ck_ulong slot, ck_ulong flags, void *application, void *notify, ck_ulong *session)
{
    (void)application;
    (void)notify;
    FORWARD(SLOT(slot), NUMBER(flags), RESULT(session));
}

static ck_rv C_CloseSession(ck_ulong session)
{
    FORWARD(NUMBER(session));
}

static ck_rv C_CloseAllSessions(ck_ulong slot)
{
    FORWARD(SLOT(slot));
}

static ck_rv C_GetSessionInfo(ck_ulong session, struct ck_session_info *info)
{
    FORWARD(NUMBER(session), RESULT(info));
}

static ck_rv C_Login(ck_ulong session, ck_ulong user_type, const unsigned char *pin, ck_ulong pin_size)
{
    FORWARD(NUMBER(session), NUMBER(user_type), BYTES(pin, pin_size));
}

static ck_rv C_LoginUser(ck_ulong session, ck_ulong user_type, const unsigned char *pin, ck_ulong pin_size,
                         const unsigned char *name, ck_ulong name_size)
{
    FORWARD(NUMBER(session), NUMBER(user_type), BYTES(pin, pin_size), BYTES(name, name_size));
}

static ck_rv C_Logout(ck_ulong session)
{
    FORWARD(NUMBER(session));
}

static ck_rv C_SessionCancel(ck_ulong session, ck_ulong flags)
{
    FORWARD(NUMBER(session), NUMBER(flags));
}

static ck_rv C_CreateObject(ck_ulong session, const struct ck_attribute *attributes, ck_ulong count, ck_ulong *object)
{
    FORWARD(NUMBER(session), TEMPLATE(attributes, count), RESULT(object));
}

static ck_rv C_CopyObject(ck_ulong session, ck_ulong object, const struct ck_attribute *attributes, ck_ulong count,
                          ck_ulong *copy)
{
    FORWARD(NUMBER(session), NUMBER(object), TEMPLATE(attributes, count), RESULT(copy));
}

static ck_rv C_DestroyObject(ck_ulong session, ck_ulong object)
{
    FORWARD(NUMBER(session), NUMBER(object));
}

static ck_rv C_GetObjectSize(ck_ulong session, ck_ulong object, ck_ulong *size)
{
    FORWARD(NUMBER(session), NUMBER(object), RESULT(size));
}

static ck_rv C_GetAttributeValue(ck_ulong session, ck_ulong object, struct ck_attribute *attributes, ck_ulong count)
{
    FORWARD(NUMBER(session), NUMBER(object), QUERY(attributes, count));
}

static ck_rv C_SetAttributeValue(ck_ulong session, ck_ulong object, const struct ck_attribute *attributes,
                                 ck_ulong count)
{
    FORWARD(NUMBER(session), NUMBER(object), TEMPLATE(attributes, count));
}

static ck_rv C_FindObjectsInit(ck_ulong session, const struct ck_attribute *attributes, ck_ulong count)
{
    FORWARD(NUMBER(session), TEMPLATE(attributes, count));
}

static ck_rv C_FindObjects(ck_ulong session, ck_ulong *objects, ck_ulong most, ck_ulong *count)
{
    FORWARD(NUMBER(session), NUMBER(most), AT_MOST(objects, most, count));
}

static ck_rv C_FindObjectsFinal(ck_ulong session)
{
    FORWARD(NUMBER(session));
}

static ck_rv C_EncryptInit(ck_ulong session, const struct ck_mechanism *mechanism, ck_ulong key)
{
    FORWARD(NUMBER(session), MECHANISM(mechanism), NUMBER(key));
}

static ck_rv C_Encrypt(ck_ulong session, const unsigned char *data, ck_ulong data_size, unsigned char *ciphertext,
                       ck_ulong *ciphertext_size)
{
    FORWARD(NUMBER(session), BYTES(data, data_size), SIZED(ciphertext, ciphertext_size));
}

static ck_rv C_EncryptUpdate(ck_ulong session, const unsigned char *part, ck_ulong part_size, unsigned char *ciphertext,
                             ck_ulong *ciphertext_size)
{
    FORWARD(NUMBER(session), BYTES(part, part_size), SIZED(ciphertext, ciphertext_size));
}

static ck_rv C_EncryptFinal(ck_ulong session, unsigned char *ciphertext, ck_ulong *ciphertext_size)
{
    FORWARD(NUMBER(session), SIZED(ciphertext, ciphertext_size));
}

static ck_rv C_DecryptInit(ck_ulong session, const struct ck_mechanism *mechanism, ck_ulong key)
{
    FORWARD(NUMBER(session), MECHANISM(mechanism), NUMBER(key));
}

static ck_rv C_Decrypt(ck_ulong session, const unsigned char *ciphertext, ck_ulong ciphertext_size, unsigned char *data,
                       ck_ulong *data_size)
{
    FORWARD(NUMBER(session), BYTES(ciphertext, ciphertext_size), SIZED(data, data_size));
}

static ck_rv C_DecryptUpdate(ck_ulong session, const unsigned char *part, ck_ulong part_size, unsigned char *data,
                             ck_ulong *data_size)
{
    FORWARD(NUMBER(session), BYTES(part, part_size), SIZED(data, data_size));
}

static ck_rv C_DecryptFinal(ck_ulong session, unsigned char *data, ck_ulong *data_size)
{
    FORWARD(NUMBER(session), SIZED(data, data_size));
}

static ck_rv C_DigestInit(ck_ulong session, const struct ck_mechanism *mechanism)
{
    FORWARD(NUMBER(session), MECHANISM(mechanism));
}

static ck_rv C_Digest(ck_ulong session, const unsigned char *data, ck_ulong data_size, unsigned char *digest,
                      ck_ulong *digest_size)
{
    FORWARD(NUMBER(session), BYTES(data, data_size), SIZED(digest, digest_size));
}

static ck_rv C_DigestUpdate(ck_ulong session, const unsigned char *part, ck_ulong part_size)
{
    FORWARD(NUMBER(session), BYTES(part, part_size));
}

static ck_rv C_DigestFinal(ck_ulong session, unsigned char *digest, ck_ulong *digest_size)
{
    FORWARD(NUMBER(session), SIZED(digest, digest_size));
}

static ck_rv C_SignInit(ck_ulong session, const struct ck_mechanism *mechanism, ck_ulong key)
{
    FORWARD(NUMBER(session), MECHANISM(mechanism), NUMBER(key));
}

static ck_rv C_Sign(ck_ulong session, const unsigned char *data, ck_ulong data_size, unsigned char *signature,
                    ck_ulong *signature_size)
{
    FORWARD(NUMBER(session), BYTES(data, data_size), SIZED(signature, signature_size));
}

static ck_rv C_SignUpdate(ck_ulong session, const unsigned char *part, ck_ulong part_size)
{
    FORWARD(NUMBER(session), BYTES(part, part_size));
}

static ck_rv C_SignFinal(ck_ulong session, unsigned char *signature, ck_ulong *signature_size)
{
    FORWARD(NUMBER(session), SIZED(signature, signature_size));
}

static ck_rv C_VerifyInit(ck_ulong session, const struct ck_mechanism *mechanism, ck_ulong key)
{
    FORWARD(NUMBER(session), MECHANISM(mechanism), NUMBER(key));
}

static ck_rv C_Verify(ck_ulong session, const unsigned char *data, ck_ulong data_size, const unsigned char *signature,
                      ck_ulong signature_size)
{
    FORWARD(NUMBER(session), BYTES(data, data_size), BYTES(signature, signature_size));
}

static ck_rv C_VerifyUpdate(ck_ulong session, const unsigned char *part, ck_ulong part_size)
{
    FORWARD(NUMBER(session), BYTES(part, part_size));
}

static ck_rv C_VerifyFinal(ck_ulong session, const unsigned char *signature, ck_ulong signature_size)
{
    FORWARD(NUMBER(session), BYTES(signature, signature_size));
}

static ck_rv C_GenerateKey(ck_ulong session, const struct ck_mechanism *mechanism,
                           const struct ck_attribute *attributes, ck_ulong count, ck_ulong *key)
{
    FORWARD(NUMBER(session), MECHANISM(mechanism), TEMPLATE(attributes, count), RESULT(key));
}

static ck_rv C_GenerateKeyPair(ck_ulong session, const struct ck_mechanism *mechanism,
                               const struct ck_attribute *public, ck_ulong public_count,
                               const struct ck_attribute *private, ck_ulong private_count, ck_ulong *public_key,
                               ck_ulong *private_key)
{
    FORWARD(NUMBER(session), MECHANISM(mechanism), TEMPLATE(public, public_count), TEMPLATE(private, private_count),
            RESULT(public_key), RESULT(private_key));
}

static ck_rv C_WrapKey(ck_ulong session, const struct ck_mechanism *mechanism, ck_ulong wrapping_key, ck_ulong key,
                       unsigned char *wrapped, ck_ulong *wrapped_size)
{
    FORWARD(NUMBER(session), MECHANISM(mechanism), NUMBER(wrapping_key), NUMBER(key), SIZED(wrapped, wrapped_size));
}

static ck_rv C_UnwrapKey(ck_ulong session, const struct ck_mechanism *mechanism, ck_ulong unwrapping_key,
                         const unsigned char *wrapped, ck_ulong wrapped_size, const struct ck_attribute *attributes,
                         ck_ulong count, ck_ulong *key)
{
    FORWARD(NUMBER(session), MECHANISM(mechanism), NUMBER(unwrapping_key), BYTES(wrapped, wrapped_size),
            TEMPLATE(attributes, count), RESULT(key));
}

static ck_rv C_DeriveKey(ck_ulong session, const struct ck_mechanism *mechanism, ck_ulong base_key,
                         const struct ck_attribute *attributes, ck_ulong count, ck_ulong *key)
{
    FORWARD(NUMBER(session), MECHANISM(mechanism), NUMBER(base_key), TEMPLATE(attributes, count), RESULT(key));
}

/* A call that only asks for the size makes no key. */
static ck_rv C_EncapsulateKey(ck_ulong session, const struct ck_mechanism *mechanism, ck_ulong public_key,
                              const struct ck_attribute *attributes, ck_ulong count, unsigned char *ciphertext,
                              ck_ulong *ciphertext_size, ck_ulong *key)
{
    FORWARD(NUMBER(session), MECHANISM(mechanism), NUMBER(public_key), TEMPLATE(attributes, count),
            SIZED(ciphertext, ciphertext_size), FIXED(key, ciphertext != NULL ? sizeof *key : 0));
}

static ck_rv C_DecapsulateKey(ck_ulong session, const struct ck_mechanism *mechanism, ck_ulong private_key,
                              const struct ck_attribute *attributes, ck_ulong count, const unsigned char *ciphertext,
                              ck_ulong ciphertext_size, ck_ulong *key)
{
    FORWARD(NUMBER(session), MECHANISM(mechanism), NUMBER(private_key), TEMPLATE(attributes, count),
            BYTES(ciphertext, ciphertext_size), RESULT(key));
}

static ck_rv C_SeedRandom(ck_ulong session, const unsigned char *seed, ck_ulong seed_size)
{
    FORWARD(NUMBER(session), BYTES(seed, seed_size));
}

static ck_rv C_GenerateRandom(ck_ulong session, unsigned char *data, ck_ulong size)
{
    FORWARD(NUMBER(session), NUMBER(size), FIXED(data, size));
}

/* It is no function of the standard's. It costs the device less than C_GetTokenInfo. */
static ck_rv require_token(void)
{
    FORWARD(SLOT(0));
}

static bool has_token(void)
{
    return require_token() == CKR_OK;
}

static ck_rv C_GetSlotList(unsigned char only_with_token, ck_ulong *slots, ck_ulong *count)
{
    ck_rv status = require(count != NULL);
    if (status == CKR_OK) {
        const bool is_listed = !only_with_token || has_token();
        if (is_listed && slots != NULL && *count == 0) {
            status = CKR_BUFFER_TOO_SMALL;
        } else if (is_listed && slots != NULL) {
            slots[0] = 0;
        }
        *count = is_listed;
    }
    return status;
}

static ck_rv C_GetSlotInfo(ck_ulong slot, struct ck_slot_info *info)
{
    const ck_rv status = require(info != NULL);
    if (status != CKR_OK || slot != 0) {
        return status != CKR_OK ? status : CKR_SLOT_ID_INVALID;
    }
    *info = (struct ck_slot_info){.flags = CKF_HW_SLOT | CKF_REMOVABLE_DEVICE | (has_token() ? CKF_TOKEN_PRESENT : 0)};
    pad(info->description, sizeof info->description, "monpro serve");
    pad(info->manufacturer, sizeof info->manufacturer, "MonPro");
    return CKR_OK;
}

/* These two stand for functions of any arguments, which in C are the caller's to remove. */
static ck_rv not_supported(void)
{
    return connection_is_started() ? CKR_FUNCTION_NOT_SUPPORTED : CKR_CRYPTOKI_NOT_INITIALIZED;
}

static ck_rv not_parallel(void)
{
    return connection_is_started() ? CKR_FUNCTION_NOT_PARALLEL : CKR_CRYPTOKI_NOT_INITIALIZED;
}

/* The lists are in the standard's order. */
typedef void (*function)(void);
#define HAS(name) (function)(name)
#define LACKS(name) HAS(not_supported)
#define FUNCTIONS_OF_2(get_info)                                                                                       \
    HAS(C_Initialize), HAS(C_Finalize), HAS(get_info), HAS(C_GetFunctionList), HAS(C_GetSlotList), HAS(C_GetSlotInfo), \
        HAS(C_GetTokenInfo), HAS(C_GetMechanismList), HAS(C_GetMechanismInfo), LACKS(C_InitToken), LACKS(C_InitPIN),   \
        HAS(C_SetPIN), HAS(C_OpenSession), HAS(C_CloseSession), HAS(C_CloseAllSessions), HAS(C_GetSessionInfo),        \
        LACKS(C_GetOperationState), LACKS(C_SetOperationState), HAS(C_Login), HAS(C_Logout), HAS(C_CreateObject),      \
        HAS(C_CopyObject), HAS(C_DestroyObject), HAS(C_GetObjectSize), HAS(C_GetAttributeValue),                       \
        HAS(C_SetAttributeValue), HAS(C_FindObjectsInit), HAS(C_FindObjects), HAS(C_FindObjectsFinal),                 \
        HAS(C_EncryptInit), HAS(C_Encrypt), HAS(C_EncryptUpdate), HAS(C_EncryptFinal), HAS(C_DecryptInit),             \
        HAS(C_Decrypt), HAS(C_DecryptUpdate), HAS(C_DecryptFinal), HAS(C_DigestInit), HAS(C_Digest),                   \
        HAS(C_DigestUpdate), LACKS(C_DigestKey), HAS(C_DigestFinal), HAS(C_SignInit), HAS(C_Sign), HAS(C_SignUpdate),  \
        HAS(C_SignFinal), LACKS(C_SignRecoverInit), LACKS(C_SignRecover), HAS(C_VerifyInit), HAS(C_Verify),            \
        HAS(C_VerifyUpdate), HAS(C_VerifyFinal), LACKS(C_VerifyRecoverInit), LACKS(C_VerifyRecover),                   \
        LACKS(C_DigestEncryptUpdate), LACKS(C_DecryptDigestUpdate), LACKS(C_SignEncryptUpdate),                        \
        LACKS(C_DecryptVerifyUpdate), HAS(C_GenerateKey), HAS(C_GenerateKeyPair), HAS(C_WrapKey), HAS(C_UnwrapKey),    \
        HAS(C_DeriveKey), HAS(C_SeedRandom), HAS(C_GenerateRandom), HAS(not_parallel), HAS(not_parallel),              \
        LACKS(C_WaitForSlotEvent)
#define FUNCTIONS_NEW_IN_3                                                                                             \
    HAS(C_GetInterfaceList), HAS(C_GetInterface), HAS(C_LoginUser), HAS(C_SessionCancel), LACKS(C_MessageEncryptInit), \
        LACKS(C_EncryptMessage), LACKS(C_EncryptMessageBegin), LACKS(C_EncryptMessageNext),                            \
        LACKS(C_MessageEncryptFinal), LACKS(C_MessageDecryptInit), LACKS(C_DecryptMessage),                            \
        LACKS(C_DecryptMessageBegin), LACKS(C_DecryptMessageNext), LACKS(C_MessageDecryptFinal),                       \
        LACKS(C_MessageSignInit), LACKS(C_SignMessage), LACKS(C_SignMessageBegin), LACKS(C_SignMessageNext),           \
        LACKS(C_MessageSignFinal), LACKS(C_MessageVerifyInit), LACKS(C_VerifyMessage), LACKS(C_VerifyMessageBegin),    \
        LACKS(C_VerifyMessageNext), LACKS(C_MessageVerifyFinal)
#define FUNCTIONS_NEW_IN_3_2                                                                                           \
    HAS(C_EncapsulateKey), HAS(C_DecapsulateKey), LACKS(C_VerifySignatureInit), LACKS(C_VerifySignature),              \
        LACKS(C_VerifySignatureUpdate), LACKS(C_VerifySignatureFinal), LACKS(C_GetSessionValidationFlags),             \
        LACKS(C_AsyncComplete), LACKS(C_AsyncGetID), LACKS(C_AsyncJoin), LACKS(C_WrapKeyAuthenticated),                \
        LACKS(C_UnwrapKeyAuthenticated)

/* Not constant, since some callers patch the list that they are given. */
static struct {
    struct ck_version version;
    function functions[68];
} list_2 = {{2, 40}, {FUNCTIONS_OF_2(get_info_2)}};

static struct {
    struct ck_version version;
    function functions[92];
} list_3 = {{3, 0}, {FUNCTIONS_OF_2(get_info_3), FUNCTIONS_NEW_IN_3}};

static struct {
    struct ck_version version;
    function functions[104];
} list_3_2 = {{3, 2}, {FUNCTIONS_OF_2(get_info_3_2), FUNCTIONS_NEW_IN_3, FUNCTIONS_NEW_IN_3_2}};

static const struct ck_interface INTERFACES[] = {
    {"PKCS 11", &list_3_2, 0}, {"PKCS 11", &list_3, 0}, {"PKCS 11", &list_2, 0}};
enum { INTERFACE_COUNT = sizeof INTERFACES / sizeof *INTERFACES };

ck_rv C_GetFunctionList(const void **list)
{
    if (list == NULL) {
        return CKR_ARGUMENTS_BAD;
    }
    *list = &list_2;
    return CKR_OK;
}

ck_rv C_GetInterfaceList(struct ck_interface *list, ck_ulong *count)
{
    if (count == NULL) {
        return CKR_ARGUMENTS_BAD;
    }
    const bool is_short = list != NULL && *count < INTERFACE_COUNT;
    if (list != NULL && !is_short) {
        memcpy(list, INTERFACES, sizeof INTERFACES);
    }
    *count = INTERFACE_COUNT;
    return is_short ? CKR_BUFFER_TOO_SMALL : CKR_OK;
}

ck_rv C_GetInterface(const char *name, const struct ck_version *version, const struct ck_interface **interface,
                     ck_ulong flags)
{
    for (unsigned i = 0; interface != NULL && flags == 0 && i < INTERFACE_COUNT; i++) {
        if ((name == NULL || strcmp(name, INTERFACES[i].name) == 0) &&
            (version == NULL || memcmp(version, INTERFACES[i].functions, sizeof *version) == 0)) {
            *interface = &INTERFACES[i];
            return CKR_OK;
        }
    }
    return CKR_ARGUMENTS_BAD;
}
