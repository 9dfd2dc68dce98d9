"""Finds keys in a large store in a few requests. The device searches, and tells what has changed since it last did."""

import hashlib
import struct
import weakref
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

from monpro.algorithms.base import Description
from monpro.key_fields import KeyType
from monpro.keyfile.numbers import PublicKey
from monpro.link.message import STATUS_CODES, Response, decode_rows, decode_strings, encode_strings
from monpro.spec import commands, wire
from monpro.spec.algorithms import ALGORITHMS
from monpro.spec.replies import PublicKeyReply
from monpro.spec.search_commands import SEARCH_KEYS, FoundRow
from monpro.spec.store import Attachment, Found, Policy
from monpro.store.attachments import try_to_read_attachment
from monpro.store.caller import WITHOUT_STORE, Caller
from monpro.store.listings import KeyEntry

if TYPE_CHECKING:
    from monpro.device import Device
    from monpro.key import Key

ALL_KINDS = (1 << 32) - 1

_FEW_KEYS = 32
"""A store of no more is read whole, after which the device has no searching to do."""
_FEW_REQUESTS = 4
_KNOWN_QUERIES = 4096
_TRIES = 8
_LACKS = {Attachment.CERTIFICATES: Found.WITHOUT_CERTIFICATES, Attachment.ATTRIBUTES: Found.WITHOUT_ATTRIBUTES}
_frames: dict[int, tuple[bytes, bytes]] = {}
"""By shape: what stands before and after the first public part in a SubjectPublicKeyInfo."""


@dataclass(frozen=True)
class Query:
    """The terms of `search_keys`, of which a key has to meet one. docs/wire.md explains them."""

    owner: bytes = b""
    with_certificates: bool = False
    named: bytes = b""
    kinds: int = 0
    unless: bytes = b""
    in_attributes: bytes = b""
    in_certificates: bytes = b""
    public: bytes = b""
    digest: bytes = b""

    @property
    def of_everything(self) -> "Query":
        return Query(self.owner, self.with_certificates, kinds=ALL_KINDS)

    def is_met_by(self, record: "Record") -> bool:
        row = record.row
        if self.owner not in (b"", row.owner) and not row.is_damaged:
            return False
        is_of_kind = self.kinds >> min(row.kind, 31) & 1 and not (self.unless and self.unless in row.attributes)
        return bool(
            is_of_kind
            or row.name == self.named
            or (self.in_attributes and self.in_attributes in row.attributes)
            or (self.in_certificates and self.in_certificates in row.certificates)
            or (self.public and record.parts and record.parts[0].startswith(self.public))
            or (self.digest and record.parts and record.digest.startswith(self.digest))
        )


@dataclass(frozen=True)
class Record:
    """All that is public of an entry. A volatile key has no public parts here."""

    row: FoundRow
    damaged: frozenset[Attachment] = frozenset()
    """The attachments that cannot be read."""

    @cached_property
    def listing(self) -> KeyEntry:
        return KeyEntry.from_row(self.row)

    @cached_property
    def parts(self) -> list[bytes]:
        if not self.row.public or self.row.kind not in ALGORITHMS:
            return []
        given, stored = _part_counts(self.row.kind)
        return decode_strings(self.row.public, stored)[:given]

    @cached_property
    def public(self) -> PublicKey | None:
        """None for a secret key, and for a type that this version does not know."""
        key_type = KeyType(self.row.kind, self.row.domain)
        if not self.parts or not key_type.row.public or self.listing.algorithm == "unknown":
            return None
        return key_type.host.public_from(Description(self.row.domain, self.row.note & ~wire.VOLATILE_NOTE), self.parts)

    @cached_property
    def digest(self) -> bytes:
        """The SHA-256 of its SubjectPublicKeyInfo, or of what a secret key is known by."""
        before, after = self.frame()
        return hashlib.sha256(before + b"".join(self.parts[:1]) + after).digest()

    def frame(self) -> tuple[bytes, bytes]:
        from monpro.keyfile.write import public_der

        if not (frame := _frames.get(self.row.shape)):
            before, part, after = public_der(self.public).rpartition(self.parts[0]) if self.public else (b"",) * 3
            frame = (before, after) if part else (b"", b"")
            if self.row.shape:
                _frames[self.row.shape] = frame
        return frame

    def lacks(self, kind: Attachment) -> bool:
        return bool(self.row.found & _LACKS[kind].value) and kind not in self.damaged

    def key_on(self, device: "Device") -> "Key":
        """For a stored key it takes no request."""
        from monpro.secret_key import key_in

        with device._client.operation(counted=False):
            slot = device._slots.describe(self.row, self.row.name)
        if self.parts:
            slot.identity = PublicKeyReply(encode_strings(self.parts))
        return key_in(device._slots, slot)


