import copy
import hashlib

import jwt
import pytest
from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, padding
from cryptography.hazmat.primitives.asymmetric.utils import Prehashed

import monpro
from tests import openssl

SHA256 = hashes.SHA256()
MGF = padding.MGF1(SHA256)


def software(algorithm, which=0):
    return serialization.load_pem_private_key(openssl.private_key(algorithm, which), None)


@pytest.fixture
def on_device(device):
    keys = []

    def load(algorithm):
        keys.append(device.load_key(software(algorithm)))
        return keys[-1].as_cryptography()

    yield load
    for key in keys:
        key.close()


@pytest.mark.parametrize(("algorithm", "kind"), [("RS256", "rsa-2048"), ("PS256", "rsa-2048"), ("ES256", "P-256")])
def test_pyjwt_signs_with_it(on_device, algorithm, kind):
    token = jwt.encode({"sub": "alice"}, on_device(kind), algorithm)
    assert jwt.decode(token, software(kind).public_key(), [algorithm]) == {"sub": "alice"}


@pytest.mark.parametrize(
    ("kind", "options"),
    [("rsa-1024", {}), ("rsa-1024", {"rsa_padding": padding.PSS(MGF, padding.PSS.MAX_LENGTH)}), ("P-256", {})],
    ids=["pkcs1", "pss", "ecdsa"],
)
def test_certificate_request_is_validly_signed(on_device, kind, options):
    builder = x509.CertificateSigningRequestBuilder().subject_name(x509.Name.from_rfc4514_string("CN=test"))
    request = builder.sign(on_device(kind), SHA256, **options)
    assert request.public_key() == software(kind).public_key()
    assert request.is_signature_valid


def test_rsa_salts_digests_and_labels(on_device):
    key, public = on_device("rsa-1024"), software("rsa-1024").public_key()
    assert key.key_size == 1024
    for asked, size in [(0, 0), (padding.PSS.DIGEST_LENGTH, 32), (padding.PSS.MAX_LENGTH, 94)]:
        signature = key.sign(hashlib.sha256(b"data").digest(), padding.PSS(MGF, asked), Prehashed(SHA256))
        public.verify(signature, b"data", padding.PSS(MGF, size), SHA256)
    assert key.decrypt(public.encrypt(b"secret", padding.PKCS1v15()), padding.PKCS1v15()) == b"secret"
    with pytest.raises(ValueError, match="not valid"):
        key.decrypt(bytes(127), padding.PKCS1v15())
    masked = padding.OAEP(padding.MGF1(hashes.SHA1()), SHA256, None)
    assert key.decrypt(public.encrypt(b"secret", masked), masked) == b"secret"
    labelled = padding.OAEP(MGF, SHA256, b"label")
    assert key.decrypt(public.encrypt(b"secret", labelled), labelled) == b"secret"
    with pytest.raises(ValueError, match="not valid"):
        key.decrypt(public.encrypt(b"secret", labelled), padding.OAEP(MGF, SHA256, None))


def test_exchange(on_device):
    peer = software("P-256", 1)
    key = on_device("P-256")
    assert key.exchange(ec.ECDH(), peer.public_key()) == peer.exchange(ec.ECDH(), key.public_key())
    peer = software("x25519", 1)
    key = on_device("x25519")
    assert key.exchange(peer.public_key()) == peer.exchange(key.public_key())


def test_what_the_device_will_not_do_is_unsupported(on_device):
    key = on_device("rsa-1024")
    pem, pkcs8 = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
    for attempt in (
        key.private_numbers,
        lambda: key.private_bytes(pem, pkcs8, serialization.NoEncryption()),
        lambda: key.decrypt(bytes(128), padding.PSS(MGF, 0)),
        lambda: key.sign(b"", padding.PKCS1v15(), hashes.SHA3_256()),
        lambda: key.sign(b"", padding.PSS(padding.MGF1(hashes.SHA1()), 0), SHA256),
    ):
        with pytest.raises(UnsupportedAlgorithm) as caught:
            attempt()
        assert isinstance(caught.value, monpro.Error)
    assert copy.deepcopy(key) is key


def test_public_key_has_no_private_interface(device):
    with device.load_key(software("P-256").public_key()) as key, pytest.raises(monpro.InputError, match="private"):
        key.as_cryptography()
