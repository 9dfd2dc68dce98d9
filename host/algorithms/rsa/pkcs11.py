"""RSA in PKCS #11."""

import hashlib
from dataclasses import dataclass
from typing import Any

from monpro.algorithms.rsa import ALGORITHM, RsaPrivate, RsaPublic, with_leading_zeros
from monpro.algorithms.rsa.primes import complete
from monpro.arguments import big_endian
from monpro.key import Key
from monpro.pkcs11.attributes import RSA_SECRETS, Attributes, number
from monpro.pkcs11.constants import CKA, CKF, CKK, CKM, CKR, CKZ_DATA_SPECIFIED
from monpro.pkcs11.key_types import CRYPTS, SIGNS, WRAPS, Offer, TokenKeys, integer
from monpro.pkcs11.mechanisms import HASHES, SIGNING_HASHES, fields_of, no_parameter, two_strings
from monpro.pkcs11.operations import Operation, Signature
from monpro.pkcs11.protocol import Mechanism, Room, pack
from monpro.pkcs11.refusals import require

_EXPONENT = 65537
_AES_BITS = (128, 192, 256)
_PKCS1_LEAST_PADDING = 11
_MASK_HASHES = {1: "sha1", 2: "sha256", 3: "sha384", 4: "sha512", 5: "sha224"}
_PSS_MECHANISMS = [mechanism for mechanism in CKM if mechanism.name.endswith("_PSS")]
_SIZES = ALGORITHM.row.sizes
_OFFERS: dict[int, Offer] = {
    CKM.RSA_PKCS: Offer(SIGNS | CKF.DECRYPT),
    CKM.RSA_PKCS_PSS: Offer(SIGNS),
    CKM.RSA_PKCS_OAEP: Offer(CRYPTS | WRAPS),
    CKM.RSA_AES_KEY_WRAP: Offer(WRAPS),
    **{CKM[f"{name.upper()}_RSA_PKCS{end}"]: Offer(SIGNS, name) for name in SIGNING_HASHES for end in ("", "_PSS")},
}


class _RsaKeys(TokenKeys):
    key_type, generator, offers, bits = CKK.RSA, CKM.RSA_PKCS_KEY_PAIR_GEN, _OFFERS, (_SIZES[0], _SIZES[-1])
    names = frozenset({CKA.MODULUS, CKA.MODULUS_BITS, CKA.PUBLIC_EXPONENT, *RSA_SECRETS})
    secrets = RSA_SECRETS
    made_by_device = frozenset({CKA.MODULUS, *RSA_SECRETS})

    def describe(self, key: RsaPublic) -> Attributes:
        facts: Attributes = {CKA.MODULUS: big_endian(key.n), CKA.PUBLIC_EXPONENT: big_endian(key.e)}
        if key.pss:
            facts |= dict.fromkeys((CKA.ENCRYPT, CKA.DECRYPT, CKA.WRAP, CKA.UNWRAP), False)
            facts[CKA.ALLOWED_MECHANISMS] = pack(*_PSS_MECHANISMS)
        return facts | {CKA.MODULUS_BITS: key.n.bit_length()}

    def name_to_generate(self, template: Attributes) -> str:
        bits = number(template, CKA.MODULUS_BITS)
        require(bits in _SIZES[::2], CKR.KEY_SIZE_RANGE)
        if CKA.PUBLIC_EXPONENT in template:
            require(integer(template, CKA.PUBLIC_EXPONENT) == _EXPONENT, CKR.ATTRIBUTE_VALUE_INVALID)
        return f"rsa-{bits}"

    def name_to_unwrap(self, template: Attributes) -> str:
        return "rsa"

    def wrapping(self, mechanism: Mechanism) -> dict[str, Any]:
        options: dict[str, Any] = {"method": "oaep"}
        if mechanism.type == CKM.RSA_AES_KEY_WRAP:
            bits, _ = fields_of("LP", mechanism)
            require(bits in _AES_BITS, CKR.MECHANISM_PARAM_INVALID)
            options, mechanism = {"method": "rsa-aes", "aes_bits": bits}, Mechanism(0, *two_strings(mechanism))
        how = _oaep(mechanism)
        return options | {"hash": how.hash, "mgf1_hash": how.mask_hash, "label": how.label}

    def public_key(self, template: Attributes) -> RsaPublic:
        return RsaPublic(integer(template, CKA.MODULUS), integer(template, CKA.PUBLIC_EXPONENT))

    def private_key(self, template: Attributes) -> RsaPrivate:
        n, e, d = (integer(template, name) for name in (CKA.MODULUS, CKA.PUBLIC_EXPONENT, CKA.PRIVATE_EXPONENT))
        parts = [integer(template, name) for name in sorted(RSA_SECRETS)[1:] if name in template]
        if template.keys() >= RSA_SECRETS:
            p, q, dp, dq, qinv = parts
            return RsaPrivate(n, e, d, p, q, dp, dq, qinv)
        return complete(n, e, d, (parts[0], parts[1]) if template.keys() >= {CKA.PRIME_1, CKA.PRIME_2} else None)

    def start(self, key: Key, public: RsaPublic, mechanism: Mechanism, use: CKF) -> Operation:
        bits, hash_name = public.n.bit_length(), _OFFERS[mechanism.type].hash
        if mechanism.type == CKM.RSA_PKCS_OAEP:
            return _Oaep(key, public, mechanism, decrypts=use == CKF.DECRYPT)
        if mechanism.type in _PSS_MECHANISMS:
            return _Pss(key, bits, hash_name, _pss(mechanism))
        no_parameter(mechanism)
        size = (bits + 7) // 8
        return _Pkcs1Decryption(key, size) if use == CKF.DECRYPT else _Pkcs1(key, size, hash_name)


KEY_TYPE = _RsaKeys()


@dataclass(frozen=True)
class _Padding:
    hash: str
    mask_hash: str
    salt_size: int = 0
    label: bytes = b""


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
    def __init__(self, key: Key, bits: int, hash_name: str | None, padding: _Padding) -> None:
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
    def __init__(self, key: Key, public: RsaPublic, mechanism: Mechanism, *, decrypts: bool) -> None:
        super().__init__()
        self._key, self._size, self._decrypts = key, (public.n.bit_length() + 7) // 8, decrypts
        self._padding = _oaep(mechanism)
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


def _pss(mechanism: Mechanism) -> _Padding:
    hash_id, mask_id, salt_size = fields_of("LLL", mechanism)
    return _Padding(*_hashes(hash_id, mask_id), salt_size)


def _oaep(mechanism: Mechanism) -> _Padding:
    hash_id, mask_id, source, _, size = fields_of("LLLPL", mechanism)
    require(source == CKZ_DATA_SPECIFIED or source == size == 0, CKR.MECHANISM_PARAM_INVALID)
    return _Padding(*_hashes(hash_id, mask_id), label=mechanism.string or b"")


def _hashes(hash_id: int, mask_id: int) -> tuple[str, str]:
    require(hash_id in HASHES and mask_id in _MASK_HASHES, CKR.MECHANISM_PARAM_INVALID)
    return HASHES[hash_id], _MASK_HASHES[mask_id]
