"""The token as one program sees it. Each method that is marked with `@_function` is that function of PKCS #11."""

import itertools
import json
import logging
import os
import secrets
import threading
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, TypeVar

from monpro.device import Device
from monpro.errors import DeviceError, Error, InputError
from monpro.key import Key
from monpro.keyfile.limits import MAX_PASSPHRASE_BYTES
from monpro.pkcs11 import constants, mechanisms, operations
from monpro.pkcs11.attributes import BY_NUMBER, Attributes, decode, encode, inner_template, string
from monpro.pkcs11.catalogue import BY_KIND, MECHANISMS, keys_like, row_for
from monpro.pkcs11.constants import CKA, CKF, CKO, CKR, CKU
from monpro.pkcs11.inventory import Caller, Inventory
from monpro.pkcs11.key_types import TokenKeys
from monpro.pkcs11.making import Maker
from monpro.pkcs11.objects import PERMISSIONS, Object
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
from monpro.pkcs11.refusals import Refusal, code_for, meaning, require
from monpro.pkcs11.token_info import TokenInfo
from monpro.spec import commands
from monpro.store.pins import LEAST_PIN_BYTES, new_secret_bytes

SESSIONS = 4096
RANDOM_BYTES = 1 << 20

_log = logging.getLogger("monpro")
# Stretching a PIN takes a core and 32 MiB, and a server's workers all log in at once.
_stretching = threading.Semaphore(os.cpu_count() or 1)


@dataclass
class Session:
    handle: int
    can_write: bool
    operations: dict[CKF, Operation] = field(default_factory=dict)
    found: list[int] | None = None
    wrapped: tuple[object, bytes] | None = None
    """A call of `C_WrapKey` that had no room, and its result. So asking for the size does not wrap the key twice."""

    def end(self, uses: int) -> None:
        for use in [use for use in self.operations if use & uses]:
            self.end_one(use)
        if uses & CKF.FIND_OBJECTS.value:
            self.found = None

    def end_one(self, use: CKF) -> None:
        with suppress(Error):  # Then it has ended with the connection.
            self.operations.pop(use).close()

    def end_private(self) -> None:
        self.end(sum(use for use, operation in self.operations.items() if operation.needs_login))
        self.wrapped = None


@dataclass(frozen=True)
class Function:
    run: Callable[..., bytes | None]
    has_session: bool
    readers: list[Callable[[Reader], Any]]
    bad_input: CKR
    ends: CKF
    """The operation that ends if the call fails."""
    keeps_last_start: bool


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
_DONE = pack(CKR.OK)


def _function(
    name: str, arguments: str, bad_input: CKR = CKR.FUNCTION_FAILED, ends: CKF = _NOTHING
) -> Callable[[_Method], _Method]:
    def register(method: _Method) -> _Method:
        readers = [_READERS[word] for word in arguments.removeprefix("session").split()]
        keeps = name in ("C_Sign", "C_GetSessionInfo")  # As in the library's repeats.c.
        FUNCTIONS[name.encode()] = Function(method, arguments.startswith("session"), readers, bad_input, ends, keeps)
        return method

    return register


