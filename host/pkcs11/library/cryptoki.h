/* What the library needs of PKCS #11's declarations. It passes most values on without reading them. */
#pragma once

typedef unsigned long ck_ulong;
typedef unsigned long ck_rv;

enum {
    CKR_OK = 0x00,
    CKR_HOST_MEMORY = 0x02,
    CKR_SLOT_ID_INVALID = 0x03,
    CKR_ARGUMENTS_BAD = 0x07,
    CKR_ATTRIBUTE_VALUE_INVALID = 0x13,
    CKR_DATA_LEN_RANGE = 0x21,
    CKR_DEVICE_ERROR = 0x30,
    CKR_DEVICE_REMOVED = 0x32,
    CKR_FUNCTION_NOT_PARALLEL = 0x51,
    CKR_FUNCTION_NOT_SUPPORTED = 0x54,
    CKR_SESSION_HANDLE_INVALID = 0xB3,
    CKR_TOKEN_NOT_PRESENT = 0xE0,
    CKR_BUFFER_TOO_SMALL = 0x150,
    CKR_CRYPTOKI_NOT_INITIALIZED = 0x190,
    CKR_CRYPTOKI_ALREADY_INITIALIZED = 0x191,
};
enum { CKF_TOKEN_PRESENT = 1, CKF_REMOVABLE_DEVICE = 2, CKF_HW_SLOT = 4 };
enum { CKM_RSA_PKCS_OAEP = 0x09, CKM_ECDH1_DERIVE = 0x1050, CKM_RSA_AES_KEY_WRAP = 0x1054, CKM_AES_GCM = 0x1087 };
enum { CKM_ML_DSA = 0x1D };
enum { CKA_WRAP_TEMPLATE = 0x40000211, CKA_DERIVE_TEMPLATE = 0x40000213 }; /* CKA_UNWRAP_TEMPLATE lies between. */
#define CK_UNAVAILABLE_INFORMATION (~0UL)

struct ck_version {
    unsigned char major, minor;
};

struct ck_info {
    struct ck_version cryptoki_version;
    char manufacturer[32];
    ck_ulong flags;
    char description[32];
    struct ck_version library_version;
};

struct ck_slot_info {
    char description[64], manufacturer[32];
    ck_ulong flags;
    struct ck_version hardware_version, firmware_version;
};

struct ck_token_info {
    char label[32], manufacturer[32], model[16], serial_number[16];
    ck_ulong flags, counts_and_limits[10];
    struct ck_version hardware_version, firmware_version;
    char time[16];
};

struct ck_session_info {
    ck_ulong slot, state, flags, device_error;
};

struct ck_mechanism_info {
    ck_ulong least_key_size, most_key_size, flags;
};

struct ck_attribute {
    ck_ulong type;
    void *value;
    ck_ulong size;
};

struct ck_mechanism {
    ck_ulong type;
    const void *parameter;
    ck_ulong size;
};

struct ck_oaep_parameters {
    ck_ulong hash, mask_function, source;
    const void *label;
    ck_ulong label_size;
};

struct ck_ecdh_parameters {
    ck_ulong kdf, shared_size;
    const void *shared;
    ck_ulong peer_size;
    const void *peer;
};

struct ck_sign_context {
    ck_ulong hedging;
    const void *context;
    ck_ulong context_size;
};

struct ck_rsa_aes_parameters {
    ck_ulong aes_bits;
    const struct ck_oaep_parameters *oaep;
};

/* CK_GCM_PARAMS is these two. Its header has `ulIvBits` between them, and the text of version 2.40 does not. */
struct ck_gcm_start {
    const void *iv;
    ck_ulong iv_size;
};

struct ck_gcm_end {
    const void *aad;
    ck_ulong aad_size, tag_bits;
};

struct ck_initialize_arguments {
    void *mutex_functions[4];
    ck_ulong flags;
    void *reserved;
};

struct ck_interface {
    const char *name;
    const void *functions;
    ck_ulong flags;
};
