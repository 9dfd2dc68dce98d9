"""What a session has begun: a digest, a signature or an encryption."""

import hashlib
import tempfile
from typing import BinaryIO, cast

from monpro.key import Key, with_leading_zeros
from monpro.keyfile import numbers
from monpro.pkcs11 import mechanisms
from monpro.pkcs11.constants import CKM, CKR
from monpro.pkcs11.mechanisms import Row
from monpro.pkcs11.protocol import Mechanism, Room
from monpro.pkcs11.refusals import require
from monpro.spec import wire

_PKCS1_LEAST_PADDING = 11
_EDDSA_BYTES = 64
_HASH_OF_SIZE = {hashlib.new(name).digest_size: name for name in ("sha1", "sha224", "sha256", "sha384", "sha512")}
_IN_MEMORY_BYTES = 1 << 20


class Operation:
    """Takes data in parts, and hashes it if it has a hash."""

    def __init__(self, hash_name: str | None = None) -> None:
        self._state = hashlib.new(hash_name) if hash_name else None
        self._data = b""
        self.has_parts = False

    def update(self, part: bytes) -> None:
        if self._state:
            self._state.update(part)
        else:
            require(len(self._data) + len(part) <= wire.BULK_BYTES, CKR.DATA_LEN_RANGE)
            self._data += part

    def finish(self, last: bytes, room: Room) -> bytes:
        """Changes nothing if there is no room."""
        room.require(self._state.digest_size if self._state else 0)
        return self._input(last)

    def close(self) -> None:
        pass

    def _input(self, last: bytes) -> bytes:
        self.update(last)
        return self._state.digest() if self._state else self._data


class Signature(Operation):
    def __init__(self, key: Key, size: int, hash_name: str | None = None) -> None:
        super().__init__(hash_name)
        self._key, self._size = key, size

    def finish(self, last: bytes, room: Room) -> bytes:
        room.require(self._size)
        return self._sign(last)

    def verify(self, last: bytes, signature: bytes) -> None:
        require(len(signature) == self._size, CKR.SIGNATURE_LEN_RANGE)
        self._verify(last, signature)

    def _sign(self, last: bytes) -> bytes:
        raise NotImplementedError

    def _verify(self, last: bytes, signature: bytes) -> None:
        raise NotImplementedError


class _Pkcs1(Signature):
    def _sign(self, last: bytes) -> bytes:
        if self._state:
            return self._key.sign_digest(self._input(last), self._state.name)
        return self._key.sign_digest_info(self._digest_info(last))

    def _verify(self, last: bytes, signature: bytes) -> None:
        if self._state:
            self._key.verify_digest(signature, self._input(last), self._state.name)
        else:
            self._key.verify_digest_info(signature, self._digest_info(last))

    def _digest_info(self, last: bytes) -> bytes:
        data = self._input(last)
        require(len(data) <= self._size - _PKCS1_LEAST_PADDING, CKR.DATA_LEN_RANGE)
        return data


