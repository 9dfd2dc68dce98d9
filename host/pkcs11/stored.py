"""One user's objects on the token, as far as one program has looked for them."""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from monpro.device import Device
from monpro.pkcs11.constants import CKR
from monpro.pkcs11.entries import Entry, ranks
from monpro.pkcs11.objects import Object
from monpro.pkcs11.queries import KEYLESS
from monpro.pkcs11.refusals import Refusal
from monpro.spec.store import Attachment
from monpro.store.search import ALL_KINDS, Query, Record, search, term

_FEW_KEYS = 4


class Place(NamedTuple):
    """Where an object is. The entry's number stays through a rename, and never stands for another key."""

    entry: int
    role: str


def usable(found: list[Record] | None) -> list[Record]:
    """Without its attributes, nobody knows what limits a key was given."""
    return [each for each in found or () if each.listing.stored and Attachment.ATTRIBUTES not in each.damaged]


class StoredObjects:
    def __init__(self, device: Device, user: str) -> None:
        self.device, self._owner = device, user.encode()
        self._entries: dict[int, Entry] = {}
        self._numbers: dict[object, int] = {}
        """By each of an entry's `_marks`."""
        self._doubtful: set[int] = set()
        """The entries that a search should have found, and did not."""
        self._new_numbers = itertools.count()

    def get(self, place: Place) -> Object | None:
        """As at the last search that concerned it."""
        entry = self.reread(place.entry) if place.entry in self._doubtful else self._entries.get(place.entry)
        return entry.objects.get(place.role) if entry else None

    def find(self, query: Query) -> Iterator[tuple[Place, Object]]:
        for number, entry in self.search(query).items():
            yield from ((Place(number, role), item) for role, item in entry.objects.items())

    def search(self, query: Query) -> dict[int, Entry]:
        """By their numbers."""
        query = replace(query, owner=self._owner)
        found = list(map(self._entry_for, self._records(query)))
        ranked = ranks(found if query.kinds == ALL_KINDS else self._with_twins(found))
        numbered = dict(self._keep(entry, ranked.get(entry, 0)) for entry in found)
        self._doubtful |= {number for number, old in self._entries.items() if query.is_met_by(old.record)}
        self._doubtful -= numbered.keys()
        return numbered

    def reread(self, number: int) -> Entry | None:
        """With its certificates. Another program may have renamed it."""
        if (old := self._entries.get(number)) is None:
            return None
        parts, base = old.record.parts, Query(with_certificates=True)
        by_content = replace(base, public=term(parts[0])) if parts else replace(base, kinds=KEYLESS)
        for query in (replace(base, named=old.record.row.name), by_content):
            if entry := self.search(query).get(number):
                return entry
        self.forget(number)
        return None

    def entry_at(self, place: Place) -> Entry:
        if (entry := self.reread(place.entry)) is None or place.role not in entry.objects:
            raise Refusal(CKR.OBJECT_HANDLE_INVALID)
        return entry

    def named(self, name: str) -> tuple[int, Entry]:
        for found in self.search(Query(with_certificates=True, named=name.encode())).items():
            return found
        raise Refusal(CKR.OBJECT_HANDLE_INVALID)

    def is_taken(self, name: str) -> bool:
        """By any user's key."""
        found = search(self.device._caller, Query(named=name.encode()), with_public=False)
        return any(record.listing.name == name for record in found or ())

    def forget(self, number: int) -> None:
        self._doubtful.discard(number)
        for mark in _marks(old.record) if (old := self._entries.pop(number, None)) else ():
            if self._numbers.get(mark) == number:
                del self._numbers[mark]

    def _records(self, query: Query) -> list[Record]:
        return usable(search(self.device._caller, replace(query, owner=self._owner)))

    def _with_twins(self, found: list[Entry]) -> list[Entry]:
        """Adds the other entries of each key whose default ID depends on them."""
        queries = {Query(public=term(each.record.parts[0])) for each in found if each.may_yield_id}
        entries = {entry.record.row.handle: entry for entry in found}
        for query in queries if len(queries) <= _FEW_KEYS else [Query().of_everything]:
            for record in self._records(query):
                entries.setdefault(record.row.handle, Entry(record))
        return list(entries.values())

    def _entry_for(self, record: Record) -> Entry:
        """The known one if nothing has changed. Certificates that this search left out stay as they were."""
        old = self._entries.get(self._number_of(record))
        if old and record.lacks(Attachment.CERTIFICATES):
            row = replace(record.row, certificates=old.record.row.certificates, found=old.record.row.found)
            record = replace(record, row=row) if old.listing.certificate else record
        if old and old.record == record:
            return old
        entry = Entry(record)
        return replace(entry, key=record.key_on(self.device)) if entry.is_shown else entry

    def _keep(self, entry: Entry, rank: int) -> tuple[int, Entry]:
        entry = entry if entry.rank == rank else replace(entry, rank=rank)
        number = self._number_of(entry.record)
        if self._entries.get(number) is not entry:
            self.forget(number := next(self._new_numbers) if number < 0 else number)
            self._entries[number] = entry
            self._numbers |= dict.fromkeys(_marks(entry.record), number)
        return number, entry

    def _number_of(self, record: Record) -> int:
        return next((self._numbers[mark] for mark in _marks(record) if mark in self._numbers), -1)


def _marks(record: Record) -> list[object]:
    """A rename keeps an entry's handle, and a restore its name."""
    row = record.row
    return [(row.handle, row.public), (row.name, row.public, row.is_private)]
