"""A device's key store, as its admins and owners manage it."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from ipaddress import IPv4Address
from typing import TYPE_CHECKING, Any

from monpro.arguments import Bytes, as_bytes, as_name, as_user
from monpro.errors import InputError
from monpro.link.message import STATUS_CODES, error_named
from monpro.spec import quorum_commands, store_commands, store_replies, wire
from monpro.spec.algorithms import ed25519
from monpro.spec.store import Attachment, Policy, Role, StoreFlag, StoreState
from monpro.store.approvals import Request
from monpro.store.attachments import read_attachment, write_attachment
from monpro.store.audit import LogEntry, LogReading, LogWatch, as_sequence, entries_of, read_rows
from monpro.store.caller import WITHOUT_STORE, Caller, now
from monpro.store.damage import find_damage
from monpro.store.listings import KeyEntry, policy_for, policy_with_approvals, word_for
from monpro.store.users import User

if TYPE_CHECKING:
    from monpro.key import Key
    from monpro.store.backup_file import Outcome
    from monpro.store.restore import Outcomes

BUTTON_SECONDS = 60
_POLL_SECONDS = 0.1


class Store:
    """Comes as `device.store`. docs/store.md says who may do what; the device decides."""

    def __init__(self, caller: Caller) -> None:
        self._caller = caller

    def info(self) -> dict[str, Any]:
        """`state` is absent, empty, ready, damaged, newer or no flash."""
        reply = self._caller.run(store_commands.STORE_INFO, {})
        if reply.status == STATUS_CODES["unknown_command"]:
            return {"state": "absent", "keys": 0, "capacity": 0}
        store = self._caller.unwrap(reply)
        facts: dict[str, Any] = {"state": word_for(StoreState, store.state), "keys": store.keys}
        facts["capacity"] = store.capacity
        if store.state == StoreState.READY:
            facts |= {"format": store.format, "serial": f"{store.serial:08x}", "quorum": store.quorum}
            facts["label"] = store.label.decode(errors="replace")
            facts["backup"] = not store.flags & StoreFlag.NO_BACKUP
            facts["erase_on_tamper"] = bool(store.flags & StoreFlag.ERASE_ON_TAMPER)
        rare = ("flash_bytes", "lost_records", "damaged_records", "repairs", "missing_copies")
        others = {name: getattr(store, name) for name in rare} | {"settings_lost": bool(store.are_settings_lost)}
        return facts | {name: value for name, value in others.items() if value}

    def check(self, *, reads_all: bool = True) -> list[str]:
        """Has the device read every record and repair what it can. Gives a sentence for each kind of damage that stays.

        Without `reads_all` it does that only if the device has come upon damage since its reset.
        """
        return [] if self.info()["state"] == "absent" else find_damage(self._caller, reads_all)

    def init(self, pin: bytes | str, *, label: str = "", backup: bool = True, erase_on_tamper: bool = False) -> None:
        """Makes the store and the user `admin`. It does not log in."""
        from monpro.store.pins import PinKeys

        if not isinstance(label, str) or not label.isprintable() or len(label.encode()) > wire.LABEL_BYTES:
            raise InputError(f"a label is printable text of at most {wire.LABEL_BYTES} bytes")
        flags = StoreFlag.NO_BACKUP * (not backup) | StoreFlag.ERASE_ON_TAMPER * bool(erase_on_tamper)
        fields = {"label": label.encode(), "credential": PinKeys.new(pin).credential}
        with self._caller.operation():
            envelope = self._caller.nobodys_envelope()
            self._caller.unwrap(
                self._caller.client.run(store_commands.INIT, {**fields, "flags": flags, "time": now()}, None, envelope)
            )

    def users(self) -> list[User]:
        return sorted(
            map(User.from_row, self._caller.rows(store_commands.LIST_USERS, store_replies.UserRow)),
            key=lambda user: user.name,
        )

    def add_user(self, name: str, pin: bytes | str, role: str = "operator") -> None:
        from monpro.store.pins import PinKeys

        if str(role).upper() not in Role.__members__:
            raise InputError(f"unknown role {role!r}: choose from {', '.join(Role.__members__).lower()}")
        encoded_name, credential = as_user(name), PinKeys.new(pin).credential
        self._caller.call(store_commands.ADD_USER, name=encoded_name, role=Role[role.upper()], credential=credential)

    def change_pin(self, pin: bytes | str, name: str | None = None) -> None:
        """The user's own, unless another is named. That also unlocks them."""
        from monpro.store.pins import PinKeys

        name = self._caller.user if name is None else name
        keys = PinKeys.new(pin)
        self._caller.call(store_commands.CHANGE_PIN, name=as_user(name), is_same_pin=False, credential=keys.credential)
        if name == self._caller.user:
            self._caller.remember(keys)

    def unlock_user(self, name: str) -> None:
        self._caller.call(store_commands.UNLOCK_USER, name=as_user(name))

    def delete_user(self, name: str) -> None:
        self._caller.call(store_commands.DELETE_USER, name=as_user(name))

    def entries(self) -> list[KeyEntry]:
        """In the order of their names. Without a store there are none."""
        return sorted(map(KeyEntry.from_row, self.key_rows() or ()), key=lambda entry: entry.name)

    def key_rows(self) -> list[store_replies.KeyRow] | None:
        """None without a store."""
        with self._caller.operation():
            if self._caller.run(store_commands.LIST_STORED_KEYS, {"cursor": wire.STORED_KEYS}).status in WITHOUT_STORE:
                return None
            return list(self._caller.rows(store_commands.LIST_STORED_KEYS, store_replies.KeyRow))

    def add(self, name: str, key: "Key | None", *, allow: Iterable[str] | None = None, backup: bool = True) -> None:
        """Stores a copy of a key that has no name. With None it makes an entry for attachments alone."""
        encoded_name, policy = as_name(name), policy_for(allow, backup)
        if key is not None and key.name is not None:
            raise InputError("only a key without a name can be copied into the store")
        with self._caller.operation():
            self._caller.call(
                store_commands.STORE_KEY, name=encoded_name, second=key._handle() if key else 0, policy=policy
            )

    def rename(self, old: str, new: str) -> None:
        """By the key's owner or an admin. Its certificates go with it, and an open `Key` stays the same key."""
        from monpro.pkcs11.labels import before_rename

        names = {"name": as_name(old), "new_name": as_name(new)}
        with self._caller.operation():
            before_rename(self, old, self._caller.user)
            self._caller.call(store_commands.RENAME_KEY, **names)

    def refuse_ambiguous(self, name: str) -> None:
        """Raises if PKCS #11 knows another of the same owner's keys by this word."""
        from monpro.pkcs11.labels import other_key_labelled

        with self._caller.operation(counted=False):
            if other := other_key_labelled(self, name):
                raise InputError(f"{name} is one key's name, and the PKCS #11 label of the key {other}: rename either")

    def set_policy(
        self,
        name: str,
        *,
        owner: str | None = None,
        allow: Iterable[str] | None = None,
        protect: bool | None = None,
        backup: bool | None = None,
        deterministic: bool | None = None,
        approvals: int | None = None,
        check_labels: bool = True,
    ) -> None:
        """What is None stays. The owner may take uses away, and end backups for good; the rest needs an admin."""
        if backup:
            raise InputError("a key that is kept out of backups stays out of them")
        encoded_name, bans = as_name(name), policy_for(allow, backup is None)
        if check_labels:
            self.refuse_ambiguous(name)
        lifted = Policy.USES & ~bans if allow is not None else Policy(0)
        with self._caller.operation():
            row = self._row_of(encoded_name) if lifted or deterministic is not None else None
            if deterministic is not None and row and row.kind != ed25519.ALGORITHM.kind:
                raise InputError("only an Ed25519 key can be made deterministic or hedged")
            to_set = bans | Policy.HEDGED * (deterministic is False)
            to_clear = Policy.HEDGED * bool(deterministic)
            if (owner, protect, approvals) == (None, None, None) and not (row and row.policy & lifted):
                self._caller.call(store_commands.NARROW_POLICY, name=encoded_name, set=to_set, clear=to_clear)
                return
            to_set |= Policy.PROTECTED * bool(protect)
            to_clear |= lifted | Policy.PROTECTED * (protect is not None)
            if approvals is not None:
                to_set, to_clear = to_set | policy_with_approvals(approvals), to_clear | Policy.APPROVALS
            encoded_owner = b"" if owner is None else as_user(owner)
            self._caller.call(
                store_commands.SET_POLICY, name=encoded_name, owner=encoded_owner, set=to_set, clear=to_clear
            )

    def certificates(self, name: str) -> list[bytes]:
        """In DER, the key's own first."""
        from monpro.keyfile import ber

        kept = read_attachment(self._caller, as_name(name), Attachment.CERTIFICATES)
        try:
            return ber.values(kept)
        except ValueError:
            raise InputError("what is kept beside the key is not a list of certificates") from None

    def set_certificates(self, name: str, certificates: Sequence[Bytes]) -> None:
        """Keeps DER as it is given. `Key.set_certificate` reads a file, and checks whose it is."""
        data = b"".join(as_bytes(certificate, "a certificate") for certificate in certificates)
        self._caller.unwrap(write_attachment(self._caller, as_name(name), Attachment.CERTIFICATES, data))

    def attributes(self, name: str) -> bytes:
        """Public bytes of the owner's choice, which PKCS #11 uses."""
        return read_attachment(self._caller, as_name(name), Attachment.ATTRIBUTES)

    def set_attributes(self, name: str, data: Bytes) -> None:
        encoded = as_bytes(data, "the attributes")
        self._caller.unwrap(write_attachment(self._caller, as_name(name), Attachment.ATTRIBUTES, encoded))

    def backup(self, passphrase: bytes | str, *, partial: bool = False) -> tuple[bytes, list["Outcome"]]:
        """The file's content, and what became of each user and key.

        Unless `partial`, anything that belongs in it and is damaged or lost raises `DeviceError`.
        """
        from monpro.store.backup import make_backup
        from monpro.store.pins import new_secret_bytes, new_stretching

        secret = new_secret_bytes(passphrase, "a backup's passphrase")
        return make_backup(self._caller, secret, new_stretching(), partial)

    def backup_in_shares(
        self, needed: int, count: int, *, partial: bool = False
    ) -> tuple[bytes, list["Outcome"], list[bytes]]:
        """The same without a passphrase, and the contents of `count` shares, any `needed` of which open it."""
        from monpro.store.backup import make_backup
        from monpro.store.shares import new_sharing

        sharing = new_sharing(needed, count)
        return *make_backup(self._caller, sharing.secret, sharing.stretching, partial), sharing.shares

    def restore(
        self,
        data: Bytes,
        passphrase: bytes | str | None = None,
        *,
        shares: Iterable[Bytes] | Mapping[str, Bytes] = (),
        check_only: bool = False,
        all: bool = False,
        only_key: Iterable[str] = (),
        only_user: Iterable[str] = (),
        on_added: Callable[["Outcome"], object] | None = None,
    ) -> "Outcomes":
        """Adds what the store lacks. One that has a key or a second user needs `all`, or the names to add.

        `shares` may have names, for errors.
        """
        from monpro.store.backup_file import secrets_for
        from monpro.store.restore import Choice, restore_backup

        content, choice = as_bytes(data, "the backup"), Choice.of(all, only_key, only_user)
        named = shares if isinstance(shares, Mapping) else {f"shares[{at}]": it for at, it in enumerate(shares)}
        secrets = secrets_for(content, passphrase, {name: as_bytes(it, "a share") for name, it in named.items()})
        return restore_backup(self._caller, content, secrets, choice, check_only, on_added)

    def set_quorum(self, quorum: int) -> None:
        """From then on that many admins, the sender included, must agree to a change. See docs/quorum.md."""
        if not isinstance(quorum, int) or not 1 <= quorum <= wire.MOST_APPROVALS:
            raise InputError(f"a quorum is from 1 to {wire.MOST_APPROVALS}, not {quorum!r}")
        self._caller.call(quorum_commands.SET_QUORUM, quorum=quorum)

    def approvals(self) -> list[Request]:
        """The requests that wait, oldest first."""
        rows = self._caller.rows(quorum_commands.LIST_REQUESTS, store_replies.RequestRow)
        return sorted(map(Request.from_row, rows), key=lambda request: request.id)

    def approve(self, id: int) -> None:
        self._caller.call(quorum_commands.APPROVE, id=as_sequence(id))

    def reject(self, id: int) -> None:
        self._caller.call(quorum_commands.REJECT, id=as_sequence(id))

    def identity(self) -> bytes:
        """The store's public identity key, in PEM."""
        from monpro.store.proof import read_identity

        return read_identity(self._caller)

    def attest(self, name: str, challenge: Bytes = b"") -> bytes:
        """The device's signed statement about a key, for `monpro.proof.check`."""
        from monpro.store.proof import attest

        return attest(self._caller, name, challenge)

    def export_audit(self, since: int = 0) -> bytes:
        """The log after the entry `since`, signed, for `monpro.proof.check`."""
        from monpro.store.proof import export_log

        return export_log(self._caller, since)

    def audit(self, since: int = 0) -> list[LogEntry]:
        """The entries after the number `since`, oldest first. One that is altered or after a gap is not `intact`."""
        return entries_of(read_rows(self._caller, since), since)

    def check_audit(self, since: int = 0, *, accept: bool = False) -> LogReading:
        """The same with its problems in words, among them a log that was cut back since this host last checked it.

        `accept` forgets what this host has read before.
        """
        return LogWatch(self._caller, since, accept).read()

    def follow_audit(self, since: int = 0, *, accept: bool = False) -> Iterator[LogReading]:
        """That, and then what is new each second, without end."""
        return LogWatch(self._caller, since, accept).follow()

    def configure(self, *, ip: IPv4Address | None = None, mac: int | None = None, link_key: Bytes = b"") -> None:
        key = as_bytes(link_key, "the link key")
        if key and len(key) != wire.LINK_KEY_BYTES:
            raise InputError(f"a link key has {wire.LINK_KEY_BYTES} bytes, not {len(key)}")
        self._caller.call(store_commands.CONFIGURE, ip=int(ip or 0), mac=mac.to_bytes(6) if mac else b"", link_key=key)

    def factory_reset(self, *, button: bool = False) -> None:
        """Destroys the store, unless a key is protected.

        With `button` it needs no login, spares no key, and waits a minute for a press.
        """
        if button:
            deadline = time.monotonic() + BUTTON_SECONDS
            while (reply := self._caller.run(store_commands.BUTTON_RESET, {})).status == STATUS_CODES["not_pressed"]:
                if time.monotonic() > deadline:
                    break
                time.sleep(_POLL_SECONDS)
            if reply.status == STATUS_CODES["unknown_command"]:
                raise error_named("store_absent")
            self._caller.unwrap(reply)
        else:
            self._caller.call(store_commands.FACTORY_RESET)
        self._caller.forget("the store was destroyed")

    def _row_of(self, name: bytes) -> store_replies.KeyRow | None:
        return next((row for row in self.key_rows() or () if row.name == name), None)
