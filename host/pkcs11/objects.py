"""An object as PKCS #11 shows it, whether it is on the token or in a session."""

from dataclasses import dataclass, field
from functools import cached_property

from monpro.key import Key
from monpro.keyfile import numbers
from monpro.pkcs11 import material
from monpro.pkcs11.attributes import DEFAULTS, GUARDED, USES, Attributes
from monpro.pkcs11.catalogue import KEY_TYPES, keys_like
from monpro.pkcs11.constants import CKA, CKF, CKO
from monpro.pkcs11.protocol import UNAVAILABLE
from monpro.store.listings import KeyEntry

PERMISSIONS = {
    CKF.SIGN: (CKO.PRIVATE_KEY, CKA.SIGN),
    CKF.DECRYPT: (CKO.PRIVATE_KEY, CKA.DECRYPT),
    CKF.DERIVE: (CKO.PRIVATE_KEY, CKA.DERIVE),
    CKF.VERIFY: (CKO.PUBLIC_KEY, CKA.VERIFY),
    CKF.ENCRYPT: (CKO.PUBLIC_KEY, CKA.ENCRYPT),
}
"""For each use, the half of a pair that has it, and the attribute that allows it."""


@dataclass(frozen=True, eq=False)
class Object:
    """Its attributes are, each over the last: the defaults, its content's, the chosen ones, and the device's."""

    kind: CKO
    chosen: Attributes
    content: numbers.PublicKey | bytes = field(repr=False)
    """A key's public half, a certificate's DER or a secret."""
    key: Key | None = None
    is_local: bool = False
    listing: KeyEntry | None = None
    """Of the entry in the store that holds it, or that holds the key of which it is a copy."""
    inherited: Attributes = field(default_factory=dict)
    """The label and ID that it has unless others are chosen."""

    @cached_property
    def attributes(self) -> Attributes:
        if self.kind == CKO.CERTIFICATE and isinstance(self.content, bytes):
            own = material.describe_certificate(self.content) | self.inherited | self.chosen
        elif isinstance(self.content, bytes):
            own = {**self.chosen, CKA.VALUE: self.content, CKA.VALUE_LEN: len(self.content), **self._history(None)}
        else:
            own = self._key_attributes(self.content)
        return DEFAULTS[self.kind] | own | {CKA.CLASS: self.kind}

    @property
    def secrets(self) -> set[CKA]:
        """The attributes that it has and does not give."""
        if self.kind == CKO.PRIVATE_KEY and not isinstance(self.content, bytes):
            return set(keys_like(self.content).secrets)
        is_guarded = self.attributes.get(CKA.SENSITIVE) or not self.attributes.get(CKA.EXTRACTABLE, True)
        return {CKA.VALUE} if is_guarded else set()

    @property
    def banned_uses(self) -> set[CKA]:
        is_ruled = self.listing and self.kind == CKO.PRIVATE_KEY
        return {use for use, word in USES.items() if is_ruled and self.listing and word not in self.listing.allow}

    def _key_attributes(self, public: numbers.PublicKey) -> Attributes:
        offers, others = keys_like(public).offers.values(), {name for _, name in PERMISSIONS.values()}
        abilities = {name for use, (_, name) in PERMISSIONS.items() if any(use in offer.uses for offer in offers)}
        others -= DEFAULTS[self.kind].keys()
        facts: Attributes = dict.fromkeys(abilities, True)
        facts = {name: value for name, value in (facts | material.describe_key(public)).items() if name not in others}
        facts |= self.inherited | self.chosen
        facts |= self._history(facts[CKA.KEY_TYPE]) | dict.fromkeys(self.banned_uses, False)
        if self.kind == CKO.PRIVATE_KEY:
            facts |= GUARDED | {CKA.ALWAYS_AUTHENTICATE: False}
        if self.listing and self.listing.protected and self.key and facts.get(CKA.TOKEN):
            facts[CKA.DESTROYABLE] = False
        return facts

    def _history(self, key_type: object) -> Attributes:
        """An admin can read any key that a backup may hold, and a session's key can be copied to become one."""
        generator = KEY_TYPES[key_type].generator if self.is_local else UNAVAILABLE
        history: Attributes = {CKA.LOCAL: self.is_local, CKA.KEY_GEN_MECHANISM: generator}
        if self.kind != CKO.PUBLIC_KEY:
            history[CKA.ALWAYS_SENSITIVE] = self.is_local
            history[CKA.NEVER_EXTRACTABLE] = bool(self.is_local and self.listing and not self.listing.backup)
        return history
