"""The framing of ASN.1 values. asn1crypto parses lazily and skips what it has no use for, so damage would pass it."""

import re

from asn1crypto import core, parser

from monpro.errors import InputError
from monpro.keyfile.limits import MAX_ASN1_VALUES, MAX_DEPTH, MAX_OID_BYTES

SEQUENCE = b"\x30"
NULL = b"\x05\x00"

_CONSTRUCTED = 0x20
_OID = 0x06
# BOOLEAN, INTEGER, BIT STRING, OBJECT IDENTIFIER and ENUMERATED.
_NEVER_EMPTY = (0x01, 0x02, 0x03, _OID, 0x0A)
# A tag, which may go on for more bytes, and the first byte of the length.
_HEADER = re.compile(rb"(?>[\x1f\x3f\x5f\x7f\x9f\xbf\xdf\xff][\x80-\xff]{0,4}[\0-\x7f]|.).", re.DOTALL)
_NO_FILLER = re.compile(rb"[^\0\t\n\r ]")
_INDEFINITE = 0x80
_END_OF_CONTENTS = b"\0\0"
_TAG_LETTERS = {0x02: "i", 0x03: "b", 0x04: "o", 0x24: "o", _OID: "d", 0x30: "s", 0x31: "t", 0xA0: "0", 0xA1: "1"}


class FramingError(InputError):
    """The bytes are not exactly one ASN.1 value."""

    def __init__(self, cause: str) -> None:
        super().__init__(f"the key file is damaged: {cause}")


def sequence(*fields: int | str | bytes) -> bytes:
    """Encodes integers, dotted object identifiers, and fields that are encoded already."""
    kinds = {int: core.Integer, str: core.ObjectIdentifier}
    content = b"".join(field if isinstance(field, bytes) else kinds[type(field)](field).dump() for field in fields)
    return bytes(core.Sequence(contents=content).dump())


def split(data: bytes) -> list[bytes]:
    """Checks that `data` is exactly one value, and gives the encodings of its fields."""
    fields, end = _Walk(data).value(0, len(data), 0)
    if end < len(data):
        raise FramingError(f"{len(data) - end} more bytes follow its ASN.1")
    return [data[field] for field in fields]


def leading_value(data: bytes) -> bytes:
    return data[: _Walk(data).value(0, len(data), 0)[1]]


def values(data: bytes) -> list[bytes]:
    """The values that follow each other in a binary file, which may have white space or zeros after each."""
    walk, found, position = _Walk(data), [], 0
    while start := _NO_FILLER.search(data, position):
        position = walk.value(start.start(), len(data), 0)[1]
        found.append(data[start.start() : position])
    return found


def is_sequence(data: bytes) -> bool:
    try:
        return data.startswith(SEQUENCE) and leading_value(data) == data
    except FramingError:
        return False


def integer(field: bytes) -> int:
    return int(core.Integer.load(field).native)


def unsigned(field: bytes) -> int:
    """Some programs leave out the zero that keeps a number positive, and OpenSSL reads them as they meant it."""
    split(field)
    return int.from_bytes(core.Integer.load(field).contents)


def members(data: bytes) -> list[bytes]:
    """As `split`, of what must be a SEQUENCE."""
    if not data.startswith(SEQUENCE):
        raise FramingError("its ASN.1 is malformed")
    return split(data)


def octets(field: bytes, *, implicit: bool = False) -> bytes:
    """The content of an OCTET STRING, which BER may cut into pieces. An `implicit` one has any tag."""
    if not implicit and shape([field]) != "o":
        raise FramingError("its ASN.1 is malformed")
    pieces = split(field)
    return b"".join(map(octets, pieces)) if field[0] & _CONSTRUCTED else bytes(parser.parse(field)[4])


def bits(field: bytes) -> bytes:
    """The content of a BIT STRING of whole bytes, under any tag. Some writers make the tag explicit."""
    if field[0] & _CONSTRUCTED and shape(split(field)) != "b":
        raise FramingError("its ASN.1 is malformed")
    content = parser.parse(split(field)[0] if field[0] & _CONSTRUCTED else field)[4]
    if len(content) < 2 or content[0]:
        raise FramingError("its public key is empty, or not whole bytes")
    return bytes(content[1:])


def algorithm(field: bytes) -> tuple[str, bytes]:
    """The dotted object identifier that starts a SEQUENCE, and the field after it, if any."""
    oid, *rest = split(field)
    return core.ObjectIdentifier.load(oid).dotted, rest[0] if rest else b""


def typed_content(field: bytes) -> tuple[str, bytes]:
    """The same for a ContentInfo or a bag, whose content is inside an explicit tag."""
    oid, tagged = algorithm(field)
    return oid, split(tagged)[0] if tagged else b""


def shape(fields: list[bytes]) -> str:
    """A letter for each field: integer, bits, octets, identifier, sequence, set, or the context tag 0 or 1."""
    return "".join(_TAG_LETTERS.get(field[0], "?") if field else "" for field in fields)


class _Walk:
    def __init__(self, data: bytes) -> None:
        self._data = data
        self._count = 0

    def value(self, start: int, bound: int, depth: int) -> tuple[list[slice], int]:
        """Gives where the value's fields lie, and where it ends."""
        self._count += 1
        if depth > MAX_DEPTH:
            raise FramingError(f"its ASN.1 is nested over the limit of {MAX_DEPTH} levels")
        if self._count > MAX_ASN1_VALUES:
            raise FramingError(f"it has more than the limit of {MAX_ASN1_VALUES:,} ASN.1 values")
        tag, position, end = self._header(start, bound)
        if not tag & _CONSTRUCTED:
            if end is None or (end == position and tag in _NEVER_EMPTY):
                raise FramingError("its ASN.1 is malformed")
            if tag == _OID and end - position > MAX_OID_BYTES:
                raise FramingError(f"an object identifier is longer than the limit of {MAX_OID_BYTES} bytes")
            return [], end
        fields: list[slice] = []
        while position != end:
            if end is None and self._data.startswith(_END_OF_CONTENTS, position, bound):
                return fields, position + len(_END_OF_CONTENTS)
            fields.append(slice(position, self.value(position, end or bound, depth + 1)[1]))
            position = fields[-1].stop
        return fields, position

    def _header(self, start: int, bound: int) -> tuple[int, int, int | None]:
        """Gives the tag, and where the content starts and ends. BER may leave the end open."""
        header = _HEADER.match(self._data, start, bound)
        if header is None:
            raise FramingError("its ASN.1 is cut short")
        tag, size, position = self._data[start], self._data[header.end() - 1], header.end()
        if size == _INDEFINITE:
            return tag, position, None
        if size > _INDEFINITE:
            position += size - _INDEFINITE
            size = int.from_bytes(self._data[header.end() : position])
        if position + size > bound:
            raise FramingError("its ASN.1 is cut short")
        return tag, position, position + size
