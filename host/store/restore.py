"""Adds a backup's users and keys to a store: those that were asked for, and each key to its own owner."""

import hashlib
import itertools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Self

from monpro.arguments import as_name, as_user
from monpro.errors import DeviceError, InputError
from monpro.link.message import STATUS_CODES, error_for
from monpro.spec import store_commands, store_replies
from monpro.spec.store import Item
from monpro.store.attachments import write_attachment
from monpro.store.backup_file import Outcome, SealedItem, unpack
from monpro.store.caller import Caller
from monpro.store.listings import some_of, text_of

_FULL, _NAME_TAKEN = STATUS_CODES["store_full"], STATUS_CODES["name_taken"]
_PROBLEMS = {
    0: None,
    _NAME_TAKEN: "another key has that name",
    STATUS_CODES["user_taken"]: "another user has that name",
}


@dataclass(frozen=True)
class Choice:
    is_all: bool
    named: frozenset[tuple[int, bytes]]
    """Each is an item's kind and its name."""

    @classmethod
    def of(cls, is_all: bool, keys: Iterable[str], users: Iterable[str]) -> Self:
        named: set[tuple[int, bytes]] = {
            (Item.KEY, as_name(name)) for name in ([keys] if isinstance(keys, str) else keys)
        }
        named |= {(Item.USER, as_user(name)) for name in ([users] if isinstance(users, str) else users)}
        if is_all and named:
            raise InputError("give either --all, or --only-key and --only-user")
        return cls(is_all, frozenset(named))

    def takes(self, item: store_replies.ItemReply) -> bool:
        return not self.named or (item.item_kind, item.name) in self.named


class Outcomes(list[Outcome]):
    """`fingerprint` is what a request for approval shows of these items."""

    def __init__(self, fingerprint: str) -> None:
        super().__init__()
        self.fingerprint = fingerprint


def restore_backup(
    caller: Caller,
    data: bytes,
    secrets: Iterable[bytes],
    choice: Choice,
    check_only: bool,
    on_added: Callable[[Outcome], object] | None,
) -> Outcomes:
    """What does not fit raises `DeviceError`, once all the rest is in."""
    key, items = unpack(caller, data, secrets)
    if not (check_only or choice.is_all or choice.named or _is_new(caller)):
        raise InputError(
            "the store is in use, and the backup may hold keys and users that were deleted since: "
            "give --all, --only-key or --only-user; --check lists them"
        )
    checks = [
        caller.call(store_commands.CHECK_ITEM, backup_key=key, is_logged=check_only, item=item.sealed) for item in items
    ]
    if absent := choice.named - {(check.item_kind, check.name) for check in checks}:
        names = [f"{Item(kind).name.lower()} {name.decode()}" for kind, name in sorted(absent)]
        raise InputError(f"the backup has no {some_of(names)}")
    chosen = [(item, check) for item, check in zip(items, checks, strict=True) if choice.takes(check)]
    first, *links = _chain([item for item, _ in chosen])
    if not check_only:
        users = sum(check.item_kind == Item.USER for _, check in chosen)
        caller.call(store_commands.BEGIN_RESTORE, users=users, keys=len(chosen) - users, link=first)
    restoration, outcomes = _Restoration(caller, key, check_only, checks), Outcomes(first.hex())
    for (item, check), link in zip(chosen, links, strict=True):
        outcomes.append(restoration.add(item, check, link))
        if on_added and outcomes[-1].added and not check_only:
            on_added(outcomes[-1])
    if not check_only:
        is_whole = not (choice.named or any(outcome.problem for outcome in outcomes))
        caller.call(store_commands.FINISH_RESTORE, is_whole=is_whole)
    if restoration.is_full:
        raise DeviceError(f"{error_for(_FULL)}; {summary_of_problems(outcomes)}")
    return outcomes


def _chain(items: Sequence[SealedItem]) -> list[bytes]:
    """Each link vouches for an item and the next link, so approving the first approves these items and no others."""
    links = itertools.accumulate(
        reversed(items), lambda link, item: hashlib.sha256(link + item.sealed).digest(), initial=bytes(32)
    )
    return list(links)[::-1]


def summary_of_problems(outcomes: Iterable[Outcome]) -> str:
    """Empty if there are none."""
    problems = [f"{each.kind} {each.name} ({each.problem})" for each in outcomes if each.problem]
    return f"restored all but {', '.join(problems)}" if problems else ""


def _is_new(caller: Caller) -> bool:
    return (
        caller.call(store_commands.STORE_INFO).keys == 0
        and len(list(caller.rows(store_commands.LIST_USERS, store_replies.UserRow))) == 1
    )


class _Restoration:
    """A backup has its users before its keys."""

    def __init__(
        self, caller: Caller, key: bytes, check_only: bool, checks: Sequence[store_replies.RestoredItemReply]
    ) -> None:
        self._caller, self._key, self._check_only = caller, key, check_only
        users = (check for check in checks if check.item_kind == Item.USER)
        self._absent_users = {user.user: user for user in users if user.is_missing or user.outcome}
        """By their numbers. The device would give their keys to an admin, as it does those of a user who is lost."""
        self.is_full = False

    def add(self, item: SealedItem, check: store_replies.RestoredItemReply, link: bytes) -> Outcome:
        is_user, reply = check.item_kind == Item.USER, check
        owner = self._absent_users.get(check.user) if check.is_missing and not is_user else None
        if not self._check_only:
            reply = self._caller.call(
                store_commands.RESTORE_ITEM, backup_key=self._key, is_wanted=not owner, link=link, item=item.sealed
            )
        if owner:
            reason = "another user has that name" if owner.outcome else "not restored"
            return Outcome.of(check, f"its owner {text_of(owner.name)}: {reason}")
        if reply.outcome:
            self.is_full |= reply.outcome == _FULL
            return Outcome.of(reply, _PROBLEMS.get(reply.outcome, str(error_for(reply.outcome))))
        if is_user:
            self._absent_users.pop(reply.user, None)
        return Outcome.of(reply, None if self._check_only else self._attach(item, reply.name), bool(reply.is_missing))

    def _attach(self, item: SealedItem, name: bytes) -> str | None:
        """Gives the problem, if there is one."""
        left_out = []
        for kind, content in item.attachments.items():
            written = write_attachment(self._caller, name, kind, content, store_commands.RESTORE_ATTACHMENT)
            if written.status == _FULL:
                self.is_full = True
                left_out.append(kind.name.lower())
            elif written.status != _NAME_TAKEN:  # The one on the device may be newer.
                self._caller.unwrap(written)
        return f"only its {' and '.join(left_out)}" if left_out else None
