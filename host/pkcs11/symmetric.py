"""Block ciphers and MACs under a secret key. The device has few contexts, so an idle session holds none if it can."""

from collections.abc import Mapping
from typing import Any, Literal

from monpro.mac import Mac as DeviceMac
from monpro.pkcs11.constants import CKF, CKM, CKR
from monpro.pkcs11.key_types import CRYPTS, SIGNS, Offer, SecretTokenKeys
from monpro.pkcs11.mechanisms import fields_of, no_parameter
from monpro.pkcs11.operations import Operation, Signature
from monpro.pkcs11.protocol import MESSAGE_LIMIT, ULONG, Mechanism, Room
from monpro.pkcs11.refusals import require
from monpro.secret_key import SecretKey, when_free

_LEAST_TAG_BYTES = 4
_WAITING_BYTES = 1 << 16


class CipherKeys(SecretTokenKeys):
    """For a block cipher, whose mechanisms have the standard's usual names."""

    prefix: str
    block_size: int

    @property
    def generators(self) -> Mapping[int, Offer]:
        return {CKM[f"{each.name}_KEY_GEN"]: Offer(CKF.GENERATE, key_types=(each,)) for each in self.sizes}

    def mode_offers(self, *modes: str) -> dict[int, Offer]:
        uses = dict.fromkeys(modes, CRYPTS) | dict.fromkeys(("CMAC", "CMAC_GENERAL"), SIGNS)
        return {CKM[f"{self.prefix}_{mode}"]: Offer(use) for mode, use in uses.items()}

    def start(self, key: Any, public: Any, mechanism: Mechanism, use: CKF) -> Operation:
        if use in SIGNS:
            return Mac(key, mechanism, use, self.block_size)
        mode, *padding = CKM(mechanism.type).name.lower().split("_")[1:]
        if mode == "ctr":
            return _Counter(key, self.block_size, mechanism)
        iv = mechanism.parameter
        require(iv is not None and len(iv) == (self.block_size if mode == "cbc" else 0), CKR.MECHANISM_PARAM_INVALID)
        return (_Decryption if use == CKF.DECRYPT else _Encryption)(key, self.block_size, iv or b"", bool(padding))


def require_room(room: Room, size: int) -> None:
    require(size <= MESSAGE_LIMIT - 2 * ULONG.size, CKR.DATA_LEN_RANGE)
    room.require(size)


def _run(key: SecretKey, mode: str, iv: bytes, direction: Literal["encrypt", "decrypt"], data: bytes) -> bytes:
    if not data:
        return b""
    with when_free(lambda: key.cipher(mode, iv or None, only=direction)) as cipher:
        return cipher.encrypt(data) if direction == "encrypt" else cipher.decrypt(data)


class _Blocks(Operation):
    """ECB, or with an IV CBC, whose chain is carried on here. Padding is that of PKCS #7."""

    def __init__(self, key: SecretKey, block_size: int, iv: bytes, is_padded: bool) -> None:
        super().__init__()
        self._key, self._block_size, self._iv, self._is_padded = key, block_size, iv, is_padded

    def _whole_blocks(self, part: bytes, room: Room, kept: int = 0) -> bytes:
        size = max(len(self._data) + len(part) - kept, 0) // self._block_size * self._block_size
        require_room(room, size)
        data = self._data + part
        self._data = data[size:]
        return data[:size]

    def _run(self, direction: Literal["encrypt", "decrypt"], blocks: bytes) -> bytes:
        return _run(self._key, "cbc" if self._iv else "ecb", self._iv, direction, blocks)

    def _chain(self, ciphertext: bytes) -> None:
        if self._iv and ciphertext:
            self._iv = ciphertext[-self._block_size :]


class _Encryption(_Blocks):
    def transform(self, part: bytes, room: Room) -> bytes:
        self._chain(ciphertext := self._run("encrypt", self._whole_blocks(part, room)))
        return ciphertext

    def finish(self, last: bytes, room: Room) -> bytes:
        data = self._data + last
        if self._is_padded:
            count = self._block_size - len(data) % self._block_size
            data += bytes([count]) * count
        require(len(data) % self._block_size == 0, CKR.DATA_LEN_RANGE)
        require_room(room, len(data))
        return self._run("encrypt", data)


class _Decryption(_Blocks):
    def transform(self, part: bytes, room: Room) -> bytes:
        plaintext = self._run("decrypt", ciphertext := self._whole_blocks(part, room, kept=self._is_padded))
        self._chain(ciphertext)
        return plaintext

    def finish(self, last: bytes, room: Room) -> bytes:
        data = self._data + last
        require(len(data) % self._block_size == 0 and (data or not self._is_padded), CKR.ENCRYPTED_DATA_LEN_RANGE)
        if not (self._is_padded and room.is_given):
            require_room(room, len(data))
        plaintext = self._run("decrypt", data)
        if self._is_padded:
            count = plaintext[-1]
            is_right = 0 < count <= self._block_size and plaintext.endswith(bytes([count]) * count)
            require(is_right, CKR.ENCRYPTED_DATA_INVALID)
            require_room(room, len(plaintext := plaintext[:-count]))
        return plaintext


class _Counter(Operation):
    """The counter has the block's low bits, and must not overflow them."""

    def __init__(self, key: SecretKey, block_size: int, mechanism: Mechanism) -> None:
        super().__init__()
        bits, *block = fields_of(f"L{block_size}B", mechanism)
        require(0 < bits <= 8 * block_size, CKR.MECHANISM_PARAM_INVALID)
        self._key, self._block_size, self._position = key, block_size, int.from_bytes(block) * block_size
        self._end = ((int.from_bytes(block) >> bits) + 1 << bits) * block_size

    def transform(self, part: bytes, room: Room) -> bytes:
        require(self._position + len(part) <= self._end, CKR.DATA_LEN_RANGE)
        require_room(room, len(part))
        if not part:
            return b""
        counter, used = divmod(self._position, self._block_size)
        self._position += len(part)
        return _run(self._key, "ctr", counter.to_bytes(self._block_size), "encrypt", bytes(used) + part)[used:]

    def finish(self, last: bytes, room: Room) -> bytes:
        return self.transform(last, room)


class Mac(Signature):
    """A mechanism whose name ends in GENERAL is given the size of its tag."""

    def __init__(
        self, key: SecretKey, mechanism: Mechanism, use: CKF, whole: int, hash_name: str | None = None
    ) -> None:
        if CKM(mechanism.type).name.endswith("_GENERAL"):
            (size,) = fields_of("L", mechanism)
            require(_LEAST_TAG_BYTES <= size <= whole, CKR.MECHANISM_PARAM_INVALID)
        else:
            size = whole
            no_parameter(mechanism)
        super().__init__(key, size)
        self._start = lambda: key.mac(hash_name, verifies=use == CKF.VERIFY, tag_size=size)
        self._mac: DeviceMac | None = None

    def update(self, part: bytes) -> None:
        self._data += part
        if len(self._data) > _WAITING_BYTES:
            self._flush(b"")

    def close(self) -> None:
        if self._mac:
            self._mac.close()

    def _sign(self, last: bytes) -> bytes:
        return self._flush(last).finish()

    def _verify(self, last: bytes, signature: bytes) -> None:
        self._flush(last).verify(signature)

    def _flush(self, last: bytes) -> DeviceMac:
        self._mac = self._mac or when_free(self._start)
        data, self._data = self._data + last, b""
        self._mac.update(data)
        return self._mac