class _Refused(Exception):
    def __init__(self, status: int) -> None:
        self.status = status


class Mirror:
    """What one device has told of its store. It is for one thread at a time.

    Each record has its attributes. Its certificates are read once a query wants them, or when it changes.
    """

    def __init__(self) -> None:
        self._records: dict[int, Record] = {}
        """By slot."""
        self._volatile: list[Record] = []
        self._known: set[Query] = set()
        """The queries whose every result is among the records."""
        self._moment = (0, 0)
        self._keys = wire.STORED_KEYS

    def find(self, caller: Caller, query: Query, *, with_public: bool = True) -> list[Record] | int:
        """The volatile keys, whatever the query, and the stored ones that meet it. Or the status of a refusal."""
        try:
            if not any(self._read(caller, self._to_ask(query)) for _ in range(_TRIES)):
                return STATUS_CODES["overtaken"]
            for slot in self._without_certificates(query):
                self._complete(caller, slot, Attachment.CERTIFICATES)
        except _Refused as refusal:
            return refusal.status
        records = (
            [_with_public(caller, each) for each in self._records.values()] if with_public else self._records.values()
        )
        return [*self._volatile, *filter(query.is_met_by, records)]

    def recall(self, handle: int) -> Record | None:
        """As it last was. Any thread may ask."""
        record = self._records.get(handle % wire.STORED_KEYS)
        return record if record and record.row.handle == handle else None

    def _to_ask(self, query: Query) -> Query | None:
        """None if only the changes are needed."""
        if not self._moment[0]:
            return query
        bare = replace(query, with_certificates=False)
        is_known = not self._known.isdisjoint({bare, bare.of_everything, Query().of_everything})
        if is_known and len(self._without_certificates(query)) <= _FEW_REQUESTS:
            return None
        return query.of_everything if self._keys <= _FEW_KEYS else query

    def _without_certificates(self, query: Query) -> list[int]:
        """The slots whose certificates the query needs, and the records lack."""
        if not query.with_certificates:
            return []
        is_untried = query.in_certificates and replace(query, with_certificates=False) not in self._known
        scope, kind = query.of_everything if is_untried else query, Attachment.CERTIFICATES
        return [slot for slot, record in self._records.items() if record.lacks(kind) and scope.is_met_by(record)]

    def _read(self, caller: Caller, query: Query | None) -> bool:
        """Whether the records now have all that meets the query."""
        frames = _encode_frames() if query and query.digest else b""
        if query and len(frames) > wire.BULK_BYTES:
            query, frames = query.of_everything, b""
        terms = vars(query or Query()) | {"frames": frames}
        cursor, reached, is_whole = 0, self._moment, True
        while True:
            era, changes = self._moment
            reply = caller.run(SEARCH_KEYS, terms | {"cursor": cursor, "era": era, "changes": changes})
            if (page := reply.fields) is None:
                raise _Refused(reply.status)
            if cursor == 0:
                reached, self._keys, self._volatile = (page.era, page.changes), page.keys, []
            if not page.is_in_step and (cursor == 0 or page.era):
                self._records, self._known, self._moment = {}, set(), (page.era, page.changes)
                if cursor or query is None:
                    return False
            for row in decode_rows(FoundRow, page.rows):
                # Without an era nothing is kept for later, and `serve` gives handles that have no slot.
                slot = row.handle % wire.STORED_KEYS if page.era else len(self._records)
                self._take(caller, slot, row, bool(query and query.with_certificates))
                if row.found & Found.UNFRAMED.value:
                    is_whole = False
                    Record(row).frame()
            if page.cursor <= cursor:
                break
            cursor = page.cursor
        self._moment = reached
        if query and is_whole:
            self._known = self._known if len(self._known) < _KNOWN_QUERIES else set()
            self._known.add(replace(query, with_certificates=False))
        return is_whole

    def _take(self, caller: Caller, slot: int, row: FoundRow, with_certificates: bool) -> None:
        has_changed = bool(row.found & Found.CHANGED.value)
        record = Record(replace(row, found=row.found & sum(_LACKS.values())))
        if row.policy & Policy.VOLATILE.value and not row.is_damaged:
            self._volatile.append(record)
        elif row.found & Found.GONE.value:
            self._records.pop(slot, None)
        elif has_changed or with_certificates or slot not in self._records:
            self._records[slot] = record
            try:
                self._complete(caller, slot, Attachment.ATTRIBUTES)
                if has_changed or with_certificates:
                    self._complete(caller, slot, Attachment.CERTIFICATES)
            except BaseException:
                self._moment = (0, 0)
                raise

    def _complete(self, caller: Caller, slot: int, kind: Attachment) -> None:
        """Reads an attachment that its row lacked. A key that is renamed meanwhile comes again, as a change."""
        if (record := self._records.get(slot)) is None or not record.lacks(kind):
            return
        status, data = try_to_read_attachment(caller, record.row.name, kind)
        if status == STATUS_CODES["record_damaged"]:
            self._records[slot] = replace(record, damaged=record.damaged | {kind})
        elif status == STATUS_CODES["unknown_name"]:
            self._records[slot] = Record(replace(record.row, is_damaged=True, found=0))
        elif status:
            raise _Refused(status)
        else:
            row = replace(record.row, found=record.row.found & ~_LACKS[kind].value)
            row = replace(row, attributes=data) if kind == Attachment.ATTRIBUTES else replace(row, certificates=data)
            self._records[slot] = replace(record, row=row)


