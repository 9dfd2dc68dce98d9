"""One program's objects by their handles: finding, making, changing and destroying them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from monpro.device import Device
from monpro.key import Key
from monpro.pkcs11 import attributes, material
from monpro.pkcs11.attributes import BY_NUMBER, Attributes, choices, encode, number, string
from monpro.pkcs11.catalogue import KEY_TYPES, keys_of_type
from monpro.pkcs11.constants import CKA, CKC_X_509, CKK, CKO, CKR
from monpro.pkcs11.objects import Object
from monpro.pkcs11.protocol import Template
from monpro.pkcs11.refusals import Refusal, require
from monpro.pkcs11.stored import Place, StoredObjects

SESSION_OBJECTS = 4096
_AES_KEY_BYTES = (16, 24, 32)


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
        self._device, self._shows_25519, self._new_handles = device, shows_25519, handles
        self._stored = StoredObjects(device, user, self._follow)
        self._places: dict[int, Place] = {}
        self._handles: dict[Place, int] = {}
        self._in_sessions: dict[int, tuple[int, Object]] = {}

    def get(self, caller: Caller, handle: int, missing: CKR = CKR.OBJECT_HANDLE_INVALID) -> Object:
        if handle in self._in_sessions:
            item: Object | None = self._in_sessions[handle][1]
        else:
            item = self._stored.objects.get(self._places[handle]) if handle in self._places else None
        if item is None:
            raise Refusal(missing)
        is_allowed = caller.is_logged_in or not item.attributes[CKA.PRIVATE]
        require(is_allowed, CKR.USER_NOT_LOGGED_IN if missing == CKR.KEY_HANDLE_INVALID else missing)
        return item

    def key_of(self, handle: int, item: Object) -> Key:
        """A public key in a session goes to the device when it is first used, and so outlives its other half."""
        if item.key:
            return item.key
        key = self._device.load_key(item.content)
        self._in_sessions[handle] = self._in_sessions[handle][0], replace(item, key=key)
        return key

    def find(self, caller: Caller, template: Template) -> list[int]:
        def matches(item: Object) -> bool:
            shown = item.attributes
            if shown[CKA.PRIVATE] and not caller.is_logged_in:
                return False
            names = ((BY_NUMBER.get(name), value) for name, value in template)
            return all(
                name in shown and name not in item.secrets and encode(shown[name]) == value for name, value in names
            )

        kinds = [value for name, value in template if name == CKA.CLASS]
        self._stored.refresh(with_chains=not kinds or encode(CKO.CERTIFICATE) in kinds)
        stored = [
            self._handle_of(place)
            for place, item in self._stored.objects.items()
            if matches(item) and (self._shows_25519 or not _upsets_libp11(item))
        ]
        return stored + [handle for handle, (_, item) in self._in_sessions.items() if matches(item)]

    def create(self, caller: Caller, template: Attributes) -> int:
        kind = number(template, CKA.CLASS)
        if kind == CKO.CERTIFICATE:
            require(number(template, CKA.CERTIFICATE_TYPE) == CKC_X_509, CKR.ATTRIBUTE_VALUE_INVALID)
            chosen = choices(CKO.CERTIFICATE, template, {CKA.VALUE, CKA.PUBLIC_KEY_INFO, CKA.CHECK_VALUE})
            material.describe_certificate(der := string(template, CKA.VALUE))
            return self._keep(caller, Object(CKO.CERTIFICATE, chosen, der))
        require(kind in (CKO.PUBLIC_KEY, CKO.PRIVATE_KEY), CKR.ATTRIBUTE_VALUE_INVALID)
        chosen = _key_choices(CKO(kind), number(template, CKA.KEY_TYPE), template)
        caller.require_access(chosen, CKO(kind))
        keys = keys_of_type(number(template, CKA.KEY_TYPE))
        if kind == CKO.PUBLIC_KEY:
            return self._keep_new(caller, CKO.PUBLIC_KEY, chosen, self._device.load_key(keys.public_key(template)))
        private = keys.private_key(template)
        if not chosen.get(CKA.TOKEN):
            return self._keep_new(caller, CKO.PRIVATE_KEY, chosen, self._device.load_key(private))
        return self._store(lambda name, allow: self._device.load_key(private, name=name, allow=allow), chosen)

    def generate(self, caller: Caller, key_type: CKK, public: Attributes, private: Attributes) -> tuple[int, int]:
        """Gives the public key's handle, and the private key's."""
        for template in (public, private):
            require(template.get(CKA.KEY_TYPE, key_type) == key_type, CKR.TEMPLATE_INCONSISTENT)
            require(
                all(keys.made_by_device.isdisjoint(template) for keys in KEY_TYPES.values()), CKR.TEMPLATE_INCONSISTENT
            )
        algorithm = KEY_TYPES[key_type].name_to_generate(private | public)
        private = _key_choices(CKO.PRIVATE_KEY, key_type, _curve_name(public) | private)
        public = _key_choices(CKO.PUBLIC_KEY, key_type, public)
        for name in (CKA.LABEL, CKA.ID):
            if (value := private.get(name, public.get(name))) is not None:
                private.setdefault(name, value)
                public.setdefault(name, value)
        caller.require_access(private, CKO.PRIVATE_KEY)
        caller.require_access(public, CKO.PUBLIC_KEY)
        self._require_room(2)
        if private.get(CKA.TOKEN):
            places = self._stored.add_key(
                lambda name, allow: self._device.generate_key(algorithm, name=name, allow=allow),
                private,
                public if public.get(CKA.TOKEN) else None,
            )
            handle = self._handle_of(places[0])
            if public.get(CKA.TOKEN):
                return self._handle_of(places[1]), handle
        else:
            handle = self._keep_new(caller, CKO.PRIVATE_KEY, private, self._device.generate_key(algorithm), True)
        try:
            made = self.get(caller, handle)
            half = Object(CKO.PUBLIC_KEY, public, made.content, is_local=True, inherited=made.inherited)
            return self._keep(caller, half), handle
        except Exception:
            self._discard(handle)
            raise

    def keep_secret(self, caller: Caller, template: Attributes, derive: Callable[[], bytes]) -> int:
        key_type = template.get(CKA.KEY_TYPE, CKK.GENERIC_SECRET)
        chosen = choices(CKO.SECRET_KEY, template, {CKA.KEY_TYPE, CKA.VALUE_LEN}) | {CKA.KEY_TYPE: key_type}
        require(key_type in (CKK.GENERIC_SECRET, CKK.AES) and not chosen.get(CKA.TOKEN), CKR.TEMPLATE_INCONSISTENT)
        secret = derive()
        size = number({CKA.VALUE_LEN: 0} | template, CKA.VALUE_LEN) or len(secret)
        require(size <= len(secret) and (key_type != CKK.AES or size in _AES_KEY_BYTES), CKR.TEMPLATE_INCONSISTENT)
        return self._keep(caller, Object(CKO.SECRET_KEY, chosen, secret[-size:]))

    def copy(self, caller: Caller, handle: int, template: Attributes) -> int:
        original = self.get(caller, handle)
        require(original.attributes[CKA.COPYABLE], CKR.ACTION_PROHIBITED)
        changes = _changes(original, template, attributes.CHANGEABLE_IN_A_COPY)
        key = original.key if original.kind == CKO.PRIVATE_KEY else None
        return self._keep(caller, replace(original, key=key, chosen=original.inherited | original.chosen | changes))

    def change(self, caller: Caller, handle: int, template: Attributes) -> None:
        item = self._get_afresh(caller, handle)
        caller.require_access(item.attributes, item.kind)
        require(item.attributes[CKA.MODIFIABLE], CKR.ACTION_PROHIBITED)
        changes = _changes(item, template, attributes.CHANGEABLE)
        if handle in self._in_sessions:
            self._in_sessions[handle] = self._in_sessions[handle][0], replace(item, chosen=item.chosen | changes)
        elif changes:
            self._stored.change(self._places[handle], changes)

    def destroy(self, caller: Caller, handle: int) -> None:
        item = self._get_afresh(caller, handle)
        caller.require_access(item.attributes, item.kind)
        require(item.attributes[CKA.DESTROYABLE], CKR.ACTION_PROHIBITED)
        self._discard(handle)

    def end_session(self, session: int) -> None:
        for handle in [handle for handle, (owner, _) in self._in_sessions.items() if owner == session]:
            self._discard(handle)

    def end_login(self) -> None:
        """Handles of the token's private objects work again after the next login, which libp11 counts on."""
        for handle in [handle for handle, (_, item) in self._in_sessions.items() if item.attributes[CKA.PRIVATE]]:
            self._discard(handle)

    def _get_afresh(self, caller: Caller, handle: int) -> Object:
        """Another program may have renamed the key, or changed its policy."""
        if handle in self._places:
            self._stored.refresh(lambda _: False)
        return self.get(caller, handle)

    def _keep_new(self, caller: Caller, kind: CKO, chosen: Attributes, key: Key, is_local: bool = False) -> int:
        try:
            return self._keep(caller, Object(kind, chosen, key.public_numbers(), key, is_local))
        finally:
            self._release(key)

    def _keep(self, caller: Caller, item: Object) -> int:
        caller.require_access(item.chosen, item.kind)
        if not item.chosen.get(CKA.TOKEN):
            self._require_room(1)
            self._in_sessions[handle := next(self._new_handles)] = caller.session, item
            return handle
        require(item.kind != CKO.SECRET_KEY, CKR.TEMPLATE_INCONSISTENT)
        if item.kind == CKO.PRIVATE_KEY and not item.listing:
            chosen = item.chosen | {CKA.LOCAL: item.is_local}
            return self._store(lambda name, allow: self._device.store.add(name, item.key, allow=allow), chosen)
        return self._handle_of(self._stored.add(item))

    def _store(self, make: Callable[[str, list[str]], object], chosen: Attributes) -> int:
        return self._handle_of(self._stored.add_key(make, chosen, None)[0])

    def _require_room(self, count: int) -> None:
        require(len(self._in_sessions) + count <= SESSION_OBJECTS, CKR.DEVICE_MEMORY)

    def _discard(self, handle: int) -> None:
        if handle in self._in_sessions:
            if key := self._in_sessions.pop(handle)[1].key:
                self._release(key)
        else:
            self._stored.remove(self._places[handle])
            del self._handles[self._places.pop(handle)]

    def _release(self, key: Key) -> None:
        """Copies share a key, which is erased with the last of them."""
        if key.name is None and not any(item.key is key for _, item in self._in_sessions.values()):
            key.close()

    def _handle_of(self, place: Place) -> int:
        if place not in self._handles:
            self._handles[place] = next(self._new_handles)
            self._places[self._handles[place]] = place
        return self._handles[place]

    def _follow(self, old: Place, new: Place) -> None:
        if (handle := self._handles.pop(old, None)) is not None:
            self._handles[new], self._places[handle] = handle, new


