"""One program's objects by their handles: finding, reading, copying, changing and destroying them."""

import secrets
from collections.abc import Iterator
from dataclasses import dataclass, replace

from cryptography.hazmat.primitives.keywrap import aes_key_unwrap_with_padding

from monpro.device import Device
from monpro.errors import InputError
from monpro.key import Key
from monpro.pkcs11 import attributes
from monpro.pkcs11.attributes import BY_NUMBER, Attributes, Value, encode
from monpro.pkcs11.catalogue import KEY_TYPES, keys_like, secret_keys
from monpro.pkcs11.constants import CKA, CKO, CKR
from monpro.pkcs11.editing import Editor, MakeKey
from monpro.pkcs11.key_types import Secret
from monpro.pkcs11.objects import Object
from monpro.pkcs11.protocol import Template
from monpro.pkcs11.queries import query_for
from monpro.pkcs11.refusals import Refusal, require
from monpro.pkcs11.stored import Place, StoredObjects
from monpro.secret_key import SecretKey

SESSION_OBJECTS = 1 << 16
_ON_THE_DEVICE = (CKA.VALUE, CKA.CHECK_VALUE)


@dataclass(frozen=True)
class Caller:
    session: int
    can_write: bool
    is_logged_in: bool

    def require_access(self, chosen: Attributes, kind: CKO) -> None:
        """The device changes its store only for a user who is logged in."""
        require(self.can_write or not chosen.get(CKA.TOKEN), CKR.SESSION_READ_ONLY)
        needs_login = chosen.get(CKA.TOKEN) or chosen.get(CKA.PRIVATE) or kind == CKO.PRIVATE_KEY
        require(self.is_logged_in or not needs_login, CKR.USER_NOT_LOGGED_IN)


