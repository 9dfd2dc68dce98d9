"""Stores a key together with its certificates, or neither."""

import logging

from monpro.arguments import Bytes, as_bytes
from monpro.errors import Error, InputError
from monpro.key import OTHER_KEYS_CERTIFICATE, Key
from monpro.keyfile.contents import KeyFile
from monpro.slots import Slots
from monpro.spec import commands
from monpro.spec.store import Attachment
from monpro.store.attachments import check_size
from monpro.store.store import Store

_log = logging.getLogger("monpro")


def load_with_certificates(slots: Slots, found: KeyFile, given: Bytes | None, name: bytes, policy: int) -> Key:
    """`given` is a file of certificates, which takes the place of those that came with the key."""
    from monpro.keyfile.certificates import read_certificates

    chain = found.certificates() if given is None else read_certificates(as_bytes(given, "the certificate"))
    with slots.client.operation():
        if chain:
            slots.client.login_for(commands.LOAD_KEY, {"name": name})  # Or the trial would show the key on the link.
            with Key(slots, slots.load(found.key)) as trial:
                chain = trial._own_first(chain)
            if not chain and given is not None:
                raise InputError(OTHER_KEYS_CERTIFICATE)
            if not chain:
                _log.warning("the key file's certificates are for other keys, and are not stored")
            check_size(Attachment.CERTIFICATES, b"".join(chain))
        key = Key(slots, slots.load(found.key, name, policy))
        if chain:
            try:
                Store(slots.client).set_certificates(name.decode(), chain)
            except Error as error:
                error.args = (f"the key was stored, but not its certificate: {error}",)
                raise
    return key
