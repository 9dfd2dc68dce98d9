"""OpenSSH's private keys, public keys and certificates, and the private keys of ssh.com that it imports."""

import base64
import io
import warnings
from collections.abc import Callable

from cryptography.exceptions import InvalidSignature, InvalidTag, UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.ciphers import Cipher, modes
from cryptography.hazmat.primitives.ciphers.algorithms import AES, ChaCha20
from cryptography.hazmat.primitives.poly1305 import Poly1305

from monpro.algorithms.rsa.primes import complete
from monpro.errors import InputError
from monpro.keyfile import stretching
from monpro.keyfile.ciphers import FileCipher, decrypt_with, find_cipher
from monpro.keyfile.encryption import DAMAGED_INSIDE
from monpro.keyfile.forms import unsupported
from monpro.keyfile.limits import MAX_OPENSSH_KEY_BYTES
from monpro.keyfile.numbers import ParsedKey
from monpro.keyfile.objects import from_object
from monpro.keyfile.passphrase import Passphrases

_MAGIC = b"openssh-key-v1\0"
_SSH_COM_MAGIC = bytes.fromhex("3f6ff9eb")
_NONE = b"none"
_TAG_BYTES = 16


class _Reader:
    """The numbers and strings of RFC 4251."""

    def __init__(self, data: bytes) -> None:
        self._data = io.BytesIO(data)

    def take(self, size: int) -> bytes:
        if len(taken := self._data.read(size)) < size:
            raise InputError("the key file is damaged: its SSH key is cut short")
        return taken

    def number(self) -> int:
        return int.from_bytes(self.take(4))

    def string(self) -> bytes:
        return self.take(self.number())

    def finish(self) -> None:
        if rest := self._data.read():
            raise InputError(f"the key file is damaged: {len(rest)} more bytes follow its SSH key")


def read_private(blob: bytes, passphrases: Passphrases) -> ParsedKey:
    """`cryptography` has three of OpenSSH's ten ciphers and no limit on bcrypt, so it is handed the key decrypted."""
    if len(blob) > MAX_OPENSSH_KEY_BYTES:
        raise InputError(f"the SSH key is larger than the limit of {MAX_OPENSSH_KEY_BYTES >> 10} KiB")
    if blob.startswith(_SSH_COM_MAGIC):
        return _read_ssh_com(blob)
    reader = _Reader(blob)
    if reader.take(len(_MAGIC)) != _MAGIC:
        raise ValueError("not an OpenSSH key")
    cipher, derivation, settings = reader.string(), reader.string(), reader.string()
    if (count := reader.number()) != 1:
        raise InputError(f"the key file holds {count} private keys: keep only the one to use")
    public, secret = reader.string(), reader.string()
    if public[4:].startswith(b"sk-"):
        raise InputError("the key file is only a handle: its secret is in a FIDO security key")
    tag = reader.take(_TAG_BYTES) if cipher in _TAGGED else b""
    reader.finish()
    if cipher != _NONE:
        secret = passphrases.unlock(_opener(cipher, derivation, settings, secret, tag))
    plain = _MAGIC + _strings(_NONE, _NONE, b"") + count.to_bytes(4) + _strings(public, secret)
    pem = b"-----BEGIN OPENSSH PRIVATE KEY-----\n%b-----END OPENSSH PRIVATE KEY-----\n" % base64.encodebytes(plain)
    return _load(lambda: serialization.load_ssh_private_key(pem, None, unsafe_skip_rsa_key_validation=True))


def read_public(blob: bytes) -> ParsedKey:
    """Takes the binary form, which starts with the key's type."""
    line = _Reader(blob).string() + b" " + base64.b64encode(blob)
    return _load(lambda: serialization.load_ssh_public_identity(line))


def _load(load: Callable[[], object]) -> ParsedKey:
    try:
        with warnings.catch_warnings(action="ignore"):  # DSA is deprecated there and refused here.
            key = load()
            return from_object(key.public_key() if isinstance(key, serialization.SSHCertificate) else key)
    except (UnsupportedAlgorithm, NotImplementedError):
        raise InputError("the SSH key is damaged, or of a type that is not supported") from None


def _strings(*values: bytes) -> bytes:
    return b"".join(len(value).to_bytes(4) + value for value in values)


