"""An object as PKCS #11 shows it, whether it is on the token or in a session."""

from dataclasses import dataclass, field
from functools import cached_property

from monpro.key import Key
from monpro.keyfile import numbers
from monpro.pkcs11 import material
from monpro.pkcs11.attributes import DEFAULTS, GUARDED, POLICY_WORDS, READABLE, Attributes, policy_words
from monpro.pkcs11.catalogue import generator_of, keys_like
from monpro.pkcs11.constants import CKA, CKF, CKO
from monpro.pkcs11.key_types import Secret
from monpro.pkcs11.protocol import UNAVAILABLE
from monpro.store.listings import KeyEntry

PERMISSIONS = {use: CKA[str(use.name)] for use in CKF if use.name in CKA.__members__}
"""For each use, the attribute that allows it. Of a pair, only one half has that attribute, but for `CKA_DERIVE`."""

Content = numbers.PublicKey | Secret | bytes


@dataclass(frozen=True, eq=False)
class Object:
    """Its attributes are, each over the last: the defaults, its content's, the chosen ones, and the device's."""

    kind: CKO
    chosen: Attributes = field(repr=False)
    content: Content = field(default=b"", repr=False)
    """A key's public half, a `Secret`, a certificate's DER, or a private data object's value as its `key` sealed it."""
    key: Key | None = None
    is_local: bool = False
    listing: KeyEntry | None = None
    """Of the entry in the store that holds it, or that holds the key of which it is a copy."""
    inherited: Attributes = field(default_factory=dict)
    """The label and IDs that it has unless others are chosen."""
    bans: frozenset[str] = frozenset()
    """The uses that the device's policy forbids."""
    was_extractable: bool = False
    """Of a session key: whether it was made so, and the device will wrap it."""
    entry: int | None = None
    """For the copy of a stored key, the number of that key's entry."""

    @cached_property
    def attributes(self) -> Attributes:
        """Without those for which the device has to be asked."""
        if not isinstance(self.content, bytes):
            own = self._key_attributes(self.content)
        elif self.kind == CKO.CERTIFICATE and self.content:
            own = material.describe_certificate(self.content) | self.inherited | self.chosen
        else:
            own = self.inherited | self.chosen
        if self.kind in (CKO.SECRET_KEY, CKO.DATA):
            own.setdefault(CKA.PRIVATE, bool(own.get(CKA.TOKEN)))
        if self.listing and self.listing.protected and self.key and own.get(CKA.TOKEN):
            own[CKA.DESTROYABLE] = False
        return DEFAULTS[self.kind] | own | {CKA.CLASS: self.kind}

    @property
    def secrets(self) -> set[CKA]:
        """The attributes that it has and does not give."""
        if (
            isinstance(self.content, bytes)
            or self.kind == CKO.PUBLIC_KEY
            or READABLE.items() <= self.attributes.items()
        ):
            return set()
        return set(keys_like(self.content).secrets)

    @property
    def holds_secret(self) -> bool:
        return self.kind in POLICY_WORDS

    @property
    def banned_uses(self) -> set[CKA]:
        key_type = keys_like(self.content).key_type if isinstance(self.content, numbers.PublicKey) else None
        return {use for use, word in policy_words(self.kind, key_type).items() if word in self.bans}

    def _key_attributes(self, content: numbers.PublicKey | Secret) -> Attributes:
        offers, others = keys_like(content).offers.values(), set(PERMISSIONS.values()) - DEFAULTS[self.kind].keys()
        facts: Attributes = {
            name: True for use, name in PERMISSIONS.items() if any(use in each.uses for each in offers)
        }
        if isinstance(content, Secret):
            facts |= {CKA.KEY_TYPE: content.key_type, CKA.VALUE_LEN: content.size}
        else:
            facts |= material.describe_key(content) | ({CKA.WRAP: False} if "wrap" in self.bans else {})
            others |= keys_like(content).secrets if self.holds_secret else set()
        facts = {name: value for name, value in facts.items() if name not in others} | self.inherited | self.chosen
        facts.setdefault(
            CKA.KEY_GEN_MECHANISM, generator_of(int(facts[CKA.KEY_TYPE])) if self.is_local else UNAVAILABLE
        )
        facts[CKA.LOCAL] = self.is_local
        if self.kind == CKO.PRIVATE_KEY:
            facts |= GUARDED
        return facts | self._guards(facts) | dict.fromkeys(self.banned_uses, False) if self.holds_secret else facts

    def _guards(self, facts: Attributes) -> Attributes:
        """An admin can read any key that a backup may hold, and a session's key can be copied to become one."""
        entry = self.listing
        has_stayed = self.is_local and (
            entry is None or (entry.generated and entry.ever_backed_up is False and entry.ever_wrapped is False)
        )
        is_sensitive = facts.get(CKA.SENSITIVE, True) and facts.get(CKA.ALWAYS_SENSITIVE, True)
        guards: Attributes = {CKA.ALWAYS_SENSITIVE: bool(has_stayed and is_sensitive)}
        guards[CKA.NEVER_EXTRACTABLE] = bool(has_stayed and entry and not entry.backup and not entry.exportable)
        return guards | ({CKA.EXTRACTABLE: entry.exportable and facts.get(CKA.EXTRACTABLE, True)} if entry else {})
