"""Which of a user's keys the agent offers, and their signatures in SSH's form."""

import base64
import logging
import threading
from collections.abc import Collection
from typing import NamedTuple

from monpro.device import Device
from monpro.errors import InputError
from monpro.key import Key
from monpro.pkcs11 import labels
from monpro.pkcs11.refusals import unless_gone_or_damaged
from monpro.spec import store_replies
from monpro.ssh_agent.encoding import string
from monpro.store.listings import KeyEntry, text_of

_NAMES_IN_A_LINE = 8
_log = logging.getLogger("monpro")


class Identity(NamedTuple):
    key: Key
    key_type: bytes
    blob: bytes

    def sign(self, data: bytes, flags: int) -> bytes:
        name, blob = self.key._host.sign_for_ssh(self.key, self.key_type, data, flags)
        return string(name) + string(blob)


class Identities:
    """With `names`, those keys alone. Otherwise all but the keys that serve another purpose, such as a CA's.

    A name counts only while no other key of the user has it as its label.
    """

    def __init__(self, device: Device, user: str, names: Collection[str] = ()) -> None:
        self._device, self._user, self._names = device, user, names
        self._stored: dict[tuple[str, int], Identity | None] = {}
        self._from_pkcs11: set[int] = set()
        """By handle. A key stays so for good."""
        self._left_out: set[str] = set()
        self._listing = threading.Lock()

    def current(self) -> list[Identity]:
        """Asks the device each time. A stored key's public half is fetched once."""
        with self._listing:
            if (rows := self._device.store.key_rows()) is None:
                keys = self._device.keys()
                found = [_identify(key) for key in keys if key.is_private and self._is_wanted(str(key.name))]
                return list(filter(None, found))
            own = [row for row in sorted(rows, key=lambda row: row.name) if self._is_usable(row)]
            chosen = [(row.name.decode(), row.handle) for row in own if self._names or self._is_only_for_ssh(row)]
            self._tell_of_left_out({row.name.decode() for row in own}.difference(dict(chosen)))
            chosen = [each for each in chosen if not (self._names and self._is_ambiguous(each[0]))]
            known = self._stored | self._fetch(set(chosen) - set(self._stored))
            self._stored = {each: known[each] for each in chosen if each in known}
            return list(filter(None, self._stored.values()))

    def _fetch(self, wanted: set[tuple[str, int]]) -> dict[tuple[str, int], Identity | None]:
        """Leaves out a name that has passed to another key since it was listed."""
        if not wanted:
            return {}
        listed = self._device.keys()
        keys = {key.name: key for key in listed}
        still = {(text_of(row.name), row.handle) for row in self._device.store.key_rows() or ()}
        return {(name, handle): _identify(keys[name]) for name, handle in wanted & still if name in keys}

    def _is_ambiguous(self, name: str) -> bool:
        if other := labels.other_key_labelled(self._device.store, name):
            _log.warning("%s is not offered while that is also the label of the key %s", name, other)
        return other is not None

    def _is_wanted(self, name: str) -> bool:
        return not self._names or name in self._names

    def _is_usable(self, row: store_replies.KeyRow) -> bool:
        entry = KeyEntry.from_row(row)
        return entry.private and entry.owner == self._user and "sign" in entry.allow and self._is_wanted(entry.name)

    def _is_only_for_ssh(self, row: store_replies.KeyRow) -> bool:
        """A key whose attributes cannot be read counts as PKCS #11's."""
        if (entry := KeyEntry.from_row(row)).certificate or row.handle in self._from_pkcs11:
            return False
        with unless_gone_or_damaged():
            if not labels.is_from_pkcs11(self._device.store, entry):
                return True
            self._from_pkcs11.add(row.handle)
        return False

    def _tell_of_left_out(self, names: set[str]) -> None:
        if new := sorted(names - self._left_out):
            some = ", ".join(new[:_NAMES_IN_A_LINE]) + ", ..." * (len(new) > _NAMES_IN_A_LINE)
            _log.warning("keys that have a certificate or come from PKCS #11 are offered only with --key: %s", some)
        self._left_out = names


def _identify(key: Key) -> Identity | None:
    try:
        key_type, encoded = key.public_key("ssh").split()
    except InputError:  # SSH has no form for it, or it was deleted meanwhile.
        return None
    return Identity(key, key_type, base64.b64decode(encoded))
