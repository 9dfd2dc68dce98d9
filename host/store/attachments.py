"""Moves a stored key's attachments, a page at a time."""

from monpro.errors import InputError
from monpro.link.message import STATUS_CODES, Response
from monpro.spec import store_commands, wire
from monpro.spec.command import Command
from monpro.spec.replies import Reply
from monpro.spec.store import Attachment
from monpro.store.caller import Caller

_TRIES = 5
_ABSENT = STATUS_CODES["store_absent"]


def read_attachment(caller: Caller, name: bytes, kind: Attachment) -> bytes:
    """Empty if there is none."""
    status, data = try_to_read_attachment(caller, name, kind)
    if status:
        caller.unwrap(Response(_ABSENT if status == STATUS_CODES["unknown_command"] else status, 0, None))
    return data


def try_to_read_attachment(caller: Caller, name: bytes, kind: Attachment) -> tuple[int, bytes]:
    """Gives a status, and with 0 the attachment."""
    with caller.operation():
        for _ in range(_TRIES):
            data, digest = b"", None
            while True:
                reply = caller.run(
                    store_commands.READ_ATTACHMENT, {"name": name, "attachment": kind, "offset": len(data)}
                )
                if (page := reply.fields) is None:
                    return reply.status, b""
                if digest not in (None, page.digest):
                    break
                data, digest = data + page.data, page.digest
                if len(data) == page.total:
                    return 0, data
                if not page.data:
                    break
    return STATUS_CODES["overtaken"], b""


def check_size(kind: Attachment, data: bytes) -> None:
    if len(data) > wire.ATTACHMENT_BYTES:
        raise InputError(f"the {kind.name.lower()} have {len(data):,} bytes; the limit is {wire.ATTACHMENT_BYTES:,}")


def write_attachment(
    caller: Caller,
    name: bytes,
    kind: Attachment,
    data: bytes,
    command: Command[Reply] = store_commands.WRITE_ATTACHMENT,
) -> Response[Reply]:
    """Empty data deletes it."""
    check_size(kind, data)
    size = wire.BULK_BYTES - 2 * wire.NAME_BYTES  # The name and the envelope take the rest.
    with caller.operation():
        for _ in range(_TRIES):
            for offset in range(0, len(data) or 1, size):
                place = {"attachment": kind, "total": len(data), "offset": offset}
                reply = caller.run(command, {"name": name, **place, "data": data[offset : offset + size]})
                if reply.status:
                    break
            if reply.status != STATUS_CODES["overtaken"]:
                break
    return reply
