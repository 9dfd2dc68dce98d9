"""Between the key objects of `cryptography` and plain numbers."""

from cryptography import x509
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec

from monpro.errors import InputError
from monpro.keyfile.der import read_der
from monpro.keyfile.numbers import ParsedKey
from monpro.keyfile.passphrase import Passphrases
from monpro.spec.domains import Curve


def from_object(key: object) -> ParsedKey:
    """Takes a private key, public key, certificate or certificate request."""
    encoding = serialization.Encoding.DER
    if isinstance(key, x509.Certificate | x509.CertificateSigningRequest):
        der = key.public_bytes(encoding)
    elif hasattr(key, "private_bytes"):
        der = key.private_bytes(encoding, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    elif hasattr(key, "public_bytes"):
        der = key.public_bytes(encoding, serialization.PublicFormat.SubjectPublicKeyInfo)
    else:
        raise InputError(f"a key is the bytes of a key file or a `cryptography` key, not {type(key).__name__}")
    return read_der(der, Passphrases([])).key


def curve_object(curve: Curve) -> ec.EllipticCurve:
    try:
        return ec.get_curve_for_oid(x509.ObjectIdentifier(curve.oid))()
    except LookupError:
        raise InputError(f"the `cryptography` library does not have the curve {curve.name}") from None
