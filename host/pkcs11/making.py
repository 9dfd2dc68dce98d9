"""New objects from templates: created, generated, derived or unwrapped."""

from collections.abc import Callable
from functools import partial
from typing import Any

from monpro.key import Key
from monpro.key_fields import secret_type
from monpro.pkcs11 import material
from monpro.pkcs11.attributes import READABLE, Attributes, choices, number, string
from monpro.pkcs11.catalogue import KEY_TYPES, Row, keys_of_type, secret_keys
from monpro.pkcs11.constants import CKA, CKC_X_509, CKK, CKO, CKR
from monpro.pkcs11.inventory import Caller, Inventory
from monpro.pkcs11.key_types import Secret
from monpro.pkcs11.objects import Object
from monpro.pkcs11.refusals import Refusal, require
from monpro.secret_key import SecretKey

_Make = Callable[..., Key]
"""Takes the library's arguments for a new key's name and policy."""


class Maker:
    """For one call."""

    def __init__(self, objects: Inventory, caller: Caller) -> None:
        self._objects, self._caller, self._device = objects, caller, objects.device

    def create(self, template: Attributes) -> int:
        require((kind := number(template, CKA.CLASS)) in set(CKO), CKR.ATTRIBUTE_VALUE_INVALID)
        if kind == CKO.DATA:
            return self._objects.keep(self._caller, Object(CKO.DATA, choices(CKO.DATA, template, set())))
        if kind == CKO.CERTIFICATE:
            return self._create_certificate(template)
        key_type = number(template, CKA.KEY_TYPE)
        chosen = self._choices(CKO(kind), key_type, template)
        if kind == CKO.SECRET_KEY:
            value = string(template, CKA.VALUE)
            require(template.get(CKA.VALUE_LEN, len(value)) == len(value), CKR.TEMPLATE_INCONSISTENT)
            return self._keep_value(chosen, Secret(key_type, len(value), value), CKR.ATTRIBUTE_VALUE_INVALID)
        if kind == CKO.PUBLIC_KEY:
            with self._device.load_key(KEY_TYPES[key_type].public_key(template)) as checked:
                return self._objects.keep(self._caller, Object(CKO.PUBLIC_KEY, chosen, checked.public_numbers()))
        private = KEY_TYPES[key_type].private_key(template)
        return self._keep_key(partial(self._device.load_key, private), CKO.PRIVATE_KEY, chosen)[0]

    def generate_pair(self, key_type: CKK, public: Attributes, private: Attributes) -> tuple[int, int]:
        """Gives the public key's handle, and the private key's."""
        for template in (public, private):
            require(template.get(CKA.KEY_TYPE, key_type) == key_type, CKR.TEMPLATE_INCONSISTENT)
            _require_no_material(template)
        algorithm = KEY_TYPES[key_type].name_to_generate(private | public)
        private = self._choices(CKO.PRIVATE_KEY, key_type, _curve_name(public) | private)
        public = self._choices(CKO.PUBLIC_KEY, key_type, public)
        for name in (CKA.LABEL, CKA.ID):
            if (value := private.get(name, public.get(name))) is not None:
                private.setdefault(name, value)
                public.setdefault(name, value)
        self._objects.require_room(2)
        make = partial(self._device.generate_key, algorithm)
        handle, other = self._keep_key(make, CKO.PRIVATE_KEY, private, public if public.get(CKA.TOKEN) else None, True)
        try:
            made = self._objects.get(self._caller, handle)
            shared = {name: value for name, value in made.inherited.items() if name != CKA.UNIQUE_ID}
            half = Object(CKO.PUBLIC_KEY, shared | public, made.content, is_local=True)
            return other or self._objects.keep(self._caller, half), handle
        except Exception:
            self._objects.discard(handle)
            raise

    def generate_secret(self, mechanism: int, row: Row, template: Attributes) -> int:
        key_type = number({CKA.KEY_TYPE: row.key_types[0]} | template, CKA.KEY_TYPE)
        require(key_type in row.key_types, CKR.TEMPLATE_INCONSISTENT)
        _require_no_material(template)
        chosen, keys = self._choices(CKO.SECRET_KEY, key_type, template), secret_keys(key_type)
        if (size := keys.size_asked(key_type, template)) is None:
            require(CKA.VALUE_LEN in template, CKR.TEMPLATE_INCOMPLETE)
        require(size in keys.sizes[CKK(key_type)], CKR.KEY_SIZE_RANGE)
        if key_type != row.key_types[0]:
            chosen[CKA.KEY_GEN_MECHANISM] = mechanism
        algorithm = secret_type(keys.algorithm(key_type), size or 0).algorithm
        make = partial(self._device.generate_key, algorithm, size=size)
        return self._keep_key(make, CKO.SECRET_KEY, chosen, None, True)[0]

    def derive(self, template: Attributes, agree: Callable[[], bytes]) -> int:
        key_type = number({CKA.KEY_TYPE: CKK.GENERIC_SECRET} | template, CKA.KEY_TYPE)
        require(CKA.VALUE not in template, CKR.TEMPLATE_INCONSISTENT)
        chosen, secret = self._choices(CKO.SECRET_KEY, key_type, template), agree()
        size = secret_keys(key_type).size_asked(key_type, template) or len(secret)
        require(size <= len(secret), CKR.TEMPLATE_INCONSISTENT)
        return self._keep_value(chosen, Secret(key_type, size, secret[-size:]), CKR.TEMPLATE_INCONSISTENT)

    def unwrap(self, template: Attributes, unwrap: _Make) -> int:
        """`unwrap` takes the algorithm first."""
        key_type = number(template, CKA.KEY_TYPE)
        require((kind := number(template, CKA.CLASS)) in (CKO.SECRET_KEY, CKO.PRIVATE_KEY), CKR.TEMPLATE_INCONSISTENT)
        _require_no_material(template)
        chosen = self._choices(CKO(kind), key_type, template)
        if kind == CKO.PRIVATE_KEY:
            return self._keep_key(partial(unwrap, KEY_TYPES[key_type].name_to_unwrap(template)), CKO(kind), chosen)[0]
        keys = secret_keys(key_type)
        size = keys.size_asked(key_type, template)
        require(size is None or size in keys.sizes[CKK(key_type)], CKR.TEMPLATE_INCONSISTENT)
        return self._keep_key(partial(unwrap, keys.algorithm(key_type), size=size), CKO(kind), chosen)[0]

    def _create_certificate(self, template: Attributes) -> int:
        """One that is only a URL has no value."""
        require(number(template, CKA.CERTIFICATE_TYPE) == CKC_X_509, CKR.ATTRIBUTE_VALUE_INVALID)
        der = string({CKA.VALUE: b""} | template if template.get(CKA.URL) else template, CKA.VALUE)
        if not der and template.get(CKA.URL):
            return self._objects.keep(self._caller, Object(CKO.CERTIFICATE, choices(CKO.CERTIFICATE, template, set())))
        chosen = choices(CKO.CERTIFICATE, template, {CKA.VALUE, CKA.PUBLIC_KEY_INFO, CKA.CHECK_VALUE})
        check_value = material.describe_certificate(der)[CKA.CHECK_VALUE]
        require(template.get(CKA.CHECK_VALUE) in (None, b"", check_value), CKR.ATTRIBUTE_VALUE_INVALID)
        return self._objects.keep(self._caller, Object(CKO.CERTIFICATE, chosen, der))

    def _choices(self, kind: CKO, key_type: int, template: Attributes) -> Attributes:
        keys = keys_of_type(key_type, kind)
        chosen = choices(kind, template, {CKA.KEY_TYPE, CKA.PUBLIC_KEY_INFO, *keys.names})
        self._caller.require_access(chosen, kind)
        if kind == CKO.SECRET_KEY or key_type == CKK.ML_KEM:  # Its policy depends on its type.
            return chosen | {CKA.KEY_TYPE: key_type}
        return chosen | (_curve_name(template) if keys.keeps_curve_name else {})

    def _keep_value(self, chosen: Attributes, secret: Secret, bad_size: CKR) -> int:
        """The value has been through the program or the daemon, so a session gives it back unless told not to."""
        keys = secret_keys(secret.key_type)
        if chosen.get(CKA.TOKEN):
            require(secret.size in keys.sizes[CKK(secret.key_type)], bad_size)
        else:
            require(keys.may_wait_in_session(secret.key_type, secret.size), bad_size)
            chosen = READABLE | chosen
        handle = self._objects.keep(self._caller, Object(CKO.SECRET_KEY, chosen, secret))
        return self._checked(handle, secret)

    def _keep_key(
        self, make: _Make, kind: CKO, chosen: Attributes, public: Attributes | None = None, is_local: bool = False
    ) -> tuple[int, int]:
        """Gives its handle, and that of the `public` half if both went to the token."""
        policy: dict[str, Any] = {"exportable": bool(chosen.get(CKA.EXTRACTABLE))}
        if chosen.get(CKA.TOKEN):
            handle, other = self._objects.store_key(
                lambda name, allow: make(name=name, allow=allow, **policy), kind, chosen, public
            )
            return self._checked(handle), other
        self._objects.require_room(1)
        key = make(**policy)
        try:
            content = Secret(number(chosen, CKA.KEY_TYPE), key.size) if isinstance(key, SecretKey) else None
            item = Object(
                kind, chosen, content or key.public_numbers(), key, is_local, was_extractable=policy["exportable"]
            )
            handle = self._objects.keep(self._caller, item)
        except Exception:
            key.close()
            raise
        return self._checked(handle), 0

    def _checked(self, handle: int, known: Secret | None = None) -> int:
        """A key goes again if it has another check value than its template gave."""
        item = self._objects.get(self._caller, handle)
        given = item.chosen.get(CKA.CHECK_VALUE)
        secret = (known or item.content) if given else None
        if isinstance(secret, Secret) and self._objects.check_value(handle, item, secret) not in (b"", given):
            self._objects.discard(handle)
            raise Refusal(CKR.ATTRIBUTE_VALUE_INVALID)
        return handle


def _require_no_material(template: Attributes) -> None:
    require(all(keys.made_by_device.isdisjoint(template) for keys in KEY_TYPES.values()), CKR.TEMPLATE_INCONSISTENT)


def _curve_name(template: Attributes) -> Attributes:
    return {name: value for name, value in template.items() if name == CKA.EC_PARAMS}
