"""Which of a user's keys the agent offers, and their signatures in SSH's form."""

import base64
import logging
import threading
from collections.abc import Collection
from contextlib import suppress
from typing import NamedTuple

from monpro.device import Device
from monpro.errors import InputError
from monpro.key import Key
from monpro.keyfile.write import write_public
from monpro.pkcs11 import labels
from monpro.serve.channel import Malformed
from monpro.ssh_agent import certificates
from monpro.ssh_agent.encoding import string
from monpro.store.search import Query, Record, search

_NAMES_IN_A_LINE = 8
_FEW_NAMES = 4
_log = logging.getLogger("monpro")


class Identity(NamedTuple):
    key: Key
    key_type: bytes
    key_blob: bytes
    blob: bytes
    """The key's, or a certificate's."""

    def sign(self, data: bytes, flags: int) -> bytes:
        name, blob = self.key._host.sign_for_ssh(self.key, self.key_type, data, flags)
        return string(name) + string(blob)


class Identities:
    """With `names`, those keys alone. Otherwise all but the keys that serve another purpose, such as a CA's.

    A name counts only while no other key of the user has it as its label.
    """

    def __init__(self, device: Device, user: str, names: Collection[str] = ()) -> None:
        self._device, self._user, self._names = device, user, names
        self._known: dict[Record, list[Identity]] = {}
        self._listed: dict[bytes, str] = {}
        """The name of each blob's key, at the last listing."""
        self._left_out: set[str] = set()
        self._listing = threading.Lock()

    def current(self) -> list[Identity]:
        """Asks the device each time what has changed."""
        with self._listing:
            is_few = 0 < len(self._names) <= _FEW_NAMES
            queries = map(labels.query_for_word, self._names) if is_few else [Query(self._user.encode()).of_everything]
            if (found := self._search(list(queries))) is None:
                named = self._device.keys()
                keys = (key for key in named if key.is_private and self._is_wanted(str(key.name)))
                return [identity for key in keys for identity in _identify(key)]
            own = sorted(filter(self._is_usable, found), key=lambda record: record.row.name)
            chosen = [record for record in own if self._is_offered(record, found)]
            if not self._names:
                self._tell_of_left_out({record.listing.name for record in set(own).difference(chosen)})
            self._known = {record: self._identities_of(record) for record in chosen}
            offered = [identity for identities in self._known.values() for identity in identities]
            self._listed = {identity.blob: str(identity.key.name) for identity in reversed(offered)}
            return offered

    def find(self, blob: bytes) -> Identity | None:
        """Asks the device too: the key may have gone, or got a certificate, since it was listed."""
        with self._listing:
            name = self._listed.get(blob)
            query = labels.query_for_word(name or "") if self._names else Query(named=(name or "").encode())
            found = (self._search([query]) if name else None) or []
            own = (record for record in found if record.listing.name == name and self._is_usable(record))
            for record in (record for record in own if self._is_offered(record, found)):
                if identity := next((each for each in self._identities_of(record) if each.blob == blob), None):
                    return identity
        return next((each for each in self.current() if each.blob == blob), None)

    def _search(self, queries: list[Query]) -> list[Record] | None:
        found = [search(self._device._caller, query) for query in queries]
        return None if None in found else list({each.row.name: each for some in found for each in some or ()}.values())

    def _identities_of(self, record: Record) -> list[Identity]:
        """A volatile key is asked for its public half each time, since another may have taken its name and handle."""
        if record.listing.stored and record in self._known:
            return self._known[record]
        if record.listing.algorithm == "unknown":
            return []
        identities = _identify(record.key_on(self._device), record)
        for blob in certificates.kept_in(record.row.attributes, record.listing.name) if identities else ():
            with suppress(Malformed):
                if certificates.certifies(blob, identities[0].key_blob):
                    identities.append(identities[0]._replace(blob=blob))
        return identities

    def _is_offered(self, record: Record, found: list[Record]) -> bool:
        """A key whose attributes cannot be read counts as PKCS #11's."""
        name = record.listing.name
        if not self._names:
            has_other_purpose = record.listing.certificate or record.damaged or labels.is_from_pkcs11(record)
            return not has_other_purpose or bool(certificates.kept_in(record.row.attributes, name))
        if other := labels.labelled_among(found, name):
            _log.warning("%s is not offered while that is also the label of the key %s", name, other)
        return other is None

    def _is_wanted(self, name: str) -> bool:
        return not self._names or name in self._names

    def _is_usable(self, record: Record) -> bool:
        entry = record.listing
        is_own = entry.private and entry.size is None and entry.owner == self._user
        return is_own and "sign" in entry.allow and self._is_wanted(entry.name)

    def _tell_of_left_out(self, names: set[str]) -> None:
        if new := sorted(names - self._left_out):
            some = ", ".join(new[:_NAMES_IN_A_LINE]) + ", ..." * (len(new) > _NAMES_IN_A_LINE)
            _log.warning(
                "keys that have an X.509 certificate or come from PKCS #11 are offered only with --key: %s", some
            )
        self._left_out = names


def _identify(key: Key, record: Record | None = None) -> list[Identity]:
    """The plain key, or nothing."""
    try:
        key_type, encoded = write_public((record and record.public) or key.public_numbers(), "ssh").split()
    except InputError:  # SSH has no form for it, or it was deleted meanwhile.
        return []
    return [Identity(key, key_type, blob := base64.b64decode(encoded), blob)]
