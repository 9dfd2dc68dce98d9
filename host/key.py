"""A key on the device."""

import dataclasses
import hashlib
from collections.abc import Iterable
from typing import TYPE_CHECKING, Self

from monpro import eddsa
from monpro.arguments import Bytes, Data, as_bytes, as_natural, digest_of
from monpro.errors import InputError
from monpro.key_fields import Fields, public_numbers, public_value
from monpro.keyfile import numbers
from monpro.keyfile.names import find_hash
from monpro.link.message import error_named
from monpro.slots import Slot, Slots
from monpro.spec import wire
from monpro.spec.algorithms import Scheme, Use
from monpro.spec.wire import Hash
from monpro.store.store import Store

if TYPE_CHECKING:
    from monpro.adapter import CryptographyKey

OTHER_KEYS_CERTIFICATE = "the certificate is for another key"
_DEFAULT_HASH = "sha256"
_MOST_LEADING_ZEROS = 8
_NO_HASH = "Ed25519 signs the message itself: it takes no hash and no digest"


class Key:
    """Comes from a `Device`, and lasts until it is closed or dropped, or the device is. A named key stays there.

    `hash` is SHA-256 unless an RSA-PSS key names its own. `data` is bytes, or a binary file that is read in pieces.
    Ed25519 takes no hash and no digest: the message itself goes to the device.
    """

    def __init__(self, slots: Slots, slot: Slot) -> None:
        self._slots = slots
        self._slot = slot
        self._algorithm = slot.key_type.algorithm

    @property
    def algorithm(self) -> str:
        """Such as `rsa-2048`, `P-256`, `ed25519`, `x25519` or `ffdhe2048`."""
        return self._algorithm

    @property
    def is_private(self) -> bool:
        return self._slot.is_private

    @property
    def name(self) -> str | None:
        return self._slot.name

    @property
    def default_hash(self) -> str:
        """The hash that is used where none is given."""
        return self._hash(None)

    @property
    def is_stored(self) -> bool:
        """Whether it is in the key store, and so outlasts the power."""
        return self._slot.is_stored

    def sign(self, data: Data, hash: str | None = None, *, pss: bool = False, raw: bool = False) -> bytes:
        """RSA is PKCS #1 v1.5, or with `pss` PSS. ECDSA is DER, or with `raw` fixed-width r and s."""
        if self._takes_message(hash, pss, raw, signing=True):
            return eddsa.sign(self._slots, self._slot, data)
        return self.sign_digest(digest_of(data, self._hash(hash)), hash, pss=pss, raw=raw)

    def sign_many(
        self, messages: Iterable[Data], hash: str | None = None, *, pss: bool = False, raw: bool = False
    ) -> list[bytes]:
        """What `sign` gives for each message, in order. The device works on one while the next are on their way."""
        takes_message = self._takes_message(hash, pss, raw, signing=True)
        if isinstance(messages, Bytes | str) or hasattr(messages, "read") or not isinstance(messages, Iterable):
            raise InputError(f"sign_many takes a list of messages, not {type(messages).__name__}")
        if takes_message:
            with self._slots.client.counting():
                return [eddsa.sign(self._slots, self._slot, message) for message in messages]
        name = self._hash(hash)
        return self.sign_digests((digest_of(message, name) for message in messages), hash, pss=pss, raw=raw)

    def verify(
        self, signature: Bytes, data: Data, hash: str | None = None, *, pss: bool = False, raw: bool = False
    ) -> None:
        """Raises `InvalidSignature` unless the signature is right. PSS takes any salt length."""
        if self._takes_message(hash, pss, raw, signing=False):
            eddsa.verify(self._slots, self._slot, as_bytes(signature, "the signature"), data)
        else:
            self.verify_digest(signature, digest_of(data, self._hash(hash)), hash, pss=pss, raw=raw)

    def sign_digest(
        self,
        digest: Bytes,
        hash: str | None = None,
        *,
        pss: bool = False,
        raw: bool = False,
        salt_size: int | None = None,
        mgf1_hash: str | None = None,
    ) -> bytes:
        """Signs a digest made elsewhere with `hash`. PSS's salt is by default as long as the digest."""
        return self.sign_digests([digest], hash, pss=pss, raw=raw, salt_size=salt_size, mgf1_hash=mgf1_hash)[0]

    def sign_digests(
        self,
        digests: Iterable[Bytes],
        hash: str | None = None,
        *,
        pss: bool = False,
        raw: bool = False,
        salt_size: int | None = None,
        mgf1_hash: str | None = None,
    ) -> list[bytes]:
        """`sign_digest` for each, overlapped as in `sign_many`."""
        from cryptography.hazmat.primitives.asymmetric.utils import encode_dss_signature

        scheme = self._scheme(pss, raw, signing=True)
        least_salt = self._slot.pss.salt_size if self._slot.pss else None
        if salt_size is None:
            salt_size = hashlib.new(self._hash(hash)).digest_size if least_salt is None else least_salt
        if as_natural(salt_size, "salt_size") < (least_salt or 0):
            raise InputError(f"this RSA-PSS key needs a salt of at least {least_salt} bytes")
        how: Fields = {"scheme": scheme, "salt_size": salt_size}
        each = (self._digest_fields(digest, hash, mgf1_hash) | how for digest in digests)
        signatures = [reply.signature for reply in self._slots.use_each(self._slot, wire.SIGN, each)]
        if scheme != Scheme.ECDSA or raw:
            return signatures
        halves = ((signature[: len(signature) // 2], signature[len(signature) // 2 :]) for signature in signatures)
        return [encode_dss_signature(int.from_bytes(r), int.from_bytes(s)) for r, s in halves]

    def verify_digest(
        self,
        signature: Bytes,
        digest: Bytes,
        hash: str | None = None,
        *,
        pss: bool = False,
        raw: bool = False,
        salt_size: int | None = None,
        mgf1_hash: str | None = None,
    ) -> None:
        scheme = self._scheme(pss, raw, signing=False)
        fields = self._digest_fields(digest, hash, mgf1_hash)
        fields["salt_size"] = wire.ANY_SALT if salt_size is None else as_natural(salt_size, "salt_size")
        encoded = as_bytes(signature, "the signature")
        if scheme == Scheme.ECDSA and not raw:
            encoded = self._fixed_width(encoded)
        # What cannot be sent goes as an empty signature, so that the verdict is always the device's.
        fields["signature"] = encoded if len(encoded) <= wire.INTEGER_BYTES else b""
        self._slots.use(self._slot, wire.VERIFY, scheme=scheme, **fields)

    def sign_digest_info(self, info: Bytes) -> bytes:
        """RSA PKCS #1 v1.5 of a DigestInfo made elsewhere, with any hash. The device pads it, and does not read it."""
        return self._slots.use(self._slot, wire.SIGN, **_info_fields(info)).signature

    def verify_digest_info(self, signature: Bytes, info: Bytes) -> None:
        encoded = as_bytes(signature, "the signature")
        encoded = encoded if len(encoded) <= wire.INTEGER_BYTES else b""
        self._slots.use(self._slot, wire.VERIFY, signature=encoded, **_info_fields(info))

    def encrypt(
        self, data: Bytes, hash: str | None = None, *, label: Bytes = b"", mgf1_hash: str | None = None
    ) -> bytes:
        """RSA-OAEP, with MGF1 over the same hash unless `mgf1_hash` names another."""
        fields = self._oaep_fields(hash, label, mgf1_hash)
        message = as_bytes(data, "the message")
        if len(message) > wire.INTEGER_BYTES:
            raise error_named("message_too_long")
        return self._slots.use(self._slot, wire.ENCRYPT, message=message, **fields).ciphertext

    def decrypt(
        self,
        data: Bytes,
        hash: str | None = None,
        *,
        label: Bytes = b"",
        mgf1_hash: str | None = None,
        pkcs1: bool = False,
    ) -> bytes:
        """RSA-OAEP raises the same `InvalidCiphertext` whatever is wrong with `data`.

        With `pkcs1` it is PKCS #1 v1.5, and a wrong padding gives a substitute: bytes that look random, and depend
        only on the key and `data`. That raises `InvalidCiphertext` only for a wrong length, or a number not below n.
        """
        ciphertext = as_bytes(data, "the ciphertext")
        ciphertext = ciphertext if len(ciphertext) <= wire.INTEGER_BYTES else b""
        if pkcs1:
            self._require_encryption()
            if hash is not None or label or mgf1_hash is not None:
                raise InputError("PKCS #1 v1.5 decryption takes no hash and no label")
            message = self._slots.use(self._slot, wire.DECRYPT_PKCS1, ciphertext=ciphertext)
            return message.padded[: message.size]
        fields = self._oaep_fields(hash, label, mgf1_hash)
        reply = self._slots.use(self._slot, wire.DECRYPT, ciphertext=ciphertext, **fields)
        if not reply.valid:
            raise error_named("invalid_ciphertext")
        return reply.padded[: reply.size]

    def exchange(self, peer: object, *, curve: str | None = None) -> bytes:
        """The secret shared with `peer`, a `Key` or anything that `load_key` takes, padded to the field's length."""
        from monpro.keyfile.read import parse_key

        if Use.DERIVE not in self._slot.key_type.row.uses:
            raise InputError(f"an {self._slot.key_type.row.title} key cannot agree a secret")
        parsed = parse_key(peer.public_numbers() if isinstance(peer, Key) else peer, curve=curve)
        with self._slots.client.operation():
            peer_type, value = public_value(self._public_half(parsed))
            if peer_type != self._slot.key_type:
                raise InputError(f"the peer's key is {peer_type.algorithm}, but this key is {self.algorithm}")
            return self._slots.use(self._slot, wire.DERIVE, peer=value).secret

    def public_key(self, format: str = "pem") -> bytes:
        """The public half: `pem` or `der` as `openssl pkey -pubout` writes it, an `ssh` line, or a `jwk`."""
        from monpro.keyfile.write import write_public

        return write_public(self.public_numbers(), format)

    def public_numbers(self) -> numbers.PublicKey:
        public = public_numbers(self._slot.key_type, self._slot.pss, self._slots.use(self._slot, wire.PUBLIC_KEY))
        if isinstance(public, numbers.DhPublic):
            return dataclasses.replace(public, identifier=self._slot.dh_identifier)
        return public

    def certificate(self) -> bytes:
        """The certificate or chain that is kept beside a stored key, in PEM."""
        from monpro.keyfile.certificates import certificate_pem

        if not (chain := Store(self._slots.client).certificates(self._stored_name())):
            raise InputError("the key has no certificate")
        return b"".join(map(certificate_pem, chain))

    def set_certificate(self, source: Bytes) -> None:
        """Keeps a file's certificate or chain beside a stored key, in place of the old one."""
        from monpro.keyfile.certificates import read_certificates

        name, chain = self._stored_name(), read_certificates(as_bytes(source, "the certificate"))
        if not (chain := self._own_first(chain)):
            raise InputError(OTHER_KEYS_CERTIFICATE)
        Store(self._slots.client).set_certificates(name, chain)

    def as_cryptography(self) -> "CryptographyKey":
        """This key as an RSA, elliptic-curve, Ed25519 or X25519 private key of `cryptography`, on the device."""
        from monpro.adapter import adapt

        return adapt(self)

    def close(self) -> None:
        """Erases the key's slot, unless the key has a name. Closing twice is harmless."""
        self._slots.close(self._slot)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        name = f" {self.name!r}" if self.name else ""
        return f"<monpro.Key{name}: {'private' if self.is_private else 'public'} {self.algorithm}>"

    def _handle(self) -> int:
        """For use within the same operation."""
        self._slots.use(self._slot, wire.PUBLIC_KEY)
        return self._slot.handle or 0

    def _stored_name(self) -> str:
        if not (self.is_stored and self.name):
            raise InputError("only a key in the store has a certificate; `monpro init` makes the store")
        return self._slots.stored_name(self._slot)

    def _own_first(self, chain: list[bytes]) -> list[bytes]:
        """Empty if none of the certificates is this key's."""
        own = next(filter(self._is_certified_by, chain), None)
        return [] if own is None else sorted(chain, key=own.__ne__)

    def _is_certified_by(self, certificate: bytes) -> bool:
        """The device reads the certificate's key, whose point may be compressed."""
        from monpro.keyfile.read import parse_key

        try:
            other = Key(self._slots, self._slots.load(parse_key(certificate)))
        except InputError:
            return False
        with other:
            own, theirs = (self._slots.use(key._slot, wire.PUBLIC_KEY) for key in (self, other))
            return own == theirs and other.algorithm == self.algorithm

    def _scheme(self, pss: bool, raw: bool, signing: bool) -> Scheme:
        schemes = self._slot.key_type.row.schemes
        if not schemes:
            raise InputError(f"{self.algorithm} keys agree secrets; they cannot sign or verify")
        if signing and not self.is_private:
            raise InputError("signing needs a private key, and this one is public")
        if pss and Scheme.PSS not in schemes:
            raise InputError(f"PSS is for RSA keys, and this one is {self.algorithm}")
        if raw and Scheme.ECDSA not in schemes:
            raise InputError(f"raw signatures are for ECDSA keys, and this one is {self.algorithm}")
        return Scheme.PSS if pss or self._slot.pss else schemes[0]

    def _takes_message(self, hash: str | None, pss: bool, raw: bool, signing: bool) -> bool:
        if self._scheme(pss, raw, signing) != Scheme.EDDSA:
            return False
        if hash is not None:
            raise InputError(_NO_HASH)
        return True

    def _hash(self, asked: str | None) -> str:
        if Scheme.EDDSA in self._slot.key_type.row.schemes:
            raise InputError(_NO_HASH)
        own = self._slot.pss.hash if self._slot.pss else None
        name = own or _DEFAULT_HASH if asked is None else find_hash(asked)
        if own and name != own:
            raise InputError(f"this RSA-PSS key is only for {own}")
        return name

    def _digest_fields(self, digest: Bytes, asked: str | None, mgf1_hash: str | None) -> Fields:
        name, digest = self._hash(asked), as_bytes(digest, "the digest")
        if len(digest) != (size := hashlib.new(name).digest_size):
            raise InputError(f"a {name} digest has {size} bytes, not {len(digest)}")
        own_mask = (self._slot.pss and self._slot.pss.mask_hash) or name
        mask_name = own_mask if mgf1_hash is None else find_hash(mgf1_hash)
        return {"hash": Hash[name.upper()], "mask_hash": Hash[mask_name.upper()], "digest": digest}

    def _require_encryption(self) -> None:
        if Use.ENCRYPT not in self._slot.key_type.row.uses:
            raise InputError(f"encryption needs an RSA key, and this one is {self.algorithm}")
        if self._slot.pss:
            raise InputError("an RSA-PSS key is only for signatures")

    def _oaep_fields(self, asked: str | None, label: Bytes, mgf1_hash: str | None) -> Fields:
        self._require_encryption()
        return self._digest_fields(digest_of(as_bytes(label, "the label"), self._hash(asked)), asked, mgf1_hash)

    def _fixed_width(self, der: bytes) -> bytes:
        """Empty if `der` is malformed."""
        from monpro.keyfile.signature import decode_der

        try:
            return b"".join(half.to_bytes(self._slot.key_type.curve.order_bytes) for half in decode_der(der) or ())
        except OverflowError:
            return b""

    def _public_half(self, key: numbers.ParsedKey) -> numbers.PublicKey:
        if isinstance(key, numbers.PublicKey):
            return key
        if isinstance(key, numbers.RsaPrivate):
            return numbers.RsaPublic(key.n, key.e)
        with Key(self._slots, self._slots.load(key)) as loaded:
            return loaded.public_numbers()


def with_leading_zeros(ciphertext: bytes, size: int) -> bytes:
    """Some programs leave out an RSA ciphertext's leading zeros. One that lacks more than chance allows was cut."""
    return ciphertext.rjust(size, b"\0") if len(ciphertext) >= size - _MOST_LEADING_ZEROS else ciphertext


def _info_fields(info: Bytes) -> Fields:
    digest = as_bytes(info, "the DigestInfo")
    return {"scheme": Scheme.PKCS1_INFO, "hash": 0, "mask_hash": 0, "salt_size": 0, "digest": digest}
