"""Labels and IDs for the rest of the host, so that a word means the same key to PKCS #11 and to the command."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from monpro.errors import Error
from monpro.pkcs11 import records
from monpro.pkcs11.attributes import string
from monpro.pkcs11.constants import CKA
from monpro.store.search import Query, Record, search, term

if TYPE_CHECKING:
    from monpro.device import Device
    from monpro.store.store import Store


@dataclass(frozen=True)
class Identity:
    label: str
    id: bytes


def identities(device: "Device") -> dict[str, Identity]:
    """Of every user's entries that PKCS #11 shows, by name: the private key's, or else the first object's."""
    from monpro.pkcs11.entries import Entry, ranks
    from monpro.pkcs11.queries import KEYLESS
    from monpro.pkcs11.stored import usable

    keys = [record for record in usable(search(device._caller, Query().of_everything)) if record.row.kind]
    others = usable(search(device._caller, Query(with_certificates=True, kinds=KEYLESS)))
    entries, found = [entry for entry in map(Entry, keys + others) if entry.is_shown or not entry.record.row.kind], {}
    ranked = ranks(entries)
    for entry in entries:
        for item in list(replace(entry, rank=ranked.get(entry, 0)).objects.values())[:1]:
            label, identifier = (string({name: b""} | item.attributes, name) for name in (CKA.LABEL, CKA.ID))
            found[entry.name] = Identity(label.decode(errors="replace"), identifier)
    return found


def records_of(record: Record) -> records.Records:
    found = records.load(record.row.attributes, record.listing.name)
    return records.for_entry(found or {}, record.listing.private)


def is_from_pkcs11(record: Record) -> bool:
    return records.is_from_template(records_of(record))


def query_for_word(word: str) -> Query:
    return Query(named=word.encode(), in_attributes=term(records.term_for(word.encode())))


def other_key_labelled(store: "Store", word: str) -> str | None:
    """The name of a key that has the label `word`, and the same owner as another key with the name `word`."""
    return labelled_among(search(store._caller, query_for_word(word), with_public=False) or [], word)


def labelled_among(found: list[Record], word: str) -> str | None:
    owners = {record.listing.owner for record in found if record.listing.name == word}
    for record in sorted(found, key=lambda each: each.listing.name):
        entry = record.listing
        # A volatile key may be nobody's, and then any user's label counts against it.
        is_rival = entry.name != word and entry.algorithm and not owners.isdisjoint({entry.owner, None})
        if is_rival and any(each.get(CKA.LABEL) == word.encode() for each in records.of_key(records_of(record))):
            return entry.name
    return None


def before_rename(store: "Store", name: str, user: str) -> None:
    """Has a key's attributes say under which name their labels were chosen, so that the labels follow a new one.

    Only the owner can write them, and only those that 0.1.0 wrote lack the name.
    """
    with suppress(Error):  # The rename then fails for the same reason, or leaves the label as it is.
        for record in search(store._caller, Query(user.encode(), named=name.encode()), with_public=False) or ():
            data = record.row.attributes
            found = records.load(data, name) if record.listing.name == name and record.row.kind else None
            if found is not None and records.dump(found, name) != data:
                store.set_attributes(name, records.dump(found, name))