class _Pss(Signature):
    def __init__(self, key: Key, bits: int, hash_name: str | None, padding: mechanisms.Padding) -> None:
        super().__init__(key, (bits + 7) // 8, hash_name)
        self._padding, self._digest_size = padding, hashlib.new(padding.hash).digest_size
        require(hash_name in (None, padding.hash), CKR.MECHANISM_PARAM_INVALID)
        require(padding.salt_size <= (bits + 6) // 8 - self._digest_size - 2, CKR.MECHANISM_PARAM_INVALID)

    def _sign(self, last: bytes) -> bytes:
        how = self._padding
        digest = self._digest(last)
        return self._key.sign_digest(digest, how.hash, pss=True, salt_size=how.salt_size, mgf1_hash=how.mask_hash)

    def _verify(self, last: bytes, signature: bytes) -> None:
        how = self._padding
        digest = self._digest(last)
        self._key.verify_digest(signature, digest, how.hash, pss=True, salt_size=how.salt_size, mgf1_hash=how.mask_hash)

    def _digest(self, last: bytes) -> bytes:
        digest = self._input(last)
        require(len(digest) == self._digest_size, CKR.DATA_LEN_RANGE)
        return digest


class _Ecdsa(Signature):
    def __init__(self, key: Key, public: numbers.EcPublic, hash_name: str | None) -> None:
        super().__init__(key, 2 * public.curve.order_bytes, hash_name)
        self._order_bits = public.curve.order.bit_length()

    def _sign(self, last: bytes) -> bytes:
        return self._key.sign_digest(*self._digest(last), raw=True)

    def _verify(self, last: bytes, signature: bytes) -> None:
        self._key.verify_digest(signature, *self._digest(last), raw=True)

    def _digest(self, last: bytes) -> tuple[bytes, str]:
        """The device takes digests of its hashes' sizes. Any other goes as 64 bytes that stand for the same number."""
        digest, bits = self._input(last), 8 * wire.DIGEST_BYTES
        require(digest, CKR.DATA_LEN_RANGE)
        if len(digest) not in _HASH_OF_SIZE:
            number = int.from_bytes(digest) >> max(0, 8 * len(digest) - self._order_bits)
            require(number.bit_length() <= bits, CKR.DATA_LEN_RANGE)
            digest = (number << max(0, bits - self._order_bits)).to_bytes(wire.DIGEST_BYTES)
        return digest, _HASH_OF_SIZE[len(digest)]


class _Eddsa(Signature):
    """The device reads the message twice, so it is kept: a long one in a file without a name."""

    def __init__(self, key: Key) -> None:
        super().__init__(key, _EDDSA_BYTES)
        self._message = cast(BinaryIO, tempfile.SpooledTemporaryFile(_IN_MEMORY_BYTES))  # noqa: SIM115

    def update(self, part: bytes) -> None:
        self._message.write(part)

    def close(self) -> None:
        self._message.close()

    def _sign(self, last: bytes) -> bytes:
        return self._key.sign(self._whole(last))

    def _verify(self, last: bytes, signature: bytes) -> None:
        self._key.verify(signature, self._whole(last))

    def _whole(self, last: bytes) -> BinaryIO:
        self.update(last)
        self._message.seek(0)
        return self._message


class _Pkcs1Decryption(Operation):
    """A wrong padding gives the device's substitute, and no error."""

    def __init__(self, key: Key, size: int) -> None:
        super().__init__()
        self._key, self._size = key, size

    def finish(self, last: bytes, room: Room) -> bytes:
        ciphertext = with_leading_zeros(last, self._size)  # GnuPG leaves them out.
        require(len(ciphertext) == self._size, CKR.ENCRYPTED_DATA_LEN_RANGE)
        if not room.is_given:
            room.require(self._size - _PKCS1_LEAST_PADDING)
        message = self._key.decrypt(ciphertext, pkcs1=True)
        room.require(len(message))
        return message


class _Oaep(Operation):
    def __init__(self, key: Key, public: numbers.RsaPublic, mechanism: Mechanism, *, decrypts: bool) -> None:
        super().__init__()
        self._key, self._size, self._decrypts = key, (public.n.bit_length() + 7) // 8, decrypts
        self._padding = mechanisms.oaep(mechanism)
        self._longest = self._size - 2 * hashlib.new(self._padding.hash).digest_size - 2
        require(self._longest >= 0, CKR.KEY_SIZE_RANGE)

    def finish(self, last: bytes, room: Room) -> bytes:
        how = self._padding
        if not self._decrypts:
            require(len(last) <= self._longest, CKR.DATA_LEN_RANGE)
            room.require(self._size)
            return self._key.encrypt(last, how.hash, label=how.label, mgf1_hash=how.mask_hash)
        require(len(last) == self._size, CKR.ENCRYPTED_DATA_LEN_RANGE)
        if not room.is_given:
            room.require(self._longest)
        message = self._key.decrypt(last, how.hash, label=how.label, mgf1_hash=how.mask_hash)
        room.require(len(message))
        return message


def encryption(key: Key, public: numbers.RsaPublic, mechanism: Mechanism, *, decrypts: bool) -> Operation:
    if mechanism.type == CKM.RSA_PKCS_OAEP:
        return _Oaep(key, public, mechanism, decrypts=decrypts)
    mechanisms.no_parameter(mechanism)
    return _Pkcs1Decryption(key, (public.n.bit_length() + 7) // 8)


def signature(key: Key, public: numbers.PublicKey, mechanism: Mechanism, row: Row) -> Signature:
    if isinstance(public, numbers.Ed25519Public):
        mechanisms.pure_eddsa(mechanism)
        return _Eddsa(key)
    if isinstance(public, numbers.RsaPublic) and row.is_pss:
        return _Pss(key, public.n.bit_length(), row.hash, mechanisms.pss(mechanism))
    mechanisms.no_parameter(mechanism)
    if isinstance(public, numbers.RsaPublic):
        return _Pkcs1(key, (public.n.bit_length() + 7) // 8, row.hash)
    assert isinstance(public, numbers.EcPublic)
    return _Ecdsa(key, public, row.hash)
