"""Whether there is a token, and what it says of itself."""

import hashlib
import struct
import time

from monpro.device import Device
from monpro.errors import DeviceError
from monpro.keyfile.limits import MAX_PASSPHRASE_BYTES
from monpro.pkcs11 import constants
from monpro.pkcs11.constants import CKR
from monpro.pkcs11.protocol import UNAVAILABLE
from monpro.pkcs11.refusals import Refusal
from monpro.spec import store_commands, store_replies, wire
from monpro.spec.store import StoreState
from monpro.store.pins import LEAST_NEW_CHARACTERS

_LAYOUT = struct.Struct("32s32s16s16s11L4B16s0L")
_FLAGS = constants.CKF_RNG | constants.CKF_LOGIN_REQUIRED | constants.CKF_TOKEN_INITIALIZED
_PRESENT_SECONDS = 2.0
"""A token that has answered counts as present for this long. Programs ask many times as they start."""


class TokenInfo:
    def __init__(self, device: Device, user: str) -> None:
        self._device, self._user = device, user.encode()
        self._serial, self._seen_at = "", -_PRESENT_SECONDS
        self._stretching: bytes | None = None
        """The user's, when the serial was read. Another store has another."""

    def require_token(self) -> None:
        if time.monotonic() - self._seen_at >= _PRESENT_SECONDS:
            self._read_store()

    def describe(self, *session_counts: int) -> bytes:
        user = self._read_user()
        if user is None or not self._serial or self._stretching not in (None, user.stretching):
            self._read_store()
        self._seen_at, self._stretching = time.monotonic(), user.stretching if user else None
        serial = self._serial + hashlib.sha256(self._user).hexdigest()[:8]
        names = (self._user[:32].ljust(32), b"MonPro".ljust(32), b"MonPro".ljust(16), serial.encode())
        limits = (MAX_PASSPHRASE_BYTES, LEAST_NEW_CHARACTERS, *[UNAVAILABLE] * 4)
        flags = _FLAGS | (_pin_flags(user) if user else 0)
        return _LAYOUT.pack(*names, flags, *session_counts, *limits, 1, 0, 1, 0, b" " * 16)

    def _read_store(self) -> None:
        try:
            store = self._device._caller.run(store_commands.STORE_INFO, {}).fields
        except DeviceError:
            store = None
        if store is None or store.state != StoreState.READY:
            raise Refusal(CKR.TOKEN_NOT_PRESENT)
        self._serial, self._seen_at = f"{store.serial:08x}", time.monotonic()

    def _read_user(self) -> store_replies.UserReply | None:
        """None if the store has no such user, or there is no store."""
        try:
            return self._device._caller.run(store_commands.FIND_USER, {"name": self._user[: wire.NAME_BYTES]}).fields
        except DeviceError:
            raise Refusal(CKR.TOKEN_NOT_PRESENT) from None


def _pin_flags(user: store_replies.UserReply) -> int:
    is_locked = bool(user.is_locked or user.wait_seconds)
    flags = constants.CKF_USER_PIN_INITIALIZED | constants.CKF_USER_PIN_LOCKED * is_locked
    flags |= constants.CKF_USER_PIN_COUNT_LOW * (user.failures > 0)
    return flags | constants.CKF_USER_PIN_FINAL_TRY * (not is_locked and user.failures >= wire.WRONG_PINS - 1)