_mirrors = weakref.WeakKeyDictionary[Caller, Mirror]()


def search(caller: Caller, query: Query, *, with_public: bool = True) -> list[Record] | None:
    """None without a store. A record whose key is damaged is left out."""
    with caller.operation():
        found = _mirrors.setdefault(caller, Mirror()).find(caller, query, with_public=with_public)
        if isinstance(found, list):
            return [record for record in found if not record.row.is_damaged]
        if found not in WITHOUT_STORE:
            caller.unwrap(Response(found, 0, None))
        return None


def term(text: bytes) -> bytes:
    """As much of it as the device takes."""
    return text[: wire.TERM_BYTES]


def _with_public(caller: Caller, record: Record) -> Record:
    """`serve` may not know the public parts of a key whose board is occupied."""
    row = record.row
    if row.public or row.is_damaged or row.kind not in ALGORITHMS:
        return record
    if (public := caller.run(commands.PUBLIC_KEY, {"handle": row.handle}).fields) is None:
        return replace(record, row=replace(row, is_damaged=True))
    given, stored = _part_counts(row.kind)
    return replace(record, row=replace(row, public=public.parts + encode_strings([b""] * (stored - given))))


def _part_counts(kind: int) -> tuple[int, int]:
    """How many public parts a key gives, and how many its record has. A secret key's one part is its identity."""
    count = len(ALGORITHMS[kind].public)
    return (count, max(2, count)) if count else (1, 1)


def _encode_frames() -> bytes:
    return b"".join(struct.pack("<I", shape) + encode_strings(frame) for shape, frame in _frames.copy().items())
