"""AES in PKCS #11."""

import struct
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any

from monpro.gcm import GcmEncryptor
from monpro.pkcs11.constants import CKF, CKK, CKM, CKR
from monpro.pkcs11.key_types import WRAPS, Offer
from monpro.pkcs11.mechanisms import fields_of, two_strings
from monpro.pkcs11.operations import Operation
from monpro.pkcs11.protocol import MESSAGE_LIMIT, Mechanism, Room
from monpro.pkcs11.refusals import require
from monpro.pkcs11.symmetric import CipherKeys, require_room
from monpro.secret_key import SecretKey, when_free
from monpro.spec.algorithms import aes

_KW, _KWP = ("kw", b"\xa6" * 8), ("kwp", bytes.fromhex("a65959a6"))
_WRAPPINGS: dict[int, tuple[str, bytes]] = {
    CKM.AES_KEY_WRAP: _KW,
    CKM.AES_KEY_WRAP_KWP: _KWP,
    CKM.AES_KEY_WRAP_PAD: _KWP,
}
"""Each with its default IV. The last is RFC 5649 in version 2.40 and in SoftHSM."""
_GCM_LAYOUTS = {struct.calcsize(layout): layout for layout in ("PLLPLL", "PLPLL")}
"""The text of version 2.40 lacks a member that its header has, and programs follow either."""


class _AesKeys(CipherKeys):
    prefix, block_size, bits = "AES", aes.BLOCK_BYTES, (16, 32)
    sizes = MappingProxyType({CKK.AES: tuple(aes.ALGORITHM.domains)})

    @property
    def offers(self) -> Mapping[int, Offer]:  # type: ignore[override]
        return {**self.mode_offers("ECB", "CBC", "CBC_PAD", "CTR", "GCM"), **dict.fromkeys(_WRAPPINGS, Offer(WRAPS))}

    def is_built(self, build: Mapping[str, Any]) -> bool:
        return "aes" in build.get("engines", ())

    def algorithm(self, key_type: int) -> str:
        return "aes"

    def wrapping(self, mechanism: Mechanism) -> dict[str, Any]:
        method, iv = _WRAPPINGS[mechanism.type]
        require(mechanism.parameter in (b"", iv), CKR.MECHANISM_PARAM_INVALID)
        return {"method": method}

    def start(self, key: Any, public: Any, mechanism: Mechanism, use: CKF) -> Operation:
        if mechanism.type != CKM.AES_GCM:
            return super().start(key, public, mechanism, use)
        *_, tag_bits = fields_of(_GCM_LAYOUTS.get(len(mechanism.parameter or b""), "PLLPLL"), mechanism)
        nonce, aad = two_strings(mechanism)
        require(
            tag_bits / 8 in aes.GCM_TAG_SIZES and 0 < len(nonce) <= aes.MAX_NONCE_BYTES, CKR.MECHANISM_PARAM_INVALID
        )
        return (_GcmEncryption if use == CKF.ENCRYPT else _GcmDecryption)(key, nonce, aad, tag_bits // 8)


KEY_TYPE = _AesKeys()


class _Gcm(Operation):
    def __init__(self, key: SecretKey, nonce: bytes, aad: bytes, tag_size: int) -> None:
        super().__init__()
        self._key, self._nonce, self._aad, self._tag_size = key, nonce, aad, tag_size


class _GcmEncryption(_Gcm):
    """It takes a context on the device only from its first data on."""

    _encryptor: GcmEncryptor | None = None
    _waiting = 0

    def transform(self, part: bytes, room: Room) -> bytes:
        whole, waiting = divmod(self._waiting + len(part), aes.BLOCK_BYTES)
        require_room(room, whole * aes.BLOCK_BYTES)
        self._waiting = waiting
        return self._open().update(part)

    def finish(self, last: bytes, room: Room) -> bytes:
        require_room(room, self._waiting + len(last) + self._tag_size)
        return self._open().update(last) + b"".join(self._open().finish())

    def close(self) -> None:
        if self._encryptor:
            self._encryptor.close()

    def _open(self) -> GcmEncryptor:
        self._encryptor = self._encryptor or when_free(
            lambda: self._key.gcm_encryptor(self._nonce, aad=self._aad, tag_size=self._tag_size)
        )
        return self._encryptor


class _GcmDecryption(_Gcm):
    """All the plaintext comes at the end, once the tag has proved right."""

    def __init__(self, key: SecretKey, nonce: bytes, aad: bytes, tag_size: int) -> None:
        super().__init__(key, nonce, aad, tag_size)
        self._parts = bytearray()

    def transform(self, part: bytes, room: Room) -> bytes:
        require(len(self._parts) + len(part) <= MESSAGE_LIMIT, CKR.ENCRYPTED_DATA_LEN_RANGE)
        room.require(0)
        self._parts += part
        return b""

    def finish(self, last: bytes, room: Room) -> bytes:
        size = len(self._parts) + len(last) - self._tag_size
        require(size >= 0, CKR.ENCRYPTED_DATA_LEN_RANGE)
        require_room(room, size)
        sealed = bytes(self._parts) + last
        return self._key.gcm_decrypt(self._nonce, sealed[:size], sealed[size:], aad=self._aad)