class Token:
    def __init__(self, open_device: Callable[[], Device], user: str, shows_25519: bool) -> None:
        self._open_device, self._user, self._shows_25519 = open_device, user, shows_25519
        # So that a handle from before the daemon's restart means nothing after it.
        self._handles = itertools.count(1 + secrets.randbelow(1 << 30))
        self._sessions: dict[int, Session] = {}
        self._is_logged_in = False
        self._last_start: Callable[[], None] | None = None
        """Repeats the last `C_SignInit`, while no call can have changed what that checked."""

    def start_signing_again(self) -> None:
        if self._last_start:
            self._last_start()

    def call(self, function: Function, refusal: int, request: Reader) -> bytes:
        """Gives the reply."""
        if not function.keeps_last_start:
            self._last_start = None
        session = self._sessions.get(request.number()) if function.has_session else None
        if function.has_session and session is None:
            return pack(CKR.SESSION_HANDLE_INVALID)
        code = refusal
        try:
            if not refusal:
                arguments = [read(request) for read in function.readers]
                return _DONE + (function.run(self, *[session] * function.has_session, *arguments) or b"")
        except OnlySize as answer:
            return pack(answer.code, answer.size)
        except Refusal as error:
            code = error.code
        except OSError:  # Such as no room for a long message.
            code = CKR.FUNCTION_FAILED
        except Error as error:
            code = code_for(error, function.bad_input)
            level = logging.WARNING if code == CKR.FUNCTION_REJECTED else logging.DEBUG
            _log.log(level, "PKCS #11, as %s: %s", self._user, error)
            if code == CKR.USER_NOT_LOGGED_IN:
                self._log_out()
        self._last_start = None
        if session:
            session.end(function.ends)
        return pack(code)

    def close(self) -> None:
        for session in self._sessions.values():
            session.end(UNAVAILABLE)
        for device in filter(None, map(vars(self).get, ("_device", "_doorkeeper"))):
            with suppress(Error):
                device.close()

    @cached_property
    def _device(self) -> Device:
        return self._open_device()

    @cached_property
    def _objects(self) -> Inventory:
        return Inventory(self._device, self._user, self._shows_25519, self._handles)

    @cached_property
    def _doorkeeper(self) -> Device:
        """Tries a PIN, so that a wrong one does not end this login."""
        return self._open_device()

    @cached_property
    def _info(self) -> TokenInfo:
        return TokenInfo(self._device, self._user)

    @cached_property
    def _mechanisms(self) -> list[int]:
        build = json.loads(self._device._call(commands.INFO).build)
        lacking = {key_type for keys in BY_KIND.values() if not keys.is_built(build) for key_type in keys.key_types}
        return sorted(kind for kind, row in MECHANISMS.items() if lacking.isdisjoint(row.key_types))

    def _maker(self, session: Session) -> Maker:
        return Maker(self._objects, self._caller(session))

    def _caller(self, session: Session) -> Caller:
        return Caller(session.handle, session.can_write, self._is_logged_in)

    @_function("require_token", "")
    def require_token(self) -> None:
        self._info.require_token()

    @_function("C_GetTokenInfo", "")
    def token_info(self) -> bytes:
        writers = sum(each.can_write for each in self._sessions.values())
        return self._info.describe(SESSIONS, len(self._sessions), SESSIONS, writers)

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
            self.require_token()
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
    def login(self, session: Session, user_type: int, pin: bytes) -> None:
        if user_type == CKU.CONTEXT_SPECIFIC:
            require(
                waiting := [each for each in session.operations.values() if each.awaits_pin],
                CKR.OPERATION_NOT_INITIALIZED,
            )
            self._log_in(self._doorkeeper, pin)
            self._doorkeeper.logout()
            for operation in waiting:
                operation.awaits_pin = False
            return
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
        try:
            self._log_in(self._doorkeeper, old)
            with _stretching:
                (self._device if self._is_logged_in else self._doorkeeper).store.change_pin(new)
        finally:
            self._doorkeeper.logout()

    def _log_in(self, device: Device, pin: bytes) -> None:
        require(LEAST_PIN_BYTES <= len(pin) <= MAX_PASSPHRASE_BYTES, CKR.PIN_INCORRECT)
        with _stretching:
            device.login(self._user, pin)

    def _log_out(self) -> None:
        if self._is_logged_in:
            self._is_logged_in = False
            for session in self._sessions.values():
                session.end_private()
            with suppress(DeviceError):
                self._objects.end_login()
            self._device.logout()

    @_function("C_CreateObject", "session template", CKR.ATTRIBUTE_VALUE_INVALID)
    def create_object(self, session: Session, template: Template) -> bytes:
        return pack(self._maker(session).create(decode(template)))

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
            if (value := self._objects.read(handle, item, name)) is None:
                return pack(CKR.ATTRIBUTE_TYPE_INVALID, 0)
            return pack(CKR.OK) + sized(encode(value))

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
        (key_type,) = row_for(mechanism := _given(mechanism), CKF.GENERATE_KEY_PAIR).key_types
        mechanisms.no_parameter(mechanism)
        return pack(*self._maker(session).generate_pair(key_type, decode(public), decode(private)))

    @_function("C_GenerateKey", "session mechanism template", CKR.ATTRIBUTE_VALUE_INVALID)
    def generate_secret(self, session: Session, mechanism: Mechanism | None, template: Template) -> bytes:
        row = row_for(mechanism := _given(mechanism), CKF.GENERATE)
        mechanisms.no_parameter(mechanism)
        return pack(self._maker(session).generate_secret(mechanism.type, row, decode(template)))

    @_function("C_DeriveKey", "session mechanism number template", CKR.MECHANISM_PARAM_INVALID)
    def derive(self, session: Session, mechanism: Mechanism | None, handle: int, template: Template) -> bytes:
        item, keys = self._key_for(session, mechanism := _given(mechanism), handle, CKF.DERIVE)
        peer = keys.key_at(mechanisms.ecdh_peer(mechanism), item.attributes)
        chosen, key = _joined(decode(template), item, CKA.DERIVE_TEMPLATE), self._objects.key_of(handle, item)
        return pack(self._maker(session).derive(chosen, lambda: key.exchange(peer)))

    @_function("C_EncapsulateKey", "session mechanism number template room")
    def encapsulate(
        self, session: Session, mechanism: Mechanism | None, handle: int, template: Template, room: Room
    ) -> bytes:
        key = self._encapsulating_key(session, mechanism, handle, CKF.ENCAPSULATE)
        room.require(key._encapsulated_size())
        secret, ciphertext = key.encapsulate()
        return sized(ciphertext) + pack(self._maker(session).derive(decode(template), lambda: secret))

    @_function("C_DecapsulateKey", "session mechanism number template string")
    def decapsulate(
        self, session: Session, mechanism: Mechanism | None, handle: int, template: Template, ciphertext: bytes
    ) -> bytes:
        key = self._encapsulating_key(session, mechanism, handle, CKF.DECAPSULATE)
        require(len(ciphertext) == key._encapsulated_size(), CKR.WRAPPED_KEY_LEN_RANGE)
        return pack(self._maker(session).derive(decode(template), lambda: key.decapsulate(ciphertext)))

    def _encapsulating_key(self, session: Session, mechanism: Mechanism | None, handle: int, use: CKF) -> Key:
        item, _ = self._key_for(session, mechanism := _given(mechanism), handle, use)
        mechanisms.no_parameter(mechanism)
        return self._objects.key_of(handle, item)

    @_function("C_WrapKey", "session mechanism number number room", CKR.KEY_NOT_WRAPPABLE)
    def wrap(self, session: Session, mechanism: Mechanism | None, under: int, handle: int, room: Room) -> bytes:
        wrapper, keys = self._key_for(session, mechanism := _given(mechanism), under, CKF.WRAP)
        options, item = (
            keys.wrapping(mechanism),
            self._objects.get(self._caller(session), handle, CKR.KEY_HANDLE_INVALID),
        )
        require(not isinstance(item.content, bytes), CKR.KEY_HANDLE_INVALID)
        require(item.holds_secret, CKR.KEY_NOT_WRAPPABLE)
        require(item.attributes[CKA.EXTRACTABLE], CKR.KEY_UNEXTRACTABLE)
        require(wrapper.attributes[CKA.TRUSTED] or not item.attributes[CKA.WRAP_WITH_TRUSTED], CKR.KEY_NOT_WRAPPABLE)
        required = inner_template(wrapper.attributes, CKA.WRAP_TEMPLATE)
        require(required.items() <= item.attributes.items(), CKR.KEY_HANDLE_INVALID)
        call = mechanism.type, options, under, handle
        if not session.wrapped or session.wrapped[0] != call:
            with meaning(message_too_long=CKR.KEY_SIZE_RANGE), self._wrapping_key(under, wrapper) as key:
                session.wrapped = call, key.wrap(self._objects.key_of(handle, item), **options)
        room.require(len(wrapped := session.wrapped[1]))
        session.wrapped = None
        return sized(wrapped)

    @_function("C_UnwrapKey", "session mechanism number string template", CKR.WRAPPED_KEY_INVALID)
    def unwrap(
        self, session: Session, mechanism: Mechanism | None, under: int, wrapped: bytes, template: Template
    ) -> bytes:
        item, keys = self._key_for(session, mechanism := _given(mechanism), under, CKF.UNWRAP)
        options = {name: value for name, value in keys.wrapping(mechanism).items() if name != "aes_bits"}
        require(wrapped, CKR.WRAPPED_KEY_LEN_RANGE)
        chosen = _joined(decode(template), item, CKA.UNWRAP_TEMPLATE)
        with meaning(invalid_ciphertext=CKR.WRAPPED_KEY_INVALID):
            unwrap = partial(self._objects.key_of(under, item).unwrap, wrapped, **options)
            return pack(self._maker(session).unwrap(chosen, unwrap))

    def _wrapping_key(self, handle: int, item: Object) -> AbstractContextManager[Key]:
        """The policy of a pair does not bind its public half, which anyone has."""
        if item.kind == CKO.PUBLIC_KEY and "wrap" in item.bans:
            return self._device.load_key(item.content)
        return nullcontext(self._objects.key_of(handle, item))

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
            digest = Operation(row_for(mechanism, use).offer.hash)
            mechanisms.no_parameter(mechanism)
            session.operations[use] = digest
            return
        item, keys = self._key_for(session, mechanism, handle, use)
        key, awaits_pin = self._objects.key_of(handle, item), bool(item.attributes.get(CKA.ALWAYS_AUTHENTICATE))
        needs_login = bool(item.attributes[CKA.PRIVATE] or (item.listing and item.holds_secret))

        def begin() -> None:
            operation = session.operations[use] = keys.start(key, item.content, mechanism, use)
            operation.awaits_pin, operation.needs_login = awaits_pin, needs_login

        begin()
        self._last_start = begin if use == CKF.SIGN else None

    def update(self, session: Session, part: bytes, *, use: CKF) -> None:
        operation = _active(session, use)
        operation.has_parts = True
        operation.update(part)

    def transform(self, session: Session, part: bytes, room: Room, *, use: CKF) -> bytes:
        result = (operation := _active(session, use)).transform(part, room)
        operation.has_parts = True
        return sized(result)

    def finish_whole(self, session: Session, data: bytes, room: Room, *, use: CKF) -> bytes:
        require(not _active(session, use).has_parts, CKR.OPERATION_ACTIVE)
        return self.finish(session, room, data, use=use)

    def finish(self, session: Session, room: Room, last: bytes = b"", *, use: CKF) -> bytes:
        result = _active(session, use).finish(last, room)
        session.end_one(use)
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

    def _key_for(self, session: Session, mechanism: Mechanism, handle: int, use: CKF) -> tuple[Object, TokenKeys]:
        row, prefix = row_for(mechanism, use), {CKF.WRAP: "WRAPPING_", CKF.UNWRAP: "UNWRAPPING_"}.get(use, "")
        item = self._objects.get(self._caller(session), handle, missing := CKR[f"{prefix}KEY_HANDLE_INVALID"])
        if isinstance(item.content, bytes):
            raise Refusal(missing)
        require(item.attributes[CKA.KEY_TYPE] in row.key_types, CKR[f"{prefix}KEY_TYPE_INCONSISTENT"])
        is_able = item.holds_secret or use != CKF.DERIVE
        require(is_able and item.attributes.get(PERMISSIONS[use]), CKR.KEY_FUNCTION_NOT_PERMITTED)
        allowed = string(item.attributes, CKA.ALLOWED_MECHANISMS)
        require(not allowed or (mechanism.type,) in ULONG.iter_unpack(allowed), CKR.MECHANISM_INVALID)
        return item, keys_like(item.content)


