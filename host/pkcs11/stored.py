"""The objects on the token. An entry of the key store holds a key's objects and its certificates."""

import hashlib
import re
import secrets
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace

from monpro.arguments import as_name
from monpro.device import Device
from monpro.errors import Error, InputError
from monpro.key import Key
from monpro.keyfile import numbers
from monpro.pkcs11 import material, records
from monpro.pkcs11.attributes import USES, Attributes
from monpro.pkcs11.catalogue import BY_KIND
from monpro.pkcs11.constants import CKA, CKO, CKR
from monpro.pkcs11.objects import Object
from monpro.pkcs11.records import Records
from monpro.pkcs11.refusals import Refusal, code_for, require, unless_gone_or_damaged
from monpro.spec import wire
from monpro.store.listings import KeyEntry

_ROLES = {CKO.PRIVATE_KEY: "private", CKO.PUBLIC_KEY: "public", CKO.CERTIFICATE: "certificate"}
_PRIVATE, _PUBLIC = "private.0", "public.0"
_MADE_UP = re.compile(r"p11-[0-9a-f]{12}")
_IMPLIED = "public.implied"
"""Of a private key that came alone, for the tools that list only public keys. It goes when that key does."""


@dataclass(frozen=True)
class Place:
    """Where an object is. With the public key, it never stands for a later key of the same name."""

    name: str
    public: numbers.PublicKey | None
    role: str


@dataclass
class _Entry:
    listing: KeyEntry
    handle: int
    key: Key | None
    public: numbers.PublicKey | None
    records: Records = field(default_factory=dict)
    chain: list[bytes] = field(default_factory=list)
    has_read_chain: bool = False
    is_foreign: bool = False
    """Whether its attributes are in a format that this version must not overwrite."""

    def place(self, role: str) -> Place:
        return Place(self.listing.name, self.public, role)

    def objects(self) -> dict[Place, Object]:
        found: dict[str, Object] = {}
        label: Attributes = {CKA.LABEL: self.listing.name.encode()}
        for kind in (CKO.PRIVATE_KEY, CKO.PUBLIC_KEY):
            for role in _of_kind(self.records, kind):
                if self.public and (kind == CKO.PUBLIC_KEY or self.listing.private):
                    found[role] = self._object(kind, role, self.public, self.key, _identity(found) or label)
        for der in self.chain:
            inherited = _identity(found) if der == self.chain[0] and self.public else {}
            with suppress(Refusal):  # It is no certificate.
                material.describe_certificate(der)
                found[_role_of(der)] = self._object(CKO.CERTIFICATE, _role_of(der), der, None, inherited)
        return {self.place(role): item for role, item in found.items()}

    def _object(
        self, kind: CKO, role: str, content: numbers.PublicKey | bytes, key: Key | None, inherited: Attributes
    ) -> Object:
        chosen = self.records.get(role, {}) | {CKA.TOKEN: True}
        is_local = self.listing.generated or bool(chosen.pop(CKA.LOCAL, False))
        return Object(kind, chosen, content, key, is_local, self.listing, inherited)


