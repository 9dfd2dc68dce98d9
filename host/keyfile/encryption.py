"""Passphrase encryption as OpenSSL does it: traditional PEM, PKCS #5 and the schemes of PKCS #12.

`cryptography` decrypts only keys that it can use, which leaves out binary curves, and it lacks half of the schemes. So
they are put together here from the libraries' ciphers and derivations, after a check of their cost.
"""

import os
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from asn1crypto import algos, core
from cryptography.hazmat.primitives import hashes, padding
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from monpro.errors import InputError
from monpro.keyfile import ber, stretching
from monpro.keyfile.ciphers import AES_256_CBC_OID, RC2_OID, FileCipher, find_cipher, rc2, unsupported_encryption
from monpro.keyfile.pem import Block

DAMAGED_INSIDE = "the passphrase is right, but the key file is damaged"

_WRITTEN_ITERATIONS = 600_000

_PBES2 = "1.2.840.113549.1.5.13"
_PBKDF2 = "1.2.840.113549.1.5.12"
_HMAC_SHA256 = "1.2.840.113549.2.9"
_SCRYPT = "1.3.6.1.4.1.11591.4.11"
_PBES1 = {
    "1.2.840.113549.1.5.3": ("md5", "DES-CBC"),
    "1.2.840.113549.1.5.6": ("md5", "RC2-64-CBC"),
    "1.2.840.113549.1.5.10": ("sha1", "DES-CBC"),
    "1.2.840.113549.1.5.11": ("sha1", "RC2-64-CBC"),
}
_PKCS12_SCHEMES = {
    f"1.2.840.113549.1.12.1.{number}": cipher
    for number, cipher in enumerate(("RC4", "RC4-40", "DES-EDE3-CBC", "DES-EDE-CBC", "RC2-CBC", "RC2-40-CBC"), 1)
}
# Those that asn1crypto has no name for.
_RARE_HMACS = {
    "1.2.840.113549.2.6": "md5",
    "1.3.6.1.5.5.8.1.1": "md5",
    "1.3.6.1.5.5.8.1.2": "sha1",
    "1.2.156.10197.1.401.3.1": "sm3",
}
# RFC 8018, appendix B.2.3.
_RC2_BITS = {160: 40, 120: 64, 58: 128}

# A wrong passphrase gives noise, which passes either of these less than once in 2^31 times.
_START_OF_KEY_OR_BAGS = re.compile(
    rb"\x30(?:[\0-\x80]|\x81.|\x82..|\x83...)(?:\x02\x01[\0\1]|\x30.{1,4}\x06\x0b\x2a\x86)", re.DOTALL
)
_TELLING_PADDING = 4


@dataclass(frozen=True)
class Sealed:
    """Encrypted ASN.1 whose scheme has been checked. `keys` gives the keys and IVs that a passphrase may stand for."""

    cipher: FileCipher
    keys: Callable[[bytes], Iterable[tuple[bytes, bytes]]]
    ciphertext: bytes = field(repr=False)
    cost: float = 0

    def __post_init__(self) -> None:
        if not self.ciphertext or len(self.ciphertext) % self.cipher.block_size:
            raise InputError("the key file is damaged: its encrypted part is not whole blocks")

    def open(self, passphrase: bytes) -> bytes | None:
        """None if the passphrase is wrong. Raises if it is right and the content is damaged."""
        for key, iv in self.keys(passphrase):
            padded = self.cipher.decrypt(key, iv, self.ciphertext)
            if padded and (der := _recognise(padded, self.cipher.block_size)):
                return der
        return None


def sealed_pem(block: Block) -> Sealed:
    cipher = find_cipher(block.cipher or "")
    _check_iv(cipher, block.iv)
    return Sealed(
        cipher,
        lambda secret: [(stretching.openssl_traditional(secret, block.iv[:8], cipher.key_size), block.iv)],
        block.body,
    )


def sealed_pkcs8(der: bytes) -> Sealed:
    algorithm, ciphertext = ber.split(der)
    return sealed_under(algorithm, ber.octets(ciphertext))


def sealed_under(algorithm: bytes, ciphertext: bytes) -> Sealed:
    scheme, parameters = ber.algorithm(algorithm)
    if scheme == _PBES2:
        return _pbes2(parameters, ciphertext)
    if scheme not in _PBES1 and scheme not in _PKCS12_SCHEMES:
        raise unsupported_encryption(algos.EncryptionAlgorithmId(scheme).native)
    salt_field, count_field = ber.split(parameters)
    salt, count = ber.octets(salt_field), ber.integer(count_field)
    if scheme in _PBES1:
        return _pbes1(*_PBES1[scheme], salt, count, ciphertext)
    return _pkcs12_scheme(find_cipher(_PKCS12_SCHEMES[scheme]), salt, count, ciphertext)


