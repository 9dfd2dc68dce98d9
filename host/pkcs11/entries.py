"""An entry of the key store, as the objects that it holds: a key's, its certificates, or data."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from monpro.errors import InputError
from monpro.key import Key
from monpro.keyfile import ber
from monpro.pkcs11 import material, records
from monpro.pkcs11.attributes import Attributes, string
from monpro.pkcs11.catalogue import BY_KIND
from monpro.pkcs11.constants import CKA, CKO
from monpro.pkcs11.key_types import Secret, SecretTokenKeys
from monpro.pkcs11.objects import Content, Object
from monpro.pkcs11.records import Records
from monpro.pkcs11.refusals import Refusal
from monpro.spec import wire
from monpro.spec.algorithms import ALGORITHMS
from monpro.spec.store import Policy
from monpro.store.listings import KeyEntry, uses_of
from monpro.store.search import Record

ROLES = {
    CKO.PRIVATE_KEY: "private",
    CKO.SECRET_KEY: "secret",
    CKO.PUBLIC_KEY: "public",
    CKO.CERTIFICATE: "certificate",
    CKO.DATA: "data",
}
IMPLIED = "public.implied"
"""Of a private key that came alone, for the tools that list only public keys. It follows that key, and goes with it."""
SHARED_ID_BYTES = 16
"""The default IDs of one key's entries have this much in common, so that one search finds them all."""