class StoredObjects:
    """One user's or everyone's, as at the last `refresh`. `on_move` is told when an object changes its place."""

    def __init__(self, device: Device, user: str | None, on_move: Callable[[Place, Place], None]) -> None:
        self._device, self._user, self._on_move = device, user, on_move
        self._entries: dict[str, _Entry] = {}
        self._taken_names: set[str] = set()
        self.objects: dict[Place, Object] = {}

    def refresh(self, wanted: Callable[[_Entry], bool] = lambda _: True, *, with_chains: bool = True) -> None:
        """Lists the store, and reads the attachments of the entries that are new or `wanted`."""
        rows = self._device.store.key_rows() or []
        self._taken_names = {row.name.decode(errors="replace") for row in rows}
        entries = {}
        for row in rows:
            listing = KeyEntry.from_row(row)
            is_wanted = listing.stored and not listing.damaged and self._user in (listing.owner, None)
            if is_wanted and row.kind in (0, *BY_KIND) and listing.algorithm != "unknown":
                with unless_gone_or_damaged():
                    entries[listing.name] = self._current(listing, row.handle, wanted, with_chains)
        self._follow_renames(entries)
        self._entries = entries
        self.objects = {place: item for entry in entries.values() for place, item in entry.objects().items()}

    def add_key(
        self, make: Callable[[str, list[str]], object], private: Attributes, public: Attributes | None
    ) -> tuple[Place, Place]:
        """`make` stores a private key under a name and a policy. Gives the places of both halves."""
        self.refresh(lambda _: False)
        allow = [word for use, word in USES.items() if private.get(use, True)]
        halves: Records = {
            _PRIVATE: _without(private, _cleared(private)),
            _IMPLIED if public is None else _PUBLIC: public or {},
        }
        entry = self._create((public or {}) | private, lambda name: make(name, allow), halves, [])
        return entry.place(_PRIVATE), entry.place(_PUBLIC)

    def add(self, item: Object) -> Place:
        """A public key or a certificate joins its key's entry if there is one. So does a stored private key's copy."""
        chosen = _to_store(item)
        if isinstance(item.content, bytes):
            return self._add_certificate(item.content, chosen)
        self.refresh(lambda entry: entry.public == item.content)
        entries = [entry for entry in self._entries.values() if entry.public == item.content and not entry.is_foreign]
        if item.kind == CKO.PRIVATE_KEY:
            entries = [entry for entry in entries if item.listing and entry.listing.name == item.listing.name]
            require(entries, CKR.OBJECT_HANDLE_INVALID)
        if not entries:
            return self._create(chosen, self._maker(item.content), {_PUBLIC: chosen}, []).place(_PUBLIC)
        entry, role = entries[0], f"{_ROLES[item.kind]}.{secrets.token_hex(4)}"
        replaced = _IMPLIED if item.kind == CKO.PUBLIC_KEY else None
        self._write(entry, {name: kept for name, kept in entry.records.items() if name != replaced} | {role: chosen})
        if replaced:
            self._on_move(entry.place(replaced), entry.place(role))
        return entry.place(role)

    def change(self, place: Place, changes: Attributes) -> None:
        """A use that a private key loses is lost on the device, and a key's new label renames it there."""
        entry = self._entry_at(place)
        kept = entry.records | {place.role: entry.records.get(place.role, {}) | changes}
        require(not entry.is_foreign, CKR.ACTION_PROHIBITED)
        _require_room_for(kept)
        is_private = self.objects[place].kind == CKO.PRIVATE_KEY
        if CKA.LABEL in changes and place.role in records.roles_of_key(kept)[:1]:
            entry = self._rename(entry, changes[CKA.LABEL])
        if is_private:  # After the rename, which may be refused: the owner cannot undo this.
            kept = self._forbid(entry, kept, _cleared(changes))
        self._write(entry, kept)

    def remove(self, place: Place) -> None:
        entry = self._entry_at(place)
        left = {other.role: item for other, item in entry.objects().items() if other != place}
        kept = {role: _to_store(item) for role, item in left.items()}
        if _PRIVATE in kept and CKA.TOKEN not in entry.records[_PRIVATE]:
            del kept[_PRIVATE][CKA.TOKEN]  # It is the mark of a key that a template made.
        chain = [der for der in entry.chain if _role_of(der) in left]
        removed = self.objects[place]
        if removed.kind == CKO.CERTIFICATE and (entry.public or chain):
            if entry.public and chain and removed.content == entry.chain[0]:
                # The first certificate beside a key has to be that key's own.
                self._move(entry, None, {role: kept[role] for role in _of_kind(kept, CKO.CERTIFICATE)}, chain)
                chain = []
            self._device.store.set_certificates(place.name, chain)
            roles = {*map(_role_of, chain), *(role for role, item in left.items() if item.key)}
            self._write(entry, {role: chosen for role, chosen in entry.records.items() if role in roles})
        elif halves := _of_kind(kept, CKO.PRIVATE_KEY if entry.listing.private else CKO.PUBLIC_KEY):
            if removed.kind == CKO.PRIVATE_KEY:  # The device keeps only the uses of the copies that remain.
                kept = self._forbid(entry, kept, set.intersection(*(_cleared(kept[role]) for role in halves)))
            self._write(entry, kept)
        else:
            kept.pop(_IMPLIED, None)
            self._delete(entry, kept, chain)

    def _forbid(self, entry: _Entry, kept: Records, uses: set[CKA]) -> Records:
        """Moves bans from the records to the policy, which an admin can then lift."""
        allow = [word for word in entry.listing.allow if word not in map(USES.get, uses)]
        if len(allow) < len(entry.listing.allow):
            self._device.store.set_policy(entry.listing.name, allow=allow, check_labels=False)
        return kept | {role: _without(kept[role], uses) for role in _of_kind(kept, CKO.PRIVATE_KEY)}

    def _rename(self, entry: _Entry, label: object) -> _Entry:
        """To the label if that is a free name, and else to a made-up name unless it has one."""
        old = entry.listing.name
        if label == old.encode() or (_MADE_UP.fullmatch(old) and label != self._free_name(label).encode()):
            return entry
        new = self._under_free_name(label, lambda name: self._device.store.rename(old, name))
        return self._reread(new)

    def _follow_renames(self, entries: dict[str, _Entry]) -> None:
        """Whoever renames a key, its objects keep their handles."""

        def only_in(these: dict[str, _Entry], those: dict[str, _Entry]) -> list[_Entry]:
            known = {(name, entry.public) for name, entry in those.items()}
            return [entry for name, entry in these.items() if entry.public and (name, entry.public) not in known]

        arrived = {(new.public, new.listing.private): new for new in only_in(entries, self._entries)}
        for old in only_in(self._entries, entries):
            if new := arrived.pop((old.public, old.listing.private), None):
                for place in old.objects():
                    self._on_move(place, new.place(place.role))

    def _delete(self, entry: _Entry, kept: Records, chain: list[bytes]) -> None:
        """The device deletes an entry whole, so what outlives its key moves to another: first, if there is room."""
        require(not entry.listing.protected, CKR.ACTION_PROHIBITED)
        public, is_moved = entry.public if _of_kind(kept, CKO.PUBLIC_KEY) else None, not kept
        try:
            if kept:
                self._move(entry, public, kept, chain)
                is_moved = True
        except Error as error:
            if code_for(error) != CKR.DEVICE_MEMORY:
                raise
        self._device.delete_key(entry.listing.name, check_labels=False)
        if not is_moved:
            self._move(entry, public, kept, chain)
        self.refresh(lambda _: False)

    def _move(self, old: _Entry, public: numbers.PublicKey | None, kept: Records, chain: list[bytes]) -> None:
        new = self._create({}, self._maker(public), kept, chain)
        for role in kept:
            self._on_move(old.place(role), new.place(role))

    def _add_certificate(self, der: bytes, chosen: Attributes) -> Place:
        public, role = material.certified_key(der), _role_of(der)
        self.refresh(lambda entry: entry.public == public)
        for entry in self._entries.values():
            if public and entry.public == public and not entry.chain and not entry.is_foreign:
                # A record without its certificate is no object, so a power cut in between does no harm.
                self._write(entry, entry.records | {role: chosen})
                self._device.store.set_certificates(entry.listing.name, [der])
                return self._reread(entry.listing.name).place(role)
        # Its label stays free as a name, for the key that may follow.
        return self._create({}, self._maker(None), {role: chosen}, [der]).place(role)

    def _maker(self, public: numbers.PublicKey | None) -> Callable[[str], object]:
        if public is None:
            return lambda name: self._device.store.add(name, None)
        return lambda name: self._device.load_key(public, name=name)

    def _create(self, named_by: Attributes, make: Callable[[str], object], kept: Records, chain: list[bytes]) -> _Entry:
        _require_room_for(kept)
        _within_limit(b"".join(chain))
        name = self._under_free_name(named_by.get(CKA.LABEL), make)
        try:
            self._device.store.set_attributes(name, records.dump(kept, name))
            if chain:
                self._device.store.set_certificates(name, chain)
        except Error:
            with suppress(Error):
                self._device.delete_key(name, check_labels=False)
            raise
        return self._reread(name)

    def _under_free_name(self, label: object, act: Callable[[str], object]) -> str:
        """Another client may take the label's name first."""
        try:
            act(name := self._free_name(label))
        except InputError as error:
            if error.status != "name_taken":
                raise
            act(name := self._free_name(None))
        return name

    def _free_name(self, label: object) -> str:
        name = label.decode(errors="replace") if isinstance(label, bytes) else ""
        with suppress(InputError):
            if as_name(name) and name not in self._taken_names:
                return name
        return f"p11-{secrets.token_hex(6)}"

    def _write(self, entry: _Entry, kept: Records) -> None:
        require(not entry.is_foreign, CKR.ACTION_PROHIBITED)
        self._device.store.set_attributes(entry.listing.name, _within_limit(records.dump(kept, entry.listing.name)))
        self._reread(entry.listing.name)

    def _entry_at(self, place: Place) -> _Entry:
        entry = self._reread(place.name)
        require(place in self.objects, CKR.OBJECT_HANDLE_INVALID)
        return entry

    def _reread(self, name: str) -> _Entry:
        self.refresh(lambda entry: entry.listing.name == name)
        require(name in self._entries, CKR.OBJECT_HANDLE_INVALID)
        return self._entries[name]

    def _current(self, listing: KeyEntry, handle: int, wanted: Callable[[_Entry], bool], with_chains: bool) -> _Entry:
        entry = self._entries.get(listing.name)
        if entry and entry.handle == handle:
            if entry.listing == listing and entry.has_read_chain and not wanted(entry):
                return entry
            entry = replace(entry, listing=listing)
        else:
            key = self._device.key(listing.name, check_labels=False) if listing.algorithm else None
            entry = _Entry(listing, handle, key, key.public_numbers() if key else None)
        found = records.load(self._device.store.attributes(listing.name), listing.name) if listing.attributes else None
        entry.is_foreign = listing.attributes and found is None
        entry.records = records.for_entry({_PRIVATE: {}, _PUBLIC: {}} if found is None else found, listing.private)
        if with_chains or not listing.certificate or not entry.public:
            entry.chain = self._device.store.certificates(listing.name) if listing.certificate else []
            entry.has_read_chain = True
        return entry


