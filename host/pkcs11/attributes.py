"""The attributes of each class of object: their types, their defaults, and who may set them."""

from monpro.pkcs11.constants import CKA, CKC_X_509, CKK, CKM, CKO, CKR
from monpro.pkcs11.protocol import ULONG, Malformed, Reader, Template, pack
from monpro.pkcs11.refusals import Refusal, require

Value = bool | int | bytes
Attributes = dict[CKA, Value]


def _named(names: str) -> set[CKA]:
    return {CKA[name] for name in names.split()}


def _all(names: str, value: Value) -> Attributes:
    return dict.fromkeys(_named(names), value)


_OBJECT = _all("TOKEN PRIVATE", False) | _all("MODIFIABLE COPYABLE DESTROYABLE", True) | _all("LABEL", b"")
_DATED = _OBJECT | _all("ID START_DATE END_DATE", b"")
_KEY = _DATED | _all("DERIVE", False) | _all("ALLOWED_MECHANISMS", b"")
DEFAULTS: dict[int, Attributes] = {
    CKO.DATA: _OBJECT | _all("APPLICATION OBJECT_ID VALUE", b""),
    CKO.CERTIFICATE: _DATED
    | _all("TRUSTED", False)
    | _all("CERTIFICATE_CATEGORY JAVA_MIDP_SECURITY_DOMAIN", 0)
    | _all("SUBJECT ISSUER SERIAL_NUMBER URL HASH_OF_SUBJECT_PUBLIC_KEY HASH_OF_ISSUER_PUBLIC_KEY", b"")
    | _all("VALUE CHECK_VALUE PUBLIC_KEY_INFO", b"")
    | {CKA.CERTIFICATE_TYPE: CKC_X_509, CKA.NAME_HASH_ALGORITHM: CKM.SHA_1.value},
    CKO.PUBLIC_KEY: _KEY
    | _all("SUBJECT WRAP_TEMPLATE", b"")
    | _all("ENCRYPT VERIFY VERIFY_RECOVER WRAP ENCAPSULATE TRUSTED", False),
    CKO.PRIVATE_KEY: _KEY
    | _all("SUBJECT UNWRAP_TEMPLATE DERIVE_TEMPLATE", b"")
    | _all("DECRYPT SIGN SIGN_RECOVER UNWRAP DECAPSULATE WRAP_WITH_TRUSTED EXTRACTABLE ALWAYS_AUTHENTICATE", False),
    CKO.SECRET_KEY: _KEY
    | _all("CHECK_VALUE WRAP_TEMPLATE UNWRAP_TEMPLATE DERIVE_TEMPLATE", b"")
    | _all("ENCRYPT DECRYPT SIGN VERIFY WRAP UNWRAP TRUSTED WRAP_WITH_TRUSTED EXTRACTABLE", False)
    | _all("SENSITIVE", True),
}
"""Of the attributes that a template may choose."""

GUARDED = _all("PRIVATE SENSITIVE", True)
"""Every private key has these, whatever its template asked for."""
READABLE = _all("SENSITIVE", False) | _all("EXTRACTABLE", True)
"""A secret key that has these gives its value."""
HISTORY = _named("LOCAL ALWAYS_SENSITIVE NEVER_EXTRACTABLE KEY_GEN_MECHANISM UNIQUE_ID")
RSA_SECRETS = _named("PRIVATE_EXPONENT PRIME_1 PRIME_2 EXPONENT_1 EXPONENT_2 COEFFICIENT")
POLICY_WORDS: dict[int, dict[CKA, str]] = {
    CKO.PRIVATE_KEY: {name: name.name.lower() for name in _named("SIGN DECRYPT DERIVE UNWRAP")},
    CKO.SECRET_KEY: {name: name.name.lower() for name in _named("SIGN ENCRYPT DECRYPT WRAP UNWRAP")}
    | {CKA.VERIFY: "sign"},
}
"""The use in a stored key's policy that each attribute needs."""
_USE_FLAGS = _named(
    "ENCRYPT DECRYPT SIGN SIGN_RECOVER VERIFY VERIFY_RECOVER WRAP UNWRAP DERIVE ENCAPSULATE DECAPSULATE"
)
CHANGEABLE = _USE_FLAGS | _named("LABEL ID SUBJECT ISSUER SERIAL_NUMBER START_DATE END_DATE CERTIFICATE_CATEGORY")
CHANGEABLE_IN_DATA = _named("APPLICATION OBJECT_ID VALUE")
CHANGEABLE_IN_A_COPY = CHANGEABLE | _named("TOKEN PRIVATE")
ONE_WAY = _all("SENSITIVE WRAP_WITH_TRUSTED", True) | _all("EXTRACTABLE MODIFIABLE COPYABLE DESTROYABLE", False)
"""These can change only to this value."""

