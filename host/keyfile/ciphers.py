"""The ciphers that key files are encrypted with, by OpenSSL's names and by object identifier."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from cryptography.hazmat.decrepit.ciphers.algorithms import ARC4, CAST5, IDEA, SEED, Blowfish, Camellia, TripleDES
from cryptography.hazmat.primitives.ciphers import Cipher, CipherContext, modes
from cryptography.hazmat.primitives.ciphers.algorithms import AES, SM4

from monpro.errors import InputError

AES_256_CBC_OID = "2.16.840.1.101.3.4.1.42"
RC2_OID = "1.2.840.113549.3.2"


@dataclass(frozen=True)
class FileCipher:
    """`decrypt` takes a key, an IV and the ciphertext, and leaves the padding. It gives None if a tag is wrong.

    A `block_size` of 1 means that there is no padding. An empty IV stands for the default, where there is one.
    """

    key_size: int
    iv_size: int
    block_size: int
    decrypt: Callable[[bytes, bytes, bytes], bytes | None]
    has_default_iv: bool = False


def find_cipher(name_or_oid: str) -> FileCipher:
    if cipher := _CIPHERS.get(name_or_oid.upper()):
        return cipher
    from monpro.keyfile import libcrypto

    if cipher := libcrypto.find_cipher(name_or_oid):
        return cipher
    raise unsupported_encryption(name_or_oid)


def unsupported_encryption(name: str) -> InputError:
    return InputError(f"the key's encryption ({name:.80}) is not supported: convert it with `openssl pkey -aes256`")


def rc2(key_size: int, effective_bits: int) -> FileCipher:
    """`cryptography` has only the 128-bit kind, and PKCS #12 long used 40 bits."""

    def decrypt(key: bytes, iv: bytes, data: bytes) -> bytes:
        from Cryptodome.Cipher import ARC2

        settings: dict[str, Any] = {"iv": iv, "effective_keylen": effective_bits}  # Its stubs lack the second.
        return ARC2.new(key, ARC2.MODE_CBC, **settings).decrypt(data)

    return FileCipher(key_size, 8, 8, decrypt)


def decrypt_with(algorithm: Any, mode: Any, data: bytes) -> bytes:
    decryptor: CipherContext = Cipher(algorithm, mode).decryptor()
    return decryptor.update(data) + decryptor.finalize()


def _cbc(algorithm: Any, key_size: int, block_size: int) -> FileCipher:
    return FileCipher(
        key_size, block_size, block_size, lambda key, iv, data: decrypt_with(algorithm(key), modes.CBC(iv), data)
    )


def _rc4(key_size: int) -> FileCipher:
    return FileCipher(key_size, 0, 1, lambda key, _iv, data: decrypt_with(ARC4(key), None, data))


def _des(key: bytes) -> TripleDES:
    """With one, two or three keys."""
    return TripleDES((3 * key)[:24])


_ROWS = (
    ("AES-128-CBC", "2.16.840.1.101.3.4.1.2", _cbc(AES, 16, 16)),
    ("AES-192-CBC", "2.16.840.1.101.3.4.1.22", _cbc(AES, 24, 16)),
    ("AES-256-CBC", AES_256_CBC_OID, _cbc(AES, 32, 16)),
    ("CAMELLIA-128-CBC", "1.2.392.200011.61.1.1.1.2", _cbc(Camellia, 16, 16)),
    ("CAMELLIA-192-CBC", "1.2.392.200011.61.1.1.1.3", _cbc(Camellia, 24, 16)),
    ("CAMELLIA-256-CBC", "1.2.392.200011.61.1.1.1.4", _cbc(Camellia, 32, 16)),
    ("SM4-CBC", "1.2.156.10197.1.104.2", _cbc(SM4, 16, 16)),
    ("SEED-CBC", "1.2.410.200004.1.4", _cbc(SEED, 16, 16)),
    ("DES-CBC", "1.3.14.3.2.7", _cbc(_des, 8, 8)),
    ("DES-EDE-CBC", None, _cbc(_des, 16, 8)),
    ("DES-EDE3-CBC", "1.2.840.113549.3.7", _cbc(_des, 24, 8)),
    ("BF-CBC", "1.3.6.1.4.1.3029.1.2", _cbc(Blowfish, 16, 8)),
    ("CAST5-CBC", "1.2.840.113533.7.66.10", _cbc(CAST5, 16, 8)),
    ("IDEA-CBC", "1.3.6.1.4.1.188.7.1.1.2", _cbc(IDEA, 16, 8)),
    ("RC2-CBC", None, rc2(16, 128)),
    ("RC2-64-CBC", None, rc2(8, 64)),
    ("RC2-40-CBC", None, rc2(5, 40)),
    ("RC4", "1.2.840.113549.3.4", _rc4(16)),
    ("RC4-40", None, _rc4(5)),
)
_CIPHERS = {name: cipher for *names, cipher in _ROWS for name in names if name}
