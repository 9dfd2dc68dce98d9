"""A stored key's certificates, of X.509 or OpenSSH. A key is stored together with them, or not at all."""

import logging
from dataclasses import dataclass
from typing import Self

from monpro.arguments import Bytes, as_bytes
from monpro.errors import Error, InputError
from monpro.key import Key
from monpro.keyfile.certificates import read_certificates
from monpro.keyfile.contents import KeyFile
from monpro.slots import Slots
from monpro.spec import commands
from monpro.spec.store import Attachment
from monpro.store.attachments import check_size
from monpro.store.store import Store

_log = logging.getLogger("monpro")


@dataclass(frozen=True)
class Certificates:
    """A file has one kind."""

    each: list[bytes]
    are_ssh: bool = False

    @classmethod
    def read(cls, source: Bytes) -> Self:
        from monpro.ssh_agent.certificates import read_ssh_certificates

        blobs = read_ssh_certificates(data := as_bytes(source, "the certificate"))
        return cls(blobs, True) if blobs else cls(read_certificates(data))

    def of(self, key: Key) -> "Certificates":
        """The chain with the key's own first, or the key's OpenSSH certificates. Empty if none is the key's."""
        from monpro.ssh_agent import certificates as ssh

        own = ssh.certifying(key, self.each) if self.are_ssh else key._own_first(self.each)
        if self.are_ssh:
            check_size(Attachment.ATTRIBUTES, ssh.attributes_with(own, b"", ""))
        else:
            check_size(Attachment.CERTIFICATES, b"".join(own))
        return Certificates(own, self.are_ssh)

    def required_of(self, key: Key) -> "Certificates":
        if not (own := self.of(key)).each:
            raise InputError("the certificate is for another key")
        return own

    def keep(self, store: Store, name: str) -> None:
        from monpro.ssh_agent.certificates import attributes_with

        if self.are_ssh:
            store.set_attributes(name, attributes_with(self.each, store.attributes(name), name))
        else:
            store.set_certificates(name, self.each)


def load_with_certificates(slots: Slots, found: KeyFile, given: Bytes | None, name: bytes, policy: int) -> Key:
    """`given` is a file of certificates, which takes the place of those that came with the key."""
    certificates = Certificates(found.certificates()) if given is None else Certificates.read(given)
    with slots.client.operation():
        if certificates.each:
            slots.client.login_for(commands.LOAD_KEY, {"name": name})  # Or the trial would show the key on the link.
            with Key(slots, slots.load(found.key)) as trial:
                certificates = certificates.of(trial) if given is None else certificates.required_of(trial)
            if not certificates.each:
                _log.warning("the key file's certificates are for other keys, and are not stored")
        key = Key(slots, slots.load(found.key, name, policy))
        if certificates.each:
            try:
                certificates.keep(Store(slots.client), name.decode())
            except Error as error:
                error.args = (f"the key was stored, but not its certificate: {error}",)
                raise
    return key
