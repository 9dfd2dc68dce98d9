"""The token as one program sees it. Each method that is marked with `@_function` is that function of PKCS #11."""

import itertools
import os
import secrets
import struct
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, TypeVar

from monpro.device import Device
from monpro.errors import DeviceError, Error, InputError
from monpro.key import Key
from monpro.keyfile import numbers
from monpro.keyfile.limits import MAX_PASSPHRASE_BYTES
from monpro.pkcs11 import constants, material, mechanisms, operations
from monpro.pkcs11.attributes import BY_NUMBER, decode, encode, string
from monpro.pkcs11.catalogue import BY_KIND, MECHANISMS, keys_like, row_for
from monpro.pkcs11.constants import CKA, CKF, CKO, CKR, CKU
from monpro.pkcs11.inventory import Caller, Inventory
from monpro.pkcs11.objects import PERMISSIONS
from monpro.pkcs11.operations import Operation
from monpro.pkcs11.protocol import (
    MESSAGE_LIMIT,
    ULONG,
    UNAVAILABLE,
    Mechanism,
    OnlySize,
    Reader,
    Room,
    Template,
    pack,
    sized,
)
from monpro.pkcs11.refusals import Refusal, code_for, require
from monpro.spec.algorithms import ALGORITHMS
from monpro.store.pins import LEAST_NEW_CHARACTERS, LEAST_PIN_BYTES, new_secret_bytes

SESSIONS = 4096
RANDOM_BYTES = 1 << 20

_TOKEN_INFO = struct.Struct("32s32s16s16s11L4B16s0L")
_TOKEN_FLAGS = (
    constants.CKF_RNG
    | constants.CKF_LOGIN_REQUIRED
    | constants.CKF_USER_PIN_INITIALIZED
    | constants.CKF_TOKEN_INITIALIZED
)
# Stretching a PIN takes a core and 32 MiB, and a server's workers all log in at once.
_stretching = threading.Semaphore(os.cpu_count() or 1)


@dataclass
class Session:
    handle: int
    can_write: bool
    operations: dict[CKF, Operation] = field(default_factory=dict)
    found: list[int] | None = None

    def end(self, uses: int) -> None:
        for use in [use for use in self.operations if use & uses]:
            self.operations.pop(use).close()
        if uses & CKF.FIND_OBJECTS.value:
            self.found = None


@dataclass(frozen=True)
class Function:
    run: Callable[..., bytes | None]
    has_session: bool
    readers: list[Callable[[Reader], Any]]
    bad_input: CKR
    ends: CKF
    """The operation that ends if the call fails."""


FUNCTIONS: dict[bytes, Function] = {}
_READERS: dict[str, Callable[[Reader], Any]] = {
    "number": Reader.number,
    "numbers": Reader.numbers,
    "string": Reader.string,
    "template": Reader.template,
    "mechanism": Reader.mechanism,
    "room": Reader.room,
}
_Method = TypeVar("_Method", bound=Callable[..., bytes | None])
_NOTHING = CKF(0)


def _function(
    name: str, arguments: str, bad_input: CKR = CKR.FUNCTION_FAILED, ends: CKF = _NOTHING
) -> Callable[[_Method], _Method]:
    def register(method: _Method) -> _Method:
        readers = [_READERS[word] for word in arguments.removeprefix("session").split()]
        FUNCTIONS[name.encode()] = Function(method, arguments.startswith("session"), readers, bad_input, ends)
        return method

    return register