def _curve_name(template: Attributes) -> Attributes:
    return {name: value for name, value in template.items() if name == CKA.EC_PARAMS}


def _key_choices(kind: CKO, key_type: int, template: Attributes) -> Attributes:
    keys = keys_of_type(key_type)
    chosen = choices(kind, template, {CKA.KEY_TYPE, CKA.PUBLIC_KEY_INFO, *keys.names})
    return chosen | (_curve_name(template) if keys.keeps_curve_name else {})


def _upsets_libp11(item: Object) -> bool:
    keys = KEY_TYPES.get(item.attributes.get(CKA.KEY_TYPE))
    return keys is not None and keys.upsets_libp11


def _changes(item: Object, template: Attributes, changeable: set[CKA]) -> Attributes:
    """Java repeats attributes that cannot change, with the values that they have."""
    current = item.attributes
    for name, value in template.items():
        require(name in current or name in item.secrets, CKR.ATTRIBUTE_TYPE_INVALID)
        is_free = name in changeable and name not in item.banned_uses
        is_free &= not (item.kind == CKO.PRIVATE_KEY and name in attributes.GUARDED)
        is_same = name not in item.secrets and current[name] == value
        require(is_free or is_same or attributes.ONE_WAY.get(name) is value, CKR.ATTRIBUTE_READ_ONLY)
    return {name: value for name, value in template.items() if name in changeable or current[name] != value}
