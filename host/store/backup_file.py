"""Backup files: sealed items and public attachments, under the device's tag. See docs/store-format.md."""

import hashlib
import hmac
import struct
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Self

from monpro.errors import InputError
from monpro.keyfile.passphrase import passphrase_bytes
from monpro.spec import store_commands, store_replies, wire
from monpro.spec.store import Attachment, Form, Item, Role
from monpro.store.caller import Caller
from monpro.store.listings import text_of, word_for
from monpro.store.pins import form_of, normalised, stretch

MAGIC = b"MonPro backup\r\n\x1a"
VERSION = 2
MOST_BYTES = 64 << 20
_HEADER = struct.Struct(f"<16sII{wire.STRETCHING_BYTES}s")
_PART = struct.Struct("<II")
_SEALED_ITEM = 0x100
_TAG_BYTES = 32


@dataclass(frozen=True)
class Outcome:
    """Of one user or key. `problem` is why it was left out, or is not whole."""

    kind: str
    name: str
    problem: str | None
    added: bool = False
    """Whether a restore added it, or after `check_only` would."""
    role: str | None = None
    """Of a user whom a restore has looked at."""

    @classmethod
    def of(cls, reply: store_replies.ItemReply, problem: str | None, added: bool = False) -> Self:
        role = word_for(Role, reply.role) if isinstance(reply, store_replies.RestoredItemReply) and reply.role else None
        return cls(word_for(Item, reply.item_kind), text_of(reply.name), problem, added, role)


@dataclass
class SealedItem:
    """A user, or a key with its attachments."""

    sealed: bytes
    attachments: dict[Attachment, bytes] = field(default_factory=dict)


def pack(caller: Caller, key: bytes, stretching: bytes, items: Iterable[SealedItem]) -> bytes:
    parts = (part for item in items for part in ((_SEALED_ITEM, item.sealed), *item.attachments.items()))
    body = b"".join(_PART.pack(kind, len(content)) + content for kind, content in parts)
    content = _HEADER.pack(MAGIC, VERSION, len(body), stretching)
    content += _tag(caller, key, content) + body
    content += _tag(caller, key, content)
    return content + hashlib.sha256(content).digest()


def is_backup(start: bytes) -> bool:
    """Also true of one that is damaged, as by copying it as text."""
    return start.startswith(MAGIC.partition(b"\r")[0])


def check_whole(data: bytes) -> None:
    """What can be told without the passphrase."""
    if not (data.startswith(MAGIC) or (data and MAGIC.startswith(data))):
        converted = is_backup(data)
        raise InputError("the backup was altered, as by copying it as text" if converted else "not a MonPro backup")
    _, version, body_size, _ = _HEADER.unpack_from(data.ljust(_HEADER.size, b"\0"))
    if version > VERSION:
        raise InputError(f"the backup has format {version}, from a newer release, or was altered; this reads {VERSION}")
    if len(data) < _HEADER.size + body_size + 3 * _TAG_BYTES:
        raise InputError("the backup is cut short")
    if hashlib.sha256(data[:-_TAG_BYTES]).digest() != data[-_TAG_BYTES:]:
        raise InputError("the backup was altered or damaged")


def is_in_shares(data: bytes) -> bool:
    """Of a backup that is whole."""
    return form_of(_HEADER.unpack_from(data)[-1]) == Form.SHARES


def secrets_for(data: bytes, passphrase: bytes | str | None, shares: Mapping[str, bytes]) -> list[bytes]:
    """What may open the backup. Format 1 took a passphrase as it was typed, which may have been in either form."""
    check_whole(data)
    if is_in_shares(data):
        from monpro.store.shares import combine

        if passphrase is not None or not shares:
            raise InputError("this backup opens with shares, and has no passphrase: give each with --share")
        return [combine(shares, _HEADER.unpack_from(data)[-1])]
    if shares:
        raise InputError("this backup opens with a passphrase, and has no shares")
    if not (encoded := passphrase_bytes(passphrase or b"")):
        raise InputError("a backup's passphrase must not be empty")
    return list(dict.fromkeys([encoded, normalised(encoded), normalised(encoded, "NFD")]))


def unpack(caller: Caller, data: bytes, secrets: Iterable[bytes]) -> tuple[bytes, list[SealedItem]]:
    """The key that the items are sealed under, and the items."""
    stretching, body_end = _HEADER.unpack_from(data)[-1], len(data) - 2 * _TAG_BYTES
    keys = (stretch(secret, stretching) for secret in secrets)
    if (key := next((key for key in keys if _has_tag(caller, key, data, _HEADER.size)), None)) is None:
        if is_in_shares(data):
            raise InputError("these are the shares of another backup")
        raise InputError("wrong passphrase for the backup; a space at its end, or another encoding, makes it another")
    if not _has_tag(caller, key, data, body_end):
        raise InputError("the backup was altered")
    return key, _items(data[_HEADER.size + _TAG_BYTES : body_end])


def _has_tag(caller: Caller, key: bytes, data: bytes, end: int) -> bool:
    return hmac.compare_digest(_tag(caller, key, data[:end]), data[end : end + _TAG_BYTES])


def _tag(caller: Caller, key: bytes, content: bytes) -> bytes:
    return caller.call(store_commands.BACKUP_TAG, backup_key=key, digest=hashlib.sha256(content).digest()).tag


def _items(body: bytes) -> list[SealedItem]:
    items: list[SealedItem] = []
    offset = 0
    while offset < len(body):
        kind, size = _PART.unpack(body[offset : offset + _PART.size].ljust(_PART.size, b"\xff"))
        offset += _PART.size + size
        if offset > len(body) or kind not in (_SEALED_ITEM, *(Attachment if items else ())):
            raise InputError("the backup was altered")
        content = body[offset - size : offset]
        if kind == _SEALED_ITEM:
            items.append(SealedItem(content))
        else:
            items[-1].attachments[Attachment(kind)] = content
    return items
