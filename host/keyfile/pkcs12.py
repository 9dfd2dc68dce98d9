"""PKCS #12 bundles (.p12, .pfx), as RFC 7292 and RFC 9579 describe them.

`cryptography`'s reader has no binary curves, takes only UTF-8 passphrases, and sets no limit on the work.
"""

import contextlib
import functools
import hashlib
import hmac
from collections.abc import Callable
from dataclasses import dataclass, field

from asn1crypto import algos

from monpro.errors import InputError
from monpro.keyfile import ber, stretching
from monpro.keyfile.contents import KeyFile, refusing
from monpro.keyfile.der import read_certificate, read_private
from monpro.keyfile.encryption import Sealed, read_derivation, read_hmac, sealed_pkcs8, sealed_under
from monpro.keyfile.limits import MAX_BUNDLE_PARTS
from monpro.keyfile.passphrase import PassphraseError, Passphrases

_DATA = "1.2.840.113549.1.7.1"
_ENCRYPTED_DATA = "1.2.840.113549.1.7.6"
_KEY_BAG = "1.2.840.113549.1.12.10.1.1"
_SHROUDED_KEY_BAG = "1.2.840.113549.1.12.10.1.2"
_CERTIFICATE_BAG = "1.2.840.113549.1.12.10.1.3"
_BAG_OF_BAGS = "1.2.840.113549.1.12.10.1.6"
_X509 = "1.2.840.113549.1.9.22.1"
_PBMAC1 = "1.2.840.113549.1.5.14"
_LONGEST_PBMAC1_KEY = 64
# Those that asn1crypto has no name for. Its names are hashlib's.
_RARE_HASHES = {
    "1.3.36.3.2.1": "ripemd160",
    "1.2.156.10197.1.401": "sm3",
    "1.3.6.1.4.1.1722.12.2.1.16": "blake2b",
    "1.3.6.1.4.1.1722.12.2.2.8": "blake2s",
}


@dataclass(repr=False)
class _Bags:
    keys: list[bytes | Sealed] = field(default_factory=list)
    certificates: list[bytes] = field(default_factory=list)

    def add(self, safe_contents: bytes) -> None:
        for bag in ber.split(safe_contents):
            kind, value = ber.typed_content(bag)
            if kind in (_KEY_BAG, _SHROUDED_KEY_BAG):
                self.keys.append(value if kind == _KEY_BAG else sealed_pkcs8(value))
            elif kind == _BAG_OF_BAGS:
                self.add(value)
            elif kind == _CERTIFICATE_BAG:
                kind, value = ber.typed_content(value)
                self.certificates += [ber.octets(value)] if kind == _X509 else []
            if len(self.keys) > 1:
                raise InputError("the key file holds several private keys: keep only the one to use")


def read_pkcs12(der: bytes, passphrases: Passphrases) -> KeyFile:
    """The key is the bundle's private key, or else its first certificate's public key."""
    content, bags, hidden, mac = _outline(der)
    parts = [] if bags.keys else _sealed_parts(hidden)

    mac_fits = _mac_test(mac[0], content) if mac else None
    if mac_fits and not passphrases.find(mac_fits):
        with contextlib.suppress(InputError):
            parts = _sealed_parts(hidden)
        if any(passphrases.find(part.open) for part in [*bags.keys, *parts] if isinstance(part, Sealed)):
            raise InputError("the passphrase opens the bundle, but not its MAC: it is damaged, or has two passphrases")
        raise passphrases.error()

    def unseal(part: Sealed) -> bytes:
        if (plain := passphrases.find(part.open)) is not None:
            return plain
        if mac_fits:
            raise PassphraseError("the passphrase fits the bundle's MAC, but its content has another")
        raise passphrases.error()

    @functools.cache
    def certificates() -> list[bytes]:
        for sealed in _sealed_parts(hidden):
            bags.add(unseal(sealed))
        return bags.certificates

    if not bags.keys:  # The key may be in an encrypted part too.
        certificates()
    for key in bags.keys:
        return KeyFile(read_private(unseal(key) if isinstance(key, Sealed) else key), certificates)
    for certificate in bags.certificates:
        return KeyFile(read_certificate(certificate), certificates)
    raise InputError("the PKCS #12 bundle holds no key and no certificate")


def may_hold_key(data: bytes) -> bool:
    """False only for a sound bundle that has neither a key nor an encrypted part, which could hide one."""
    with contextlib.suppress(InputError), refusing("damaged"):
        _content, bags, hidden, _mac = _outline(ber.leading_value(data))
        return bool(bags.keys or hidden)
    return True


def _outline(der: bytes) -> tuple[bytes, _Bags, list[bytes], list[bytes]]:
    """Gives what the MAC covers, the bags in the clear, the encrypted parts, and the MAC if there is one."""
    _version, safe, *mac = ber.split(der)
    kind, wrapped = ber.typed_content(safe)
    if kind != _DATA:
        raise InputError("PKCS #12 bundles that are signed, instead of having a passphrase, are not supported")
    content = ber.octets(wrapped)
    bags, hidden = _Bags(), []
    for kind, part in map(ber.typed_content, ber.split(content)):
        if kind == _DATA:
            bags.add(ber.octets(part))
        elif kind == _ENCRYPTED_DATA:
            hidden.append(part)
    return content, bags, hidden, mac


def _sealed_parts(encrypted: list[bytes]) -> list[Sealed]:
    if len(encrypted) > MAX_BUNDLE_PARTS:
        raise InputError(f"the PKCS #12 bundle has more than the limit of {MAX_BUNDLE_PARTS} encrypted parts")
    parts = []
    for part in encrypted:
        _version, info, *_attributes = ber.split(part)
        _kind, algorithm, ciphertext = ber.split(info)
        parts.append(sealed_under(algorithm, ber.octets(ciphertext, implicit=True)))
    if sum(part.cost for part in parts) > 1:
        raise InputError("the iteration counts of the PKCS #12 bundle's parts are together over the limit")
    return parts


def _mac_test(mac_data: bytes, content: bytes) -> Callable[[bytes], bool | None] | None:
    """The test gives True or None. The MAC is optional, so one under a hash that Python lacks counts as none."""
    digest_info, salt, *count = ber.split(mac_data)
    algorithm, digest = ber.split(digest_info)
    expected, (oid, parameters) = ber.octets(digest), ber.algorithm(algorithm)
    if oid == _PBMAC1:
        derivation, scheme = ber.split(parameters)
        (stretch, size), hash_name = read_derivation(derivation), read_hmac(scheme).name.replace("-", "_")
        if size is None or not 1 <= size <= _LONGEST_PBMAC1_KEY:
            raise InputError(
                f"the key of the bundle's MAC is not between 1 and the limit of {_LONGEST_PBMAC1_KEY} bytes"
            )
    else:
        hash_name = _RARE_HASHES.get(oid) or algos.DigestAlgorithmId(oid).native
        if hash_name not in hashlib.algorithms_available:
            return None
        iterations = ber.integer(count[0]) if count else 1
        stretch = stretching.pkcs12(hash_name, ber.octets(salt), iterations, stretching.MAC_KEY)
        size = hashlib.new(hash_name).digest_size

    def fits(passphrase: bytes) -> bool | None:
        forms = [passphrase] if oid == _PBMAC1 else stretching.pkcs12_forms(passphrase)
        macs = (hmac.digest(stretch.derive(form, size), content, hash_name) for form in forms)
        return any(hmac.compare_digest(mac, expected) for mac in macs) or None

    return fits