_FLAGS = {name for table in DEFAULTS.values() for name, value in table.items() if isinstance(value, bool)}
_FLAGS |= _named("LOCAL ALWAYS_SENSITIVE NEVER_EXTRACTABLE")
_NUMBERS = _named(
    "CLASS KEY_TYPE CERTIFICATE_TYPE CERTIFICATE_CATEGORY JAVA_MIDP_SECURITY_DOMAIN MODULUS_BITS VALUE_LEN "
    "KEY_GEN_MECHANISM NAME_HASH_ALGORITHM PARAMETER_SET"
)
_TEMPLATES = _named("WRAP_TEMPLATE UNWRAP_TEMPLATE DERIVE_TEMPLATE")
_DATE_BYTES = 8
BY_NUMBER = {name.value: name for name in CKA}


def policy_words(kind: int, key_type: object) -> dict[CKA, str]:
    """Those of one key. To the device, decapsulating is deriving."""
    renamed = {CKA.DERIVE: CKA.DECAPSULATE} if key_type == CKK.ML_KEM else {}
    return {renamed.get(use, use): word for use, word in POLICY_WORDS.get(kind, {}).items()}


def type_of(name: CKA) -> type[Value]:
    return bool if name in _FLAGS else int if name in _NUMBERS else bytes


def encode(value: Value) -> bytes:
    return value if isinstance(value, bytes) else bytes([value]) if isinstance(value, bool) else pack(value)


def decode(template: Template) -> Attributes:
    attributes: Attributes = {}
    for number, raw in template:
        require(number in BY_NUMBER, CKR.ATTRIBUTE_TYPE_INVALID)
        value = _decode(BY_NUMBER[number], raw)
        require(attributes.setdefault(BY_NUMBER[number], value) == value, CKR.TEMPLATE_INCONSISTENT)
    return attributes


def inner_template(attributes: Attributes, name: CKA) -> Attributes:
    """Of an attribute whose value is a template. The library sends that as its types and strings."""
    reader, template = Reader(string({name: b""} | attributes, name)), Template()
    try:
        while not reader.is_at_end:
            template.append((reader.number(), reader.string()))
    except Malformed:
        raise Refusal(CKR.ATTRIBUTE_VALUE_INVALID) from None
    require(_TEMPLATES.isdisjoint(number for number, _ in template), CKR.ATTRIBUTE_VALUE_INVALID)
    return decode(template)


def string(attributes: Attributes, name: CKA) -> bytes:
    if not isinstance(value := attributes.get(name), bytes):
        raise Refusal(CKR.TEMPLATE_INCOMPLETE)
    return value


def number(attributes: Attributes, name: CKA) -> int:
    if not isinstance(value := attributes.get(name), int):
        raise Refusal(CKR.TEMPLATE_INCOMPLETE)
    return value


def choices(kind: CKO, template: Attributes, material: set[CKA]) -> Attributes:
    """What a new object's template chooses. `material` names the attributes that it is made from.

    One that asks for some uses gets those alone.
    """
    require(template.get(CKA.CLASS, kind) == kind, CKR.TEMPLATE_INCONSISTENT)
    require(HISTORY.isdisjoint(template), CKR.ATTRIBUTE_READ_ONLY)
    fixed = set(GUARDED) if kind == CKO.PRIVATE_KEY else set()
    chosen = {name: template[name] for name in template.keys() - material - fixed - {CKA.CLASS}}
    # Tools send one list of uses for both halves of a pair.
    foreign = chosen.keys() - DEFAULTS[kind].keys()
    require((foreign <= _FLAGS and CKA.DERIVE in DEFAULTS[kind]) or not foreign, CKR.TEMPLATE_INCONSISTENT)
    uses = _USE_FLAGS & DEFAULTS[kind].keys()
    unasked: Attributes = dict.fromkeys(uses, False) if any(map(chosen.get, uses)) else {}
    return unasked | {name: value for name, value in chosen.items() if name not in foreign}


def _decode(name: CKA, raw: bytes) -> Value:
    if name in _FLAGS:
        require(len(raw) == 1, CKR.ATTRIBUTE_VALUE_INVALID)
        return raw != b"\0"
    if name in _NUMBERS:
        require(len(raw) == ULONG.size, CKR.ATTRIBUTE_VALUE_INVALID)
        return int(ULONG.unpack(raw)[0])
    if name in _TEMPLATES:
        inner_template({name: raw}, name)
    if name in (CKA.START_DATE, CKA.END_DATE):
        require(len(raw) in (0, _DATE_BYTES), CKR.ATTRIBUTE_VALUE_INVALID)
    require(name != CKA.ALLOWED_MECHANISMS or len(raw) % ULONG.size == 0, CKR.ATTRIBUTE_VALUE_INVALID)
    return raw
