"""Adds, changes and removes token objects. The device knows only whole entries, and each object must stand alone."""

import re
import secrets
from collections.abc import Callable
from contextlib import suppress

from monpro.algorithms import algorithm_of
from monpro.arguments import as_name
from monpro.errors import Error, InputError
from monpro.key import Key
from monpro.keyfile import numbers
from monpro.keyfile.write import public_der
from monpro.pkcs11 import material, queries, records
from monpro.pkcs11.attributes import Attributes, policy_words, string
from monpro.pkcs11.catalogue import keys_like
from monpro.pkcs11.constants import CKA, CKO, CKR
from monpro.pkcs11.entries import IMPLIED, ROLES, Entry, role_of
from monpro.pkcs11.objects import Object
from monpro.pkcs11.records import Records
from monpro.pkcs11.refusals import Refusal, code_for, require
from monpro.pkcs11.stored import Place, StoredObjects
from monpro.spec import store_commands, wire
from monpro.store.search import Query, term

MakeKey = Callable[[str, list[str]], object]
"""Stores a key under a name and a policy."""

_PUBLIC, _DATA = "public.0", "data.0"
_MADE_UP = re.compile(r"p11-[0-9a-f]{12}")
_SEALING_BYTES = 28


class Editor:
    """`on_move` is told when an object changes its place."""

    def __init__(self, stored: StoredObjects, on_move: Callable[[Place, Place], None]) -> None:
        self._stored, self._on_move = stored, on_move
        self._device, self._store = stored.device, stored.device.store

    def add_key(self, make: MakeKey, kind: CKO, chosen: Attributes, public: Attributes | None) -> tuple[Place, Place]:
        """Gives the places of the private or secret key, and of a pair's other half."""
        own, words = f"{ROLES[kind]}.0", policy_words(kind, chosen.get(CKA.KEY_TYPE))
        allow = {word for use, word in words.items() if chosen.get(use, True)}
        kept: Records = {own: chosen}
        if kind == CKO.PRIVATE_KEY:
            allow |= {"wrap"} if (public or {}).get(CKA.WRAP, chosen.get(CKA.UNWRAP, True)) else set()
            kept[IMPLIED if public is None else _PUBLIC] = public or {}
        kept[own] = _without(chosen, {use for use, word in words.items() if word not in allow})
        number, entry = self._create((public or {}) | chosen, lambda name: make(name, sorted(allow)), kept, [])
        if entry.record.public and not entry.listing.generated:
            with suppress(Error):  # The key is there, and works as it is.
                self._settle_in(number, entry, own)
        return Place(number, own), Place(number, _PUBLIC)

    def add(self, item: Object) -> Place:
        """A public key or a certificate joins its key's entry if there is one. So does the copy of a stored key."""
        chosen = item.chosen | ({CKA.LOCAL: True} if item.is_local and not isinstance(item.content, bytes) else {})
        if item.kind == CKO.DATA:
            return self._add_data(chosen)
        if item.kind == CKO.CERTIFICATE:
            return self._add_certificate(string(item.attributes, CKA.VALUE), chosen)
        if item.holds_secret:
            assert item.entry is not None
            homes = {item.entry: self._reread(item.entry)}
        else:
            assert isinstance(item.content, numbers.PublicKey)
            if not (homes := self._entries_of(item.content, chosen)):
                return Place(self._create(chosen, self._maker(item.content), {_PUBLIC: chosen}, [])[0], _PUBLIC)
        (number, entry), role = next(iter(homes.items())), f"{ROLES[item.kind]}.{secrets.token_hex(4)}"
        replaced = IMPLIED if item.kind == CKO.PUBLIC_KEY else None
        kept = {name: record for name, record in entry.records.items() if name != replaced} | {role: chosen}
        if records.roles_of_key(kept)[0] == role:  # The others must not start to inherit from it.
            kept |= {name: entry.pinned(name) for name in entry.objects if name != replaced}
        self._write(number, entry, kept)
        if replaced:
            self._on_move(Place(number, replaced), Place(number, role))
        return Place(number, role)

    def change(self, place: Place, changes: Attributes) -> None:
        """A key's new label renames it on the device, and a use that none of its copies has is lost there."""
        entry = self._stored.entry_at(place)
        item = entry.objects[place.role]
        require(not entry.is_foreign, CKR.ACTION_PROHIBITED)
        if item.kind == CKO.DATA and item.key and CKA.VALUE in changes:
            changes = changes | {CKA.VALUE: item.key.encrypt(string(changes, CKA.VALUE))}
        kept = _kept(entry)
        is_first = place.role in records.roles_of_key(kept)[:1]
        for role, other in entry.objects.items() if is_first else ():
            if role != IMPLIED:
                inherited = {name: value for name, value in other.inherited.items() if name in changes}
                kept[role] = inherited | kept.get(role, {})
        kept[place.role] = kept.get(place.role, {}) | changes
        _require_room_for(kept)
        if is_first and CKA.LABEL in changes:
            entry = self._rename(place.entry, entry, changes[CKA.LABEL])
        if item.holds_secret:  # After the rename, which may be refused: the owner cannot undo this.
            kept = self._forbid(entry, kept, item.kind)
        self._write(place.entry, entry, kept)

    def remove(self, place: Place) -> None:
        number, entry = place.entry, self._stored.entry_at(place)
        removed = entry.objects[place.role]
        left = [role for role in entry.objects if role != place.role]
        if removed.kind == CKO.CERTIFICATE and (entry.listing.algorithm or left):
            self._remove_certificate(place, entry)
            return
        kept = {role: record for role, record in entry.records.items() if role != place.role}
        kept |= {role: entry.pinned(role) for role in left if role != IMPLIED}
        holder = ROLES[removed.kind] if removed.holds_secret or not entry.listing.private else "private"
        if removed.kind != CKO.DATA and records.roles(kept, holder) and entry.listing.algorithm:
            self._write(number, entry, self._forbid(entry, kept, removed.kind) if removed.holds_secret else kept)
        else:
            self._delete(number, entry, {role: kept[role] for role in left if role != IMPLIED})

    def _remove_certificate(self, place: Place, entry: Entry) -> None:
        """The first certificate beside a key has to be that key's own. A renewed one takes its place."""
        number, der = place.entry, entry.objects[place.role].content
        chain = [each for each in entry.chain if each != der]
        kept = {role: record for role, record in _kept(entry).items() if role != place.role}
        if entry.listing.algorithm and entry.chain[:1] == [der]:
            if self._adopt_certificate(number, entry, kept, chain):
                return
            if chain:
                issuers = {role: entry.pinned(role) for role in map(role_of, chain) if role in entry.objects}
                self._move(number, None, issuers, chain)
                kept, chain = {role: record for role, record in kept.items() if role not in issuers}, []
        self._store.set_certificates(entry.name, chain)
        if entry.is_foreign:
            self._stored.reread(number)
        else:
            self._write(number, entry, kept)

    def _settle_in(self, number: int, entry: Entry, role: str) -> None:
        """A key that has come from outside joins what a program has written of it before.

        Otherwise it leaves its default ID to an earlier entry.
        """
        assert entry.record.public
        twins = self._entries_of(entry.record.public, {})
        own_id = entry.chosen_id or entry.default_id(0)
        for other, twin in twins.items():
            is_written = not twin.listing.private and records.is_from_template(twin.records)
            if is_written and (twin.chosen_id or twin.default_id(0)) == own_id:
                if twin.listing.protected or self._has_quorum():  # It stays, and is the only public key to show.
                    entry = self._write(number, entry, {role: entry.records[role]})
                else:
                    entry = self._absorb(number, entry, role, other, twin)
                twins = {}
                break
        if entry.may_yield_id and any(
            each.listing.private or each.listing.certificate for other, each in twins.items() if other != number
        ):
            own: Attributes = {CKA.ID: secrets.token_bytes(material.ID_BYTES)}
            entry = self._write(number, entry, entry.records | {role: entry.records[role] | own})
        if not entry.listing.certificate:
            self._adopt_certificate(number, entry, entry.records, [])

    def _absorb(self, number: int, entry: Entry, role: str, other: int, twin: Entry) -> Entry:
        """Takes the objects of a public key's entry. A power cut in between leaves them in both."""
        kept = {role: entry.records[role]} | {each: twin.pinned(each) for each in twin.objects}
        entry = self._write(number, entry, kept)
        if twin.chain:
            self._store.set_certificates(entry.name, twin.chain)
        self._reread(number)
        for each in twin.objects:
            self._on_move(Place(other, each), Place(number, each))
        self._device.delete_key(twin.name, check_labels=False)
        self._stored.forget(other)
        if kept[role].get(CKA.LABEL) == twin.name.encode():
            entry = self._rename(number, entry, twin.name.encode())
        return self._write(number, entry, kept)

    def _adopt_certificate(self, number: int, entry: Entry, kept: Records, issuers: list[bytes]) -> bool:
        """Moves a lone certificate of the key to its entry. A power cut in between leaves it in both."""
        if (public := entry.record.public) is None or entry.is_foreign:
            return False
        wanted = Query(with_certificates=True, in_attributes=b'"%s"' % _awaiting(public).encode())
        for other, lone in reversed(self._stored.search(queries.with_first_defaults(wanted)).items()):
            if lone.listing.algorithm or lone.listing.protected or len(lone.chain) != 1 or lone.is_foreign:
                continue
            chain, role = [*lone.chain, *issuers], role_of(lone.chain[0])
            is_own = role in lone.objects and material.certified_key(lone.chain[0]) == public
            if is_own and len(b"".join(chain)) <= wire.ATTACHMENT_BYTES and lone.chain[0] not in entry.chain:
                self._write(number, entry, entry.records | kept | {role: lone.pinned(role)})
                self._store.set_certificates(entry.name, chain)
                self._on_move(Place(other, role), Place(number, role))
                self._device.delete_key(lone.name, check_labels=False)
                self._write(number, entry, kept | {role: lone.pinned(role)})
                return True
        return False

    def _forbid(self, entry: Entry, kept: Records, kind: CKO) -> Records:
        """Moves the bans that all copies share from the records to the policy, which an admin can then lift."""
        key_type = entry.record.public and keys_like(entry.record.public).key_type
        words, roles = policy_words(kind, key_type), records.roles(kept, ROLES[kind])
        needed = {word for use, word in words.items() for role in roles if kept[role].get(use, True)}
        lost = set(words.values()).intersection(entry.listing.allow) - needed
        if lost:
            self._store.set_policy(entry.name, allow=set(entry.listing.allow) - lost, check_labels=False)
        moved = {use for use, word in words.items() if word in lost}
        return kept | {role: _without(kept[role], moved) for role in roles}

    def _rename(self, number: int, entry: Entry, label: object) -> Entry:
        """To the label if that is a free name, and else to a made-up name unless it has one."""
        old = entry.name
        if label == old.encode() or (_MADE_UP.fullmatch(old) and label != self._free_name(label).encode()):
            return entry
        self._under_free_name(label, lambda name: self._store.rename(old, name))
        return self._reread(number)

    def _delete(self, number: int, entry: Entry, kept: Records) -> None:
        """The device deletes an entry whole, so what outlives its key moves to another.

        It moves first, unless there is no room, or the deletion may have to wait for approval.
        """
        require(not entry.listing.protected, CKR.ACTION_PROHIBITED)
        public, is_moved = entry.record.public if records.roles(kept, "public") else None, not kept
        chain = [der for der in entry.chain if role_of(der) in kept]
        if entry.record.public and entry.chosen_id in (None, entry.default_id(0)):
            self._pin_twins(number, entry.record.public)
        try:
            if kept and not self._has_quorum():
                self._move(number, public, kept, chain)
                is_moved = True
        except Error as error:
            if code_for(error) != CKR.DEVICE_MEMORY:
                raise
        self._device.delete_key(entry.name, check_labels=False)
        if not is_moved:
            self._move(number, public, kept, chain)
        self._stored.forget(number)

    def _has_quorum(self) -> bool:
        """Whether deleting a stored key, be it only a public one, needs approval."""
        store = self._device._caller.run(store_commands.STORE_INFO, {}).fields
        return store is not None and store.quorum > 1

    def _pin_twins(self, number: int, public: numbers.PublicKey) -> None:
        """Or another entry of the same key would get the ID that this one leaves."""
        for other, twin in self._entries_of(public, {}).items():
            if other != number and twin.rank:
                role = records.roles_of_key(twin.records)[0]
                own = twin.records[role] | {CKA.ID: twin.default_id(twin.rank)}
                self._write(other, twin, twin.records | {role: own})

    def _move(self, old: int, public: numbers.PublicKey | None, kept: Records, chain: list[bytes]) -> None:
        new, _ = self._create({}, self._maker(public), kept | (_awaits(chain) if public is None else {}), chain)
        for role in kept:
            self._on_move(Place(old, role), Place(new, role))

    def _add_certificate(self, der: bytes, chosen: Attributes) -> Place:
        """A lone one's label stays free as a name, for the key that may follow."""
        role = role_of(der)
        if not (der and material.fits_a_chain(der)):
            fields = material.describe_certificate(der) if der else {CKA.VALUE: der}
            return Place(self._create({}, self._maker(None), {role: fields | chosen}, [])[0], role)
        public = material.certified_key(der)
        for number, entry in self._entries_of(public, chosen).items() if public else ():
            if not entry.listing.certificate:
                # A record without its certificate is no object, so a power cut in between does no harm.
                self._write(number, entry, entry.records | {role: chosen})
                self._store.set_certificates(entry.name, [der])
                self._reread(number)
                return Place(number, role)
        return Place(self._create({}, self._maker(None), {role: chosen} | _awaits([der]), [der])[0], role)

    def _add_data(self, chosen: Attributes) -> Place:
        """Anyone can read attributes, so a private value is sealed under an AES key that is made for it."""
        value = string({CKA.VALUE: b""} | chosen, CKA.VALUE)
        if not chosen.get(CKA.PRIVATE, True):
            return Place(self._create({}, self._maker(None), {_DATA: chosen | {CKA.VALUE: value}}, [])[0], _DATA)
        kept = {_DATA: chosen | {CKA.VALUE: bytes(len(value) + _SEALING_BYTES)}}
        made: list[Key] = []

        def make(name: str) -> None:
            made.append(self._device.generate_key("aes-256", name=name, allow=["encrypt", "decrypt"]))

        def seal() -> None:
            kept[_DATA][CKA.VALUE] = made[0].encrypt(value)

        return Place(self._create({}, make, kept, [], seal)[0], _DATA)

    def _entries_of(self, public: numbers.PublicKey, chosen: Attributes) -> dict[int, Entry]:
        """Those that the token can add to. One that has the chosen ID comes first."""
        first_part = algorithm_of(public).parts_of(public)[0]
        found = self._stored.search(Query(with_certificates=True, public=term(first_part)))
        own = [each for each in found.items() if each[1].record.public == public and not each[1].is_foreign]
        wanted = chosen.get(CKA.ID)
        return dict(sorted(own, key=lambda each: (each[1].chosen_id or each[1].default_id(each[1].rank)) != wanted))

    def _maker(self, public: numbers.PublicKey | None) -> Callable[[str], object]:
        if public is None:
            return lambda name: self._store.add(name, None)
        return lambda name: self._device.load_key(public, name=name)

    def _create(
        self,
        named_by: Attributes,
        make: Callable[[str], object],
        kept: Records,
        chain: list[bytes],
        then: Callable[[], None] = lambda: None,
    ) -> tuple[int, Entry]:
        _require_room_for(kept)
        _within_limit(b"".join(chain))
        name = self._under_free_name(named_by.get(CKA.LABEL), make)
        try:
            then()
            self._store.set_attributes(name, records.dump(kept, name))
            if chain:
                self._store.set_certificates(name, chain)
        except Error:
            with suppress(Error):
                self._device.delete_key(name, check_labels=False)
            raise
        return self._stored.named(name)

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
            if as_name(name) and not self._stored.is_taken(name):
                return name
        return f"p11-{secrets.token_hex(6)}"

    def _write(self, number: int, entry: Entry, kept: Records) -> Entry:
        require(not entry.is_foreign, CKR.ACTION_PROHIBITED)
        self._store.set_attributes(entry.name, _within_limit(records.dump(kept, entry.name)))
        return self._reread(number)

    def _reread(self, number: int) -> Entry:
        if (entry := self._stored.reread(number)) is None:
            raise Refusal(CKR.OBJECT_HANDLE_INVALID)
        return entry


def _kept(entry: Entry) -> Records:
    """Its records, to be written again. What release 0.1.0 left to a lone certificate's defaults goes into them."""
    lone = () if entry.listing.algorithm else entry.objects
    return entry.records | {role: entry.pinned(role) for role in lone} | (_awaits(entry.chain) if lone else {})


def _awaiting(public: numbers.PublicKey) -> str:
    return f"awaits.{material.id_of(public_der(public)).hex()}"


def _awaits(chain: list[bytes]) -> Records:
    with suppress(Refusal):
        if len(chain) == 1 and (public := material.certified_key(chain[0])):
            return {_awaiting(public): {}}
    return {}


def _within_limit(attachment: bytes) -> bytes:
    require(len(attachment) <= wire.ATTACHMENT_BYTES, CKR.DEVICE_MEMORY)
    return attachment


def _require_room_for(kept: Records) -> None:
    _within_limit(records.dump(kept, "-" * wire.NAME_BYTES))


def _without(chosen: Attributes, names: set[CKA]) -> Attributes:
    return {name: value for name, value in chosen.items() if name not in names}