def _within_limit(attachment: bytes) -> bytes:
    require(len(attachment) <= wire.ATTACHMENT_BYTES, CKR.DEVICE_MEMORY)
    return attachment


def _require_room_for(kept: Records) -> None:
    _within_limit(records.dump(kept, "-" * wire.NAME_BYTES))


def _cleared(chosen: Attributes) -> set[CKA]:
    return {use for use in USES if chosen.get(use) is False}


def _without(chosen: Attributes, names: set[CKA]) -> Attributes:
    return {name: value for name, value in chosen.items() if name not in names}


def _of_kind(kept: Records, kind: CKO) -> list[str]:
    return sorted(role for role in kept if role.startswith(_ROLES[kind]))


def _role_of(der: bytes) -> str:
    return f"{_ROLES[CKO.CERTIFICATE]}.{hashlib.sha256(der).hexdigest()[:16]}"


def _identity(found: dict[str, Object]) -> Attributes:
    """Java pairs a key and its certificate by their ID, and OpenSSH the halves of a key."""
    first = next(iter(found.values()), None)
    return {name: first.attributes[name] for name in (CKA.LABEL, CKA.ID)} if first else {}


def _to_store(item: Object) -> Attributes:
    return item.inherited | item.chosen | ({CKA.LOCAL: True} if item.is_local and item.kind != CKO.CERTIFICATE else {})