def _opener(name: bytes, kdf: bytes, settings: bytes, data: bytes, tag: bytes) -> Callable[[bytes], bytes | None]:
    if name not in _CIPHERS or kdf != b"bcrypt":
        scheme = (kdf if name in _CIPHERS else name).decode("ascii", "replace")
        raise InputError(f"the key's encryption ({scheme!r:.80}) is not supported")
    cipher, reader = _CIPHERS[name], _Reader(settings)
    salt, rounds = reader.string(), reader.number()
    reader.finish()
    stretch = stretching.bcrypt(salt, rounds)
    if not salt or not data or len(data) % cipher.block_size:
        raise InputError("the key file is damaged: it has no salt, or its encrypted part is not whole blocks")

    def attempt(passphrase: bytes) -> bytes | None:
        if not passphrase:
            return None
        both = stretch.derive(passphrase, cipher.key_size + cipher.iv_size)
        key, iv = both[: cipher.key_size], both[cipher.key_size :]
        plain = cipher.decrypt(key, iv, data) or b""
        authentic = name in _TAGGED and _TAGGED[name](key, iv, data, tag)
        # The content starts with one number twice, and then names the key's type.
        if not (authentic or plain[:4] == plain[4:8] or plain[12:].startswith((b"ssh-", b"ecdsa-"))):
            return None
        if name in _TAGGED and not authentic:
            raise InputError(DAMAGED_INSIDE)
        return plain

    return attempt


def _aes_ctr(key: bytes, iv: bytes, data: bytes) -> bytes:
    return decrypt_with(AES(key), modes.CTR(iv), data)


def _aes_gcm(key: bytes, iv: bytes, data: bytes) -> bytes:
    return Cipher(AES(key), modes.GCM(iv)).decryptor().update(data)


def _gcm_tag_fits(key: bytes, iv: bytes, data: bytes, tag: bytes) -> bool:
    try:
        decrypt_with(AES(key), modes.GCM(iv, tag), data)
    except InvalidTag:
        return False
    return True


def _chacha20(key: bytes, data: bytes, block: int = 1) -> bytes:
    """The second half of the key is for packet lengths, which a file has none of."""
    return decrypt_with(ChaCha20(key[:32], block.to_bytes(16, "little")), None, data)


def _poly1305_tag_fits(key: bytes, _iv: bytes, data: bytes, tag: bytes) -> bool:
    try:
        Poly1305.verify_tag(_chacha20(key, bytes(32), block=0), data, tag)
    except InvalidSignature:
        return False
    return True


_CIPHERS = {
    b"3des-cbc": find_cipher("DES-EDE3-CBC"),
    b"rijndael-cbc@lysator.liu.se": find_cipher("AES-256-CBC"),
    **{b"aes%d-cbc" % bits: find_cipher(f"AES-{bits}-CBC") for bits in (128, 192, 256)},
    **{b"aes%d-ctr" % bits: FileCipher(bits // 8, 16, 16, _aes_ctr) for bits in (128, 192, 256)},
    **{b"aes%d-gcm@openssh.com" % bits: FileCipher(bits // 8, 12, 16, _aes_gcm) for bits in (128, 256)},
    b"chacha20-poly1305@openssh.com": FileCipher(64, 0, 8, lambda key, _iv, data: _chacha20(key, data)),
}
_TAGGED = {
    b"aes128-gcm@openssh.com": _gcm_tag_fits,
    b"aes256-gcm@openssh.com": _gcm_tag_fits,
    b"chacha20-poly1305@openssh.com": _poly1305_tag_fits,
}


def _read_ssh_com(blob: bytes) -> ParsedKey:
    outer = _Reader(blob[len(_SSH_COM_MAGIC) + 4 :])
    kind, cipher, content = outer.string(), outer.string(), outer.string()
    outer.finish()
    if cipher != _NONE:
        raise InputError("encrypted ssh.com keys are not supported: remove the passphrase where the key was made")
    if b"rsa" not in kind:
        raise unsupported("DSA" if b"dsa" in kind else "these ssh.com")
    reader = _Reader(_Reader(content).string())
    e, d, n, _inverse, q, p = (int.from_bytes(reader.take((reader.number() + 7) // 8)) for _ in range(6))
    reader.finish()
    return complete(n, e, d, (p, q))
