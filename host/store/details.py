"""Puts the actions and details of the log, and of requests for approval, into words."""

import struct
from collections.abc import Callable
from ipaddress import IPv4Address

from monpro.spec import commands, protocol, quorum_commands, store_commands, wrapping_commands
from monpro.spec.store import Event, Part, Policy, Remark, Role
from monpro.spec.store_replies import AuditRow
from monpro.store.listings import approvals_in, text_of, word_for

_TWO_NUMBERS = struct.Struct("<II")
_ACTIONS = {command.opcode: command.action or command.name for command in protocol.COMMANDS} | protocol.RETIRED_ACTIONS
_ACTIONS |= {event.value: event.name.lower().removeprefix("user_") for event in Event} | {Event.SIGN_MESSAGE: "sign"}
_ANSWERS = (quorum_commands.APPROVE.opcode, quorum_commands.REJECT.opcode, Event.EXPIRE)
_FINGERPRINT_BYTES = 32


def action_of(code: int) -> str:
    return _ACTIONS.get(code, "unknown")


def is_about_user(code: int, detail: bytes) -> bool:
    is_repair = code == Event.REPAIR and detail == bytes([Part.USER])
    return is_repair or code in (Event.USER_BACKUP, Event.USER_RESTORE) or action_of(code).startswith("user-")


def describe(code: int, detail: bytes) -> str:
    return _DESCRIBERS.get(code, _remark)(detail) if detail else ""


def concerned_action(row: AuditRow) -> int:
    """For a step of two-person control, the action that waits."""
    if row.action in _ANSWERS and row.detail:
        return row.detail[0]
    return row.request if row.action == Event.REQUEST else row.action


def describe_entry(row: AuditRow) -> str:
    if row.action == Event.REQUEST:
        return ": ".join(filter(None, [action_of(row.request), describe(row.request, row.detail)]))
    if row.action in _ANSWERS:
        return f"request {row.request}, {action_of(row.detail[0])}" if row.detail else ""
    return ", ".join(filter(None, [describe(row.action, row.detail), f"request {row.request}" * bool(row.request)]))


def _other_key(detail: bytes) -> str:
    name = text_of(detail[_FINGERPRINT_BYTES:])
    return f"{name or 'a key without a name'}, fingerprint {detail[:_FINGERPRINT_BYTES].hex()}"


def _restore(detail: bytes) -> str:
    users, keys, link = _two_numbers(detail)
    return f"users {users}, keys {keys}, fingerprint {link.hex()}"


def _remark(detail: bytes) -> str:
    return word_for(Remark, detail[0]) if len(detail) == 1 else detail.hex()


def _two_numbers(detail: bytes) -> tuple[int, int, bytes]:
    first, second = _TWO_NUMBERS.unpack_from(detail.ljust(_TWO_NUMBERS.size, b"\0"))
    return first, second, detail[_TWO_NUMBERS.size :]


def _policy(detail: bytes) -> str:
    before, after, owner = _two_numbers(detail)
    allowed = [str(ban.name).removeprefix("NO_").lower() for ban in Policy.USES if not after & ban]
    words = {
        Policy.USES: f"allow {','.join(allowed) or 'none'}",
        Policy.NO_BACKUP: "no-backup",
        Policy.PROTECTED: "protect" if after & Policy.PROTECTED else "unprotect",
        Policy.HEDGED: "hedged" if after & Policy.HEDGED else "deterministic",
        Policy.APPROVALS: f"approvals {approvals_in(after)}",
    }
    changes = [text for bits, text in words.items() if (before ^ after) & bits.value]
    return ", ".join([f"owner {text_of(owner)}"] * bool(owner) + changes) or "no change"


def _settings(detail: bytes) -> str:
    ip, has_link_key, mac = _two_numbers(detail)
    changes = {f"ip {IPv4Address(ip)}": ip, f"mac {mac.hex(':')}": mac, "new link key": has_link_key}
    return ", ".join(text for text, is_given in changes.items() if is_given) or "no change"


_DESCRIBERS: dict[int, Callable[[bytes], str]] = {
    store_commands.ADD_USER.opcode: lambda detail: f"role {word_for(Role, detail[0])}",
    store_commands.SET_POLICY.opcode: _policy,
    store_commands.NARROW_POLICY.opcode: _policy,
    store_commands.RENAME_KEY.opcode: lambda detail: f"to {text_of(detail)}",
    store_commands.CONFIGURE.opcode: _settings,
    store_commands.BEGIN_RESTORE.opcode: _restore,
    quorum_commands.SET_QUORUM.opcode: lambda detail: f"quorum {int.from_bytes(detail, 'little')}",
    commands.SIGN.opcode: lambda detail: f"digest {detail.hex()}",
    Event.SIGN_MESSAGE: lambda detail: f"message with SHA-512 {detail.hex()}",
    commands.DECRYPT.opcode: lambda detail: f"ciphertext with SHA-512 {detail.hex()}",
    commands.DERIVE.opcode: lambda detail: f"peer with SHA-512 {detail.hex()}",
    commands.DECAPSULATE.opcode: lambda detail: f"ciphertext with SHA-512 {detail.hex()}",
    wrapping_commands.WRAP.opcode: lambda detail: f"with {_other_key(detail)}",
    Event.WRAP_WITH: lambda detail: f"of {_other_key(detail)}",
    Event.UNWRAP_WITH: lambda detail: f"wrapped key with SHA-512 {detail.hex()}",
    Event.REPAIR: lambda detail: word_for(Part, detail[0]),
}
