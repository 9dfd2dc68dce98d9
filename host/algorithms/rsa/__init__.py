"""RSA's keys and schemes."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from monpro.algorithms.base import (
    DEFAULT_HASH,
    Description,
    Fields,
    HostAlgorithm,
    Options,
    Plan,
    choose_hash,
    digest_size,
    hash_code,
)
from monpro.arguments import as_natural, big_endian, digest_of
from monpro.errors import InputError
from monpro.keyfile.numbers import PrivateKey, PublicKey
from monpro.spec import wire
from monpro.spec.algorithms import rsa
from monpro.spec.algorithms.rsa import ANY_SALT, Scheme

if TYPE_CHECKING:
    from monpro.key import Key

_MOST_LEADING_ZEROS = 8
_SSH_FORMATS = {2: (b"rsa-sha2-256", "sha256"), 4: (b"rsa-sha2-512", "sha512")}
"""By the flag that asks for each (RFC 8332)."""


@dataclass(frozen=True)
class PssOnly:
    """Marks a key typed as RSA-PSS. Its file may also fix the hash, MGF1's hash and the shortest salt."""

    hash: str | None = None
    mask_hash: str | None = None
    salt_size: int | None = None


@dataclass(frozen=True)
class RsaPublic(PublicKey):
    n: int
    e: int
    pss: PssOnly | None = None


@dataclass(frozen=True)
class RsaPrivate(PrivateKey):
    n: int
    e: int
    d: int = field(repr=False)
    p: int = field(repr=False)
    q: int = field(repr=False)
    dp: int = field(repr=False)
    dq: int = field(repr=False)
    qinv: int = field(repr=False)
    pss: PssOnly | None = None


class _Rsa(HostAlgorithm):
    row = rsa.ALGORITHM
    classes = (RsaPublic, RsaPrivate)

    def describe(self, key: RsaPublic | RsaPrivate) -> Description:
        if (bits := key.n.bit_length()) not in (sizes := self.row.sizes):
            raise InputError(f"the RSA key has {bits} bits; {sizes[0]} to {sizes[-1]} are supported")
        return Description(bits, _note_for(key.pss))

    def parts_of(self, key: RsaPublic | RsaPrivate) -> list[bytes]:
        parts = [big_endian(key.n), big_endian(as_natural(key.e, "e"))]
        if isinstance(key, RsaPrivate):
            for part, bound in zip(self.row.secret, (key.n, key.p, key.q, key.p, key.q, key.p), strict=True):
                number = as_natural(getattr(key, part.name), f"the RSA key's {part.name}")
                parts.append(big_endian(number, len(big_endian(bound))))
        return parts

    def public_from(self, description: Description, parts: Sequence[bytes]) -> RsaPublic:
        n, e = map(int.from_bytes, parts)
        return RsaPublic(n, e, _pss_of(description))

    def private_from(self, public: RsaPublic, secret_parts: Sequence[bytes]) -> RsaPrivate:
        d, p, q, dp, dq, qinv = map(int.from_bytes, secret_parts)
        return RsaPrivate(public.n, public.e, d, p, q, dp, dq, qinv)

    def plan_signature(self, key: Description, options: Options, *, signs: bool) -> Plan:
        self.refuse_others_options(key, options, "pss", "is_digest_info")
        if options.is_digest_info:
            return Plan(_parameters(Scheme.PKCS1_INFO))
        only = _pss_of(key)
        limits = only or PssOnly()
        name = choose_hash(options.hash, limits.hash or DEFAULT_HASH)
        if limits.hash and name != limits.hash:
            raise InputError(f"this RSA-PSS key is only for {limits.hash}")
        usual_salt = ANY_SALT if not signs else digest_size(name) if limits.salt_size is None else limits.salt_size
        salt_size = usual_salt if options.salt_size is None else as_natural(options.salt_size, "salt_size")
        if signs and salt_size < (limits.salt_size or 0):
            raise InputError(f"this RSA-PSS key needs a salt of at least {limits.salt_size} bytes")
        scheme = Scheme.PSS if options.pss or only else Scheme.PKCS1
        mask = choose_hash(options.mgf1_hash, limits.mask_hash or name)
        return Plan(_parameters(scheme, hash=hash_code(name), mask_hash=hash_code(mask), salt_size=salt_size), name)

    def plan_encryption(self, key: Description, options: Options) -> Fields:
        if _pss_of(key):
            raise InputError("an RSA-PSS key is only for signatures")
        if options.pkcs1:
            if options.hash is not None or options.label or options.mgf1_hash is not None:
                raise InputError("PKCS #1 v1.5 decryption takes no hash and no label")
            return _parameters(Scheme.PKCS1)
        name = choose_hash(options.hash)
        hashes = {"hash": hash_code(name), "mask_hash": hash_code(choose_hash(options.mgf1_hash, name))}
        return _parameters(Scheme.OAEP, label_digest=digest_of(options.label, name), **hashes)

    def sign_for_ssh(self, key: "Key", key_type: bytes, data: bytes, flags: int) -> tuple[bytes, bytes]:
        name, hash_name = next((each for flag, each in _SSH_FORMATS.items() if flags & flag), (key_type, "sha1"))
        return name, key.sign(data, hash_name)


ALGORITHM = _Rsa()


def with_leading_zeros(ciphertext: bytes, size: int) -> bytes:
    """Some programs leave out a ciphertext's leading zeros. One that lacks more than chance allows was cut."""
    return ciphertext.rjust(size, b"\0") if len(ciphertext) >= size - _MOST_LEADING_ZEROS else ciphertext


def _parameters(scheme: Scheme, **others: int | bytes) -> Fields:
    return {"scheme": scheme, "hash": 0, "mask_hash": 0, "salt_size": 0, "label_digest": b"", **others}


def _note_for(pss: PssOnly | None) -> int:
    """The device keeps this word with the key, and holds requests to it."""
    if pss is None:
        return 0
    hash_id, mask_id = (hash_code(name) if name else 0 for name in (pss.hash, pss.mask_hash))
    if pss.salt_size is not None and not 0 <= pss.salt_size <= wire.INTEGER_BYTES:
        raise InputError("the RSA-PSS key asks for a salt that no supported key has room for")
    salt = 0 if pss.salt_size is None else pss.salt_size + 1
    return rsa.ALGORITHM.pack_note(pss_only=1, pss_hash=hash_id, pss_mask_hash=mask_id, pss_salt=salt)


def _pss_of(key: Description) -> PssOnly | None:
    note = rsa.ALGORITHM.unpack_note(key.note)
    if not note["pss_only"]:
        return None
    names, salt = {member.value: member.name.lower() for member in wire.Hash}, note["pss_salt"]
    return PssOnly(names.get(note["pss_hash"]), names.get(note["pss_mask_hash"]), salt - 1 if salt else None)
