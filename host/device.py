"""An open device."""

import json
import os
from collections.abc import Iterable
from functools import partial
from typing import Any, Self

from monpro.arguments import Bytes, as_bytes, as_name, as_natural, big_endian
from monpro.cipher import Cipher, open_cipher
from monpro.errors import DeviceError, InputError
from monpro.key import Key
from monpro.key_fields import KeyType, secret_type, type_to_generate
from monpro.keyfile.numbers import PrivateKey
from monpro.link.client import Client, naming_failures
from monpro.link.connection import Progress
from monpro.link.message import STATUS_CODES, decode_strings, encode_strings
from monpro.link.relay import Relay
from monpro.link.transport import SERVE_SCHEME, Transport, open_transport
from monpro.secret_key import key_in
from monpro.slots import Slots
from monpro.spec import commands, replies, store_commands, wire
from monpro.spec.command import Command
from monpro.spec.replies import ReplyT
from monpro.spec.store import FIRST_USER
from monpro.store.caller import Caller, PinSource
from monpro.store.listings import NewKey
from monpro.store.store import Store
from monpro.store.unchosen import UnchosenCaller


class Device:
    """Comes from `monpro.open`. Threads may share one; the child of a `fork` must open its own."""

    def __init__(
        self, url: str | None, link_key: str | os.PathLike[str] | None = None, board: str | None = None
    ) -> None:
        caller_type = UnchosenCaller if url is None else Caller
        url = "sim" if url is None else url
        if not isinstance(url, str | os.PathLike):
            raise InputError(f"the device's URL must be a string, not {type(url).__name__}")
        url = os.fspath(url)
        if url.startswith(SERVE_SCHEME):
            from monpro.serve.client import SocketRelay

            self._attach(url, SocketRelay(url, board))
        elif board is not None:
            raise InputError(f"{url}: only `monpro serve`, at a {SERVE_SCHEME} URL, has boards to choose from")
        else:
            with naming_failures(url):
                transport = open_transport(url, link_key)
            self._attach(url, transport, caller_type)
        user, pin_file = os.environ.get("MONPRO_USER") or FIRST_USER, os.environ.get("MONPRO_PIN_FILE")
        self.login_when_needed(user, partial(_read_pin, pin_file) if pin_file else None)

    def _attach(self, url: str, transport: Transport | Relay, caller_type: type[Caller] = Caller) -> None:
        self._client = Client(url, transport)
        if isinstance(transport, Relay):
            from monpro.serve.client import ServedCaller

            caller_type = ServedCaller
        self._caller = caller_type(self._client)
        self._slots = Slots(self._caller)

    @property
    def url(self) -> str:
        return self._client.url

    @property
    def last_cycles(self) -> int:
        """The SoC's clock cycles for this thread's last call, over all its requests. Closing a key does not count."""
        return self._client.last_cycles

    @property
    def store(self) -> Store:
        return Store(self._caller)

    def login(self, user: str, pin: bytes | str) -> None:
        """Logs in now. After a reset or a replug that is repeated unasked, but not after a wipe or tampering."""
        self._caller.log_in(user, pin)

    def login_when_needed(self, user: str, pin_source: PinSource | None) -> None:
        """Has the first request that needs a login ask `pin_source`."""
        self.logout()
        self._caller.user, self._caller.pin_source = user, pin_source

    def logout(self) -> None:
        """Also forgets the PIN."""
        self._caller.log_out()

    def load_key(
        self,
        source: object,
        passphrase: bytes | str | None = None,
        *,
        name: str | None = None,
        curve: str | None = None,
        allow: Iterable[str] | None = None,
        backup: bool = True,
        volatile: bool = False,
        certificate: Bytes | None = None,
        algorithm: str | None = None,
        exportable: bool = False,
        deterministic: bool = False,
    ) -> Key:
        """Loads a key file's content, or a `cryptography` key. With a `name` the key goes into the store.

        `curve` is that of a bare point. `allow` and `backup` are the key's policy. A `volatile` key has a name, but is
        only in RAM and ends with the power. A stored key gets the file's certificates, or those of `certificate`.
        With an `algorithm` such as `aes-256`, `source` is a secret key's bytes. Only an `exportable` key can be
        wrapped. A named Ed25519 key hedges its nonces unless it is `deterministic`.
        """
        from monpro.certified import load_with_certificates
        from monpro.keyfile.read import read_key_file

        new = NewKey(name, allow, backup, volatile, exportable, deterministic)
        if algorithm is not None:
            if (passphrase, curve, certificate) != (None, None, None):
                raise InputError("a secret key has no passphrase, no curve and no certificate")
            return self._load_secret(algorithm, source, new)
        found = read_key_file(source, passphrase, curve)
        encoded_name, policy = new.encoded_name, new.policy(KeyType.of(found.key).kind)
        if exportable and not isinstance(found.key, PrivateKey):
            raise InputError("a public key need not be wrapped, so it is not made exportable")
        if encoded_name and not volatile:
            return load_with_certificates(self._slots, found, certificate, encoded_name, policy)
        if certificate is not None:
            raise InputError("only a key in the store has a certificate")
        return Key(self._slots, self._slots.load(found.key, encoded_name, policy))

    def generate_key(
        self,
        algorithm: str,
        *,
        name: str | None = None,
        progress: Progress | None = None,
        allow: Iterable[str] | None = None,
        backup: bool = True,
        volatile: bool = False,
        size: int | None = None,
        exportable: bool = False,
        deterministic: bool = False,
    ) -> Key:
        """Makes a key that the host never sees. `progress` is told how many RSA candidates have been tested.

        `size` is the bytes of an HMAC or 3DES key, by default its digest's or 24.
        """
        new = NewKey(name, allow, backup, volatile, exportable, deterministic)
        key_type = type_to_generate(algorithm, size)
        return self._generate(key_type, new.encoded_name, False, progress, new.policy(key_type.kind))[0]

    def generate_key_file(
        self, algorithm: str, passphrase: bytes | str | None = None, *, progress: Progress | None = None
    ) -> bytes:
        """Makes a key on the device and returns it as PKCS #8 PEM. It takes a slot meanwhile, and is then erased."""
        from monpro.keyfile.write import private_pem

        if (key_type := type_to_generate(algorithm)).row.is_secret:
            raise InputError(f"{key_type.algorithm} keys are made only on the device: give the key a name")
        with self._client.operation():
            key, reply = self._generate(key_type, b"", True, progress)
            with key:
                public = key.public_numbers()
        secret_parts = decode_strings(reply.secret_parts, len(key._row.secret))
        return private_pem(key._host.private_from(public, secret_parts), public, passphrase)

    def key(self, name: str, *, check_labels: bool = True) -> Key:
        """The key that the device keeps under `name`.

        Unless `check_labels` is off, a name that is also the PKCS #11 label of another of its owner's keys is refused.
        """
        encoded_name = as_name(name)
        if check_labels:
            self.store.refuse_ambiguous(name)
        with self._client.operation():
            return key_in(
                self._slots, self._slots.describe(self._call(commands.FIND_KEY, name=encoded_name), encoded_name)
            )

    def keys(self) -> list[Key]:
        """The named keys, in the order of their names. One that another client deletes meanwhile is left out."""
        keys = []
        with self._client.operation():
            if (rows := self.store.key_rows()) is not None:
                usable = sorted((row for row in rows if row.kind and not row.is_damaged), key=lambda row: row.name)
                return [key_in(self._slots, self._slots.describe(row, row.name)) for row in usable]
            for name in sorted(self._call(commands.LIST_KEYS).names.decode(errors="replace").split()):
                encoded_name = as_name(name)
                found = self._client.run(commands.FIND_KEY, {"name": encoded_name})
                if found.status != STATUS_CODES["unknown_name"]:
                    keys.append(key_in(self._slots, self._slots.describe(self._client.unwrap(found), encoded_name)))
        return keys

    def delete_key(self, name: str, *, check_labels: bool = True) -> None:
        encoded_name = as_name(name)
        if check_labels:
            self.store.refuse_ambiguous(name)
        self._call(commands.DELETE_KEY, name=encoded_name)

    def modmul(self, a: int, b: int, n: int) -> int:
        """a * b mod n, for any n from 2 up to 4096 bits and 0 <= a, b < n."""
        reply = self._call(commands.MODMUL, a=_residue(a, "a", n), b=_residue(b, "b", n), n=_modulus(n))
        return int.from_bytes(reply.result)

    def modexp(self, a: int, e: int, n: int) -> int:
        """a ** e mod n, for any n from 2 and e from 0 up to 4096 bits, and 0 <= a < n."""
        reply = self._call(commands.MODEXP, a=_residue(a, "a", n), e=big_endian(as_natural(e, "e")), n=_modulus(n))
        return int.from_bytes(reply.result)

    def gf2m_mul(self, a: int, b: int, f: int) -> int:
        """a * b mod f over GF(2), where bit i is the coefficient of x^i.

        f has a constant term and a degree from 2 to 571, and a and b have lower degrees.
        """
        reply = self._call(commands.GF2M_MUL, a=_element(a, "a", f), b=_element(b, "b", f), f=_polynomial(f))
        return int.from_bytes(reply.result)

    def gf2m_square(self, a: int, f: int) -> int:
        """a * a mod f, as in `gf2m_mul`."""
        return int.from_bytes(self._call(commands.GF2M_SQUARE, a=_element(a, "a", f), f=_polynomial(f)).result)

    def cipher(self, algorithm: str, key: Bytes, iv: Bytes | None = None) -> Cipher:
        """Opens a cipher such as `aes-256-ctr` or `3des-cbc`. `iv` is one block, and ECB takes none."""
        return open_cipher(self._slots.contexts, algorithm, key, iv)

    def random(self, size: int) -> bytes:
        """Bytes from the device's random generator. A build without a key store has no such command."""
        starts = range(0, as_natural(size, "size"), wire.BULK_BYTES)
        with self._client.operation():
            return b"".join(
                self._call(store_commands.RANDOM, size=min(wire.BULK_BYTES, size - start)).data for start in starts
            )

    def info(self) -> dict[str, Any]:
        """Versions, clock, engines, firmware port, entropy source and limits."""
        with self._client.operation():
            reply, store, boards = self._call(commands.INFO), self.store.info(), self.boards()
        try:
            build = dict(json.loads(reply.build))
        except (ValueError, TypeError, RecursionError):
            raise DeviceError(f"{self.url}: the device's description of itself is malformed") from None
        origins = {origin.value: origin.name.lower().replace("_", " ") for origin in wire.Entropy}
        from importlib.metadata import version

        return build | {
            "host_version": version("monpro"),
            "wire_version": wire.VERSION,
            "entropy": origins.get(reply.entropy, "unknown"),
            "key_slots": reply.key_slots,
            "free_key_slots": reply.free_key_slots,
            "cipher_contexts": wire.CIPHER_CONTEXTS,
            "connections": reply.connections,
            "uptime_cycles": reply.uptime_high << 32 | reply.uptime_low,
            "max_modulus_bits": 8 * wire.INTEGER_BYTES,
            "store": store,
            **({"boards": boards} if boards else {}),
        }

    def boards(self) -> list[dict[str, Any]]:
        """The state of each board behind `monpro serve`. Any other device has none."""
        return self._caller.boards()

    def wipe(self) -> int:
        """Erases every secret in RAM but the link key, and ends all logins and connections.

        Returns how many stored keys remain. This object connects anew on its next call.
        """
        with self._client.operation():
            remaining = self._call(commands.WIPE).stored_keys
            if self._caller.role:
                self._caller.forget("the device was wiped; log in again")
            self._client.disconnect()
        return remaining

    def close(self) -> None:
        """Erases this connection's keys, except named ones. Closing twice is harmless."""
        try:
            if self._client.is_usable:
                self.logout()
        finally:
            self._client.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<monpro.Device {self.url}>"

    def _call(self, command: Command[ReplyT], /, **fields: int | bytes) -> ReplyT:
        return self._caller.call(command, **fields)

    def _load_secret(self, algorithm: str, secret: Any, new: NewKey) -> Key:
        key_type, name = secret_type(algorithm, len(secret := as_bytes(secret, "the key"))), new.encoded_name
        fields = {"kind": key_type.kind, "domain": key_type.domain, "note": 0, "policy": new.policy(key_type.kind)}
        with self._client.operation():
            reply = self._slots.fill(commands.LOAD_KEY, {**fields, "name": name, "parts": encode_strings([secret])})
            return key_in(self._slots, self._slots.describe(reply, name))

    def _generate(
        self, key_type: KeyType, name: bytes, export: bool, progress: Progress | None, policy: int = 0
    ) -> tuple[Key, replies.GeneratedKeyReply]:
        with self._client.operation():
            reply = self._slots.fill(
                commands.GENERATE,
                {"name": name, "kind": key_type.kind, "domain": key_type.domain, "exported": export, "policy": policy},
                progress,
            )
            return key_in(self._slots, self._slots.describe(reply, name)), reply


def _read_pin(path: str) -> bytes:
    from monpro.store.pins import read_pin_file

    return read_pin_file(path)


def _modulus(n: int) -> bytes:
    modulus = as_natural(n, "n")
    if modulus < 2:
        raise InputError("n must be at least 2")
    return big_endian(modulus)


def _residue(value: int, what: str, n: int) -> bytes:
    size, number = len(_modulus(n)), as_natural(value, what)
    if number >= n:
        raise InputError(f"{what} must be less than n")
    return big_endian(number, size)


def _polynomial(f: int) -> bytes:
    polynomial = as_natural(f, "f")
    if not 2 <= polynomial.bit_length() - 1 <= wire.POLYNOMIAL_DEGREE:
        raise InputError(f"f must have a degree from 2 to {wire.POLYNOMIAL_DEGREE}")
    if polynomial % 2 == 0:
        raise InputError("f must have a constant term")
    return big_endian(polynomial)


def _element(value: int, what: str, f: int) -> bytes:
    size, number = len(_polynomial(f)), as_natural(value, what)
    if number.bit_length() >= as_natural(f, "f").bit_length():
        raise InputError(f"{what} must have a lower degree than f")
    return big_endian(number, size)
