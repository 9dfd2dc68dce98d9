"""Labels and IDs for the rest of the host, so that a word means the same key to PKCS #11 and to the command."""

from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from monpro.errors import Error
from monpro.pkcs11 import records
from monpro.pkcs11.attributes import string
from monpro.pkcs11.constants import CKA
from monpro.pkcs11.refusals import unless_gone_or_damaged
from monpro.store.listings import KeyEntry

if TYPE_CHECKING:
    from monpro.device import Device
    from monpro.store.store import Store


@dataclass(frozen=True)
class Identity:
    label: str
    id: bytes


def identities(device: "Device") -> dict[str, Identity]:
    """Of every user's entries that PKCS #11 shows, by name: the private key's, or else the first object's."""
    from monpro.pkcs11.stored import StoredObjects

    stored, found = StoredObjects(device, None, lambda _old, _new: None), dict[str, Identity]()
    stored.refresh(with_chains=False)
    for place, item in stored.objects.items():
        label, identifier = (string(item.attributes, name) for name in (CKA.LABEL, CKA.ID))
        found.setdefault(place.name, Identity(label.decode(errors="replace"), identifier))
    return found


def is_from_pkcs11(store: "Store", entry: KeyEntry) -> bool:
    """Whether a template made or imported the private key. Reading the attributes may fail like any request."""
    return any(record.get(CKA.TOKEN) for record in records.of_key(_records(store, entry))[:1])


def other_key_labelled(store: "Store", word: str) -> str | None:
    """The name of a key that has the label `word`, and the same owner as another key with the name `word`."""
    entries = store.entries()
    owners = {entry.owner for entry in entries if entry.name == word}
    for entry in entries:
        # A volatile key is nobody's, so any user's label counts against it.
        if entry.name != word and entry.algorithm and not owners.isdisjoint({entry.owner, None}):
            with unless_gone_or_damaged():
                if any(record.get(CKA.LABEL) == word.encode() for record in records.of_key(_records(store, entry))):
                    return entry.name
    return None


def before_rename(store: "Store", name: str, user: str) -> None:
    """Has the attributes say under which name their labels were chosen, so that the labels follow a new one.

    Only the owner can write them, and only those that 0.1.0 wrote lack the name.
    """
    for entry in store.entries():
        if entry.name == name and entry.owner == user and entry.attributes:
            with suppress(Error):  # The rename then fails for the same reason, or leaves the label as it is.
                data = store.attributes(name)
                if (found := records.load(data, name)) is not None and records.dump(found, name) != data:
                    store.set_attributes(name, records.dump(found, name))


def _records(store: "Store", entry: KeyEntry) -> records.Records:
    found = records.load(store.attributes(entry.name), entry.name) if entry.attributes else None
    return records.for_entry(found or {}, entry.private)