class Inventory:
    def __init__(self, device: Device, user: str, shows_25519: bool, handles: Iterator[int]) -> None:
        self.device, self._shows_25519, self._new_handles = device, shows_25519, handles
        self._stored = StoredObjects(device, user)
        self._editor = Editor(self._stored, self._follow)
        self._places: dict[int, Place] = {}
        self._handles: dict[Place, int] = {}
        self._in_sessions: dict[int, tuple[int, Object]] = {}
        self._users: dict[Key, int] = {}
        """How many session objects share each key. It is erased with the last of them."""

    def get(self, caller: Caller, handle: int, missing: CKR = CKR.OBJECT_HANDLE_INVALID) -> Object:
        if handle in self._in_sessions:
            item: Object | None = self._in_sessions[handle][1]
        else:
            item = self._stored.get(self._places[handle]) if handle in self._places else None
        if item is None:
            raise Refusal(missing)
        is_allowed = caller.is_logged_in or not item.attributes[CKA.PRIVATE]
        require(is_allowed, missing if missing == CKR.OBJECT_HANDLE_INVALID else CKR.USER_NOT_LOGGED_IN)
        return item

    def key_of(self, handle: int, item: Object) -> Key:
        """A session's public key, or its secret key of a known value, goes to the device when it is first used."""
        if item.key:
            return item.key
        content = item.content
        key = self._load(item, content) if isinstance(content, Secret) else self.device.load_key(content)
        self._hold(handle, self._in_sessions[handle][0], replace(item, key=key))
        return key

    def read(self, handle: int, item: Object, name: CKA | None) -> Value | None:
        """None if it lacks the attribute, or does not give it."""
        if name is None or name in item.secrets:
            return None
        if name == CKA.VALUE and item.kind == CKO.DATA and item.key and isinstance(item.content, bytes):
            return item.key.decrypt(item.content)
        if name == CKA.VALUE and isinstance(item.content, Secret):
            return item.content.value or self._reveal(self.key_of(handle, item))
        if name == CKA.CHECK_VALUE and isinstance(item.content, Secret) and name not in item.chosen:
            return self.check_value(handle, item, item.content)
        return item.attributes.get(name)

    def check_value(self, handle: int, item: Object, secret: Secret) -> bytes:
        """Empty if the key's policy lets nobody compute it, or if that would use up an approval."""

        def key() -> SecretKey:
            found = self.key_of(handle, self._in_sessions[handle][1] if handle in self._in_sessions else item)
            assert isinstance(found, SecretKey)
            return found

        if "encrypt" in item.bans or (item.listing and item.listing.approvals):
            return b""
        try:
            return secret_keys(secret.key_type).check_value(secret, key)
        except InputError:
            return b""

    def find(self, caller: Caller, template: Template) -> list[int]:
        wanted = [(BY_NUMBER.get(name), value) for name, value in template]
        wanted.sort(key=lambda each: each[0] in _ON_THE_DEVICE)

        def matches(handle: int, item: Object) -> bool:
            if item.attributes[CKA.PRIVATE] and not caller.is_logged_in:
                return False
            shown = ((self.read(handle, item, name), value) for name, value in wanted)
            return all(own is not None and encode(own) == value for own, value in shown)

        query = query_for(template)
        stored = [
            self._handle_of(place)
            for place, item in (self._stored.find(query) if query else ())
            if (self._shows_25519 or not _upsets_libp11(item)) and matches(0, item)
        ]
        return stored + [handle for handle, (_, item) in list(self._in_sessions.items()) if matches(handle, item)]

    def copy(self, caller: Caller, handle: int, template: Attributes) -> int:
        original = self._get_afresh(caller, handle)
        require(original.attributes[CKA.COPYABLE], CKR.ACTION_PROHIBITED)
        changes = _changes(original, template, attributes.CHANGEABLE_IN_A_COPY)
        privacy: Attributes = {CKA.PRIVATE: True} if original.attributes[CKA.PRIVATE] else {}
        chosen = original.inherited | original.chosen | privacy | changes
        chosen.pop(CKA.UNIQUE_ID, None)
        if original.kind == CKO.DATA:
            value = self.read(handle, original, CKA.VALUE) or b""
            return self.keep(caller, Object(CKO.DATA, chosen | {CKA.VALUE: value} | changes))
        key = original.key if original.holds_secret else None
        entry = self._places[handle].entry if key and handle in self._places else original.entry
        return self.keep(caller, replace(original, key=key, chosen=chosen, inherited={}, entry=entry))

    def change(self, caller: Caller, handle: int, template: Attributes) -> None:
        item = self._get_afresh(caller, handle)
        caller.require_access(item.attributes, item.kind)
        require(item.attributes[CKA.MODIFIABLE], CKR.ACTION_PROHIBITED)
        changes = _changes(item, template, attributes.CHANGEABLE)
        if handle in self._in_sessions:
            self._in_sessions[handle] = self._in_sessions[handle][0], replace(item, chosen=item.chosen | changes)
        elif changes:
            self._editor.change(self._places[handle], changes)

    def destroy(self, caller: Caller, handle: int) -> None:
        item = self._get_afresh(caller, handle)
        caller.require_access(item.attributes, item.kind)
        require(item.attributes[CKA.DESTROYABLE], CKR.ACTION_PROHIBITED)
        self.discard(handle)

    def end_session(self, session: int) -> None:
        for handle in [handle for handle, (owner, _) in self._in_sessions.items() if owner == session]:
            self.discard(handle)

    def end_login(self) -> None:
        """Handles of the token's private objects work again after the next login, which libp11 counts on."""
        for handle in [handle for handle, (_, item) in self._in_sessions.items() if item.attributes[CKA.PRIVATE]]:
            self.discard(handle)

    def keep(self, caller: Caller, item: Object) -> int:
        """In the session or on the token, as it has chosen."""
        caller.require_access(item.chosen, item.kind)
        if not item.chosen.get(CKA.TOKEN) or item.kind == CKO.CERTIFICATE:
            item = replace(item, chosen=item.chosen | {CKA.UNIQUE_ID: secrets.token_hex(16).encode()})
        if not item.chosen.get(CKA.TOKEN):
            self.require_room(1)
            self._hold(handle := next(self._new_handles), caller.session, item)
            return handle
        if item.holds_secret and not item.listing:
            chosen = item.chosen | {CKA.LOCAL: item.is_local}
            return self.store_key(lambda name, allow: self._store_copy(item, name, allow), item.kind, chosen)[0]
        return self._handle_of(self._editor.add(item))

    def store_key(
        self, make: MakeKey, kind: CKO, chosen: Attributes, public: Attributes | None = None
    ) -> tuple[int, int]:
        """Gives the handles of the key, and of the `public` half if there is one."""
        own, other = self._editor.add_key(make, kind, chosen, public)
        return self._handle_of(own), 0 if public is None else self._handle_of(other)

    def require_room(self, count: int) -> None:
        require(len(self._in_sessions) + count <= SESSION_OBJECTS, CKR.DEVICE_MEMORY)

    def discard(self, handle: int) -> None:
        if handle not in self._in_sessions:
            self._editor.remove(self._places[handle])
            del self._handles[self._places.pop(handle)]
        elif key := self._in_sessions.pop(handle)[1].key:
            self._users[key] -= 1
            if not self._users[key]:
                del self._users[key]
                if key.name is None:
                    key.close()

    def _hold(self, handle: int, session: int, item: Object) -> None:
        self._in_sessions[handle] = session, item
        if item.key:
            self._users[item.key] = self._users.get(item.key, 0) + 1

    def _load(self, item: Object, secret: Secret, name: str | None = None, allow: list[str] | None = None) -> Key:
        algorithm, exportable = (
            secret_keys(secret.key_type).algorithm(secret.key_type),
            item.attributes[CKA.EXTRACTABLE],
        )
        return self.device.load_key(
            secret.value, algorithm=algorithm, name=name, allow=allow, exportable=bool(exportable)
        )

    def _store_copy(self, item: Object, name: str, allow: list[str]) -> None:
        """The device's own copy of an exportable key is exportable. One that is no longer to be goes in wrapped."""
        if isinstance(item.content, Secret) and item.content.value:
            self._load(item, item.content, name, allow)
        elif item.key and item.was_extractable and not item.attributes[CKA.EXTRACTABLE]:
            with self.device.generate_key("aes-256") as carrier:
                size = item.content.size if isinstance(item.content, Secret) else None
                carrier.unwrap(carrier.wrap(item.key), item.key.algorithm, size=size, name=name, allow=allow)
        else:
            self.device.store.add(name, item.key, allow=allow)

    def _reveal(self, key: Key) -> bytes:
        """Whoever may wrap a key can learn it. The device logs this as wrapping."""
        with self.device.load_key(known := secrets.token_bytes(32), algorithm="aes-256") as carrier:
            return aes_key_unwrap_with_padding(known, carrier.wrap(key))

    def _get_afresh(self, caller: Caller, handle: int) -> Object:
        """Another program may have renamed the key, or changed its policy."""
        if handle in self._places:
            self._stored.reread(self._places[handle].entry)
        return self.get(caller, handle)

    def _handle_of(self, place: Place) -> int:
        if place not in self._handles:
            self._handles[place] = next(self._new_handles)
            self._places[self._handles[place]] = place
        return self._handles[place]

    def _follow(self, old: Place, new: Place) -> None:
        if (handle := self._handles.pop(old, None)) is not None:
            self._handles[new], self._places[handle] = handle, new


