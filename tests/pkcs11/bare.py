"""The library called bare, through its list of functions. The standard's numbers here are not the product's."""

import ctypes
from ctypes import byref, c_ulong, c_void_p, create_string_buffer
from enum import IntEnum

from pkcs11 import Attribute, KeyType, Mechanism, ObjectClass

from tests.pkcs11.rig import PIN

_FUNCTIONS = """Initialize Finalize GetInfo GetFunctionList GetSlotList GetSlotInfo GetTokenInfo GetMechanismList
    GetMechanismInfo InitToken InitPIN SetPIN OpenSession CloseSession CloseAllSessions GetSessionInfo GetOperationState
    SetOperationState Login Logout CreateObject CopyObject DestroyObject GetObjectSize GetAttributeValue
    SetAttributeValue FindObjectsInit FindObjects FindObjectsFinal EncryptInit Encrypt EncryptUpdate EncryptFinal
    DecryptInit Decrypt DecryptUpdate DecryptFinal DigestInit Digest DigestUpdate DigestKey DigestFinal SignInit Sign
    SignUpdate SignFinal SignRecoverInit SignRecover VerifyInit Verify VerifyUpdate VerifyFinal VerifyRecoverInit
    VerifyRecover DigestEncryptUpdate DecryptDigestUpdate SignEncryptUpdate DecryptVerifyUpdate GenerateKey
    GenerateKeyPair WrapKey UnwrapKey DeriveKey SeedRandom GenerateRandom"""
_PLACES = {name: place for place, name in enumerate(_FUNCTIONS.split())}
_ATTRIBUTES = {each.name.lower(): each.value for each in Attribute}
_ATTRIBUTES |= {"kind": 0, "name_hash_algorithm": 0x8C, "public_key_info": 0x129}
_ROOM = 1 << 18

DATA, CERTIFICATE, PUBLIC, PRIVATE, SECRET = map(ObjectClass, range(5))
P256 = bytes.fromhex("06082a8648ce3d030107")


class Code(IntEnum):
    OK = 0
    SLOT_ID_INVALID = 0x03
    ARGUMENTS_BAD = 0x07
    ATTRIBUTE_READ_ONLY = 0x10
    ATTRIBUTE_SENSITIVE = 0x11
    ATTRIBUTE_TYPE_INVALID = 0x12
    ATTRIBUTE_VALUE_INVALID = 0x13
    DATA_LEN_RANGE = 0x21
    DEVICE_ERROR = 0x30
    DEVICE_MEMORY = 0x31
    DEVICE_REMOVED = 0x32
    ENCRYPTED_DATA_INVALID = 0x40
    ENCRYPTED_DATA_LEN_RANGE = 0x41
    FUNCTION_NOT_SUPPORTED = 0x54
    KEY_HANDLE_INVALID = 0x60
    KEY_SIZE_RANGE = 0x62
    KEY_FUNCTION_NOT_PERMITTED = 0x68
    KEY_NOT_WRAPPABLE = 0x69
    KEY_UNEXTRACTABLE = 0x6A
    MECHANISM_INVALID = 0x70
    MECHANISM_PARAM_INVALID = 0x71
    OBJECT_HANDLE_INVALID = 0x82
    OPERATION_ACTIVE = 0x90
    OPERATION_NOT_INITIALIZED = 0x91
    PIN_INCORRECT = 0xA0
    PIN_LOCKED = 0xA4
    SESSION_HANDLE_INVALID = 0xB3
    SIGNATURE_INVALID = 0xC0
    TEMPLATE_INCONSISTENT = 0xD1
    TOKEN_NOT_PRESENT = 0xE0
    USER_NOT_LOGGED_IN = 0x101
    WRAPPED_KEY_INVALID = 0x110
    WRAPPED_KEY_LEN_RANGE = 0x112
    BUFFER_TOO_SMALL = 0x150
    CRYPTOKI_NOT_INITIALIZED = 0x190
    CRYPTOKI_ALREADY_INITIALIZED = 0x191
    FUNCTION_REJECTED = 0x200


class Refused(Exception):
    def __init__(self, status):
        self.status = next((code for code in Code if code == status), status)
        super().__init__(repr(self.status))


def words(*values):
    """A structure of numbers and pointers. It keeps alive what it points to."""
    held = [create_string_buffer(each, len(each)) if isinstance(each, bytes) else each for each in values]
    made = (c_ulong * len(held))(*(each if isinstance(each, int) else ctypes.addressof(each) for each in held))
    made.held = held
    return made


def encoded(value):
    """A dictionary is a template within a template."""
    if isinstance(value, dict):
        return template(value)[0]
    if isinstance(value, int):
        return bytes([value]) if isinstance(value, bool) else bytes(c_ulong(value))
    return value.encode() if isinstance(value, str) else value


