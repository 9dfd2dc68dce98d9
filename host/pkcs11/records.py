"""The stored format of an entry's attributes: JSON with a version, and a record for each of the entry's objects.

A record's name is its role, `private`, `public`, `secret`, `certificate` or `data`, then a dot and what tells it from
others of that role. It maps the names of the chosen attributes to booleans, numbers, or bytes in hex. Two more roles
are no objects: `ssh` has an OpenSSH certificate of the key, and the name of `awaits` says which key a lone certificate
is for.

`name` is the entry's name when this was written. If it has another now, the key's label is that new name. So a rename
is one step on the device, and an admin can take it, who cannot write another user's attributes.
"""

import json

from monpro.pkcs11.attributes import Attributes, type_of
from monpro.pkcs11.constants import CKA

VERSION = 1
NAME_MARK = b'"name":'
"""Release 0.1.0 did not write it."""
Records = dict[str, Attributes]


def dump(records: Records, entry_name: str) -> bytes:
    objects = {
        role: {name.name: value.hex() if isinstance(value, bytes) else value for name, value in chosen.items()}
        for role, chosen in records.items()
    }
    document = {"version": VERSION, "name": entry_name, "objects": objects}
    return json.dumps(document, separators=(",", ":"), sort_keys=True).encode()


def load(data: bytes, entry_name: str) -> Records | None:
    """None for another version, or for what another program has put there."""
    try:
        document = json.loads(data)
        if document["version"] != VERSION:
            return None
        records = {role: _attributes(record) for role, record in document["objects"].items()}
        if (old_name := document.get("name", entry_name)) != entry_name:
            _drop_label(records, old_name.encode())
        return records
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None


def for_entry(records: Records, has_private_key: bool) -> Records:
    """Release 0.1.0 also wrote a private key's record beside a public key that has none."""
    return {role: record for role, record in records.items() if has_private_key or not role.startswith("private")}


def roles_of_key(records: Records) -> list[str]:
    """Of the private or secret key and then its copies, or if there is none, of the public key."""
    return roles(records, "private") or roles(records, "secret") or roles(records, "public")


def roles(records: Records, kind: str) -> list[str]:
    return sorted(role for role in records if role.startswith(kind))


def term_for(value: bytes) -> bytes:
    """What the format has wherever an attribute has this value."""
    return b'"%s"' % value.hex().encode()


def of_key(records: Records) -> list[Attributes]:
    return [records[role] for role in roles_of_key(records)]


def is_from_template(records: Records) -> bool:
    """Whether a program made or imported the key through PKCS #11."""
    return any(each.get(CKA.TOKEN) for each in of_key(records)[:1])


def _drop_label(records: Records, old_name: bytes) -> None:
    """From the key, and from each object that shared it. Without one they inherit the entry's name."""
    for label in [record.get(CKA.LABEL, old_name) for record in of_key(records)[:1]]:
        for record in records.values():
            if record.get(CKA.LABEL) == label:
                del record[CKA.LABEL]


def _attributes(record: dict[str, str | int]) -> Attributes:
    values = {CKA[name]: bytes.fromhex(value) if isinstance(value, str) else value for name, value in record.items()}
    if any(type(value) is not type_of(name) for name, value in values.items()):
        raise TypeError
    return values
