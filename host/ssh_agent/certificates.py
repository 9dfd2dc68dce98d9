"""OpenSSH certificates (its PROTOCOL.certkeys). They are kept among a stored key's attributes, beside any of X.509."""

import base64
import re
from typing import TYPE_CHECKING

from monpro.errors import InputError
from monpro.keyfile.text import decode_text
from monpro.pkcs11 import records
from monpro.pkcs11.attributes import string
from monpro.pkcs11.constants import CKA
from monpro.serve.channel import Malformed
from monpro.ssh_agent.encoding import Reader

if TYPE_CHECKING:
    from monpro.key import Key
    from monpro.store.store import Store

SUFFIX = b"-cert-v01@openssh.com"

_ROLE = "ssh"
_LINE = re.compile(rf"(?m)^[ \t]*\S+{re.escape(SUFFIX.decode())}(?:[ \t]+(\S+))?")
_KEY_FIELDS = {b"ssh-ed25519": 1, b"ssh-rsa": 2, **{b"ecdsa-sha2-nistp%d" % bits: 2 for bits in (256, 384, 521)}}
_DAMAGED = "the OpenSSH certificate is damaged"


def read_ssh_certificates(data: bytes) -> list[bytes]:
    """The blobs in a file of certificates, one on each line. A file of anything else has none."""
    try:
        blobs = [base64.b64decode(text, validate=True) for text in _LINE.findall(decode_text(data))]
    except ValueError:
        raise InputError(_DAMAGED) from None
    for blob in blobs:
        _require_whole(blob)
    return list(dict.fromkeys(blobs))


def certifies(certificate_blob: bytes, key_blob: bytes) -> bool:
    """A certificate starts with its type, a nonce, and the fields of its key. It may raise `Malformed`."""
    certificate, key = Reader(certificate_blob), Reader(key_blob)
    certificate_type, _nonce = certificate.string(), certificate.string()
    return certificate_type == key.string() + SUFFIX and certificate.rest.startswith(key.rest)


def certifying(key: "Key", blobs: list[bytes]) -> list[bytes]:
    """Those that are this key's."""
    try:
        key_blob = base64.b64decode(key.public_key("ssh").split()[1])
    except InputError:  # SSH has no form for it.
        return []
    return [blob for blob in blobs if certifies(blob, key_blob)]


def kept_in(attributes: bytes, name: str) -> list[bytes]:
    found = records.load(attributes, name) or {}
    return [string(found[role], CKA.VALUE) for role in records.roles(found, _ROLE) if CKA.VALUE in found[role]]


def lines_of(store: "Store", name: str) -> bytes:
    """As `ssh-keygen` writes them."""
    blobs = kept_in(store.attributes(name), name)
    return b"".join(b"%s %s %s\n" % (Reader(blob).string(), base64.b64encode(blob), name.encode()) for blob in blobs)


def attributes_with(blobs: list[bytes], attributes: bytes, name: str) -> bytes:
    """A key's `attributes`, with these certificates in place of its earlier ones."""
    if (found := records.load(attributes, name) if attributes else {"private.0": {}, "public.0": {}}) is None:
        raise InputError("the key's attributes are another program's, so it cannot keep an OpenSSH certificate")
    kept = {role: record for role, record in found.items() if not role.startswith(_ROLE)}
    kept |= {f"{_ROLE}.{number:02}": {CKA.VALUE: blob} for number, blob in enumerate(blobs)}
    return records.dump(kept, name)


def _require_whole(blob: bytes) -> None:
    """Its signature is for the server to check."""
    try:
        reader = Reader(blob)
        kind = reader.string()
        if (key_fields := _KEY_FIELDS.get(kind.removesuffix(SUFFIX))) is None or not kind.endswith(SUFFIX):
            raise InputError("the OpenSSH certificate is for a type of key that MonPro does not have")
        # The nonce and the key; the serial, type, ID and principals; the dates, and the rest up to the signature.
        for fixed, strings in ((0, 1 + key_fields), (12, 2), (16, 5)):
            reader.take(fixed)
            for _ in range(strings):
                reader.string()
        reader.end()
    except Malformed:
        raise InputError(_DAMAGED) from None
