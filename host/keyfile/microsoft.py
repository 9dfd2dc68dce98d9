"""RSA keys in the forms of Microsoft's CryptoAPI, which OpenSSL calls MSBLOB and PVK."""

import hashlib
import io
import struct

from monpro.algorithms.rsa import RsaPrivate, RsaPublic
from monpro.errors import InputError
from monpro.keyfile.forms import unsupported
from monpro.keyfile.passphrase import Passphrases

_PVK_HEADER = struct.Struct("<4s8xIII")
_BLOB_HEADER = struct.Struct("<8x4sII")
_CLEAR_BYTES = 8
_PUBLIC, _PRIVATE, _DSA = b"RSA1", b"RSA2", (b"DSS1", b"DSS2")
_WRONG_LENGTH = "the key file is damaged: it is not as long as its header says"


def read_pvk(data: bytes, passphrases: Passphrases) -> RsaPublic | RsaPrivate:
    _magic, encrypted, salt_size, blob_size = _PVK_HEADER.unpack_from(data)
    if len(data) != _PVK_HEADER.size + salt_size + blob_size or blob_size < _BLOB_HEADER.size:
        raise InputError(_WRONG_LENGTH)
    salt, blob = data[_PVK_HEADER.size : -blob_size], data[-blob_size:]

    def attempt(secret: bytes) -> bytes | None:
        from monpro.keyfile.ciphers import find_cipher

        strong = hashlib.sha1(salt + secret).digest()[:16]
        for key in (strong, strong[:5] + bytes(11)):
            rest = find_cipher("RC4").decrypt(key, b"", blob[_CLEAR_BYTES:])
            if rest and rest.startswith((_PRIVATE, *_DSA)):
                return blob[:_CLEAR_BYTES] + rest
        return None

    return read_blob(passphrases.unlock(attempt) if encrypted else blob)


def read_blob(blob: bytes) -> RsaPublic | RsaPrivate:
    kind, bits, e = _BLOB_HEADER.unpack_from(blob)
    if kind in _DSA:
        raise unsupported("DSA")
    whole, half = (bits + 7) // 8, (bits + 15) // 16
    sizes = {_PUBLIC: [whole], _PRIVATE: [whole, *5 * [half], whole]}[kind]
    if len(blob) != _BLOB_HEADER.size + sum(sizes):
        raise InputError(_WRONG_LENGTH)
    body = io.BytesIO(blob[_BLOB_HEADER.size :])
    n, *secrets = (int.from_bytes(body.read(size), "little") for size in sizes)
    if not secrets:
        return RsaPublic(n, e)
    p, q, dp, dq, qinv, d = secrets
    return RsaPrivate(n, e, d, p, q, dp, dq, qinv)
