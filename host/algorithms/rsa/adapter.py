"""An RSA key on the device as a key of `cryptography`."""

from typing import Any

from cryptography.hazmat.primitives.asymmetric import padding, rsa

from monpro.adapter import OnDevice, Unsupported, digest_for, hash_name_of
from monpro.algorithms.rsa import RsaPublic
from monpro.errors import InputError, InvalidCiphertext
from monpro.key import Key


def adapt(key: Key, public: RsaPublic) -> rsa.RSAPrivateKey:
    return _RsaKey(key, rsa.RSAPublicNumbers(public.e, public.n).public_key(), public.pss is not None)


class _DecryptionFailed(InvalidCiphertext, ValueError):
    """`cryptography` raises a `ValueError` in that place, and its callers handle that."""


class _RsaKey(OnDevice, rsa.RSAPrivateKey):
    def __init__(self, key: Key, public: rsa.RSAPublicKey, pss_only: bool) -> None:
        super().__init__(key)
        self._public = public
        self._pss_only = pss_only

    @property
    def key_size(self) -> int:
        return self._public.key_size

    def public_key(self) -> rsa.RSAPublicKey:
        return self._public

    def sign(self, data: Any, padding: padding.AsymmetricPadding, algorithm: Any) -> bytes:
        digest, name = digest_for(data, algorithm)
        salt_size = self._salt_size(padding, name, len(digest))
        return self._key.sign_digest(digest, name, pss=salt_size is not None, salt_size=salt_size)

    def decrypt(self, ciphertext: bytes, padding: padding.AsymmetricPadding) -> bytes:
        try:
            if _is_pkcs1(padding):
                return self._key.decrypt(ciphertext, pkcs1=True)
            name, mgf1_name, label = _oaep_parameters(padding)
            return self._key.decrypt(ciphertext, name, label=label, mgf1_hash=mgf1_name)
        except InvalidCiphertext as error:
            raise _DecryptionFailed(*error.args) from None

    def _salt_size(self, scheme: padding.AsymmetricPadding, hash_name: str, digest_size: int) -> int | None:
        """None stands for PKCS #1 v1.5."""
        if _is_pkcs1(scheme) and not self._pss_only:
            return None
        if not isinstance(scheme, padding.PSS):
            raise Unsupported(f"this key cannot sign with the padding {scheme.name}")
        _check_mask(scheme.mgf, hash_name)
        salt = scheme._salt_length
        if isinstance(salt, int):
            return salt
        if isinstance(salt, type(padding.PSS.DIGEST_LENGTH)):
            return digest_size
        if isinstance(salt, type(padding.PSS.MAX_LENGTH)):
            return (self.key_size + 6) // 8 - digest_size - 2
        raise InputError("an automatic salt length is only for verifying")


def _is_pkcs1(scheme: padding.AsymmetricPadding) -> bool:
    return isinstance(scheme, padding.PKCS1v15)


def _oaep_parameters(scheme: padding.AsymmetricPadding) -> tuple[str, str, bytes]:
    if not isinstance(scheme, padding.OAEP) or not isinstance(scheme.mgf, padding.MGF1):
        raise Unsupported("the device decrypts only with PKCS #1 v1.5, or with OAEP and MGF1")
    return hash_name_of(scheme.algorithm), hash_name_of(scheme.mgf._algorithm), scheme._label or b""


def _check_mask(mask: padding.MGF, hash_name: str) -> None:
    if not isinstance(mask, padding.MGF1) or hash_name_of(mask._algorithm) != hash_name:
        raise Unsupported(f"the mask must be MGF1 over the same hash, {hash_name}")