def template(attributes):
    """The array and its length."""
    values = {_ATTRIBUTES[name]: encoded(value) for name, value in attributes.items()}
    return words(*(each for name, value in values.items() for each in (name, value, len(bytes(value))))), len(values)


def mechanism(name, parameter=b""):
    return words(name if isinstance(name, int) else Mechanism[name], parameter, len(bytes(parameter)))


def status_of(call, *arguments, **options):
    try:
        call(*arguments, **options)
    except Refused as refusal:
        return refusal.status
    return Code.OK


class Library:
    def __init__(self, path):
        self._list = ctypes.POINTER(c_void_p)()
        assert ctypes.CDLL(path).C_GetFunctionList(byref(self._list)) == Code.OK

    def __getattr__(self, name):
        function = ctypes.CFUNCTYPE(c_ulong)(self._list[1 + _PLACES[name]])
        return lambda *values: function(*(c_ulong(each) if isinstance(each, int) else each for each in values))

    def token_info(self):
        """The serial number and the flags."""
        info = create_string_buffer(256)
        assert self.GetTokenInfo(0, info) == Code.OK
        return info[80:96], c_ulong.from_buffer(info, 96).value


class Session:
    """Attributes are keywords, `kind` being the class. A call that fails raises `Refused`."""

    def __init__(self, library, pin=PIN):
        self.library, self.handle = library, c_ulong()
        assert library.OpenSession(0, 6, None, None, byref(self.handle)) == Code.OK
        if pin:
            self.log_in(pin)

    def call(self, name, *arguments):
        if status := getattr(self.library, name)(self.handle, *arguments):
            raise Refused(status)

    def log_in(self, pin=PIN):
        self.call("Login", 1, pin.encode(), len(pin))

    def made(self, name, *arguments):
        self.call(name, *arguments, byref(handle := c_ulong()))
        return handle.value

    def output(self, name, *arguments):
        """It asks for the size first, and gives no more room than that."""
        self.call(name, *arguments, None, byref(size := c_ulong()))
        self.call(name, *arguments, buffer := create_string_buffer(size.value + 1), byref(size))
        return buffer[: size.value]

    def find(self, **attributes):
        handles, count = (c_ulong * 4096)(), c_ulong()
        self.call("FindObjectsInit", *template(attributes))
        self.call("FindObjects", handles, len(handles), byref(count))
        self.call("FindObjectsFinal")
        return handles[: count.value]

    def one(self, **attributes):
        (handle,) = self.find(**attributes)
        return handle

    def get(self, item, name):
        query = words(_ATTRIBUTES[name], buffer := create_string_buffer(_ROOM), _ROOM)
        self.call("GetAttributeValue", item, query, 1)
        return buffer[: query[2]]

    def has(self, item, **attributes):
        return {name: self.get(item, name) for name in attributes} == {k: encoded(v) for k, v in attributes.items()}

    def set(self, item, **attributes):
        self.call("SetAttributeValue", item, *template(attributes))

    def create(self, **attributes):
        return self.made("CreateObject", *template(attributes))

    def copy(self, item, **attributes):
        return self.made("CopyObject", item, *template(attributes))

    def destroy(self, item):
        self.call("DestroyObject", item)

    def secret(self, key_type, value, **attributes):
        return self.create(kind=SECRET, key_type=KeyType[key_type], value=value, **attributes)

    def certificate(self, der, **attributes):
        return self.create(kind=CERTIFICATE, certificate_type=0, value=der, **{"token": True} | attributes)

    def generate(self, name, **attributes):
        return self.made("GenerateKey", mechanism(name), *template(attributes))

    def generate_pair(self, public=None, **private):
        """On P-256. Gives the public key, and the private one."""
        public = {"ec_params": P256, "token": private.get("token", False)} | (public or {})
        arguments = (mechanism("EC_KEY_PAIR_GEN"), *template(public), *template(private), byref(first := c_ulong()))
        second = self.made("GenerateKeyPair", *arguments)
        return first.value, second

    def run(self, use, how, key, data):
        """`use` is Encrypt, Decrypt or Sign. A list goes in parts."""
        self.call(f"{use}Init", how, key)
        if isinstance(data, bytes):
            return self.output(use, data, len(data))
        update = self.call if use == "Sign" else self.output
        return b"".join(update(f"{use}Update", part, len(part)) or b"" for part in data) + self.output(f"{use}Final")

    def verify(self, how, key, data, signature):
        self.call("VerifyInit", how, key)
        self.call("Verify", data, len(data), signature, len(signature))

    def wrap(self, how, under, key):
        return self.output("WrapKey", how, under, key)

    def unwrap(self, how, under, wrapped, **attributes):
        return self.made("UnwrapKey", how, under, wrapped, len(wrapped), *template(attributes))
