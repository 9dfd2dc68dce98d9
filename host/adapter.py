"""Keys on the device behind the private-key interfaces of `cryptography`."""

from typing import Any, NoReturn, Self

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, padding, rsa, x25519
from cryptography.hazmat.primitives.asymmetric.utils import Prehashed

from monpro.arguments import digest_of
from monpro.errors import InputError, InvalidCiphertext
from monpro.key import Key
from monpro.keyfile import numbers
from monpro.keyfile.names import find_hash
from monpro.keyfile.objects import curve_object

CryptographyKey = rsa.RSAPrivateKey | ec.EllipticCurvePrivateKey | ed25519.Ed25519PrivateKey | x25519.X25519PrivateKey


def adapt(key: Key) -> CryptographyKey:
    if not key.is_private:
        raise InputError("only a private key stands in for a `cryptography` key; for a public one, load `public_key()`")
    match public := key.public_numbers():
        case numbers.RsaPublic():
            return _RsaKey(key, rsa.RSAPublicNumbers(public.e, public.n).public_key(), public.pss is not None)
        case numbers.EcPublic():
            return _EcKey(key, ec.EllipticCurvePublicKey.from_encoded_point(curve_object(public.curve), public.point))
        case numbers.Ed25519Public():
            return _Ed25519Key(key, ed25519.Ed25519PublicKey.from_public_bytes(public.point))
        case numbers.X25519Public():
            return _X25519Key(key, x25519.X25519PublicKey.from_public_bytes(public.u))
    raise InputError(f"a {key.algorithm} key cannot stand in for a `cryptography` key")


# These are each also what `cryptography` raises in that place, so that its callers' handlers work.
class _Unsupported(InputError, UnsupportedAlgorithm):
    pass


class _DecryptionFailed(InvalidCiphertext, ValueError):
    pass


class _OnDevice:
    def __init__(self, key: Key) -> None:
        self._key = key

    def private_numbers(self) -> NoReturn:
        raise _Unsupported("the device does not hand out a private key")

    def private_bytes(self, *_: Any, **__: Any) -> NoReturn:
        self.private_numbers()

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: dict[Any, Any]) -> Self:
        return self


class _RsaKey(_OnDevice, rsa.RSAPrivateKey):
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
        digest, name = _digest(data, algorithm)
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
            raise _Unsupported(f"this key cannot sign with the padding {scheme.name}")
        _check_mask(scheme.mgf, hash_name)
        salt = scheme._salt_length
        if isinstance(salt, int):
            return salt
        if isinstance(salt, type(padding.PSS.DIGEST_LENGTH)):
            return digest_size
        if isinstance(salt, type(padding.PSS.MAX_LENGTH)):
            return (self.key_size + 6) // 8 - digest_size - 2
        raise InputError("an automatic salt length is only for verifying")


class _EcKey(_OnDevice, ec.EllipticCurvePrivateKey):
    def __init__(self, key: Key, public: ec.EllipticCurvePublicKey) -> None:
        super().__init__(key)
        self._public = public

    @property
    def curve(self) -> ec.EllipticCurve:
        return self._public.curve

    @property
    def key_size(self) -> int:
        return self._public.key_size

    def public_key(self) -> ec.EllipticCurvePublicKey:
        return self._public

    def sign(self, data: Any, signature_algorithm: ec.EllipticCurveSignatureAlgorithm) -> bytes:
        if not isinstance(signature_algorithm, ec.ECDSA):
            raise _Unsupported("an elliptic-curve key signs only with ECDSA")
        return self._key.sign_digest(*_digest(data, signature_algorithm.algorithm))

    def exchange(self, algorithm: ec.ECDH, peer_public_key: ec.EllipticCurvePublicKey) -> bytes:
        if not isinstance(algorithm, ec.ECDH):
            raise _Unsupported("an elliptic-curve key agrees secrets only by ECDH")
        return self._key.exchange(peer_public_key)


class _Ed25519Key(_OnDevice, ed25519.Ed25519PrivateKey):
    def __init__(self, key: Key, public: ed25519.Ed25519PublicKey) -> None:
        super().__init__(key)
        self._public = public

    def public_key(self) -> ed25519.Ed25519PublicKey:
        return self._public

    def private_bytes_raw(self) -> NoReturn:
        self.private_numbers()

    def sign(self, data: Any) -> bytes:
        return self._key.sign(data)


class _X25519Key(_OnDevice, x25519.X25519PrivateKey):
    def __init__(self, key: Key, public: x25519.X25519PublicKey) -> None:
        super().__init__(key)
        self._public = public

    def public_key(self) -> x25519.X25519PublicKey:
        return self._public

    def private_bytes_raw(self) -> NoReturn:
        self.private_numbers()

    def exchange(self, peer_public_key: x25519.X25519PublicKey) -> bytes:
        return self._key.exchange(peer_public_key)


def _digest(data: bytes, algorithm: object) -> tuple[bytes, str]:
    if isinstance(algorithm, Prehashed):
        return data, _hash_name(algorithm._algorithm)
    name = _hash_name(algorithm)
    return digest_of(data, name), name


def _hash_name(algorithm: object) -> str:
    try:
        return find_hash(algorithm.name if isinstance(algorithm, hashes.HashAlgorithm) else type(algorithm).__name__)
    except InputError as error:
        raise _Unsupported(*error.args) from None


def _is_pkcs1(scheme: padding.AsymmetricPadding) -> bool:
    return isinstance(scheme, padding.PKCS1v15)


def _oaep_parameters(scheme: padding.AsymmetricPadding) -> tuple[str, str, bytes]:
    if not isinstance(scheme, padding.OAEP) or not isinstance(scheme.mgf, padding.MGF1):
        raise _Unsupported("the device decrypts only with PKCS #1 v1.5, or with OAEP and MGF1")
    return _hash_name(scheme.algorithm), _hash_name(scheme.mgf._algorithm), scheme._label or b""


def _check_mask(mask: padding.MGF, hash_name: str) -> None:
    if not isinstance(mask, padding.MGF1) or _hash_name(mask._algorithm) != hash_name:
        raise _Unsupported(f"the mask must be MGF1 over the same hash, {hash_name}")
