"""What to ask the device, so that its answer holds every object that a template can match."""

from dataclasses import replace

from monpro.pkcs11 import material, records
from monpro.pkcs11.attributes import encode
from monpro.pkcs11.catalogue import BY_KIND
from monpro.pkcs11.constants import CKA, CKO
from monpro.pkcs11.entries import ROLES, SHARED_ID_BYTES
from monpro.pkcs11.key_types import SecretTokenKeys
from monpro.pkcs11.protocol import Template
from monpro.spec import wire
from monpro.store.search import Query, term

KEYLESS = 1
"""The bit of `Query.kinds` for entries without a key."""

_CLASSES = {encode(kind): kind for kind in CKO}
_SECRET_KINDS = sum(1 << kind for kind, keys in BY_KIND.items() if isinstance(keys, SecretTokenKeys))
_IN_A_CERTIFICATE = (CKA.VALUE, CKA.SUBJECT, CKA.SERIAL_NUMBER, CKA.ISSUER)


def query_for(template: Template) -> Query | None:
    """None if no token object can match."""
    wanted = dict(template)
    kind = _CLASSES.get(wanted.get(CKA.CLASS, b""))
    if (CKA.CLASS in wanted and kind is None) or wanted.get(CKA.TOKEN) == encode(False):
        return None
    query = Query(with_certificates=kind in (None, CKO.CERTIFICATE))
    named = with_first_defaults(query) if query.with_certificates else query
    if value := wanted.get(CKA.ID):
        digest = value[:SHARED_ID_BYTES] if len(value) == material.ID_BYTES else b""
        return replace(named, in_attributes=term(records.term_for(value)), digest=digest)
    if value := wanted.get(CKA.LABEL):
        return labelled(value, named)
    if kind == CKO.CERTIFICATE and (value := next(filter(None, map(wanted.get, _IN_A_CERTIFICATE)), None)):
        # The end of a name or a certificate tells it from others better than the start.
        hexed = records.term_for(value)
        return replace(query, in_certificates=value[-wire.TERM_BYTES :], in_attributes=hexed[-wire.TERM_BYTES :])
    if kind == CKO.DATA:
        return replace(query, in_attributes=b'"%s.' % ROLES[kind].encode())
    if value := wanted.get(CKA.MODULUS):
        return replace(query, public=term(value))
    return replace(query, kinds=_SECRET_KINDS) if kind == CKO.SECRET_KEY else query.of_everything


def labelled(label: bytes, query: Query) -> Query:
    name = label if len(label) <= wire.NAME_BYTES else b""
    return replace(query, named=name, in_attributes=term(records.term_for(label)))


def with_first_defaults(query: Query) -> Query:
    """Adds the lone certificates of release 0.1.0, whose labels and IDs are in no record."""
    return replace(query, kinds=KEYLESS, unless=records.NAME_MARK)
