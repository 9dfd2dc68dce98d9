"""Which certificate issued which, by their names alone. No signature is checked."""

from monpro.algorithms import algorithm_of
from monpro.errors import InputError
from monpro.keyfile import ber, numbers
from monpro.keyfile.der import read_certificate


def key_of_bundle(certificates: list[bytes]) -> numbers.PublicKey:
    """A bundle has no order, so it stands for the certificate that issued none of the others."""
    if not certificates:
        raise InputError("the key file is a PKCS #7 message or bundle with no certificate in it")
    if len(keys := set(map(read_certificate, _ends(certificates)))) != 1:
        raise InputError(f"the bundle's certificates are not one chain, but {len(keys)}: keep only the one to use")
    return keys.pop()


def in_order(certificates: list[bytes], key: numbers.ParsedKey) -> list[bytes]:
    """Starts with the key's certificate. Where the file does not state the public half, that is the chain's end."""
    names = {certificate: _names(certificate) for certificate in certificates}
    by_subject = {subject: certificate for certificate, (_, subject) in reversed(names.items())}
    starts = [certificate for certificate in names if _certifies(certificate, key)] or _ends(certificates)
    link, chain = next(iter(starts), None), {}
    while link and link not in chain:
        chain[link] = names[link]
        link = by_subject.get(names[link][0])
    return list(chain | names)


def _certifies(certificate: bytes, key: numbers.ParsedKey) -> bool:
    try:
        public = read_certificate(certificate)
    except InputError:  # An issuer may have a key of any kind.
        return False
    return algorithm_of(public) is algorithm_of(key) and _public_parts(public) == _public_parts(key)


def _public_parts(key: numbers.ParsedKey) -> list[bytes]:
    algorithm = algorithm_of(key)
    return list(algorithm.parts_of(key)[: len(algorithm.row.public)])


def _ends(certificates: list[bytes]) -> list[bytes]:
    names = {certificate: _names(certificate) for certificate in certificates}
    issuers = {issuer for issuer, subject in names.values() if issuer != subject}
    return [certificate for certificate, (_, subject) in names.items() if subject not in issuers]


def _names(certificate: bytes) -> tuple[bytes, bytes]:
    """The issuer and the subject. Programs that copy a name may change its string types, or its letter case."""
    sequences = [field for field in ber.split(ber.split(certificate)[0]) if field.startswith(ber.SEQUENCE)]
    _algorithm, issuer, _validity, subject, *_ = sequences
    return _folded(issuer), _folded(subject)


def _folded(name: bytes) -> bytes:
    attributes = (ber.split(attribute) for part in ber.split(name) for attribute in ber.split(part))
    return b"\0".join(kind + ber.octets(value, implicit=True).lower() for kind, value in attributes)
