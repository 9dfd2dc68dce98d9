"""Checks a store's statements and exports of its log, without a device."""

import struct
from contextlib import suppress
from dataclasses import dataclass

from cryptography.exceptions import InvalidSignature as WrongSignature
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.hashes import SHA512

from monpro.algorithms.base import Description
from monpro.arguments import Bytes, as_bytes
from monpro.errors import InputError, InvalidSignature
from monpro.key_fields import KeyType
from monpro.keyfile import numbers
from monpro.keyfile.read import parse_key
from monpro.keyfile.write import public_der, public_pem
from monpro.link.message import decode_fields, decode_strings
from monpro.proof_file import Signed, unpack
from monpro.spec import store_replies
from monpro.spec.store import Policy
from monpro.spec.store_texts import LOG_KEY_TITLE, LOG_TITLE, POINT_INFO, STATEMENT_TITLE
from monpro.store.audit import LogEntry, entries_of, problems_in
from monpro.store.listings import KeyEntry

_WORD = bytes(4)


@dataclass(frozen=True)
class Statement:
    """What is None is not known, but a secret key has no `public_key`."""

    serial: str
    sequence: int
    """Of its entry in the log."""
    name: str
    algorithm: str | None
    public_key: str | None
    private: bool
    owner: str | None
    generated: bool | None
    backup: bool
    exportable: bool
    allow: tuple[str, ...]
    protected: bool
    approvals: int
    ever_backed_up: bool | None
    ever_wrapped: bool | None
    challenge: str


@dataclass(frozen=True)
class LogExport:
    serial: str
    entries: list[LogEntry]
    problems: list[str]
    """Sentences about entries that were altered or missing on the device, or since the export that came before."""


@dataclass(frozen=True)
class _Log:
    head: store_replies.ExportHead
    rows: list[store_replies.AuditRow]


def check(content: Bytes, identity: object, *, after: Bytes | None = None) -> Statement | LogExport:
    """Raises `InvalidSignature` unless the store with that identity key signed it.

    `identity` is a public key as `load_key` takes it. `after` is an earlier export, which this one must continue.
    """
    key, parts = _identity_key(identity), unpack(as_bytes(content, "what is checked"))
    if len(parts) == 1 and after is None:
        return _statement(_verified(parts[0], key, STATEMENT_TITLE))
    log = _log(parts, key)
    entries = entries_of(log.rows, log.head.since)
    problems = problems_in(entries, log.head.since)
    if after is not None:
        try:
            earlier = _log(unpack(as_bytes(after, "the earlier export")), key)
        except (InvalidSignature, InputError) as error:
            raise type(error)(f"the earlier export: {error}") from None
        problems += _breaks_between(earlier, log)
    return LogExport(f"{log.head.serial:08x}", entries, problems)


def _identity_key(source: object) -> ec.EllipticCurvePublicKey:
    key = parse_key(source)
    if isinstance(key, numbers.PublicKey) and (der := public_der(key)).startswith(POINT_INFO):
        return _p256_key(der)
    raise InputError("an identity is a public key of P-256, as `monpro identity` writes it")


def _p256_key(der: bytes) -> ec.EllipticCurvePublicKey:
    return ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), der[len(POINT_INFO) :])


def _verified(signed: Signed, key: ec.EllipticCurvePublicKey, title: bytes) -> bytes:
    """Gives what follows the title."""
    try:
        key.verify(signed.signature, signed.text, ec.ECDSA(SHA512()))
    except WrongSignature:
        raise InvalidSignature("its signature is wrong: it was altered, or is another store's") from None
    if not signed.text.startswith(title):
        if signed.text.startswith(title.rpartition(b" ")[0]):
            raise InputError("it has the format of a newer release")
        raise InvalidSignature("it is put together from parts of other files")
    return signed.text[len(title) :]


def _statement(text: bytes) -> Statement:
    said = decode_fields(store_replies.Statement, text, 0)[0]
    is_private = bool(said.policy & Policy.PRIVATE)
    described = {"handle": 0, "kind": said.kind, "domain": said.domain, "is_private": is_private, "note": said.note}
    entry = KeyEntry.from_row(
        store_replies.KeyRow(
            **described, name=said.name, owner=said.owner, policy=said.policy, attachments=0, is_damaged=0
        )
    )
    key_type, public_key = KeyType(said.kind, said.domain), None
    if entry.algorithm == "unknown":
        raise InputError("it is about a kind of key that only a newer release knows")
    if count := len(key_type.row.public):
        parts = decode_strings(said.parts, max(count, 2))[:count]
        public_key = public_pem(key_type.host.public_from(Description(said.domain, said.note), parts)).decode()
    facts = ("name", "algorithm", "private", "owner", "backup", "exportable", "allow", "protected", "approvals")
    return Statement(
        **{name: getattr(entry, name) for name in (*facts, "ever_backed_up", "ever_wrapped")},
        serial=f"{said.serial:08x}",
        sequence=said.sequence,
        public_key=public_key,
        generated=None if said.policy & Policy.FROM_FORMAT_1 else entry.generated,
        challenge=said.challenge.hex(),
    )


def _log(parts: list[Signed], identity: ec.EllipticCurvePublicKey) -> _Log:
    if len(parts) == 1 and parts[0].text.startswith(STATEMENT_TITLE):
        raise InputError("it is a statement, and only exports of the log continue each other")
    text = _verified(parts[0], _p256_key(_verified(parts[-1], identity, LOG_KEY_TITLE)), LOG_TITLE)
    rows = []
    with suppress(struct.error):
        head, offset = decode_fields(store_replies.ExportHead, text, 0)
        while offset < len(text):
            if text.startswith(_WORD, offset):
                offset += len(_WORD)
            else:
                row, offset = decode_fields(store_replies.AuditRow, text, offset)
                rows.append(row)
        return _Log(head, rows)
    raise InvalidSignature("it is signed, but its entries are malformed")


def _breaks_between(earlier: _Log, later: _Log) -> list[str]:
    """Each entry's chain value depends on all before it, so one in common shows a common past."""
    links = [(later.head.since, later.head.chain), *((row.sequence, row.chain) for row in later.rows)]
    sequence, chain = [(earlier.head.since, earlier.head.chain), *((row.sequence, row.chain) for row in earlier.rows)][
        -1
    ]
    first = later.rows[0].sequence if later.rows else later.head.since + 1
    if (sequence, chain) in links:
        return []
    if first > sequence:
        return [f"it starts at entry {first}, so nothing shows that it continues the earlier export's entry {sequence}"]
    return [f"it lacks the earlier export's entry {sequence}: the log was cut back, or this export is the older one"]