def read_derivation(algorithm: bytes) -> tuple[stretching.Stretch, int | None]:
    """PBKDF2 or scrypt, and the key's size if the file states it."""
    kind, parameters = ber.algorithm(algorithm)
    if kind not in (_PBKDF2, _SCRYPT):
        raise unsupported_encryption(kind)
    salt, *rest = ber.split(parameters)
    if kind == _SCRYPT:
        n, r, p, *sizes = map(ber.integer, rest)
        return stretching.scrypt(ber.octets(salt), n, r, p), next(iter(sizes), None)
    prf = read_hmac(rest.pop()) if ber.shape(rest).endswith("s") else hashes.SHA1()
    count, *sizes = map(ber.integer, rest)
    return stretching.pbkdf2(prf, ber.octets(salt), count), next(iter(sizes), None)


def read_hmac(algorithm: bytes) -> hashes.HashAlgorithm:
    oid, _parameters = ber.algorithm(algorithm)
    name = _RARE_HMACS.get(oid) or algos.HmacAlgorithmId(oid).native
    if not hasattr(hashes, name.upper()):
        raise unsupported_encryption(name)
    prf: hashes.HashAlgorithm = getattr(hashes, name.upper())()
    return prf


def encrypt_pkcs8(der: bytes, passphrase: bytes) -> bytes:
    """Wraps a PrivateKeyInfo with PBKDF2-HMAC-SHA-256 and AES-256-CBC."""
    salt, iv = os.urandom(16), os.urandom(16)
    key = stretching.pbkdf2(hashes.SHA256(), salt, _WRITTEN_ITERATIONS).derive(passphrase, 32)
    padder = padding.PKCS7(algorithms.AES.block_size).padder()
    encryptor = Cipher(algorithms.AES(key), modes.CBC(iv)).encryptor()
    ciphertext = encryptor.update(padder.update(der) + padder.finalize()) + encryptor.finalize()
    prf = ber.sequence(_HMAC_SHA256, ber.NULL)
    derivation = ber.sequence(_PBKDF2, ber.sequence(core.OctetString(salt).dump(), _WRITTEN_ITERATIONS, prf))
    scheme = ber.sequence(derivation, ber.sequence(AES_256_CBC_OID, core.OctetString(iv).dump()))
    return ber.sequence(ber.sequence(_PBES2, scheme), core.OctetString(ciphertext).dump())


def _pbes2(parameters: bytes, ciphertext: bytes) -> Sealed:
    derivation, encryption = ber.split(parameters)
    stretch, key_size = read_derivation(derivation)
    oid, settings = ber.algorithm(encryption)
    if oid == RC2_OID:
        version, settings = ber.split(settings)
        bits = _RC2_BITS.get(ber.integer(version), ber.integer(version))
        cipher = rc2(key_size or bits // 8, bits)
        if not (40 <= bits <= 1024 and 5 <= cipher.key_size <= 128):
            raise unsupported_encryption("RC2 with a key of that size")
    else:
        cipher = find_cipher(oid)
    if key_size not in (None, cipher.key_size):
        raise InputError("the key file is damaged: the key size that it states is not its cipher's")
    iv = b""
    if cipher.iv_size and not cipher.has_default_iv:
        iv = ber.octets(settings)
        _check_iv(cipher, iv)
    return Sealed(cipher, lambda secret: [(stretch.derive(secret, cipher.key_size), iv)], ciphertext, stretch.cost)


def _pbes1(hash_name: str, cipher_name: str, salt: bytes, count: int, ciphertext: bytes) -> Sealed:
    stretch = stretching.pbkdf1(hash_name, salt, count)

    def keys(secret: bytes) -> Iterable[tuple[bytes, bytes]]:
        both = stretch.derive(secret, 16)
        yield both[:8], both[8:]

    return Sealed(find_cipher(cipher_name), keys, ciphertext, stretch.cost)


def _pkcs12_scheme(cipher: FileCipher, salt: bytes, count: int, ciphertext: bytes) -> Sealed:
    key, iv = (stretching.pkcs12("sha1", salt, count, purpose) for purpose in (stretching.KEY, stretching.IV))

    def keys(secret: bytes) -> Iterable[tuple[bytes, bytes]]:
        for form in stretching.pkcs12_forms(secret):
            yield key.derive(form, cipher.key_size), iv.derive(form, cipher.iv_size)

    return Sealed(cipher, keys, ciphertext, key.cost)


def _check_iv(cipher: FileCipher, iv: bytes) -> None:
    if len(iv) != cipher.iv_size:
        raise InputError(f"the key file is damaged: its IV has {len(iv)} bytes, not {cipher.iv_size}")


def _recognise(padded: bytes, block_size: int) -> bytes | None:
    """These schemes have no tag, so a right passphrase shows only in that the result is not noise."""
    excess = padded[-1] if block_size > 1 else 0
    well_padded = block_size == 1 or (1 <= excess <= block_size and padded.endswith(bytes([excess] * excess)))
    der = padded[: len(padded) - excess]
    if well_padded and ber.is_sequence(der):
        return der
    if _START_OF_KEY_OR_BAGS.match(padded) or (well_padded and excess >= _TELLING_PADDING):
        raise InputError(DAMAGED_INSIDE)
    return None