@dataclass(frozen=True, eq=False)
class Entry:
    record: Record
    key: Key | None = None
    """None if the token does not show its type."""
    rank: int = 0
    """Among the owner's entries of the same key. Java takes no two private keys or certificates with one ID."""

    @property
    def listing(self) -> KeyEntry:
        return self.record.listing

    @property
    def name(self) -> str:
        return self.listing.name

    @property
    def is_shown(self) -> bool:
        return self.record.row.kind in BY_KIND and self.listing.algorithm != "unknown"

    @property
    def is_foreign(self) -> bool:
        """Whether its attributes are in a format that this version must not overwrite."""
        return self.listing.attributes and self._document is None

    @cached_property
    def records(self) -> Records:
        if self._document is not None:
            return records.for_entry(self._document, self.listing.private)
        row = ALGORITHMS.get(self.record.row.kind)
        roles = () if not self.listing.algorithm else ("secret",) if row and row.is_secret else ("private", "public")
        return records.for_entry({f"{role}.0": {} for role in roles}, self.listing.private)

    @cached_property
    def chain(self) -> list[bytes]:
        try:
            return ber.values(self.record.row.certificates)
        except InputError:
            return []

    @property
    def chosen_id(self) -> bytes | None:
        return next((string(each, CKA.ID) for each in records.of_key(self.records)[:1] if CKA.ID in each), None)

    @property
    def may_yield_id(self) -> bool:
        """Whether its default ID depends on the owner's other entries. A generated key is the first of its kind."""
        is_paired = self.listing.private or self.listing.certificate
        return bool(self.record.public) and is_paired and not self.listing.generated and self.chosen_id is None

    def default_id(self, rank: int) -> bytes:
        shared, own = self.record.digest[:SHARED_ID_BYTES], self.record.digest[SHARED_ID_BYTES : material.ID_BYTES]
        return shared + ((int.from_bytes(own) + rank) % (1 << 8 * len(own))).to_bytes(len(own))

    @cached_property
    def objects(self) -> dict[str, Object]:
        """By role. Those of the key come first."""
        found: dict[str, Object] = {}
        identity: Attributes = {CKA.LABEL: self.name.encode(), CKA.ID: self.default_id(self.rank)}
        for role in records.roles_of_key(self.records)[:1]:
            identity |= {name: value for name, value in self.records[role].items() if name in identity}
        for kind in (CKO.PRIVATE_KEY, CKO.SECRET_KEY, CKO.PUBLIC_KEY):
            for role in self.roles(kind):
                if (content := self._content(kind, role)) is not None:
                    found[role] = self._object(kind, role, content, identity)
        for der in self.chain:
            with suppress(Refusal):  # It is no certificate.
                material.describe_certificate(der)
                inherited = self._identity_of(der, identity)
                found[role_of(der)] = self._object(CKO.CERTIFICATE, role_of(der), der, inherited)
        for kind in (CKO.CERTIFICATE, CKO.DATA):
            for role in self.roles(kind):
                if CKA.VALUE in self.records[role] and role not in found:
                    found[role] = self._valued(kind, role)
        return found

    def roles(self, kind: CKO) -> list[str]:
        return records.roles(self.records, ROLES[kind])

    def pinned(self, role: str) -> Attributes:
        """The record with which the object stays as it is, whatever becomes of the others."""
        item = self.objects[role]
        is_local = item.is_local and not isinstance(item.content, bytes)
        return item.inherited | self.records.get(role, {}) | ({CKA.LOCAL: True} if is_local else {})

    @cached_property
    def _document(self) -> Records | None:
        return records.load(self.record.row.attributes, self.name) if self.listing.attributes else None

    def _content(self, kind: CKO, role: str) -> Content | None:
        if not self.is_shown:
            return None
        if not isinstance(keys := BY_KIND[self.record.row.kind], SecretTokenKeys):
            return None if kind == CKO.SECRET_KEY else self.record.public
        size, key_type = self.listing.size or 0, self.records[role].get(CKA.KEY_TYPE)
        key_type = key_type if key_type in keys.key_types else keys.type_of(size)
        return Secret(int(key_type), size) if kind == CKO.SECRET_KEY else None

    def _identity_of(self, der: bytes, keys: Attributes) -> Attributes:
        """Java pairs a key and its certificate by their ID, and renames the pair if another certificate has its label.

        So an issuer's certificate, whose key may be on the token too, has neither.
        """
        if der != self.chain[0]:
            return {}
        if self.listing.algorithm:
            return keys
        return {} if records.NAME_MARK in self.record.row.attributes else material.first_defaults(der)

    def _valued(self, kind: CKO, role: str) -> Object:
        """An object that lies in its record alone. The entry's key seals the value of private data."""
        item = self._object(kind, role, b"", {})
        if kind == CKO.DATA and self.listing.algorithm:
            return replace(item, content=string(item.chosen, CKA.VALUE), chosen=item.chosen | {CKA.VALUE: b""})
        return item

    def _object(self, kind: CKO, role: str, content: Content, inherited: Attributes) -> Object:
        chosen = self.records.get(role, {}) | {CKA.TOKEN: True}
        is_local = bool(chosen.pop(CKA.LOCAL, False)) or self.listing.generated
        is_local &= not self.record.row.policy & Policy.RESTORED
        unique = hashlib.sha256(b"%d %s" % (self.record.row.handle, role.encode())).hexdigest()[:32].encode()
        bans = frozenset(uses_of(ALGORITHMS.get(self.record.row.kind))).difference(self.listing.allow)
        key = None if kind == CKO.CERTIFICATE else self.key
        return Object(kind, chosen, content, key, is_local, self.listing, inherited | {CKA.UNIQUE_ID: unique}, bans)


def role_of(der: bytes) -> str:
    return f"{ROLES[CKO.CERTIFICATE]}.{hashlib.sha256(der).hexdigest()[:16]}"


def ranks(entries: Iterable[Entry]) -> dict[Entry, int]:
    """Give it all of an owner's entries of a key, or none. They rank by their order in the store."""
    twins = defaultdict(list)
    for entry in entries:
        if entry.record.public:
            twins[entry.listing.owner, entry.record.row.public, entry.record.row.shape].append(entry)
    found: dict[Entry, int] = {}
    for group in (group for group in twins.values() if len(group) > 1):
        holders = [
            each for each in group if not each.may_yield_id and (each.listing.private or each.listing.certificate)
        ]
        taken = {each.chosen_id or each.default_id(0) for each in holders}
        free = (rank for rank in range(len(group)) if group[0].default_id(rank) not in taken)
        yielding = (each for each in group if each.may_yield_id)
        order = sorted(yielding, key=lambda each: (not each.listing.private, each.record.row.handle % wire.STORED_KEYS))
        found |= dict(zip(order, free, strict=False))
    return found