def _given(mechanism: Mechanism | None) -> Mechanism:
    if mechanism is None:
        raise Refusal(CKR.ARGUMENTS_BAD)
    return mechanism


def _joined(template: Attributes, key: Object, name: CKA) -> Attributes:
    """With what the key demands of the keys that it makes."""
    demanded = inner_template(key.attributes, name)
    require(template | demanded == demanded | template, CKR.TEMPLATE_INCONSISTENT)
    return template | demanded


def _active(session: Session, use: CKF) -> Operation:
    if (operation := session.operations.get(use)) is None or operation.awaits_pin:
        raise Refusal(CKR.USER_NOT_LOGGED_IN if operation else CKR.OPERATION_NOT_INITIALIZED)
    return operation


def _register_operation(use: CKF) -> None:
    """The functions of the five operations differ only in their names."""
    name = f"C_{str(use.name).title()}"
    key = "" if use == CKF.DIGEST else " number"
    _function(f"{name}Init", f"session mechanism{key}")(partial(Token.start, use=use))
    if use in CKF.ENCRYPT | CKF.DECRYPT:
        _function(f"{name}Update", "session string room", ends=use)(partial(Token.transform, use=use))
    else:
        _function(f"{name}Update", "session string", ends=use)(partial(Token.update, use=use))
    if use != CKF.VERIFY:
        _function(name, "session string room", ends=use)(partial(Token.finish_whole, use=use))
        _function(f"{name}Final", "session room", ends=use)(partial(Token.finish, use=use))


for _use in (CKF.DIGEST, CKF.SIGN, CKF.VERIFY, CKF.ENCRYPT, CKF.DECRYPT):
    _register_operation(_use)
