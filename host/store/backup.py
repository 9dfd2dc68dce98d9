"""Makes a backup of a store that other clients may be changing."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from monpro.errors import DeviceError
from monpro.link.message import STATUS_CODES, error_for, error_named
from monpro.spec import store_commands, store_replies, wire
from monpro.spec.store import Attachment, Item
from monpro.store.attachments import try_to_read_attachment
from monpro.store.backup_file import Outcome, SealedItem, pack
from monpro.store.caller import Caller
from monpro.store.listings import some_of
from monpro.store.pins import stretch

_TRIES = 5
_GONE, _DAMAGED, _KEPT_OUT = (STATUS_CODES[name] for name in ("unknown_name", "record_damaged", "no_backup"))


class _Export(NamedTuple):
    outcome: Outcome
    item: SealedItem | None
    is_harmed: bool
    """Whether it belongs in the backup, and is not whole there."""


def make_backup(caller: Caller, secret: bytes, stretching: bytes, partial: bool) -> tuple[bytes, list[Outcome]]:
    key = stretch(secret, stretching)
    for _ in range(_TRIES):
        exports = list(_export_all(caller, key))
        names = [(each.outcome.kind, each.outcome.name) for each in exports if each.item]
        if len(set(names)) == len(names):  # Or else a name passed from one key to another meanwhile.
            break
    else:
        raise error_named("overtaken")
    if caller.call(store_commands.STORE_INFO).lost_records:
        exports.append(_Export(Outcome("records", "of unknown names", "lost to damage in the flash"), None, True))
    if not partial:
        _refuse_harm([each.outcome for each in exports if each.is_harmed])
    content = pack(caller, key, stretching, (each.item for each in exports if each.item))
    return content, [each.outcome for each in exports]


def _refuse_harm(outcomes: Sequence[Outcome]) -> None:
    if outcomes:
        lacking = some_of([f"{each.kind} {each.name} ({each.problem})" for each in outcomes])
        raise DeviceError(f"the backup would lack {lacking}; keep the last good one, and give --partial for the rest")


def _export_all(caller: Caller, key: bytes) -> Iterator[_Export]:
    cursor, tries = 0, 0
    while (answer := caller.run(store_commands.EXPORT_ITEM, {"backup_key": key, "cursor": cursor})).status != _GONE:
        if answer.status == STATUS_CODES["unknown_command"]:
            raise error_named("store_absent")
        reply = caller.unwrap(answer)
        if export := _with_attachments(caller, reply):
            yield export
            if reply.cursor <= cursor:
                return
            cursor, tries = reply.cursor, 0
        elif (tries := tries + 1) == wire.STORED_KEYS:
            raise error_named("overtaken")


def _with_attachments(caller: Caller, reply: store_replies.ExportedItemReply) -> _Export | None:
    """None if the key was deleted or renamed since the reply. Asking again then gives the next key, or its new name."""
    if reply.outcome:
        problem = "damaged" if reply.outcome == _DAMAGED else str(error_for(reply.outcome))
        return _Export(Outcome.of(reply, problem), None, reply.outcome != _KEPT_OUT)
    item, damaged = SealedItem(reply.item), []
    for kind in Attachment if reply.item_kind == Item.KEY else ():
        status, data = try_to_read_attachment(caller, reply.name, kind)
        if status == _GONE:
            return None
        if status == _DAMAGED:
            damaged.append(kind.name.lower())
        elif status:
            raise error_for(status)
        elif data:
            item.attachments[kind] = data
    lack = f"only its {' and '.join(damaged)}, which are damaged" if damaged else None
    return _Export(Outcome.of(reply, lack), item, bool(damaged))