def _upsets_libp11(item: Object) -> bool:
    keys = KEY_TYPES.get(item.attributes.get(CKA.KEY_TYPE))
    return keys is not None and keys.upsets_libp11


def _changes(item: Object, template: Attributes, changeable: set[CKA]) -> Attributes:
    """Java repeats attributes that cannot change, with the values that they have."""
    current, changeable = (
        item.attributes,
        changeable | (attributes.CHANGEABLE_IN_DATA if item.kind == CKO.DATA else set()),
    )
    own = set() if isinstance(item.content, bytes) or not item.holds_secret else keys_like(item.content).secrets
    for name, value in template.items():
        require(name in current or name in own, CKR.ATTRIBUTE_TYPE_INVALID)
        is_free = name in changeable and name not in item.banned_uses
        is_free &= not (item.kind == CKO.PRIVATE_KEY and name in attributes.GUARDED)
        is_same = name not in own and name != CKA.UNIQUE_ID and current[name] == value
        require(is_free or is_same or attributes.ONE_WAY.get(name) is value, CKR.ATTRIBUTE_READ_ONLY)
    changes = {name: value for name, value in template.items() if name in changeable or current[name] != value}
    return changes | ({CKA.ALWAYS_SENSITIVE: False} if CKA.SENSITIVE in changes else {})