class Token:
    def __init__(self, open_device: Callable[[], Device], user: str, shows_25519: bool) -> None:
        self._open_device, self._user, self._shows_25519 = open_device, user, shows_25519
        # So that a handle from before the daemon's restart means nothing after it.
        self._handles = itertools.count(1 + secrets.randbelow(1 << 30))
        self._sessions: dict[int, Session] = {}
        self._is_logged_in = False

    def call(self, function: Function, refusal: int, request: Reader) -> bytes:
        """Gives the reply."""
        session = self._sessions.get(request.number()) if function.has_session else None
        if function.has_session and session is None:
            return pack(CKR.SESSION_HANDLE_INVALID)
        code = refusal
        try:
            if not refusal:
                arguments = [read(request) for read in function.readers]
                return pack(CKR.OK) + (function.run(self, *[session] * function.has_session, *arguments) or b"")
        except OnlySize as answer:
            return pack(answer.code, answer.size)
        except Refusal as error:
            code = error.code
        except OSError:  # Such as no room for a long message.
            code = CKR.FUNCTION_FAILED
        except Error as error:
            code = code_for(error, function.bad_input)
            if code == CKR.USER_NOT_LOGGED_IN:
                self._log_out()
        if session:
            session.end(function.ends)
        return pack(code)

    def close(self) -> None:
        for session in self._sessions.values():
            session.end(UNAVAILABLE)
        if "_device" in vars(self):
            with suppress(Error):
                self._device.close()

    @cached_property
    def _device(self) -> Device:
        return self._open_device()

    @cached_property
    def _objects(self) -> Inventory:
        return Inventory(self._device, self._user, self._shows_25519, self._handles)

    @cached_property
    def _mechanisms(self) -> list[int]:
        info, rows = self._device.info(), (ALGORITHMS[kind] for kind in BY_KIND)
        lacking = {BY_KIND[row.kind].key_type for row in rows if row.is_optional and not info.get(row.name)}
        return sorted(kind for kind, row in MECHANISMS.items() if lacking.isdisjoint(row.key_types))

    def _caller(self, session: Session) -> Caller:
        return Caller(session.handle, session.can_write, self._is_logged_in)

    def _require_token(self) -> None:
        try:
            require(self._device.store.info()["state"] == "ready", CKR.TOKEN_NOT_PRESENT)
        except DeviceError:
            raise Refusal(CKR.TOKEN_NOT_PRESENT) from None

    @_function("C_GetTokenInfo", "")
    def token_info(self) -> bytes:
        self._require_token()
        names = (self._user.encode()[:32].ljust(32), b"MonPro".ljust(32), b"MonPro".ljust(16), b"1".ljust(16))
        counts = (SESSIONS, len(self._sessions), SESSIONS, sum(each.can_write for each in self._sessions.values()))
        limits = (MAX_PASSPHRASE_BYTES, LEAST_NEW_CHARACTERS, *[UNAVAILABLE] * 4)
        return _TOKEN_INFO.pack(*names, _TOKEN_FLAGS, *counts, *limits, 1, 0, 1, 0, b" " * 16)

    @_function("C_GetMechanismList", "room")
    def mechanism_list(self, room: Room) -> bytes:
        room.require(len(self._mechanisms))
        return pack(len(self._mechanisms), *self._mechanisms)

    @_function("C_GetMechanismInfo", "number")
    def mechanism_info(self, mechanism: int) -> bytes:
        require(mechanism in self._mechanisms, CKR.MECHANISM_INVALID)
        return MECHANISMS[mechanism].info

    @_function("C_OpenSession", "number")
    def open_session(self, flags: int) -> bytes:
        require(flags & constants.CKF_SERIAL_SESSION, CKR.SESSION_PARALLEL_NOT_SUPPORTED)
        require(len(self._sessions) < SESSIONS, CKR.SESSION_COUNT)
        if not self._sessions:
            self._require_token()
        handle = next(self._handles)
        self._sessions[handle] = Session(handle, bool(flags & constants.CKF_RW_SESSION))
        return pack(handle)

    @_function("C_CloseSession", "session")
    def close_session(self, session: Session) -> None:
        self._sessions.pop(session.handle).end(UNAVAILABLE)
        with suppress(DeviceError):  # Then its keys have gone with the connection.
            self._objects.end_session(session.handle)
        if not self._sessions:
            self._log_out()

    @_function("C_CloseAllSessions", "")
    def close_all_sessions(self) -> None:
        for session in list(self._sessions.values()):
            self.close_session(session)

    @_function("C_GetSessionInfo", "session")
    def session_info(self, session: Session) -> bytes:
        flags = constants.CKF_SERIAL_SESSION | constants.CKF_RW_SESSION * session.can_write
        return pack(0, 2 * session.can_write + self._is_logged_in, flags, 0)

    @_function("C_SessionCancel", "session number")
    def cancel(self, session: Session, uses: int) -> None:
        session.end(uses)

    @_function("C_Login", "session number string")
    def login(self, _session: Session, user_type: int, pin: bytes) -> None:
        require(user_type != CKU.CONTEXT_SPECIFIC, CKR.OPERATION_NOT_INITIALIZED)
        require(user_type == CKU.USER, CKR.USER_TYPE_INVALID)
        require(not self._is_logged_in, CKR.USER_ALREADY_LOGGED_IN)
        self._log_in(self._device, pin)
        self._is_logged_in = True

    @_function("C_LoginUser", "session number string string")
    def login_user(self, session: Session, user_type: int, pin: bytes, name: bytes) -> None:
        require(name in (b"", self._user.encode()), CKR.PIN_INCORRECT)
        self.login(session, user_type, pin)

    @_function("C_Logout", "session")
    def logout(self, _session: Session) -> None:
        require(self._is_logged_in, CKR.USER_NOT_LOGGED_IN)
        self._log_out()

    @_function("C_SetPIN", "session string string")
    def set_pin(self, session: Session, old: bytes, new: bytes) -> None:
        require(session.can_write, CKR.SESSION_READ_ONLY)
        try:
            new_secret_bytes(new, "a new PIN")
        except InputError:
            raise Refusal(CKR.PIN_LEN_RANGE) from None
        with self._open_device() as other:  # So that a wrong PIN does not end this login.
            self._log_in(other, old)
            with _stretching:
                (self._device if self._is_logged_in else other).store.change_pin(new)

    def _log_in(self, device: Device, pin: bytes) -> None:
        require(LEAST_PIN_BYTES <= len(pin) <= MAX_PASSPHRASE_BYTES, CKR.PIN_INCORRECT)
        with _stretching:
            device.login(self._user, pin)

    def _log_out(self) -> None:
        if self._is_logged_in:
            self._is_logged_in = False
            for session in self._sessions.values():
                session.end(CKF.SIGN | CKF.DECRYPT)
            with suppress(DeviceError):
                self._objects.end_login()
            self._device.logout()

    @_function("C_CreateObject", "session template", CKR.ATTRIBUTE_VALUE_INVALID)
    def create_object(self, session: Session, template: Template) -> bytes:
        return pack(self._objects.create(self._caller(session), decode(template)))

    @_function("C_CopyObject", "session number template")
    def copy_object(self, session: Session, handle: int, template: Template) -> bytes:
        return pack(self._objects.copy(self._caller(session), handle, decode(template)))

    @_function("C_DestroyObject", "session number")
    def destroy_object(self, session: Session, handle: int) -> None:
        self._objects.destroy(self._caller(session), handle)

    @_function("C_GetObjectSize", "session number")
    def object_size(self, session: Session, handle: int) -> bytes:
        item = self._objects.get(self._caller(session), handle)
        return pack(sum(len(encode(value)) for value in item.attributes.values()))

    @_function("C_GetAttributeValue", "session number numbers")
    def get_attributes(self, session: Session, handle: int, wanted: list[int]) -> bytes:
        item = self._objects.get(self._caller(session), handle)

        def answer(name: CKA | None) -> bytes:
            if name in item.secrets:
                return pack(CKR.ATTRIBUTE_SENSITIVE, 0)
            if name is None or name not in item.attributes:
                return pack(CKR.ATTRIBUTE_TYPE_INVALID, 0)
            return pack(CKR.OK) + sized(encode(item.attributes[name]))

        answers = {number: answer(BY_NUMBER.get(number)) for number in set(wanted)}
        require(sum(len(answers[number]) for number in wanted) < MESSAGE_LIMIT - ULONG.size, CKR.ARGUMENTS_BAD)
        return b"".join(answers[number] for number in wanted)

    @_function("C_SetAttributeValue", "session number template")
    def set_attributes(self, session: Session, handle: int, template: Template) -> None:
        self._objects.change(self._caller(session), handle, decode(template))

    @_function("C_FindObjectsInit", "session template")
    def start_search(self, session: Session, template: Template) -> None:
        require(session.found is None, CKR.OPERATION_ACTIVE)
        session.found = self._objects.find(self._caller(session), template)

    @_function("C_FindObjects", "session number")
    def search(self, session: Session, most: int) -> bytes:
        if session.found is None:
            raise Refusal(CKR.OPERATION_NOT_INITIALIZED)
        handles, session.found = session.found[:most], session.found[most:]
        return pack(len(handles), *handles)

    @_function("C_FindObjectsFinal", "session")
    def end_search(self, session: Session) -> None:
        require(session.found is not None, CKR.OPERATION_NOT_INITIALIZED)
        session.found = None

    @_function("C_GenerateKeyPair", "session mechanism template template", CKR.ATTRIBUTE_VALUE_INVALID)
    def generate(self, session: Session, mechanism: Mechanism | None, public: Template, private: Template) -> bytes:
        if mechanism is None:
            raise Refusal(CKR.ARGUMENTS_BAD)
        (key_type,) = row_for(mechanism, CKF.GENERATE_KEY_PAIR).key_types
        mechanisms.no_parameter(mechanism)
        return pack(*self._objects.generate(self._caller(session), key_type, decode(public), decode(private)))

    @_function("C_DeriveKey", "session mechanism number template", CKR.MECHANISM_PARAM_INVALID)
    def derive(self, session: Session, mechanism: Mechanism | None, handle: int, template: Template) -> bytes:
        if mechanism is None:
            raise Refusal(CKR.ARGUMENTS_BAD)
        key, public = self._key_for(session, mechanism, handle, CKF.DERIVE)
        peer = keys_like(public).key_at(mechanisms.ecdh_peer(mechanism), material.describe_key(public))
        return pack(self._objects.keep_secret(self._caller(session), decode(template), lambda: key.exchange(peer)))

    @_function("C_SeedRandom", "session string")
    def seed_random(self, _session: Session, _seed: bytes) -> None:
        raise Refusal(CKR.RANDOM_SEED_NOT_SUPPORTED)

    @_function("C_GenerateRandom", "session number")
    def random(self, _session: Session, size: int) -> bytes:
        require(size <= RANDOM_BYTES, CKR.ARGUMENTS_BAD)
        return self._device.random(size)

    def start(self, session: Session, mechanism: Mechanism | None, handle: int = 0, *, use: CKF) -> None:
        """Without a mechanism it cancels, as version 3.0 has it."""
        if mechanism is None:
            require(use in session.operations, CKR.ARGUMENTS_BAD)
            session.end(use)
            return
        require(use not in session.operations, CKR.OPERATION_ACTIVE)
        if use == CKF.DIGEST:
            operation = Operation(row_for(mechanism, use).offer.hash)
            mechanisms.no_parameter(mechanism)
        else:
            key, public = self._key_for(session, mechanism, handle, use)
            operation = keys_like(public).start(key, public, mechanism, use)
        session.operations[use] = operation

    def update(self, session: Session, part: bytes, *, use: CKF) -> None:
        operation = _active(session, use)
        operation.has_parts = True
        operation.update(part)

    def finish_whole(self, session: Session, data: bytes, room: Room, *, use: CKF) -> bytes:
        require(not _active(session, use).has_parts, CKR.OPERATION_ACTIVE)
        return self.finish(session, room, data, use=use)

    def finish(self, session: Session, room: Room, last: bytes = b"", *, use: CKF) -> bytes:
        result = _active(session, use).finish(last, room)
        session.end(use)
        return sized(result)

    @_function("C_Verify", "session string string", ends=CKF.VERIFY)
    def verify_whole(self, session: Session, data: bytes, signature: bytes) -> None:
        require(not _active(session, CKF.VERIFY).has_parts, CKR.OPERATION_ACTIVE)
        self.verify(session, signature, data)

    @_function("C_VerifyFinal", "session string", ends=CKF.VERIFY)
    def verify(self, session: Session, signature: bytes, last: bytes = b"") -> None:
        operation = _active(session, CKF.VERIFY)
        assert isinstance(operation, operations.Signature)
        operation.verify(last, signature)
        session.end(CKF.VERIFY)

    def _key_for(self, session: Session, mechanism: Mechanism, handle: int, use: CKF) -> tuple[Key, numbers.PublicKey]:
        row, (kind, permission) = row_for(mechanism, use), PERMISSIONS[use]
        item = self._objects.get(self._caller(session), handle, CKR.KEY_HANDLE_INVALID)
        require(item.kind != CKO.CERTIFICATE, CKR.KEY_HANDLE_INVALID)
        if isinstance(item.content, bytes) or item.attributes[CKA.KEY_TYPE] not in row.key_types:
            raise Refusal(CKR.KEY_TYPE_INCONSISTENT)
        require(item.kind == kind and item.attributes[permission], CKR.KEY_FUNCTION_NOT_PERMITTED)
        allowed = string(item.attributes, CKA.ALLOWED_MECHANISMS)
        require(not allowed or (mechanism.type,) in ULONG.iter_unpack(allowed), CKR.MECHANISM_INVALID)
        return self._objects.key_of(handle, item), item.content


def _active(session: Session, use: CKF) -> Operation:
    require(use in session.operations, CKR.OPERATION_NOT_INITIALIZED)
    return session.operations[use]


def _register_operation(use: CKF) -> None:
    """The functions of the five operations differ only in their names."""
    name = f"C_{str(use.name).title()}"
    key = "" if use == CKF.DIGEST else " number"
    _function(f"{name}Init", f"session mechanism{key}")(partial(Token.start, use=use))
    _function(f"{name}Update", "session string", ends=use)(partial(Token.update, use=use))
    if use != CKF.VERIFY:
        _function(name, "session string room", ends=use)(partial(Token.finish_whole, use=use))
        _function(f"{name}Final", "session room", ends=use)(partial(Token.finish, use=use))


for _use in (CKF.DIGEST, CKF.SIGN, CKF.VERIFY, CKF.ENCRYPT, CKF.DECRYPT):
    _register_operation(_use)
