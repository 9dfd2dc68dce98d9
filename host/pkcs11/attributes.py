"""The attributes of each class of object: their types, their defaults, and who may set them."""

from monpro.pkcs11.constants import CKA, CKC_X_509, CKO, CKR
from monpro.pkcs11.protocol import ULONG, Template, pack
from monpro.pkcs11.refusals import Refusal, require

Value = bool | int | bytes
Attributes = dict[CKA, Value]


def _named(names: str) -> set[CKA]:
    return {CKA[name] for name in names.split()}


def _all(names: str, value: Value) -> Attributes:
    return dict.fromkeys(_named(names), value)


_OBJECT = _all("TOKEN PRIVATE", False) | _all("MODIFIABLE COPYABLE DESTROYABLE", True)
_OBJECT |= _all("LABEL ID START_DATE END_DATE", b"")
_KEY = _OBJECT | _all("DERIVE", False) | _all("ALLOWED_MECHANISMS", b"")
DEFAULTS: dict[int, Attributes] = {
    CKO.CERTIFICATE: _OBJECT
    | _all("TRUSTED", False)
    | _all("CERTIFICATE_CATEGORY JAVA_MIDP_SECURITY_DOMAIN", 0)
    | _all("SUBJECT ISSUER SERIAL_NUMBER URL HASH_OF_SUBJECT_PUBLIC_KEY HASH_OF_ISSUER_PUBLIC_KEY", b"")
    | _all("CERTIFICATE_TYPE", CKC_X_509),
    CKO.PUBLIC_KEY: _KEY | _all("SUBJECT", b"") | _all("ENCRYPT VERIFY VERIFY_RECOVER WRAP TRUSTED", False),
    CKO.PRIVATE_KEY: _KEY | _all("SUBJECT", b"") | _all("DECRYPT SIGN SIGN_RECOVER UNWRAP WRAP_WITH_TRUSTED", False),
    CKO.SECRET_KEY: _KEY
    | _all("SENSITIVE ENCRYPT DECRYPT SIGN VERIFY WRAP UNWRAP TRUSTED WRAP_WITH_TRUSTED", False)
    | _all("EXTRACTABLE", True),
}
"""Of the attributes that a template may choose."""

GUARDED = _all("PRIVATE SENSITIVE", True) | _all("EXTRACTABLE", False)
"""Every private key has these, whatever its template asked for."""
HISTORY = _named("LOCAL ALWAYS_SENSITIVE NEVER_EXTRACTABLE KEY_GEN_MECHANISM")
RSA_SECRETS = _named("PRIVATE_EXPONENT PRIME_1 PRIME_2 EXPONENT_1 EXPONENT_2 COEFFICIENT")
USES = {CKA.SIGN: "sign", CKA.DECRYPT: "decrypt", CKA.DERIVE: "derive"}
"""The words of a stored key's policy."""
_USE_FLAGS = _named("ENCRYPT DECRYPT SIGN SIGN_RECOVER VERIFY VERIFY_RECOVER WRAP UNWRAP DERIVE")
CHANGEABLE = _USE_FLAGS | _named("LABEL ID SUBJECT ISSUER SERIAL_NUMBER START_DATE END_DATE CERTIFICATE_CATEGORY")
CHANGEABLE_IN_A_COPY = CHANGEABLE | _named("TOKEN PRIVATE")
ONE_WAY = _all("SENSITIVE WRAP_WITH_TRUSTED", True) | _all("EXTRACTABLE MODIFIABLE COPYABLE DESTROYABLE", False)
"""These can change only to this value."""

_FLAGS = {name for table in DEFAULTS.values() for name, value in table.items() if isinstance(value, bool)}
_FLAGS |= _named("LOCAL ALWAYS_SENSITIVE NEVER_EXTRACTABLE ALWAYS_AUTHENTICATE")
_NUMBERS = _named(
    "CLASS KEY_TYPE CERTIFICATE_TYPE CERTIFICATE_CATEGORY JAVA_MIDP_SECURITY_DOMAIN MODULUS_BITS VALUE_LEN "
    "KEY_GEN_MECHANISM"
)
_DATE_BYTES = 8
BY_NUMBER = {name.value: name for name in CKA}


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
    require(not template.get(CKA.ALWAYS_AUTHENTICATE), CKR.ATTRIBUTE_VALUE_INVALID)
    fixed = {*GUARDED, CKA.ALWAYS_AUTHENTICATE} if kind == CKO.PRIVATE_KEY else set()
    chosen = {name: template[name] for name in template.keys() - material - fixed - {CKA.CLASS}}
    # Tools send one list of uses for both halves of a pair.
    foreign = chosen.keys() - DEFAULTS[kind].keys()
    require((foreign <= _FLAGS and kind != CKO.CERTIFICATE) or not foreign, CKR.TEMPLATE_INCONSISTENT)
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
    if name in (CKA.START_DATE, CKA.END_DATE):
        require(len(raw) in (0, _DATE_BYTES), CKR.ATTRIBUTE_VALUE_INVALID)
    require(name != CKA.ALLOWED_MECHANISMS or len(raw) % ULONG.size == 0, CKR.ATTRIBUTE_VALUE_INVALID)
    return raw
